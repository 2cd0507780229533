// Times naga from SPIR-V to WGSL for translate.py. Prints a JSON list with the CPU seconds that
// each file took, or null where naga failed. The files' paths come as a JSON list on stdin.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

// Unlike import, require looks in NODE_PATH.
const entry = createRequire(join(process.cwd(), "index.js")).resolve("naga-wasm");
const naga = await import(pathToFileURL(entry));

function seconds(spirv) {
  const start = process.cpuUsage();
  let module, info;
  try {
    module = naga.parseSpirv(spirv);
    info = naga.validate(module);
    naga.writeWgsl(module, info);
  } catch {
    return null;
  } finally {
    info?.free();
    module?.free();
  }
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

const sources = JSON.parse(readFileSync(0, "utf8")).map((path) => readFileSync(path));
// Untimed, so that V8's optimisation of the WebAssembly is not charged to naga.
for (let round = 0; round < Number(process.argv[2]); round++) sources.forEach(seconds);
console.log(JSON.stringify(sources.map(seconds)));
