// A mesh and some matrices, in Direct3D's habits: left-handed, row vectors, clockwise fronts.

const dot = (a, b) => a.reduce((sum, each, at) => sum + each * b[at], 0);
const cross = (a, b) => [1, 2, 0].map((i) => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);
export const normalize = (a) => a.map((each) => each / Math.hypot(...a));

export function multiply(a, b) {
  return a.map((row) => b[0].map((_, at) => row.reduce((sum, x, k) => sum + x * b[k][at], 0)));
}

export function lookAt(eye, target) {
  const forward = normalize(target.map((each, at) => each - eye[at]));
  const right = normalize(cross([0, 1, 0], forward));
  const axes = [right, cross(forward, right), forward];
  const rows = [0, 1, 2].map((at) => [...axes.map((axis) => axis[at]), 0]);
  return [...rows, [...axes.map((axis) => -dot(axis, eye)), 1]];
}

export function perspective(zoom, aspect, near, far) {
  const depth = far / (far - near);
  return [
    [zoom / aspect, 0, 0, 0],
    [0, zoom, 0, 0],
    [0, 0, depth, 1],
    [0, 0, -near * depth, 0],
  ];
}

export function orthographic(radius, far) {
  return [
    [1 / radius, 0, 0, 0],
    [0, 1 / radius, 0, 0],
    [0, 0, 1 / far, 0],
    [0, 0, 0, 1],
  ];
}

/** Turns about y, and then moves. */
export function place(angle, [x, y, z]) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [
    [cos, 0, -sin, 0],
    [0, 1, 0, 0],
    [sin, 0, cos, 0],
    [x, y, z, 1],
  ];
}

/** It stands upright. Each vertex is a position and a normal. */
export function torus(radius, thickness, steps) {
  const [vertices, indices] = [[], []];
  const at = (i, j) => (i % steps) * steps + (j % steps);
  for (let i = 0; i < steps; i++) {
    for (let j = 0; j < steps; j++) {
      const [around, across] = [i, j].map((step) => (2 * Math.PI * step) / steps);
      const spoke = [Math.cos(around), Math.sin(around), 0];
      const normal = [spoke[0] * Math.cos(across), spoke[1] * Math.cos(across), Math.sin(across)];
      vertices.push(...normal.map((each, k) => radius * spoke[k] + thickness * each), ...normal);
      indices.push(at(i, j), at(i + 1, j), at(i, j + 1));
      indices.push(at(i, j + 1), at(i + 1, j), at(i + 1, j + 1));
    }
  }
  return { vertices: new Float32Array(vertices), indices: new Uint16Array(indices) };
}
