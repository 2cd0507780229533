// Follows the plan of a program with a geometry shader, tessellation or stream output.
/** @import { Attribute, Formula, Plan, Step } from "./manifest.js" */
/** @import { Draw } from "./types.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Range } from "./resources.js" */
import { bytesOfIndex } from "./assembly.js";
import { ALL_ONES, checkUsage } from "./context.js";
import { asStorage, copyPadded } from "./copies.js";
import { unknownName } from "./errors.js";
import { Values } from "./formulas.js";
import { IndirectPlan, mostVertices } from "./indirect.js";
import { asArguments, asRange, checkStorageSize, wholeWords } from "./resources.js";
import { capacityOf, matchInputs } from "./vertices.js";

const [UINT, FLOAT] = [0, 4];
const ATTRIBUTE_ROWS = 65;
export const DRAWN = ["", "point-list", "line-list", "triangle-list"];

/** @param {Plan} plan @param {string} [topology] by default the only one, or else a list of points or triangles */
export function topologyValues({ topologies, values }, topology) {
  const names = Object.keys(topologies);
  // A geometry shader for points takes other primitives too, by their first vertex.
  const usual = topologies["triangle-list"]?.input_corners === 1 ? "point-list" : "triangle-list";
  const name = topology ?? (names.length === 1 ? names[0] : usual);
  if (!names.includes(name)) throw unknownName("This program cannot draw", name, names);
  return { ...values, ...topologies[name] };
}

/** @param {Step[]} steps @returns {Exclude<Step, {repeat: string}>[]} */
export function leaves(steps) {
  return steps.flatMap((step) => ("repeat" in step ? leaves(step.steps) : [step]));
}

/**
 * @typedef {{name: string, round: number, times: Formula}} Round one pass through a `repeat`
 * @param {Step[]} steps @param {Values} values @param {Round[]} rounds
 * @returns {Generator<[Exclude<Step, {repeat: string}>, Values, Round[]]>}
 */
function* unrolled(steps, values, rounds = []) {
  for (const step of steps) {
    if (!("repeat" in step)) yield [step, values, rounds];
    else {
      const { repeat: name, times } = step;
      for (let round = 0; round < values.of(times); round++) {
        const inner = new Values({ ...values.formulas, [name]: round });
        yield* unrolled(step.steps, inner, [...rounds, { name, round, times }]);
      }
    }
  }
}

/**
 * Joins the vertex buffers into one range, since a plan reads all vertex data from one binding.
 * @param {Frame} frame @param {GPUBuffer[]} sources
 */
function gather(frame, sources) {
  const name = "A vertex buffer of this program";
  if (sources.length === 1) return { range: asStorage(frame, name, sources[0]), starts: [0] };
  const total = sources.reduce((sum, each) => sum + wholeWords(each), 0);
  const buffer = frame.context.scratch("vertices", total);
  let end = 0;
  const starts = sources.map((source) => {
    const [offset, size] = [end, wholeWords(source)];
    copyPadded(frame, name, asRange(name, source), { buffer, offset, size });
    end += size;
    return offset;
  });
  return { range: asRange("vertices", buffer), starts };
}

/** @param {Frame} frame @param {ReturnType<typeof matchInputs>} matched */
function vertexBuffers(frame, matched) {
  const sources = [...new Set(matched.flatMap(({ element }) => element?.stream.buffer ?? []))];
  const { range, starts } = gather(frame, sources);
  const table = new Uint32Array(4 * ATTRIBUTE_ROWS);
  table[0] = ALL_ONES;
  for (const { input, element } of matched) {
    const row = 4 + 8 * input.location;
    if (!element) {
      table[row + 5] = input.type === "f32" ? FLOAT : UINT;
      continue;
    }
    const { stream, words } = element;
    const offset = stream.offset + element.offset;
    const count = capacityOf(element);
    const step = stream.instanceStep === undefined ? 0 : stream.instanceStep || ALL_ONES;
    const start = starts[sources.indexOf(stream.buffer)] + offset;
    table.set([start, stream.stride, count, step, ...words], row);
  }
  return { vertices: range, attributes: frame.upload(table) };
}

/**
 * Adds stream output to a draw's buffers and formulas.
 * @param {Frame} frame @param {Plan} plan @param {Draw} draw
 * @param {Record<string, Range>} buffers @param {Record<string, Formula>} formulas
 */
function addCaptures(frame, plan, draw, buffers, formulas) {
  const { context } = frame;
  const declared = Object.keys(plan.captures);
  for (const name in draw.capture) {
    if (!declared.includes(name))
      throw unknownName("This program does not capture", name, declared);
  }
  buffers.filled = asRange("filled", draw.filled ?? context.scratch("filled", 16));
  if (buffers.filled.size < 16) throw new RangeError("filled needs four words.");
  checkUsage("filled", buffers.filled.buffer, "STORAGE");
  if (declared.length && !draw.filled) frame.encoder.clearBuffer(buffers.filled.buffer);
  for (const name of declared) {
    const given = draw.capture?.[name];
    const least = 4 * plan.captures[name].words;
    const stride = given?.stride ?? least;
    if (stride < least || stride % 4) {
      throw new RangeError(`The stride of ${name} must be a multiple of 4, and at least ${least}.`);
    }
    const range = given && asRange(name, given);
    buffers[name] = range?.size ? range : asRange(name, context.scratch(name, 4));
    checkUsage(name, buffers[name].buffer, "STORAGE");
    checkStorageSize(context, name, buffers[name]);
    // Direct3D drops what goes to an empty slot, and never finds that slot full.
    formulas[`${name}_rows`] = range ? Math.floor(range.size / stride) : ALL_ONES;
    formulas[`${name}_stride`] = range ? stride / 4 : 0;
  }
}

/**
 * Sets up a draw's buffers, and gives its steps in order. In an indirect draw, `values` are the most
 * that the step may need, and `workgroups` is where the GPU has put the real count.
 * @param {Frame} frame @param {Plan} plan @param {Attribute[]} inputs @param {Draw} draw
 */
export function* follow(frame, plan, inputs, draw) {
  const { context, targets } = frame;
  const { count, instances = 1, first = 0, baseVertex = 0, firstInstance = 0, indices } = draw;
  const most = mostVertices(indices);
  if (count !== undefined && count > most) {
    throw new RangeError(`count may be at most ${most} here. Make several draws.`);
  }
  const indexBytes = indices ? bytesOfIndex(indices.format) : 0;
  const skipped = indices ? (indices.offset ?? 0) / indexBytes : 0;
  const indexCount = indices ? wholeWords(indices.buffer) / indexBytes : 0;
  /** @type {Record<string, Formula>} */
  const formulas = {
    ...topologyValues(plan, draw.topology),
    count: count ?? 0,
    instances,
    index_bytes: indexBytes,
    index_count: indexCount,
    first_index: indices ? Math.min(skipped + first, indexCount) : 0,
    base_vertex: indices ? baseVertex : first,
    base_instance: firstInstance,
    layers: targets?.layers ?? 1,
    viewports: targets?.viewports?.length ?? 1,
  };
  const matched = matchInputs(inputs, draw.vertices ?? []);
  const indexBuffer = indices?.buffer ?? context.scratch("zeros", 4);
  /** @type {Record<string, Range>} */
  const buffers = {
    ...vertexBuffers(frame, matched),
    indices: asStorage(frame, "The index buffer of this program", indexBuffer),
  };
  if (draw.countFrom) {
    const to = { ...buffers.attributes, size: 4 };
    copyPadded(frame, "countFrom", asRange("countFrom", draw.countFrom), to);
  }
  addCaptures(frame, plan, draw, buffers, formulas);
  let indirect;
  if (draw.indirect) {
    const elements = matched.flatMap(({ element }) => element ?? []);
    const source = asArguments(draw.indirect, indices ? 5 : 4);
    indirect = new IndirectPlan(frame, plan, formulas, draw, elements, source);
    Object.assign(formulas, indirect.bounds);
  }
  const values = new Values(formulas);
  for (const [name, { size }] of Object.entries(plan.buffers)) {
    buffers[name] = asRange(name, context.scratch(name, values.of(size)));
  }
  for (const [step, own, rounds] of unrolled(plan.steps, values)) {
    const onGpu = indirect?.evaluate(step, rounds, buffers);
    const fill = (/** @type {string} */ variable) =>
      buffers[step.buffers[variable]] ?? onGpu?.values ?? step.values.map((each) => own.of(each));
    yield { step, values: own, buffers, fill, workgroups: onGpu?.workgroups };
  }
}
