// The names by which a program is given values, and where each value came from.
/** @import { Member } from "./manifest.js" */
import { cached } from "./cache.js";
import { unknownName } from "./errors.js";

/** The sources of a value, in rising priority. SHARED is the frame's, and OWN the program's. */
export const [UNSET, DEFAULT, SHARED, OWN] = [0, 1, 2, 3];

/**
 * One constant or resource of one stage.
 * @typedef {object} Input
 * @property {string} name
 * @property {number} source
 * @property {Member} [member]
 * @property {() => boolean} [isRead] whether the shader reads this constant of its buffer
 *
 * @typedef {(value: any, base: number) => void} Setter
 * @typedef {Map<string, {value: unknown, stamp: number}>} Shared
 */

export class Inputs {
  /** @type {Map<string, {input: Input, set: Setter}[]>} */
  byKey = new Map();
  /** @type {Set<Input>} */
  #all = new Set();
  /** The number of the frame whose values were last taken, and its stamp at that time. */
  #taken = { frame: 0, stamp: 0 };

  /** @param {string[]} keys @param {Input} input @param {Setter} set */
  add(keys, input, set) {
    this.#all.add(input);
    for (const key of keys) cached(this.byKey, key, () => []).push({ input, set });
  }

  /** @param {string} program @param {Record<string, unknown>} values */
  set(program, values) {
    for (const name in values) {
      const reached = this.byKey.get(name);
      if (!reached)
        throw unknownName(`${program} has no constant or resource`, name, this.byKey.keys());
      const value = values[name];
      for (let at = 0; at < reached.length; at++) {
        reached[at].input.source = OWN;
        reached[at].set(value, 0);
      }
      if (value === null) this.#taken.frame = 0;
    }
  }

  /**
   * Sets a value as an engine does: only if the program has the name, and cut or padded to its
   * type. A value from a source of higher priority is kept.
   * @param {string} name @param {unknown} value @param {number} source
   */
  offer(name, value, source) {
    for (const { input, set } of this.byKey.get(name) ?? []) {
      if (input.source > source) continue;
      set(input.member ? fitted(input.member, value) : value, 0);
      if (value !== null) input.source = source;
    }
  }

  /**
   * Takes the values that have been set on the frame since the last call.
   * @param {{number: number, shared: Shared, stamp: number}} frame
   * @param {object} properties the names that only a material sets
   */
  share({ number, shared, stamp }, properties) {
    const taken = this.#taken;
    const since = taken.frame === number ? taken.stamp : 0;
    if (since === stamp) return;
    shared.forEach((each, name) => {
      if (each.stamp > since && this.byKey.has(name) && !Object.hasOwn(properties, name)) {
        this.offer(name, each.value, SHARED);
      }
    });
    taken.frame = number;
    taken.stamp = stamp;
  }

  unset() {
    const unset = [...this.#all].filter(
      (each) => each.source === UNSET && each.isRead?.() !== false,
    );
    return [...new Set(unset.map((each) => each.name))];
  }
}

/**
 * Cuts or pads a value to a member's type. Raw bytes and invalid values are left for the member's
 * writer to check.
 * @param {Member} member @param {any} value
 */
function fitted(member, value) {
  if (!member.elements || value instanceof Uint8Array) return fittedElement(member, value);
  if (typeof value?.[0] === "object") {
    return value
      .slice(0, member.elements)
      .map((/** @type {unknown} */ e) => fittedElement(member, e));
  }
  const count = member.rows * member.columns;
  if (value?.length > count) return value.slice(0, count * member.elements);
  return fittedElement(member, value);
}

/** @param {Member} member @param {any} value @returns {unknown} */
function fittedElement({ members, scalar, rows, columns }, value) {
  if (members.length && value?.constructor === Object) {
    const held = members.filter((each) => Object.hasOwn(value, each.name));
    return Object.fromEntries(held.map((each) => [each.name, fitted(each, value[each.name])]));
  }
  const numbers = typeof value === "number" ? [value] : value;
  if (!scalar || typeof numbers?.[0] !== "number" || numbers instanceof Uint8Array) return value;
  if (scalar === "float" && numbers.length === rows * columns) return numbers;
  // A smaller matrix takes the upper left of a 4x4 one.
  const pitch = rows > 1 && numbers.length === 16 ? 4 : columns;
  return Array.from({ length: rows * columns }, (_, at) => {
    const number = numbers[Math.floor(at / columns) * pitch + (at % columns)] ?? 0;
    return scalar.endsWith("int") ? Math.trunc(number) : number;
  });
}
