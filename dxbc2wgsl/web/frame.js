// One submit: its encoder, its open pass, and the constants of all its draws.
/** @import * as api from "./types.js" */
import { idOf } from "./cache.js";
import { contextOf, counterOf, createBuffer } from "./context.js";
import { wholeNumber } from "./errors.js";
import { Targets } from "./targets.js";

const CHUNK_WORDS = 1 << 18;

/** Constants are gathered in `words`, and reach `buffer` with one write when the frame ends. */
export class Chunk {
  words = new Uint32Array(CHUNK_WORDS);
  used = 0;

  constructor(/** @type {GPUDevice} */ device) {
    this.buffer = createBuffer(device, this.words.byteLength);
  }
}

/** @implements {api.Frame} */
export class Frame {
  /** @type {Targets | null} */
  targets = null;
  /**
   * What the open pass has been given, so that nothing is set twice.
   * @type {{pipeline?: object, vertices?: object, indices?: object, indexFormat?: string,
   *   viewport?: number, groups: number[]}}
   */
  bound = { groups: [] };
  /** @type {Chunk[]} */
  #chunks = [];
  /** By where each goes. @type {Map<string, Parameters<Frame["patch"]>>} */
  #patches = new Map();
  /** @type {GPUCommandEncoder | null} */
  #encoder;
  /** @type {{pass: GPURenderPassEncoder, targets: Targets, layer: number} | null} */
  #render = null;
  /** @type {GPUComputePassEncoder | null} */
  #compute = null;

  constructor(/** @type {GPUDevice} */ device) {
    this.context = contextOf(device);
    this.context.checkAlive();
    this.#encoder = device.createCommandEncoder();
    this.chunk = this.#nextChunk();
  }

  get encoder() {
    if (!this.#encoder) throw new Error("This frame has been submitted. Begin another.");
    (this.#render?.pass ?? this.#compute)?.end();
    this.#render = this.#compute = null;
    this.bound = { groups: [] };
    return this.#encoder;
  }

  get renderPass() {
    const pass = this.render(this.requireTargets(), 0, 0);
    this.bound = { groups: [] };
    return pass;
  }

  requireTargets() {
    if (!this.targets) throw new Error("There is nothing to draw into. Call frame.pass() first.");
    return this.targets;
  }

  pass(/** @type {api.Pass} */ pass) {
    const targets = new Targets(this.context, pass);
    this.targets = targets;
    // Each layer is cleared by a pass of its own. The first comes last, and so stays open.
    for (let layer = targets.layers - 1; layer >= 0; layer--) this.#begin(targets, layer, true);
  }

  /** @param {Targets} targets @param {number} layer @param {boolean} clears */
  #begin(targets, layer, clears) {
    const pass = this.encoder.beginRenderPass(targets.describe(layer, clears));
    if (targets.pass.scissor) {
      const [x, y, width, height] = targets.pass.scissor;
      pass.setScissorRect(x, y, width, height);
    }
    this.#render = { pass, targets, layer };
    return pass;
  }

  /** @param {Targets} targets @param {number} layer @param {number} viewport */
  render(targets, layer, viewport) {
    const open = this.#render;
    const isOpen = open !== null && open.targets === targets && open.layer === layer;
    const pass = isOpen ? open.pass : this.#begin(targets, layer, false);
    if (targets.pass.viewports && this.bound.viewport !== viewport) {
      const [x, y, width, height, near = 0, far = 1] = targets.pass.viewports[viewport];
      pass.setViewport(x, y, width, height, near, far);
      this.bound.viewport = viewport;
    }
    return pass;
  }

  compute() {
    this.#compute ??= this.encoder.beginComputePass();
    return this.#compute;
  }

  /** Copies the words to what is then `this.chunk`, and gives their offset in bytes. */
  store(/** @type {Uint32Array} */ words) {
    if (this.chunk.used + words.length > CHUNK_WORDS) this.chunk = this.#nextChunk();
    const { chunk } = this;
    const at = chunk.used;
    const step = this.context.alignment / 4;
    chunk.words.set(words, at);
    chunk.used = (at + words.length + step - 1) & -step;
    return 4 * at;
  }

  #nextChunk() {
    const chunk = this.context.chunks.shift() ?? new Chunk(this.context.device);
    this.#chunks.push(chunk);
    return chunk;
  }

  /**
   * Copies bytes over stored words before any of the frame's commands run, and so ends no pass.
   * @param {GPUBuffer} source @param {GPUBuffer} chunk @param {number} offset @param {number} size
   */
  patch(source, chunk, offset, size) {
    this.#patches.set(`${idOf(chunk)}+${offset}`, [source, chunk, offset, size]);
  }

  /** Unlike the queue's write, this comes between the commands around it. */
  write(/** @type {GPUBuffer} */ buffer, /** @type {number[]} */ words) {
    const { encoder } = this;
    const offset = this.store(Uint32Array.from(words));
    encoder.copyBufferToBuffer(this.chunk.buffer, offset, buffer, 0, 4 * words.length);
  }

  /** @param {GPUBuffer} buffer @param {number} value */
  setCounter(buffer, value) {
    this.write(counterOf(this.context.device, buffer), [wholeNumber("A counter", value)]);
  }

  submit() {
    this.context.checkAlive();
    const commands = this.encoder.finish();
    this.#encoder = null;
    const { queue } = this.context.device;
    for (const chunk of this.#chunks) {
      queue.writeBuffer(chunk.buffer, 0, chunk.words, 0, chunk.used);
      chunk.used = 0;
    }
    if (this.#patches.size) {
      const encoder = this.context.device.createCommandEncoder();
      for (const [source, ...to] of this.#patches.values()) {
        encoder.copyBufferToBuffer(source, 0, ...to);
      }
      queue.submit([encoder.finish()]);
    }
    queue.submit([commands]);
    // The queue keeps its order, so the next frame may fill them at once.
    this.context.chunks.unshift(...this.#chunks.splice(0));
  }

  /** Throws unless this frame can take the commands of a program of that context. */
  check(/** @type {import("./context.js").Context} */ context) {
    if (context.lost) context.checkAlive();
    if (context !== this.context)
      throw new Error("The program and the frame have different devices.");
    if (!this.#encoder) throw new Error("This frame has been submitted. Begin another.");
  }
}
