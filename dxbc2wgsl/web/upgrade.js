// Upgrades early manifests of version 1 with the fields that later ones have.
/** @import { Manifest } from "./manifest.js" */
import { addAnswers } from "./firstrelease.js";

/** @type {Record<string, number[]>} */
const TEXTURES = {
  white: [1, 1, 1, 1],
  black: [0, 0, 0, 1],
  gray: [0.5, 0.5, 0.5, 1],
  bump: [1, 0.5, 1, 0.5],
  red: [1, 0, 0, 1],
};

/** Adds what early manifests lack: default textures' colours, textures' tiling, and keys. */
export function upgraded(/** @type {Manifest} */ manifest) {
  if (manifest.defaultTextures) return manifest;
  const defaults = manifest.defaults.map((values) => {
    const textures = Object.keys(values).filter((name) => typeof values[name] === "string");
    const tilings = textures.map((name) => [`${name}_ST`, [1, 1, 0, 0]]);
    return { ...Object.fromEntries(tilings), ...values };
  });
  const whole = { ...manifest, defaults, defaultTextures: TEXTURES };
  for (const program of Object.values(whole.programs)) addAnswers(whole, program);
  return whole;
}
