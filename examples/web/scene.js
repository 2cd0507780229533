// A torus, its texture, and matrices stored by column, as HLSL packs them by default.

export function torus(around = 96, across = 48) {
  const positions = [], normals = [], uvs = [], indices = [];
  for (let i = 0; i <= around; i++) {
    for (let j = 0; j <= across; j++) {
      const [u, v] = [i / around, j / across];
      const [ring, tube] = [2 * Math.PI * u, 2 * Math.PI * v];
      const [x, z, outward, y] = [Math.cos(ring), Math.sin(ring), Math.cos(tube), Math.sin(tube)];
      const radius = 1 + 0.42 * outward;
      positions.push(x * radius, 0.42 * y, z * radius);
      normals.push(x * outward, y, z * outward);
      uvs.push(u * 10, v * 4);
      const [here, next] = [i * (across + 1) + j, (i + 1) * (across + 1) + j];
      if (i < around && j < across) indices.push(here, here + 1, next, next, here + 1, next + 1);
    }
  }
  return { positions, normals, uvs, indices };
}

export function checkers(size) {
  const [orange, blue] = [[240, 140, 40, 255], [50, 130, 210, 255]];
  const texel = (at) => (at % size < size / 2 === at < (size * size) / 2 ? orange : blue);
  return new Uint8Array(Array.from({ length: size * size }, (_, at) => texel(at)).flat());
}

function multiply(a, b) {
  return a.map((_, at) => {
    const [row, column] = [at % 4, at - (at % 4)];
    return [0, 1, 2, 3].reduce((sum, k) => sum + a[4 * k + row] * b[column + k], 0);
  });
}

// Left-handed, looking down +z from 4.2 units away, with depth from 0 to 1 as in Direct3D.
export function matrices(yaw, pitch, aspect) {
  const [cy, sy, cp, sp] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const tilt = [1, 0, 0, 0, 0, cp, sp, 0, 0, -sp, cp, 0, 0, 0, 0, 1];
  const turn = [cy, 0, -sy, 0, 0, 1, 0, 0, sy, 0, cy, 0, 0, 0, 0, 1];
  const world = multiply(turn, tilt);
  const [zoom, near, far, distance] = [2.9, 0.1, 20, 4.2];
  const depth = far / (far - near);
  const camera = [
    ...[zoom / aspect, 0, 0, 0],
    ...[0, zoom, 0, 0],
    ...[0, 0, depth, 1],
    ...[0, 0, (distance - near) * depth, distance],
  ];
  return {
    world: new Float32Array(world),
    worldViewProjection: new Float32Array(multiply(camera, world)),
  };
}
