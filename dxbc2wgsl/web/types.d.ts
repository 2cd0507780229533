// The runtime's public types. They need WebGPU's own, such as those of @webgpu/types.
import type { Attribute, Binding, Property as StoredProperty } from "./manifest.js";

/** Bytes as Direct3D laid them out, padding included. */
export type Bytes = ArrayBuffer | DataView | Uint8Array;
/** A vector, a matrix row by row, or an array of either, flat or nested. */
export type Numbers = ArrayLike<number | boolean> | readonly Numbers[] | Bytes;

export interface BufferRange {
  buffer: GPUBuffer;
  offset?: number;
  size?: number;
  /** The format of a typed buffer, or of a texture bound as a buffer, by WebGPU's texture names. */
  format?: string;
  /** The number of elements, for a typed buffer whose last word is partly padding. */
  elements?: number;
  /** Width, height, and depth or layers, of a texture that is bound as a buffer. */
  extent?: readonly number[];
}
export type BufferValue = GPUBuffer | BufferRange | null;
export type ConstantBufferValue = ArrayBuffer | ArrayBufferView | BufferValue;
export type TextureRange = { texture: GPUTexture } & GPUTextureViewDescriptor;
/** A multisampled array is a list, with a texture for each layer. Numbers are one colour. */
export type TextureValue =
  GPUTexture | GPUTextureView | TextureRange | null | TextureValue[] | readonly number[];
/** A UAV texture may also be held in a buffer, where the shader both reads and writes it. */
export type StorageTextureValue = TextureValue | BufferRange;
export type SamplerValue = GPUSampler | GPUSamplerDescriptor | null;

/** One vertex buffer. Like the list that holds it, it is frozen when it is first used. */
export interface VertexStream {
  buffer: GPUBuffer;
  offset?: number;
  /** By default, where the last attribute ends. */
  stride?: number;
  /** Makes the data per instance: how many instances share an element, or 0 for all. */
  instanceStep?: number;
  /** The attributes by semantic. One that has no offset follows the one before it. */
  attributes: Readonly<Record<string, string | { format: string; offset?: number }>>;
}

/** Overrides the engine's state, which overrides Direct3D's defaults. Frozen when first used. */
export interface RenderState {
  primitive?: Pick<GPUPrimitiveState, "frontFace" | "cullMode" | "unclippedDepth">;
  depthStencil?: Omit<GPUDepthStencilState, "format">;
  multisample?: Omit<GPUMultisampleState, "count">;
  /** The state of each colour target. The last entry also applies to all later targets. */
  targets?: readonly Omit<GPUColorTargetState, "format">[];
  blendConstant?: readonly number[];
  stencilReference?: number;
  wireframe?: boolean;
}

export interface StoredState extends RenderState {
  reversedDepth?: boolean;
  /** The material's property that decides each of these parts, by its path. */
  properties?: Readonly<Record<string, string>>;
}

export type ColorSpace = "gamma" | "linear";

/** A property that a shader offers its materials. `default` is as written, or a texture's name. */
export interface Property extends StoredProperty {
  default: number[] | string;
}

type Components =
  | ArrayLike<number>
  | Readonly<Partial<Record<"r" | "g" | "b" | "a" | "x" | "y" | "z" | "w", number>>>;

/** A material's values by property name, with colours as the engine stores them. */
export interface Material {
  floats?: Readonly<Record<string, number | boolean>>;
  ints?: Readonly<Record<string, number | boolean>>;
  colors?: Readonly<Record<string, Components>>;
  vectors?: Readonly<Record<string, Components>>;
  textures?: Readonly<
    Record<
      string,
      TextureValue | { texture?: TextureValue; scale?: Components; offset?: Components }
    >
  >;
}

export interface VariantQuery {
  shader: string;
  /** By default the first that has the pass. */
  subshader?: number;
  /** Without `pass` or `lightMode`, the first pass that forward rendering draws is chosen. */
  pass?: string | number;
  lightMode?: string;
  /** The keywords that are enabled. Any that the pass does not know are ignored. */
  keywords?: Iterable<string>;
}

/** A program's place in its shader. An effect's technique counts as a shader. */
export interface Variant {
  readonly name: string;
  readonly shader: string;
  readonly subshader: number;
  readonly pass: string;
  readonly lightMode: string;
  readonly keywords: readonly string[];
}

export interface Description extends Variant {
  readonly tags: Readonly<Record<string, string>>;
  readonly properties: Readonly<Record<string, Property>>;
  /** The bindings of all stages that can be set. A constant buffer's constants are in `members`. */
  readonly bindings: readonly Binding[];
  /** What the vertex shader reads, and what the pixel shader writes. */
  readonly inputs: readonly Attribute[];
  readonly outputs: readonly Attribute[];
  readonly renderState: StoredState;
  readonly colorSpace: ColorSpace;
  readonly sources: readonly string[];
}

export interface PipelineOptions {
  vertices?: readonly VertexStream[];
  /** The offset is in bytes. */
  indices?: { buffer: GPUBuffer; format: GPUIndexFormat; offset?: number };
  /** A WebGPU topology, one with `-adjacency` added, or `patch-list-1` to `patch-list-32`. */
  topology?: string;
  state?: RenderState;
}

export interface Draw extends PipelineOptions {
  /**
   * The number of vertices or indices. It is optional only in an indirect draw, where it and
   * `instances` are upper bounds that size a plan's buffers.
   */
  count?: number;
  instances?: number;
  /** The arguments of Direct3D's `DrawInstanced`, or with indices of `DrawIndexedInstanced`. */
  indirect?: GPUBuffer | BufferRange;
  /** The first index, or with no indices the first vertex. */
  first?: number;
  baseVertex?: number;
  firstInstance?: number;
  /** A word on the GPU that holds the vertex count, up to `count`, in a draw with no indices. */
  countFrom?: BufferRange;
  /** Stream output: `so0` to `so3`, with strides in bytes. */
  capture?: Readonly<Record<string, BufferRange & { stride?: number }>>;
  /**
   * Four words that count the vertices in each captured buffer. A draw appends and updates them.
   */
  filled?: GPUBuffer;
}

export interface Attachment<Clear> {
  texture: GPUTexture;
  /** The value to clear to. Without it, the contents are kept. */
  clear?: Clear;
  format?: GPUTextureFormat;
  mip?: number;
  layer?: number;
  /** By default, one if `layer` is given, and otherwise all. */
  layers?: number;
}

export interface Pass {
  colors?: readonly ((Attachment<GPUColor> & { resolve?: GPUTexture }) | null)[];
  depth?: Attachment<number> & { clearStencil?: number };
  /** Each is x, y, width, height, near and far. */
  viewports?: readonly (readonly number[])[];
  /** x, y, width and height. It may reach past the attachments. */
  scissor?: readonly number[];
}

export interface Formats {
  colors?: readonly (GPUTextureFormat | null)[];
  depth?: GPUTextureFormat;
  samples?: number;
}

/** The work of one submit. */
export interface Frame {
  /**
   * The encoder. Reading this ends the open pass, so read it anew each time. Later draws resume.
   */
  readonly encoder: GPUCommandEncoder;
  /** The open render pass, for draws of your own. Read it anew after each draw of a program. */
  readonly renderPass: GPURenderPassEncoder;
  /** Sets the attachments that later draws go into. */
  pass(pass: Pass): void;
  /**
   * Sets values for the later draws of every program that has their names and no value of its own
   * for them. They are cut or padded to each program's types.
   */
  set(values: Readonly<Record<string, unknown>>): this;
  /** Sets the hidden counter that goes with a buffer. */
  setCounter(buffer: GPUBuffer, value: number): void;
  /** Submits the frame. Rejects if an indirect draw turns out larger than there was room for. */
  submit(): Promise<void>;
}

export interface Program<Values = Record<string, unknown>> {
  readonly name: string;
  readonly description: Description;
  /** The render state that the engine stored, as the last material has changed it. */
  readonly renderState: StoredState;
  /**
   * The shader modules, by stage or by their names in the plan. These and `bindGroupLayouts` suit
   * the values that are set now.
   */
  readonly modules: Readonly<Record<string, GPUShaderModule>>;
  readonly bindGroupLayouts: readonly GPUBindGroupLayout[];
  has(name: string): boolean;
  /** Values stay until they are set again, and each draw keeps those that it was made with. */
  set(values: Partial<Values>): this;
  /** Sets every property to the material's value or the shader's default, and updates the state. */
  apply(material: Material): this;
  /** The names that the program reads and that have no value from it, the engine or the frame. */
  unset(frame?: Frame): string[];
  draw(frame: Frame, draw: Draw): void;
  dispatch(frame: Frame, groups: readonly number[] | BufferRange): void;
  /** Makes the pipelines ahead, without blocking, and gives the one that draws or dispatches. */
  prepare(
    formats?: Formats,
    options?: PipelineOptions,
  ): Promise<GPURenderPipeline | GPUComputePipeline>;
  /** The arguments of `setBindGroup` for each group, good until the frame is submitted. */
  bindGroups(frame: Frame): [GPUBindGroup, number[]][];
}

export interface Bundle<Programs = Record<string, Record<string, unknown>>> {
  readonly names: readonly (keyof Programs & string)[];
  /** Each shader's variants, in the engine's order. */
  readonly variants: ReadonlyMap<string, readonly Variant[]>;
  /** The name of the variant that the engine would draw. */
  variant(query: VariantQuery): keyof Programs & string;
  describe(name: string): Description;
  /** For each program that cannot run on this adapter or device, what is lacking. */
  unsupported(on: GPUAdapter | GPUDevice): Map<string, string[]>;
  /**
   * Requests a device with the adapter's highest limits, those of its features that Direct3D 11 has
   * or the bundle needs, and whatever the descriptor asks for.
   */
  requestDevice(
    adapter: GPUAdapter | null,
    descriptor?: GPUDeviceDescriptor & { onLost?: (info: GPUDeviceLostInfo) => void },
  ): Promise<GPUDevice>;
  /** Each call gives a program with values of its own. Modules and pipelines are shared. */
  program<Name extends keyof Programs & string>(
    device: GPUDevice,
    name: Name,
  ): Promise<Program<Programs[Name]>>;
  program(device: GPUDevice, variant: VariantQuery): Promise<Program>;
  /** Pairs two programs of one stage each, by register as Direct3D does. */
  program<Vertex extends keyof Programs & string, Fragment extends keyof Programs & string>(
    device: GPUDevice,
    stages: { vertex: Vertex; fragment: Fragment },
  ): Promise<Program<Programs[Vertex] & Programs[Fragment]>>;
  /** Finds a variant by a name whose keywords are in another order than in `names`. */
  program(device: GPUDevice, name: `${string}+${string}+${string}`): Promise<Program>;
}

export interface LoadOptions {
  /** Gives a file's text, in place of `fetch`. */
  read?: (url: URL) => Promise<string>;
  /** The Unity project's colour space, which overrides the one in the manifest. */
  colorSpace?: ColorSpace;
}

export function loadBundle(url: string | URL, options?: LoadOptions): Promise<Bundle>;
export function beginFrame(device: GPUDevice): Frame;
/** A buffer of this data, or of so many zero bytes, that can be used in any way but mapping. */
export function createBuffer(device: GPUDevice, contents: ArrayBufferView | number): GPUBuffer;
/** The one-word buffer that holds a buffer's hidden counter. */
export function counterOf(device: GPUDevice, buffer: GPUBuffer): GPUBuffer;
