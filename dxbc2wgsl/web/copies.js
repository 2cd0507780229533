// Copies of the caller's resources, for a draw that WebGPU will not let use them where they are.
/** @import { Frame } from "./frame.js" */
/** @import { Range } from "./resources.js" */
import { TEXTURE_USAGE, USAGE } from "./context.js";
import { KERNEL_THREADS, runKernel } from "./kernels.js";
import { asRange, checkStorageSize } from "./resources.js";

const COPY_WORDS = `
  struct Job { source_start: u32, copy_start: u32, count: u32 }
  @group(0) @binding(0) var<storage> job: Job;
  @group(0) @binding(1) var<storage> source: array<u32>;
  @group(0) @binding(2) var<storage, read_write> copy: array<u32>;

  @compute @workgroup_size(${KERNEL_THREADS})
  fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = thread.x; at < job.count; at += groups.x * ${KERNEL_THREADS}u) {
      copy[job.copy_start + at] = source[job.source_start + at];
    }
  }`;

/**
 * Copies with a compute shader, for storage buffers that lack COPY_SRC or COPY_DST.
 * @param {Frame} frame @param {Range[]} ranges @param {number} size
 */
function copyByKernel(frame, ranges, size) {
  const leads = ranges.map(({ offset }) => offset % frame.context.storageAlignment);
  const bound = ranges.map(({ buffer, offset }, at) => ({
    buffer,
    offset: offset - leads[at],
    size: size + leads[at],
  }));
  // The destination may be the frame's constant buffer, which the same dispatch cannot also read,
  // so the job is copied out of it.
  const job = copyOf(frame, "a copy's job", frame.upload([...leads, size].map((each) => each / 4)));
  runKernel(frame, COPY_WORDS, [job, ...bound], size / 4);
}

/**
 * Fills `to` with as much of `from` as fits, and then with zeros. One of the two is the runtime's.
 * @param {Frame} frame @param {string} name @param {Range} from @param {Range} to
 */
export function copyPadded(frame, name, from, to) {
  const size = Math.min(from.size, to.size);
  if (size < to.size) frame.encoder.clearBuffer(to.buffer, to.offset + size, to.size - size);
  if (!size) return;
  if (from.buffer.usage & USAGE.COPY_SRC && to.buffer.usage & USAGE.COPY_DST) {
    frame.encoder.copyBufferToBuffer(from.buffer, from.offset, to.buffer, to.offset, size);
  } else if (from.buffer.usage & USAGE.STORAGE) copyByKernel(frame, [from, to], size);
  else
    throw new TypeError(`${name} has to be copied here, and needs the usage COPY_SRC or STORAGE.`);
}

/**
 * Copies a range to a scratch buffer, where it stays until the next copy with the same `key`.
 * @param {Frame} frame @param {string} name @param {Range} range @returns {Range}
 */
export function copyOf(frame, name, range, size = range.size, key = name) {
  const copy = { buffer: frame.context.scratch(`The copy of ${key}`, size), offset: 0, size };
  copyPadded(frame, name, range, copy);
  return copy;
}

/**
 * Returns a whole buffer as a range that a compute pass can read, copying it if necessary.
 * @param {Frame} frame @param {string} name @param {GPUBuffer} buffer
 */
export function asStorage(frame, name, buffer) {
  const range = asRange(name, buffer);
  checkStorageSize(frame.context, name, range);
  if (range.size && buffer.usage & USAGE.STORAGE) return range;
  return copyOf(frame, name, range, Math.max(range.size, 4));
}

/** Copies the depth attachment for a shader that tests depth itself, as the draw may write it. */
export function copyOfDepth(/** @type {Frame} */ frame) {
  const { depth, size, layers } = frame.requireTargets();
  if (!depth || layers > 1 || !(depth.texture.usage & TEXTURE_USAGE.COPY_SRC)) {
    throw new Error(
      "This shader tests depth itself. Give the pass one layer of depth with the usage COPY_SRC, or set depth-buffer.",
    );
  }
  const { texture, mip, layer } = depth;
  const { format, sampleCount } = texture;
  if (sampleCount > 1 && frame.context.isCompatibilityMode) {
    throw new Error("Compatibility mode cannot copy multisampled depth. Set depth-buffer.");
  }
  const { COPY_DST, SAMPLED, ATTACHMENT } = TEXTURE_USAGE;
  const usage = COPY_DST | SAMPLED | ATTACHMENT;
  const copy = frame.scratchTexture({ label: "depth copy", size, format, sampleCount, usage });
  const source = { texture, mipLevel: mip, origin: [0, 0, layer] };
  frame.encoder.copyTextureToTexture(source, { texture: copy }, size);
  return copy;
}
