// Six Direct3D programs: a shadow map, meshes, tessellated ground, sparks and a post-process.
import { lookAt, multiply, normalize, orthographic, perspective, place, torus } from "./scene.js";
import { beginFrame, createBuffer } from "./shaders/runtime.js";

const SPARKS = 512;
const SKY = [0.1, 0.14, 0.26, 1];
const COLORS = [
  [0.8, 0.2, 0.1],
  [0.8, 0.6, 0.1],
  [0.1, 0.5, 0.6],
  [0.5, 0.2, 0.7],
  [0.8, 0.8, 0.8],
];
const ADD = { srcFactor: "one", dstFactor: "one" };
const GLOW = {
  targets: [{ blend: { color: ADD, alpha: ADD } }],
  depthStencil: { depthWriteEnabled: false },
};

/** Gives a function that draws the scene at some time into a texture. */
export async function createRenderer(shaders, device) {
  const names = ["shadow", "mesh", "ground", "move", "sparks", "finish"];
  const programs = await Promise.all(names.map((name) => shaders.program(device, name)));
  const [shadow, mesh, ground, move, sparks, finish] = programs;

  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
  const shadowMap = device.createTexture({ size: [1024, 1024], format: "depth32float", usage });
  let scene, depth;

  const { vertices, indices } = torus(0.6, 0.2, 32);
  const attributes = { POSITION: "float32x3", NORMAL: "float32x3" };
  const ring = {
    vertices: [{ buffer: createBuffer(device, vertices), attributes }],
    indices: { buffer: createBuffer(device, indices), format: "uint16" },
    count: indices.length,
  };
  const buffer = createBuffer(device, 16 * SPARKS);
  const points = [{ buffer, attributes: { PLACE: "float32x3", AGE: "float32" } }];

  const toSun = normalize([-0.6, 0.7, -0.3]);
  const sunProjection = multiply(
    lookAt(
      toSun.map((each) => 10 * each),
      [0, 0, 0],
    ),
    orthographic(8, 20),
  );
  for (const each of [mesh, ground]) {
    each.set({ toSun, sunProjection, shadowMap, shadowSampler: { compare: "less-equal" } });
  }
  shadow.set({ sunProjection });
  move.set({ sparks: buffer });
  finish.set({ exposure: 1.4 });

  return (target, time) => {
    const { width, height } = target;
    if (scene?.width !== width || scene.height !== height) {
      for (const outgrown of [scene, depth]) outgrown?.destroy();
      scene = device.createTexture({ size: [width, height], format: "rgba16float", usage });
      depth = device.createTexture({ size: [width, height], format: "depth24plus", usage });
      finish.set({ scene });
    }
    const eye = [6.5 * Math.sin(0.1 * time), 3, -6.5 * Math.cos(0.1 * time)];
    const viewProjection = multiply(
      lookAt(eye, [0, 0.6, 0]),
      perspective(2.4, width / height, 0.5, 30),
    );
    const rings = COLORS.map((color, index) => {
      const angle = (2 * Math.PI * index) / COLORS.length;
      const placement = place(angle + 0.4 * time, [
        2.7 * Math.sin(angle),
        0.7,
        2.7 * Math.cos(angle),
      ]);
      return { color, placement };
    });
    for (const each of [mesh, ground, sparks]) each.set({ viewProjection, eye });

    const frame = beginFrame(device);
    move.set({ time }).dispatch(frame, [SPARKS / 64]);

    frame.pass({ depth: { texture: shadowMap, clear: 1 } });
    for (const { placement } of rings) shadow.set({ placement }).draw(frame, ring);

    frame.pass({ colors: [{ texture: scene, clear: SKY }], depth: { texture: depth, clear: 1 } });
    for (const values of rings) mesh.set(values).draw(frame, ring);
    ground.draw(frame, { count: 4, instances: 64 });
    sparks.draw(frame, { vertices: points, count: SPARKS, state: GLOW });

    frame.pass({ colors: [{ texture: target }] });
    finish.draw(frame, { count: 3 });
    frame.submit();
  };
}
