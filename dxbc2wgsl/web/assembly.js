// The input assembler of a program with no plan: turns a draw into buffers and arguments that make
// WebGPU fetch what Direct3D would.
/** @import { Draw } from "./types.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Hazards } from "./hazards.js" */
/** @import { Range } from "./resources.js" */
/** @import { Call } from "./slot.js" */
/** @import { VertexBuffers, VertexLayout } from "./vertices.js" */
import { aligned, checkUsage } from "./context.js";
import { copyOf } from "./copies.js";
import { checkKeys, classOf, keys, wholeNumber, wrongType } from "./errors.js";
import { repack } from "./repack.js";
import { asArguments, wholeWords } from "./resources.js";

const DRAW_KEYS = keys(
  "vertices indices topology state count instances first baseVertex firstInstance indirect countFrom capture filled",
);
const INDEX_KEYS = keys("buffer format offset");

/**
 * @typedef {Record<"vertexId" | "instanceId" | "baseVertex" | "baseInstance", boolean>} Uses
 *   The system values that the vertex shader reads, and the bases that it subtracts from them.
 *
 * @typedef {Call & Buffers} Input A draw's buffers, with the bases that WebGPU still has to add.
 *
 * @typedef {object} Buffers
 * @property {VertexBuffers} vertices
 * @property {number} vertexShift how many elements into its buffer each stream is bound
 * @property {number} instanceShift
 * @property {number} constantShift the same for a stream whose instanceStep is 0
 * @property {Draw["indices"]} indices
 * @property {number} firstIndex
 * @property {Range | undefined} indirect
 */

/**
 * Validates a draw's keys and numbers, for a program with or without a plan.
 * @param {Frame} frame @param {Draw} draw
 */
export function checkDraw(frame, draw) {
  const { count, instances = 1, first = 0, baseVertex = 0, firstInstance = 0, indices } = draw;
  if (draw !== frame.checked) {
    checkKeys("A draw", draw, DRAW_KEYS);
    if (indices) checkIndices(indices);
    frame.checked = draw;
  }
  if (
    indices?.offset &&
    wholeNumber("indices.offset", indices.offset) % bytesOfIndex(indices.format)
  ) {
    throw new RangeError(`indices.offset must be a multiple of ${bytesOfIndex(indices.format)}.`);
  }
  wholeNumber("count", draw.indirect ? (count ?? 0) : count);
  wholeNumber("instances", instances);
  wholeNumber("first", first);
  wholeNumber("firstInstance", firstInstance);
  if ((baseVertex | 0) !== baseVertex) {
    throw new RangeError(`baseVertex must be an integer of 32 bits, and is ${String(baseVertex)}.`);
  }
  if (indices ? draw.countFrom : baseVertex) {
    throw new TypeError("baseVertex needs indices, and countFrom cannot have them.");
  }
  if (draw.indirect && (first || baseVertex || firstInstance || draw.countFrom)) {
    throw new TypeError(
      "indirect takes the place of first, baseVertex, firstInstance and countFrom.",
    );
  }
}

function checkIndices(/** @type {NonNullable<Draw["indices"]>} */ indices) {
  const { buffer, format } = indices;
  if (format !== "uint16" && format !== "uint32") {
    throw wrongType("indices", '{buffer, format: "uint16" or "uint32"}', format ?? indices);
  }
  checkKeys("indices", indices, INDEX_KEYS);
  if (classOf(buffer) !== "GPUBuffer") throw wrongType("indices.buffer", "a GPUBuffer", buffer);
}

export function bytesOfIndex(/** @type {GPUIndexFormat} */ format) {
  return format === "uint16" ? 2 : 4;
}

/**
 * Records the copies that the draw needs, which may end the open pass.
 * @param {Frame} frame @param {VertexLayout} layout @param {Draw} draw @param {Uses} uses
 * @param {Hazards} hazards @returns {Input}
 */
export function assemble(frame, layout, draw, uses, hazards) {
  const { count = 0, instances = 1, first = 0, firstInstance = 0, indices } = draw;
  const base = indices ? (draw.baseVertex ?? 0) : first;
  const mayClash = hazards.written.length > 0;
  const isFetchable =
    layout.isFetchable && !(mayClash && layout.streams.some((each) => hazards.writes(each.buffer)));
  // WebGPU adds the bases to the system values and Direct3D does not. Where the shader would see
  // the difference, the vertex buffers are bound at an offset instead.
  const vertexShift = uses.vertexId && !uses.baseVertex ? base : 0;
  const instanceShift = uses.instanceId && !uses.baseInstance ? firstInstance : 0;
  /** @type {Input} */
  const input = {
    vertices: layout,
    vertexShift,
    instanceShift,
    constantShift: firstInstance,
    baseVertex: base - vertexShift,
    baseInstance: firstInstance - instanceShift,
    layer: 0,
    layers: 1,
    viewport: 0,
    indices,
    firstIndex: first,
    indirect: undefined,
  };
  if (draw.indirect) assembleIndirect(frame, layout, draw, uses, hazards, isFetchable, input);
  else if (
    !isFetchable ||
    -vertexShift > layout.verticesBefore ||
    base + (indices ? 1 : count) > layout.vertices ||
    firstInstance + instances > layout.instances ||
    firstInstance >= layout.firstInstances
  ) {
    const vertices = { first: base, count: indices ? undefined : count };
    input.vertices = repack(frame, layout, vertices, { first: firstInstance, count: instances });
    input.vertexShift = input.instanceShift = input.constantShift = 0;
    input.baseVertex = input.baseInstance = 0;
  }
  if (indices) {
    const { buffer, format, offset = 0 } = indices;
    const end = offset + (draw.indirect ? 0 : (first + count) * bytesOfIndex(format));
    // Asking a buffer for its size calls into the browser, which is slow beside the rest of a draw.
    const size = frame.bound.indices === buffer ? frame.bound.indexSize : buffer.size;
    if (end > size || (mayClash && hazards.writes(buffer))) {
      copyIndices(frame, indices, draw.indirect ? undefined : count, input);
    }
  }
  return input;
}

/**
 * Points `input` at a copy of the indices. It is padded with zeros, which Direct3D reads past the
 * end of an index buffer.
 * @param {Frame} frame @param {NonNullable<Draw["indices"]>} indices
 * @param {number | undefined} count @param {Input} input
 */
function copyIndices(frame, { buffer, format, offset = 0 }, count, input) {
  const bytes = bytesOfIndex(format);
  const start = offset + input.firstIndex * bytes;
  // A copy starts at a whole word, so it may have one index too many in front.
  const lead = start % 4;
  const from = {
    buffer,
    offset: start - lead,
    size: Math.max(wholeWords(buffer) - start + lead, 0),
  };
  const size = aligned(count === undefined ? Math.max(from.size, 4) : lead + count * bytes, 4);
  input.indices = { buffer: copyOf(frame, "indices", from, size).buffer, format, offset: lead };
  input.firstIndex = 0;
}

/**
 * Prepares an indirect draw, whose base vertex and first instance only the GPU knows. Where WebGPU
 * must not add one, it is cleared in a copy of the arguments, and the streams that it applies to
 * are repacked to start there.
 * @param {Frame} frame @param {VertexLayout} layout @param {Draw} draw @param {Uses} uses
 * @param {Hazards} hazards @param {boolean} isFetchable @param {Input} input
 */
function assembleIndirect(frame, layout, draw, uses, hazards, isFetchable, input) {
  const given = asArguments(draw.indirect, draw.indices ? 5 : 4);
  // Without this feature, WebGPU skips an indirect draw whose first instance is not 0.
  const takesFirstInstance = frame.context.device.features.has("indirect-first-instance");
  const movesInstances = uses.instanceId || !takesFirstInstance;
  const repacks =
    !isFetchable ||
    (uses.vertexId && layout.vertices < Infinity) ||
    (movesInstances && layout.instances < Infinity) ||
    layout.firstInstances < Infinity;
  const clears = [repacks || uses.vertexId, repacks || movesInstances];
  input.indirect = given;
  if (!clears.includes(true) && !hazards.writes(given.buffer)) return;
  const copy = copyOf(frame, "indirect", given);
  // Both kinds of arguments end with the base of the vertices and the first instance.
  const bases = [8, 4].map((back) => ({ ...copy, offset: copy.size - back, size: 4 }));
  if (repacks) input.vertices = repack(frame, layout, { first: bases[0] }, { first: bases[1] });
  bases.forEach(({ buffer, offset, size }, index) => {
    if (clears[index]) frame.encoder.clearBuffer(buffer, offset, size);
  });
  input.indirect = copy;
}

/** Sets the buffers, and draws. @param {Frame} frame @param {GPURenderPassEncoder} pass @param {Draw} draw @param {Input} input */
export function issue(frame, pass, { count = 0, instances = 1 }, input) {
  const { bound } = frame;
  const { vertices, indices, indirect, baseVertex, baseInstance } = input;
  const isShifted = input.vertexShift !== 0 || input.constantShift !== 0;
  if (bound.vertices !== vertices || isShifted) {
    setVertexBuffers(pass, input);
    bound.vertices = isShifted ? null : vertices;
  }
  if (indices) {
    setIndexBuffer(frame, pass, indices.buffer, indices.format, indices.offset ?? 0);
    if (indirect) pass.drawIndexedIndirect(indirect.buffer, indirect.offset);
    else pass.drawIndexed(count, instances, input.firstIndex, baseVertex, baseInstance);
  } else if (indirect) pass.drawIndirect(indirect.buffer, indirect.offset);
  else pass.draw(count, instances, baseVertex, baseInstance);
}

/** @param {GPURenderPassEncoder} pass @param {Input} input */
function setVertexBuffers(pass, { vertices, vertexShift, instanceShift, constantShift }) {
  vertices.streams.forEach(({ buffer, offset, stride, instanceStep }, slot) => {
    const perInstance = instanceStep === 0 ? constantShift : instanceShift;
    const shift = instanceStep === undefined ? vertexShift : perInstance;
    pass.setVertexBuffer(slot, buffer, offset + stride * shift);
  });
}

/**
 * @param {Frame} frame @param {GPURenderPassEncoder} pass @param {GPUBuffer} buffer
 * @param {GPUIndexFormat} format @param {number} offset
 */
export function setIndexBuffer({ bound }, pass, buffer, format, offset) {
  if (bound.indices === buffer && bound.indexFormat === format && bound.indexOffset === offset)
    return;
  checkUsage("indices.buffer", buffer, "INDEX");
  pass.setIndexBuffer(buffer, format, offset);
  bound.indices = buffer;
  bound.indexFormat = format;
  bound.indexOffset = offset;
  bound.indexSize = buffer.size;
}
