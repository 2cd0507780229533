// What the scripts of the tests have in scope.

// Taken before the runtime is imported, which watches the views that are made.
const { createView } = GPUTexture.prototype;

/** One that hides the features in `without`, and has no limit above the default if `isSmall`. */
async function adapterOf({ featureLevel, without = [], isSmall = false }) {
  const request = () => navigator.gpu.requestAdapter({ featureLevel });
  const adapter = await request();
  const features = new Set([...adapter.features].filter((name) => !without.includes(name)));
  Object.defineProperty(adapter, "features", { value: features });
  if (isSmall) {
    const plain = await (await request()).requestDevice();
    Object.defineProperty(adapter, "limits", { value: plain.limits });
    plain.destroy();
  }
  return adapter;
}

export async function scopeOf(folder, options) {
  const runtime = await import(`${folder}/runtime.js`);
  const shaders = await runtime.loadBundle(`${folder}/bundle.json`);
  const adapter = await adapterOf(options);
  const device = await shaders.requestDevice(adapter);
  const frame = runtime.beginFrame(device);
  let isSubmitted = false;
  const buffer = (contents) => runtime.createBuffer(device, contents);
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = (format, width, layers = 1) =>
    device.createTexture({ format, size: [width, 1, layers], usage });
  /** A row of texels that can be sampled too. Each one is given as a 32-bit float. */
  const surface = (format, width, { texels, usage: more = 0, ...descriptor } = {}) => {
    const all = usage | more | GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    const made = device.createTexture({ format, size: [width], usage: all, ...descriptor });
    if (texels) device.queue.writeTexture({ texture: made }, new Float32Array(texels), {}, [width]);
    return made;
  };

  /** Submits the frame, and gives a buffer's words or a texture's first rows. */
  async function read(source, Type = Float32Array) {
    const texelBytes = source.format === "rgba32float" ? 16 : 4;
    const rowBytes = source.size ?? source.width * texelBytes;
    const bytesPerRow = Math.ceil(rowBytes / 256) * 256;
    const layers = source.depthOrArrayLayers ?? 1;
    const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
    const copy = device.createBuffer({ size: bytesPerRow * layers, usage });
    const last = isSubmitted ? runtime.beginFrame(device) : frame;
    if (source.size) last.encoder.copyBufferToBuffer(source, 0, copy, 0, rowBytes);
    else {
      const to = { buffer: copy, bytesPerRow, rowsPerImage: 1 };
      last.encoder.copyTextureToBuffer({ texture: source }, to, [source.width, 1, layers]);
    }
    last.submit();
    isSubmitted = true;
    await copy.mapAsync(GPUMapMode.READ);
    const bytes = copy.getMappedRange();
    const row = (_, layer) => [...new Type(bytes, layer * bytesPerRow, rowBytes / 4)];
    return Array.from({ length: layers }, row).flat();
  }

  const corners = buffer(new Float32Array([0, 0, 0, 1, 1, 0, 1, 1]));
  const quad = {
    vertices: [{ buffer: corners, attributes: { POSITION: "float32x2" } }],
    topology: "triangle-strip",
    count: 4,
  };
  const program = (name) => shaders.program(device, name);

  /** The bundle, after `change` has had its manifest. */
  async function loadEdited(change) {
    const manifest = await (await fetch(`${folder}/bundle.json`)).json();
    change(manifest);
    const read = async (url) =>
      url.href.endsWith("bundle.json") ? JSON.stringify(manifest) : (await fetch(url)).text();
    return runtime.loadBundle(`${folder}/bundle.json`, { read });
  }

  /** The message of what `work` throws. */
  const thrown = (work) =>
    (async () => work())().then(
      () => "",
      (error) => error.message,
    );

  /** A view that the runtime knows nothing of, as if it were older than the runtime. */
  const unwatched = (made, descriptor) => createView.call(made, descriptor);
  const resources = { buffer, texture, surface, quad, unwatched };
  const helpers = { read, program, loadEdited, thrown };
  return { ...runtime, folder, shaders, adapter, device, frame, ...resources, ...helpers };
}

export async function run(folder, script, adapter = {}) {
  const scope = await scopeOf(folder, adapter);
  const AsyncFunction = run.constructor;
  scope.device.pushErrorScope("validation");
  const result = await new AsyncFunction(...Object.keys(scope), script)(...Object.values(scope));
  const error = await scope.device.popErrorScope();
  scope.device.destroy();
  if (error) throw new Error(error.message);
  return JSON.stringify(result);
}
