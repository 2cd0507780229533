// The layout and the bind groups of one pipeline.
/** @import { Stage } from "./manifest.js" */
/** @import { Context } from "./context.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Call, Slot, Slots } from "./slots.js" */
import { cached, idOf } from "./cache.js";

// A bind group keeps its resources alive, so there has to be an end to them.
const MOST_BIND_GROUPS = 4096;

/** @type {WeakMap<GPUBindGroupLayout, Map<string, GPUBindGroup>>} */
const bindGroups = new WeakMap();

let lastStamp = 0;

class Group {
  /** @type {GPUBindGroup | null} */
  current = null;
  /** Changes with `current` and `offsets`, and is no other group's. */
  stamp = 0;
  /** Each slot's resource and offset when `current` was chosen. @type {unknown[]} */
  #seen = [];

  /** @param {Context} context @param {Slot[]} slots @param {GPUBindGroupLayoutEntry[]} entries */
  constructor(context, slots, entries) {
    this.device = context.device;
    this.slots = slots;
    this.isDynamic = entries.map((each) => each.buffer?.hasDynamicOffset ?? false);
    this.offsets = new Uint32Array(this.isDynamic.filter(Boolean).length);
    this.layout = context.once(["group", entries], () =>
      this.device.createBindGroupLayout({ entries }),
    );
  }

  update(/** @type {Frame} */ frame) {
    const { slots } = this;
    const seen = this.#seen;
    let isStale = this.current === null;
    for (let index = 0, dynamic = 0; index < slots.length; index++) {
      const { block, bound } = slots[index];
      let fixed = 0;
      if (block) {
        block.store(frame);
        if (!this.isDynamic[index]) fixed = block.offset;
        else if (this.offsets[dynamic++] !== block.offset) {
          this.offsets[dynamic - 1] = block.offset;
          this.stamp = ++lastStamp;
        }
      }
      const resource = block ? block.buffer : bound;
      if (seen[2 * index] === resource && seen[2 * index + 1] === fixed) continue;
      seen[2 * index] = resource;
      seen[2 * index + 1] = fixed;
      isStale = true;
    }
    if (!isStale) return;
    this.current = this.#find();
    this.stamp = ++lastStamp;
  }

  #find() {
    let key = "";
    const entries = this.slots.map(({ binding, block, bound }, index) => {
      /** @type {any} */
      const from = block ?? bound?.resource;
      const { buffer, size } = from;
      const offset = this.isDynamic[index] ? 0 : from.offset;
      key += buffer ? `${idOf(buffer)}+${offset}+${size} ` : `${idOf(from)} `;
      return { binding: binding.binding, resource: buffer ? { buffer, offset, size } : from };
    });
    const made = cached(bindGroups, this.layout, () => new Map());
    if (made.size > MOST_BIND_GROUPS) made.delete(made.keys().next().value);
    /** @type {GPUBindGroup} */
    const group = cached(made, key, () =>
      this.device.createBindGroup({ layout: this.layout, entries }),
    );
    return group;
  }
}

export class Groups {
  /** @param {Slots} owner @param {Stage[]} stages a compute stage, or those of a render pipeline */
  constructor(owner, stages) {
    const { context } = owner;
    const { limits } = context.device;
    /** @type {Map<Slot, GPUBindGroupLayoutEntry>} */
    const entries = new Map();
    for (const stage of stages) {
      owner.add(stage, [...entries.keys()]).forEach((slot, index) => {
        const { layout } = stage.bindings[index];
        entries.set(slot, merged(entries.get(slot) ?? layout, layout));
      });
    }
    // A dynamic offset saves a bind group for each draw, but a pipeline may have only a few.
    let spare = limits.maxDynamicUniformBuffersPerPipelineLayout;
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
    // Counters and host values follow from the other slots.
    const lateness = (/** @type {Slot} */ slot) =>
      ["counter", "host-values"].indexOf(slot.binding.kind);
    this.slots = [...entries.keys()].sort((a, b) => lateness(a) - lateness(b));
    const bindGroupLayouts = this.groups.map((each) => each.layout);
    const make = () => context.device.createPipelineLayout({ bindGroupLayouts });
    this.layout = context.once(["layout", bindGroupLayouts.map(idOf)], make);
  }

  /** May end the open pass. @param {Frame} frame @param {Call} call */
  update(frame, call) {
    for (const slot of this.slots) if (slot.refresh) slot.refresh(frame, call);
    for (const group of this.groups) group.update(frame);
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

/** Of two stages that share a binding. @param {GPUBindGroupLayoutEntry} first @param {GPUBindGroupLayoutEntry} second */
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
