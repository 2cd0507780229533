// The page around the renderer. With ?time=SECONDS it shows that moment alone.
import { createRenderer } from "./renderer.js";
import { loadBundle } from "./shaders/runtime.js";

const canvas = document.querySelector("canvas");
const moment = new URLSearchParams(location.search).get("time");

function report(state, text) {
  document.body.dataset.state = state;
  document.querySelector("#status").textContent = text;
}

const fail = (error) => report("failed", error.message);

async function start() {
  const shaders = await loadBundle("shaders/bundle.json");
  let isLost = false;
  const onLost = () => {
    isLost = true;
    start().catch(fail);
  };
  const device = await shaders.requestDevice(await navigator.gpu?.requestAdapter(), { onLost });
  device.addEventListener("uncapturederror", ({ error }) => fail(error));
  const context = canvas.getContext("webgpu");
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  const draw = await createRenderer(shaders, device, canvas.width, canvas.height);
  do {
    draw(context.getCurrentTexture(), Number(moment ?? performance.now() / 1000));
    await device.queue.onSubmittedWorkDone();
    if (!document.body.dataset.state) report("drawn", "");
    await new Promise(requestAnimationFrame);
  } while (moment === null && !isLost);
}

start().catch(fail);
