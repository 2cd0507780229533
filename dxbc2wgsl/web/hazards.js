// WebGPU drops a whole submit if one draw both reads and writes a resource, or binds a range that
// is not aligned. Direct3D allows such a draw, so each such binding gets a substitute here that
// behaves as Direct3D would.
/** @import { Context } from "./context.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Bound, Range, Subresources } from "./resources.js" */
/** @import { Slot } from "./slot.js" */
/** @import { Targets } from "./targets.js" */
import { cached } from "./cache.js";
import { TEXTURE_USAGE } from "./context.js";
import { copyOf, copyOfDepth, copyPadded } from "./copies.js";
import { bindTexture, overlap, unboundBuffer, unboundTexture } from "./resources.js";
import { setSubstitute } from "./slot.js";
import { DEPTH, STENCIL } from "./targets.js";

/** Direct3D unbinds a shader resource view, and no other input, while its resource is an output. */
function isResourceView(/** @type {Slot} */ { binding }) {
  return /^t\d/.test(binding.register ?? "");
}

/** @param {Slot} slot @param {string} other */
function clash(slot, other) {
  return new Error(`${slot.name} and ${other} are the same resource, which this call writes.`);
}

/** Finds and resolves the hazards among the slots of one pipeline. */
export class Hazards {
  /**
   * The last call's arguments and result if it needed no substitute, so that the next can reuse it.
   */
  #settled = { targets: -1, writes: 0, sampled: 0 };

  /** @param {Context} context @param {Slot[]} slots */
  constructor(context, slots) {
    this.context = context;
    this.buffers = slots.filter(({ binding }) => binding.layout.buffer);
    this.textures = slots.filter(
      ({ binding: { layout } }) => layout.texture ?? layout.storageTexture,
    );
    this.written = slots.filter((each) => each.isWritten);
  }

  /** Whether the last call needed no substitute, and wrote nothing. */
  get areAbsent() {
    return this.#settled.targets >= 0 && this.written.length === 0;
  }

  /** Whether a shader writes any part of this buffer. */
  writes(/** @type {GPUBuffer} */ buffer) {
    return this.written.some(
      ({ bound }) => /** @type {Range} */ (bound?.resource)?.buffer === buffer,
    );
  }

  /**
   * Sets each slot's substitute, and gives the aspects of the depth attachment that are sampled.
   * @param {Frame} frame @param {Targets | null} targets
   * @param {number} writes the aspects of the depth attachment that the draw writes
   * @param {boolean} isChanged whether any slot binds something else than in the last call
   */
  resolve(frame, targets, writes, isChanged) {
    const settled = this.#settled;
    const id = targets ? targets.id : 0;
    if (!isChanged && settled.targets === id && settled.writes === writes) return settled.sampled;
    settled.targets = -1;
    const sampled = this.#substitute(frame, targets, writes);
    const hasSubstitute = (/** @type {Slot} */ slot) => slot.substitute;
    if (!this.buffers.some(hasSubstitute) && !this.textures.some(hasSubstitute)) {
      settled.targets = id;
      settled.writes = writes;
      settled.sampled = sampled;
    }
    return sampled;
  }

  /** @param {Frame} frame @param {Targets | null} targets @param {number} writes */
  #substitute(frame, targets, writes) {
    for (const slot of this.buffers) {
      if (slot.bound) setSubstitute(slot, this.#forBuffer(frame, slot, slot.bound));
    }
    if (this.context.isCompatibilityMode) this.#checkMips();
    let sampled = 0;
    for (const slot of this.textures) {
      const { subresources } = /** @type {Bound} */ (slot.bound);
      setSubstitute(slot, this.written.length ? this.#besideUavs(slot) : undefined);
      if (!targets) continue;
      if (!subresources) {
        // A bare view does not say what it shows, so it may be the depth attachment.
        const usage = targets.depth?.texture.usage ?? 0;
        if (usage & TEXTURE_USAGE.SAMPLED) sampled |= (DEPTH | STENCIL) & ~writes;
      } else if (targets.textures.includes(subresources.texture)) {
        sampled |= this.#besideTargets(frame, slot, subresources, targets, writes);
      }
    }
    return sampled;
  }

  /** Copies what a shader wrote into a substitute back to the caller's buffer. */
  writeBack(/** @type {Frame} */ frame) {
    for (const { name, bound, substitute } of this.written) {
      if (!bound || !substitute) continue;
      const [from, to] = /** @type {Range[]} */ ([substitute.resource, bound.resource]);
      copyPadded(frame, name, from, to);
    }
  }

  /** @param {Frame} frame @param {Slot} slot @param {Bound} bound @returns {Bound | undefined} */
  #forBuffer(frame, slot, bound) {
    const { context } = this;
    const { binding, name, isWritten } = slot;
    const range = /** @type {Range} */ (bound.resource);
    const isUniform = binding.layout.buffer?.type === "uniform";
    const alignment = isUniform ? context.uniformAlignment : context.storageAlignment;
    const size = slot.block?.size ?? range.size;
    let needsCopy = range.offset % alignment !== 0 || range.size < size;
    for (const other of this.written) {
      const output = /** @type {Range} */ (other.bound?.resource);
      if (other === slot || output.buffer !== range.buffer) continue;
      if (range.offset < output.offset + output.size && output.offset < range.offset + range.size) {
        if (isWritten) throw clash(slot, other.name);
        if (isResourceView(slot)) return unboundBuffer(context, binding, "zeros");
      }
      // WebGPU tracks whole buffers, so even a range that nothing writes cannot be bound to be read.
      needsCopy ||= !isWritten;
    }
    if (!needsCopy) return undefined;
    const key = `binding ${binding.group}.${binding.binding}`;
    return { resource: copyOf(frame, name, range, size, key), words: bound.words };
  }

  /** Compatibility mode lets one call sample only one range of a texture's mips. */
  #checkMips() {
    /** @type {Map<GPUTexture, {name: string, range: string}>} */
    const seen = new Map();
    for (const { name, binding, bound } of this.textures) {
      if (!binding.layout.texture || !bound?.subresources) continue;
      const { texture, mip, mips, aspect } = bound.subresources;
      const range = `${mip} ${mips} ${aspect}`;
      const first = cached(seen, texture, () => ({ name, range }));
      if (first.range === range) continue;
      throw new Error(
        `In compatibility mode, ${first.name} and ${name} cannot show different mips or aspects of one texture.`,
      );
    }
  }

  #besideUavs(/** @type {Slot} */ slot) {
    const { resource, subresources } = /** @type {Bound} */ (slot.bound);
    const writer = this.written.find(({ bound, binding }) => {
      if (binding === slot.binding) return false;
      const output = bound?.subresources;
      return (
        bound?.resource === resource || (output && subresources && overlap(output, subresources))
      );
    });
    return writer && this.#unbound(slot, writer.name);
  }

  /**
   * @param {Frame} frame @param {Slot} slot @param {Subresources} shown @param {Targets} targets
   * @param {number} writes
   */
  #besideTargets(frame, slot, shown, targets, writes) {
    for (const attachment of targets.attachments) {
      if (attachment.resolve === shown.texture && shown.mip === 0 && shown.layer === 0) {
        throw clash(slot, `the resolve target of ${attachment.name}`);
      }
      if (!overlap(attachment.subresources, shown)) continue;
      if (attachment === targets.depth) {
        const isStencil = shown.aspect === "stencil-only" || shown.texture.format === "stencil8";
        const aspect = isStencil ? STENCIL : DEPTH;
        if (!(aspect & writes)) return aspect;
      }
      setSubstitute(
        slot,
        slot.binding.register === "depth-buffer"
          ? bindTexture(this.context, slot.name, slot.binding, copyOfDepth(frame))
          : this.#unbound(slot, attachment.name),
      );
    }
    return 0;
  }

  /** @param {Slot} slot @param {string} output */
  #unbound(slot, output) {
    if (!isResourceView(slot)) throw clash(slot, output);
    return unboundTexture(this.context, slot.binding, "zeros");
  }
}
