// A program on one device: its values, and the commands of its draws and dispatches.
/** @import * as api from "./types.js" */
/** @import { Plan, Stage } from "./manifest.js" */
/** @import { Facts } from "./choices.js" */
/** @import { Context } from "./context.js" */
/** @import { Pipeline } from "./pipelines.js" */
/** @import { Range } from "./resources.js" */
/** @import { Call } from "./slot.js" */
/** @import { EngineDefaults } from "./slots.js" */
/** @import { Specialization } from "./specializer.js" */
/** @import { Targets } from "./targets.js" */
/** @import { VertexBuffers } from "./vertices.js" */
import { assemble, checkDraw, issue, setIndexBuffer } from "./assembly.js";
import { BoundedMap, cached, freeze, idOf } from "./cache.js";
import { copyOf } from "./copies.js";
import { checkCounts } from "./counts.js";
import { checkKeys, classOf, keys, wholeNumber, wrongType } from "./errors.js";
import { bindEnds, guarded } from "./fetching.js";
import { Values } from "./formulas.js";
import { Frame } from "./frame.js";
import { OWN } from "./inputs.js";
import { drivenState, materialValues } from "./material.js";
import { featuresOfState } from "./needs.js";
import {
  aspectsWritten,
  computePipeline,
  fixedState,
  mergeState,
  renderPipeline,
} from "./pipelines.js";
import { DRAWN, follow, leaves, topologyValues } from "./plan.js";
import { repackedBuffers } from "./repack.js";
import { Repeat } from "./repeat.js";
import { asArguments } from "./resources.js";
import { Slots } from "./slots.js";
import { NO_FACTS, Specializer } from "./specializer.js";
import { keyOf, UNUSED_DEPTH } from "./targets.js";
import { VertexLayout } from "./vertices.js";

/** @type {readonly api.VertexStream[]} */
const NO_VERTICES = [];
/** @type {api.RenderState} */
const NO_STATE = {};
/** @type {Call} */
const NO_CALL = { baseVertex: 0, baseInstance: 0, layer: 0, layers: 1, viewport: 0 };

let lastStamp = 0;

/**
 * @typedef {object} Loaded
 * @property {api.Description} description
 * @property {Record<string, Stage>} stages
 * @property {Record<string, Stage>} passes the compute modules of its plan
 * @property {Plan} [plan]
 * @property {EngineDefaults} defaults
 * @property {number} maxInstances
 * @property {Record<string, unknown[]>} stateEnums
 *
 * @typedef {object} Variant A pipeline, and the state that is set beside it.
 * @property {Pipeline<GPURenderPipeline>} pipeline
 * @property {Specialization["groups"]} groups
 * @property {number} writes the aspects of the depth attachment that it writes
 * @property {number[]} blendConstant
 * @property {number} stencilReference
 */

/** @implements {api.Program} */
export class Program {
  #context;
  #stages;
  #plan;
  #slots;
  #specializer;
  /** The specializer of each compute module, by its name in the plan or else as "compute". */
  #kernels;
  /** @type {WeakMap<Specialization, Pipeline<GPUComputePipeline>>} */
  #computePipelines = new WeakMap();
  #maxInstances;
  #stateEnums;
  /** The render state as JSON, once a material has been applied. It is part of a pipeline's key. */
  #storedKey = "";
  /** @type {{formats: string, given: object, facts: Facts} | undefined} */
  #lastFacts;
  /** Which of the builtins and host values that affect a draw the program uses. */
  #uses;
  /** @type {WeakMap<object, VertexLayout>} */
  #layouts = new WeakMap();
  /** @type {WeakMap<object, string>} */
  #stateKeys = new WeakMap();
  /** @type {BoundedMap<Pick<Variant, "pipeline" | "writes">>} */
  #pipelines = new BoundedMap();
  /**
   * The last draw's variant and what chose it. Most draws match it, and so need no key to be built.
   * @type {{formats: string, layout: string, given: object, topology: string,
   *   indexFormat?: string, chosen: Specialization, variant: Variant} | undefined}
   */
  #last;
  /**
   * A number unique to this program, which changes whenever its pipeline or bind groups may have.
   * Setting values does not change it.
   */
  #stamp = 0;

  /** @param {Context} context @param {Loaded} loaded */
  constructor(context, { description, stages, passes, plan, defaults, stateEnums, maxInstances }) {
    this.name = description.name;
    this.description = description;
    this.renderState = description.renderState;
    this.#stateEnums = stateEnums;
    this.#context = context;
    this.#stages = stages;
    this.#plan = plan;
    this.#slots = new Slots(context, defaults);
    this.#maxInstances = maxInstances;
    this.#specializer = new Specializer(this.#slots, stages);
    this.#kernels = new Map(
      Object.entries(stages.compute ? stages : passes).map(([key, compute]) => [
        key,
        stages.compute ? this.#specializer : new Specializer(this.#slots, { compute }),
      ]),
    );
    const used = Object.values(stages).flatMap((s) => [
      ...s.builtins,
      ...s.hostValues.map((v) => v.kind),
    ]);
    this.#uses = {
      depth: used.includes("frag_depth"),
      layers: used.includes("render-target-index"),
      viewports: used.includes("viewport-index"),
      vertexId: used.includes("vertex_index"),
      instanceId: used.includes("instance_index"),
      baseVertex: used.includes("base-vertex"),
      baseInstance: used.includes("base-instance"),
    };
  }

  get modules() {
    const passes = [...this.#kernels].map(([key, each]) => [key, each.select().stages.compute]);
    const stages = { ...this.#specializer.select().stages, ...Object.fromEntries(passes) };
    return Object.fromEntries(Object.keys(stages).map((key) => [key, stages[key].module]));
  }

  get bindGroupLayouts() {
    return this.#specializer.select().groups.groups.map((each) => each.layout);
  }

  has(/** @type {string} */ name) {
    return this.#slots.inputs.byKey.has(name);
  }

  set(/** @type {Record<string, unknown>} */ values) {
    this.#slots.inputs.set(this.name, values);
    return this;
  }

  apply(/** @type {api.Material} */ material) {
    const { description } = this;
    const values = materialValues(material, description);
    const state = drivenState(description.renderState, values, this.#stateEnums);
    for (const name in values) this.#slots.inputs.offer(name, values[name], OWN);
    const key = JSON.stringify(state);
    if (key !== this.#storedKey) {
      this.renderState = state;
      this.#storedKey = key;
      this.#last = this.#lastFacts = undefined;
      this.#stamp = ++lastStamp;
    }
    return this;
  }

  unset(/** @type {api.Frame | undefined} */ frame) {
    if (frame) this.#own(frame);
    return this.#slots.inputs.unset();
  }

  /** Checks a frame, and takes its values. */
  #own(/** @type {api.Frame} */ frame) {
    if (!(frame instanceof Frame)) {
      if (classOf(frame) !== "Frame") throw wrongType(this.name, "what beginFrame() gives", frame);
      throw new TypeError(
        `${this.name} and this frame are of different releases of the runtime. Take loadBundle and beginFrame from the newer one, which reads both bundles.`,
      );
    }
    frame.check(this.#context);
    if (frame.stamp) this.#slots.inputs.share(frame, this.description.properties);
    return frame;
  }

  /** @param {api.Frame} frame @returns {[GPUBindGroup, number[]][]} */
  bindGroups(frame) {
    this.#stamp = ++lastStamp;
    const { groups } = this.#specializer.select();
    groups.update(this.#own(frame), NO_CALL);
    const copied = groups.hazards.written.find((each) => each.substitute || each.finish);
    if (copied?.finish) {
      throw new TypeError(
        `For commands of your own, give ${copied.name} as {buffer, extent, format}.`,
      );
    }
    if (copied) {
      const alignment = this.#context.storageAlignment;
      throw new RangeError(
        `For commands of your own, the offset of ${copied.name} must be a multiple of ${alignment}.`,
      );
    }
    return groups.groups.map((each) => [
      /** @type {GPUBindGroup} */ (each.current),
      [...each.offsets],
    ]);
  }

  /** @param {api.Formats} formats @param {api.PipelineOptions} options */
  async prepare(formats = {}, { vertices, indices, topology, state } = {}) {
    this.#context.checkAlive();
    checkKeys("The formats", formats, keys("colors depth samples"));
    const kernels = [...this.#kernels.values()].map((each) =>
      this.#computePipeline(each.select()).prepare(),
    );
    const step = this.#plan && leaves(this.#plan.steps).find((each) => "draw" in each);
    if (this.#stages.compute || (this.#plan && !step)) return (await Promise.all(kernels))[0];
    const isDepthOurs = this.#uses.depth && !formats.depth;
    /** @type {api.Formats} */
    const full = isDepthOurs ? { ...formats, depth: UNUSED_DEPTH } : formats;
    const targets = { formats: full, key: keyOf(full), isDepthOurs };
    const drawn =
      this.#plan &&
      step &&
      DRAWN[new Values(topologyValues(this.#plan, topology)).of(step.corners)];
    const layout = this.#layout(drawn ? NO_VERTICES : vertices);
    const chosen = this.#select(targets, state);
    const buffers = layout.isFetchable ? layout : repackedBuffers(this.#context, layout, 0, 0);
    const format = drawn ? undefined : indices?.format;
    // The caller gets the pipeline that fits `bindGroups`, and an indexed draw takes the guarded one.
    const pipelines = [chosen, ...(format ? [guarded(this.#context, chosen)] : [])].map((each) =>
      this.#variant(each, targets, buffers, state, drawn ?? topology, format).pipeline.prepare(),
    );
    return (await Promise.all([...pipelines, ...kernels]))[0];
  }

  /** @param {api.Frame} frame @param {readonly number[] | api.BufferRange} groups */
  dispatch(frame, groups) {
    if (!this.#stages.compute) throw new TypeError(`${this.name} is no compute shader. Draw it.`);
    const own = this.#own(frame);
    if (!Array.isArray(groups)) {
      const counts = asArguments(groups, 3);
      const isWritten = this.#specializer.select().groups.hazards.writes(counts.buffer);
      return this.#compute(
        own,
        "compute",
        NO_CALL,
        isWritten ? copyOf(own, "indirect", counts) : counts,
      );
    }
    const [x, y = 1, z = 1] = groups.map((each) => wholeNumber("A count of groups", each));
    const most = this.#context.device.limits.maxComputeWorkgroupsPerDimension;
    if (Math.max(wholeNumber("A count of groups", x), y, z) > most) {
      throw new RangeError(`${this.name} takes at most ${most} groups along an axis.`);
    }
    const call = { ...NO_CALL, groups: x * y * z };
    if (call.groups) this.#compute(own, "compute", call, [x, y, z]);
  }

  /** @param {Frame} frame @param {string} name @param {Call} call @param {number[] | Range} counts */
  #compute(frame, name, call, counts) {
    const kernel = this.#kernels.get(name);
    if (!kernel) throw new Error(`The plan of ${this.name} names a module that it lacks: ${name}.`);
    const chosen = kernel.select();
    const { groups } = chosen;
    groups.update(frame, call);
    const pass = frame.compute();
    pass.setPipeline(this.#computePipeline(chosen).get());
    groups.bind(frame, pass);
    if (Array.isArray(counts)) pass.dispatchWorkgroups(counts[0], counts[1], counts[2]);
    else pass.dispatchWorkgroupsIndirect(counts.buffer, counts.offset);
    groups.finish(frame);
  }

  #computePipeline(/** @type {Specialization} */ chosen) {
    return cached(this.#computePipelines, chosen, () =>
      computePipeline(this.#context, this.name, chosen.groups.layout, chosen.stages.compute),
    );
  }

  /**
   * Selects the specialization of the stages that suits a draw's targets and state.
   * @param {Pick<Targets, "formats" | "key" | "isDepthOurs">} targets
   */
  #select({ formats, key, isDepthOurs }, given = NO_STATE) {
    this.#stamp = ++lastStamp;
    if (!this.#specializer.readsDraw) return this.#specializer.select(NO_FACTS);
    const described = `${key} ${isDepthOurs}`;
    if (this.#lastFacts?.formats !== described || this.#lastFacts.given !== given) {
      const state = mergeState(this.renderState, given);
      const isTested = formats.depth?.includes("depth") && !isDepthOurs;
      // On a device that lacks this feature, the pipeline's own check names it.
      const feature = "dual-source-blending";
      const isDual =
        featuresOfState(state).includes(feature) && this.#context.device.features.has(feature);
      const facts = {
        samples: formats.samples ?? 1,
        depthFormat: formats.depth,
        depthCompare: (isTested && state.depthStencil?.depthCompare) || "always",
        blendSources: isDual ? 2 : 1,
      };
      this.#lastFacts = { formats: described, given, facts };
    }
    return this.#specializer.select(this.#lastFacts.facts);
  }

  #layout(vertices = NO_VERTICES) {
    const { vertex } = this.#stages;
    if (!vertex) throw new TypeError(`${this.name} has no vertex shader, so it cannot draw.`);
    let layout = this.#layouts.get(vertices);
    if (!layout) {
      layout = new VertexLayout(this.#context, vertex.inputs, vertices, vertex.shaderModel < "4");
      this.#layouts.set(vertices, layout);
    }
    return layout;
  }

  /**
   * @param {Specialization} chosen
   * @param {Pick<Targets, "formats" | "key" | "isDepthOurs">} targets
   * @param {VertexBuffers} layout
   * @param {GPUIndexFormat} [indexFormat]
   */
  #variant(
    chosen,
    targets,
    layout,
    given = NO_STATE,
    topology = "triangle-list",
    indexFormat = undefined,
  ) {
    const last = this.#last;
    const formats = targets.isDepthOurs ? `${targets.key} unused` : targets.key;
    const isAlike = last?.formats === formats && last.layout === layout.key && last.given === given;
    if (
      isAlike &&
      last.chosen === chosen &&
      last.topology === topology &&
      last.indexFormat === indexFormat
    ) {
      // Each pass makes its key anew, and a string is compared fastest with itself.
      last.formats = formats;
      return last.variant;
    }
    const stateKey = cached(this.#stateKeys, given, () => {
      freeze(given);
      return JSON.stringify({ ...given, blendConstant: undefined, stencilReference: undefined });
    });
    const { groups } = chosen;
    const key = `${idOf(chosen)} ${formats} ${topology} ${indexFormat} ${stateKey} ${layout.key} ${this.#storedKey}`;
    const { pipeline, writes } = cached(this.#pipelines, key, () => {
      const state = mergeState(this.renderState, given);
      if (targets.isDepthOurs)
        state.depthStencil = { depthWriteEnabled: false, depthCompare: "always" };
      const { vertex, fragment } = chosen.stages;
      const fixed = fixedState(fragment, targets.formats, state, topology, indexFormat);
      const stages = { vertex, fragment };
      const pipeline = renderPipeline(
        this.#context,
        this.name,
        chosen.layout,
        stages,
        layout.layouts,
        fixed,
      );
      return { pipeline, writes: aspectsWritten(fixed) };
    });
    const stored = this.renderState;
    const blendConstant = [...(given.blendConstant ?? stored.blendConstant ?? [1, 1, 1, 1])];
    const stencilReference = given.stencilReference ?? stored.stencilReference ?? 0;
    const variant = { pipeline, groups, writes, blendConstant, stencilReference };
    this.#last = { formats, layout: layout.key, given, topology, indexFormat, chosen, variant };
    return variant;
  }

  #targets(/** @type {Frame} */ frame) {
    const targets = frame.requireTargets();
    return this.#uses.depth ? targets.withDepth(frame) : targets;
  }

  /** @param {Frame} frame @param {Targets} targets @param {Variant} variant @param {Call} call */
  #beginDraw(frame, targets, variant, call) {
    const { groups } = variant;
    frame.bound.repeat = null;
    const readOnly = groups.update(frame, call, targets, variant.writes);
    // Direct3D orders a draw's UAV writes against every other draw, and WebGPU only between passes.
    if (groups.hazards.written.length) frame.endPass();
    const pass = frame.render(targets, call.layer, call.viewport, variant.writes, readOnly);
    if (frame.bound.pipeline !== variant) {
      pass.setPipeline(variant.pipeline.get());
      pass.setBlendConstant(variant.blendConstant);
      pass.setStencilReference(variant.stencilReference);
      frame.bound.pipeline = variant;
    }
    groups.bind(frame, pass);
    return pass;
  }

  /** @param {Frame} frame @param {Variant} variant */
  #endDraw(frame, { groups }) {
    if (groups.hazards.written.length) frame.endPass();
    else if (!this.#plan) return;
    groups.finish(frame);
  }

  /** @param {api.Frame} into @param {api.Draw} draw */
  draw(into, draw) {
    const frame = this.#own(into);
    if (!frame.bound.repeat?.again(frame, draw, this.#stamp, this.#slots.version)) {
      this.#draw(frame, draw);
    }
  }

  /** @param {Frame} frame @param {api.Draw} draw */
  #draw(frame, draw) {
    const isAgain = draw === frame.checked;
    checkDraw(frame, draw);
    if (this.#maxInstances < Infinity) this.#checkInstances(frame, draw);
    const isEmpty = draw.count === 0 || draw.instances === 0;
    if (this.#plan) return isEmpty ? undefined : this.#drawPlan(frame, this.#plan, draw);
    if (draw.capture || draw.countFrom) {
      throw new TypeError(`${this.name} has no plan, which capture and countFrom need.`);
    }
    const uses = this.#uses;
    const targets = this.#targets(frame);
    const layout = this.#layout(draw.vertices);
    if (isEmpty) return;
    const { state, topology, indices } = draw;
    const plain = this.#select(targets, state);
    const chosen = indices || draw.indirect ? guarded(this.#context, plain) : plain;
    const input = assemble(frame, layout, draw, uses, chosen.groups.hazards);
    const variant = this.#variant(
      chosen,
      targets,
      input.vertices,
      state,
      topology,
      indices?.format,
    );
    input.layers = uses.layers ? targets.layers : 1;
    const viewports = uses.viewports ? (targets.viewports?.length ?? 1) : 1;
    const isDirect = input.vertices === layout && input.indices === indices && !input.indirect;
    const mayRepeat = isAgain && isDirect && input.layers * viewports === 1;
    for (input.layer = 0; input.layer < input.layers; input.layer++) {
      for (input.viewport = 0; input.viewport < viewports; input.viewport++) {
        const pass = this.#beginDraw(frame, targets, variant, input);
        if (chosen !== plain) bindEnds(frame, pass, plain.groups.groups.length, input);
        issue(frame, pass, draw, input);
        if (mayRepeat && variant.groups.areSteady) {
          const { version } = this.#slots;
          frame.bound.repeat = new Repeat(this.#stamp, version, draw, input, variant.groups, pass);
        }
        this.#endDraw(frame, variant);
      }
    }
  }

  /** @param {Frame} frame @param {api.Draw} draw */
  #checkInstances(frame, { instances, indirect, indices }) {
    const check = (/** @type {number} */ count) => {
      if (count <= this.#maxInstances) return;
      throw new RangeError(
        `The arrays of ${this.name} hold ${this.#maxInstances} instances, not ${count}. Draw them in several batches.`,
      );
    };
    check(instances ?? 1);
    // A plan stops at the instances that the caller gives beside indirect arguments.
    if (!indirect || (this.#plan && instances !== undefined)) return;
    const source = asArguments(indirect, indices ? 5 : 4);
    checkCounts(frame, source, (vertices, real) => check(vertices && real));
  }

  /** @param {Frame} frame @param {Plan} plan @param {api.Draw} draw */
  #drawPlan(frame, plan, draw) {
    if (!draw.capture) frame.requireTargets();
    const inputs = this.#kernels.get("vertex")?.current.stages.compute.inputs ?? [];
    for (const { step, values, buffers, fill, workgroups } of follow(frame, plan, inputs, draw)) {
      if ("dispatch" in step) {
        const groups = values.of(step.workgroups);
        const call = { ...NO_CALL, groups, plan: fill };
        this.#compute(frame, step.dispatch, call, workgroups ?? [groups, 1, 1]);
      } else if (frame.targets) {
        if (
          draw.topology?.startsWith("patch") &&
          !this.#kernels.has("hull") &&
          !this.#kernels.has("geometry")
        ) {
          throw new TypeError("Patches with no hull shader can be captured, but not drawn.");
        }
        const targets = this.#targets(frame);
        const topology = DRAWN[values.of(step.corners)];
        const chosen = this.#select(targets, draw.state);
        const variant = this.#variant(chosen, targets, this.#layout(), draw.state, topology);
        const [layer, viewport] = [values.of("layer"), values.of("viewport")];
        const call = { ...NO_CALL, layer, layers: targets.layers, viewport, plan: fill };
        const pass = this.#beginDraw(frame, targets, variant, call);
        if (step.draw === "plain") pass.drawIndirect(buffers.arguments.buffer, 0);
        else {
          setIndexBuffer(frame, pass, buffers.lists.buffer, "uint32", 0);
          pass.drawIndexedIndirect(buffers.arguments.buffer, 0);
        }
        this.#endDraw(frame, variant);
      }
    }
  }
}
