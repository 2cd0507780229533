// Gives a pipeline's stages and bind groups in the form that suits its present values and the draw,
// as a Direct3D driver picks the code for a draw.
/** @import { Stage } from "./manifest.js" */
/** @import { Facts, Open } from "./choices.js" */
/** @import { Chosen } from "./editing.js" */
/** @import { Slot } from "./slot.js" */
/** @import { Slots } from "./slots.js" */
import { BoundedMap, cached, idOf } from "./cache.js";
import { choose, derived, derivedTexture } from "./choices.js";
import { editedModule } from "./editing.js";
import { classOf } from "./errors.js";
import { formatOf, isFilterable } from "./formats.js";
import { Groups } from "./groups.js";

/** @typedef {{stages: Record<string, Stage>, groups: Groups, layout: GPUPipelineLayout}} Specialization */

/** @type {Facts} */
export const NO_FACTS = { samples: 1, depthCompare: "less", blendSources: 1 };
const OF_THE_DRAW = ["sample-count", "depth-compare", "depth-format", "blend-sources"];

export class Specializer {
  #owner;
  #stages;
  /** Each stage's slots, in the order of its bindings. @type {Slot[][]} */
  #slots;
  /** Each stage's choices. @type {Open[][]} */
  #open;
  /** The slots of the textures that each sampler reads. @type {Map<Slot, Slot[]>} */
  #sampled = new Map();
  /** @type {Slot | undefined} */
  #depthBuffer;
  /** @type {BoundedMap<Specialization>} */
  #made = new BoundedMap();
  /** The slots' version and the draw's facts for which `current` was chosen. */
  #version = 0;
  #facts = NO_FACTS;

  /** @param {Slots} owner @param {Record<string, Stage>} stages a compute stage, or those of a render pipeline */
  constructor(owner, stages) {
    this.#owner = owner;
    this.#stages = stages;
    this.#slots = owner.add(Object.values(stages));
    this.#open = Object.values(stages).map((stage, at) => {
      const slots = this.#slots[at];
      const named = (/** @type {string | undefined} */ name) =>
        slots[stage.bindings.findIndex((each) => each.wgslName === name)];
      return stage.choices.map((choice) => ({
        choice,
        slot: named(choice.binding),
        sampler: named(choice.sampler),
      }));
    });
    const all = this.#open.flat();
    for (const { choice, slot, sampler } of all) {
      if (choice.on === "filter") cached(this.#sampled, sampler, () => []).push(slot);
    }
    this.#depthBuffer = this.#slots.flat().find((s) => s.binding.register === "depth-buffer");
    this.hasChoices = all.length > 0;
    this.readsDraw = all.some(({ choice }) => OF_THE_DRAW.includes(choice.on));
    this.current = this.#choose(NO_FACTS);
  }

  /** Returns the specialization for the present values and `facts`, by default the last draw's. */
  select(facts = this.#facts) {
    const { version } = this.#owner;
    if (!this.hasChoices || (version === this.#version && facts === this.#facts)) {
      return this.current;
    }
    const chosen = this.#choose(facts);
    if (chosen !== this.current) chosen.groups.adopt();
    this.current = chosen;
    this.#version = version;
    this.#facts = facts;
    return chosen;
  }

  #choose(/** @type {Facts} */ facts) {
    for (const [sampler, textures] of this.#sampled) this.#fitSampler(sampler, textures);
    if (this.#depthBuffer) this.#fitDepthBuffer(this.#depthBuffer, facts);
    let key = "";
    for (const slots of this.#slots) {
      for (const { binding, declared } of slots)
        if (binding !== declared) key += `${idOf(binding)} `;
    }
    const chosen = this.#open.map((open) => {
      /** @type {Chosen[]} */
      const own = [];
      for (const each of open) {
        const found = choose(each, facts);
        if (!found) continue;
        own.push(found);
        key += `${idOf(each)} ${found.key} ${Object.values(found.values ?? {})} `;
      }
      return own;
    });
    return cached(this.#made, key, () => this.#make(chosen));
  }

  /**
   * A sampler that reads an unfilterable texture is bound as nearest, and the shader filters all
   * its textures. A GPUSampler does not reveal its filters, so it reads filterable copies instead.
   * @param {Slot} sampler @param {Slot[]} textures
   */
  #fitSampler(sampler, textures) {
    const { context } = this.#owner;
    if (sampler.declared.layout.sampler?.type !== "filtering") return;
    const isOpaque = (/** @type {Slot} */ each) => classOf(each.value) === "GPUSampler";
    let binding = sampler.declared;
    for (const texture of textures) {
      const format = formatOf(texture.value);
      if (!format || isFilterable(context.device, format)) continue;
      const [opaque] =
        [...this.#sampled].find(([each, read]) => isOpaque(each) && read.includes(texture)) ?? [];
      if (opaque && !context.device.features.has("float32-filterable")) {
        throw new TypeError(
          `This device cannot filter ${texture.name}, which is ${format}. Give ${opaque.name} as a descriptor and not as a GPUSampler, so that the shader can.`,
        );
      }
      const { declared } = texture;
      texture.rebind?.(
        opaque
          ? derived(context, declared, { texture: declared.layout.texture }, { case: "copy" })
          : derivedTexture(context, declared, { sampleType: "unfilterable-float" }),
      );
      if (!opaque)
        binding = derived(context, sampler.declared, { sampler: { type: "non-filtering" } });
    }
    sampler.rebind?.(binding);
  }

  /** @param {Slot} slot @param {Facts} facts */
  #fitDepthBuffer(slot, { samples, depthCompare }) {
    const has = (/** @type {string} */ on) => this.#open.flat().some((e) => e.choice.on === on);
    const { declared, binding, value } = slot;
    const multisampled = has("sample-count") ? samples > 1 : declared.layout.texture?.multisampled;
    const isUnread = has("depth-compare") && depthCompare === "always";
    if (formatOf(value) && multisampled !== binding.layout.texture?.multisampled) {
      throw new TypeError(`depth-buffer needs as many samples as the pass, which has ${samples}.`);
    }
    if (formatOf(value)) return;
    const entry = { texture: { ...declared.layout.texture, multisampled } };
    const isUsual = !isUnread && multisampled === declared.layout.texture?.multisampled;
    const fields = isUnread ? { case: "unread" } : {};
    slot.rebind?.(isUsual ? declared : derived(this.#owner.context, declared, entry, fields));
  }

  /** @param {Chosen[][]} chosen @returns {Specialization} */
  #make(chosen) {
    const { context } = this.#owner;
    const entries = Object.entries(this.#stages).map(([key, stage], at) => {
      const hasSources = chosen[at].some(({ choice }) => choice.on === "blend-sources");
      const outputs = stage.outputs.map((each) =>
        hasSources ? { ...each, location: 0, blendSource: each.location } : each,
      );
      return [key, { ...stage, outputs, ...editedModule(context, stage, chosen[at]) }];
    });
    const groups = new Groups(context, Object.values(this.#stages), this.#slots);
    return { stages: Object.fromEntries(entries), groups, layout: groups.layout };
  }
}
