// The attachments of a pass. WebGPU draws into one layer at a time.
/** @import { Attachment, Formats, Pass } from "./types.js" */
/** @import { Context } from "./context.js" */
import { TEXTURE_USAGE } from "./context.js";
import { checkKeys, classOf, keys, wrongType } from "./errors.js";

const PASS_KEYS = keys("colors depth viewports scissor");
const ATTACHMENT_KEYS = keys("texture clear format mip layer layers resolve clearStencil");

export function keyOf(/** @type {Formats} */ { colors = [], depth, samples = 1 }) {
  return `${colors}/${depth}/${samples}`;
}

export class Targets {
  /** @type {Targets | undefined} */
  #withDepth;

  /** @param {Context} context @param {Pass} pass */
  constructor(context, pass) {
    checkKeys("A pass", pass, PASS_KEYS);
    this.context = context;
    this.pass = pass;
    const { colors = [], depth } = pass;
    const all = [...colors, depth].filter((each) => !!each);
    if (!all.length) throw new TypeError("A pass needs colors or depth.");
    for (const each of all) {
      if (classOf(each.texture) !== "GPUTexture") {
        throw wrongType("An attachment", "{texture: GPUTexture}", each.texture ?? each);
      }
      checkKeys("An attachment", each, ATTACHMENT_KEYS);
    }
    const { texture, mip = 0 } = all[0];
    this.size = [texture.width, texture.height].map((size) => Math.max(size >> mip, 1));
    this.layers = Math.min(...all.map(layersOf));
    this.viewports = pass.viewports?.length ?? 1;
    /** @type {Formats} */
    this.formats = {
      colors: colors.map((each) => each && (each.format ?? each.texture.format)),
      depth: depth?.texture.format,
      samples: texture.sampleCount,
    };
    this.key = keyOf(this.formats);
    this.isDepthOurs = false;
  }

  /** Direct3D drops SV_Depth if there is no depth buffer, and WebGPU insists on one. */
  withDepth() {
    if (this.pass.depth) return this;
    if (!this.#withDepth) {
      /** @type {GPUTextureDescriptor} */
      const descriptor = {
        size: [...this.size, this.layers],
        sampleCount: this.formats.samples,
        format: "depth16unorm",
        usage: TEXTURE_USAGE.ATTACHMENT,
      };
      const make = () => this.context.device.createTexture(descriptor);
      const texture = this.context.once(["unused depth", descriptor], make);
      this.#withDepth = new Targets(this.context, { ...this.pass, depth: { texture } });
      this.#withDepth.isDepthOurs = true;
    }
    return this.#withDepth;
  }

  /** @param {number} layer @param {boolean} clears @returns {GPURenderPassDescriptor} */
  describe(layer, clears) {
    const { colors = [], depth } = this.pass;
    const load = (/** @type {unknown} */ value) =>
      clears && value !== undefined ? "clear" : "load";
    /** @type {GPURenderPassDescriptor} */
    const descriptor = {
      colorAttachments: colors.map(
        (each) =>
          each && {
            view: this.#view(each, layer),
            ...(each.texture.dimension === "3d" && { depthSlice: (each.layer ?? 0) + layer }),
            ...(each.resolve && {
              resolveTarget: this.#view({ texture: each.resolve, format: each.format }, 0),
            }),
            loadOp: load(each.clear),
            clearValue: each.clear ?? [0, 0, 0, 0],
            storeOp: "store",
          },
      ),
    };
    if (depth) {
      descriptor.depthStencilAttachment = {
        view: this.#view(depth, layer),
        ...(depth.texture.format.includes("depth") && {
          depthLoadOp: load(depth.clear),
          depthClearValue: depth.clear ?? 1,
          depthStoreOp: "store",
        }),
        ...(depth.texture.format.includes("stencil") && {
          stencilLoadOp: load(depth.clearStencil),
          stencilClearValue: depth.clearStencil ?? 0,
          stencilStoreOp: "store",
        }),
      };
    }
    return descriptor;
  }

  /** @param {Attachment<unknown>} attachment @param {number} index */
  #view({ texture, format, mip = 0, layer = 0 }, index) {
    const level = { baseMipLevel: mip, mipLevelCount: 1, ...(format && { format }) };
    if (texture.dimension === "3d") return this.context.view(texture, level);
    const one = { baseArrayLayer: layer + index, arrayLayerCount: 1 };
    return this.context.view(texture, { dimension: "2d", ...level, ...one });
  }
}

function layersOf(/** @type {Attachment<unknown>} */ { texture, mip = 0, layer = 0, layers }) {
  const shift = texture.dimension === "3d" ? mip : 0;
  return layers ?? Math.max(texture.depthOrArrayLayers >> shift, 1) - layer;
}
