// The props of a picture: targets, a mesh, test pictures, and made-up values.
/** @import { Draw, Frame, Pass, Program } from "../shaders/runtime/types.js" */
import { cached } from "../shaders/runtime/cache.js";
import { createBuffer } from "../shaders/runtime/index.js";
import { guessedValues } from "./guesses.js";
import { meshOf } from "./meshes.js";
import { PICTURES } from "./pictures.js";
import { STAND_IN } from "./standin.js";

export const BACKGROUND = [56, 58, 64];
const COPY = `@group(0) @binding(0) var source: texture_2d<f32>;
@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(vec2f(vec2u(i & 1, i >> 1)) * 4 - 1, 0, 1);
}
@fragment fn copy(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return textureLoad(source, vec2u(at.xy), 0);
}`;

/** Unity's textures start with their bottom row, but its full-screen triangle turns them round. */
function isBottomUp(/** @type {Program} */ { description }) {
  const isUnity =
    description.renderState.reversedDepth || Object.keys(description.properties).length > 0;
  return isUnity && description.inputs.length > 0;
}

export class Studio {
  /** @type {Map<string, any>} */
  #made = new Map();

  /** @param {GPUDevice} device @param {number} size of the picture, a multiple of 64 */
  constructor(device, size) {
    this.device = device;
    this.size = size;
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const both = { size: [size, size], usage };
    this.color = device.createTexture({
      ...both,
      format: "rgba8unorm",
      viewFormats: ["rgba8unorm-srgb"],
    });
    this.depth = device.createTexture({ ...both, format: "depth24plus-stencil8" });
  }

  /** @param {Program} program @param {number} target the output that is shown @returns {Pass} */
  pass({ description: { colorSpace }, renderState }, target = 0) {
    const isLinear = colorSpace === "linear";
    const decoded = (/** @type {number} */ each) =>
      isLinear ? ((each + 0.055) / 1.055) ** 2.4 : each;
    const clear = [...BACKGROUND.map((each) => decoded(each / 255)), 1];
    const format = isLinear ? "rgba8unorm-srgb" : "rgba8unorm";
    // A shader that draws only within a mask gets one that is everywhere.
    const { depthStencil, stencilReference = 0, reversedDepth } = renderState;
    const clearStencil = depthStencil?.stencilFront?.compare === "equal" ? stencilReference : 0;
    return {
      colors: [...Array(target).fill(null), { texture: this.color, format, clear }],
      depth: { texture: this.depth, clear: reversedDepth ? 0 : 1, clearStencil },
    };
  }

  /** @param {Program} program @param {string} shape @param {{topology?: string, seed?: number}} [more] @returns {Draw} */
  mesh(program, shape, { topology, seed = 0 } = {}) {
    const { inputs } = program.description;
    // A vertex shader with no inputs makes its own corners, and may make them either way round.
    const state =
      shape === "screen" ? { primitive: { cullMode: /** @type {const} */ ("none") } } : undefined;
    if (program.name.startsWith(STAND_IN)) {
      return { count: 4, topology: "triangle-strip", firstInstance: seed % 3 && seed, state };
    }
    if (!inputs.length) return { count: 3, state, topology };
    const key = JSON.stringify([shape, inputs, isBottomUp(program)]);
    const mesh = cached(this.#made, key, () => {
      const { vertices, indices, attributes } = meshOf(shape, inputs, isBottomUp(program));
      return {
        vertices: [{ buffer: createBuffer(this.device, vertices), attributes }],
        indices: { buffer: createBuffer(this.device, indices), format: "uint16" },
        count: indices.length,
      };
    });
    return { ...mesh, state, topology };
  }

  /** @param {Program} program @param {string} name one of PICTURES @returns {GPUTexture} */
  picture(program, name) {
    const { size, mips = 1, samples, isTopDown, isData, colorAt } = PICTURES[name];
    const isFlipped = isBottomUp(program) && !isTopDown;
    const isEncoded = program.description.colorSpace === "linear" && !isData;
    return cached(this.#made, `${name} ${isFlipped} ${isEncoded}`, () => {
      const texture = this.#texture(size, isEncoded, mips);
      for (let mipLevel = 0; mipLevel < mips; mipLevel++) {
        const [width, height, layers] = [size[0] >> mipLevel, size[1] >> mipLevel, size[2]];
        const texels = new Uint8ClampedArray(4 * width * height * layers);
        for (let at = 0; at < width * height * layers; at++) {
          const row = Math.floor(at / width);
          const [x, y] = [((at % width) + 0.5) / width, ((row % height) + 0.5) / height];
          const color = colorAt(x, isFlipped ? 1 - y : y, Math.floor(row / height), mipLevel);
          for (let channel = 0; channel < 4; channel++)
            texels[4 * at + channel] = 255 * color[channel];
        }
        const rows = { bytesPerRow: 4 * width, rowsPerImage: height };
        this.device.queue.writeTexture({ texture, mipLevel }, texels, rows, [
          width,
          height,
          layers,
        ]);
      }
      return samples ? this.#multisampled(texture, samples) : texture;
    });
  }

  /** Only a draw can fill a multisampled texture. @param {GPUTexture} source @param {number} count */
  #multisampled(source, count) {
    const { device } = this;
    const { width, height, format } = source;
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.RENDER_ATTACHMENT;
    const made = device.createTexture({ size: [width, height], format, usage, sampleCount: count });
    const module = device.createShaderModule({ code: COPY });
    const pipeline = device.createRenderPipeline({
      layout: "auto",
      vertex: { module },
      fragment: { module, targets: [{ format }] },
      multisample: { count },
    });
    const entries = [{ binding: 0, resource: source.createView() }];
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: made.createView(), loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return made;
  }

  /** A cube gets the image on every face. @param {Program} program @param {string} name of the texture @param {Blob} file */
  async image(program, name, file) {
    const { bindings, properties, colorSpace } = program.description;
    const isCube = bindings.some(
      (each) => each.name === name && each.layout.texture?.viewDimension === "cube",
    );
    const image = await createImageBitmap(file, { premultiplyAlpha: "none" });
    const most = isCube ? 1024 : this.device.limits.maxTextureDimension2D;
    const [width, height] = [image.width, image.height].map((each) =>
      isCube ? most : Math.min(each, most),
    );
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(width, height).getContext("2d")
    );
    if (isBottomUp(program) && !isCube) context.setTransform(1, 0, 0, -1, 0, height);
    context.drawImage(image, 0, 0, width, height);
    const { data } = context.getImageData(0, 0, width, height);
    const isNormal = properties[name]?.flags?.includes("Normal") || /normal|bump/i.test(name);
    // Unity's shaders read a normal's x from alpha, or from red times alpha.
    for (let at = 0; isNormal && name in properties && at < data.length; at += 4) {
      [data[at], data[at + 3]] = [255, data[at]];
    }
    const texture = this.#texture(
      [width, height, isCube ? 6 : 1],
      colorSpace === "linear" && !isNormal,
    );
    for (let layer = 0; layer < texture.depthOrArrayLayers; layer++) {
      this.device.queue.writeTexture(
        { texture, origin: [0, 0, layer] },
        data,
        { bytesPerRow: 4 * width },
        [width, height],
      );
    }
    return texture;
  }

  /** @param {number[]} size @param {boolean} isEncoded */
  #texture(size, isEncoded, mipLevelCount = 1) {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    return this.device.createTexture({
      size,
      mipLevelCount,
      usage,
      format: isEncoded ? "rgba8unorm-srgb" : "rgba8unorm",
    });
  }

  /** Values for what the program reads and nobody has set. @param {Program} program @param {Frame} frame @param {{shape: string, isBold: boolean, seed?: number, hasLoop?: boolean}} look */
  guesses(program, frame, look) {
    const guessed = Object.entries(
      guessedValues(program.description, program.unset(frame), look, this.size),
    );
    return Object.fromEntries(
      guessed.map(([name, value]) => [
        name,
        typeof value === "string" ? this.picture(program, value) : value,
      ]),
    );
  }

  /** What was last drawn, made opaque. */
  async pixels() {
    const { device, size } = this;
    const buffer = device.createBuffer({
      size: 4 * size * size,
      usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
    });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture: this.color }, { buffer, bytesPerRow: 4 * size }, [
      size,
      size,
    ]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    const bytes = new Uint8ClampedArray(buffer.getMappedRange().slice(0));
    buffer.destroy();
    for (let at = 3; at < bytes.length; at += 4) bytes[at] = 255;
    return new ImageData(bytes, size, size);
  }

  async show(/** @type {HTMLCanvasElement} */ canvas) {
    paint(canvas, await this.pixels());
  }
}

/** @param {HTMLCanvasElement} canvas @param {ImageData} pixels */
export function paint(canvas, pixels) {
  canvas.width = canvas.height = pixels.width;
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
}

/** @param {ImageData} pixels @param {ArrayLike<number>[]} colors */
function hasOnly({ data }, ...colors) {
  let others = 0;
  for (let at = 0; at < data.length; at += 4) {
    const differs = (/** @type {ArrayLike<number>} */ color) =>
      [0, 1, 2].some((channel) => Math.abs(data[at + channel] - color[channel]) > 8);
    others += Number(colors.every(differs));
  }
  return others < (0.005 * data.length) / 4;
}

/** Whether it is all one colour, or has next to nothing but the background and black. */
export function isBlank(/** @type {ImageData} */ pixels) {
  return hasOnly(pixels, pixels.data) || hasOnly(pixels, BACKGROUND, [0, 0, 0]);
}

/** Whether all that was drawn has the colour of the middle pixel. */
export function isFlat(/** @type {ImageData} */ pixels) {
  const middle = 2 * pixels.width * (pixels.height + 1);
  return hasOnly(pixels, BACKGROUND, pixels.data.subarray(middle));
}
