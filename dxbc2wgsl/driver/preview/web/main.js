// Loads the bundle, and shows the gallery, or the shader that the address names.
import { loadBundle } from "../shaders/runtime/index.js";
import { Gallery } from "./gallery.js";
import { Session } from "./session.js";
import { readText, withStandIn } from "./standin.js";
import { element } from "./viewer.js";
import { Workbench } from "./workbench.js";

const status = /** @type {HTMLElement} */ (document.querySelector("#status"));
const address = new URL("shaders/bundle.json", location.href);
const [manifest, index] = await Promise.all([withStandIn(address), readText("preview/index.json")]);
const read = async (/** @type {URL} */ url) =>
  url.href === address.href ? manifest : withStandIn(url);
const session = new Session(
  await loadBundle(address, { read }),
  JSON.parse(manifest),
  JSON.parse(index),
);
const gallery = new Gallery(session);
const page = element("div");
document.querySelector("main")?.append(gallery.root, page);

/** The gallery is only hidden, so that its search, its pictures and its place are there on return. */
let left = { top: 0, focus: /** @type {Element | null} */ (null) };

function route() {
  const shader = new URLSearchParams(location.hash.slice(1)).get("shader");
  const isKnown = shader !== null && session.shaders.variants.has(shader);
  if (!gallery.root.hidden) left = { top: scrollY, focus: document.activeElement };
  gallery.root.hidden = isKnown;
  document.title = isKnown ? `${shader} - ${session.index.title}` : session.index.title;
  if (isKnown) {
    const workbench = new Workbench(session, shader);
    page.replaceChildren(workbench.root);
    workbench.heading.focus();
    scrollTo(0, 0);
    workbench.start();
  } else {
    page.replaceChildren();
    if (left.focus instanceof HTMLElement) left.focus.focus();
    scrollTo(0, left.top);
  }
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
route();
status.textContent = await session.gpu().then(
  () => "",
  (error) => error.message,
);
