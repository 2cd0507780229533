// Matches vertex buffers to a shader's inputs by semantic, as an input layout does.
/** @import { Attribute, VertexFormat } from "./manifest.js" */
/** @import { VertexStream } from "./types.js" */
/** @import { Context } from "./context.js" */
import { freeze } from "./cache.js";
import { ALL_ONES, aligned, checkUsage } from "./context.js";
import {
  checkKeys,
  classOf,
  distance,
  keys,
  unknownName,
  wholeNumber,
  wrongType,
} from "./errors.js";
import { VERTEX_FORMATS } from "./vertexformats.js";

const STREAM_KEYS = keys("buffer offset stride instanceStep attributes");
const ELEMENT_KEYS = keys("format offset");
const ZERO_FORMATS = /** @type {const} */ ({ f32: "float32", i32: "sint32", u32: "uint32" });

/**
 * @typedef {{buffer: GPUBuffer, offset: number, stride: number, instanceStep?: number}} Stream
 * @typedef {VertexFormat & {stream: Stream, format: string, offset: number}} Element
 */

export function keyOfInput(/** @type {Attribute} */ { semantic, index }) {
  return `${semantic.toUpperCase()}${index}`;
}

/** @param {string} semantic @param {string} format */
function factsOf(semantic, format) {
  if (Object.hasOwn(VERTEX_FORMATS, format)) return { ...VERTEX_FORMATS[format], format };
  throw unknownName(`${semantic} cannot have the format`, format, Object.keys(VERTEX_FORMATS));
}

/**
 * Pairs each shader input with the streams' element of its semantic, if there is one.
 * @param {Attribute[]} inputs @param {readonly VertexStream[]} streams
 */
export function matchInputs(inputs, streams) {
  if (!Array.isArray(streams)) throw wrongType("vertices", "a list of streams", streams);
  /** @type {Map<string, Element>} */
  const elements = new Map();
  for (const given of /** @type {VertexStream[]} */ (streams)) {
    checkKeys("A vertex stream", given, STREAM_KEYS);
    const { buffer, offset = 0, instanceStep } = given;
    if (classOf(buffer) !== "GPUBuffer")
      throw wrongType("A vertex stream's buffer", "a GPUBuffer", buffer);
    for (const key of /** @type {const} */ (["offset", "stride", "instanceStep"])) {
      wholeNumber(`A vertex stream's ${key}`, given[key] ?? 0);
    }
    const stream = { buffer, offset, stride: 0, instanceStep };
    let end = 0;
    for (const [semantic, each] of Object.entries(given.attributes)) {
      if (typeof each !== "string") checkKeys(semantic, each, ELEMENT_KEYS);
      const { format, offset = undefined } = typeof each === "string" ? { format: each } : each;
      const facts = factsOf(semantic, format);
      const packed = aligned(end, Math.min(facts.bytes, 4));
      const start = wholeNumber(`The offset of ${semantic}`, offset ?? packed);
      const key = semantic.toUpperCase().replace(/(?<=\D)$/, "0");
      if (elements.has(key)) throw new RangeError(`The vertices have ${key} twice.`);
      elements.set(key, { ...facts, stream, offset: start });
      end = start + facts.bytes;
      stream.stride = given.stride ?? Math.max(stream.stride, end);
    }
  }
  const wanted = inputs.map((input) => {
    const own = keyOfInput(input);
    return elements.has(own) ? own : (input.alias ?? own);
  });
  const unread = [...elements.keys()].filter((key) => !wanted.includes(key));
  freeze(streams);
  return inputs.map((input, at) => {
    const element = elements.get(wanted[at]);
    // A mesh may have more or fewer attributes than a shader reads. But an unread semantic that is
    // one letter away from a missing input is taken for a typo.
    const isSlip = (/** @type {string} */ key) =>
      distance(key.replace(/\d+$/, ""), input.semantic.toUpperCase()) === 1;
    const slip = element ? undefined : unread.find(isSlip);
    if (slip) throw unknownName("The vertex shader has no input", slip, [wanted[at]]);
    return { input, element };
  });
}

/** How many of an element its buffer holds. Direct3D reads later ones as zeros. */
export function capacityOf(/** @type {Element} */ { stream, offset, bytes }) {
  const room = stream.buffer.size - stream.offset - offset - bytes;
  return room < 0 ? 0 : stream.stride ? Math.floor(room / stream.stride) + 1 : ALL_ONES;
}

/**
 * Whether an element advances with each vertex, with each instance, or not within a draw.
 * @param {Element} element @returns {Rate}
 */
function rateOf({ stream: { stride, instanceStep } }) {
  if (stride === 0 || instanceStep === 0) return "draw";
  return instanceStep === undefined ? "vertex" : "instance";
}

/** @param {Context} context @param {Element} element */
function isFetchable({ device }, { stream, offset, bytes }) {
  const most = device.limits.maxVertexBufferArrayStride;
  const isAligned = (stream.offset | stream.stride) % 4 === 0 && offset % Math.min(bytes, 4) === 0;
  const fits = stream.stride <= most && offset + bytes <= (stream.stride || most);
  return isAligned && fits && (stream.instanceStep ?? 0) <= 1;
}

/**
 * @typedef {"vertex" | "instance" | "draw"} Rate
 * @typedef {Element & {name: string, location: number, rate: Rate, isConverted: boolean}} Fetched
 */

/** The vertex buffers of a pipeline. */
export class VertexBuffers {
  constructor(/** @type {Fetched[]} */ elements) {
    this.elements = elements;
    this.streams = [...new Set(elements.map((each) => each.stream))];
    /** @type {GPUVertexBufferLayout[]} */
    this.layouts = this.streams.map((stream) => ({
      arrayStride: stream.instanceStep === 0 ? 0 : stream.stride,
      stepMode: stream.instanceStep === undefined ? "vertex" : "instance",
      attributes: elements
        .filter((each) => each.stream === stream)
        .map(({ format, offset, location }) => ({
          format: /** @type {GPUVertexFormat} */ (format),
          offset,
          shaderLocation: location,
        })),
    }));
    this.key = JSON.stringify(this.layouts);
  }
}

/**
 * The caller's streams as WebGPU's vertex stage fetches them, with the bounds that a draw must stay
 * within to use them without a copy.
 */
export class VertexLayout extends VertexBuffers {
  /**
   * @param {Context} context @param {Attribute[]} inputs @param {readonly VertexStream[]} given
   * @param {boolean} converts whether integers become floats, as in Direct3D 9
   */
  constructor(context, inputs, given, converts) {
    const zeros = { buffer: context.scratch("zeros", 16), offset: 0, stride: 0 };
    const elements = matchInputs(inputs, given).map(({ input, element }) => {
      const zero = factsOf(input.semantic, ZERO_FORMATS[input.type]);
      return fetched(input, element ?? { ...zero, stream: zeros, offset: 0 }, converts);
    });
    super(elements);
    /** Whether WebGPU can fetch from the streams as they are. */
    this.isFetchable =
      this.streams.length <= context.device.limits.maxVertexBuffers &&
      elements.every(
        (each) => !each.isConverted && isFetchable(context, each) && capacityOf(each) > 0,
      );
    /** @param {Rate} rate @param {(element: Element) => number} of */
    const least = (rate, of) => Math.min(...elements.filter((e) => e.rate === rate).map(of));
    // Each of these is infinite if no stream has that rate.
    this.vertices = least("vertex", capacityOf);
    this.instances = least("instance", capacityOf);
    this.firstInstances = least("draw", (e) => (e.stream.stride ? capacityOf(e) : Infinity));
    this.verticesBefore = least("vertex", ({ stream }) =>
      Math.floor(stream.offset / stream.stride),
    );
  }
}

/** @param {Attribute} input @param {Element} element @param {boolean} converts @returns {Fetched} */
function fetched(input, element, converts) {
  const { format, stream, type, isNative } = element;
  const name = input.semantic + input.index;
  const isPacked = format.includes("-");
  const isConverted = converts && input.type === "f32" && type !== "f32" && !isPacked;
  if (type !== input.type && !isConverted) {
    throw new TypeError(
      `${name} is read as ${input.type}, and is ${format}. Give its type in the build's attribute_types option.`,
    );
  }
  if (!isNative && !isConverted) throw new RangeError(`WebGPU cannot fetch ${name} as ${format}.`);
  checkUsage(`The buffer of ${name}`, stream.buffer, "VERTEX");
  return { ...element, name, location: input.location, rate: rateOf(element), isConverted };
}
