// A shot is all that decides one picture. This draws it, and writes the JavaScript that does the same.
/** @import { Bundle, Program } from "../shaders/runtime/types.js" */
/** @import { Scene } from "../shaders/runtime/engines.js" */
/** @import { Look } from "./looks.js" */
/** @import { Studio } from "./studio.js" */
import * as bgfx from "../shaders/runtime/bgfx.js";
import { beginFrame } from "../shaders/runtime/index.js";
import { product, scaling } from "../shaders/runtime/space.js";
import * as unity from "../shaders/runtime/unity.js";
import * as xna from "../shaders/runtime/xna.js";
import { guessedMaterial } from "./guesses.js";
import { engineOf } from "./looks.js";
import { STAND_IN } from "./standin.js";

/** @type {Record<string, unknown>} */
const ENGINES = { unity, xna, bgfx };

/**
 * What the user has changed. A texture is a file.
 * @typedef {{constants: Map<string, number[]>, textures: Map<string, File>, time: number, turn: number}} Edits
 */

/** @returns {Edits} */
export function noEdits() {
  return { constants: new Map(), textures: new Map(), time: 1, turn: 0 };
}

/** @type {Record<string, Omit<Scene["camera"], "size">>} */
const CAMERAS = {
  sphere: { position: [0, 0.4, -2.2], fov: 30 },
  quad: { position: [0, 0, -2.2], fov: 30 },
  text: { position: [0, 0, -2], fov: 30 },
  sky: { position: [0, 0, 0], target: [-1, 0.45, -1], fov: 90, near: 0.1 },
  screen: { position: [0, 0, -1], height: 2 },
};

/** @param {number} degrees about the vertical */
function turned(degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map(
    (each) => +each((degrees * Math.PI) / 180).toFixed(4),
  );
  return [cos, 0, -sin, 0, 0, 1, 0, 0, sin, 0, cos, 0, 0, 0, 0, 1];
}

export class Shot {
  /**
   * @param {Bundle} shaders @param {Look} look @param {{size: number, isLone: boolean, hasLoop: boolean, topology?: string}} more
   * @param {Edits} edits
   */
  constructor(shaders, look, { size, isLone, hasLoop, topology }, edits = noEdits()) {
    const shader = shaders.describe(look.name);
    this.wanted = isLone ? { vertex: STAND_IN, fragment: look.name } : look.name;
    const { engine, hasCamera } = engineOf(shader);
    this.engine = engine;
    this.shape = !hasCamera && look.shape === "sphere" ? "ball" : look.shape;
    this.isBold = look.isBold;
    this.seed = look.isBold ? look.seed : undefined;
    this.hasLoop = hasLoop;
    this.target = look.target;
    this.topology = topology;
    this.files = edits.textures;
    this.build = { reversedDepth: Boolean(shader.renderState.reversedDepth) };
    // XNA's world is right-handed, so it gets the mirror image.
    const z = this.engine === "xna" ? -1 : 1;
    const mirrored = (/** @type {ArrayLike<number>} */ each) => [each[0], each[1], z * each[2]];
    const { position, target = [0, 0, 0], ...lens } = CAMERAS[look.shape];
    /** @type {Scene} */
    this.scene = {
      camera: {
        position: mirrored(position),
        target: mirrored(target),
        size: [size, size],
        ...lens,
      },
      light: { direction: mirrored([0.55, -0.6, 0.58]), color: [0.7, 0.67, 0.62] },
      ambient: { sky: [0.1, 0.14, 0.22], ground: [0.03, 0.03, 0.02] },
      time: edits.time,
    };
    this.matrix = product(scaling(1, 1, z), turned(edits.turn));
    this.material = guessedMaterial(shader, look);
    for (const [name, numbers] of edits.constants) {
      const { type } = shader.properties[name] ?? {};
      if (type === "color") this.material.colors[name] = numbers;
      else if (type && type !== "vector") this.material.floats[name] = numbers[0];
      else this.material.vectors[name] = numbers;
    }
  }

  /**
   * Gives the unset names, as those that were guessed and those that stay 0, and the frame's values.
   * @param {Studio} studio @param {Program} program @param {Record<string, GPUTexture>} images of the files
   */
  async draw(studio, program, images = {}) {
    const pictures = Object.entries(this.material.textures).map(([name, each]) => [
      name,
      typeof each === "string" ? studio.picture(program, each) : each,
    ]);
    program.apply({ ...this.material, textures: { ...Object.fromEntries(pictures), ...images } });
    /** @type {Record<string, unknown>} */
    const values = {};
    if (this.engine) {
      const [module, more] = /** @type {[typeof unity, {}]} */ ([
        ENGINES[this.engine],
        this.engine === "unity" ? this.build : {},
      ]);
      const environment =
        this.engine === "unity" ? studio.picture(program, "surroundings") : undefined;
      Object.assign(
        values,
        module.scene({ ...this.scene, environment }, more),
        module.object(this.matrix, this.scene, more),
      );
    }
    const frame = beginFrame(studio.device).set(values);
    const guesses = studio.guesses(program, frame, this);
    const zeros = program.unset(frame.set(guesses));
    const [pass, mesh] = [
      studio.pass(program, this.target),
      studio.mesh(program, this.shape, this),
    ];
    const colors = pass.colors?.map((each) => each?.format ?? null);
    // The first draw would compile the pipeline too, but hold up the whole page meanwhile.
    await program.prepare({ colors, depth: studio.depth.format }, mesh);
    frame.pass(pass);
    program.draw(frame, mesh);
    await frame.submit();
    return { guessed: Object.keys(guesses), zeros, values: { ...values, ...guesses } };
  }

  /** A module for a page beside index.html that has a canvas. @param {number} size @param {boolean} hasGuesses */
  script(size, hasGuesses) {
    const { engine, wanted, shape, isBold, seed, hasLoop, topology } = this;
    const guessing = { shape, isBold, ...(seed && { seed }), ...(hasLoop && { hasLoop }) };
    const isLone = typeof wanted !== "string";
    const textures = Object.entries(this.material.textures)
      .filter(([name]) => !this.files.has(name))
      .map(([name, each]) => [
        name,
        typeof each === "string" ? `studio.picture(program, ${literal(each)})` : literal(each),
      ]);
    for (const [name, file] of this.files) {
      const blob = `await (await fetch(${literal(encodeURIComponent(file.name))})).blob()`;
      textures.push([name, `await studio.image(program, ${literal(name)}, ${blob})`]);
    }
    const material = Object.entries({ ...this.material, textures: {} })
      .filter(([, values]) => Object.keys(values).length)
      .map(([key, values]) => `${key}: ${literal(values)}`);
    if (textures.length)
      material.push(
        `textures: { ${textures.map(([name, code]) => `${keyOf(name)}: ${code}`).join(", ")} }`,
      );
    const build = engine === "unity" && !this.build.reversedDepth ? `, ${literal(this.build)}` : "";
    const mesh = [
      shape,
      ...(topology || seed ? [{ ...(topology && { topology }), ...(seed && { seed }) }] : []),
    ]
      .map(literal)
      .join(", ");
    const scene = Object.entries(this.scene).map(([key, each]) => `${key}: ${literal(each)}`);
    if (engine === "unity") scene.push('environment: studio.picture(program, "surroundings")');
    const lines = [
      'import { beginFrame, loadBundle } from "./shaders/runtime.js";',
      engine && `import * as ${engine} from "./shaders/runtime/${engine}.js";`,
      isLone && 'import { withStandIn } from "./preview/standin.js";',
      'import { Studio } from "./preview/studio.js";\n',
      `const shaders = await loadBundle("shaders/bundle.json"${isLone ? ", { read: withStandIn }" : ""});`,
      "const device = await shaders.requestDevice(await navigator.gpu.requestAdapter());",
      `const studio = new Studio(device, ${size}); // the mesh, the targets and the test pictures`,
      `const program = await shaders.program(device, ${literal(wanted)});`,
      material.length && `program.apply({ ${material.join(", ")} });`,
      engine && `const scene = {\n${scene.map((each) => `  ${each},\n`).join("")}};`,
      "const frame = beginFrame(device);",
      engine && `frame.set(${engine}.scene(scene${build}));`,
      engine && `frame.set(${engine}.object(${literal(this.matrix)}, scene${build}));`,
      hasGuesses && `frame.set(studio.guesses(program, frame, ${literal(guessing)}));`,
      `frame.pass(studio.pass(program${this.target ? `, ${this.target}` : ""}));`,
      `program.draw(frame, studio.mesh(program, ${mesh}));`,
      "frame.submit();",
      'await studio.show(document.querySelector("canvas"));',
    ];
    return lines.filter(Boolean).join("\n");
  }
}

function keyOf(/** @type {string} */ name) {
  return /^[A-Za-z_]\w*$/.test(name) ? name : literal(name);
}

/** As a person would write it. No name can end a script's element. @param {unknown} value @returns {string} */
function literal(value) {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || !value) return JSON.stringify(value).replaceAll("<", "\\x3c");
  return `{ ${Object.entries(value)
    .map(([key, each]) => `${keyOf(key)}: ${literal(each)}`)
    .join(", ")} }`;
}
