// The textures that the runtime needs beside the caller's, whose sizes follow those of the targets.

// A target that is being resized asks for a new size in every frame, and never for the old again.
const MOST_TEXTURES = 8;
const MOST_IDLE_SUBMITS = 64;

/** @typedef {{texture: GPUTexture, frames: number, lastSubmit: number}} Lease `frames` counts its unsubmitted users. */

/** A pool of scratch textures. Their contents last for only one draw, so all frames share them. */
export class TexturePool {
  /**
   * The textures by key, with the least recently taken first.
   * @type {Map<string, Lease>}
   */
  #leases = new Map();
  #submits = 0;

  constructor(/** @type {GPUDevice} */ device) {
    this.device = device;
  }

  /** @param {string} key @param {GPUTextureDescriptor} descriptor */
  take(key, descriptor) {
    const known = this.#leases.get(key);
    const texture = known?.texture ?? this.device.createTexture(descriptor);
    const lease = known ?? { texture, frames: 0, lastSubmit: 0 };
    lease.frames++;
    lease.lastSubmit = this.#submits;
    this.#leases.delete(key);
    this.#leases.set(key, lease);
    this.#trim();
    return lease;
  }

  /**
   * Releases the textures of a frame that has been submitted.
   * @param {Iterable<Lease>} leases
   */
  giveBack(leases) {
    this.#submits++;
    for (const lease of leases) lease.frames--;
    this.#trim();
  }

  #trim() {
    for (const [key, { texture, frames, lastSubmit }] of this.#leases) {
      const isIdle = this.#submits - lastSubmit > MOST_IDLE_SUBMITS;
      if (!isIdle && this.#leases.size <= MOST_TEXTURES) return;
      this.#leases.delete(key);
      // One that a frame may still submit is left to the garbage collector.
      if (!frames) texture.destroy();
    }
  }
}
