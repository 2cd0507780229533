// node pyodide.mjs WHEEL CONSTRUCT_FOLDER VERTEX PIXEL: prints what Pyodide makes of the two blobs.
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [wheel, construct, ...paths] = process.argv.slice(2);
const pyodide = await loadPyodide();
const packages = pyodide.runPython("import site; site.getsitepackages()[0]");
pyodide.unpackArchive(new Uint8Array(readFileSync(wheel)), "wheel", { extractDir: packages });
pyodide.mountNodeFS(`${packages}/construct`, construct);

const library = pyodide.pyimport("dxbc2wgsl");
const [vertex, pixel] = paths.map((path) => pyodide.toPy(new Uint8Array(readFileSync(path))));
const linked = library.link(vertex, pixel).fragment;
console.log(JSON.stringify([library.translate(pixel).wgsl, linked.reflection.to_json()]));
