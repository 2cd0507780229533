// Copies that stand in for a texture of the caller's, where a shader cannot use it as it is.
/** @import { Binding } from "./manifest.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Bound, Subresources } from "./resources.js" */
import { aligned, TEXTURE_USAGE } from "./context.js";
import { kernelPipeline } from "./kernels.js";
import { bindTexture, describeView } from "./resources.js";

const ROW_ALIGNMENT = 256;
const THREADS = 8;

/**
 * Moves a UAV texture's texels through a buffer, for a format that WebGPU cannot both read and write.
 * @param {string} name @param {Binding} binding @param {unknown} value
 */
export function throughBuffer(name, binding, value) {
  // A 1D texture is a 2D one of one row.
  const viewDimension = /** @type {GPUTextureViewDimension} */ (
    binding.dimension?.replace("1d", "2d")
  );
  const storageTexture = {
    format: /** @type {GPUTextureFormat} */ (binding.format),
    viewDimension,
  };
  const asTexture = { ...binding, layout: { ...binding.layout, storageTexture } };
  const { subresources, words: extent } = describeView(name, asTexture, value);
  const { texture, mip, layer } = subresources;
  if (texture.sampleCount > 1 || (texture.dimension === "3d") !== (viewDimension === "3d")) {
    throw new TypeError(`${name} needs a ${viewDimension} texture without multisampling.`);
  }
  const { COPY_SRC, COPY_DST, STORAGE } = TEXTURE_USAGE;
  const { format, usage, dimension } = texture;
  const isCopyable = usage & COPY_SRC && usage & COPY_DST;
  if (!isCopyable && !(usage & STORAGE && format !== "bgra8unorm")) {
    throw new TypeError(
      `${name} is ${format}, which this shader can use here only through a buffer. So it needs the usages COPY_SRC and COPY_DST.`,
    );
  }
  const [width, rowsPerImage, depth] = extent;
  const bytesPerRow = aligned(width * (binding.stride ?? 0), ROW_ALIGNMENT);
  const size = bytesPerRow * rowsPerImage * depth;
  const label = `The copy of the texture at ${binding.group}.${binding.binding}`;
  const own = { texture, mipLevel: mip, origin: [0, 0, layer] };
  const descriptor = {
    label,
    size: extent,
    dimension,
    format,
    usage: COPY_SRC | COPY_DST | STORAGE,
  };
  /** The two sides of the copy. A texture that lacks the copy usages goes through a scratch one. */
  const ends = (/** @type {Frame} */ frame) => ({
    rows: { buffer: frame.context.scratch(label, size), bytesPerRow, rowsPerImage },
    image: isCopyable
      ? own
      : { texture: frame.scratchTexture(descriptor), mipLevel: 0, origin: [0, 0, 0] },
  });
  return {
    /** @param {Frame} frame @returns {Bound} */
    read(frame) {
      const { rows, image } = ends(frame);
      if (!isCopyable) convert(frame, own, image, extent, true);
      frame.encoder.copyTextureToBuffer(image, rows, extent);
      return { resource: { buffer: rows.buffer, offset: 0, size }, words: extent };
    },
    write(/** @type {Frame} */ frame) {
      const { rows, image } = ends(frame);
      frame.encoder.copyBufferToTexture(rows, image, extent);
      if (!isCopyable) convert(frame, image, own, extent, true);
    },
  };
}

/**
 * @param {GPUDevice} device @param {GPUTextureViewDimension} viewDimension @param {GPUTextureFormat} format
 * @param {boolean} isStorage whether the source is a storage texture of that format, and not a sampled one
 */
function converter(device, viewDimension, format, isStorage) {
  const shape = viewDimension.replace("-", "_");
  const at = viewDimension === "3d" ? "at" : "at.xy, at.z";
  const source = isStorage ? `storage_${shape}<${format}, read>` : `${shape}<f32>`;
  const code = `
    @group(0) @binding(0) var source: texture_${source};
    @group(0) @binding(1) var copy: texture_storage_${shape}<${format}, write>;
    @compute @workgroup_size(${THREADS}, ${THREADS})
    fn main(@builtin(global_invocation_id) at: vec3u) {
      if any(at.xy >= textureDimensions(copy).xy) { return; }
      textureStore(copy, ${at}, textureLoad(source, ${at}${isStorage ? "" : ", 0"}));
    }`;
  /** @type {Partial<GPUBindGroupLayoutEntry>} */
  const read = isStorage
    ? { storageTexture: { access: "read-only", format, viewDimension } }
    : { texture: { sampleType: "unfilterable-float", viewDimension } };
  return kernelPipeline(device, code, [read, { storageTexture: { format, viewDimension } }]);
}

/**
 * Copies one mip level with a shader, which needs no usage for copying and may change the format.
 * @typedef {{texture: GPUTexture, mipLevel: number, origin: number[], aspect?: GPUTextureAspect}} Image
 * @param {Frame} frame @param {Image} from @param {Image} to @param {readonly number[]} extent
 * @param {boolean} isStorage
 */
function convert(frame, from, to, [width, height, depth], isStorage) {
  const { context } = frame;
  const { format } = to.texture;
  const dimension = to.texture.dimension === "3d" ? "3d" : "2d-array";
  const make = () => converter(context.device, dimension, format, isStorage);
  const { layout, pipeline } = context.once(["converter", dimension, format, isStorage], make);
  const entries = [from, to].map(({ texture, mipLevel, origin, aspect }, binding) => {
    const layers = { baseArrayLayer: origin[2], arrayLayerCount: dimension === "3d" ? 1 : depth };
    const view = { baseMipLevel: mipLevel, mipLevelCount: 1, aspect, ...layers };
    return { binding, resource: context.view(texture, { dimension, ...view }) };
  });
  const pass = frame.encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, context.device.createBindGroup({ layout, entries }));
  pass.dispatchWorkgroups(Math.ceil(width / THREADS), Math.ceil(height / THREADS), depth);
  pass.end();
}

/**
 * Copies a texture to 32-bit floats and binds the copy, for a device that can filter those.
 * @param {Frame} frame @param {string} name @param {Binding} binding @param {Bound} source
 */
export function filterableCopy(frame, name, binding, { subresources, words = [] }) {
  const { context } = frame;
  const { texture, mip, mips, layer, layers, aspect } = /** @type {Subresources} */ (subresources);
  if (context.isCompatibilityMode) {
    throw new TypeError(`In compatibility mode, ${name} needs its sampler as a descriptor.`);
  }
  const format = /^(depth|r16)/.test(texture.format) ? "r32float" : "rgba32float";
  const copy = frame.scratchTexture({
    label: `filterable copy ${binding.group}.${binding.binding}`,
    size: [...words],
    dimension: texture.dimension,
    format,
    mipLevelCount: mips,
    usage: TEXTURE_USAGE.SAMPLED | TEXTURE_USAGE.STORAGE,
  });
  for (let level = 0; level < mips; level++) {
    const [width, height, depth] = words.map((each) => Math.max(each >> level, 1));
    const from = { texture, mipLevel: mip + level, origin: [0, 0, layer], aspect };
    const to = { texture: copy, mipLevel: level, origin: [0, 0, 0] };
    convert(frame, from, to, [width, height, texture.dimension === "3d" ? depth : layers], false);
  }
  return bindTexture(context, name, binding, copy);
}
