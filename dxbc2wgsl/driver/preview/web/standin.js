// A vertex shader for pixel shaders that no file pairs with one. It draws a square, and gives
// every register the same smooth values, or others for each if the draw's first instance is a seed.

export const STAND_IN = "(stand-in vertex shader)";
const MODULE = "modules/stand-in.wgsl";
const REGISTERS = Array.from({ length: 32 }, (_, register) => register);
// It has more outputs than a device allows. Pairing keeps only those that are read.
const CODE = `struct Output {
  @builtin(position) position: vec4f,
${REGISTERS.map((at) => `  @location(${at}) o${at}: vec4f,\n`).join("")}}

fn value(uv: vec2f, seed: u32, slot: u32) -> vec4f {
  let random = fract(f32(seed * 37 + slot) * vec4f(0.618, 0.414, 0.732, 0.236));
  let usual = vec4f(uv.x, 1 - uv.y, 0.5, 1);
  return select(usual, usual * random.wzxy + random - 0.25, seed != 0);
}

@vertex
fn main(@builtin(vertex_index) corner: u32, @builtin(instance_index) seed: u32) -> Output {
  let uv = vec2f(f32(corner >> 1), f32(corner & 1));
  return Output(vec4f((uv - 0.5) * 1.8, 0.5, 1)${REGISTERS.map((at) => `, value(uv, seed, ${at})`).join("")});
}
`;

export async function readText(/** @type {URL | string} */ url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot load ${url}: status ${response.status}.`);
  return response.text();
}

/** A `read` for `loadBundle`, which adds the stand-in to the bundle. */
export async function withStandIn(/** @type {URL} */ url) {
  if (url.pathname.endsWith(MODULE)) return CODE;
  const text = await readText(url);
  if (!url.pathname.endsWith("/bundle.json")) return text;
  const manifest = JSON.parse(text);
  const outputs = REGISTERS.map((at) => ({ register: at, location: at, type: "f32" }));
  const facts = {
    prefix: "vs:",
    inputs: [],
    outputs,
    builtins: ["vertex_index"],
    hostValues: [],
    hostNotes: [],
  };
  const vertex = {
    module: MODULE,
    entryPoint: "main",
    interface: manifest.interfaces.push(facts) - 1,
    bindings: [],
  };
  manifest.programs[STAND_IN] = { stages: { vertex }, features: [], limits: {} };
  return JSON.stringify(manifest);
}
