// Runs the runtime's own small compute shaders between the caller's commands.
/** @import { Frame } from "./frame.js" */
/** @import { Range } from "./resources.js" */

export const KERNEL_THREADS = 64;
const MOST_WORKGROUPS = 1024;
const COMPUTE = 4;

/**
 * Makes a compute pipeline with an explicit layout, since an automatic one would have to guess the
 * sample type of a texture.
 * @param {GPUDevice} device @param {string} code WGSL with one entry point
 * @param {Partial<GPUBindGroupLayoutEntry>[]} bindings those of group 0, in order
 */
export function kernelPipeline(device, code, bindings) {
  const entries = bindings.map((each, binding) => ({ binding, visibility: COMPUTE, ...each }));
  const layout = device.createBindGroupLayout({ entries });
  const pipeline = device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    compute: { module: device.createShaderModule({ code }) },
  });
  return { layout, pipeline };
}

/**
 * @param {Frame} frame @param {string} code WGSL with one entry point
 * @param {Range[]} ranges its bindings in group 0, in order
 * @param {number} items how many things there are to do. If they are many, a thread does several.
 */
export function runKernel(frame, code, ranges, items) {
  const { context } = frame;
  const { device } = context;
  const { pipeline, layout } = context.cache.get([], code, () => {
    const compute = { module: device.createShaderModule({ code }) };
    const pipeline = device.createComputePipeline({ layout: "auto", compute });
    return { pipeline, layout: pipeline.getBindGroupLayout(0) };
  });
  const entries = ranges.map(({ buffer, offset, size }, binding) => ({
    binding,
    resource: { buffer, offset, size },
  }));
  const pass = frame.compute();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
  pass.dispatchWorkgroups(Math.min(Math.ceil(items / KERNEL_THREADS), MOST_WORKGROUPS));
  frame.bound.groups = [];
}
