// The camera, the light and the matrices that the modules for engines share. A matrix is 16 numbers,
// column by column, so that its translation is at 12 to 14.
/** @import { Camera, Scene } from "./engines.js" */
import { checkKeys, keys } from "./errors.js";

/** @typedef {ArrayLike<number>} Numbers */

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const SCENE_KEYS = keys("camera light ambient time environment shadow");
const CAMERA_KEYS = keys("position target up size fov height near far");

/** @param {(row: number, column: number) => number} entry */
function matrixOf(entry) {
  return IDENTITY.map((_, at) => entry(at & 3, at >> 2));
}

/**
 * Multiplies matrices, so that the last is applied first.
 * @param {...Numbers} matrices
 */
export function product(...matrices) {
  return Array.from(
    matrices.reduce((a, b) =>
      matrixOf((row, column) => {
        const at = 4 * column;
        return (
          a[row] * b[at] + a[row + 4] * b[at + 1] + a[row + 8] * b[at + 2] + a[row + 12] * b[at + 3]
        );
      }),
    ),
  );
}

export function transposed(/** @type {Numbers} */ matrix) {
  return matrixOf((row, column) => matrix[4 * row + column]);
}

/** @param {Numbers} a @param {Numbers} b */
export function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {Numbers} a @param {Numbers} b */
function cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** @param {Numbers} vector @param {number} factor */
export function scaled(vector, factor) {
  return [vector[0] * factor, vector[1] * factor, vector[2] * factor];
}

export function normalized(/** @type {Numbers} */ vector) {
  return scaled(vector, 1 / Math.sqrt(dot(vector, vector)));
}

/** The determinant of the upper left 3x3, which is negative if the matrix mirrors. */
export function volumeScale(/** @type {Numbers} */ m) {
  return dot(m, cross([m[4], m[5], m[6]], [m[8], m[9], m[10]]));
}

/** Inverts a matrix. A singular one, as of an object that is scaled to nothing, gives zeros. */
export function inverse(/** @type {Numbers} */ matrix) {
  const [given, result] = [Array.from(matrix), IDENTITY.slice()];
  /** Adds a multiple of one column to another, in both. @param {number} to @param {number} from @param {number} factor */
  const add = (to, from, factor) => {
    for (let row = 0; row < 4; row++) {
      given[to + row] += factor * given[from + row];
      result[to + row] += factor * result[from + row];
    }
  };
  for (let row = 0, own = 0; row < 4; row++, own += 4) {
    for (let other = own + 4; other < 16; other += 4) {
      const [pivot, entry] = [given[own + row], given[other + row]];
      if (Math.abs(entry) > Math.abs(pivot)) add(own, other, pivot * entry < 0 ? -1 : 1);
    }
    if (!given[own + row]) return result.fill(0);
    add(own, own, 1 / given[own + row] - 1);
    for (let other = 0; other < 16; other += 4) {
      if (other !== own) add(other, own, -given[other + row]);
    }
  }
  return result;
}

/** @param {number} x @param {number} y @param {number} z */
export function scaling(x, y, z) {
  return [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, 0, 0, 0, 1];
}

/**
 * Validates a camera, and fills in its defaults.
 * @param {Camera} camera
 */
export function cameraOf(camera) {
  checkKeys("A camera", camera, CAMERA_KEYS);
  const { position, target = [0, 0, 0], size, fov = 60, height, near = 0.3, far = 1000 } = camera;
  if (!position || !size) throw new TypeError("A camera needs a position, and a size in pixels.");
  const forward = normalized(Array.from(target, (each, at) => each - position[at]));
  if (Number.isNaN(forward[0])) throw new RangeError("A camera's target is at its position.");
  const { up = Math.abs(forward[1]) > 0.9999 ? [0, 0, 1] : [0, 1, 0] } = camera;
  return {
    position: Array.from(position),
    forward,
    up,
    size: Array.from(size),
    fov,
    height,
    near,
    far,
  };
}

/** @typedef {ReturnType<typeof cameraOf>} FullCamera */

/**
 * The view matrix, into a space where x is to the right, y up and z ahead.
 * @param {FullCamera} camera @param {1 | -1} hand 1 for a left-handed world
 */
export function viewOf({ position, forward, up }, hand) {
  const side = normalized(cross(up, forward));
  const axes = [scaled(side, hand), cross(forward, side), forward];
  return matrixOf((row, column) => {
    if (row === 3) return Number(column === 3);
    return column < 3 ? axes[row][column] : -dot(axes[row], position);
  });
}

/**
 * The projection matrix, from the space that `viewOf` gives to clip space.
 * @param {FullCamera} camera @param {number} nearDepth @param {number} farDepth the depths of the two planes
 */
export function projectionOf({ size, fov, height, near, far }, nearDepth, farDepth) {
  const y = height ? 2 / height : 1 / Math.tan((fov * Math.PI) / 360);
  const matrix = scaling((y * size[1]) / size[0], y, 0);
  const [nearW, farW] = height ? [1, 1] : [near, far];
  matrix[10] = (farDepth * farW - nearDepth * nearW) / (far - near);
  matrix[14] = nearDepth * nearW - matrix[10] * near;
  if (!height) [matrix[11], matrix[15]] = [1, 0];
  return matrix;
}

/**
 * Validates a scene, and fills in its defaults.
 * @param {Scene} scene
 */
export function sceneOf(scene) {
  checkKeys("A scene", scene, SCENE_KEYS);
  const {
    light = { direction: [0, -1, 0], color: [0, 0, 0] },
    ambient = [0, 0, 0],
    time = 0,
  } = scene;
  checkKeys("A light", light, keys("direction color"));
  const [sky, ground] = "sky" in ambient ? [ambient.sky, ambient.ground] : [ambient, ambient];
  return {
    camera: cameraOf(scene.camera ?? {}),
    toLight: scaled(normalized(light.direction), -1),
    lightColor: scaled(light.color ?? [1, 1, 1], 1),
    sky: scaled(sky, 1),
    ground: scaled(ground, 1),
    ambient: [0, 1, 2].map((at) => (sky[at] + ground[at]) / 2),
    time,
  };
}
