// What the runtime has to know of WebGPU's texture formats.
import { classOf } from "./errors.js";

/**
 * The texture of a bound value, or undefined for a bare GPUTextureView, which does not say.
 * @param {any} value @returns {GPUTexture | undefined}
 */
export function textureOf(value) {
  if (classOf(value) === "GPUTexture") return value;
  return classOf(value?.texture) === "GPUTexture" ? value.texture : undefined;
}

/**
 * The format that a value's view asks for, or else its texture's format.
 * @param {any} value @returns {string | undefined}
 */
export function formatOf(value) {
  const texture = textureOf(value);
  return texture && (value.format ?? texture.format);
}

export function isDepth(/** @type {string} */ format) {
  return format.startsWith("depth");
}

/**
 * Whether the device can filter a float or depth format.
 * @param {GPUDevice} device @param {string} format
 */
export function isFilterable({ features }, format) {
  if (isDepth(format) || /16[us]norm$/.test(format)) return false;
  return !format.endsWith("32float") || features.has("float32-filterable");
}

export function hasAlpha(/** @type {string} */ format) {
  return /rgba|bgra|rgb\d+a|^astc/.test(format);
}
