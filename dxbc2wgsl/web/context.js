// What the programs and frames of one device share.
import { cached, WeakCache } from "./cache.js";
import { isCompatibilityMode } from "./compatibility.js";
import { TexturePool } from "./pool.js";
import { watchViews } from "./watching.js";

export const USAGE = {
  COPY_SRC: 4,
  COPY_DST: 8,
  INDEX: 16,
  VERTEX: 32,
  UNIFORM: 64,
  STORAGE: 128,
  INDIRECT: 256,
};
export const TEXTURE_USAGE = { COPY_SRC: 1, COPY_DST: 2, SAMPLED: 4, STORAGE: 8, ATTACHMENT: 16 };
export const ALL_ONES = 0xffffffff;
export const MAP_READ = 1;
const ANY_USAGE = Object.values(USAGE).reduce((all, each) => all | each);

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** @param {number} size @param {number} multiple */
export function aligned(size, multiple) {
  return Math.ceil(size / multiple) * multiple;
}

export function bytesOf(/** @type {ArrayBuffer | ArrayBufferView} */ data) {
  if (!ArrayBuffer.isView(data)) return new Uint8Array(data);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** @type {typeof import("./types.js").createBuffer} */
export function createBuffer(device, contents) {
  const hasData = typeof contents !== "number";
  const size = aligned(hasData ? contents.byteLength : contents, 4);
  const buffer = device.createBuffer({ size, usage: ANY_USAGE, mappedAtCreation: hasData });
  if (hasData) {
    new Uint8Array(buffer.getMappedRange()).set(bytesOf(contents));
    buffer.unmap();
  }
  return buffer;
}

/** @type {typeof import("./types.js").counterOf} */
export function counterOf(device, buffer) {
  return cached(contextOf(device).counters, buffer, () => createBuffer(device, 4));
}

/** @param {string} name @param {GPUBuffer} buffer @param {keyof USAGE} usage */
export function checkUsage(name, buffer, usage) {
  if (!(buffer.usage & USAGE[usage])) throw new TypeError(`${name} needs the usage ${usage}.`);
}

export class Context {
  /** @type {GPUDeviceLostInfo | null} */
  lost = null;
  /**
   * The buffers that hold constants, which all frames share.
   * @type {GPUBuffer[]}
   */
  chunkBuffers = [];
  /**
   * Staging arrays for constants, which no frame is using now.
   * @type {Uint32Array<ArrayBuffer>[]}
   */
  spareWords = [];
  /** @type {WeakMap<GPUBuffer, GPUBuffer>} */
  counters = new WeakMap();
  cache = new WeakCache();
  /** @type {Map<string, GPUBuffer>} */
  #scratch = new Map();

  constructor(/** @type {GPUDevice} */ device) {
    watchViews(device);
    this.device = device;
    this.isCompatibilityMode = isCompatibilityMode(device);
    this.textures = new TexturePool(device);
    const { minUniformBufferOffsetAlignment, minStorageBufferOffsetAlignment } = device.limits;
    this.uniformAlignment = minUniformBufferOffsetAlignment;
    this.storageAlignment = minStorageBufferOffsetAlignment;
    this.alignment = Math.max(minUniformBufferOffsetAlignment, minStorageBufferOffsetAlignment);
    device.lost.then((info) => {
      this.lost = info;
    });
  }

  checkAlive() {
    if (!this.lost) return;
    const cause = this.lost.message || this.lost.reason;
    throw new Error(`The device was lost (${cause}). Request another, and get its programs.`);
  }

  /**
   * Caches an object by `key`, until any one of its `owners` is garbage collected.
   * @template T @param {unknown[]} key @param {() => T} make @param {readonly object[]} owners
   */
  once(key, make, owners = []) {
    return this.cache.get(owners, JSON.stringify(key), make);
  }

  /** @param {GPUTexture} texture @param {GPUTextureViewDescriptor} descriptor */
  view(texture, descriptor) {
    return this.once(["view", descriptor], () => texture.createView(descriptor), [texture]);
  }

  /**
   * Returns a scratch buffer of at least `size` bytes, whose contents last for only one draw. One
   * that is outgrown is left to the garbage collector, since a frame may still use it.
   * @param {string} name @param {number} size
   */
  scratch(name, size) {
    const most = this.device.limits.maxStorageBufferBindingSize;
    if (size > most) {
      throw new RangeError(
        `${name} needs ${size} bytes, and a binding holds ${most}. Do less at once.`,
      );
    }
    let buffer = this.#scratch.get(name);
    if (!buffer || buffer.size < size) {
      buffer = createBuffer(
        this.device,
        Math.min(Math.max(size, 16, 2 * (buffer?.size ?? 0)), most),
      );
      this.#scratch.set(name, buffer);
    }
    return buffer;
  }
}

/** @type {WeakMap<GPUDevice, Context>} */
const contexts = new WeakMap();

export function contextOf(/** @type {GPUDevice} */ device) {
  return cached(contexts, device, () => new Context(device));
}
