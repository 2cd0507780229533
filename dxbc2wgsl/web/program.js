// A program on one device: its values, and the commands of its draws and dispatches.
/** @import * as api from "./types.js" */
/** @import { Defaults, Plan, Stage } from "./manifest.js" */
/** @import { Context } from "./context.js" */
/** @import { Pipeline } from "./pipelines.js" */
/** @import { Call } from "./slots.js" */
/** @import { Targets } from "./targets.js" */
import { cached, freeze } from "./cache.js";
import { checkKeys, classOf, keys, wholeNumber, wrongType } from "./errors.js";
import { Frame } from "./frame.js";
import { Groups } from "./groups.js";
import { computePipeline, fixedState, mergeState, renderPipeline } from "./pipelines.js";
import { DRAWN, follow, leaves, topologyValues, Values } from "./plan.js";
import { asRange } from "./resources.js";
import { Slots } from "./slots.js";
import { keyOf } from "./targets.js";
import { vertexLayout } from "./vertices.js";

const DRAW_KEYS = keys(
  "vertices indices topology state count instances first baseVertex firstInstance countFrom capture filled",
);
/** @type {readonly api.VertexStream[]} */
const NO_VERTICES = [];
/** @type {api.RenderState} */
const NO_STATE = {};
/** @type {Call} */
const NO_CALL = { baseVertex: 0, baseInstance: 0, layer: 0, layers: 1, viewport: 0 };

/**
 * @typedef {object} Loaded
 * @property {string} name
 * @property {Record<string, Stage>} stages
 * @property {Record<string, Stage>} passes the compute modules of its plan
 * @property {Plan} [plan]
 * @property {Defaults} defaults
 * @property {api.RenderState} renderState
 *
 * @typedef {{pipeline: Pipeline<GPURenderPipeline>, state: api.RenderState}} Variant
 * @typedef {ReturnType<typeof vertexLayout>} Layout
 */

/** @implements {api.Program} */
export class Program {
  #context;
  #stages;
  #plan;
  #slots;
  #groups;
  /** By the names in the plan, or as "compute". */
  #kernels;
  /** The kinds of its host values, and the builtins that it uses. */
  #uses;
  /** @type {WeakMap<object, Layout>} */
  #layouts = new WeakMap();
  /** @type {WeakMap<object, string>} */
  #stateKeys = new WeakMap();
  /** @type {Map<string, Variant>} */
  #variants = new Map();
  /**
   * Most draws are like the one before, and so need no key to be built.
   * @type {{formats: string, layout: string, given: object, topology: string,
   *   indexFormat?: string, variant: Variant} | undefined}
   */
  #last;
  /** @type {api.Draw | undefined} */
  #checked;

  /** @param {Context} context @param {Loaded} loaded */
  constructor(context, { name, stages, passes, plan, defaults, renderState }) {
    this.name = name;
    this.renderState = renderState;
    this.#context = context;
    this.#stages = stages;
    this.#plan = plan;
    this.#slots = new Slots(context, defaults);
    this.#groups = new Groups(this.#slots, Object.values(stages));
    const kernels = Object.entries(stages.compute ? stages : passes);
    this.#kernels = new Map(
      kernels.map(([key, stage]) => {
        const groups = stages.compute ? this.#groups : new Groups(this.#slots, [stage]);
        return [
          key,
          { stage, groups, pipeline: computePipeline(context, name, groups.layout, stage) },
        ];
      }),
    );
    const all = Object.entries({ ...stages, ...passes });
    this.modules = Object.fromEntries(all.map(([key, stage]) => [key, stage.module]));
    this.bindGroupLayouts = this.#groups.groups.map((each) => each.layout);
    const used = Object.values(stages).flatMap((s) => [
      ...s.builtins,
      ...s.hostValues.map((v) => v.kind),
    ]);
    this.#uses = {
      depth: used.includes("frag_depth"),
      layers: used.includes("render-target-index"),
      viewports: used.includes("viewport-index"),
      zeroBaseVertex: used.includes("vertex_index") && !used.includes("base-vertex"),
      zeroBaseInstance: used.includes("instance_index") && !used.includes("base-instance"),
    };
  }

  has(/** @type {string} */ name) {
    return this.#slots.names.has(name);
  }

  set(/** @type {Record<string, unknown>} */ values) {
    this.#slots.set(this.name, values);
    return this;
  }

  #own(/** @type {api.Frame} */ frame) {
    if (!(frame instanceof Frame)) throw wrongType(this.name, "what beginFrame() gives", frame);
    frame.check(this.#context);
    return frame;
  }

  /** @param {api.Frame} frame @returns {[GPUBindGroup, number[]][]} */
  bindGroups(frame) {
    this.#groups.update(this.#own(frame), NO_CALL);
    return this.#groups.groups.map((each) => [
      /** @type {GPUBindGroup} */ (each.current),
      [...each.offsets],
    ]);
  }

  /** @param {api.Formats} formats @param {api.PipelineOptions} options */
  async prepare(formats = {}, { vertices, indices, topology, state } = {}) {
    this.#context.checkAlive();
    checkKeys("The formats", formats, keys("colors depth samples"));
    const kernels = [...this.#kernels.values()].map((each) => each.pipeline.prepare());
    const step = this.#plan && leaves(this.#plan.steps).find((each) => "draw" in each);
    if (this.#stages.compute || (this.#plan && !step)) return (await Promise.all(kernels))[0];
    const isDepthOurs = this.#uses.depth && !formats.depth;
    /** @type {api.Formats} */
    const full = isDepthOurs ? { ...formats, depth: "depth16unorm" } : formats;
    const targets = { formats: full, key: keyOf(full), isDepthOurs };
    const drawn =
      this.#plan &&
      step &&
      DRAWN[new Values(topologyValues(this.#plan, topology)).of(step.corners)];
    const layout = this.#layout(drawn ? NO_VERTICES : vertices);
    const variant = this.#variant(
      targets,
      layout,
      state,
      drawn ?? topology,
      drawn ? undefined : indices?.format,
    );
    return (await Promise.all([variant.pipeline.prepare(), ...kernels]))[0];
  }

  /** @param {api.Frame} frame @param {readonly number[] | api.BufferRange} groups */
  dispatch(frame, groups) {
    if (!this.#stages.compute) throw new TypeError(`${this.name} is no compute shader. Draw it.`);
    if (!Array.isArray(groups)) {
      const { buffer, offset } = asRange("An indirect dispatch", groups);
      return this.#compute(this.#own(frame), "compute", NO_CALL).dispatchWorkgroupsIndirect(
        buffer,
        offset,
      );
    }
    const [x, y = 1, z = 1] = groups.map((each) => wholeNumber("A count of groups", each));
    const call = { ...NO_CALL, groups: x * y * z };
    this.#compute(this.#own(frame), "compute", call).dispatchWorkgroups(x, y, z);
  }

  /** @param {Frame} frame @param {string} name @param {Call} call */
  #compute(frame, name, call) {
    const kernel = this.#kernels.get(name);
    if (!kernel) throw new Error(`The plan of ${this.name} names a module that it lacks: ${name}.`);
    kernel.groups.update(frame, call);
    const pass = frame.compute();
    pass.setPipeline(kernel.pipeline.get());
    kernel.groups.bind(frame, pass);
    return pass;
  }

  #layout(vertices = NO_VERTICES) {
    const { vertex } = this.#stages;
    if (!vertex) throw new TypeError(`${this.name} has no vertex shader, so it cannot draw.`);
    let layout = this.#layouts.get(vertices);
    if (!layout) {
      layout = vertexLayout(this.#context, vertex.inputs, vertices);
      this.#layouts.set(vertices, layout);
    }
    return layout;
  }

  /**
   * @param {Pick<Targets, "formats" | "key" | "isDepthOurs">} targets
   * @param {Layout} layout
   * @param {GPUIndexFormat} [indexFormat]
   */
  #variant(targets, layout, given = NO_STATE, topology = "triangle-list", indexFormat = undefined) {
    const last = this.#last;
    const formats = targets.isDepthOurs ? `${targets.key} unused` : targets.key;
    const isAlike = last?.formats === formats && last.layout === layout.key && last.given === given;
    if (isAlike && last.topology === topology && last.indexFormat === indexFormat)
      return last.variant;
    const stateKey = cached(this.#stateKeys, given, () => {
      freeze(given);
      return JSON.stringify(given);
    });
    const key = `${formats} ${topology} ${indexFormat} ${stateKey} ${layout.key}`;
    const variant = cached(this.#variants, key, () => {
      const state = mergeState(this.renderState, given);
      if (targets.isDepthOurs)
        state.depthStencil = { depthWriteEnabled: false, depthCompare: "always" };
      const { vertex, fragment } = this.#stages;
      const fixed = fixedState(fragment, targets.formats, state, topology, indexFormat);
      const stages = { vertex, fragment };
      const pipeline = renderPipeline(
        this.#context,
        this.name,
        this.#groups.layout,
        stages,
        layout.buffers,
        fixed,
      );
      return { pipeline, state };
    });
    this.#last = { formats, layout: layout.key, given, topology, indexFormat, variant };
    return variant;
  }

  #targets(/** @type {Frame} */ frame) {
    return this.#uses.depth ? frame.requireTargets().withDepth() : frame.requireTargets();
  }

  /** @param {Frame} frame @param {Targets} targets @param {Variant} variant @param {Call} call */
  #render(frame, targets, variant, call) {
    this.#groups.update(frame, call);
    const pass = frame.render(targets, call.layer, call.viewport);
    if (frame.bound.pipeline !== variant) {
      pass.setPipeline(variant.pipeline.get());
      pass.setBlendConstant([...(variant.state.blendConstant ?? [1, 1, 1, 1])]);
      pass.setStencilReference(variant.state.stencilReference ?? 0);
      frame.bound.pipeline = variant;
    }
    this.#groups.bind(frame, pass);
    return pass;
  }

  /** @param {api.Frame} into @param {api.Draw} draw */
  draw(into, draw) {
    const frame = this.#own(into);
    if (draw !== this.#checked) checkKeys("A draw", draw, DRAW_KEYS);
    this.#checked = draw;
    const { count, instances = 1, first = 0, baseVertex = 0, firstInstance = 0, indices } = draw;
    wholeNumber("count", count);
    wholeNumber("instances", instances);
    wholeNumber("first", first);
    wholeNumber("firstInstance", firstInstance);
    if (indices && indices.format !== "uint16" && indices.format !== "uint32") {
      throw wrongType(
        "indices",
        '{buffer, format: "uint16" or "uint32"}',
        indices.format ?? indices,
      );
    }
    if (indices ? draw.countFrom : baseVertex) {
      throw new TypeError("baseVertex needs indices, and countFrom cannot have them.");
    }
    if (this.#plan) return this.#drawPlan(frame, this.#plan, draw);
    if (draw.capture || draw.countFrom) {
      throw new TypeError(`${this.name} has no plan, which capture and countFrom need.`);
    }
    const targets = this.#targets(frame);
    const layout = this.#layout(draw.vertices);
    const variant = this.#variant(targets, layout, draw.state, draw.topology, indices?.format);
    // WebGPU adds the bases to the system values and Direct3D does not. Where that would show, the
    // buffers are moved instead.
    const base = indices ? baseVertex : first;
    const vertexShift = this.#uses.zeroBaseVertex ? base : 0;
    const instanceShift = this.#uses.zeroBaseInstance ? firstInstance : 0;
    const layers = this.#uses.layers ? targets.layers : 1;
    const viewports = this.#uses.viewports ? targets.viewports : 1;
    for (let layer = 0; layer < layers; layer++) {
      for (let viewport = 0; viewport < viewports; viewport++) {
        const call = { baseVertex: base, baseInstance: firstInstance, layer, layers, viewport };
        const pass = this.#render(frame, targets, variant, call);
        const { bound } = frame;
        if (bound.vertices !== layout || vertexShift || instanceShift) {
          setVertexBuffers(pass, layout, vertexShift, instanceShift);
          bound.vertices = vertexShift || instanceShift ? undefined : layout;
        }
        if (!indices)
          pass.draw(count, instances, first - vertexShift, firstInstance - instanceShift);
        else {
          setIndexBuffer(frame, pass, indices.buffer, indices.format);
          pass.drawIndexed(
            count,
            instances,
            first,
            base - vertexShift,
            firstInstance - instanceShift,
          );
        }
      }
    }
  }

  /** @param {Frame} frame @param {Plan} plan @param {api.Draw} draw */
  #drawPlan(frame, plan, draw) {
    if (!draw.capture) frame.requireTargets();
    const inputs = this.#kernels.get("vertex")?.stage.inputs ?? [];
    for (const { step, values, buffers, fill } of follow(frame, plan, inputs, draw)) {
      if ("dispatch" in step) {
        const groups = values.of(step.workgroups);
        this.#compute(frame, step.dispatch, { ...NO_CALL, groups, plan: fill }).dispatchWorkgroups(
          groups,
        );
      } else if (frame.targets) {
        if (
          draw.topology?.startsWith("patch") &&
          !this.#kernels.has("hull") &&
          !this.#kernels.has("geometry")
        ) {
          throw new TypeError("Patches with no hull shader can be captured, but not drawn.");
        }
        const targets = this.#targets(frame);
        const variant = this.#variant(
          targets,
          this.#layout(),
          draw.state,
          DRAWN[values.of(step.corners)],
        );
        const where = {
          layer: values.of("layer"),
          layers: targets.layers,
          viewport: values.of("viewport"),
        };
        const pass = this.#render(frame, targets, variant, { ...NO_CALL, ...where, plan: fill });
        if (step.draw === "plain") pass.drawIndirect(buffers.arguments.buffer, 0);
        else {
          setIndexBuffer(frame, pass, buffers.lists.buffer, "uint32");
          pass.drawIndexedIndirect(buffers.arguments.buffer, 0);
        }
      }
    }
  }
}

/** @param {GPURenderPassEncoder} pass @param {Layout} layout @param {number} vertices @param {number} instances */
function setVertexBuffers(pass, { streams }, vertices, instances) {
  streams.forEach(({ buffer, offset, stride, instanceStep }, slot) => {
    const start = offset + stride * (instanceStep === undefined ? vertices : instances);
    if (start < 0)
      throw new RangeError("A negative baseVertex needs the build's base_vertex option here.");
    pass.setVertexBuffer(slot, buffer, start);
  });
}

/** @param {Frame} frame @param {GPURenderPassEncoder} pass @param {GPUBuffer} buffer @param {GPUIndexFormat} format */
function setIndexBuffer({ bound }, pass, buffer, format) {
  if (bound.indices === buffer && bound.indexFormat === format) return;
  if (classOf(buffer) !== "GPUBuffer") throw wrongType("indices.buffer", "a GPUBuffer", buffer);
  pass.setIndexBuffer(buffer, format);
  bound.indices = buffer;
  bound.indexFormat = format;
}
