// Reads back an indirect draw's counts, to report a draw that would otherwise fail silently.
/** @import { Frame } from "./frame.js" */
/** @import { Range } from "./resources.js" */
import { MAP_READ, USAGE } from "./context.js";
import { copyPadded } from "./copies.js";

/**
 * Calls `check` with the counts after the submit. If it throws, the submit's promise is rejected.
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
