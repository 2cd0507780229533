// node pyodide.mjs VERTEX PIXEL WHEEL...: prints what Pyodide makes of the two blobs.
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [paths, wheels] = [process.argv.slice(2, 4), process.argv.slice(4)];
const pyodide = await loadPyodide();
const packages = pyodide.runPython("import site; site.getsitepackages()[0]");
for (const wheel of wheels) {
  pyodide.unpackArchive(new Uint8Array(readFileSync(wheel)), "wheel", { extractDir: packages });
}

const library = pyodide.pyimport("dxbc2wgsl");
const [vertex, pixel] = paths.map((path) => pyodide.toPy(new Uint8Array(readFileSync(path))));
const linked = library.link(vertex, pixel).fragment;
console.log(JSON.stringify([library.translate(pixel).wgsl, linked.reflection.to_json()]));
