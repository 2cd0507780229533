// What WebGPU's compatibility mode, used on older phones, lacks apart from its lower limits.
/** @import { Binding, Interface } from "./manifest.js" */

export const CORE = "core-features-and-limits";

export function isCompatibilityMode(/** @type {GPUAdapter | GPUDevice} */ { features, limits }) {
  // A browser from before this mode lacks the feature too, but it also lacks this limit.
  return !features.has(CORE) && limits.maxStorageBuffersInVertexStage !== undefined;
}

/** What a stage uses that only core WebGPU has. @param {Interface} stage @param {Binding[]} bindings */
export function* coreOnlyCode({ inputs, outputs, builtins, hasFineDerivatives }, bindings) {
  if (hasFineDerivatives) yield "fine derivatives";
  for (const { interpolation } of [...inputs, ...outputs]) {
    if (interpolation?.includes("linear")) yield "noperspective interpolation";
    if (interpolation?.includes("sample")) yield "interpolation for each sample";
  }
  if (builtins.includes("sample_index")) yield "SV_SampleIndex";
  if (builtins.includes("sample_mask")) yield "SV_Coverage";
  for (const { layout } of bindings) {
    const { texture, storageTexture } = layout;
    if (texture?.viewDimension === "cube-array") yield "an array of cubes";
    if (texture?.multisampled && texture.sampleType?.endsWith("int")) {
      yield "a multisampled texture of integers";
    }
    if (storageTexture?.format.startsWith("rg32")) yield `a UAV of ${storageTexture.format}`;
  }
}

/**
 * What a pipeline's state uses that only core WebGPU has.
 * @param {{depthStencil?: {depthBiasClamp?: number},
 *   targets: readonly (Omit<GPUColorTargetState, "format"> | null | undefined)[]}} state
 */
export function* coreOnlyState({ depthStencil, targets }) {
  if (depthStencil?.depthBiasClamp) yield "a depthBiasClamp";
  const states = targets.flatMap((each) =>
    each ? JSON.stringify([each.blend, each.writeMask ?? 15]) : [],
  );
  if (new Set(states).size > 1) yield "targets that differ in blend or writeMask";
}

/**
 * Adapts a module's text to compatibility mode, keeping its line numbers.
 * @param {string} path @param {string} code
 */
export function adapted(path, code) {
  // Early manifests of version 1 do not say which modules use fine derivatives.
  const [fine] = /\b(dpdx|dpdy|fwidth)Fine(?=\()/.exec(code) ?? [];
  if (fine) throw new Error(`${path} calls ${fine}, which compatibility mode lacks.`);
  // This mode cannot promise that a flat value comes from the first vertex, and has to be told so.
  return code.replaceAll("@interpolate(flat)", "@interpolate(flat, either)");
}
