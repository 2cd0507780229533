// Matches vertex buffers to a shader's inputs by semantic, as an input layout does.
/** @import { Attribute } from "./manifest.js" */
/** @import { VertexStream } from "./types.js" */
/** @import { Context } from "./context.js" */
import { freeze } from "./cache.js";
import { aligned, checkUsage } from "./context.js";
import { checkKeys, classOf, distance, keys, unknownName, wrongType } from "./errors.js";

const STREAM_KEYS = keys("buffer offset stride instanceStep attributes");
const ELEMENT_KEYS = keys("format offset");
const SCALARS =
  "uint8 sint8 unorm8 snorm8 uint16 sint16 unorm16 snorm16 float16 uint32 sint32 float32";
/** The bits in each channel, from the lowest. @type {Map<string, number[]>} */
const FORMATS = new Map([
  ["unorm8x4-bgra", [8, 8, 8, 8]],
  ["unorm10-10-10-2", [10, 10, 10, 2]],
  ["uint10-10-10-2", [10, 10, 10, 2]],
  ["float11-11-10", [11, 11, 10]],
  ["unorm5-6-5-bgr", [5, 6, 5]],
  ["unorm5-5-5-1-bgra", [5, 5, 5, 1]],
  ["unorm4x4-bgra", [4, 4, 4, 4]],
]);
for (const scalar of SCALARS.split(" ")) {
  for (const count of [1, 2, 3, 4]) {
    FORMATS.set(
      count > 1 ? `${scalar}x${count}` : scalar,
      Array(count).fill(+scalar.replace(/\D+/, "")),
    );
  }
}
const NOT_IN_WEBGPU = /(8|16)x3|^uint10|11|norm[45]/;
const ZERO_FORMATS = /** @type {const} */ ({ f32: "float32", i32: "sint32", u32: "uint32" });

/**
 * @typedef {{buffer: GPUBuffer, offset: number, stride: number, instanceStep?: number}} Stream
 * @typedef {{stream: Stream, format: string, widths: number[], offset: number, bytes: number}} Element
 */

/** Each input's element, where it has one. @param {Attribute[]} inputs @param {readonly VertexStream[]} streams */
export function matchInputs(inputs, streams) {
  if (!Array.isArray(streams)) throw wrongType("vertices", "a list of streams", streams);
  /** @type {Map<string, Element>} */
  const elements = new Map();
  for (const given of /** @type {VertexStream[]} */ (streams)) {
    checkKeys("A vertex stream", given, STREAM_KEYS);
    const { buffer, offset = 0, instanceStep } = given;
    if (classOf(buffer) !== "GPUBuffer")
      throw wrongType("A vertex stream's buffer", "a GPUBuffer", buffer);
    const stream = { buffer, offset, stride: 0, instanceStep };
    let end = 0;
    for (const [semantic, each] of Object.entries(given.attributes)) {
      if (typeof each !== "string") checkKeys(semantic, each, ELEMENT_KEYS);
      const { format, offset = undefined } = typeof each === "string" ? { format: each } : each;
      const widths = FORMATS.get(format);
      if (!widths) throw unknownName(`${semantic} cannot have the format`, format, FORMATS.keys());
      const bytes = widths.reduce((sum, width) => sum + width) / 8;
      const start = offset ?? aligned(end, Math.min(bytes, 4));
      const key = semantic.toUpperCase().replace(/(?<=\D)$/, "0");
      if (elements.has(key)) throw new RangeError(`The vertices have ${key} twice.`);
      elements.set(key, { stream, format, widths, offset: start, bytes });
      end = start + bytes;
      stream.stride = given.stride ?? Math.max(stream.stride, end);
    }
  }
  const wanted = inputs.map((input) => `${input.semantic.toUpperCase()}${input.index}`);
  const unread = [...elements.keys()].filter((key) => !wanted.includes(key));
  freeze(streams);
  return inputs.map((input, at) => {
    const element = elements.get(wanted[at]);
    // A mesh may have more than a shader reads, or less. But one letter off is a slip.
    const isSlip = (/** @type {string} */ key) =>
      distance(key.replace(/\d+$/, ""), input.semantic.toUpperCase()) === 1;
    const slip = element ? undefined : unread.find(isSlip);
    if (slip) throw unknownName("The vertex shader has no input", slip, [wanted[at]]);
    return { input, element };
  });
}

/** For a vertex shader that runs as one. @param {Context} context @param {Attribute[]} inputs @param {readonly VertexStream[]} given */
export function vertexLayout(context, inputs, given) {
  /** @type {Map<Stream, GPUVertexAttribute[]>} */
  const used = new Map();
  const zeros = { buffer: context.scratch("zeros", 16), offset: 0, stride: 0 };
  for (const { input, element } of matchInputs(inputs, given)) {
    const { stream = zeros, format = ZERO_FORMATS[input.type], offset = 0 } = element ?? {};
    const name = input.semantic + input.index;
    const type = format.startsWith("uint") ? "u32" : format.startsWith("sint") ? "i32" : "f32";
    if (type !== input.type) {
      throw new TypeError(
        `${name} is read as ${input.type}, and is ${format}. Give its type in the build's attribute_types option.`,
      );
    }
    if (
      NOT_IN_WEBGPU.test(format) ||
      stream.stride % 4 ||
      (element?.stream.instanceStep ?? 0) > 1
    ) {
      throw new RangeError(
        `WebGPU cannot fetch ${name}: it needs one of its own formats, a stride that is a multiple of 4, and an instanceStep of 0 or 1.`,
      );
    }
    checkUsage(`The buffer of ${name}`, stream.buffer, "VERTEX");
    const attribute = {
      format: /** @type {GPUVertexFormat} */ (format),
      offset,
      shaderLocation: input.location,
    };
    used.set(stream, [...(used.get(stream) ?? []), attribute]);
  }
  const most = context.device.limits.maxVertexBuffers;
  if (used.size > most) {
    throw new RangeError(
      `The draw needs ${used.size} vertex buffers, and the device takes ${most}. Interleave some.`,
    );
  }
  /** @type {GPUVertexBufferLayout[]} */
  const buffers = [...used].map(([{ stride, instanceStep }, attributes]) => ({
    arrayStride: instanceStep === 0 ? 0 : stride,
    stepMode: instanceStep === undefined ? "vertex" : "instance",
    attributes,
  }));
  return { streams: [...used.keys()], buffers, key: JSON.stringify(buffers) };
}
