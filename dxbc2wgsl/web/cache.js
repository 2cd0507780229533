// Helpers for caching by key and by object identity.

/**
 * @template K, V
 * @param {{get(key: K): V | undefined, set(key: K, value: V): unknown}} cache
 * @param {K} key
 * @param {() => V} make
 */
export function cached(cache, key, make) {
  let value = cache.get(key);
  if (value === undefined) {
    value = make();
    cache.set(key, value);
  }
  return value;
}

// Direct3D 11 lets a device have this many state objects of each kind.
const MOST_ENTRIES = 4096;

/**
 * A map that drops its oldest entry when it is full, for keys that a caller can vary without end.
 * @template V @extends {Map<string, V>}
 */
export class BoundedMap extends Map {
  /** @param {string} key @param {V} value */
  set(key, value) {
    if (this.size >= MOST_ENTRIES) this.delete(this.keys().next().value ?? key);
    return super.set(key, value);
  }
}

/** Keeps a value only while all the objects that it was made from are in use elsewhere. */
export class WeakCache {
  /** @type {WeakMap<object, WeakCache> | undefined} */
  #children;
  /** @type {BoundedMap<any> | undefined} */
  #values;

  /** @template T @param {readonly object[]} owners @param {string} key @param {() => T} make @returns {T} */
  get(owners, key, make) {
    /** @type {WeakCache} */
    let node = this;
    for (const owner of owners) {
      node.#children ??= new WeakMap();
      node = cached(node.#children, owner, () => new WeakCache());
    }
    node.#values ??= new BoundedMap();
    return cached(node.#values, key, make);
  }
}

/** @type {WeakMap<object, number>} */
const ids = new WeakMap();
let lastId = 0;

/** A number that stands for an object, and does not keep it alive. */
export function idOf(/** @type {object} */ object) {
  return cached(ids, object, () => ++lastId);
}

/** Deeply freezes plain objects and arrays, which must not change once cached by identity. */
export function freeze(/** @type {unknown} */ value) {
  if (Array.isArray(value) || value?.constructor === Object) {
    for (const each of Object.values(Object.freeze(/** @type {object} */ (value)))) freeze(each);
  }
}
