// What the gallery and a shader's page share: the bundle, the device, and a queue for its pictures.
/** @import { Bundle } from "../shaders/runtime/types.js" */
/** @import { Manifest } from "../shaders/runtime/manifest.js" */
/** @import { Look } from "./looks.js" */
/** @import { Edits } from "./shots.js" */
/** @import { Listings } from "./viewer.js" */
import { cached } from "../shaders/runtime/cache.js";
import { looksOfShader, obstacleOf } from "./looks.js";
import { Shot } from "./shots.js";
import { isBlank, isFlat, Studio } from "./studio.js";

const MOST_LOST_DEVICES = 3;
const NO_WEBGPU =
  "This browser has no WebGPU, or no adapter for it, so there are no pictures. The rest of the page works.";

/**
 * preview/index.json.
 * @typedef {object} Index
 * @property {string} title
 * @property {Record<string, Record<string, {listing: string, warnings: number[]}>>} programs by name and stage
 * @property {Listings["warnings"]} warnings
 * @property {string[]} looping the listings that have a loop
 * @property {{name: string, message: string}[]} failures
 *
 * @typedef {{look?: Look, pixels?: ImageData, problem: string}} Outcome
 */

export class Session {
  /** @type {Promise<{device: GPUDevice, studios: Map<number, Studio>}> | undefined} */
  #gpu;
  #losses = 0;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {WeakMap<Studio, WeakMap<File, Map<string, Promise<GPUTexture>>>>} */
  #images = new WeakMap();

  /** @param {Bundle} shaders @param {Manifest} manifest @param {Index} index */
  constructor(shaders, manifest, index) {
    this.shaders = shaders;
    this.manifest = manifest;
    this.index = index;
  }

  /** Rejects with the reason why there is no device. */
  gpu() {
    this.#gpu ??= this.#request();
    return this.#gpu;
  }

  async #request() {
    if (this.#losses >= MOST_LOST_DEVICES) {
      throw new Error(
        `The GPU was lost ${this.#losses} times, so no more is drawn until the page is reloaded.`,
      );
    }
    const adapter = await navigator.gpu?.requestAdapter();
    if (!adapter) throw new Error(NO_WEBGPU);
    const onLost = () => {
      this.#losses++;
      this.#gpu = undefined;
    };
    return { device: await this.shaders.requestDevice(adapter, { onLost }), studios: new Map() };
  }

  obstacle(/** @type {string} */ name) {
    return obstacleOf(this.shaders.describe(name), this.index.programs[name]);
  }

  /** @param {Look} look @param {number} size @param {Edits} [edits] */
  shot(look, size, edits) {
    const { plan = -1, stages } = this.manifest.programs[look.name];
    const topologies = Object.keys(this.manifest.plans?.[plan]?.topologies ?? {});
    const topology = topologies.includes("triangle-list") ? undefined : topologies[0];
    const { programs, looping } = this.index;
    const hasLoop = Object.values(programs[look.name]).some((e) => looping.includes(e.listing));
    return new Shot(this.shaders, look, { size, isLone: !stages.vertex, hasLoop, topology }, edits);
  }

  /** The studio has one target, so pictures are drawn in turn. @param {Shot} shot @param {number} size */
  draw(shot, size) {
    const drawing = this.#queue.then(() => this.#draw(shot, size));
    this.#queue = drawing.catch(() => {});
    return drawing;
  }

  /** @param {Shot} shot @param {number} size */
  async #draw(shot, size) {
    const { device, studios } = await this.gpu();
    const studio = cached(studios, size, () => new Studio(device, size));
    const program = await this.shaders.program(device, /** @type {string} */ (shot.wanted));
    /** @type {Record<string, GPUTexture>} */
    const images = {};
    for (const [name, file] of shot.files) {
      const made = cached(
        cached(this.#images, studio, () => new WeakMap()),
        file,
        () => new Map(),
      );
      images[name] = await cached(made, name, () => studio.image(program, name, file)).catch(() => {
        throw new Error(`${file.name} is no image that this browser can read.`);
      });
    }
    device.pushErrorScope("validation");
    const drawing = shot.draw(studio, program, images);
    await drawing.catch(() => {});
    const failure = await device.popErrorScope();
    const values = await drawing;
    if (failure) throw new Error(failure.message);
    return { ...values, pixels: await studio.pixels() };
  }

  /** The first look that shows something, or else the first of all. @param {Look[]} looks @param {number} size @returns {Promise<Outcome>} */
  async best(looks, size) {
    /** @type {Outcome[]} */
    const outcomes = [];
    const hasSeeds = looks.some((each) => each.seed);
    for (const look of looks) {
      try {
        const { pixels } = await this.draw(this.shot(look, size), size);
        const problem = isBlank(pixels) ? "Blank with these values." : "";
        // One flat colour is right for some shaders, but seldom for those whose constants are unknown.
        if (!problem && !(hasSeeds && isFlat(pixels))) return { look, pixels, problem };
        outcomes.push({ look, pixels, problem });
      } catch (error) {
        outcomes.push({ look, problem: /** @type {Error} */ (error).message });
      }
    }
    return (
      outcomes.find((each) => !each.problem) ?? outcomes.find((each) => each.pixels) ?? outcomes[0]
    );
  }

  /** @param {string} shader @param {number} size @returns {Promise<Outcome>} */
  async bestOfShader(shader, size) {
    const looks = looksOfShader(this.shaders, shader, (name) => !this.obstacle(name));
    if (looks.length) return this.best(looks, size);
    return { problem: this.obstacle(this.shaders.variant({ shader })) ?? "" };
  }
}
