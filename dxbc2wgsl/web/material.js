// Turns a material, as Unity stores it, into a program's values and its render state.
/** @import * as api from "./types.js" */
import { checkKeys, keys, wrongType } from "./errors.js";

const MATERIAL_KEYS = keys("floats ints colors vectors textures");
const TILED_KEYS = keys("texture scale offset");

/** Converts gamma to linear as Unity does: by sRGB's curve below 1, and a plain power above. */
function toLinear(/** @type {number} */ value) {
  if (value <= 0.04045) return value / 12.92;
  return value < 1 ? ((value + 0.055) / 1.055) ** 2.4 : value ** 2.2;
}

/**
 * A property's numbers as the shader gets them. An HDR colour is stored as linear already.
 * @param {number[]} numbers @param {api.Property | undefined} property @param {api.ColorSpace} colorSpace
 */
export function converted(numbers, property, colorSpace) {
  const { type, flags = [] } = property ?? {};
  const isGamma = flags.includes("Gamma") || (type === "color" && !flags.includes("HDR"));
  if (!isGamma || colorSpace !== "linear") return numbers;
  return numbers.map((each, at) => (at < 3 ? toLinear(each) : each));
}

/** @param {string} name @param {any} value a number, a list, `{r, g, b, a}` or `{x, y, z, w}` @returns {number[]} */
function numbersOf(name, value) {
  let numbers = [value];
  if (typeof value === "object" && value) {
    const axes = [..."rgbaxyzw"].filter((each) => each in value);
    numbers = "length" in value ? Array.from(value) : axes.map((each) => value[each]);
  }
  if (numbers.length && numbers.every((each) => /number|boolean/.test(typeof each))) {
    return numbers.map(Number);
  }
  throw wrongType(name, "numbers", value);
}

/**
 * A material's values by name. A property that the material lacks has the shader's default.
 * @param {api.Material} material @param {Pick<api.Description, "properties" | "colorSpace">} shader
 */
export function materialValues(material, { properties, colorSpace }) {
  checkKeys("A material", material, MATERIAL_KEYS);
  /** @type {Record<string, unknown>} */
  const values = Object.create(null);
  for (const [name, property] of Object.entries(properties)) {
    const { default: usual } = property;
    values[name] = Array.isArray(usual) ? converted(usual, property, colorSpace) : null;
    if (!Array.isArray(usual)) values[`${name}_ST`] = [1, 1, 0, 0];
  }
  for (const [name, given] of Object.entries(material.textures ?? {})) {
    const tiled = isTiled(given) ? given : { texture: given };
    checkKeys(name, tiled, TILED_KEYS);
    const { texture = null, scale = [1, 1], offset = [0, 0] } = Object(tiled);
    values[name] = texture;
    values[`${name}_ST`] = [scale, offset].flatMap((each) => numbersOf(`${name}_ST`, each));
  }
  const { floats, ints, vectors, colors = {} } = material;
  for (const [name, value] of Object.entries({ ...floats, ...ints, ...vectors, ...colors })) {
    const numbers = numbersOf(name, value);
    if (name in colors && numbers.length === 3) numbers.push(1);
    values[name] = converted(numbers, properties[name], colorSpace);
  }
  return values;
}

/**
 * Whether a value is a texture with a scale or an offset, and not a bare texture or view.
 * @param {any} value @returns {value is object}
 */
function isTiled(value) {
  return value?.constructor === Object && ("scale" in value || "offset" in value);
}

/**
 * The stored state, with each part that a property decides taken from the values.
 * @param {api.StoredState} stored @param {Record<string, unknown>} values
 * @param {Record<string, unknown[]>} enums what each number means, by the last key of a path
 * @returns {api.StoredState}
 */
export function drivenState(stored, values, enums) {
  /** @type {any} */
  const state = JSON.parse(JSON.stringify(stored));
  for (const [path, name] of Object.entries(stored.properties ?? {})) {
    if (!Array.isArray(values[name])) continue;
    const [number] = values[name];
    const parents = path.split(".");
    const key = parents.pop() ?? "";
    // The last target stands for those after it, so these start as copies of it.
    for (const { targets } = state; parents[0] === "targets" && targets.length <= +parents[1]; ) {
      targets.push(structuredClone(targets.at(-1)));
    }
    let holder = state;
    for (const parent of parents) {
      holder[parent] ??= parent === "blend" ? { color: {}, alpha: {} } : {};
      holder = holder[parent];
    }
    const meanings =
      enums[key === "depthCompare" && stored.reversedDepth ? "reversedDepthCompare" : key];
    const value = meanings ? meanings[Math.trunc(number)] : stateNumber(key, number, stored);
    if (value === undefined) {
      throw new RangeError(`${name} is ${number}, and WebGPU has no such ${key}.`);
    }
    holder[key] = value;
  }
  return state;
}

/** @param {string} key @param {number} number @param {api.StoredState} stored */
function stateNumber(key, number, { reversedDepth }) {
  if (!key.startsWith("depthBias")) return number & 0xff;
  const bias = reversedDepth ? 0 - number : number;
  return key === "depthBias" ? Math.round(bias) : bias;
}
