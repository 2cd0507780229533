// Direct3D reads zeros past the end of a vertex buffer, and WebGPU may read any other vertex. Only
// the GPU sees a draw's indices and indirect arguments, so for such draws the vertex shader checks.
// The ends of the buffers are in a bind group after the program's own.
/** @import { Context } from "./context.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Input } from "./assembly.js" */
/** @import { Stage } from "./manifest.js" */
/** @import { Specialization } from "./specializer.js" */
/** @import { VertexBuffers } from "./vertices.js" */
import { cached, idOf } from "./cache.js";
import { Block } from "./constants.js";
import { ALL_ONES } from "./context.js";
import { VertexEntry } from "./entry.js";
import { Repacked } from "./repack.js";
import { capacityOf } from "./vertices.js";

const VERTEX = 1;
const COUNTERS = ["vertex_index", "instance_index"];

/**
 * Wraps a vertex shader so that its inputs read as zero past the ends of their buffers.
 *
 * Each input has a row in a uniform: the last vertex and the last instance that its buffer holds,
 * and the w that is read past them, which is 1 if its format has no fourth channel.
 * @param {Stage} stage @param {number} group
 */
function guardedCode({ code, inputs }, group) {
  const entry = new VertexEntry(code);
  const parameters = [...entry.parameters];
  const [vertex, instance] = COUNTERS.map((builtin) => {
    const attributes = `@builtin(${builtin})`;
    const own = parameters.find((each) => each.attributes.includes(attributes));
    if (!own) parameters.push({ attributes, name: `d3d_${builtin}`, type: "u32", location: NaN });
    return own?.name ?? `d3d_${builtin}`;
  });
  const values = entry.parameters.map(({ name, type, location }) => {
    const at = inputs.findIndex((each) => each.location === location);
    if (at < 0) return name;
    const row = `d3d_buffer_ends[${at}]`;
    const zero = type.startsWith("vec4") ? `${type}(vec4u(0, 0, 0, ${row}.z))` : `${type}()`;
    return `select(${zero}, ${name}, all(vec2u(${vertex}, ${instance}) <= ${row}.xy))`;
  });
  // A module that someone has edited may take its inputs in a form that is not read here.
  if (values.filter((each) => each.startsWith("select(")).length < inputs.length) return undefined;
  const body = `return d3d_unguarded(${values.join(", ")});`;
  const ends = `@group(${group}) @binding(0) var<uniform> d3d_buffer_ends: array<vec4u, ${inputs.length}>;`;
  return `${entry.wrapped("d3d_unguarded", { parameters, body })}${ends}\n`;
}

function endsLayout(/** @type {Context} */ context) {
  /** @type {GPUBindGroupLayoutEntry[]} */
  const entries = [{ binding: 0, visibility: VERTEX, buffer: { hasDynamicOffset: true } }];
  return context.once(["group", entries], () => context.device.createBindGroupLayout({ entries }));
}

/** @param {Context} context @param {Specialization} chosen */
function hasRoom({ device: { limits }, isCompatibilityMode }, { stages: { vertex }, groups }) {
  const uniforms = vertex.bindings.filter((each) => each.layout.buffer?.type === "uniform");
  const attributes = vertex.inputs.length + (isCompatibilityMode ? COUNTERS.length : 0);
  return (
    groups.groups.length < limits.maxBindGroups &&
    uniforms.length < limits.maxUniformBuffersPerShaderStage &&
    attributes <= limits.maxVertexAttributes
  );
}

/** @type {WeakMap<Specialization, Specialization>} */
const guards = new WeakMap();

/**
 * Adds the bounds check to the stages, unless they have no vertex inputs or it would exceed the
 * device's limits.
 * @param {Context} context @param {Specialization} chosen
 */
export function guarded(context, chosen) {
  return guards.get(chosen) ?? cached(guards, chosen, () => withGuard(context, chosen));
}

/** @param {Context} context @param {Specialization} chosen @returns {Specialization} */
function withGuard(context, chosen) {
  const { device } = context;
  const { vertex } = chosen.stages;
  const own = chosen.groups.groups.map((each) => each.layout);
  const isWanted = vertex.inputs.length > 0 && hasRoom(context, chosen);
  const code = isWanted && guardedCode(vertex, own.length);
  if (!code) return chosen;
  const compile = () => device.createShaderModule({ label: vertex.module.label, code });
  const module = context.once(["guarded", own.length], compile, [vertex.module]);
  const bindGroupLayouts = [...own, endsLayout(context)];
  const make = () => device.createPipelineLayout({ bindGroupLayouts });
  return {
    stages: { ...chosen.stages, vertex: { ...vertex, code, module } },
    groups: chosen.groups,
    layout: context.once(["layout"], make, bindGroupLayouts),
  };
}

/** The uniform that holds the ends of one set of vertex buffers, as they were last bound. */
class Ends {
  #shift = NaN;
  /** @type {GPUBindGroup | undefined} */
  #group;
  #offsets = new Uint32Array(1);

  constructor(/** @type {VertexBuffers} */ buffers) {
    const { elements } = buffers;
    this.block = new Block(16 * elements.length);
    this.rows = elements.map((each) => ({
      rate: each.rate,
      last: (buffers instanceof Repacked ? buffers.counts[each.rate] : capacityOf(each)) - 1,
      w: Number(each.channels < 4),
    }));
  }

  /** @param {Frame} frame @param {GPURenderPassEncoder} pass @param {number} index @param {number} shift */
  bind(frame, pass, index, shift) {
    const { block } = this;
    if (shift !== this.#shift) this.#write(shift);
    const before = block.buffer;
    block.store(frame);
    const buffer = /** @type {GPUBuffer} */ (block.buffer);
    if (buffer !== before) this.#group = endsGroup(frame.context, buffer, block.size);
    // This stamp is negative so that it never equals that of one of the program's own groups.
    const stamp = -(idOf(buffer) * 2 ** 32 + block.offset);
    if (frame.bound.groups[index] === stamp) return;
    frame.bound.groups[index] = stamp;
    this.#offsets[0] = block.offset;
    pass.setBindGroup(index, this.#group, this.#offsets, 0, 1);
  }

  /**
   * Writes the ends, less the vertex shift. Instances need no such correction: they are shifted
   * only in a direct draw, whose instance range has been checked already.
   */
  #write(/** @type {number} */ shift) {
    this.#shift = shift;
    this.rows.forEach(({ rate, last, w }, at) => {
      const vertex = rate === "vertex" ? last - shift : ALL_ONES;
      this.block.setWords(16 * at, [vertex, rate === "instance" ? last : ALL_ONES, w]);
    });
  }
}

/** @param {Context} context @param {GPUBuffer} buffer @param {number} size */
function endsGroup(context, buffer, size) {
  const entries = [{ binding: 0, resource: { buffer, size } }];
  const make = () => context.device.createBindGroup({ layout: endsLayout(context), entries });
  return context.once(["buffer ends", size], make, [buffer]);
}

/** @type {WeakMap<VertexBuffers, Ends>} */
const ends = new WeakMap();

/** @param {Frame} frame @param {GPURenderPassEncoder} pass @param {number} index of the group @param {Input} input */
export function bindEnds(frame, pass, index, { vertices, vertexShift }) {
  const own = ends.get(vertices) ?? cached(ends, vertices, () => new Ends(vertices));
  own.bind(frame, pass, index, vertexShift);
}
