// One submit: its encoder, its open pass, and the constants of all its draws.
/** @import * as api from "./types.js" */
/** @import { Shared } from "./inputs.js" */
/** @import { Lease } from "./pool.js" */
/** @import { Repeat } from "./repeat.js" */
/** @import { Range } from "./resources.js" */
import { cached, idOf } from "./cache.js";
import { contextOf, counterOf, createBuffer } from "./context.js";
import { wholeNumber } from "./errors.js";
import { DEPTH, STENCIL, Targets } from "./targets.js";

const CHUNK_WORDS = 1 << 18;

let lastNumber = 0;

/**
 * Constants are gathered in `words`, and reach `buffer` with one write just before the submit. The
 * queue keeps its order, so all frames share the buffers, and one that is abandoned costs the GPU nothing.
 * @typedef {{words: Uint32Array<ArrayBuffer>, used: number, buffer: GPUBuffer}} Chunk
 */

/** What the open pass has been given, so that nothing is set twice. */
class PassState {
  /** @type {object | null} */
  pipeline = null;
  /** @type {object | null} */
  vertices = null;
  /** @type {GPUBuffer | null} */
  indices = null;
  indexFormat = "";
  indexOffset = 0;
  indexSize = 0;
  viewport = -1;
  /** The stamp of each bind group. @type {number[]} */
  groups = [];
  /** @type {Repeat | null} */
  repeat = null;
}

/** @implements {api.Frame} */
export class Frame {
  number = ++lastNumber;
  /** @type {Targets | null} */
  targets = null;
  bound = new PassState();
  /** The last draw whose keys were checked. @type {object | null} */
  checked = null;
  /**
   * Checks of values that only the GPU knows. Each is started after the submit.
   * @type {(() => Promise<void>)[]}
   */
  checks = [];
  /** The values for every program, each with the `stamp` that it was set at. @type {Shared} */
  shared = new Map();
  stamp = 0;
  /** @type {Chunk[]} */
  #chunks = [];
  /** @type {Chunk | undefined} */
  #chunk;
  /**
   * The scratch textures taken from the device's pool, by their descriptors.
   * @type {Map<string, Lease>}
   */
  #textures = new Map();
  /**
   * The copies that `patch` has queued, by their destinations.
   * @type {Map<string, Parameters<Frame["patch"]>>}
   */
  #patches = new Map();
  /** @type {GPUCommandEncoder | null} */
  #encoder;
  /** @type {{pass: GPURenderPassEncoder, targets: Targets, layer: number, readOnly: number} | null} */
  #render = null;
  /** @type {GPUComputePassEncoder | null} */
  #compute = null;

  constructor(/** @type {GPUDevice} */ device) {
    this.context = contextOf(device);
    this.context.checkAlive();
    this.#encoder = device.createCommandEncoder();
  }

  get encoder() {
    if (!this.#encoder) throw new Error("This frame has been submitted. Begin another.");
    this.endPass();
    return this.#encoder;
  }

  /** Sets values for all programs. Each reads them at its next draw, so arrays are copied now. */
  set(/** @type {Record<string, any>} */ values) {
    const stamp = ++this.stamp;
    for (const name in values) {
      const given = values[name];
      const isList = Array.isArray(given) || (ArrayBuffer.isView(given) && "slice" in given);
      this.shared.set(name, { value: isList ? /** @type {any} */ (given).slice() : given, stamp });
    }
    return this;
  }

  endPass() {
    (this.#render?.pass ?? this.#compute)?.end();
    this.#render = this.#compute = null;
    this.bound = new PassState();
  }

  get renderPass() {
    const pass = this.render(this.requireTargets(), 0, 0, DEPTH | STENCIL, 0);
    this.bound = new PassState();
    return pass;
  }

  requireTargets() {
    if (!this.targets) throw new Error("There is nothing to draw into. Call frame.pass() first.");
    return this.targets;
  }

  pass(/** @type {api.Pass} */ pass) {
    const given = new Targets(this.context, pass);
    const targets = given.attachments.length ? given : given.withDepth(this);
    this.targets = targets;
    // Each layer is cleared by a pass of its own. Layer 0 comes last, so that its pass stays open.
    for (let layer = targets.clears ? targets.layers - 1 : 0; layer >= 0; layer--) {
      this.#begin(targets, layer, true, 0);
    }
  }

  /** @param {Targets} targets @param {number} layer @param {boolean} clears @param {number} readOnly */
  #begin(targets, layer, clears, readOnly) {
    const pass = this.encoder.beginRenderPass(targets.describe(layer, clears, readOnly));
    if (targets.scissor) pass.setScissorRect(...targets.scissor);
    this.#render = { pass, targets, layer, readOnly };
    return pass;
  }

  /**
   * Gives the open pass if it suits the draw, or else begins one that does.
   * @param {Targets} targets @param {number} layer @param {number} viewport
   * @param {number} writes the aspects of the depth attachment that the draw writes
   * @param {number} readOnly those that it samples
   */
  render(targets, layer, viewport, writes, readOnly) {
    const open = this.#render;
    const suits =
      open !== null &&
      open.targets === targets &&
      open.layer === layer &&
      ((open.readOnly & writes) | (readOnly & ~open.readOnly)) === 0;
    const pass = suits ? open.pass : this.#begin(targets, layer, false, readOnly);
    if (targets.viewports && this.bound.viewport !== viewport) {
      pass.setViewport(...targets.viewports[viewport]);
      this.bound.viewport = viewport;
    }
    return pass;
  }

  compute() {
    this.#compute ??= this.encoder.beginComputePass();
    return this.#compute;
  }

  /** The chunk that constants now go into. It is allocated on first use. */
  get chunk() {
    return this.#chunk ?? this.#nextChunk();
  }

  /** Appends the words to the frame's constants, and returns their byte offset in `this.chunk`. */
  store(/** @type {Uint32Array} */ words) {
    let { chunk } = this;
    if (chunk.used + words.length > CHUNK_WORDS) chunk = this.#nextChunk();
    const at = chunk.used;
    const step = this.context.alignment / 4;
    chunk.words.set(words, at);
    chunk.used = (at + words.length + step - 1) & -step;
    return 4 * at;
  }

  /** Stores the words, and gives a range that can be bound. @param {ArrayLike<number>} words @returns {Range} */
  upload(words) {
    const offset = this.store(Uint32Array.from(words));
    return { buffer: this.chunk.buffer, offset, size: 4 * words.length };
  }

  #nextChunk() {
    const { device, chunkBuffers, spareWords } = this.context;
    const index = this.#chunks.length;
    chunkBuffers[index] ??= createBuffer(device, 4 * CHUNK_WORDS);
    const words = spareWords.pop() ?? new Uint32Array(CHUNK_WORDS);
    this.#chunk = { words, used: 0, buffer: chunkBuffers[index] };
    this.#chunks.push(this.#chunk);
    return this.#chunk;
  }

  /**
   * Returns a scratch texture, whose contents last for one draw. The label tells its uses apart.
   */
  scratchTexture(/** @type {GPUTextureDescriptor} */ descriptor) {
    const key = JSON.stringify(descriptor);
    return cached(this.#textures, key, () => this.context.textures.take(key, descriptor)).texture;
  }

  /**
   * Copies bytes over stored words before any of the frame's commands run, and so ends no pass.
   * @param {GPUBuffer} source @param {GPUBuffer} chunk @param {number} offset @param {number} size
   */
  patch(source, chunk, offset, size) {
    this.#patches.set(`${idOf(chunk)}+${offset}`, [source, chunk, offset, size]);
  }

  /**
   * Sets a buffer's counter in order with the frame's commands, which `writeBuffer` would not do.
   * @param {GPUBuffer} buffer @param {number} value
   */
  setCounter(buffer, value) {
    const { encoder } = this;
    const word = this.upload([wholeNumber("A counter", value)]);
    const counter = counterOf(this.context.device, buffer);
    encoder.copyBufferToBuffer(word.buffer, word.offset, counter, 0, 4);
  }

  submit() {
    this.context.checkAlive();
    const commands = this.encoder.finish();
    this.#encoder = null;
    const { queue } = this.context.device;
    for (const { buffer, words, used } of this.#chunks.splice(0)) {
      queue.writeBuffer(buffer, 0, words, 0, used);
      this.context.spareWords.push(words);
    }
    if (this.#patches.size) {
      const encoder = this.context.device.createCommandEncoder();
      for (const [source, ...to] of this.#patches.values()) {
        encoder.copyBufferToBuffer(source, 0, ...to);
      }
      queue.submit([encoder.finish()]);
    }
    queue.submit([commands]);
    this.context.textures.giveBack(this.#textures.values());
    this.#textures.clear();
    this.#patches.clear();
    this.shared.clear();
    this.targets = this.checked = null;
    return Promise.all(this.checks.splice(0).map((check) => check())).then(() => {});
  }

  /** Throws unless this frame can take the commands of a program of that context. */
  check(/** @type {import("./context.js").Context} */ context) {
    if (context.lost) context.checkAlive();
    if (context !== this.context)
      throw new Error("The program and the frame have different devices.");
    if (!this.#encoder) throw new Error("This frame has been submitted. Begin another.");
  }
}
