// Describes pipelines and keeps them, for all the programs of a device.
/** @import { Stage } from "./manifest.js" */
/** @import { Formats, RenderState } from "./types.js" */
/** @import { Context } from "./context.js" */
import { idOf } from "./cache.js";
import { checkKeys, keys, unknownName } from "./errors.js";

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

/** Direct3D's defaults, then the engine's state, then the caller's. @param {RenderState} stored @param {RenderState} given @returns {RenderState} */
export function mergeState(stored, given) {
  checkKeys("The state", given, STATE_KEYS);
  checkKeys("primitive", given.primitive ?? {}, PRIMITIVE_KEYS);
  checkKeys("depthStencil", given.depthStencil ?? {}, DEPTH_KEYS);
  checkKeys("multisample", given.multisample ?? {}, MULTISAMPLE_KEYS);
  for (const each of given.targets ?? []) checkKeys("A target", each, TARGET_KEYS);
  return {
    ...stored,
    ...given,
    primitive: { frontFace: "cw", cullMode: "back", ...stored.primitive, ...given.primitive },
    depthStencil: {
      depthWriteEnabled: true,
      depthCompare: "less",
      ...stored.depthStencil,
      ...given.depthStencil,
    },
    multisample: { ...stored.multisample, ...given.multisample },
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
  if (colors.some(Boolean) && !fragment)
    throw new Error("This program has no pixel shader, so its pass can have only depth.");
  const targets = colors.map((format, slot) => {
    if (!format) return null;
    const output = fragment?.outputs.find((each) => each.location === slot);
    if (!output) return { format, writeMask: 0 };
    const type = format.endsWith("uint") ? "u32" : format.endsWith("sint") ? "i32" : "f32";
    if (type !== output.type) {
      throw new TypeError(
        `Target ${slot} is written as ${output.type}, and is ${format}. Give its format in the build's target_types option.`,
      );
    }
    const { blend, writeMask = 15 } = state.targets?.[slot] ?? state.targets?.at(-1) ?? {};
    return { format, writeMask, ...(blend && type === "f32" && { blend }) };
  });
  // WebGPU rejects state that cannot apply, where Direct3D ignores it.
  const applies = (/** @type {[string, unknown]} */ [key]) =>
    key.startsWith("stencil")
      ? depth?.includes("stencil")
      : depth?.includes("depth") && (hasTriangles || !key.startsWith("depthBias"));
  const writesCoverage = fragment?.hostNotes.some((each) => each.code === "alpha-to-coverage");
  const mayCover = samples > 1 && !writesCoverage && Boolean(targets[0]);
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
      depthStencil: {
        ...Object.fromEntries(Object.entries(state.depthStencil ?? {}).filter(applies)),
        format: depth,
      },
    }),
  };
}

/**
 * A pipeline that is made when it is first wanted, or ahead of that.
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
    ["compute", idOf(layout), idOf(module), entryPoint],
    () =>
      new Pipeline(
        () => device.createComputePipeline(descriptor),
        () => device.createComputePipelineAsync(descriptor),
      ),
  );
}

/**
 * @param {Context} context @param {string} label @param {GPUPipelineLayout} layout
 * @param {{vertex: Stage, fragment?: Stage}} stages
 * @param {GPUVertexBufferLayout[]} buffers @param {ReturnType<typeof fixedState>} fixed
 */
export function renderPipeline(context, label, layout, { vertex, fragment }, buffers, fixed) {
  const { device } = context;
  const { targets, ...rest } = fixed;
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
    [
      "render",
      idOf(layout),
      idOf(vertex.module),
      fragment && idOf(fragment.module),
      buffers,
      fixed,
    ],
    () =>
      new Pipeline(
        () => device.createRenderPipeline(descriptor),
        () => device.createRenderPipelineAsync(descriptor),
      ),
  );
}
