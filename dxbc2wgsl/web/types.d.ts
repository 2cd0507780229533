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
  /** Of a typed buffer, or of a texture that is bound as a buffer, as WebGPU names a texture's. */
  format?: string;
  /** Of a typed buffer whose last word is partly padding. */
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
  /** By semantic. One that has no offset follows the one before it. */
  attributes: Readonly<Record<string, string | { format: string; offset?: number }>>;
}

/** Overrides the engine's state, which overrides Direct3D's defaults. Frozen when first used. */
export interface RenderState {
  primitive?: Pick<GPUPrimitiveState, "frontFace" | "cullMode" | "unclippedDepth">;
  depthStencil?: Omit<GPUDepthStencilState, "format">;
  multisample?: Omit<GPUMultisampleState, "count">;
  /** The last stands for every target after it too. */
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

/** What a shader offers its materials. The default is as it was written, or a texture's name. */
export interface Property extends StoredProperty {
  default: number[] | string;
}

type Components =
  | ArrayLike<number>
  | Readonly<Partial<Record<"r" | "g" | "b" | "a" | "x" | "y" | "z" | "w", number>>>;

/** By the names of properties, with colours as the engine stores them. */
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
  /** Without either of these, the pass that a camera draws first in forward rendering. */
  pass?: string | number;
  lightMode?: string;
  /** Those that are on. Any that the pass does not know are ignored. */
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
  /** Those that can be set, of every stage. A constant buffer has its constants in `members`. */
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
  /** WebGPU's, one of those with `-adjacency`, or `patch-list-1` to `patch-list-32`. */
  topology?: string;
  state?: RenderState;
}

export interface Draw extends PipelineOptions {
  /** Only an indirect draw may leave it out. There, it and `instances` size a plan's buffers. */
  count?: number;
  instances?: number;
  /** The arguments of Direct3D's `DrawInstanced`, or with indices of `DrawIndexedInstanced`. */
  indirect?: GPUBuffer | BufferRange;
  /** The first index, or with no indices the first vertex. */
  first?: number;
  baseVertex?: number;
  firstInstance?: number;
  /** A word on the GPU that lowers `count`, in a draw with no indices. */
  countFrom?: BufferRange;
  /** Stream output: `so0` to `so3`, with strides in bytes. */
  capture?: Readonly<Record<string, BufferRange & { stride?: number }>>;
  /** Four words: the vertices in each captured buffer. The draw appends, and adds to them. */
  filled?: GPUBuffer;
}

export interface Attachment<Clear> {
  texture: GPUTexture;
  /** Without it, the contents stay. */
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
  /** Ends the open pass, so ask for it anew each time. A later draw resumes the pass. */
  readonly encoder: GPUCommandEncoder;
  /** For draws of your own. Ask for it anew after each draw of a program. */
  readonly renderPass: GPURenderPassEncoder;
  /** Says what later draws go into. */
  pass(pass: Pass): void;
  /**
   * Values for the later draws of every program that has their names, and no value of its own.
   * They are cut or padded to each program's types.
   */
  set(values: Readonly<Record<string, unknown>>): this;
  /** Sets the hidden counter that goes with a buffer. */
  setCounter(buffer: GPUBuffer, value: number): void;
  /** Rejects if an indirect draw turns out larger than there was room for. */
  submit(): Promise<void>;
}

export interface Program<Values = Record<string, unknown>> {
  readonly name: string;
  readonly description: Description;
  /** What the engine stored, as the last material has changed it. */
  readonly renderState: StoredState;
  /** By stage, and by the names in its plan. These and the layouts suit the present values. */
  readonly modules: Readonly<Record<string, GPUShaderModule>>;
  readonly bindGroupLayouts: readonly GPUBindGroupLayout[];
  has(name: string): boolean;
  /** Values stay until they are set again, and each draw keeps those that it was made with. */
  set(values: Partial<Values>): this;
  /** Sets every property, to the material's value or else the shader's default, and the state. */
  apply(material: Material): this;
  /** The names that it reads, and that have no value: not its own, the engine's or the frame's. */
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
  /** By shader, in the engine's order. */
  readonly variants: ReadonlyMap<string, readonly Variant[]>;
  /** The name of the variant that the engine would draw. */
  variant(query: VariantQuery): keyof Programs & string;
  describe(name: string): Description;
  /** For each program that cannot run there, what it lacks. */
  unsupported(on: GPUAdapter | GPUDevice): Map<string, string[]>;
  /** With the adapter's highest limits, its features that Direct3D 11 has, and the descriptor's. */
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
  /** A variant whose keywords are in another order than in `names`. */
  program(device: GPUDevice, name: `${string}+${string}+${string}`): Promise<Program>;
}

export interface LoadOptions {
  /** Gives a file's text, in place of `fetch`. */
  read?: (url: URL) => Promise<string>;
  /** That of the Unity project, where the files that were built do not tell. */
  colorSpace?: ColorSpace;
}

export function loadBundle(url: string | URL, options?: LoadOptions): Promise<Bundle>;
export function beginFrame(device: GPUDevice): Frame;
/** A buffer of this data, or of so many zero bytes, that can be used in any way but mapping. */
export function createBuffer(device: GPUDevice, contents: ArrayBufferView | number): GPUBuffer;
/** The one-word buffer that holds a buffer's hidden counter. */
export function counterOf(device: GPUDevice, buffer: GPUBuffer): GPUBuffer;
