// The names by which a program is given values, and who has given each.
/** @import { Member } from "./manifest.js" */
import { cached } from "./cache.js";
import { unknownName } from "./errors.js";

/** Where a value is from. A frame's replaces all but the program's own. */
export const [UNSET, DEFAULT, SHARED, OWN] = [0, 1, 2, 3];

/**
 * One constant or resource of one stage.
 * @typedef {object} Input
 * @property {string} name
 * @property {number} source
 * @property {Member} [member]
 * @property {() => boolean} [isRead] for a constant, since a buffer may list more than is read
 *
 * @typedef {(value: any, base: number) => void} Setter
 * @typedef {Map<string, {value: unknown, stamp: number}>} Shared
 */

export class Inputs {
  /** @type {Map<string, {input: Input, set: Setter}[]>} */
  byKey = new Map();
  /** @type {Set<Input>} */
  #all = new Set();
  /** That of the newest shared value that has been taken, and the frame's number. */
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
   * As an engine sets a value: only if the program has the name, and cut or padded to its type.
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
   * Takes those of a frame's values that it has not yet.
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

/** Bytes, and whatever is no list of numbers, are left for the writer to judge. @param {Member} member @param {any} value */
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
  // A smaller matrix is the upper left of one of four rows.
  const pitch = rows > 1 && numbers.length === 16 ? 4 : columns;
  return Array.from({ length: rows * columns }, (_, at) => {
    const number = numbers[Math.floor(at / columns) * pitch + (at % columns)] ?? 0;
    return scalar.endsWith("int") ? Math.trunc(number) : number;
  });
}
