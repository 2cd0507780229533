// Works out the keys that manifests of the first release lack. `build` writes them into later ones.
/** @import { Binding, Manifest, Member, ProgramEntry, StageEntry } from "./manifest.js" */

const NUMERIC = /^(?:min\d+)?(bool|double|float|u?int)([1-4])?(?:x([1-4]))?$/;
const [CONSTANT, RESOURCE, SAMPLER, REGISTER] = [0, 1, 2, 3];

/** @param {Member} member of a constant buffer @returns {Member} */
function withShape(member) {
  const [, scalar = null, first = "1", second] = NUMERIC.exec(member.type) ?? [];
  const [rows, columns] = second ? [+first, +second] : [1, scalar ? +first : 0];
  const [width, byRow] = [scalar === "double" ? 8 : 4, member.rowMajor || !second];
  const pitch = 16 * Math.ceil((width * (byRow ? columns : rows)) / 16);
  const [rowStride, columnStride] = byRow ? [pitch, width] : [width, pitch];
  const members = member.members.map(withShape);
  return { ...member, members, scalar, rows, columns, rowStride, columnStride };
}

/**
 * Gives a program its own copies of its bindings and interfaces, with the missing fields added.
 * @param {Manifest} manifest @param {ProgramEntry} program
 */
export function addAnswers({ bindings, interfaces, defaults, defaultTextures = {} }, program) {
  /** @type {[string[], string, number][]} */
  const claims = [];
  const values = defaults[program.defaults ?? -1] ?? {};
  /** @param {string} prefix @param {[string | null, number][]} names */
  const claimed = (prefix, names, keys = /** @type {string[]} */ ([])) => {
    for (const [name, rank] of names) {
      if (name) claims.push([keys, prefix + name, rank], [keys, name, rank]);
    }
    return keys;
  };
  /** @param {Binding} binding @param {string} prefix @returns {Binding} */
  const answered = (binding, prefix) => {
    const { kind, name, register, space } = binding;
    const suffix = kind === "counter" ? ".counter" : "";
    const members = kind === "constant-buffer" ? binding.members.map(withShape) : [];
    for (const each of members) claimed(prefix, [[each.name, CONSTANT]]);
    const keys = claimed(prefix, [
      [name && name + suffix, kind === "sampler" ? SAMPLER : RESOURCE],
      [`${register}.space${space}${suffix}`, REGISTER],
      [space ? null : register + suffix, REGISTER],
    ]);
    const stored = values[name ?? ""];
    const color = typeof stored === "string" && (defaultTextures[stored] ?? defaultTextures.gray);
    const parts = binding.parts?.map((each) => answered(each, prefix));
    return { ...binding, members, keys, parts, defaultColor: color || undefined };
  };
  /** @type {[string, StageEntry][]} */
  const stages = [program.stages, program.compute ?? {}].flatMap(Object.entries);
  for (const [key, stage] of stages) {
    const facts = interfaces[stage.interface];
    const prefix = `${(facts.sourceStage ?? key).replace("fragment", "pixel")[0]}s:`;
    const hostValues = facts.hostValues.map((each) => ({
      ...each,
      keys: claimed(prefix, each.kind === "class-instance" ? [[each.register, REGISTER]] : []),
    }));
    stage.interface = interfaces.push({ ...facts, prefix, hostValues }) - 1;
    stage.bindings = stage.bindings.map((at) => bindings.push(answered(bindings[at], prefix)) - 1);
  }
  // When two things claim a key, the one of the lower rank has it.
  const best = new Map(claims.sort((a, b) => b[2] - a[2]).map(([, key, rank]) => [key, rank]));
  for (const [keys, key, rank] of claims) if (best.get(key) === rank) keys.push(key);
}
