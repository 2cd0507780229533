// The arguments of unity.js, xna.js and bgfx.js, whose functions return values for `frame.set`.
import type { TextureValue } from "./types.js";

type Vector = ArrayLike<number>;
/** 16 numbers with the translation at 12 to 14, as DOMMatrix, glMatrix, XNA and bx keep them. */
export type Matrix = ArrayLike<number>;
export type Values = Record<string, unknown>;

export interface Camera {
  position: Vector;
  /** By default the origin. */
  target?: Vector;
  up?: Vector;
  /** The width and height of what is drawn into, in pixels. */
  size: Vector;
  /** Vertical, in degrees. By default 60. */
  fov?: number;
  /** Makes the camera orthographic: how much of the world it sees from bottom to top. */
  height?: number;
  near?: number;
  far?: number;
}

/** What is being drawn. Its colours reach the shader with no conversion. */
export interface Scene {
  camera: Camera;
  /** A directional light. `direction` is the way that it shines. */
  light?: { direction: Vector; color?: Vector };
  ambient?: Vector | { sky: Vector; ground: Vector };
  /** In seconds. */
  time?: number;
  /** Unity only: the cube that is reflected. By default the ambient colour. */
  environment?: TextureValue;
  /** Unity only: the light's depth texture, and the sphere that it covers. */
  shadow?: { map: GPUTexture; radius: number; center?: Vector; strength?: number };
}
