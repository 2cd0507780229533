import { createBindGroups, createPipeline, loadPair, requestDevice } from "./pipeline.js";
import { checkers, matrices, torus } from "./scene.js";

const SAMPLES = 4;
const canvas = document.querySelector("canvas");
const status = document.querySelector("#status");

function upload(device, data, usage) {
  const buffer = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

function albedo(device, size = 128) {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size: [size, size], format: "rgba8unorm", usage });
  device.queue.writeTexture({ texture }, checkers(size), { bytesPerRow: 4 * size }, [size, size]);
  return texture.createView();
}

function attachment(device, format) {
  const [size, usage] = [[canvas.width, canvas.height], GPUTextureUsage.RENDER_ATTACHMENT];
  return device.createTexture({ size, format, usage, sampleCount: SAMPLES }).createView();
}

async function main() {
  const pair = await loadPair("shaders/mesh-tint");
  const device = await requestDevice(pair);
  device.addEventListener("uncapturederror", ({ error }) => fail(error));
  const format = navigator.gpu.getPreferredCanvasFormat();
  const context = canvas.getContext("webgpu");
  context.configure({ device, format });

  const mesh = torus();
  const stream = (values, width) => ({
    buffer: upload(device, new Float32Array(values), GPUBufferUsage.VERTEX),
    format: `float32x${width}`,
    stride: 4 * width,
  });
  const attributes = {
    POSITION0: stream(mesh.positions, 3),
    NORMAL0: stream(mesh.normals, 3),
    TEXCOORD0: stream(mesh.uvs, 2),
  };
  const indices = upload(device, new Uint16Array(mesh.indices), GPUBufferUsage.INDEX);
  const { pipeline, vertexBuffers } = await createPipeline(device, pair, attributes, format, {
    primitive: { frontFace: "cw", cullMode: "back" }, // Direct3D's defaults
    depthStencil: { format: "depth24plus", depthWriteEnabled: true, depthCompare: "less" },
    multisample: { count: SAMPLES },
  });
  const { bindGroups, setConstants } = createBindGroups(device, pair, pipeline, {
    albedo: albedo(device),
    linearClamp: device.createSampler({
      magFilter: "linear",
      minFilter: "linear",
      addressModeU: "repeat",
      addressModeV: "repeat",
    }),
  });
  setConstants({
    tint: new Float32Array([0.55, 0.55, 0.55, 1]),
    lightDir: new Float32Array([-0.53, 0.66, -0.53]),
    cutoff: new Float32Array([0.5]),
    taps: new Uint32Array([2]),
  });
  const [color, depth] = [attachment(device, format), attachment(device, "depth24plus")];

  function draw(yaw, pitch) {
    setConstants(matrices(yaw, pitch, canvas.width / canvas.height));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{
        view: color,
        resolveTarget: context.getCurrentTexture().createView(),
        clearValue: [0.08, 0.086, 0.11, 1],
        loadOp: "clear",
        storeOp: "discard",
      }],
      depthStencilAttachment: { view: depth, depthClearValue: 1, depthLoadOp: "clear", depthStoreOp: "discard" },
    });
    pass.setPipeline(pipeline);
    bindGroups.forEach((group, index) => pass.setBindGroup(index, group));
    vertexBuffers.forEach((buffer, slot) => pass.setVertexBuffer(slot, buffer));
    pass.setIndexBuffer(indices, "uint16");
    pass.drawIndexed(mesh.indices.length);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  let [yaw, pitch] = [0.3, -0.75];
  canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (buttons) draw((yaw -= movementX / 100), (pitch -= movementY / 100));
  });
  draw(yaw, pitch);
  await device.queue.onSubmittedWorkDone();
  if (document.body.dataset.state) return;
  status.textContent = "Drag to turn it.";
  document.body.dataset.state = "drawn";
}

function fail(error) {
  status.textContent = error.message;
  document.body.dataset.state = "failed";
}

main().catch(fail);
