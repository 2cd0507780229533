// What the runtime reads of bundle.json. bundle.schema.json describes all of it.
import type { RenderState } from "./types.js";

export interface Member {
  name: string;
  type: string;
  offset: number;
  size: number;
  elements: number;
  stride: number;
  rowMajor: boolean;
  members: Member[];
  /** `float`, `double`, `int`, `uint` or `bool`. Null for what is not made of numbers. */
  scalar: string | null;
  rows: number;
  columns: number;
  rowStride: number;
  columnStride: number;
}

export interface VertexFormat {
  bytes: number;
  channels: number;
  type: "f32" | "i32" | "u32";
  /** Whether WebGPU has it. Only a plan fetches the others. */
  isNative: boolean;
  /** The three words that describe the format in a plan's table of attributes. */
  words: number[];
}

export interface Binding {
  name: string | null;
  wgslName: string;
  register: string | null;
  space: number;
  group: number;
  binding: number;
  kind: string;
  layout: GPUBindGroupLayoutEntry;
  dimension?: string | null;
  format: string | null;
  size: number | null;
  fullSize?: number;
  stride: number | null;
  layer: number | null;
  members: Member[];
  parts?: Binding[];
  data?: number[];
  /** The names by which it can be set, with and without its stage's prefix. */
  keys: string[];
  samplerState?: GPUSamplerDescriptor;
  defaultColor?: number[];
  /** Not in a manifest: the case of a choice for which the runtime derived this binding. */
  case?: string;
}

export interface HostValue {
  kind: string;
  offset: number;
  words: number;
  /** The names by which a class instance is set. */
  keys?: string[];
  register: string | null;
  space: number;
}

export interface Attribute {
  semantic: string;
  /** Not in a manifest: what feeds an input if the vertices lack its own semantic. */
  alias?: string;
  index: number;
  register: number;
  location: number;
  type: "f32" | "i32" | "u32";
  interpolation?: string | null;
  blendSource?: number | null;
}

export interface Interface {
  /** The stage's prefix in a key, such as the `ps:` of `ps:albedo`. */
  prefix: string;
  inputs: Attribute[];
  outputs: Attribute[];
  builtins: string[];
  hostValues: HostValue[];
  hostNotes: { code: string }[];
  workgroupSize?: number[] | null;
  sourceStage?: string | null;
  hasFineDerivatives?: boolean;
  shaderModel: string;
}

export interface StageEntry {
  module: string;
  entryPoint: string;
  interface: number;
  bindings: number[];
  choices?: number[];
}

export interface Case {
  declare: number[];
  replace?: Record<string, string>;
  enable?: string;
  feature?: string;
  layout?: Partial<GPUBindGroupLayoutEntry>;
  stride?: number;
}

export interface CaseTable {
  declarations: string[];
  cases: Record<string, Case>;
}

export interface ChoiceEntry {
  on: string;
  binding?: string;
  sampler?: string;
  default?: string;
  names?: Record<string, string>;
  cases: number;
}

export interface Choice extends ChoiceEntry {
  table: CaseTable;
}

/** A stage with its indices followed and its module compiled. */
export interface Stage extends Interface {
  code: string;
  module: GPUShaderModule;
  entryPoint: string;
  bindings: Binding[];
  choices: Choice[];
}

export type Formula = number | string | [string, Formula, Formula];
export interface Work {
  buffers: Record<string, string>;
  values: Formula[];
}
export type Step =
  | { repeat: string; times: Formula; steps: Step[] }
  | (Work & { dispatch: string; workgroups: Formula })
  | (Work & { draw: "indexed" | "plain"; corners: Formula });

export interface Plan {
  version: number;
  topologies: Record<string, Record<string, number>>;
  captures: Record<string, { stream: number; words: number }>;
  values: Record<string, Formula>;
  buffers: Record<string, { size: Formula }>;
  steps: Step[];
}

export interface Needs {
  features: string[];
  limits: Record<string, number>;
}

export interface Property {
  type: "color" | "vector" | "float" | "range" | "texture" | "int";
  label?: string;
  /** Unity's names, such as `HDR`, `Gamma`, `Normal` and `HideInInspector`. */
  flags?: string[];
  attributes?: string[];
  range?: number[];
  dimension?: GPUTextureViewDimension;
}

export type ColorSpace = "gamma" | "linear";

export interface ProgramEntry extends Needs {
  sources?: string[];
  keywords?: string[];
  tags?: Record<string, string>;
  vertexChannels?: Record<string, string>;
  properties?: number;
  /** Present only if it differs from the bundle's. */
  colorSpace?: ColorSpace;
  stages: Record<string, StageEntry>;
  compute?: Record<string, StageEntry>;
  plan?: number;
  defaults?: number;
  renderState?: number;
  attributeAliases?: Record<string, string>;
  texelSizes?: Record<string, string>;
  maxInstances?: number;
}

export type Defaults = Record<string, (number | string)[] | string>;

export interface Manifest extends Needs {
  format: string;
  version: number;
  programs: Record<string, ProgramEntry>;
  bindings: Binding[];
  interfaces: Interface[];
  renderStates: RenderState[];
  defaults: Defaults[];
  properties?: Record<string, Property>[];
  colorSpace?: ColorSpace;
  stateEnums?: Record<string, unknown[]>;
  plans?: Plan[];
  choices?: ChoiceEntry[];
  caseTables?: CaseTable[];
  defaultTextures?: Record<string, number[]>;
}
