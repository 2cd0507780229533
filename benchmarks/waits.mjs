// The runtime's calls on a bundle, with Dawn's device that draws nothing. See waits.py.
import { create, globals } from "webgpu";

Object.assign(globalThis, globals);
const times = {};

async function timed(name, work) {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(usage);
  times[name] = [(performance.now() - start) / 1e3, (user + system) / 1e6];
  return result;
}

const folder = process.argv[2];
const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const { loadBundle } = await timed("import runtime.js", () => import(`${folder}/runtime.js`));
const shaders = await timed("loadBundle()", () => loadBundle(`${folder}/bundle.json`));
const unsupported = await timed("unsupported()", () => shaders.unsupported(adapter));
const device = await timed("requestDevice()", () => shaders.requestDevice(adapter));
const name = shaders.names.findLast((each) => !unsupported.has(each));
await timed("describe()", () => shaders.describe(name));
await timed("program()", () => shaders.program(device, name));
await timed("program(), again", () => shaders.program(device, name));
console.log(JSON.stringify(times));
process.exit(gpu ? 0 : 1); // Dawn stops once `gpu` is collected
