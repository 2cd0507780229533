// Many draws with constants of their own, through the runtime and written by hand. See draws.py.

const SIZE = 64;
const SLOT = 256; // bytes from one draw's constants to the next

function byHand(device, { pipeline, layouts, mesh, objects, viewProjection, shared }) {
  const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
  const floats = new Float32Array((SLOT / 4) * (objects.length + 1));
  const buffer = device.createBuffer({ size: floats.byteLength, usage });
  const constants = (binding) => ({ binding, resource: { buffer, size: SLOT } });
  const groups = [
    [constants(0), constants(1)],
    [constants(0), ...shared],
  ].map((entries, index) => device.createBindGroup({ layout: layouts[index], entries }));
  const offsets = new Uint32Array(2);
  return (color, depth) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: color.createView(), loadOp: "clear", storeOp: "store" }],
      depthStencilAttachment: {
        view: depth.createView(),
        depthClearValue: 1,
        depthLoadOp: "clear",
        depthStoreOp: "store",
      },
    });
    floats.set(viewProjection);
    pass.setPipeline(pipeline);
    pass.setBindGroup(1, groups[1], [0]);
    pass.setVertexBuffer(0, mesh.vertices[0].buffer);
    pass.setIndexBuffer(mesh.indices.buffer, "uint16");
    for (let index = 0; index < objects.length; index++) {
      offsets[1] = SLOT * (index + 1);
      floats.set(objects[index].transposed, offsets[1] / 4);
      floats.set(objects[index].color, offsets[1] / 4 + 16);
      pass.setBindGroup(0, groups[0], offsets, 0, 2);
      pass.drawIndexed(mesh.count);
    }
    pass.end();
    device.queue.writeBuffer(buffer, 0, floats);
    device.queue.submit([encoder.finish()]);
  };
}

async function pixelsOf(device, texture) {
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: 4 * SIZE * SIZE, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * SIZE }, [SIZE, SIZE]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return [...new Uint32Array(buffer.getMappedRange())];
}

/** For each way of drawing, its milliseconds in each round and its picture. */
export async function measure(folder, count, rounds) {
  const { beginFrame, createBuffer, loadBundle } = await import(`${folder}/runtime.js`);
  const shaders = await loadBundle(`${folder}/bundle.json`);
  const device = await shaders.requestDevice(await navigator.gpu.requestAdapter());
  const program = await shaders.program(device, "mesh");
  const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC } = GPUTextureUsage;
  const usage = RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC;
  const texture = (format) => device.createTexture({ size: [SIZE, SIZE], format, usage });
  const [depth, shadowMap] = [texture("depth32float"), texture("depth32float")];
  const shadowSampler = device.createSampler({ compare: "less" });

  const corners = [0, 0, 0, 0.05, 0.05, 0].flatMap((each, at) =>
    at % 2 ? [each, 0, 0, 0, -1] : each,
  );
  const attributes = { POSITION: "float32x3", NORMAL: "float32x3" };
  const mesh = {
    vertices: [{ buffer: createBuffer(device, new Float32Array(corners)), attributes }],
    indices: { buffer: createBuffer(device, new Uint16Array([0, 1, 2])), format: "uint16" },
    count: 3,
  };
  const viewProjection = Float32Array.from({ length: 16 }, (_, at) => Number(at % 5 === 0));
  const objects = Array.from({ length: count }, (_, index) => {
    const placement = viewProjection.slice();
    placement.set([Math.sin(index), Math.sin(1.7 * index), 0.5], 12);
    const transposed = placement.map((_, at) => placement[4 * (at % 4) + (at >> 2)]);
    return { placement, transposed, color: Float32Array.of(index % 7, index % 5, index % 3) };
  });
  const formats = { colors: ["rgba8unorm"], depth: "depth32float" };
  const pipeline = await program.prepare(formats, mesh);
  const shared = [
    { binding: 16, resource: shadowSampler },
    { binding: 32, resource: shadowMap.createView() },
  ];
  const layouts = program.bindGroupLayouts;
  const ways = {
    hand: byHand(device, { pipeline, layouts, mesh, objects, viewProjection, shared }),
    runtime(target) {
      const frame = beginFrame(device);
      frame.pass({
        colors: [{ texture: target, clear: [0, 0, 0, 0] }],
        depth: { texture: depth, clear: 1 },
      });
      program.set({ viewProjection, shadowMap, shadowSampler });
      for (const { placement, color } of objects)
        program.set({ placement, color }).draw(frame, mesh);
      frame.submit();
    },
  };

  const results = { hand: { times: [] }, runtime: { times: [] } };
  for (let round = 0; round < rounds; round++) {
    for (const [name, draw] of Object.entries(ways)) {
      const target = texture("rgba8unorm");
      const start = performance.now();
      draw(target, depth);
      results[name].times.push(performance.now() - start);
      results[name].pixels = await pixelsOf(device, target);
    }
  }
  return results;
}
