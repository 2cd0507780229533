// The shapes that shaders are shown on, with a value for whatever semantic a vertex shader reads.
// The world is left-handed, the camera is on -z, and front faces are clockwise.
/** @import { Attribute } from "../shaders/runtime/manifest.js" */
import { ATLAS_TEXELS } from "./pictures.js";

/** @typedef {{position: number[], normal: number[], tangent: number[], uv: number[]}} Vertex */

/** @param {number} u @param {number} v from the bottom @returns {Vertex} */
function onSphere(u, v) {
  const [around, up] = [2 * Math.PI * (u - 0.5), Math.PI * (v - 0.5)];
  const normal = [Math.sin(around) * Math.cos(up), Math.sin(up), -Math.cos(around) * Math.cos(up)];
  const tangent = [Math.cos(around), 0, Math.sin(around)];
  return { position: normal.map((each) => each / 2), normal, tangent, uv: [u, v] };
}

/** @param {number} half of its side @param {number} z @returns {(u: number, v: number) => Vertex} */
function onSquare(half, z) {
  return (u, v) => {
    const position = [half * (2 * u - 1), half * (2 * v - 1), z];
    return { position, normal: [0, 0, -1], tangent: [1, 0, 0], uv: [u, v] };
  };
}

/** @param {(position: number[]) => number[]} move @returns {(u: number, v: number) => Vertex} */
function onMovedSphere(move) {
  return (u, v) => {
    const vertex = onSphere(u, v);
    return { ...vertex, position: move(vertex.position) };
  };
}

/** Each is a grid of so many cells a side. @type {Record<string, [number, (u: number, v: number) => Vertex]>} */
const SURFACES = {
  sphere: [48, onSphere],
  // It lies within clip space, for a shader whose matrices are not known.
  ball: [48, onMovedSphere(([x, y, z]) => [0.9 * x, 0.9 * y, 0.9 * z + 0.5])],
  // Mirroring turns it inside out.
  sky: [64, onMovedSphere(([x, y, z]) => [-2 * x, 2 * y, 2 * z])],
  quad: [16, onSquare(0.5, 0)],
  text: [1, onSquare(0.5, 0)],
  screen: [1, onSquare(1, 0.5)],
};

/** @param {Vertex} vertex @param {Attribute} input @param {string} shape @param {boolean} isBottomUp */
function attributeOf({ position, normal, tangent, uv: [u, up] }, input, shape, isBottomUp) {
  const [semantic, v] = [input.semantic.toUpperCase(), isBottomUp ? up : 1 - up];
  if (input.type !== "f32") return [0, 0, 0, 0];
  if (/POS/.test(semantic) || `${semantic}${input.index}` === "ATTRIBUTE0") return [...position, 1];
  if (/^BI(NORMAL|TANGENT)/.test(semantic)) {
    return [
      normal[1] * tangent[2],
      normal[2] * tangent[0] - normal[0] * tangent[2],
      -normal[1] * tangent[0],
      0,
    ];
  }
  if (/NORMAL/.test(semantic)) return [...normal, 0];
  if (/TANGENT/.test(semantic)) return [...tangent, -1];
  if (/COLOR/.test(semantic)) return [1, 1, 1, 1];
  if (/WEIGHT/.test(semantic)) return [1, 0, 0, 0];
  if (/INDICES/.test(semantic)) return [0, 0, 0, 0];
  if (shape !== "text") return [u, v, 0, 0];
  // TextMeshPro takes a texel's size in the world from the first set's w, or once from the second's y.
  return input.index ? [0, 1 / ATLAS_TEXELS, 0, 0] : [u, v, 0, 1 / ATLAS_TEXELS];
}

/** @param {string} shape @param {readonly Attribute[]} inputs @param {boolean} isBottomUp whether v runs upwards */
export function meshOf(shape, inputs, isBottomUp) {
  const [cells, surface] = SURFACES[shape];
  const [vertices, indices] = /** @type {number[][]} */ ([[], []]);
  for (let row = 0; row <= cells; row++) {
    for (let column = 0; column <= cells; column++) {
      const vertex = surface(column / cells, row / cells);
      for (const input of inputs) vertices.push(...attributeOf(vertex, input, shape, isBottomUp));
      const [below, above] = [row, row + 1].map((each) => each * (cells + 1) + column);
      if (row < cells && column < cells)
        indices.push(below, above, above + 1, below, above + 1, below + 1);
    }
  }
  const formats = { f32: "float32x4", u32: "uint32x4", i32: "sint32x4" };
  const attributes = inputs.map(({ semantic, index, type }) => [semantic + index, formats[type]]);
  return {
    vertices: Float32Array.from(vertices),
    indices: Uint16Array.from(indices),
    attributes: Object.fromEntries(attributes),
  };
}
