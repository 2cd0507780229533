// The page around the renderer. With ?time=SECONDS it shows that moment alone.
import { createRenderer } from "./renderer.js";
import { loadBundle } from "./shaders/runtime.js";

const MOST_LOSSES = 3;
const canvas = document.querySelector("canvas");
const moment = new URLSearchParams(location.search).get("time");

/** Draws until the device is lost, and gives the reason. `onDrawn` follows each frame. */
async function drawWith(shaders, onDrawn) {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This browser has no WebGPU, or no adapter for it.");
  let loss, failure;
  const device = await shaders.requestDevice(adapter, { onLost: (info) => (loss = info) });
  device.addEventListener("uncapturederror", ({ error }) => (failure = error));
  const context = canvas.getContext("webgpu");
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  try {
    const draw = await createRenderer(shaders, device);
    for (let isFirst = true; !loss; isFirst = false) {
      if (failure) throw failure;
      const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((each) =>
        Math.min(Math.ceil(each * devicePixelRatio) || 1, device.limits.maxTextureDimension2D),
      );
      const isResized = width !== canvas.width || height !== canvas.height;
      if (isResized) Object.assign(canvas, { width, height });
      if (isFirst || isResized || moment === null) {
        draw(context.getCurrentTexture(), Number(moment ?? performance.now() / 1000));
        await device.queue.onSubmittedWorkDone();
        onDrawn();
      }
      await new Promise(requestAnimationFrame);
    }
  } catch (error) {
    if (!loss) throw error;
  }
  return loss.message || loss.reason;
}

/** Never ends but with an error. */
export async function run(onDrawn) {
  const shaders = await loadBundle("shaders/bundle.json");
  for (let losses = 1; ; losses++) {
    const reason = await drawWith(shaders, onDrawn);
    if (losses === MOST_LOSSES) {
      throw new Error(`The GPU was lost ${losses} times (${reason}). Reload to try again.`);
    }
  }
}
