// The viewer, for one stage of a program of the bundle.
/** @import { Session } from "./session.js" */
import { readText } from "./standin.js";
import { viewer } from "./viewer.js";

/** @param {Session} session @param {string} name @param {string} stage as Direct3D calls it */
export async function listingsOf({ manifest, index }, name, stage) {
  const { stages, compute } = manifest.programs[name];
  // With a plan, the stages before the pixel shader run as compute passes.
  const { module, bindings } = compute?.[stage] ?? stages[stage === "pixel" ? "fragment" : stage];
  const { listing, warnings } = index.programs[name][stage];
  const paths = [
    `preview/listings/${listing}`,
    `shaders/${module}`,
    `shaders/${module.replace(/^modules(.*)wgsl$/, "maps$1map.json")}`,
  ];
  const [disassembly, code, map] = await Promise.all(paths.map(readText));
  /** @type {{line: number, instructions: {offset: number}[]}[]} */
  const locations = JSON.parse(map).lines;
  const instructions = new Map(
    locations.map((each) => [each.line, each.instructions.map(({ offset }) => offset)]),
  );
  return viewer({
    disassembly: JSON.parse(disassembly),
    wgsl: code
      .trimEnd()
      .split("\n")
      .map((text, at) => [instructions.get(at + 1) ?? [], text]),
    bindings: bindings.flatMap((at) => [
      manifest.bindings[at],
      ...(manifest.bindings[at].parts ?? []),
    ]),
    warnings: warnings.map((at) => index.warnings[at]),
  });
}
