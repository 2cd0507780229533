// Reads back the counts of an indirect draw, where too large a one would go wrong unnoticed.
/** @import { Frame } from "./frame.js" */
/** @import { Range } from "./resources.js" */
import { MAP_READ, USAGE } from "./context.js";
import { copyPadded } from "./copies.js";

/**
 * What `check` throws rejects the promise of the frame's submit.
 * @param {Frame} frame @param {Range} source the draw's arguments
 * @param {(count: number, instances: number) => void} check
 */
export function checkCounts(frame, source, check) {
  const buffer = frame.context.device.createBuffer({ size: 8, usage: MAP_READ | USAGE.COPY_DST });
  copyPadded(frame, "indirect", source, { buffer, offset: 0, size: 8 });
  const read = () => {
    const [count, instances] = new Uint32Array(buffer.getMappedRange());
    buffer.destroy();
    check(count, instances);
  };
  // The mapping fails only with the device, whose loss is reported elsewhere.
  frame.checks.push(() => buffer.mapAsync(MAP_READ).then(read, () => {}));
}
