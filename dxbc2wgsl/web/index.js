// Draws the bundles that `dxbc2wgsl build` writes. types.d.ts describes what is exported here.
/** @import * as api from "./types.js" */
import { Bundle } from "./bundle.js";
import { counterOf as ownCounterOf } from "./context.js";
import { Frame } from "./frame.js";

export { createBuffer } from "./context.js";

const RELEASE = Symbol.for("dxbc2wgsl-runtime 0.1.0");

/**
 * Every bundle has a copy of the runtime. All copies of one release run the code of the first that
 * is used, so their programs, frames and counters go together.
 * @returns {{Bundle: typeof Bundle, Frame: typeof Frame, counterOf: typeof ownCounterOf}}
 */
function shared() {
  const global = /** @type {any} */ (globalThis);
  global[RELEASE] ??= { Bundle, Frame, counterOf: ownCounterOf };
  return global[RELEASE];
}

/** @type {any} */
const { process } = /** @type {any} */ (globalThis);

async function readText(/** @type {URL} */ url) {
  // Node's fetch cannot read a file: URL.
  if (url.protocol === "file:" && process?.getBuiltinModule) {
    return String(await process.getBuiltinModule("fs/promises").readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot load ${url}: status ${response.status}.`);
  return response.text();
}

/** @type {typeof api.loadBundle} */
export async function loadBundle(url, { read = readText, colorSpace } = {}) {
  const here = globalThis.document?.baseURI ?? globalThis.location?.href;
  const base = new URL(url, here ?? process?.getBuiltinModule?.("url").pathToFileURL("./"));
  const manifest = JSON.parse(await read(base));
  if (manifest?.format !== "dxbc2wgsl-bundle") throw new Error(`${base} is no bundle's manifest.`);
  if (manifest.version !== 1)
    throw new Error(`${base} has version ${manifest.version}, and this runtime reads 1.`);
  return new (shared().Bundle)(manifest, (path) => read(new URL(path, base)), colorSpace);
}

/** @type {typeof api.beginFrame} */
export function beginFrame(device) {
  return new (shared().Frame)(device);
}

/** @type {typeof api.counterOf} */
export function counterOf(device, buffer) {
  return shared().counterOf(device, buffer);
}
