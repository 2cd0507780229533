import { run } from "./harness.mjs";

self.onmessage = async ({ data }) =>
  postMessage(await run(...data).catch((error) => JSON.stringify(error.message)));
