// What adapter.html is to Chromium: evaluates the calls of adapter.py, framed as child.py says.
import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";
import { create, globals } from "webgpu";
import "./adapter.mjs";

Object.assign(globalThis, globals);
Object.defineProperty(globalThis, "navigator", { value: { gpu: create([]) } });
runInThisContext(readFileSync(new URL("../support/browser.js", import.meta.url), "utf8"));

let pending = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  pending = Buffer.concat([pending, chunk]);
  const header = /^\n@dxbc2wgsl (\d+)\n/.exec(pending.toString("latin1", 0, 64));
  if (!header || pending.length < header[0].length + Number(header[1])) continue;
  const [call, argument] = JSON.parse(pending.toString("utf8", header[0].length));
  pending = Buffer.alloc(0);
  const reply = await runInThisContext(call)(argument);
  process.stdout.write(`\n@dxbc2wgsl ${Buffer.byteLength(reply)}\n${reply}`);
}
process.exit(0);
