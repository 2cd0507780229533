// A GPUTextureView does not say what it shows, and a draw has to know: depth needs another layout
// than colour, and an attachment must not be sampled. So importing the runtime wraps `createView`
// on the prototype of all textures, including a canvas's, to record each view's descriptor.
/** @import { TextureRange } from "./types.js" */

const KEY = Symbol.for("dxbc2wgsl-runtime views");
/** @type {any} */
const global = globalThis;
// Every bundle has a copy of the runtime, and one watch serves them all.
global[KEY] ??= { ranges: new WeakMap(), watched: new WeakSet() };
/** @type {{ranges: WeakMap<GPUTextureView, TextureRange>, watched: WeakSet<GPUTexture>}} */
const { ranges, watched } = global[KEY];

/** @param {GPUTexture} prototype that of all textures */
function watch(prototype) {
  if (watched.has(prototype)) return;
  watched.add(prototype);
  const { createView } = prototype;
  prototype.createView = function (descriptor) {
    const view = createView.call(this, descriptor);
    ranges.set(view, { ...descriptor, texture: this });
    return view;
  };
}

if (global.GPUTexture) watch(global.GPUTexture.prototype);

/** Wraps `createView` through a device's texture, since Node has no global GPUTexture class. */
export function watchViews(/** @type {GPUDevice} */ device) {
  const texture = device.createTexture({ size: [1], format: "r8unorm", usage: 1 });
  watch(Object.getPrototypeOf(texture));
  texture.destroy();
}

/** What a view shows, if that is known. Any other value comes back as it is. @param {any} value */
export function revealed(value) {
  const range = ranges.get(value);
  if (!range) return value;
  return Object.fromEntries(Object.entries(range).filter(([, each]) => each !== undefined));
}
