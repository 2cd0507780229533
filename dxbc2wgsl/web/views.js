// Measures a texture view with a shader, for views that watching.js did not see being created.
/** @import { Context } from "./context.js" */
import { cached } from "./cache.js";
import { createBuffer } from "./context.js";
import { kernelPipeline } from "./kernels.js";

/** @type {WeakMap<GPUTextureView, GPUBuffer>} */
const sizes = new WeakMap();
/** @type {Record<string, string>} */
const SCALARS = { uint: "u32", sint: "i32" };

/**
 * Returns a buffer with the view's width, height, and depth or layers. It is filled before any
 * later submit runs.
 * @param {Context} context @param {GPUTextureView} view @param {GPUBindGroupLayoutEntry} entry
 */
export function sizeOfView(context, view, { texture, storageTexture }) {
  return cached(sizes, view, () => {
    const { device } = context;
    const { layout, pipeline } = context.once(["view size", texture, storageTexture], () =>
      measurer(device, texture ? { texture } : { storageTexture }),
    );
    const buffer = createBuffer(device, 16);
    const entries = [view, { buffer }].map((resource, binding) => ({ binding, resource }));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
    pass.dispatchWorkgroups(1);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return buffer;
  });
}

/** @param {GPUDevice} device @param {Pick<GPUBindGroupLayoutEntry, "texture" | "storageTexture">} entry */
function measurer(device, entry) {
  const { texture, storageTexture: stored } = entry;
  const { sampleType = "float", multisampled = false } = texture ?? {};
  const { viewDimension = "2d" } = texture ?? stored ?? {};
  const shape = (multisampled ? "multisampled_" : "") + viewDimension.replace("-", "_");
  const access = stored?.access?.replace("-only", "").replace("-", "_");
  const type = stored
    ? `storage_${shape}<${stored.format}, ${access}>`
    : sampleType === "depth"
      ? `depth_${shape}`
      : `${shape}<${SCALARS[sampleType] ?? "f32"}>`;
  const layers = viewDimension.endsWith("array") ? "textureNumLayers(view)" : "1u";
  const code = `
    @group(0) @binding(0) var view: texture_${type};
    @group(0) @binding(1) var<storage, read_write> size: vec3u;
    @compute @workgroup_size(1) fn main() {
      size = vec3u(textureDimensions(view)${viewDimension === "3d" ? "" : `, ${layers}`});
    }`;
  return kernelPipeline(device, code, [entry, { buffer: { type: "storage" } }]);
}
