// The attachments, viewports and scissor of a pass. WebGPU draws into one layer at a time.
/** @import * as api from "./types.js" */
/** @import { Context } from "./context.js" */
/** @import { Frame } from "./frame.js" */
import { idOf } from "./cache.js";
import { aligned, clamp, TEXTURE_USAGE } from "./context.js";
import { checkKeys, classOf, keys, wrongType } from "./errors.js";
import { checkSubresources, checkView, overlap } from "./resources.js";

/** The aspects of a depth attachment, as bits. */
export const [DEPTH, STENCIL] = [1, 2];
/** The format of the depth attachment that the runtime adds where WebGPU insists on one. */
export const UNUSED_DEPTH = "depth16unorm";

const PASS_KEYS = keys("colors depth viewports scissor");
const ATTACHMENT_KEYS = keys("texture clear format mip layer layers resolve clearStencil");

/**
 * @typedef {ReturnType<typeof attachmentOf>} Attachment
 * @typedef {[number, number, number, number, number, number]} Viewport
 */

export function keyOf(/** @type {api.Formats} */ { colors = [], depth, samples = 1 }) {
  return `${colors}/${depth}/${samples}`;
}

export class Targets {
  /** Identifies these targets to caches that must not keep their textures alive. */
  id = idOf(this);
  /** @type {Targets | undefined} */
  #withDepth;

  /** @param {Context} context @param {api.Pass} pass @param {GPUTexture} [unusedDepth] */
  constructor(context, pass, unusedDepth) {
    checkKeys("A pass", pass, PASS_KEYS);
    const { limits } = context.device;
    this.context = context;
    this.colors = Array.from(pass.colors ?? [], (each, slot) =>
      each ? attachmentOf(`colors[${slot}]`, each) : null,
    );
    const depth = pass.depth ? attachmentOf("depth", pass.depth) : undefined;
    /** The attachments that the caller gave, without any depth that the runtime adds. */
    this.attachments = [...this.colors, depth].filter((each) => !!each);
    this.textures = this.attachments.flatMap((each) => [each.texture, each.resolve ?? []].flat());
    this.isDepthOurs = Boolean(unusedDepth);
    this.depth = unusedDepth ? attachmentOf("depth", { texture: unusedDepth }) : depth;
    this.clears = this.attachments.some((each) => (each.clear ?? each.clearStencil) !== undefined);
    // Direct3D draws nothing without a viewport.
    const viewports = pass.viewports?.length === 0 ? [[0, 0, 0, 0]] : pass.viewports;
    this.viewports = viewports?.map((each) => viewportOf(each, limits.maxTextureDimension2D));
    const [first] = this.attachments;
    this.size = first?.size ?? extentOf(this.viewports, limits.maxTextureDimension2D);
    this.layers = first ? Math.min(...this.attachments.map((each) => each.layers)) : 1;
    this.scissor = pass.scissor && scissorOf(pass.scissor, this.size);
    /** @type {api.Formats} */
    this.formats = {
      colors: this.colors.map((each) => each?.format ?? null),
      depth: this.depth?.format,
      samples: first?.texture.sampleCount ?? 1,
    };
    this.key = keyOf(this.formats);
    checkTogether(this.attachments);
    checkColors(this.colors, limits);
  }

  /**
   * Returns these targets with a depth attachment, adding an unused one if they have none. Direct3D
   * drops SV_Depth if there is no depth buffer, and can draw with no attachment at all. WebGPU
   * needs an attachment in both cases.
   */
  withDepth(/** @type {Frame} */ frame) {
    if (this.depth) return this;
    if (!this.#withDepth) {
      const texture = frame.scratchTexture({
        label: "unused depth",
        size: this.size,
        sampleCount: this.formats.samples,
        format: UNUSED_DEPTH,
        usage: TEXTURE_USAGE.ATTACHMENT,
      });
      const colors = this.colors.map((each) => each?.given ?? null);
      const { viewports, scissor } = this;
      this.#withDepth = new Targets(this.context, { colors, viewports, scissor }, texture);
    }
    return this.#withDepth;
  }

  /**
   * @param {number} layer @param {boolean} clears
   * @param {number} readOnly aspects of the depth attachment
   * @returns {GPURenderPassDescriptor}
   */
  describe(layer, clears, readOnly) {
    const { colors, depth } = this;
    const load = (/** @type {unknown} */ value) =>
      clears && value !== undefined ? "clear" : "load";
    /** @type {GPURenderPassDescriptor} */
    const descriptor = {
      colorAttachments: colors.map(
        (each) =>
          each && {
            view: this.#view(each.texture, each.format, each.mip, each.layer + layer),
            ...(each.texture.dimension === "3d" && { depthSlice: each.layer + layer }),
            ...(each.resolve && { resolveTarget: this.#view(each.resolve, each.format, 0, 0) }),
            loadOp: load(each.clear),
            clearValue: each.clear ?? [0, 0, 0, 0],
            storeOp: "store",
          },
      ),
    };
    if (!depth) return descriptor;
    const { texture, format, mip, clear, clearStencil } = depth;
    /** @type {GPURenderPassDepthStencilAttachment} */
    const attachment = {
      view: this.#view(texture, format, mip, this.isDepthOurs ? 0 : depth.layer + layer),
    };
    if (format.includes("depth")) {
      const depthClearValue = clamp(clear ?? 1, 0, 1);
      const written = { depthLoadOp: load(clear), depthClearValue, depthStoreOp: "store" };
      Object.assign(attachment, readOnly & DEPTH ? { depthReadOnly: true } : written);
    }
    if (format.includes("stencil")) {
      const stencilClearValue = (clearStencil ?? 0) & 0xff;
      const written = {
        stencilLoadOp: load(clearStencil),
        stencilClearValue,
        stencilStoreOp: "store",
      };
      Object.assign(attachment, readOnly & STENCIL ? { stencilReadOnly: true } : written);
    }
    return { ...descriptor, depthStencilAttachment: attachment };
  }

  /** @param {GPUTexture} texture @param {GPUTextureFormat} format @param {number} mip @param {number} layer */
  #view(texture, format, mip, layer) {
    const level = { baseMipLevel: mip, mipLevelCount: 1, format, usage: TEXTURE_USAGE.ATTACHMENT };
    if (texture.dimension === "3d") return this.context.view(texture, level);
    const one = { baseArrayLayer: layer, arrayLayerCount: 1 };
    return this.context.view(texture, { dimension: "2d", ...level, ...one });
  }
}

/** @param {string} name @param {api.Attachment<any> & {resolve?: GPUTexture, clearStencil?: number}} given */
function attachmentOf(name, given) {
  const { texture, mip = 0, layer = 0, clear, clearStencil, resolve } = given;
  if (classOf(texture) !== "GPUTexture") {
    throw wrongType("An attachment", "{texture: GPUTexture}", texture ?? given);
  }
  checkKeys("An attachment", given, ATTACHMENT_KEYS);
  const { format = texture.format } = given;
  if (/depth|stencil/.test(format) !== (name === "depth")) {
    throw new TypeError(`${name} cannot have the format ${format}.`);
  }
  checkView(name, texture, { format });
  if (!(texture.usage & (resolve ?? texture).usage & TEXTURE_USAGE.ATTACHMENT)) {
    throw new TypeError(
      `${name}${resolve ? ", with its resolve," : ""} needs the usage RENDER_ATTACHMENT.`,
    );
  }
  const shrunk = (/** @type {number} */ size) => Math.max(size >> mip, 1);
  const isVolume = texture.dimension === "3d";
  const allLayers = isVolume ? shrunk(texture.depthOrArrayLayers) : texture.depthOrArrayLayers;
  const { layers = given.layer === undefined ? allLayers : 1 } = given;
  const drawn = { texture, mip, mips: 1, layer, layers };
  checkSubresources(name, drawn, allLayers);
  if (resolve) checkResolve(name, texture, format, resolve);
  return {
    ...{ name, texture, format, mip, layer, layers, clear, clearStencil, resolve, drawn },
    given: { ...given },
    size: [shrunk(texture.width), shrunk(texture.height)],
    // All the slices of a volume's mip are one subresource.
    subresources: isVolume ? { ...drawn, layer: 0, layers: 1 } : drawn,
  };
}

/** @param {string} name @param {GPUTexture} texture @param {string} format @param {GPUTexture} resolve */
function checkResolve(name, texture, format, resolve) {
  if (texture.sampleCount === 1 || /int$|32float$|16[su]norm$/.test(format)) {
    throw new TypeError(
      `WebGPU cannot resolve ${name}: ${texture.sampleCount} samples of ${format}.`,
    );
  }
  const shapeOf = (/** @type {GPUTexture} */ each) =>
    `${each.width} by ${each.height} of ${each.format.replace("-srgb", "")}`;
  if (resolve.sampleCount > 1 || shapeOf(resolve) !== shapeOf(texture)) {
    throw new TypeError(`The resolve of ${name} must be ${shapeOf(texture)}, with one sample.`);
  }
}

function checkTogether(/** @type {Attachment[]} */ attachments) {
  const shapeOf = (/** @type {Attachment} */ { size, texture }) =>
    `${size.join(" by ")} with a sampleCount of ${texture.sampleCount}`;
  attachments.forEach((each, index) => {
    for (const other of attachments.slice(0, index)) {
      if (shapeOf(each) !== shapeOf(other)) {
        throw new RangeError(
          `${each.name} is ${shapeOf(each)}, and ${other.name} is ${shapeOf(other)}.`,
        );
      }
      if (overlap(each.drawn, other.drawn) || (each.resolve && each.resolve === other.resolve)) {
        throw new RangeError(`${other.name} and ${each.name} write the same part of one texture.`);
      }
    }
  });
}

/** @param {(Attachment | null)[]} colors @param {GPUSupportedLimits} limits */
function checkColors(colors, limits) {
  let bytes = 0;
  for (const { format } of colors.filter((each) => !!each)) {
    // WebGPU counts 8 bytes for the packed formats, and for four normalized bytes.
    const [, channels, bits] = /^([rgba]+)(\d+)/.exec(format) ?? [];
    const width = +bits % 8 ? 4 : +bits / 8;
    const isWidened = +bits % 8 !== 0 || /^\w{4}8[su]norm/.test(format);
    bytes = aligned(bytes, width) + (isWidened ? 8 : width * channels.length);
  }
  const needs = { maxColorAttachments: colors.length, maxColorAttachmentBytesPerSample: bytes };
  for (const [name, value] of Object.entries(needs)) {
    const most = Reflect.get(limits, name);
    if (value > most)
      throw new RangeError(`colors needs ${name} of ${value} (the device has ${most}).`);
  }
}

/** @param {readonly number[]} given @param {number} most the largest texture's width @returns {Viewport} */
function viewportOf(given, most) {
  const [x, y, width, height, near = 0, far = 1] = given;
  const fits = (/** @type {number} */ start, /** @type {number} */ size) =>
    size >= 0 && size <= most && start >= -2 * most && start + size < 2 * most;
  if (!(fits(x, width) && fits(y, height) && 0 <= near && near <= far && far <= 1)) {
    throw new RangeError(
      `The viewport [${given}] needs sizes from 0 to ${most}, corners within ${2 * most} of the origin, and 0 <= near <= far <= 1.`,
    );
  }
  return [x, y, width, height, near, far];
}

/** The size of a pass that has no attachments. @param {Viewport[] | undefined} viewports @param {number} most */
function extentOf(viewports, most) {
  if (!viewports) throw new TypeError("A pass needs colors, depth or viewports.");
  const end = (/** @type {number} */ axis) =>
    Math.max(...viewports.map((v) => v[axis] + v[axis + 2]));
  return [0, 1].map((axis) => clamp(Math.ceil(end(axis)), 1, most));
}

/**
 * The part of a rectangle that is inside the attachments, since WebGPU takes no other.
 * @param {readonly number[]} given @param {number[]} size @returns {[number, number, number, number]}
 */
function scissorOf(given, size) {
  if (given.length !== 4 || !given.every(Number.isFinite)) {
    throw wrongType("scissor", "[x, y, width, height]", given);
  }
  const [left, top] = size.map((most, axis) => clamp(given[axis], 0, most));
  const [right, bottom] = size.map((most, axis) => clamp(given[axis] + given[axis + 2], 0, most));
  return [left, top, Math.max(right - left, 0), Math.max(bottom - top, 0)];
}
