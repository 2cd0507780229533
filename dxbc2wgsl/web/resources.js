// Turns what the caller sets into what WebGPU binds, and supplies what the caller leaves unset.
/** @import { Binding } from "./manifest.js" */
/** @import { BufferRange } from "./types.js" */
/** @import { Context } from "./context.js" */
import { aligned, checkUsage, clamp, TEXTURE_USAGE } from "./context.js";
import { checkKeys, classOf, keys, wrongType } from "./errors.js";
import { isFilterable } from "./formats.js";

/**
 * @typedef {BufferRange & {offset: number, size: number}} Range
 * @typedef {{texture: GPUTexture, mip: number, mips: number, layer: number, layers: number,
 *   aspect?: GPUTextureAspect}} Subresources
 *
 * @typedef {object} Bound
 * @property {GPUTextureView | GPUSampler | Range} resource
 * @property {readonly number[]} [words] its size, for the host values
 * @property {Subresources} [subresources] what a view shows, unless the caller made the view
 */

const RANGE_KEYS = keys("buffer offset size elements extent stride format");
const VIEW_KEYS = keys(
  "texture label format dimension usage aspect swizzle baseMipLevel mipLevelCount baseArrayLayer arrayLayerCount",
);
const SAMPLER_KEYS = keys(
  "label addressModeU addressModeV addressModeW magFilter minFilter mipmapFilter lodMinClamp lodMaxClamp compare maxAnisotropy",
);
/**
 * Direct3D's default sampler state.
 * @type {GPUSamplerDescriptor}
 */
const DEFAULT_SAMPLER = { magFilter: "linear", minFilter: "linear", mipmapFilter: "linear" };
const FILTERS = /** @type {const} */ (["magFilter", "minFilter", "mipmapFilter"]);
const [MOST_ANISOTROPY, MOST_LOD] = [16, 32];
/** @type {Record<string, GPUTextureFormat>} */
const ZERO_FORMATS = { depth: "depth16unorm", uint: "rgba8uint", sint: "rgba8sint" };

/** A buffer's size in bytes, without a last word that is cut short. */
export function wholeWords(/** @type {GPUBuffer} */ { size }) {
  return size - (size % 4);
}

/** @param {string} name @param {any} value @returns {Range} */
export function asRange(name, value) {
  const given = classOf(value) === "GPUBuffer" ? { buffer: value } : value;
  if (classOf(given?.buffer) !== "GPUBuffer")
    throw wrongType(name, "a GPUBuffer or a range of one", value);
  checkKeys(`The range of ${name}`, given, RANGE_KEYS);
  const { buffer, offset = 0, size = buffer.size - offset } = given;
  if (!(offset >= 0 && size >= 0 && offset + size <= buffer.size)) {
    throw new RangeError(`${name} has ${buffer.size} bytes, and so not ${size} from ${offset}.`);
  }
  if (offset % 4) throw new RangeError(`The offset of ${name} must be a multiple of 4.`);
  // Shaders and copies reach only whole words.
  return { ...given, offset, size: Math.min(aligned(size, 4), wholeWords(buffer) - offset) };
}

/** The arguments of an indirect draw or dispatch. @param {unknown} value @param {number} words @returns {Range} */
export function asArguments(value, words) {
  const { buffer, offset, size } = asRange("indirect", value);
  if (size < 4 * words) {
    throw new RangeError(`indirect needs ${4 * words} bytes of arguments, and has ${size}.`);
  }
  checkUsage("indirect", buffer, "INDIRECT");
  return { buffer, offset, size: 4 * words };
}

/** @param {Context} context @param {string} name @param {Range} range */
export function checkStorageSize({ device }, name, { size }) {
  const most = device.limits.maxStorageBufferBindingSize;
  if (size > most) throw new RangeError(`${name} has ${size} bytes, and a binding holds ${most}.`);
}

/** @param {Context} context @param {string} name @param {Binding} binding @param {unknown} value @returns {Bound} */
export function bindBuffer(context, name, binding, value) {
  const range = asRange(name, value);
  const { size, extent, elements } = range;
  const stride = binding.stride ?? 4;
  if (range.format !== undefined && range.format !== binding.format) {
    throw new TypeError(
      `${name} was built for ${binding.format ?? "no format"}, not ${range.format}.`,
    );
  }
  checkUsage(name, range.buffer, binding.layout.buffer?.type === "uniform" ? "UNIFORM" : "STORAGE");
  // A constant buffer may have any size. One that is short is read from a copy, padded with zeros.
  if (binding.kind === "constant-buffer") return { resource: range };
  checkStorageSize(context, name, range);
  const least = Math.max(binding.size ?? 0, 4);
  if (size < least) {
    throw new RangeError(`${name} needs at least ${least} bytes, and was given ${size}.`);
  }
  if (binding.kind === "structured-buffer" && size % stride) {
    throw new RangeError(`${name} has elements of ${stride} bytes, and was given ${size} bytes.`);
  }
  if (binding.kind !== "buffer-texture") {
    const exactSize = Math.min(/** @type {BufferRange} */ (value).size ?? size, size);
    return { resource: range, words: [elements ?? Math.floor(exactSize / stride)] };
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

/**
 * What a value shows of a texture, and the width, height, and depth or layers of its first mip.
 * @param {string} name @param {Binding} binding @param {any} value
 */
export function describeView(name, binding, value) {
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
    const aspect = sampled?.sampleType === "uint" ? "stencil-only" : "depth-only";
    if ((view.aspect ?? "all") === "all") view.aspect = aspect;
    // A view of one aspect must have that aspect's format, which WebGPU infers if none is given.
    if (view.format === texture.format) view.format = undefined;
  }
  const format = view.aspect === "stencil-only" ? "stencil8" : (view.format ?? texture.format);
  checkView(name, texture, view);
  // A view takes all its texture's usages unless it is told, and an sRGB one cannot be a UAV.
  if (format !== texture.format) view.usage ??= TEXTURE_USAGE[sampled ? "SAMPLED" : "STORAGE"];
  const subresources = subresourcesOf(name, binding, texture, view);
  const shrunk = (/** @type {number} */ size) => Math.max(size >> subresources.mip, 1);
  const depth = dimension === "3d" ? shrunk(texture.depthOrArrayLayers) : subresources.layers;
  const words = [shrunk(texture.width), shrunk(texture.height), depth];
  return { view, dimension, format, subresources, words };
}

/** @param {Context} context @param {string} name @param {Binding} binding @param {any} value @returns {Bound} */
export function bindTexture(context, name, binding, value) {
  if (classOf(value) === "GPUTextureView") return { resource: value };
  const { view, dimension, format, subresources, words } = describeView(name, binding, value);
  const { texture, mips, layers } = subresources;
  checkTexture(name, binding, texture, format);
  if (binding.layout.texture?.sampleType === "float" && !isFilterable(context.device, format)) {
    throw new TypeError(
      `${name} was built to be filtered, and this device cannot filter ${format}.`,
    );
  }
  const { textureBindingViewDimension = dimension } = texture;
  const isPartial = dimension !== "3d" && layers !== texture.depthOrArrayLayers;
  if (context.isCompatibilityMode && (isPartial || textureBindingViewDimension !== dimension)) {
    throw new TypeError(
      `In compatibility mode, ${name} needs all the layers of a texture whose textureBindingViewDimension is "${dimension}".`,
    );
  }
  const resource = context.view(texture, { ...view, mipLevelCount: mips, arrayLayerCount: layers });
  return { resource, words, subresources };
}

/**
 * @param {string} name @param {Binding} binding @param {GPUTexture} texture
 * @param {GPUTextureViewDescriptor} view @returns {Subresources}
 */
function subresourcesOf(name, { layout }, texture, view) {
  const { viewDimension = "2d" } = layout.texture ?? layout.storageTexture ?? {};
  const { baseMipLevel: mip = 0, baseArrayLayer: layer = 0, aspect } = view;
  const allLayers = texture.dimension === "3d" ? 1 : texture.depthOrArrayLayers;
  const faces = viewDimension.startsWith("cube") ? 6 : 1;
  const isArray = viewDimension.endsWith("array");
  const {
    mipLevelCount: mips = texture.mipLevelCount - mip,
    arrayLayerCount: layers = faces * (isArray ? Math.floor((allLayers - layer) / faces) : 1),
  } = view;
  const subresources = { texture, mip, mips, layer, layers, aspect };
  checkSubresources(name, subresources, allLayers);
  const isWhole = isArray ? layers % faces === 0 : layers === faces;
  const isSquare = faces === 1 || texture.width === texture.height;
  const hasMips = layout.storageTexture && mips > 1;
  if (view.dimension !== viewDimension || !isWhole || !isSquare || hasMips) {
    const shape = `${texture.width} by ${texture.height}, ${layers} layers and ${mips} mips`;
    throw new TypeError(
      `${name} needs a ${viewDimension} view, and cannot take a ${view.dimension} one of ${shape}.`,
    );
  }
  return subresources;
}

/** @param {string} name @param {GPUTexture} texture @param {GPUTextureViewDescriptor} view */
export function checkView(name, texture, { format = texture.format, aspect = "all" }) {
  const plain = (/** @type {string} */ each) => each.replace("-srgb", "");
  const [part] = aspect.split("-");
  const isValid =
    aspect === "all"
      ? plain(format) === plain(texture.format)
      : texture.format.includes(part) && texture.format.includes(format);
  if (isValid) return;
  const asked = aspect === "all" ? format : `${format}, ${aspect}`;
  throw new TypeError(`${name} is ${texture.format}, which WebGPU cannot view as ${asked}.`);
}

/** @param {string} name @param {Subresources} subresources @param {number} allLayers */
export function checkSubresources(name, { texture, mip, mips, layer, layers }, allLayers) {
  /** @type {[string, number, number, number][]} */
  const ranges = [
    ["mips", mip, mips, texture.mipLevelCount],
    ["layers", layer, layers, allLayers],
  ];
  for (const [what, first, count, all] of ranges) {
    if (first >= 0 && count > 0 && first + count <= all) continue;
    throw new RangeError(`${name} has ${all} ${what}, and so not ${count} from ${first}.`);
  }
}

/** @param {Subresources} a @param {Subresources} b */
export function overlap(a, b) {
  const shareMips = a.mip < b.mip + b.mips && b.mip < a.mip + a.mips;
  const shareLayers = a.layer < b.layer + b.layers && b.layer < a.layer + a.layers;
  return a.texture === b.texture && shareMips && shareLayers;
}

/**
 * A buffer of one zeroed element, which stands in for one that is not bound.
 * @param {Context} context @param {Binding} binding @param {string} owner
 */
export function unboundBuffer(context, binding, owner) {
  const size = aligned(Math.max(binding.size ?? 0, binding.stride ?? 0, 4), 4);
  return { resource: { buffer: context.scratch(owner, size), offset: 0, size }, words: [0, 0, 0] };
}

/**
 * A texture of one texel, which stands in for one that is not bound. It is zero, or else `color`.
 * @param {Context} context @param {Binding} binding @param {string} owner @param {number[]} [color]
 */
export function unboundTexture(context, binding, owner, color) {
  const texture = standInTexture(context, binding, owner, color);
  const bound = bindTexture(context, owner, binding, texture);
  return color === undefined ? { ...bound, words: [0, 0, 0] } : bound;
}

/** @param {Context} context @param {Binding} binding @param {string} owner @param {number[]} [color] */
function standInTexture(context, { layout }, owner, color) {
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
    ...(context.isCompatibilityMode && { textureBindingViewDimension: viewDimension }),
  };
  return context.once(["stand-in", descriptor, color, owner], () => {
    const texture = context.device.createTexture(descriptor);
    if (color !== undefined && format === "rgba8unorm" && !multisampled) {
      const texel = color.map((channel) => Math.round(255 * clamp(channel, 0, 1)));
      const texels = Uint8Array.from({ length: 4 * layers }, (_, at) => texel[at % 4]);
      const rows = { bytesPerRow: 4, rowsPerImage: 1 };
      context.device.queue.writeTexture({ texture }, texels, rows, descriptor.size);
    }
    return texture;
  });
}

/**
 * Merges the caller's descriptor over the engine's state, and clamps its LODs to WebGPU's range.
 * @param {Binding} binding @param {any} value
 * @returns {GPUSamplerDescriptor & {lodMinClamp: number, lodMaxClamp: number}}
 */
export function samplerState(binding, value) {
  const state = { ...DEFAULT_SAMPLER, ...binding.samplerState, ...value };
  const lodMinClamp = clamp(state.lodMinClamp ?? 0, 0, MOST_LOD);
  const lodMaxClamp = clamp(state.lodMaxClamp ?? MOST_LOD, lodMinClamp, MOST_LOD);
  return { ...state, lodMinClamp, lodMaxClamp };
}

/** @param {Context} context @param {string} name @param {Binding} binding @param {any} value @returns {Bound} */
export function bindSampler(context, name, binding, value) {
  if (classOf(value) === "GPUSampler") return { resource: value };
  if (value !== null && classOf(value) !== "Object") {
    throw wrongType(name, "a sampler's descriptor or a GPUSampler", value);
  }
  checkKeys(`The sampler ${name}`, value ?? {}, SAMPLER_KEYS);
  const { compare, ...descriptor } = samplerState(binding, value);
  const type = binding.layout.sampler?.type;
  if (type === "comparison") {
    if (!compare && (value || binding.samplerState)) {
      throw new TypeError(`${name} is a comparison sampler. Set it with a compare function.`);
    }
    Object.assign(descriptor, { compare: compare ?? "never" });
  } else if (type === "non-filtering") {
    if (descriptor.mipmapFilter === "linear") {
      // A shader that blends two levels has to reach both.
      descriptor.lodMinClamp = Math.floor(descriptor.lodMinClamp);
      descriptor.lodMaxClamp = Math.ceil(descriptor.lodMaxClamp);
    }
    for (const filter of FILTERS) descriptor[filter] = "nearest";
  }
  // WebGPU rejects anisotropy beside a nearest filter, which Direct3D ignores.
  const isLinear = FILTERS.every((filter) => descriptor[filter] === "linear");
  descriptor.maxAnisotropy = isLinear
    ? clamp(descriptor.maxAnisotropy ?? 1, 1, MOST_ANISOTROPY)
    : 1;
  return {
    resource: context.once(["sampler", descriptor], () => context.device.createSampler(descriptor)),
  };
}
