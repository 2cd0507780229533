// The wording of errors.

/** The edit distance between two strings. Swapping two neighbouring letters counts as one edit. */
export function distance(/** @type {string} */ a, /** @type {string} */ b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replaced = rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]);
      row[j] = Math.min(replaced, rows[i - 1][j] + 1, row[j - 1] + 1);
      const isSwap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (isSwap) row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

/**
 * @param {string} lead what is wrong, up to the name
 * @param {string} name
 * @param {Iterable<string>} known
 */
export function unknownName(lead, name, known) {
  let [nearest, least] = ["", Infinity];
  for (const each of known) {
    const edits = distance(String(name).toLowerCase(), each.toLowerCase());
    if (edits < least) [nearest, least] = [each, edits];
  }
  const hint = nearest ? ` The nearest is ${JSON.stringify(nearest)}.` : "";
  return new RangeError(`${lead} ${JSON.stringify(name)}.${hint}`);
}

/** The name of a value's class. Node has no WebGPU globals, so `instanceof` cannot be used. */
export function classOf(/** @type {unknown} */ value) {
  return value === null || value === undefined
    ? String(value)
    : (value.constructor?.name ?? "Object");
}

/** @param {string} name @param {string} wanted @param {unknown} value */
export function wrongType(name, wanted, value) {
  return new TypeError(`${name} takes ${wanted}, and was given ${classOf(value)}.`);
}

/** @param {string} owner @param {object} given @param {ReadonlySet<string>} known */
export function checkKeys(owner, given, known) {
  for (const key in given) if (!known.has(key)) throw unknownName(`${owner} has no`, key, known);
}

export function keys(/** @type {string} */ words) {
  return new Set(words.split(" "));
}

/** @param {string} name @param {unknown} value */
export function wholeNumber(name, value) {
  if (typeof value === "number" && value >>> 0 === value) return value;
  throw new RangeError(`${name} must be a whole number of 32 bits, and is ${String(value)}.`);
}
