// Hands one step of a plan to the runtime. browser.js makes the resources and reads them back.
/* global device, start, decode, createBuffer, createTexture, encodePass, encodeRead */
import * as runtime from "../../dxbc2wgsl/web/index.js";

async function record(frame, { files, values, pass, draw, groups }) {
  const read = async (url) => files[url.pathname.slice(1)];
  const bundle = await runtime.loadBundle("memory:/bundle.json", { read });
  const program = (await bundle.program(device, "case")).set(values);
  if (groups) return program.dispatch(frame, groups);
  if (pass) frame.pass(pass);
  program.draw(frame, draw);
}

async function run(text) {
  const plan = JSON.parse(text);
  const buffers = plan.buffers.map(createBuffer);
  const textures = plan.textures.map(createTexture);
  const revive = (_, value) => {
    if (value?.$bytes !== undefined) return decode(value.$bytes);
    return buffers[value?.$buffer] ?? textures[value?.$texture] ?? value;
  };
  try {
    const frame = runtime.beginFrame(device);
    for (const step of JSON.parse(JSON.stringify(plan.passes), revive)) {
      if (step.files) await record(frame, step);
      else encodePass(frame.encoder, step, buffers, textures);
    }
    const reads = plan.reads.map(([kind, index]) =>
      kind === "buffer"
        ? encodeRead(frame.encoder, buffers[index])
        : encodeRead(frame.encoder, textures[index], plan.textures[index].texel_bytes),
    );
    frame.submit();
    return { contents: await Promise.all(reads.map((read) => read())) };
  } finally {
    for (const each of [...buffers, ...textures]) each.destroy();
  }
}

globalThis.executeInRuntime = async (features, text, seconds) => {
  if (!device) await start(features);
  device.pushErrorScope("validation");
  const work = run(text).catch((error) => ({ error: error.stack }));
  const late = new Promise((_, reject) => setTimeout(reject, 1000 * seconds, "timed out"));
  const reply = await Promise.race([work, late]);
  const invalid = await device.popErrorScope();
  return JSON.stringify(invalid ? { error: invalid.message } : reply);
};
