// Packs JavaScript values into the bytes of a constant buffer, as Direct3D lays them out.
/** @import { Member } from "./manifest.js" */
/** @import { Frame } from "./frame.js" */
import { aligned, bytesOf } from "./context.js";
import { unknownName, wrongType } from "./errors.js";

const ROW_BYTES = 16;

/** The bytes of one uniform buffer, and where a frame last stored them. */
export class Block {
  isDirty = true;
  /** The number of the frame that last stored it. The frame itself would keep textures alive. */
  #frame = 0;
  /** @type {GPUBuffer | null} */
  buffer = null;
  offset = 0;
  /** Whether the caller has bound a buffer in place of the bytes. */
  isExternal = false;

  /** @param {number} size bytes that the shader reads @param {number} fullSize */
  constructor(size, fullSize = size) {
    this.size = aligned(size, ROW_BYTES);
    this.bytes = new Uint8Array(aligned(Math.max(size, fullSize), ROW_BYTES));
    this.floats = new Float32Array(this.bytes.buffer);
    this.words = new Uint32Array(this.bytes.buffer, 0, this.size / 4);
    this.view = new DataView(this.bytes.buffer);
  }

  /** Changes how many of its bytes the shader reads. */
  resize(/** @type {number} */ size) {
    this.size = size;
    this.words = new Uint32Array(this.bytes.buffer, 0, size / 4);
    this.isDirty = true;
  }

  /** Copies the bytes into the frame if they are not there yet, and sets `buffer` and `offset`. */
  store(/** @type {Frame} */ frame) {
    if (!this.isDirty && this.#frame === frame.number) return;
    this.offset = frame.store(this.words);
    this.buffer = frame.chunk.buffer;
    this.#frame = frame.number;
    this.isDirty = false;
  }

  /** @param {number} offset @param {ArrayLike<number>} words */
  setWords(offset, words) {
    for (let at = 0; at < words.length; at++) {
      if (this.words[offset / 4 + at] === words[at] >>> 0) continue;
      this.words[offset / 4 + at] = words[at];
      this.isDirty = true;
    }
  }
}

/** @param {unknown} value @returns {value is ArrayBuffer | DataView | Uint8Array} */
function isBytes(value) {
  return value instanceof Uint8Array || value instanceof ArrayBuffer || value instanceof DataView;
}

/** Each component's offset in one element, row by row. */
function offsetsOf(/** @type {Member} */ { rows, columns, rowStride, columnStride }) {
  const offset = (/** @type {unknown} */ _, /** @type {number} */ at) =>
    Math.floor(at / columns) * rowStride + (at % columns) * columnStride;
  return Array.from({ length: rows * columns }, offset);
}

/**
 * @param {Block} block @param {string} scalar @param {string} path
 * @returns {(at: number, value: unknown) => void}
 */
function scalarWriter({ view }, scalar, path) {
  const [least, most] = scalar === "int" ? [-(2 ** 31), 2 ** 31 - 1] : [0, 2 ** 32 - 1];
  return (at, value) => {
    const isFloat = scalar === "float" || scalar === "double";
    if (typeof value !== "number" && (isFloat || typeof value !== "boolean")) {
      throw wrongType(path, scalar === "bool" ? "booleans" : "numbers", value);
    }
    const number = Number(value);
    if (scalar === "float") view.setFloat32(at, number, true);
    else if (scalar === "double") view.setFloat64(at, number, true);
    else if (scalar === "bool") view.setUint32(at, number ? 1 : 0, true);
    else if (Number.isInteger(number) && least <= number && number <= most) {
      view.setUint32(at, number, true);
    } else throw new RangeError(`${path} is of ${scalar}, which cannot hold ${number}.`);
  };
}

/** @param {any} value @returns {ArrayLike<unknown>} */
function flattened(value) {
  if (typeof value !== "object") return [value];
  if (typeof value?.[0] !== "object" || value[0] === null) return value ?? [value];
  return Array.from(value, (each) => Array.from(flattened(each))).flat();
}

/** @typedef {(value: any, base: number) => void} Writer `base` is the parent struct's offset. */

/**
 * @param {Block} block @param {Member} member @param {string} path @param {boolean} isColor
 * @returns {Writer}
 */
function numericWriter(block, member, path, isColor) {
  const { offset, elements, stride, type, scalar, rows } = member;
  if (!scalar) {
    return (value) => {
      throw wrongType(`${path}, a ${type},`, "bytes", value);
    };
  }
  const offsets = offsetsOf(member);
  const [count, isFloat, { floats }] = [offsets.length, scalar === "float", block];
  const write = scalarWriter(block, scalar, path);
  // An engine keeps a colour as four numbers, however many of them the shader declares.
  const takesColor = isFloat && rows === 1 && (count === 3 || isColor);
  const fitted = (/** @type {any} */ each) =>
    takesColor && each?.length === 4 ? Array.prototype.slice.call(each, 0, count) : each;
  return (value, base) => {
    const isList = elements > 0 && takesColor && Array.isArray(value);
    const numbers = flattened(isList ? value.map(fitted) : elements ? value : fitted(value));
    const { length } = numbers;
    if (length === undefined) throw wrongType(`${path}, a ${type},`, "numbers", value);
    if (elements ? length % count || length > count * elements : length !== count) {
      const wanted = elements ? `${count} for each of up to ${elements} elements` : count;
      throw new RangeError(`${path} is a ${type}. It takes ${wanted}, and was given ${length}.`);
    }
    for (let from = 0, start = base + offset; from < length; start += stride) {
      for (let at = 0; at < count; at++) {
        const number = numbers[from++];
        if (isFloat && typeof number === "number") floats[(start + offsets[at]) >> 2] = number;
        else write(start + offsets[at], number);
      }
    }
  };
}

/** @param {Block} block @param {Member} member @param {string} path @returns {Writer} */
function structWriter(block, { members, offset, elements, stride }, path) {
  const fields = new Map(members.map((m) => [m.name, writerOf(block, m, `${path}.${m.name}`)]));
  /** @type {Writer} */
  const writeOne = (value, start) => {
    if (typeof value !== "object" || !value || "length" in value) {
      throw wrongType(path, "an object of its fields", value);
    }
    for (const name in value) {
      const write = fields.get(name);
      if (!write) throw unknownName(`${path} has no field`, name, fields.keys());
      write(value[name], start);
    }
  };
  if (!elements) return (value, base) => writeOne(value, base + offset);
  return (value, base) => {
    if (!Array.isArray(value)) throw wrongType(path, "an array of objects", value);
    if (value.length > elements) {
      throw new RangeError(`${path} has ${elements} elements, and was given ${value.length}.`);
    }
    value.forEach((each, index) => {
      writeOne(each, base + offset + index * stride);
    });
  };
}

/** @param {Float32Array} from @param {Int32Array} places @param {Float32Array} to @param {number} start */
function scatter(from, places, to, start) {
  for (let at = 0, end = places.length; at < end; at++) to[start + places[at]] = from[at];
}

/**
 * The number of bytes that a member's whole type spans.
 * @param {Member} member @returns {number}
 */
function extentOf(member) {
  const ends = member.members.map((field) => field.offset + extentOf(field));
  const element = Math.max(0, ...ends, ...offsetsOf(member).map((at) => at + 4));
  return element + Math.max(member.elements - 1, 0) * member.stride;
}

/**
 * Makes the writer of a member that is shorter than its type. Direct3D 9 gives a variable's last
 * registers to another variable if the shader never reads them.
 * @param {Block} block @param {Member} member @param {string} path @param {boolean} isColor
 * @returns {Writer}
 */
function cutWriter(block, member, path, isColor) {
  const size = extentOf(member);
  const whole = new Block(size);
  const write = writerOf(whole, { ...member, offset: 0, size }, path, isColor);
  const kept = whole.bytes.subarray(0, member.size);
  return (value, base) => {
    const start = base + member.offset;
    kept.set(block.bytes.subarray(start, start + kept.length));
    whole.isExternal = block.isExternal;
    write(value, 0);
    block.bytes.set(kept, start);
    block.isDirty = true;
  };
}

/**
 * @param {Block} block @param {Member} member @param {string} path
 * @param {boolean} isColor whether the engine keeps four numbers for it
 * @returns {Writer}
 */
export function writerOf(block, member, path, isColor = false) {
  if (extentOf(member) > member.size) return cutWriter(block, member, path, isColor);
  const write = member.members.length
    ? structWriter(block, member, path)
    : numericWriter(block, member, path, isColor);
  const offsets = member.scalar === "float" && !member.elements ? offsetsOf(member) : [];
  const places = Int32Array.from(offsets, (at) => (member.offset + at) / 4);
  const [count, { floats }] = [places.length || -1, block];
  return (value, base) => {
    if (block.isExternal) throw new Error(`${path} is in a buffer that you have bound yourself.`);
    block.isDirty = true;
    // This is the fast path: a renderer's per-draw values are nearly always such arrays.
    if (value instanceof Float32Array && value.length === count) {
      scatter(value, places, floats, base >> 2);
      return;
    }
    if (!isBytes(value)) return write(value, base);
    if (value.byteLength !== member.size) {
      throw new RangeError(`${path} has ${member.size} bytes, and was given ${value.byteLength}.`);
    }
    block.bytes.set(bytesOf(value), base + member.offset);
  };
}

/** @param {Member} member @param {number} base @returns {Generator<[string, number]>} */
function* scalarsOf(member, base) {
  const offsets = offsetsOf(member).sort((a, b) => a - b);
  for (let index = 0; index < (member.elements || 1); index++) {
    const start = base + member.offset + index * member.stride;
    for (const field of member.members) yield* scalarsOf(field, start);
    for (const at of offsets) yield [member.scalar ?? "", start + at];
  }
}

/**
 * Writes an engine's default value. Its numbers are in the buffer's order, and may be more or fewer
 * than the member has.
 * @param {Block} block @param {Member} member @param {(number | string)[]} numbers
 */
export function writeDefault(block, member, numbers) {
  let from = 0;
  for (const [scalar, at] of scalarsOf(member, 0)) {
    if (from === numbers.length || at >= member.offset + member.size) break;
    const number = Number(numbers[from++]);
    if (scalar.endsWith("int")) block.view.setUint32(at, number, true);
    else scalarWriter(block, scalar, member.name)(at, number);
  }
}
