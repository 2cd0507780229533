// How a shader is best shown: which engine's constants it takes, on what shape, and in which pass.
/** @import { Bundle, Description, Variant } from "../shaders/runtime/types.js" */
import { tagOf } from "../shaders/runtime/catalog.js";

/**
 * @typedef {object} Look
 * @property {string} name of the program
 * @property {string} shape
 * @property {number} target the output that is shown
 * @property {boolean} isBold whether more is made up than a plain picture needs
 * @property {number} [seed] for the random numbers in buffers whose constants have no names
 */

export const SHAPES = ["sphere", "quad", "text", "sky", "screen"];
const MOST_PASSES = 4;
const SEEDS = Array.from({ length: 24 }, (_, at) => at + 1);
// What a lit object has in a plain scene. A pass that knows none of these ignores them.
const USUAL_KEYWORDS = [
  "DIRECTIONAL",
  "LIGHTPROBE_SH",
  "LIGHTMAP_OFF",
  "DYNAMICLIGHTMAP_OFF",
  "DIRLIGHTMAP_OFF",
  "SHADOWS_OFF",
  "_SUNDISK_HIGH_QUALITY",
  "ShaderIndex=12", // in XNA's stock effects, lit and textured
];

function namesOf(/** @type {Description} */ { bindings }) {
  return bindings.flatMap((each) => [each.name ?? "", ...each.members.map(({ name }) => name)]);
}

// The matrices by which each engine's module places a shape.
const CAMERAS = {
  unity: /^(unity_MatrixVP|glstate_matrix_)/,
  bgfx: /^u_(modelViewProj|viewProj|proj)$/,
  xna: /^(WorldViewProj(ection)?|(View)?Projection)$/,
};

/** The module that knows a shader's constants, going by their names, and whether it has a camera. @param {Description} shader */
export function engineOf(shader) {
  const names = namesOf(shader);
  const [placing] =
    Object.entries(CAMERAS).find(([, each]) => names.some((name) => each.test(name))) ?? [];
  const isUnity =
    shader.renderState.reversedDepth || names.some((each) => each.startsWith("unity_"));
  return { engine: placing ?? (isUnity ? "unity" : undefined), hasCamera: Boolean(placing) };
}

/** Why there is nothing to draw, if there is not. @param {Description} shader @param {Record<string, unknown>} stages */
export function obstacleOf({ outputs, renderState }, stages) {
  if (stages.compute) return "A compute shader draws nothing.";
  if (!stages.pixel) return "There is no pixel shader, so no colour is written.";
  const masks = outputs.map(({ location }) => {
    const { targets = [] } = renderState;
    return (targets[location] ?? targets.at(-1))?.writeMask ?? 15;
  });
  if (!masks.some((mask) => mask & 7))
    return "This pass writes no colour, only depth, stencil or alpha.";
  if (outputs.every((each) => each.type !== "f32"))
    return "This pass writes integers, and no colour.";
  return undefined;
}

/** The likeliest first. @param {Description} shader */
function shapesOf(shader) {
  const names = namesOf(shader);
  const hint = tagOf(shader.tags, "PreviewType")?.toLowerCase();
  const reads = (/** @type {RegExp} */ pattern) =>
    shader.inputs.some((each) => pattern.test(each.semantic));
  const isPlaced = shader.bindings.some((each) => each.members.some(({ rows }) => rows > 1));
  if (hint === "skybox" || tagOf(shader.tags, "Queue") === "Background") return ["sky", "sphere"];
  if (names.includes("_GradientScale")) return ["text"];
  if (!shader.inputs.length || names.includes("MatrixTransform")) return ["screen"];
  if (hint === "plane") return ["quad", "screen"];
  // A pass that tests no depth and reads no normal is usually a post-process.
  const isOverlay = shader.renderState.depthStencil?.depthCompare === "always" && !reads(/normal/i);
  return isOverlay || !isPlaced ? ["screen", "sphere"] : ["sphere", "quad"];
}

/** One variant of each pass, with the pass that a camera draws first. @param {Bundle} shaders @param {string} shader */
export function passesOf(shaders, shader) {
  const variants = shaders.variants.get(shader) ?? [];
  /** @type {Map<string, Variant>} */
  const passes = new Map(variants.map((each) => [`${each.subshader}/${each.pass}`, each]));
  const named = (/** @type {Partial<Variant>} */ { subshader, pass }) =>
    shaders.variant({ shader, subshader, pass, keywords: USUAL_KEYWORDS });
  return [...new Set([{}, ...passes.values()].map(named))];
}

/** For one program, in the order in which to try them. @param {Description} shader @returns {Look[]} */
export function looksOf(shader) {
  const { name } = shader;
  const [shapes, [first = 0, ...others]] = [shapesOf(shader), targetsOf(shader)];
  const looks = [false, true].flatMap((isBold) => [
    ...shapes.map((shape) => ({ name, shape, target: first, isBold })),
    ...others.map((target) => ({ name, shape: shapes[0], target, isBold })),
  ]);
  const isUnnamed = shader.bindings.some((e) => e.kind === "constant-buffer" && !e.members.length);
  const seeds = isUnnamed ? SEEDS : [];
  return [...looks, ...seeds.map((seed) => ({ ...looks[0], isBold: true, seed }))];
}

/** Those that can be shown as a colour. */
export function targetsOf(/** @type {Description} */ { outputs }) {
  return outputs.filter((each) => each.type === "f32").map((each) => each.location);
}

/** For a whole shader. @param {Bundle} shaders @param {string} shader @param {(name: string) => boolean} isDrawable */
export function looksOfShader(shaders, shader, isDrawable) {
  const passes = passesOf(shaders, shader).filter(isDrawable).slice(0, MOST_PASSES);
  return passes.flatMap((name) => looksOf(shaders.describe(name)));
}
