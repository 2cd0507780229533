// Turns what the caller sets into what WebGPU binds, and supplies what the caller leaves unset.
/** @import { Binding } from "./manifest.js" */
/** @import { BufferRange } from "./types.js" */
/** @import { Context } from "./context.js" */
import { checkUsage, TEXTURE_USAGE } from "./context.js";
import { checkKeys, classOf, keys, wrongType } from "./errors.js";

/**
 * @typedef {BufferRange & {offset: number, size: number}} Range
 * @typedef {{resource: GPUTextureView | GPUSampler | Range, words?: readonly number[]}} Bound
 *   `words` is its size, for the host values.
 */

const RANGE_KEYS = keys("buffer offset size elements extent stride");
const VIEW_KEYS = keys(
  "texture label format dimension usage aspect swizzle baseMipLevel mipLevelCount baseArrayLayer arrayLayerCount",
);
const SAMPLER_KEYS = keys(
  "label addressModeU addressModeV addressModeW magFilter minFilter mipmapFilter lodMinClamp lodMaxClamp compare maxAnisotropy",
);
/** Direct3D's. @type {GPUSamplerDescriptor} */
const DEFAULT_SAMPLER = { magFilter: "linear", minFilter: "linear", mipmapFilter: "linear" };
/** Unity's own textures. It takes any other name for gray. @type {Record<string, number[]>} */
const COLORS = {
  white: [255, 255, 255, 255],
  black: [0, 0, 0, 255],
  gray: [128, 128, 128, 255],
  bump: [128, 128, 255, 128],
  red: [255, 0, 0, 255],
};
/** @type {Record<string, GPUTextureFormat>} */
const ZERO_FORMATS = { depth: "depth16unorm", uint: "rgba8uint", sint: "rgba8sint" };

/** @param {string} name @param {any} value @returns {Range} */
export function asRange(name, value) {
  const given = classOf(value) === "GPUBuffer" ? { buffer: value } : value;
  if (classOf(given?.buffer) !== "GPUBuffer")
    throw wrongType(name, "a GPUBuffer or a range of one", value);
  checkKeys(`The range of ${name}`, given, RANGE_KEYS);
  const { buffer, offset = 0, size = buffer.size - offset } = given;
  if (!(offset >= 0 && size > 0 && offset + size <= buffer.size)) {
    throw new RangeError(`${name} has ${buffer.size} bytes, and so not ${size} from ${offset}.`);
  }
  return { ...given, offset, size };
}

/** @param {string} name @param {Binding} binding @param {unknown} value @returns {Bound} */
export function bindBuffer(name, binding, value) {
  const range = asRange(name, value);
  const { size, extent, elements } = range;
  const stride = binding.stride ?? 4;
  checkUsage(name, range.buffer, binding.layout.buffer?.type === "uniform" ? "UNIFORM" : "STORAGE");
  if (size < (binding.size ?? 0)) {
    throw new RangeError(`${name} needs at least ${binding.size} bytes, and was given ${size}.`);
  }
  if (binding.kind === "structured-buffer" && size % stride) {
    throw new RangeError(`${name} has elements of ${stride} bytes, and was given ${size} bytes.`);
  }
  if (binding.kind !== "buffer-texture") {
    return { resource: range, words: [elements ?? Math.floor(size / stride)] };
  }
  if (!extent) throw new TypeError(`${name} is a texture in a buffer. Give {buffer, extent}.`);
  const [width, height = 1, depth = 1] = extent;
  if (width * height * depth * (binding.stride ?? 0) > size) {
    throw new RangeError(
      `${name} has ${size} bytes, too few for ${extent} texels of ${binding.format}.`,
    );
  }
  return { resource: range, words: [width, height, depth] };
}

/** @param {string} name @param {Binding} binding @param {GPUTexture} texture @param {string} format */
function checkTexture(name, { layout }, texture, format) {
  const { sampleType = "float", multisampled = false } = layout.texture ?? {};
  const { viewDimension = "2d" } = layout.texture ?? layout.storageTexture ?? {};
  const kind = format === "stencil8" ? "uint" : (/[us]int|depth/.exec(format)?.[0] ?? "float");
  const takes = sampleType === "unfilterable-float" ? ["float", "depth"] : [sampleType];
  let wanted = "";
  if (texture.dimension !== (viewDimension === "3d" ? "3d" : "2d")) {
    wanted = `a ${viewDimension} texture, not a ${texture.dimension} one`;
  } else if (multisampled !== texture.sampleCount > 1) {
    wanted = `a texture ${multisampled ? "with" : "without"} multisampling`;
  } else if (!(texture.usage & TEXTURE_USAGE[layout.texture ? "SAMPLED" : "STORAGE"])) {
    wanted = `the usage ${layout.texture ? "TEXTURE" : "STORAGE"}_BINDING`;
  } else if (
    layout.storageTexture ? format !== layout.storageTexture.format : !takes.includes(kind)
  ) {
    const built = layout.storageTexture?.format ?? sampleType;
    wanted = `${built}, not ${format}. Or give its format in the build's formats option`;
  }
  if (wanted) throw new TypeError(`${name} needs ${wanted}.`);
}

/** @param {Context} context @param {string} name @param {Binding} binding @param {any} value @returns {Bound} */
export function bindTexture(context, name, binding, value) {
  if (classOf(value) === "GPUTextureView") return { resource: value };
  const given = classOf(value) === "GPUTexture" ? { texture: value } : value;
  if (classOf(given?.texture) !== "GPUTexture")
    throw wrongType(name, "a GPUTexture or a view", value);
  checkKeys(`The view of ${name}`, given, VIEW_KEYS);
  /** @type {import("./types.js").TextureRange} */
  const { texture, ...asked } = given;
  const { texture: sampled, storageTexture } = binding.layout;
  const dimension = (sampled ?? storageTexture)?.viewDimension ?? "2d";
  /** @type {GPUTextureViewDescriptor} */
  const view = { dimension, ...(storageTexture && { mipLevelCount: 1 }), ...asked };
  if (texture.format.endsWith("-stencil8")) {
    view.aspect ??= sampled?.sampleType === "uint" ? "stencil-only" : "depth-only";
  }
  const format = view.aspect === "stencil-only" ? "stencil8" : (view.format ?? texture.format);
  checkTexture(name, binding, texture, format);
  const shrunk = (/** @type {number} */ size) => Math.max(size >> (view.baseMipLevel ?? 0), 1);
  const all = texture.depthOrArrayLayers;
  const layers = dimension.endsWith("array") ? all - (view.baseArrayLayer ?? 0) : 1;
  const depth = dimension === "3d" ? shrunk(all) : (view.arrayLayerCount ?? layers);
  const words = [shrunk(texture.width), shrunk(texture.height), depth];
  return { resource: context.view(texture, view), words };
}

/**
 * One texel of zeros, or of the engine's default colour.
 * @param {Context} context @param {Binding} binding @param {string} [color] @param {unknown} [owner]
 */
export function standInTexture(context, { layout }, color, owner) {
  const { viewDimension = "2d" } = layout.texture ?? layout.storageTexture ?? {};
  const { sampleType = "float", multisampled = false } = layout.texture ?? {};
  const format = layout.storageTexture?.format ?? ZERO_FORMATS[sampleType] ?? "rgba8unorm";
  const layers = viewDimension.startsWith("cube") ? 6 : 1;
  const { SAMPLED, STORAGE, COPY_DST, ATTACHMENT } = TEXTURE_USAGE;
  /** @type {GPUTextureDescriptor} */
  const descriptor = {
    size: [1, 1, layers],
    dimension: viewDimension === "3d" ? "3d" : "2d",
    format,
    sampleCount: multisampled ? 4 : 1,
    usage: (layout.texture ? SAMPLED : STORAGE) | (multisampled ? ATTACHMENT : COPY_DST),
  };
  return context.once(["stand-in", descriptor, color, owner], () => {
    const texture = context.device.createTexture(descriptor);
    if (color !== undefined && format === "rgba8unorm" && !multisampled) {
      const texel = Object.hasOwn(COLORS, color) ? COLORS[color] : COLORS.gray;
      const texels = Uint8Array.from({ length: 4 * layers }, (_, at) => texel[at % 4]);
      const rows = { bytesPerRow: 4, rowsPerImage: 1 };
      context.device.queue.writeTexture({ texture }, texels, rows, descriptor.size);
    }
    return texture;
  });
}

/** @param {Context} context @param {string} name @param {Binding} binding @param {any} value @returns {Bound} */
export function bindSampler(context, name, binding, value) {
  if (classOf(value) === "GPUSampler") return { resource: value };
  if (value !== null && classOf(value) !== "Object") {
    throw wrongType(name, "a sampler's descriptor or a GPUSampler", value);
  }
  checkKeys(`The sampler ${name}`, value ?? {}, SAMPLER_KEYS);
  /** @type {GPUSamplerDescriptor} */
  const { compare, ...descriptor } = { ...DEFAULT_SAMPLER, ...binding.samplerState, ...value };
  const type = binding.layout.sampler?.type;
  if (type === "comparison") {
    if (!compare && (value || binding.samplerState)) {
      throw new TypeError(`${name} is a comparison sampler. Set it with a compare function.`);
    }
    Object.assign(descriptor, { compare: compare ?? "never" });
  } else if (type === "non-filtering") {
    const nearest = { magFilter: "nearest", minFilter: "nearest", mipmapFilter: "nearest" };
    Object.assign(descriptor, nearest, { maxAnisotropy: 1 });
  }
  return {
    resource: context.once(["sampler", descriptor], () => context.device.createSampler(descriptor)),
  };
}
