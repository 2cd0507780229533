// An indirect draw of a program with a plan. The commands are recorded for the largest draw that is
// expected, and the GPU works out each step's values, and whether it runs, from the real arguments.
/** @import { Formula, Plan, Step } from "./manifest.js" */
/** @import { Draw } from "./types.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Round } from "./plan.js" */
/** @import { Range } from "./resources.js" */
/** @import { Element } from "./vertices.js" */
import { ALL_ONES } from "./context.js";
import { copyOf } from "./copies.js";
import { checkCounts } from "./counts.js";
import { OPERATORS, Values } from "./formulas.js";
import { runKernel } from "./kernels.js";
import { capacityOf } from "./vertices.js";

// Without bounds from the caller, room is made for this many vertices, or for as many as take no
// more than this many steps. Each step has to be recorded, even if the GPU then skips it.
const [DEFAULT_VERTICES, DEFAULT_STEPS] = [2 ** 20, 64];
// The room grows with the draws that the GPU has run, up to this many steps.
const MOST_STEPS = 4096;

/** The most vertices, over all instances, that a draw of each plan has had. @type {WeakMap<Plan, number>} */
const largest = new WeakMap();
// A tape opens with its results: a step's values, and then its counts of workgroups.
const [VALUE_WORDS, RESULT_WORDS] = [64, 67];
const CODES = ["constant", "argument", ...Object.keys(OPERATORS)];

const operatorCases = Object.keys(OPERATORS).map((name) => {
  const value = /\w/.test(name) ? `${name}(tape[a], tape[b])` : `tape[a] ${name} tape[b]`;
  return `case ${CODES.indexOf(name)}u { tape[at] = ${value}; }`;
});
const EVALUATE = `
  @group(0) @binding(0) var<storage, read_write> tape: array<u32>;
  @group(0) @binding(1) var<storage> arguments: array<u32>;

  @compute @workgroup_size(1) fn main() {
    for (var at = ${RESULT_WORDS}u; at < arrayLength(&tape); at += 3u) {
      let a = tape[at + 1u];
      let b = tape[at + 2u];
      switch tape[at] {
        ${operatorCases.join("\n")}
        case ${CODES.indexOf("argument")}u { tape[at] = arguments[a]; }
        default { tape[at] = a; }
      }
    }
    for (var at = 0u; at < ${RESULT_WORDS}u; at++) { tape[at] = tape[tape[at]]; }
  }`;

/**
 * Formulas as instructions for the GPU. An instruction is a code and two operands, and its value
 * replaces its code. Whatever does not depend on the draw's arguments is worked out here instead.
 * @typedef {number | {address: number}} Operand
 */
class Tape {
  /** The results start as the address of the first instruction, which gives 0. @type {number[]} */
  words = [...Array(RESULT_WORDS).fill(RESULT_WORDS), 0, 0, 0];
  /** @type {Map<string, Operand>} */
  #known = new Map();

  constructor(/** @type {Record<string, Formula>} */ formulas) {
    this.formulas = formulas;
  }

  /** @param {number} index @param {Formula} formula */
  setResult(index, formula) {
    this.words[index] = this.#addressOf(this.#of(formula));
  }

  /** @param {Formula} formula @returns {Operand} */
  #of(formula) {
    if (typeof formula === "number") return formula;
    if (typeof formula === "string") {
      const value = this.#known.get(formula) ?? this.#of(this.formulas[formula]);
      this.#known.set(formula, value);
      return value;
    }
    const [code, left, right] = formula;
    if (code === "argument") return this.#append(code, Number(left), 0);
    const [a, b] = [this.#of(left), this.#of(right)];
    if (typeof a === "number" && typeof b === "number") return OPERATORS[code](a, b);
    return this.#append(code, this.#addressOf(a), this.#addressOf(b));
  }

  #addressOf(/** @type {Operand} */ operand) {
    if (typeof operand !== "number") return operand.address;
    return this.#append("constant", Math.min(operand, ALL_ONES), 0).address;
  }

  /** @param {string} code @param {number} a @param {number} b */
  #append(code, a, b) {
    return { address: this.words.push(CODES.indexOf(code), a, b) - 3 };
  }
}

/** The most vertices that a plan can draw in one instance. */
export function mostVertices(/** @type {Draw["indices"]} */ indices) {
  return indices ? 16_000_000 : 2 ** 31;
}

/** @param {Step[]} steps @param {Values} values @returns {number} */
function countSteps(steps, values) {
  const sizeOf = (/** @type {Step} */ step) =>
    "repeat" in step ? values.of(step.times) * countSteps(step.steps, values) : 1;
  return steps.reduce((sum, step) => sum + sizeOf(step), 0);
}

/**
 * The largest draw to make room for. Unless the caller gives it, this is the greatest of the
 * default, all that the buffers hold, and twice the largest draw so far.
 * @param {Plan} plan @param {Record<string, Formula>} formulas @param {Draw} draw @param {Element[]} elements
 */
function boundsOf(plan, formulas, { count, instances, indices }, elements) {
  const stepsFor = (/** @type {number} */ count) =>
    countSteps(
      plan.steps,
      new Values({ ...formulas, count, instances: 1, layers: 1, viewports: 1 }),
    );
  let usual = DEFAULT_VERTICES;
  while (usual > 1 && stepsFor(usual) > DEFAULT_STEPS) usual /= 2;
  const wanted = Math.min(2 * (largest.get(plan) ?? 0), 2 ** 30);
  while (usual < wanted && stepsFor(2 * usual) <= MOST_STEPS) usual *= 2;
  const held = (/** @type {boolean} */ perInstance) =>
    elements
      .filter(({ stream }) => stream.stride && stream.instanceStep !== 0)
      .filter(({ stream }) => (stream.instanceStep !== undefined) === perInstance)
      .reduce(
        (most, each) => Math.max(most, capacityOf(each) * (each.stream.instanceStep ?? 1)),
        1,
      );
  const indexCount = Number(formulas.index_count) - Number(formulas.first_index);
  const vertices = count ?? Math.max(indices ? indexCount : held(false), 1);
  const stated = vertices * (instances ?? held(true));
  const total = count !== undefined && instances !== undefined ? stated : Math.max(stated, usual);
  const most = count ?? Math.min(total, mostVertices(indices));
  return { count: most, instances: Math.ceil(total / most) };
}

export class IndirectPlan {
  #frame;
  #arguments;
  /** @type {Record<string, Formula>} */
  #formulas;

  /**
   * @param {Frame} frame @param {Plan} plan @param {Record<string, Formula>} formulas
   * @param {Draw} draw @param {Element[]} elements @param {Range} source the draw's arguments
   */
  constructor(frame, plan, formulas, draw, elements, source) {
    this.#frame = frame;
    this.bounds = boundsOf(plan, formulas, draw, elements);
    const { count, instances } = this.bounds;
    if (count * instances > 2 ** 31) {
      throw new RangeError(
        "This indirect draw may have over 2^31 vertices. Give count and instances.",
      );
    }
    // The draw's own shaders may write its arguments, and Direct3D has read them by then.
    this.#arguments = copyOf(frame, "indirect", source);
    const { count: mostCount = ALL_ONES, instances: mostInstances = ALL_ONES } = draw;
    if (draw.count === undefined || draw.instances === undefined) {
      checkCounts(frame, this.#arguments, (realCount, realInstances) => {
        const wanted = Math.min(realCount, mostCount);
        const total = wanted * Math.min(realInstances, mostInstances);
        largest.set(plan, Math.max(total, largest.get(plan) ?? 0));
        if (total === 0 || (wanted <= count && total <= count * instances)) return;
        throw new RangeError(
          `An indirect draw of ${realCount} vertices and ${realInstances} instances was cut short, and later ones get more room. Give the most that it can have as count and instances.`,
        );
      });
    }
    /** @type {(index: number) => Formula} */
    const argument = (index) => ["argument", index, 0];
    /** @type {Formula} */
    const room = ["/", count * instances, ["max", "count", 1]];
    this.#formulas = {
      ...formulas,
      count: ["min", argument(0), count],
      instances: ["min", ["min", argument(1), mostInstances], room],
      first_index: draw.indices ? ["+", formulas.first_index, argument(2)] : 0,
      base_vertex: argument(draw.indices ? 3 : 2),
      base_instance: argument(draw.indices ? 4 : 3),
    };
  }

  /**
   * Records the pass that works out one step, and gives where its results will be.
   * @param {Exclude<Step, {repeat: string}>} step @param {Round[]} rounds
   * @param {Record<string, Range>} buffers
   */
  evaluate(step, rounds, buffers) {
    const frame = this.#frame;
    const counters = Object.fromEntries(rounds.map(({ name, round }) => [name, round]));
    const tape = new Tape({ ...this.#formulas, ...counters });
    step.values.forEach((formula, index) => {
      tape.setResult(index, formula);
    });
    if ("dispatch" in step) {
      // A round that the real draw does not reach has no workgroups.
      let { workgroups } = step;
      for (const { round, times } of rounds) {
        workgroups = ["*", workgroups, ["-", ["min", times, round + 1], ["min", times, round]]];
      }
      for (const [axis, formula] of [workgroups, 1, 1].entries()) {
        tape.setResult(VALUE_WORDS + axis, formula);
      }
      // If this step is skipped, the draw after it must not repeat that of an earlier round.
      if (Object.values(step.buffers).includes("arguments")) {
        frame.encoder.clearBuffer(buffers.arguments.buffer);
      }
    }
    const range = frame.upload(tape.words);
    runKernel(frame, EVALUATE, [range, this.#arguments], 1);
    const workgroups = { ...range, offset: range.offset + 4 * VALUE_WORDS, size: 12 };
    return { values: range, workgroups };
  }
}
