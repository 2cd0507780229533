// What the scripts of test_runtime.py have in scope.

export async function scopeOf(folder) {
  const runtime = await import(`${folder}/runtime.js`);
  const shaders = await runtime.loadBundle(`${folder}/bundle.json`);
  const device = await shaders.requestDevice(await navigator.gpu.requestAdapter());
  const frame = runtime.beginFrame(device);
  const buffer = (contents) => runtime.createBuffer(device, contents);
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = (format, width, layers = 1) =>
    device.createTexture({ format, size: [width, 1, layers], usage });

  /** Submits the frame, and gives a buffer's words or a texture's first rows. */
  async function read(source, Type = Float32Array) {
    const texelBytes = source.format === "rgba32float" ? 16 : 4;
    const rowBytes = source.size ?? source.width * texelBytes;
    const bytesPerRow = Math.ceil(rowBytes / 256) * 256;
    const layers = source.depthOrArrayLayers ?? 1;
    const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
    const copy = device.createBuffer({ size: bytesPerRow * layers, usage });
    if (source.size) frame.encoder.copyBufferToBuffer(source, 0, copy, 0, rowBytes);
    else {
      const to = { buffer: copy, bytesPerRow, rowsPerImage: 1 };
      frame.encoder.copyTextureToBuffer({ texture: source }, to, [source.width, 1, layers]);
    }
    frame.submit();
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
  return { ...runtime, folder, shaders, device, frame, buffer, texture, read, quad, program };
}

export async function run(folder, script) {
  const scope = await scopeOf(folder);
  const AsyncFunction = run.constructor;
  scope.device.pushErrorScope("validation");
  const result = await new AsyncFunction(...Object.keys(scope), script)(...Object.values(scope));
  const error = await scope.device.popErrorScope();
  scope.device.destroy();
  if (error) throw new Error(error.message);
  return JSON.stringify(result);
}
