// The constants that Unity sets for a camera, a light and an object, in the built-in pipeline and in
// URP. Its world is left-handed, its view space looks down -z, and its shaders put the matrix first.
/** @import * as api from "./unity.js" */
/** @import { Matrix, Scene, Values } from "./engines.js" */
/** @import { FullCamera } from "./space.js" */
import { unknownName } from "./errors.js";
import {
  cameraOf,
  IDENTITY,
  inverse,
  product,
  projectionOf,
  scaled,
  scaling,
  sceneOf,
  transposed,
  viewOf,
  volumeScale,
} from "./space.js";

const FLIP_Z = scaling(1, 1, -1);
const WHITE = [1, 1, 1, 1];
// From clip space to the coordinates of a texture whose first row is its top.
const TO_TEXTURE = [0.5, 0, 0, 0, 0, -0.5, 0, 0, 0, 0, 1, 0, 0.5, 0.5, 0, 1];
const FAR_AWAY = 1e9;
// Zeros here say that there are no other lights, no second probe, no probe volume and no bias.
const ABSENT = `
  _AdditionalLightsCount _AdditionalLightsPosition _AdditionalLightsColor _AdditionalLightsAttenuation
  _AdditionalLightsSpotDir unity_LightIndices unity_4LightPosX0 unity_4LightPosY0 unity_4LightPosZ0
  unity_4LightAtten0 unity_SpecCube0_ProbePosition unity_SpecCube1_ProbePosition unity_SpecCube1_BoxMin
  unity_SpecCube1_BoxMax unity_ProbeVolumeParams unity_ProbeVolumeMin unity_ProbeVolumeSizeInv
  unity_ProbeVolumeWorldToObject unity_FogColor unity_LightShadowBias _TextureSampleAdd
`
  .trim()
  .split(/\s+/);

/** @param {FullCamera} camera @param {api.Build} build */
function matricesOf(camera, { reversedDepth = true, flipped = false }) {
  const view = product(FLIP_Z, viewOf(camera, 1));
  const flip = scaling(1, flipped ? -1 : 1, -1);
  const projection = product(projectionOf(camera, +reversedDepth, +!reversedDepth), flip);
  return { view, projection, both: product(projection, view) };
}

/** Each matrix by its rows, under all the names in its key. @param {Record<string, Matrix>} matrices */
function named(matrices) {
  return Object.fromEntries(
    Object.entries(matrices).flatMap(([names, matrix]) => {
      const rows = Float32Array.from(transposed(matrix));
      return names.split(" ").map((name) => [name, rows]);
    }),
  );
}

/** @param {FullCamera} camera @param {api.Build} build @returns {Values} */
function cameraValues(camera, build) {
  const { reversedDepth: isReversed = true, flipped = false } = build;
  const {
    position,
    size: [width, height],
    near,
    far,
  } = camera;
  const { view, projection, both } = matricesOf(camera, build);
  // The matrices that are named after the camera keep OpenGL's depth, on every platform.
  const portable = product(projectionOf(camera, -1, 1), FLIP_Z);
  const [x, y] = isReversed ? [far / near - 1, 1] : [1 - far / near, far / near];
  const screen = [width, height, 1 + 1 / width, 1 + 1 / height];
  const half = (camera.height ?? 0) / 2;
  return {
    ...named({
      unity_MatrixV: view,
      unity_MatrixInvV: inverse(view),
      "glstate_matrix_projection _ProjMatrix": projection,
      "unity_MatrixInvP _InvProjMatrix": inverse(projection),
      "unity_MatrixVP _ViewProjMatrix _NonJitteredViewProjMatrix _PrevViewProjMatrix": both,
      "unity_MatrixInvVP _InvViewProjMatrix": inverse(both),
      unity_CameraProjection: portable,
      unity_CameraInvProjection: inverse(portable),
      unity_WorldToCamera: viewOf(camera, 1),
      unity_CameraToWorld: inverse(viewOf(camera, 1)),
    }),
    _WorldSpaceCameraPos: position,
    _ProjectionParams: [flipped ? -1 : 1, near, far, 1 / far],
    _ZBufferParams: [x, y, x / far, y / far],
    _ScreenParams: screen,
    _ScaledScreenParams: screen,
    _ScreenSize: [width, height, 1 / width, 1 / height],
    _ScaleBiasRt: flipped ? [-1, 1, -1, 1] : [1, 0, 1, 1],
    unity_OrthoParams: [(half * width) / height, half, 0, Number(half > 0)],
  };
}

/**
 * Light that goes evenly from the ground's colour to the sky's needs only the first two bands of
 * spherical harmonics. A surface gathers it over a hemisphere, which leaves two thirds of the slope.
 * @param {number[]} sky @param {number[]} ground
 */
function harmonics(sky, ground) {
  const bands = [..."rgb"].flatMap((channel, at) => [
    [`unity_SHA${channel}`, [0, (sky[at] - ground[at]) / 3, 0, (sky[at] + ground[at]) / 2]],
    [`unity_SHB${channel}`, [0, 0, 0, 0]],
  ]);
  return { ...Object.fromEntries(bands), unity_SHC: [0, 0, 0, 1] };
}

/** The light as a camera that sees all of the shadow's sphere. @param {Scene} given */
function lightCamera(given) {
  if (!given.shadow) throw new TypeError("The scene needs a shadow: {map, radius}.");
  const { map, radius, center = [0, 0, 0] } = given.shadow;
  const position = sceneOf(given).toLight.map((each, at) => center[at] + 2 * radius * each);
  const size = [map.width, map.height];
  return cameraOf({ position, target: center, size, height: 2 * radius, near: 0, far: 3 * radius });
}

/** @param {Scene} given @param {api.Build} build @returns {Values} */
function shadowValues(given, { reversedDepth }) {
  const { map, strength = 1 } = given.shadow ?? {};
  const [x, y] = [1 / (map?.width ?? 1), 1 / (map?.height ?? 1)];
  const toMap = map
    ? product(TO_TEXTURE, matricesOf(lightCamera(given), { reversedDepth }).both)
    : IDENTITY;
  // There is one cascade, which reaches everywhere and never fades.
  const cascades = Array(5).fill(transposed(toMap));
  const radii = [FAR_AWAY, 0, 0, 0];
  const spheres = [0, 1, 2, 3].map((at) => [`_CascadeShadowSplitSpheres${at}`, [0, 0, 0, 0]]);
  return {
    _MainLightShadowmapTexture: map ?? null,
    _MainLightWorldToShadow: cascades,
    _MainLightShadowParams: [map ? strength : 0, 1, 0, 0],
    _MainLightShadowmapSize: [x, y, 1 / x, 1 / y],
    _MainLightShadowOffset0: [-x / 2, -y / 2, x / 2, -y / 2],
    _MainLightShadowOffset1: [-x / 2, y / 2, x / 2, y / 2],
    ...Object.fromEntries(spheres),
    _CascadeShadowSplitSphereRadii: radii,
    unity_WorldToShadow: cascades,
    unity_ShadowSplitSpheres: Array(4).fill([0, 0, 0, 0]),
    unity_ShadowSplitSqRadii: radii,
    unity_ShadowFadeCenterAndType: [0, 0, 0, 0],
    _LightShadowData: [1 - strength, 0, 0, 0],
    _LightSplitsNear: [0, FAR_AWAY, FAR_AWAY, FAR_AWAY],
    _LightSplitsFar: Array(4).fill(FAR_AWAY),
  };
}

/** @type {typeof api.scene} */
export function scene(given, build = {}) {
  const { camera, toLight, lightColor, sky, ground, ambient, time } = sceneOf(given);
  const times = [time / 8, time / 4, time / 2, time];
  const environment = given.environment ?? [...ambient, 1];
  // The oldest passes light each vertex in view space, with up to eight lights.
  const view = matricesOf(camera, build).view;
  const inView = product(view, [...toLight, 0, ...Array(12).fill(0)]).slice(0, 4);
  const none = [0, 0, 0, 0];
  return {
    ...cameraValues(camera, build),
    ...shadowValues(given, build),
    ...harmonics(sky, ground),
    _WorldSpaceLightPos0: [...toLight, 0],
    _MainLightPosition: [...toLight, 0],
    _LightColor0: [...lightColor, 1],
    _MainLightColor: [...lightColor, 1],
    ...Object.fromEntries(ABSENT.map((name) => [name, none])),
    unity_LightPosition: [inView, ...Array(7).fill([0, 0, 1, 0])],
    unity_LightColor: [[...lightColor, 1], ...Array(7).fill(none)],
    unity_LightAtten: Array(8).fill([-1, 1, 0, FAR_AWAY]),
    unity_SpotDirection: Array(8).fill([0, 0, 1, 0]),
    unity_VertexLightParams: [1, 0, 1, 0],
    // Shaders double this value, so it holds half the ambient light.
    glstate_lightmodel_ambient: [...scaled(ambient, 0.5), 1],
    unity_AmbientSky: [...sky, 1],
    unity_AmbientEquator: [...ambient, 1],
    unity_AmbientGround: [...ground, 1],
    _GlossyEnvironmentColor: [...ambient, 1],
    _GlossyEnvironmentCubeMap: environment,
    unity_SpecCube0: environment,
    unity_SpecCube1: environment,
    // Its w is the first probe's weight.
    unity_SpecCube0_BoxMin: [-FAR_AWAY, -FAR_AWAY, -FAR_AWAY, 1],
    unity_SpecCube0_BoxMax: [FAR_AWAY, FAR_AWAY, FAR_AWAY, 1],
    unity_ProbeVolumeSH: none,
    // A fog that lets all the light through, whichever kind it is.
    unity_FogParams: [0, 0, 0, 1],
    _ScreenSpaceOcclusionTexture: WHITE,
    _AmbientOcclusionParam: [1, 0, 0, 0],
    _ClipRect: [-32767, -32767, 32767, 32767],
    _Time: [time / 20, time, 2 * time, 3 * time],
    _SinTime: times.map(Math.sin),
    _CosTime: times.map(Math.cos),
    _TimeParameters: [time, Math.sin(time), Math.cos(time), 0],
    unity_DeltaTime: [1 / 60, 60, 1 / 60, 60],
  };
}

/** @type {typeof api.shadowCaster} */
export function shadowCaster(given, { reversedDepth = true } = {}) {
  const camera = lightCamera(given);
  const texel = (camera.height ?? 0) / camera.size[1];
  const { view, projection, both } = matricesOf(camera, { reversedDepth });
  return {
    ...scene(given, { reversedDepth }),
    ...named({ unity_MatrixV: view, glstate_matrix_projection: projection, unity_MatrixVP: both }),
    _LightDirection: sceneOf(given).toLight,
    // A caster moves away from the light, and into itself, or it would shade its own surface.
    _ShadowBias: [-2 * texel, -2 * texel, 0, 0],
    unity_LightShadowBias: [((reversedDepth ? -2 : 2) * texel) / camera.far, 1, 2 * texel, 0],
  };
}

/** @type {typeof api.object} */
export function object(matrix, given, build = {}) {
  const [toWorld, toObject] = [transposed(matrix), transposed(inverse(matrix))];
  const instances = [{ unity_ObjectToWorldArray: toWorld, unity_WorldToObjectArray: toObject }];
  const values = {
    unity_ObjectToWorld: toWorld,
    unity_WorldToObject: toObject,
    _Object2World: toWorld,
    _World2Object: toObject,
    unity_MatrixPreviousM: toWorld,
    unity_WorldTransformParams: [0, 0, 0, volumeScale(matrix) < 0 ? -1 : 1],
    unity_BaseInstanceID: 0,
    unity_Builtins0Array: instances,
    unity_Builtins1Array: instances,
  };
  if (!given) return values;
  const { view, both } = matricesOf(cameraOf(given.camera), build);
  const modelView = product(view, matrix);
  const combined = named({
    glstate_matrix_mvp: product(both, matrix),
    glstate_matrix_modelview0: modelView,
    glstate_matrix_transpose_modelview0: transposed(modelView),
    glstate_matrix_invtrans_modelview0: transposed(inverse(modelView)),
  });
  return { ...values, ...combined };
}

// For each HDR encoding: the scale, the exponent, and whether alpha scales the colour.
/** @type {Record<string, Record<string, number[]>>} */
const DECODING = {
  gamma: { plain: [1, 1, 0, 0], dldr: [2, 1, 0, 0], rgbm: [5, 1, 0, 1] },
  linear: { plain: [1, 1, 0, 0], dldr: [2 ** 2.2, 1, 0, 0], rgbm: [5 ** 2.2, 2.2, 0, 1] },
};

/** @type {typeof api.texture} */
export function texture(name, image, { encoding = "plain", colorSpace = "linear" } = {}) {
  const decoding = DECODING[colorSpace]?.[encoding];
  if (!decoding)
    throw unknownName(
      `A ${colorSpace} texture has no encoding`,
      encoding,
      Object.keys(DECODING.gamma),
    );
  const { width, height } = image;
  return {
    [name]: image,
    [`${name}_TexelSize`]: [1 / width, 1 / height, width, height],
    [`${name}_HDR`]: decoding,
  };
}
