// Follows the plan of a program with a geometry shader, tessellation or stream output.
/** @import { Attribute, Formula, Plan, Step, Work } from "./manifest.js" */
/** @import { Draw, VertexStream } from "./types.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Range } from "./resources.js" */
import { aligned, checkUsage } from "./context.js";
import { unknownName } from "./errors.js";
import { asRange } from "./resources.js";
import { matchInputs } from "./vertices.js";

const ALL_ONES = 0xffffffff;
const READINGS = ["uint", "sint", "unorm", "snorm", "float"];
const ATTRIBUTE_ROWS = 65;
const MOST_INDICES = 16_000_000;
const MOST_VERTICES = 2 ** 31;
export const DRAWN = ["", "point-list", "line-list", "triangle-list"];
/** @type {Record<string, (a: number, b: number) => number>} */
const OPERATORS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.floor(a / b),
  "%": (a, b) => a % b,
  min: Math.min,
  max: Math.max,
};

/** A plan's values for one draw, in one round of each loop. */
export class Values {
  /** @type {Map<string, number>} */
  #known = new Map();

  constructor(/** @type {Record<string, Formula>} */ formulas) {
    this.formulas = formulas;
  }

  /** @param {Formula} formula @returns {number} */
  of(formula) {
    if (typeof formula === "number") return formula;
    if (typeof formula !== "string")
      return OPERATORS[formula[0]](this.of(formula[1]), this.of(formula[2]));
    const value = this.#known.get(formula) ?? this.of(this.formulas[formula]);
    this.#known.set(formula, value);
    return value;
  }
}

/** @param {Plan} plan @param {string} [topology] by default the only one, or else a triangle list */
export function topologyValues({ topologies, values }, topology) {
  const names = Object.keys(topologies);
  const name = topology ?? (names.length === 1 ? names[0] : "triangle-list");
  if (!names.includes(name)) throw unknownName("This program cannot draw", name, names);
  return { ...values, ...topologies[name] };
}

/** @param {Step[]} steps @returns {Exclude<Step, {repeat: string}>[]} */
export function leaves(steps) {
  return steps.flatMap((step) => ("repeat" in step ? leaves(step.steps) : [step]));
}

/** @param {Step[]} steps @param {Values} values @returns {Generator<[Exclude<Step, {repeat: string}>, Values]>} */
function* unrolled(steps, values) {
  for (const step of steps) {
    if (!("repeat" in step)) yield [step, values];
    else {
      for (let round = 0; round < values.of(step.times); round++) {
        yield* unrolled(step.steps, new Values({ ...values.formulas, [step.repeat]: round }));
      }
    }
  }
}

/** The plan reads all vertex data from one binding. @param {Frame} frame @param {GPUBuffer[]} sources */
function gather(frame, sources) {
  if (sources.length === 1) {
    checkUsage("A vertex buffer of this program", sources[0], "STORAGE");
    return { buffer: sources[0], starts: [0] };
  }
  const total = sources.reduce((sum, each) => sum + aligned(each.size, 4), 0);
  const buffer = frame.context.scratch("vertices", total);
  let end = 0;
  const starts = sources.map((source) => {
    checkUsage("Each of this program's vertex buffers", source, "COPY_SRC");
    const start = end;
    frame.encoder.copyBufferToBuffer(source, 0, buffer, start, source.size);
    end += source.size;
    return start;
  });
  return { buffer, starts };
}

/** @param {Frame} frame @param {Attribute[]} inputs @param {readonly VertexStream[]} streams */
function vertexBuffers(frame, inputs, streams) {
  const matched = matchInputs(inputs, streams);
  const sources = [...new Set(matched.flatMap(({ element }) => element?.stream.buffer ?? []))];
  const { buffer, starts } = gather(frame, sources);
  const table = new Uint32Array(4 * ATTRIBUTE_ROWS);
  table[0] = ALL_ONES;
  for (const { input, element } of matched) {
    const row = 4 + 8 * input.location;
    if (!element) {
      table[row + 5] = READINGS.indexOf(input.type === "f32" ? "float" : "uint");
      continue;
    }
    const { stream, format, widths } = element;
    const offset = stream.offset + element.offset;
    const room = stream.buffer.size - offset - element.bytes;
    const count = room < 0 ? 0 : stream.stride ? Math.floor(room / stream.stride) + 1 : ALL_ONES;
    const step = stream.instanceStep === undefined ? 0 : stream.instanceStep || ALL_ONES;
    const bits = widths.reduceRight((word, width) => (word << 8) | width, 0);
    const reading = READINGS.findIndex((each) => format.startsWith(each));
    const start = starts[sources.indexOf(stream.buffer)] + offset;
    table.set([start, stream.stride, count, step, bits, reading, +format.includes("-bgr")], row);
  }
  const offset = frame.store(table);
  const attributes = { buffer: frame.chunk.buffer, offset, size: table.byteLength };
  return { vertices: asRange("vertices", buffer), attributes };
}

/**
 * Sets up a draw's buffers, and gives its steps in order.
 * @param {Frame} frame @param {Plan} plan @param {Attribute[]} inputs @param {Draw} draw
 */
export function* follow(frame, plan, inputs, draw) {
  const { context, targets } = frame;
  const { count, instances = 1, first = 0, baseVertex = 0, firstInstance = 0, indices } = draw;
  const most = indices ? MOST_INDICES : MOST_VERTICES;
  if (count > most) throw new RangeError(`count may be at most ${most} here. Make several draws.`);
  const indexBytes = indices ? (indices.format === "uint16" ? 2 : 4) : 0;
  /** @type {Record<string, Formula>} */
  const formulas = {
    ...topologyValues(plan, draw.topology),
    count,
    instances,
    index_bytes: indexBytes,
    index_count: indices ? Math.floor(indices.buffer.size / indexBytes) : 0,
    first_index: indices ? first : 0,
    base_vertex: indices ? baseVertex : first,
    base_instance: firstInstance,
    layers: targets?.layers ?? 1,
    viewports: targets?.viewports ?? 1,
  };
  if (indices) checkUsage("The index buffer of this program", indices.buffer, "STORAGE");
  /** @type {Record<string, Range>} */
  const buffers = {
    ...vertexBuffers(frame, inputs, draw.vertices ?? []),
    indices: asRange("indices", indices?.buffer ?? context.scratch("zeros", 4)),
    filled: asRange("filled", draw.filled ?? context.scratch("filled", 16)),
  };
  if (draw.countFrom) {
    const [from, to] = [asRange("countFrom", draw.countFrom), buffers.attributes];
    frame.encoder.copyBufferToBuffer(from.buffer, from.offset, to.buffer, to.offset, 4);
  }
  const declared = Object.keys(plan.captures);
  for (const name in draw.capture) {
    if (!declared.includes(name))
      throw unknownName("This program does not capture", name, declared);
  }
  if (declared.length && !draw.filled) frame.encoder.clearBuffer(buffers.filled.buffer);
  for (const name of declared) {
    const given = draw.capture?.[name];
    const least = 4 * plan.captures[name].words;
    const stride = given?.stride ?? least;
    if (stride < least || stride % 4) {
      throw new RangeError(`The stride of ${name} must be a multiple of 4, and at least ${least}.`);
    }
    buffers[name] = asRange(name, given ?? context.scratch(name, 4));
    // Direct3D drops what goes to an empty slot, and never finds that slot full.
    formulas[`${name}_rows`] = given ? Math.floor(buffers[name].size / stride) : ALL_ONES;
    formulas[`${name}_stride`] = given ? stride / 4 : 0;
  }
  const values = new Values(formulas);
  for (const [name, { size }] of Object.entries(plan.buffers)) {
    buffers[name] = asRange(name, context.scratch(name, values.of(size)));
  }
  for (const [step, own] of unrolled(plan.steps, values)) {
    yield { step, values: own, buffers, fill: filler(step, own, buffers) };
  }
}

/** @param {Work} step @param {Values} values @param {Record<string, Range>} buffers */
function filler(step, values, buffers) {
  return (/** @type {string} */ variable) =>
    buffers[step.buffers[variable]] ?? step.values.map((each) => values.of(each));
}
