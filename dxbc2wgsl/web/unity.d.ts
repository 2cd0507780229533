import type { Matrix, Scene, Values } from "./engines.js";
import type { ColorSpace } from "./types.js";

export interface Build {
  /** `false` for Unity 5.4 and older. */
  reversedDepth?: boolean;
  /** Upside down, as Unity draws into a texture that a shader reads. Front faces are then `ccw`. */
  flipped?: boolean;
}

/** The camera, the light, the ambient light, the shadow and the time. */
export function scene(scene: Scene, build?: Build): Values;
/** In place of `scene`, for the ShadowCaster passes that draw into its shadow map. */
export function shadowCaster(scene: Scene, build?: Build): Values;
/** Shaders up to Unity 5.5 need the scene too. */
export function object(matrix: Matrix, scene?: Scene, build?: Build): Values;
/** A texture with its `_TexelSize` and its `_HDR`. */
export function texture(
  name: string,
  texture: GPUTexture,
  how?: { encoding?: "plain" | "dldr" | "rgbm"; colorSpace?: ColorSpace },
): Values;
