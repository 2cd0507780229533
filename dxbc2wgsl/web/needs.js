// What to ask of an adapter, and what a program needs of a device.
/** @import { Binding, Interface, Manifest } from "./manifest.js" */
/** @import { RenderState } from "./types.js" */
import { CORE, coreOnlyCode, coreOnlyState, isCompatibilityMode } from "./compatibility.js";

/** Direct3D 11 has all of these, so any texture, state or draw of the caller's may need one. */
const DIRECT3D_FEATURES = [
  CORE,
  "bgra8unorm-storage",
  "clip-distances",
  "depth-clip-control",
  "depth32float-stencil8",
  "dual-source-blending",
  "float32-blendable",
  "float32-filterable",
  "indirect-first-instance",
  "primitive-index",
  "rg11b10ufloat-renderable",
  "texture-compression-bc",
  "texture-compression-bc-sliced-3d",
  "texture-formats-tier1",
  "texture-formats-tier2",
];

/** @param {GPUAdapter | GPUDevice} on @param {string} name */
function limitOf(on, name) {
  return /** @type {number | undefined} */ (Reflect.get(on.limits, name));
}

/**
 * @param {GPUAdapter} adapter @param {string[]} features those of the bundle's programs
 * @param {GPUDeviceDescriptor} descriptor the caller's @returns {GPUDeviceDescriptor}
 */
export function deviceDescriptor(adapter, features, descriptor) {
  const offered = /** @type {GPUFeatureName[]} */ (
    [...DIRECT3D_FEATURES, ...features].filter((name) => adapter.features.has(name))
  );
  const requiredLimits = { ...descriptor.requiredLimits };
  for (const name in adapter.limits) {
    const most = name.startsWith("max") && limitOf(adapter, name);
    if (most) requiredLimits[name] = Math.max(most, requiredLimits[name] ?? 0);
  }
  const requiredFeatures = [...new Set([...offered, ...(descriptor.requiredFeatures ?? [])])];
  return { ...descriptor, requiredFeatures, requiredLimits };
}

/** @param {Pick<RenderState, "primitive"> & {targets?: readonly ({blend?: GPUBlendState} | null)[]}} state */
export function featuresOfState({ primitive, targets = [] }) {
  const factors = targets
    .flatMap((each) => (each?.blend ? [each.blend.color, each.blend.alpha] : []))
    .flatMap((each) => [each.srcFactor, each.dstFactor]);
  return [
    ...(primitive?.unclippedDepth ? ["depth-clip-control"] : []),
    ...(factors.some((each) => each?.includes("src1")) ? ["dual-source-blending"] : []),
  ];
}

/** Counts the inter-stage variables that a vertex stage writes. */
export function interStageVariables(/** @type {Interface} */ { outputs, builtins }) {
  return locationsOf(outputs) + Number(builtins.includes("clip_distances"));
}

function locationsOf(/** @type {Interface["inputs"]} */ attributes) {
  return new Set(attributes.map((each) => each.location)).size;
}

/**
 * Yields what a stage needs of the limits that are lower in compatibility mode. A manifest lists
 * only needs above core WebGPU's limits, so these are worked out from the reflection.
 * @param {string} kind @param {Interface} stage @param {Binding[]} bindings
 * @returns {Generator<[string, number]>}
 */
function* compatibilityLimits(kind, stage, bindings) {
  const { inputs, outputs, builtins, workgroupSize } = stage;
  const count = (/** @type {RegExp} */ names) => builtins.filter((each) => names.test(each)).length;
  const storageBuffers = bindings.filter((each) => each.layout.buffer?.type?.endsWith("storage"));
  const storageTextures = bindings.filter((each) => each.layout.storageTexture);
  const where = { vertex: "InVertexStage", fragment: "InFragmentStage" }[kind] ?? "PerShaderStage";
  yield [`maxStorageBuffers${where}`, storageBuffers.length];
  yield [`maxStorageTextures${where}`, storageTextures.length];
  for (const { layout, size } of bindings) {
    if (layout.buffer?.type === "uniform") yield ["maxUniformBufferBindingSize", size ?? 0];
  }
  if (kind === "vertex") {
    yield ["maxVertexAttributes", locationsOf(inputs) + count(/^(vertex|instance)_index$/)];
    yield ["maxInterStageShaderVariables", interStageVariables(stage)];
  } else if (kind === "fragment") {
    const others = count(/^(front_facing|primitive_index)$/);
    yield ["maxInterStageShaderVariables", locationsOf(inputs) + others];
    for (const { location } of inputs) yield ["maxInterStageShaderVariables", location + 1];
    for (const { location } of outputs) yield ["maxColorAttachments", location + 1];
  } else if (workgroupSize) {
    const [x, y, z] = workgroupSize;
    yield ["maxComputeWorkgroupSizeX", x];
    yield ["maxComputeWorkgroupSizeY", y];
    yield ["maxComputeInvocationsPerWorkgroup", x * y * z];
  }
}

/**
 * What a program needs and an adapter or a device lacks.
 * @param {Manifest} manifest @param {string} name @param {GPUAdapter | GPUDevice} on
 */
export function shortfall(manifest, name, on) {
  const program = manifest.programs[name];
  const state = manifest.renderStates[program.renderState ?? -1] ?? {};
  const features = new Set([...program.features, ...featuresOfState(state)]);
  const limits = { ...program.limits };
  const coreOnly = new Set();
  if (isCompatibilityMode(on)) {
    const passes = Object.values(program.compute ?? {}).map(
      (entry) => /** @type {const} */ (["compute", entry]),
    );
    for (const [kind, entry] of [...Object.entries(program.stages), ...passes]) {
      const stage = manifest.interfaces[entry.interface];
      const bindings = entry.bindings.map((index) => manifest.bindings[index]);
      for (const [limit, value] of compatibilityLimits(kind, stage, bindings)) {
        limits[limit] = Math.max(limits[limit] ?? 0, value);
      }
      for (const what of coreOnlyCode(stage, bindings)) coreOnly.add(what);
      if (kind !== "fragment") continue;
      const targets = stage.outputs.map(({ location }) => targetState(state, location));
      for (const what of coreOnlyState({ ...state, targets })) coreOnly.add(what);
    }
  } else features.delete(CORE);
  return [
    ...[...features].filter((each) => !on.features.has(each)).map((each) => `the feature ${each}`),
    ...[...coreOnly].map((what) => `the feature ${CORE}, for ${what}`),
    ...Object.entries(limits)
      .filter(([limit, value]) => value > (limitOf(on, limit) ?? value))
      .map(([limit, value]) => `${limit} of ${value} (it has ${limitOf(on, limit)})`),
  ];
}

/** The last target's state stands for every target after it. @param {RenderState} state @param {number} slot */
export function targetState({ targets }, slot) {
  return targets?.[slot] ?? targets?.at(-1) ?? {};
}
