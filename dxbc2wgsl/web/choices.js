// A module's choices are things that only a draw knows, such as a texture's format. This picks the
// case of each from what is bound and from the draw's state.
/** @import { Binding, Choice, Stage } from "./manifest.js" */
/** @import { Context } from "./context.js" */
/** @import { Chosen } from "./editing.js" */
/** @import { Slot } from "./slot.js" */
import { aligned, TEXTURE_USAGE } from "./context.js";
import { classOf, unknownName } from "./errors.js";
import { formatOf, hasAlpha, isDepth, isFilterable, textureOf } from "./formats.js";
import { asRange, samplerState } from "./resources.js";

/**
 * The facts about a draw's render pass and state that choices depend on.
 * @typedef {{samples: number, depthFormat?: string, depthCompare: string, blendSources: number}} Facts
 *
 * @typedef {{choice: Choice, slot: Slot, sampler: Slot}} Open A choice, with the slots that it names.
 */

const ROW_BYTES = 16;
export const MOST_CONSTANT_BYTES = 4096 * ROW_BYTES;
const EXACT_LENGTHS = 4;

/**
 * The same binding with other fields. Equal ones are one object, so that they compare by identity.
 * @param {Context} context @param {Binding} binding @param {Partial<Binding>} fields
 * @param {Partial<GPUBindGroupLayoutEntry>} entry @returns {Binding}
 */
export function derived(context, binding, entry, fields = {}) {
  const { binding: number, visibility } = binding.layout;
  const make = () => ({ ...binding, ...fields, layout: { binding: number, visibility, ...entry } });
  return context.once(["derived", entry, fields], make, [binding]);
}

/** @param {Context} context @param {Binding} binding @param {Partial<GPUTextureBindingLayout>} changes */
export function derivedTexture(context, binding, changes) {
  return derived(context, binding, { texture: { ...binding.layout.texture, ...changes } });
}

/**
 * The binding that suits a value, among those that the module's choices allow.
 * @param {Context} context @param {Stage} stage @param {Binding} binding @param {string} name @param {any} value
 */
export function bindingFor(context, stage, binding, name, value) {
  const format = formatOf(value);
  for (const choice of stage.choices) {
    if (choice.binding !== binding.wgslName) continue;
    if (choice.on === "format") return inFormat(context, choice, binding, name, value);
    if (choice.on === "size" && value && asRange(name, value).size % ROW_BYTES === 0) {
      const { layout = {} } = choice.table.cases.vectors;
      return derived(context, binding, layout, { size: ROW_BYTES, case: "vectors" });
    }
    if (choice.on === "filter" && format && !isFilterable(context.device, format)) {
      return derivedTexture(context, binding, { sampleType: "unfilterable-float" });
    }
    if (choice.on === "sample-count" && (textureOf(value)?.sampleCount ?? 1) > 1) {
      return derivedTexture(context, binding, { multisampled: true });
    }
  }
  return binding;
}

/**
 * Lengthens the binding of a constant buffer that is given more bytes than it declares, since a
 * dynamic index may read them. Each length needs its own module, so `lengths` records the first
 * few, and later ones are rounded up to a power of two. A buffer that cannot be copied cannot be
 * padded either, so it is passed without `lengths` and rounded down.
 * @param {Context} context @param {Binding} binding @param {number} bytes @param {Set<number>} [lengths]
 */
export function longer(context, binding, bytes, lengths) {
  const { maxUniformBufferBindingSize } = context.device.limits;
  const isUniform = binding.layout.buffer?.type === "uniform";
  const most = Math.min(MOST_CONSTANT_BYTES, isUniform ? maxUniformBufferBindingSize : Infinity);
  let size = Math.min(lengths ? aligned(bytes, ROW_BYTES) : bytes - (bytes % ROW_BYTES), most);
  if (size <= (binding.size ?? 0)) return binding;
  if (lengths && lengths.size < EXACT_LENGTHS) lengths.add(size);
  if (lengths && !lengths.has(size)) size = Math.min(2 ** Math.ceil(Math.log2(size)), most);
  const buffer = { ...binding.layout.buffer, minBindingSize: size };
  return derived(context, binding, { buffer }, { size });
}

/** @param {Context} context @param {Choice} choice @param {Binding} binding @param {string} name @param {any} value */
function inFormat(context, { table: { cases }, default: usual }, binding, name, value) {
  const texture = textureOf(value);
  if (!texture && !value?.buffer) return binding;
  const format = formatOf(value) ?? value.format ?? binding.format;
  const suits = (/** @type {string} */ holder) => {
    const found = cases[`${holder} ${format}`];
    return found && (!found.feature || context.device.features.has(found.feature));
  };
  const isStorable = texture && texture.usage & TEXTURE_USAGE.STORAGE && suits("texture");
  const holder = !texture ? "buffer" : !isStorable && suits("copy") ? "copy" : "texture";
  const key = `${holder} ${format}`;
  const known = Object.keys(cases).filter((each) => each.startsWith(holder));
  // If no case is for this kind of resource, binding the value reports the error.
  if (key === usual || !known.length) return binding;
  if (!cases[key]) {
    const formats = known.map((each) => each.slice(holder.length + 1));
    throw unknownName(`${name} cannot have the format`, format, formats);
  }
  const { layout = {}, stride = null, feature } = cases[key];
  if (!suits(holder)) throw new Error(`${name} needs the feature ${feature} to be ${format}.`);
  const inBuffer = binding.kind === "typed-buffer" ? "typed-buffer" : "buffer-texture";
  return derived(context, binding, layout, {
    kind: layout.buffer ? inBuffer : "storage-texture",
    size: layout.buffer?.minBindingSize ?? null,
    format,
    stride,
    case: key,
  });
}

/** @param {Open} open @returns {Pick<Chosen, "key" | "values"> | undefined} */
function filtering({ choice, slot, sampler }) {
  const isNearest = sampler.binding.layout.sampler?.type === "non-filtering";
  if (!isNearest || classOf(sampler.value) === "GPUSampler") return undefined;
  const hasDepth = isDepth(formatOf(slot.value) ?? "");
  const state = samplerState(sampler.declared, sampler.value);
  const [minLinear, magLinear, mipmapLinear] = [
    state.minFilter === "linear",
    state.magFilter === "linear",
    state.mipmapFilter === "linear",
  ];
  const isLinear = (minLinear || magLinear || mipmapLinear) && "linear" in choice.table.cases;
  if (!isLinear && !hasDepth) return undefined;
  const { lodMinClamp, lodMaxClamp } = state;
  return {
    key: isLinear ? "linear" : "depth",
    values: { minLinear, magLinear, mipmapLinear, lodMinClamp, lodMaxClamp, isDepth: hasDepth },
  };
}

/** @param {Open} open @param {Facts} facts */
function keyOf({ choice, slot, sampler }, facts) {
  const format = formatOf(slot?.value) ?? "";
  switch (choice.on) {
    case "format":
    case "size":
      return slot.binding.case;
    case "channels":
      if ("rg" in choice.table.cases) return /^rg?(?=\d+[a-z]+$)/.exec(format)?.[0];
      if (format.endsWith("stencil8") && "stencil" in choice.table.cases) return "stencil";
      return isDepth(format) ? "depth" : format && !hasAlpha(format) ? "no-alpha" : undefined;
    case "comparison": {
      const key = `${format} ${samplerState(sampler.declared, sampler.value).compare}`;
      return key in choice.table.cases ? key : format;
    }
    case "depth-format":
      return format || facts.depthFormat;
    case "depth-compare":
      return facts.depthCompare;
    case "sample-count":
      return String(facts.samples);
    case "blend-sources":
      return String(facts.blendSources);
  }
  return undefined;
}

/**
 * Picks the case of one choice, or returns undefined if the module needs no edit.
 * @param {Open} open @param {Facts} facts @returns {Chosen | undefined}
 */
export function choose(open, facts) {
  const { choice, slot } = open;
  /** @type {Partial<Chosen> | undefined} */
  let found;
  if (choice.on === "filter") found = filtering(open);
  else if (choice.on !== "rows") found = { key: keyOf(open, facts) };
  else if (slot.binding !== slot.declared) {
    found = { key: "more", values: { rows: (slot.binding.size ?? 0) / ROW_BYTES } };
  }
  const key = found?.key;
  return key && Object.hasOwn(choice.table.cases, key) ? { ...found, choice, key } : undefined;
}
