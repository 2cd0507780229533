// What the caches are built from.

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

/** @type {WeakMap<object, number>} */
const ids = new WeakMap();
let lastId = 0;

/** Lets an object be part of a key. */
export function idOf(/** @type {object} */ object) {
  return cached(ids, object, () => ++lastId);
}

/** A description that is cached by identity must not change. WebGPU's objects are left alone. */
export function freeze(/** @type {unknown} */ value) {
  if (Array.isArray(value) || value?.constructor === Object) {
    for (const each of Object.values(Object.freeze(/** @type {object} */ (value)))) freeze(each);
  }
}
