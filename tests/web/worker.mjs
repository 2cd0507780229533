import { run } from "./harness.mjs";

onmessage = async ({ data }) =>
  postMessage(await run(...data).catch((error) => JSON.stringify(error.message)));
