import type { Matrix, Scene, Values } from "./engines.js";

/** The properties of a BasicEffect, with the same defaults. */
export interface BasicMaterial {
  diffuse?: number[];
  emissive?: number[];
  specular?: number[];
  power?: number;
  alpha?: number;
}

export function scene(scene: Scene): Values;
export function object(matrix: Matrix, scene: Scene, material?: BasicMaterial): Values;
