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
    `preview/maps/${module.split(".").at(-2)}.json`,
  ];
  const [disassembly, code, map] = await Promise.all(paths.map(readText));
  /** @type {Record<number, number[]>} */
  const instructions = JSON.parse(map);
  // The map counts from 1, after the comments at the top and the empty line that ends them.
  const lines = code.trimEnd().split("\n");
  const header = lines.indexOf("");
  return viewer({
    disassembly: JSON.parse(disassembly),
    wgsl: lines.map((text, at) => [instructions[at - header] ?? [], text]),
    bindings: bindings.flatMap((at) => [
      manifest.bindings[at],
      ...(manifest.bindings[at].parts ?? []),
    ]),
    warnings: warnings.map((at) => index.warnings[at]),
  });
}
