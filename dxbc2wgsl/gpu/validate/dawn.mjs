// Validates pipelines with Dawn's null backend. validation.py sends the requests, framed as
// child.py describes.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const KEPT_DEVICES = 8;
const devices = new Map();
let gpu; // Dawn shuts down when this is collected
let identity; // the package's version

async function load() {
  // Unlike import, require looks in NODE_PATH.
  const entry = createRequire(join(process.cwd(), "index.js")).resolve("webgpu");
  const { create, globals } = await import(pathToFileURL(entry));
  Object.assign(globalThis, globals);
  identity = JSON.parse(readFileSync(join(dirname(entry), "package.json"), "utf8")).version;
  return create(["backend=null"]);
}

function shortfall(adapter, features, limits) {
  const absent = features.filter((name) => !adapter.features.has(name));
  const low = Object.keys(limits).filter((name) => limits[name] > adapter.limits[name]);
  return [
    ...absent.map((name) => `the feature ${name}`),
    ...low.map((name) => `${name} of ${limits[name]} (it has ${adapter.limits[name]})`),
  ].join(" and ");
}

async function errorOf(device, work) {
  device.pushErrorScope("internal");
  device.pushErrorScope("validation");
  let thrown;
  try {
    work();
  } catch (error) {
    thrown = error; // an unknown format, for one, is a TypeError
  }
  const errors = [await device.popErrorScope(), await device.popErrorScope(), thrown];
  return errors.find(Boolean)?.message;
}

async function check({ device, lacking }, { groups, ...descriptor }) {
  for (const stage of ["compute", "vertex", "fragment"].filter((name) => name in descriptor)) {
    const { code, ...state } = descriptor[stage];
    const message = await errorOf(device, () => {
      descriptor[stage] = { ...state, module: device.createShaderModule({ code }) };
    });
    if (message !== undefined) return { status: "rejected", stage, message };
  }
  if (lacking) return { status: "limited", message: `${lacking}. Tint accepted the code` };
  const message = await errorOf(device, () => {
    const bindGroupLayouts = groups.map((group) => device.createBindGroupLayout(group));
    descriptor.layout = device.createPipelineLayout({ bindGroupLayouts });
    if (descriptor.compute) device.createComputePipeline(descriptor);
    else device.createRenderPipeline(descriptor);
  });
  return message === undefined ? { status: "ok", identity } : { status: "rejected", message };
}

async function answer({ pipeline, features, limits }) {
  try {
    gpu ??= await load();
  } catch (error) {
    return { status: "unavailable", message: error.message.split("\n")[0] };
  }
  const key = JSON.stringify([features, limits]);
  if (!devices.has(key)) {
    const adapter = await gpu.requestAdapter();
    if (!adapter) return { status: "unavailable", message: "it has no null adapter" };
    const absent = shortfall(adapter, features, {});
    if (absent) return { status: "limited", message: absent };
    // The null adapter has only the default limits, which stop a pipeline but not a module.
    const lacking = shortfall(adapter, [], limits);
    if (devices.size === KEPT_DEVICES) {
      const [[oldest, { device }]] = devices;
      device.destroy();
      devices.delete(oldest);
    }
    const device = await adapter.requestDevice({
      requiredFeatures: features,
      requiredLimits: lacking ? {} : limits,
    });
    // A lost device reports no errors, so it would pass every shader.
    device.lost.then(({ reason, message }) => {
      if (reason === "destroyed") return;
      console.error(message);
      process.exit(1);
    });
    devices.set(key, { device, lacking });
  }
  return check(devices.get(key), pipeline);
}

let pending = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  pending = Buffer.concat([pending, chunk]);
  const header = /^\n@dxbc2wgsl (\d+)\n/.exec(pending.toString("latin1", 0, 64));
  if (!header || pending.length < header[0].length + Number(header[1])) continue;
  const request = JSON.parse(pending.toString("utf8", header[0].length));
  pending = Buffer.alloc(0);
  const reply = JSON.stringify(await answer(request));
  process.stdout.write(`\n@dxbc2wgsl ${Buffer.byteLength(reply)}\n${reply}`);
}
process.exit(0);
