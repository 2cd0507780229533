import type { Matrix, Scene, Values } from "./engines.js";
import type { ColorSpace } from "./types.js";

export interface Build {
  /** `false` for Unity 5.4 and older. */
  reversedDepth?: boolean;
  /** Draws upside down, as Unity does into a render texture. Front faces are then `ccw`. */
  flipped?: boolean;
}

/** The camera, the light, the ambient light, the shadow and the time. */
export function scene(scene: Scene, build?: Build): Values;
/** Replaces `scene` for the ShadowCaster passes that draw into the scene's shadow map. */
export function shadowCaster(scene: Scene, build?: Build): Values;
/** An object's matrices. Shaders up to Unity 5.5 also need `scene`, for the combined matrices. */
export function object(matrix: Matrix, scene?: Scene, build?: Build): Values;
/** A texture with its `_TexelSize` and its `_HDR`. */
export function texture(
  name: string,
  texture: GPUTexture,
  how?: { encoding?: "plain" | "dldr" | "rgbm"; colorSpace?: ColorSpace },
): Values;
