// One binding of one program, and what it holds now.
/** @import { Binding } from "./manifest.js" */
/** @import { Block } from "./constants.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Bound, Range } from "./resources.js" */

/**
 * The parameters of the draw, dispatch or step of a plan that is being recorded.
 * @typedef {object} Call
 * @property {number} baseVertex
 * @property {number} baseInstance
 * @property {number} layer
 * @property {number} layers
 * @property {number} viewport
 * @property {number} [groups]
 * @property {(variable: string) => Range | number[]} [plan]
 *
 * @typedef {object} Slot
 * @property {Binding} declared as the manifest has it
 * @property {Binding} binding the same, or one that is derived from it to suit the value or the draw
 * @property {unknown} value what the caller has set, or null
 * @property {number[]} [color] what the caller has set in place of a texture
 * @property {(binding: Binding) => void} [rebind] binds the same value in another way
 * @property {string} name for messages
 * @property {boolean} isWritten
 * @property {Block} [block] the runtime's own bytes, which are bound if nothing else is
 * @property {Bound} [bound] changed only by `assign`
 * @property {Bound} [substitute] what one draw binds where WebGPU would reject `bound`
 * @property {{forget(): void}} [group]
 * @property {((frame: Frame, call: Call) => void) | null} [refresh] runs before every draw, and may
 *   record copies
 * @property {((frame: Frame) => void) | null} [finish] runs after every draw that may have written it
 */

export function registerOf(
  /** @type {{register: string | null, space: number}} */ { register, space },
) {
  return space ? `${register}.space${space}` : `${register}`;
}

export function isWritten(/** @type {Binding} */ { layout: { buffer, storageTexture } }) {
  return buffer?.type === "storage" || (!!storageTexture && storageTexture.access !== "read-only");
}

/** @param {Binding} binding @returns {Slot} */
export function emptySlot(binding) {
  return {
    declared: binding,
    binding,
    value: null,
    color: undefined,
    rebind: undefined,
    finish: null,
    name: binding.name ?? (binding.register ? registerOf(binding) : binding.wgslName),
    isWritten: isWritten(binding),
    block: undefined,
    bound: undefined,
    substitute: undefined,
    group: undefined,
    refresh: null,
  };
}

/** Replaces what a slot binds, and lets go of the old resource. @param {Slot} slot @param {Bound | undefined} bound */
export function assign(slot, bound) {
  slot.bound = bound;
  slot.substitute = undefined;
  slot.group?.forget();
}

/** @param {Slot} slot @param {Bound | undefined} substitute */
export function setSubstitute(slot, substitute) {
  if (slot.substitute === substitute) return;
  slot.substitute = substitute;
  slot.group?.forget();
}

/** What the next draw binds, for a slot that does not bind its block. */
export function inEffect(/** @type {Slot} */ { substitute, bound }) {
  return /** @type {Bound} */ (substitute ?? bound);
}
