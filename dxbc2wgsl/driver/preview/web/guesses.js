// Makes up what no engine's module knows, from each input's name and type. An unset value gives a
// black picture far more often than a guess gives a misleading one, and the page says what it guessed.
/** @import { Description } from "../shaders/runtime/types.js" */
/** @import { Binding, Member } from "../shaders/runtime/manifest.js" */
import { IDENTITY, scaling } from "../shaders/runtime/space.js";
import { GRADING_STEPS } from "./pictures.js";

const WHITE = [1, 1, 1, 1];

/** The first that matches decides. @param {number} size of the picture @returns {[RegExp, number[]][]} */
function vectors(size) {
  return [
    [/^_Lut_Params$/, [GRADING_STEPS ** -2, 1 / GRADING_STEPS, GRADING_STEPS - 1, 1]],
    [/^unity_ColorSpaceDouble$/, [2, 2, 2, 2]],
    [/^unity_ColorSpaceDielectricSpec$/, [0.22, 0.22, 0.22, 0.78]],
    [/^unity_ColorSpaceLuminance$/, [0.22, 0.71, 0.07, 0]],
    [/texel/i, [1 / size, 1 / size, size, size]],
    [/(screen|source|target|texture|map)size|resolution/i, [size, size, 1 / size, 1 / size]],
    [/viewport|frustum/i, [size, size, 0.1, 10]],
    [/(eye|cam|view).*pos|pos.*(eye|cam)/i, [0, 0, -3, 1]],
    [/light.*dir|dir.*light/i, [0.5, -0.6, 0.6, 0]],
    [/light.*pos|pos.*light/i, [-2, 3, -3, 10]],
    [/emissi|fog|reflect/i, [0, 0, 0, 1]],
    [/ambient/i, [0.15, 0.15, 0.18, 1]],
    [/col(ou?r|$)|diffuse|tint|albedo|rgb/i, [0.9, 0.8, 0.7, 1]],
    [/specular|shin/i, [0.5, 0.5, 0.5, 1]],
    [/light.*(type|count)|num.*light|alpha$|opacity|exposure/i, WHITE],
  ];
}

/**
 * Every matrix is diagonal, so that it means the same whichever side the vector is on.
 * @param {Member} member @param {number} size @param {boolean} isBold @param {string} shape
 */
function numbersFor({ name, rows, scalar }, size, isBold, shape) {
  if (!scalar) return undefined;
  if (rows > 1) {
    const isProjection =
      shape === "ball" && /proj|vp|transform/i.test(name) && !/inv|light|shadow/i.test(name);
    return isProjection ? scaling(1.8, 1.8, 1) : IDENTITY;
  }
  if (scalar === "bool") return undefined;
  const known = vectors(size).find(([pattern]) => pattern.test(name))?.[1];
  return known ?? (isBold && scalar === "float" ? WHITE : undefined);
}

/**
 * Words for a buffer of which nothing is known. Each seed gives other numbers, and the odd ones
 * also have some that are negative or large.
 * @param {number} count @param {number} seed
 */
function randomWords(count, seed) {
  let state = 12345 * seed + count;
  const next = () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
  const wide = () => (next() < 0.15 ? -1 : 1) * 4 ** (4 * next() - 1.5);
  return Float32Array.from({ length: count }, seed % 2 ? wide : () => 0.1 + 3 * next() ** 2);
}

/** The name of a test picture, or one colour. @param {Binding} binding @param {string} shape */
function pictureFor({ name, layout: { texture } }, shape, seed = 0) {
  if (!texture?.sampleType?.endsWith("float")) return undefined;
  if (texture.multisampled) return "multisampled";
  if (texture.viewDimension === "cube") return "surroundings";
  if (texture.viewDimension !== "2d" || /shadow|occlusion|^_LightTexture/i.test(name ?? ""))
    return WHITE;
  if (/normal|bump/i.test(name ?? "")) return [0.5, 0.5, 1, 0.5];
  // Just short of the far plane, if depth is reversed.
  if (/depth/i.test(name ?? "")) return [0.01, 0.01, 0.01, 1];
  if (/grab|background|opaque/i.test(name ?? "")) return "backdrop";
  if (/lut/i.test(name ?? "")) return "grading";
  if (/bloom|grain|dirt/i.test(name ?? "")) return [0, 0, 0, 0];
  if (seed && seed % 4 < 2) return "translucent";
  return { text: "glyphs", quad: "sprite" }[shape] ?? "landscape";
}

/**
 * For what is still unset. `isBold` also makes 1 of every float whose name says nothing.
 * @param {Description} shader @param {string[]} unset
 * @param {{shape: string, isBold: boolean, seed?: number, hasLoop?: boolean}} look @param {number} size
 * @returns {Record<string, string | number[] | number[][] | Float32Array>} a string names a test picture
 */
export function guessedValues({ bindings }, unset, { shape, isBold, seed, hasLoop }, size) {
  /** @type {[string, any][]} */
  const guesses = [];
  for (const binding of bindings) {
    const { name, register, kind, members } = binding;
    for (const member of members) {
      const numbers = numbersFor(member, size, isBold, shape);
      // Every bone gets its matrix, but only the first light its colour.
      const count = member.rows > 1 ? member.elements : 1;
      guesses.push([
        member.name,
        numbers && member.elements ? Array(count).fill(numbers) : numbers,
      ]);
    }
    if (kind === "texture") guesses.push([name ?? `${register}`, pictureFor(binding, shape, seed)]);
    // A float that a loop takes for its count is a billion rounds, which would hang the GPU.
    if (kind !== "constant-buffer" || members.length || hasLoop) continue;
    // Nothing says what is in this buffer. It gets identities, or numbers whose differences are not 0.
    const word = (/** @type {unknown} */ _, /** @type {number} */ at) =>
      isBold ? 0.25 + ((at * 0.618) % 0.75) : IDENTITY[at % 16];
    // Two stages may read different lengths of one buffer, and its name takes only the shorter.
    const alike = bindings.filter((each) => each === binding || (name && each.name === name));
    const length = Math.min(...alike.map((each) => each.fullSize ?? each.size ?? 0)) / 4;
    const words = seed ? randomWords(length, seed) : Float32Array.from({ length }, word);
    guesses.push([name ?? `${register}`, words]);
  }
  return Object.fromEntries(guesses.filter(([name, value]) => value && unset.includes(name)));
}

/**
 * A material with the shader's defaults, but for a picture in its main texture where a flat colour
 * would show nothing. `isBold` fills every plain texture, and lifts what is 0 or black.
 * @param {Description} shader @param {{shape: string, isBold: boolean}} look
 */
export function guessedMaterial({ properties, bindings, inputs, renderState }, { shape, isBold }) {
  /** @type {Record<string, Record<string, any>>} */
  const material = { floats: {}, colors: {}, vectors: {}, textures: {} };
  const isLit = shape === "sphere" && inputs.some((each) => /normal/i.test(each.semantic));
  const constants = new Set(bindings.flatMap((each) => each.members.map(({ name }) => name)));
  for (const name of Object.values(renderState.properties ?? {})) constants.delete(name);
  for (const [name, { type, flags = [], range, default: usual }] of Object.entries(properties)) {
    const binding = bindings.find((each) => each.name === name && each.kind === "texture");
    if (binding) {
      const isMain = flags.includes("MainTexture") || /^_(MainTex|BaseMap)$/.test(name);
      const isCube = binding.layout.texture?.viewDimension === "cube";
      const isWanted =
        isCube || shape === "sky" || (isMain && !isLit) || (isBold && usual !== "bump");
      const picture = isWanted && pictureFor(binding, shape);
      if (picture) material.textures[name] = picture;
    } else if (isBold && constants.has(name) && Array.isArray(usual)) {
      const isEmpty = !usual.slice(0, 3).some(Boolean);
      if (type === "color" && (isEmpty || !usual[3])) material.colors[name] = [0.9, 0.8, 0.7, 1];
      else if (isEmpty && /bright|intens|alpha|opac|scale|size|power|strength|radius/i.test(name)) {
        material.floats[name] = range ? (range[0] + range[1]) / 2 : 1;
      }
    }
  }
  return material;
}
