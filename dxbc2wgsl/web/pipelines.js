// Describes pipelines and keeps them, for all the programs of a device.
/** @import { Stage } from "./manifest.js" */
/** @import { Formats, RenderState } from "./types.js" */
/** @import { Context } from "./context.js" */
import { coreOnlyState } from "./compatibility.js";
import { checkKeys, keys, unknownName } from "./errors.js";
import { featuresOfState, interStageVariables, targetState } from "./needs.js";
import { DEPTH, STENCIL } from "./targets.js";

const TOPOLOGIES = keys("point-list line-list line-strip triangle-list triangle-strip");
const STATE_KEYS = keys(
  "primitive depthStencil multisample targets blendConstant stencilReference wireframe",
);
const PRIMITIVE_KEYS = keys("frontFace cullMode unclippedDepth");
const MULTISAMPLE_KEYS = keys("mask alphaToCoverageEnabled");
const TARGET_KEYS = keys("blend writeMask");
const DEPTH_KEYS = keys(
  "depthWriteEnabled depthCompare stencilFront stencilBack stencilReadMask stencilWriteMask depthBias depthBiasSlopeScale depthBiasClamp",
);

/**
 * Drops the keys whose value is undefined, so that they override nothing.
 * @template {object} T @param {T | undefined} object
 */
function defined(object) {
  const entries = Object.entries(object ?? {}).filter(([, value]) => value !== undefined);
  return /** @type {T} */ (Object.fromEntries(entries));
}

/**
 * Merges render state: the caller's overrides the engine's, which overrides Direct3D's defaults.
 * @param {RenderState} stored @param {RenderState} given @returns {RenderState}
 */
export function mergeState(stored, given) {
  checkKeys("The state", given, STATE_KEYS);
  checkKeys("primitive", given.primitive ?? {}, PRIMITIVE_KEYS);
  checkKeys("depthStencil", given.depthStencil ?? {}, DEPTH_KEYS);
  checkKeys("multisample", given.multisample ?? {}, MULTISAMPLE_KEYS);
  for (const each of given.targets ?? []) checkKeys("A target", each, TARGET_KEYS);
  return {
    ...stored,
    ...defined(given),
    primitive: {
      frontFace: "cw",
      cullMode: "back",
      ...stored.primitive,
      ...defined(given.primitive),
    },
    depthStencil: {
      depthWriteEnabled: true,
      depthCompare: "less",
      ...stored.depthStencil,
      ...defined(given.depthStencil),
    },
    multisample: { ...stored.multisample, ...defined(given.multisample) },
  };
}

/**
 * All of a render pipeline but its modules and layout.
 * @param {Stage | undefined} fragment
 * @param {Formats} formats
 * @param {RenderState} state
 * @param {string} topology
 * @param {GPUIndexFormat | undefined} indexFormat
 */
export function fixedState(
  fragment,
  { colors = [], depth, samples = 1 },
  state,
  topology,
  indexFormat,
) {
  if (!TOPOLOGIES.has(topology))
    throw unknownName("This program cannot draw", topology, TOPOLOGIES);
  const hasTriangles = topology.startsWith("triangle");
  if (state.wireframe && hasTriangles) {
    throw new Error(
      "WebGPU has no wireframe fill. Draw lines, or give the state {wireframe: false}.",
    );
  }
  if (depth === "stencil8" && fragment?.builtins.includes("frag_depth")) {
    throw new TypeError("This shader writes SV_Depth, so its pass cannot have stencil alone.");
  }
  /** @type {(GPUColorTargetState | null)[]} */
  const targets = Array.from(colors, (format, slot) => {
    if (!format) return null;
    const output = fragment?.outputs.find((each) => each.location === slot);
    if (!output) return { format, writeMask: 0 };
    const type = format.endsWith("uint") ? "u32" : format.endsWith("sint") ? "i32" : "f32";
    if (type !== output.type) {
      throw new TypeError(
        `Target ${slot} is written as ${output.type}, and is ${format}. Give its format in the build's target_types option.`,
      );
    }
    const { blend, writeMask = 15 } = targetState(state, slot);
    const blends = blend && type === "f32" && writeMask !== 0;
    return { format, writeMask: writeMask & 15, ...(blends && fittedBlend(blend)) };
  });
  // WebGPU rejects state that cannot apply, where Direct3D ignores it.
  const applies = (/** @type {[string, unknown]} */ [key]) =>
    key.startsWith("stencil")
      ? depth?.includes("stencil")
      : depth?.includes("depth") && (hasTriangles || !key.startsWith("depthBias"));
  const writesCoverage = fragment?.hostNotes.some((each) => each.code === "alpha-to-coverage");
  const hasAlpha = Boolean(targets[0]) && fragment?.outputs.some((each) => each.location === 0);
  const mayCover = samples > 1 && !writesCoverage && hasAlpha;
  const stripIndexFormat = topology.endsWith("strip") ? indexFormat : undefined;
  return {
    targets,
    primitive: {
      ...state.primitive,
      topology: /** @type {GPUPrimitiveTopology} */ (topology),
      ...(stripIndexFormat && { stripIndexFormat }),
    },
    multisample: {
      ...state.multisample,
      count: samples,
      ...(!mayCover && { alphaToCoverageEnabled: false }),
    },
    ...(depth && {
      depthStencil: /** @type {GPUDepthStencilState} */ ({
        ...Object.fromEntries(Object.entries(state.depthStencil ?? {}).filter(applies)),
        format: depth,
      }),
    }),
  };
}

/** @typedef {ReturnType<typeof fixedState>} FixedState */

/** Leaves out a blend that only replaces, since some formats take none. @param {GPUBlendState} blend */
function fittedBlend({ color, alpha }) {
  // Direct3D ignores the factors of min and max, and WebGPU insists that they are one.
  /** @param {GPUBlendComponent} component @returns {GPUBlendComponent} */
  const fitted = ({ operation = "add", srcFactor = "one", dstFactor = "zero" }) =>
    operation === "min" || operation === "max"
      ? { operation, srcFactor: "one", dstFactor: "one" }
      : { operation, srcFactor, dstFactor };
  const blend = { color: fitted(color), alpha: fitted(alpha) };
  const replaces = Object.values(blend).every(
    (each) => each.operation === "add" && each.srcFactor === "one" && each.dstFactor === "zero",
  );
  return replaces ? {} : { blend };
}

/** The aspects of the depth attachment that a pipeline may write. */
export function aspectsWritten(/** @type {FixedState} */ { depthStencil }) {
  const { depthWriteEnabled, stencilFront, stencilBack, stencilWriteMask } = depthStencil ?? {};
  const operations = [stencilFront, stencilBack].flatMap((face) => [
    face?.failOp,
    face?.depthFailOp,
    face?.passOp,
  ]);
  const writesStencil = stencilWriteMask !== 0 && operations.some((op) => op && op !== "keep");
  return (depthWriteEnabled ? DEPTH : 0) | (writesStencil ? STENCIL : 0);
}

/**
 * What keeps a device from making this pipeline. WebGPU would say so only by dropping the submit.
 * @param {Context} context @param {{vertex: Stage, fragment?: Stage}} stages @param {FixedState} fixed
 */
function* obstacles({ device, isCompatibilityMode }, { vertex, fragment }, fixed) {
  const { targets, primitive, multisample } = fixed;
  const features = featuresOfState(fixed);
  if (targets.some((each) => each?.blend && each.format.endsWith("32float"))) {
    features.push("float32-blendable");
  }
  for (const name of features) if (!device.features.has(name)) yield `needs the feature ${name}`;
  if (features.includes("dual-source-blending")) {
    if (!fragment?.outputs.some((each) => each.blendSource === 1)) {
      yield "blends with a second source, which its pixel shader was not built to write";
    }
    if (targets.length > 1) yield "blends with a second source, and so takes only one target";
  }
  const format = targets[0]?.format ?? "";
  const isBlendable = !format.endsWith("32float") || device.features.has("float32-blendable");
  const hasAlpha = /^(rgba|bgra|rgb10a2)(?!.*int$)/.test(format) && isBlendable;
  if (multisample.alphaToCoverageEnabled && !hasAlpha) {
    yield `has alphaToCoverageEnabled, which WebGPU cannot do on ${format}`;
  }
  // A point's size takes the place of one variable.
  const variables = interStageVariables(vertex) + Number(primitive.topology === "point-list");
  const most = device.limits.maxInterStageShaderVariables;
  if (variables > most) {
    yield `needs maxInterStageShaderVariables of ${variables} for a ${primitive.topology} (the device has ${most})`;
  }
  if (!isCompatibilityMode) return;
  for (const what of coreOnlyState(fixed)) yield `has ${what}, which compatibility mode lacks`;
}

/**
 * A pipeline that is created on first use, or asynchronously ahead of it by `prepare`.
 * @template T
 */
export class Pipeline {
  /** @type {T | undefined} */
  #made;
  /** @type {Promise<T> | undefined} */
  #making;

  /** @param {() => T} make @param {() => Promise<T>} makeAhead */
  constructor(make, makeAhead) {
    this.make = make;
    this.makeAhead = makeAhead;
  }

  get() {
    this.#made ??= this.make();
    return this.#made;
  }

  async prepare() {
    if (this.#made) return this.#made;
    this.#making ??= this.makeAhead();
    const made = await this.#making;
    this.#made ??= made;
    return this.#made;
  }
}

/** @param {Context} context @param {string} label @param {GPUPipelineLayout} layout @param {Stage} stage */
export function computePipeline(context, label, layout, { module, entryPoint }) {
  const { device } = context;
  const descriptor = { label, layout, compute: { module, entryPoint } };
  return context.once(
    ["compute", entryPoint],
    () =>
      new Pipeline(
        () => device.createComputePipeline(descriptor),
        () => device.createComputePipelineAsync(descriptor),
      ),
    [module, layout],
  );
}

/** A fragment stage that does nothing, since WebGPU requires one in a pass with colour targets. */
function emptyFragment(/** @type {Context} */ context) {
  const make = () => context.device.createShaderModule({ code: "@fragment fn main() {}" });
  return { module: context.once(["empty fragment"], make), entryPoint: "main" };
}

/**
 * @param {Context} context @param {string} label @param {GPUPipelineLayout} layout
 * @param {{vertex: Stage, fragment?: Stage}} stages
 * @param {GPUVertexBufferLayout[]} buffers @param {FixedState} fixed
 */
export function renderPipeline(context, label, layout, stages, buffers, fixed) {
  const { device } = context;
  const { targets, ...rest } = fixed;
  const problems = [...obstacles(context, stages, fixed)];
  if (problems.length) throw new Error(`This draw of ${label} ${problems.join(", and ")}.`);
  const { vertex } = stages;
  const fragment = stages.fragment ?? (targets.some(Boolean) ? emptyFragment(context) : undefined);
  /** @type {GPURenderPipelineDescriptor} */
  const descriptor = {
    label,
    layout,
    vertex: { module: vertex.module, entryPoint: vertex.entryPoint, buffers },
    ...(fragment && {
      fragment: { module: fragment.module, entryPoint: fragment.entryPoint, targets },
    }),
    ...rest,
  };
  return context.once(
    ["render", buffers, fixed],
    () =>
      new Pipeline(
        () => device.createRenderPipeline(descriptor),
        () => device.createRenderPipelineAsync(descriptor),
      ),
    [vertex.module, (fragment ?? vertex).module, layout],
  );
}
