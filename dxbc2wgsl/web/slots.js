// Makes a program's slots, and says what fills each: the caller's value, a default, or the draw.
/** @import { Binding, Defaults, HostValue, Member, Stage } from "./manifest.js" */
/** @import { Context } from "./context.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Input, Setter } from "./inputs.js" */
/** @import { Bound, Range, Subresources } from "./resources.js" */
/** @import { Call, Slot } from "./slot.js" */
import { cached, idOf } from "./cache.js";
import { bindingFor, derivedTexture, longer, MOST_CONSTANT_BYTES } from "./choices.js";
import { Block, writeDefault, writerOf } from "./constants.js";
import { bytesOf, counterOf, createBuffer, USAGE } from "./context.js";
import { copyOfDepth, copyPadded } from "./copies.js";
import { wholeNumber, wrongType } from "./errors.js";
import { DEFAULT, Inputs, OWN, UNSET } from "./inputs.js";
import {
  asRange,
  bindBuffer,
  bindSampler,
  bindTexture,
  unboundBuffer,
  unboundTexture,
} from "./resources.js";
import { assign, emptySlot, inEffect, isWritten, registerOf } from "./slot.js";
import { filterableCopy, throughBuffer } from "./texturecopies.js";
import { sizeOfView } from "./views.js";
import { revealed } from "./watching.js";

/**
 * @typedef {{values: Defaults, texelSizes: Record<string, string>}} EngineDefaults
 */

/** The slots of one program, and the names by which they are set. */
export class Slots {
  inputs = new Inputs();

  /** Changes whenever a resource is set, which may call for other code. */
  version = 0;
  /** The writers of each constant that follows a texture's size. @type {Map<string, Setter[]>} */
  #followers = new Map();

  /** @param {Context} context @param {EngineDefaults} defaults */
  constructor(context, { values, texelSizes }) {
    this.context = context;
    this.defaults = new Map(Object.entries(values));
    this.texelSizes = new Map(Object.entries(texelSizes));
  }

  /** @param {Stage} stage @param {Binding} binding @param {Input} input @param {(value: any, name: string) => void} set */
  #nameBinding({ prefix }, binding, input, set) {
    for (const key of binding.keys) {
      const name = key.replace(prefix, "");
      this.inputs.add([key], input, (value) => set(value, name));
    }
  }

  /**
   * Gives each stage's slots, in the order of its bindings. Stages share the slot of one number.
   * @param {Stage[]} stages those of one pipeline
   */
  add(stages) {
    /** @type {Map<string, Slot>} */
    const byNumber = new Map();
    return stages.map((stage) => {
      /** @type {Slot[]} */
      const slots = [];
      for (const binding of stage.bindings) {
        const make = () => slotOf(stages, binding);
        const slot = cached(byNumber, `${binding.group}.${binding.binding}`, make);
        slots.push(this.#slot(stage, binding, slots, slot));
      }
      return slots;
    });
  }

  /** @param {Stage} stage @param {Binding} binding @param {Slot[]} siblings @returns {Slot} */
  #slot(stage, binding, siblings, slot = emptySlot(binding)) {
    const { context } = this;
    if (binding.kind === "constant-buffer") this.#constants(stage, binding, slot);
    else if (binding.kind === "host-values") this.#hostValues(stage, slot, siblings);
    else if (binding.kind === "shared-buffer") this.#sharedBuffer(stage, slot, siblings);
    else if (binding.kind === "plan") planSlot(slot);
    else if (binding.kind === "table") {
      const make = () => createBuffer(context.device, Uint32Array.from(binding.data ?? []));
      assign(slot, { resource: asRange("table", context.once(["table"], make, [binding])) });
    } else if (binding.kind === "groupshared") {
      slot.refresh = (_, { groups }) => {
        if (groups === undefined)
          throw new Error(
            "This shader's groupshared memory is in a buffer, so it needs counts of groups.",
          );
        const buffer = context.scratch("groupshared", groups * (binding.stride ?? 0));
        assign(slot, { resource: asRange("groupshared", buffer) });
      };
    } else {
      /** @type {Slot["refresh"]} */
      const supply = (frame) => this.#supply(frame, stage, slot, siblings);
      slot.refresh = supply;
      slot.rebind = (other) => {
        if (other !== slot.binding) this.#bind(slot, slot.name, other, slot.value, supply);
      };
      const source = needsValue(stage, binding) ? UNSET : DEFAULT;
      const input = { name: slot.name, source };
      this.#nameBinding(stage, binding, input, (value, name) => {
        const isColor = binding.kind === "texture" && typeof value?.[0] === "number";
        if (binding.layer !== null && !isColor) checkLayers(stage, binding, name, value);
        // A frame sets its colours anew each time, and the same one needs no new bind group.
        if (isColor && String(value) === String(slot.color)) return;
        slot.color = isColor ? [0, 1, 2, 3].map((at) => value[at] ?? Number(at === 3)) : undefined;
        if (value === null) input.source = source;
        let own = binding.layer !== null && Array.isArray(value) ? value[binding.layer] : value;
        if (isColor) own = null;
        if (binding.layout.buffer && own?.size === 0) own = null;
        own = revealed(own);
        this.#bind(slot, name, bindingFor(context, stage, slot.declared, name, own), own, supply);
        this.version++;
        if (this.#followers.size) this.#writeTexelSizes(slot);
      });
    }
    return slot;
  }

  /**
   * Binds a value to a slot. If the value does not suit, this throws and leaves the slot as it was.
   * @param {Slot} slot @param {string} name @param {Binding} binding @param {unknown} value
   * @param {Slot["refresh"]} supply
   */
  #bind(slot, name, binding, value, supply) {
    const { context } = this;
    /** @type {Bound | undefined} */
    let bound;
    /** @type {Slot["refresh"]} */
    let refresh = null;
    /** @type {Slot["finish"]} */
    let finish = null;
    if (value === null) refresh = supply;
    else if (binding.kind === "sampler") bound = bindSampler(context, name, binding, value);
    else if (!binding.case?.startsWith("copy")) {
      bound = (binding.layout.buffer ? bindBuffer : bindTexture)(context, name, binding, value);
    } else if (binding.layout.buffer) {
      const copy = throughBuffer(name, binding, value);
      refresh = (frame) => assign(slot, copy.read(frame));
      finish = copy.write;
    } else {
      const loaded = derivedTexture(context, slot.declared, { sampleType: "unfilterable-float" });
      const source = bindTexture(context, name, loaded, value);
      refresh = (frame) => assign(slot, filterableCopy(frame, name, binding, source));
    }
    assign(slot, bound);
    slot.binding = binding;
    slot.value = value;
    slot.isWritten = isWritten(binding);
    slot.refresh = refresh;
    slot.finish = finish;
  }

  #writeTexelSizes(/** @type {Slot} */ { binding, bound }) {
    const [width, height] = (bound?.subresources && bound.words) ?? [];
    for (const [constant, writers] of width ? this.#followers : []) {
      if (this.texelSizes.get(constant) !== binding.name) continue;
      for (const write of writers) write([1 / width, 1 / height, width, height], 0);
    }
  }

  /** @param {Stage} stage @param {Binding} binding @param {Slot} slot */
  #constants(stage, binding, slot) {
    const isOpen = canGrow(stage, binding);
    const block = slot.block ?? new Block(binding.size ?? 16, binding.fullSize);
    slot.block = block;
    /** @type {Set<number>} */
    const lengths = new Set();
    const fit = (/** @type {number} */ bytes, canPad = true) => {
      const fitted = isOpen
        ? longer(this.context, slot.declared, bytes, canPad ? lengths : undefined)
        : slot.binding;
      if (fitted === slot.binding) return;
      slot.binding = fitted;
      block.resize(fitted.size ?? 0);
      this.version++;
    };
    /** @type {Input[]} */
    const inputs = [];
    for (const member of binding.members) {
      const numbers = this.defaults.get(member.name);
      const isColor = Array.isArray(numbers) && numbers.length === 4;
      const isVector = member.scalar === "float" && member.rows === 1 && member.columns > 1;
      const follows = isVector && this.texelSizes.has(member.name);
      const keys = [member.name, stage.prefix + member.name];
      const write = writerOf(block, member, member.name, isColor || follows);
      const source = numbers || follows ? DEFAULT : UNSET;
      const input = {
        name: member.name,
        source,
        member,
        isRead: () => isRead(stage, binding, member),
      };
      inputs.push(input);
      this.inputs.add(keys, input, write);
      if (Array.isArray(numbers)) writeDefault(block, member, numbers);
      if (!follows) continue;
      cached(this.#followers, member.name, () => []).push(write);
      this.inputs.add(keys, input, () => this.#followers.delete(member.name));
    }
    const whole = { name: slot.name, source: inputs.length ? DEFAULT : UNSET };
    this.#nameBinding(stage, binding, whole, (value, name) => {
      for (const each of inputs) each.source = value === null ? UNSET : OWN;
      if (this.#followers.size)
        for (const each of binding.members) this.#followers.delete(each.name);
      if (value === null || value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
        const bytes = bytesOf(value ?? new ArrayBuffer(0));
        // A register takes a buffer of any size, as in Direct3D. A name means this very buffer, so
        // too many bytes are an error.
        if (name === binding.name && bytes.length > block.bytes.length) {
          throw new RangeError(
            `${name} has ${block.bytes.length} bytes, and was given ${bytes.length}.`,
          );
        }
        block.bytes.fill(0, 0, Math.max(block.size, binding.fullSize ?? 0));
        fit(bytes.length);
        block.bytes.set(bytes.subarray(0, block.bytes.length));
        block.isDirty = true;
        if (slot.bound) assign(slot, undefined);
      } else {
        const range = /** @type {Range} */ (
          bindBuffer(this.context, name, binding, value).resource
        );
        fit(range.size, (range.buffer.usage & (USAGE.COPY_SRC | USAGE.STORAGE)) !== 0);
        assign(slot, { resource: { ...range, size: Math.min(range.size, block.size) } });
      }
      block.isExternal = slot.bound !== undefined;
    });
  }

  /** Binds what the caller has left unset. @param {Frame} frame @param {Stage} stage @param {Slot} slot @param {Slot[]} siblings */
  #supply(frame, stage, slot, siblings) {
    const { context } = this;
    const { binding, name, isWritten } = slot;
    // WebGPU lets no two bindings write one resource, and Direct3D drops such writes.
    const owner = isWritten ? `unbound ${binding.group}.${binding.binding}` : "zeros";
    if (binding.register === "depth-buffer" && binding.case !== "unread") {
      assign(slot, bindTexture(context, name, binding, copyOfDepth(frame)));
    } else if (binding.kind === "counter") {
      const { buffer } = /** @type {Range} */ (find(siblings, binding).bound?.resource ?? {});
      const counter = buffer ? counterOf(context.device, buffer) : context.scratch(owner, 4);
      assign(slot, { resource: asRange(name, counter) });
    } else if (binding.layout.buffer) {
      const bound = unboundBuffer(context, binding, owner);
      if (isWritten) frame.encoder.clearBuffer(bound.resource.buffer);
      else slot.refresh = null;
      assign(slot, bound);
    } else if (binding.kind === "sampler") {
      assign(slot, bindSampler(context, stage.prefix + name, binding, null));
      slot.refresh = null;
    } else {
      const bound = unboundTexture(context, binding, owner, slot.color ?? binding.defaultColor);
      assign(slot, bound);
      const { texture } = /** @type {Subresources} */ (bound.subresources);
      if (binding.layout.storageTexture?.access === "read-write") {
        const zeros = { buffer: context.scratch("zeros", 16) };
        frame.encoder.copyBufferToTexture(zeros, { texture }, [1]);
      } else slot.refresh = null;
    }
  }

  /** @param {Stage} stage @param {Slot} slot @param {Slot[]} siblings */
  #sharedBuffer(stage, slot, siblings) {
    const parts = (slot.binding.parts ?? []).map((each) => this.#slot(stage, each, siblings));
    PARTS.set(slot, parts);
    slot.refresh = (frame, call) => {
      const ranges = parts.map((part) => {
        part.refresh?.(frame, call);
        if (!part.bound) part.block?.store(frame);
        return /** @type {Range} */ (part.bound?.resource ?? part.block);
      });
      const sizes = parts.map((part, index) => (part.block ?? ranges[index]).size);
      const total = sizes.reduce((sum, each) => sum + each, 0);
      const buffer = this.context.scratch(`${stage.prefix}shared-buffer`, total);
      let offset = 0;
      sizes.forEach((size, index) => {
        copyPadded(frame, parts[index].name, ranges[index], { buffer, offset, size });
        PLACES.set(parts[index], [offset, size]);
        offset += size;
      });
      assign(slot, { resource: { buffer, offset: 0, size: total } });
    };
  }

  /** @param {Stage} stage @param {Slot} slot @param {Slot[]} siblings */
  #hostValues(stage, slot, siblings) {
    const ends = stage.hostValues.map((each) => each.offset + 4 * each.words);
    const block = new Block(Math.max(slot.binding.size ?? 0, ...ends));
    const getters = stage.hostValues.map((each) => this.#hostValue(each, siblings));
    slot.block = block;
    const textures = stage.hostValues.filter((each) => each.kind === "texture-size");
    slot.refresh = (frame, call) => {
      stage.hostValues.forEach(({ offset, words }, index) => {
        block.setWords(offset, getters[index](call).slice(0, words));
      });
      for (const value of textures) {
        if (block.words[value.offset / 4 + 1]) continue;
        const texture = find(siblings, value);
        const [{ binding }, bound] = [texture, inEffect(texture)];
        if (bound.words) continue;
        const view = /** @type {GPUTextureView} */ (bound.resource);
        block.store(frame);
        const size = sizeOfView(this.context, view, binding.layout);
        frame.patch(size, /** @type {GPUBuffer} */ (block.buffer), block.offset + value.offset, 12);
      }
    };
  }

  /** @param {HostValue} value @param {Slot[]} siblings @returns {(call: Call) => readonly number[]} */
  #hostValue(value, siblings) {
    const name = registerOf(value);
    switch (value.kind) {
      case "base-vertex":
        return (call) => [call.baseVertex];
      case "base-instance":
        return (call) => [call.baseInstance];
      case "render-target-index":
        return (call) => [call.layer, call.layers];
      case "viewport-index":
        return (call) => [call.viewport];
      case "buffer-range":
        return () => PLACES.get(find(siblings, value)) ?? [];
      case "texture-size":
      case "element-count":
        // A view of unknown size gets its id and a height of 0, until the GPU writes the real size
        // over them.
        return () => {
          const { resource, words } = inEffect(find(siblings, value));
          return words ?? [idOf(resource), 0, 0];
        };
      case "class-instance": {
        /** @type {number[] | undefined} */
        let words;
        this.inputs.add(value.keys ?? [], { name, source: UNSET }, (given) => {
          if (given?.length !== value.words) throw wrongType(name, `${value.words} numbers`, given);
          words = Array.from(given, (each) => wholeNumber(name, each));
          this.version++;
        });
        return () => words ?? fail(`The interface ${name} needs a class instance.`);
      }
    }
    throw new Error(`The host value ${value.kind} needs a newer runtime.`);
  }
}

/**
 * Each layer of a multisampled array is a binding, so one that the shader lacks would be lost.
 * @param {Stage} stage @param {Binding} binding @param {string} name @param {unknown} value
 */
function checkLayers({ bindings }, { register, space }, name, value) {
  if (!Array.isArray(value)) return;
  const layer = value.length - 1;
  const own = bindings.filter((each) => each.register === register && each.space === space);
  if (own.some((each) => (each.layer ?? 0) >= layer)) return;
  throw new RangeError(
    `${name} was given ${value.length} layers, and was built for fewer. Build it with --array-size ${name}=${value.length}.`,
  );
}

/**
 * Whether `unset` should list this binding when it has no value.
 * @param {Stage} stage @param {Binding} binding
 */
function needsValue({ shaderModel }, { kind, register, layout, samplerState, defaultColor }) {
  if (kind === "sampler") return layout.sampler?.type === "comparison" && !samplerState?.compare;
  // In Direct3D 9 the default colour is what an unbound texture reads, not the author's choice.
  const hasDefault = defaultColor && !(shaderModel < "4");
  return kind !== "counter" && register !== "depth-buffer" && !hasDefault;
}

/**
 * Whether a stage may read a constant. A module declares only the constants that it reads, unless
 * it has the buffer as plain rows.
 * @param {Stage} stage @param {Binding} binding @param {Member} member
 */
function isRead({ code }, { members }, member) {
  const isDeclared = (/** @type {Member} */ { name }) =>
    new RegExp(`[ _]${name.replace(/^_+/, "").replace(/\W/g, ".")}_*: `).test(code);
  return isDeclared(member) || !members.some(isDeclared);
}

/** Whether a constant buffer may be bound longer than declared. @param {Stage} stage @param {Binding} binding */
function canGrow({ choices }, { wgslName }) {
  return choices.some((each) => each.on === "rows" && each.binding === wgslName);
}

/**
 * Makes a binding's slot. A constant buffer gets room for all that any stage may read.
 * @param {Stage[]} stages @param {Binding} first
 */
function slotOf(stages, first) {
  if (first.kind !== "constant-buffer") return emptySlot(first);
  let [longest, room] = [first, 0];
  for (const stage of stages) {
    for (const each of stage.bindings) {
      if (each.group !== first.group || each.binding !== first.binding) continue;
      if ((each.size ?? 0) > (longest.size ?? 0)) longest = each;
      room = Math.max(room, canGrow(stage, each) ? MOST_CONSTANT_BYTES : (each.fullSize ?? 0));
    }
  }
  const slot = emptySlot(longest);
  slot.block = new Block(longest.size ?? 16, room);
  return slot;
}

/**
 * The slots of the parts of each shared buffer.
 * @type {WeakMap<Slot, Slot[]>}
 */
const PARTS = new WeakMap();
/** The offset and size of each part. @type {WeakMap<Slot, number[]>} */
const PLACES = new WeakMap();

/** @param {string} message @returns {never} */
function fail(message) {
  throw new Error(message);
}

/**
 * Finds a register's slot, or its counter's slot if the shader uses only the counter.
 * @param {Slot[]} slots @param {Binding | HostValue} wanted
 */
function find(slots, { register, space }) {
  const found = slots
    .flatMap((each) => PARTS.get(each) ?? each)
    .filter(({ binding }) => binding.register === register && binding.space === space);
  return found.find((each) => each.binding.kind !== "counter") ?? found[0];
}

function planSlot(/** @type {Slot} */ slot) {
  const { binding } = slot;
  if (binding.wgslName === "d3d_pass") slot.block = new Block(binding.size ?? 256);
  slot.refresh = (_, { plan }) => {
    const value =
      plan?.(binding.wgslName) ?? fail("A program with a plan is bound only by its draw().");
    if (Array.isArray(value)) slot.block?.setWords(0, value);
    else assign(slot, { resource: { ...value, size: slot.block?.size ?? value.size } });
  };
}
