// The parameters that XNA's and MonoGame's stock effects get from their classes, under names that
// most other effects have too. The world is right-handed, and shaders put the vector first.
/** @import * as api from "./xna.js" */
/** @import { Scene } from "./engines.js" */
import {
  cameraOf,
  inverse,
  product,
  projectionOf,
  scaled,
  scaling,
  sceneOf,
  transposed,
  viewOf,
} from "./space.js";

const FLIP_Z = scaling(1, 1, -1);
const BLACK = [0, 0, 0];

function matricesOf(/** @type {Scene} */ given) {
  const camera = cameraOf(given.camera);
  const View = product(FLIP_Z, viewOf(camera, -1));
  const Projection = product(projectionOf(camera, 0, 1), FLIP_Z);
  return { View, Projection, ViewProjection: product(Projection, View) };
}

/** @type {typeof api.scene} */
export function scene(given) {
  const { camera, toLight, lightColor, time } = sceneOf(given);
  const [width, height] = camera.size;
  const others = [1, 2].flatMap((light) =>
    ["Direction", "DiffuseColor", "SpecularColor"].map((part) => [
      `DirLight${light}${part}`,
      BLACK,
    ]),
  );
  return {
    ...matricesOf(given),
    ...Object.fromEntries(others),
    EyePosition: camera.position,
    DirLight0Direction: scaled(toLight, -1),
    DirLight0DiffuseColor: lightColor,
    DirLight0SpecularColor: lightColor,
    // A vector of zeros turns the fog off.
    FogVector: [0, 0, 0, 0],
    FogColor: BLACK,
    // SpriteBatch draws in pixels, from the top left.
    MatrixTransform: [2 / width, 0, 0, 0, 0, -2 / height, 0, 0, 0, 0, 1, 0, -1, 1, 0, 1],
    Time: time,
  };
}

/** @type {typeof api.object} */
export function object(matrix, given, material = {}) {
  const {
    diffuse = [1, 1, 1],
    emissive = BLACK,
    specular = [1, 1, 1],
    power = 16,
    alpha = 1,
  } = material;
  const { ambient } = sceneOf(given);
  const whole = product(matricesOf(given).ViewProjection, matrix);
  // The shaders have no ambient light and no alpha of their own, so both are folded into the colours.
  const glow = emissive.map((each, at) => each + (given.light ? ambient[at] * diffuse[at] : 0));
  const color = given.light ? diffuse : diffuse.map((each, at) => each + emissive[at]);
  return {
    World: Array.from(matrix),
    WorldInverseTranspose: transposed(inverse(matrix)),
    WorldViewProj: whole,
    WorldViewProjection: whole,
    DiffuseColor: [...scaled(color, alpha), alpha],
    EmissiveColor: scaled(glow, alpha),
    SpecularColor: specular,
    SpecularPower: power,
  };
}
