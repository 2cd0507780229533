// A renderer draws one mesh many times in a row, with other constants each time. All that the first
// of those draws has checked, chosen and bound is still good for the rest.
/** @import { Draw } from "./types.js" */
/** @import { Input } from "./assembly.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Groups } from "./groups.js" */
import { issue } from "./assembly.js";

/** The last draw of an open pass, if it needed no copy and wrote no UAV. */
export class Repeat {
  /**
   * @param {number} stamp the program's, which changes when its pipeline may
   * @param {number} version the version of the program's slots
   * @param {Draw} draw @param {Input} input @param {Groups} groups @param {GPURenderPassEncoder} pass
   */
  constructor(stamp, version, draw, input, groups, pass) {
    this.stamp = stamp;
    this.version = version;
    this.draw = draw;
    // The caller may change the object between its draws.
    const { vertices, indices, topology, state, count, instances } = draw;
    const { first, baseVertex, firstInstance } = draw;
    this.was = {
      vertices,
      indices,
      topology,
      state,
      count,
      instances,
      first,
      baseVertex,
      firstInstance,
    };
    this.input = input;
    this.groups = groups;
    this.pass = pass;
  }

  /**
   * Draws if only constants have changed, and says whether it did.
   * @param {Frame} frame @param {Draw} draw @param {number} stamp @param {number} version
   */
  again(frame, draw, stamp, version) {
    if (draw !== this.draw || stamp !== this.stamp || version !== this.version) return false;
    const { was, groups, pass } = this;
    const { bound } = frame;
    const { indices } = draw;
    const isSame =
      draw.vertices === was.vertices &&
      draw.topology === was.topology &&
      draw.state === was.state &&
      draw.count === was.count &&
      draw.instances === was.instances &&
      draw.first === was.first &&
      draw.baseVertex === was.baseVertex &&
      draw.firstInstance === was.firstInstance &&
      !(draw.indirect || draw.capture || draw.countFrom) &&
      indices === was.indices &&
      (!indices ||
        (indices.buffer === bound.indices &&
          indices.format === bound.indexFormat &&
          (indices.offset ?? 0) === bound.indexOffset));
    if (!isSame || !groups.storeConstants(frame)) return false;
    groups.bind(frame, pass);
    issue(frame, pass, draw, this.input);
    return true;
  }
}
