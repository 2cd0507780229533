// The layout and the bind groups of one pipeline.
/** @import { Stage } from "./manifest.js" */
/** @import { Context } from "./context.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Block } from "./constants.js" */
/** @import { Range } from "./resources.js" */
/** @import { Call, Slot } from "./slot.js" */
/** @import { Targets } from "./targets.js" */
import { Hazards } from "./hazards.js";
import { assign, inEffect } from "./slot.js";

let lastStamp = 0;

/**
 * A slot with a block of constants, which is stored at a new offset whenever it changes.
 * @typedef {object} Moving
 * @property {Slot} slot
 * @property {Block} block
 * @property {number} dynamic its place among the dynamic offsets, or -1
 * @property {GPUBuffer | null} buffer the block's buffer when it was last bound
 * @property {number} offset
 */

class Group {
  /** @type {GPUBindGroup | null} */
  current = null;
  /** A number unique to this group, which changes whenever `current` or `offsets` does. */
  stamp = 0;
  /** @type {Moving[]} */
  #moving = [];

  /** @param {Context} context @param {Slot[]} slots @param {GPUBindGroupLayoutEntry[]} entries */
  constructor(context, slots, entries) {
    this.context = context;
    this.slots = slots;
    this.isDynamic = entries.map((each) => each.buffer?.hasDynamicOffset ?? false);
    let count = 0;
    slots.forEach((slot, index) => {
      const { block } = slot;
      const dynamic = this.isDynamic[index] ? count++ : -1;
      if (block) this.#moving.push({ slot, block, dynamic, buffer: null, offset: 0 });
    });
    this.offsets = new Uint32Array(count);
    this.layout = context.once(["group", entries], () =>
      context.device.createBindGroupLayout({ entries }),
    );
  }

  /** A slot calls this when it binds something else, so the old resource is let go at once. */
  forget() {
    this.current = null;
  }

  update(/** @type {Frame} */ frame) {
    for (let index = 0; index < this.#moving.length; index++) {
      const moving = this.#moving[index];
      const { slot, block, dynamic } = moving;
      let offset;
      if (slot.bound) offset = /** @type {Range} */ (inEffect(slot).resource).offset;
      else {
        block.store(frame);
        if (moving.buffer !== block.buffer) this.current = null;
        moving.buffer = block.buffer;
        offset = block.offset;
      }
      if (moving.offset === offset) continue;
      moving.offset = offset;
      if (dynamic < 0) this.current = null;
      else this.offsets[dynamic] = offset;
      this.stamp = ++lastStamp;
    }
    if (this.current) return;
    this.current = this.#find();
    this.stamp = ++lastStamp;
  }

  #find() {
    const { context, layout } = this;
    let ranges = "";
    /** @type {object[]} */
    const owners = [layout];
    const entries = this.slots.map((slot, index) => {
      const { binding, block } = slot;
      /** @type {any} */
      const from = slot.bound ? inEffect(slot).resource : block;
      const { buffer, size } = from;
      const offset = this.isDynamic[index] ? 0 : from.offset;
      owners.push(buffer ?? from);
      if (buffer) ranges += `${offset}+${size} `;
      return { binding: binding.binding, resource: buffer ? { buffer, offset, size } : from };
    });
    const make = () => context.device.createBindGroup({ layout, entries });
    return context.cache.get(owners, ranges, make);
  }
}

export class Groups {
  /**
   * Makes the layout and the groups for the bindings that the slots have now.
   * @param {Context} context @param {Stage[]} stages a compute stage, or those of a render pipeline
   * @param {Slot[][]} slotsOfStages
   */
  constructor(context, stages, slotsOfStages) {
    const { limits } = context.device;
    /** @type {Map<Slot, GPUBindGroupLayoutEntry>} */
    const entries = new Map();
    stages.forEach((stage, at) => {
      slotsOfStages[at].forEach((slot, index) => {
        let { layout } = stage.bindings[index];
        if (slot.binding !== slot.declared) {
          layout = { ...slot.binding.layout, visibility: layout.visibility };
        }
        entries.set(slot, merged(entries.get(slot) ?? layout, layout));
      });
    });
    // A dynamic offset saves a bind group for each draw, but a pipeline may have only a few.
    // One is kept for the ends of the vertex buffers.
    let spare = limits.maxDynamicUniformBuffersPerPipelineLayout - 1;
    for (const [slot, entry] of entries) {
      if (slot.block && entry.buffer?.type === "uniform" && spare-- > 0) {
        entries.set(slot, { ...entry, buffer: { ...entry.buffer, hasDynamicOffset: true } });
      }
    }
    const sorted = [...entries].sort(([, a], [, b]) => a.binding - b.binding);
    const count = Math.max(0, ...sorted.map(([slot]) => slot.binding.group + 1));
    this.groups = Array.from({ length: count }, (_, group) => {
      const own = sorted.filter(([slot]) => slot.binding.group === group);
      return new Group(
        context,
        own.map(([slot]) => slot),
        own.map(([, entry]) => entry),
      );
    });
    const slots = [...entries.keys()];
    const ofKind = (/** @type {string} */ kind) => slots.filter((s) => s.binding.kind === kind);
    // Counters and host values follow from the other slots, and so are refreshed after them.
    const [counters, hostValues] = [ofKind("counter"), ofKind("host-values")];
    const others = slots.filter((each) => !counters.includes(each) && !hostValues.includes(each));
    const resources = [...others, ...counters];
    this.refreshed = resources.filter((each) => each.refresh || each.rebind);
    this.hostValues = hostValues;
    this.planned = ofKind("plan");
    this.hazards = new Hazards(context, resources);
    const bindGroupLayouts = this.groups.map((each) => each.layout);
    const make = () => context.device.createPipelineLayout({ bindGroupLayouts });
    this.layout = context.once(["layout"], make, bindGroupLayouts);
    this.adopt();
  }

  /** Takes the slots over from the groups of another layout. */
  adopt() {
    for (const group of this.groups) {
      group.forget();
      for (const slot of group.slots) {
        if (slot.group !== group) slot.group?.forget();
        slot.group = group;
      }
    }
  }

  /**
   * Readies the bind groups for a draw or a dispatch, which may end the open pass. Gives the aspects
   * of the depth attachment that have to be read-only.
   * @param {Frame} frame @param {Call} call
   * @param {Targets | null} targets @param {number} writes the aspects of depth that are written
   */
  update(frame, call, targets = null, writes = 0) {
    const { refreshed, hostValues, groups } = this;
    for (let at = 0; at < refreshed.length; at++) refreshed[at].refresh?.(frame, call);
    let isChanged = false;
    for (let at = 0; at < groups.length; at++) isChanged ||= groups[at].current === null;
    const readOnly = this.hazards.resolve(frame, targets, writes, isChanged);
    for (let at = 0; at < hostValues.length; at++) hostValues[at].refresh?.(frame, call);
    for (let at = 0; at < groups.length; at++) groups[at].update(frame);
    return readOnly;
  }

  /** Whether repeating the last draw or dispatch would need only its constants updated. */
  get areSteady() {
    return this.hazards.areAbsent && !this.refreshed.some((each) => each.refresh);
  }

  /**
   * A faster `update` for when `areSteady` holds. Returns false if a slot's resource has changed.
   */
  storeConstants(/** @type {Frame} */ frame) {
    const { groups } = this;
    for (let at = 0; at < groups.length; at++) if (groups[at].current === null) return false;
    for (let at = 0; at < groups.length; at++) groups[at].update(frame);
    return true;
  }

  /** Runs after a draw or dispatch, to copy what it wrote back to the caller's resources. */
  finish(/** @type {Frame} */ frame) {
    this.hazards.writeBack(frame);
    for (const slot of this.hazards.written) slot.finish?.(frame);
    // A plan binds the buffers of one draw, which the caller may drop after it.
    for (const slot of this.planned) assign(slot, undefined);
  }

  /** @param {Frame} frame @param {GPURenderPassEncoder | GPUComputePassEncoder} pass */
  bind({ bound }, pass) {
    for (let index = 0; index < this.groups.length; index++) {
      const { current, offsets, stamp } = this.groups[index];
      if (bound.groups[index] === stamp) continue;
      pass.setBindGroup(index, current, offsets, 0, offsets.length);
      bound.groups[index] = stamp;
    }
  }
}

/**
 * Merges the layout entries of two stages that share a binding.
 * @param {GPUBindGroupLayoutEntry} first @param {GPUBindGroupLayoutEntry} second
 */
function merged(first, second) {
  const entry = { ...first, visibility: first.visibility | second.visibility };
  if (
    second.buffer?.minBindingSize &&
    second.buffer.minBindingSize > (first.buffer?.minBindingSize ?? 0)
  ) {
    entry.buffer = second.buffer;
  }
  if (second.texture?.sampleType === "float") entry.texture = second.texture;
  return entry;
}
