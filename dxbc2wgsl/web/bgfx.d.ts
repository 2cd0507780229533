import type { Matrix, Scene, Values } from "./engines.js";

export function scene(scene: Scene): Values;
export function object(matrix: Matrix, scene: Scene): Values;
