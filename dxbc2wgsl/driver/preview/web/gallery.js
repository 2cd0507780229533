// Every shader as a card. Cards are made a screenful at a time, and drawn only when they are seen.
/** @import { Session } from "./session.js" */
import { STAND_IN } from "./standin.js";
import { paint } from "./studio.js";
import { element } from "./viewer.js";

export const THUMBNAIL = 192;
const CARDS_AT_ONCE = 60;

/** @typedef {{name: string, note: string, text: string, isFailure: boolean}} Entry `text` is what a search looks in. */

/** @param {Session} session @returns {Entry[]} */
function entriesOf({ shaders, index }) {
  const built = [...shaders.variants]
    .filter(([name]) => name !== STAND_IN)
    .map(([name, variants]) => {
      const words = new Set(variants.flatMap((each) => [each.pass, ...each.keywords]));
      const note = variants.length > 1 ? `${variants.length} variants` : "";
      const stages = variants.map((each) => index.programs[each.name]);
      const { pixel, vertex } = stages.find((each) => each.pixel) ?? stages[0];
      // What a player sees comes first, then the engine's own passes, then what cannot be drawn.
      const rank = !pixel ? 3 : !vertex ? 2 : Number(name.startsWith("Hidden/"));
      return { name, note, text: [name, ...words].join(" ").toLowerCase(), isFailure: false, rank };
    });
  const failed = index.failures.map(({ name, message }) => {
    const note = `Not built: ${message}`;
    return { name, note, text: `${name} ${note}`.toLowerCase(), isFailure: true, rank: 4 };
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...built, ...failed].sort((a, b) => a.rank - b.rank || compare(a.name, b.name));
}

export class Gallery {
  #session;
  #entries;
  /** @type {Entry[]} */
  #found = [];
  /** @type {Map<Entry, HTMLElement>} */
  #cards = new Map();
  /** Those that have no picture yet. @type {Map<Element, Entry>} */
  #undrawn = new Map();
  /** Of those, the ones that are in sight. @type {Set<Element>} */
  #waiting = new Set();
  #isDrawing = false;
  #sight = new IntersectionObserver((changes) => this.#see(changes), { rootMargin: "200px" });
  #list = element("ul", { className: "cards" });
  #count = element("span", { id: "count", role: "status" });
  #more = element("button", { type: "button", onclick: () => this.#showMore() }, "Show more");

  constructor(/** @type {Session} */ session) {
    this.#session = session;
    this.#entries = entriesOf(session);
    const placeholder = "Search shaders, passes and keywords";
    const search = element("input", { type: "search", placeholder, ariaLabel: placeholder });
    search.addEventListener("input", () => this.#search(search.value));
    const title = element("h1", {}, session.index.title);
    this.root = element(
      "div",
      {},
      title,
      element("p", {}, search, " ", this.#count),
      this.#list,
      this.#more,
    );
    this.#search("");
    this.#sight.observe(this.#more);
  }

  #search(/** @type {string} */ query) {
    const words = query.toLowerCase().split(/\s+/);
    this.#found = this.#entries.filter(({ text }) => words.every((word) => text.includes(word)));
    this.#count.textContent = `${this.#found.length} of ${this.#entries.length} shaders`;
    this.#list.replaceChildren();
    this.#showMore();
  }

  #showMore() {
    const shown = this.#list.childElementCount;
    for (const entry of this.#found.slice(shown, shown + CARDS_AT_ONCE)) {
      this.#list.append(this.#cards.get(entry) ?? this.#card(entry));
    }
    this.#more.hidden = this.#list.childElementCount === this.#found.length;
  }

  #card(/** @type {Entry} */ entry) {
    const { name, note, isFailure } = entry;
    const parts = [
      element("div", { className: "name" }, name),
      element("div", { className: "quiet" }, note),
    ];
    const href = `#${new URLSearchParams({ shader: name })}`;
    const canvas = element("canvas", { width: 1, height: 1 });
    const card = element(
      "li",
      {},
      ...(isFailure ? parts : [element("a", { href }, canvas, ...parts)]),
    );
    this.#cards.set(entry, card);
    if (!isFailure) {
      this.#undrawn.set(card, entry);
      this.#sight.observe(card);
    }
    return card;
  }

  #see(/** @type {IntersectionObserverEntry[]} */ changes) {
    for (const { target, isIntersecting } of changes) {
      if (!isIntersecting) this.#waiting.delete(target);
      else if (target === this.#more) this.#showMore();
      else this.#waiting.add(target);
    }
    if (!this.#isDrawing) this.#drawWaiting();
  }

  async #drawWaiting() {
    this.#isDrawing = true;
    // A Set's iterator also visits what is added, and skips what is removed, on the way.
    for (const card of this.#waiting) {
      const entry = this.#undrawn.get(card);
      this.#waiting.delete(card);
      this.#undrawn.delete(card);
      this.#sight.unobserve(card);
      if (entry) await this.#draw(/** @type {HTMLElement} */ (card), entry);
    }
    this.#isDrawing = false;
  }

  /** @param {HTMLElement} card @param {Entry} entry */
  async #draw(card, { name }) {
    const hasDevice = await this.#session.gpu().then(Boolean, () => false);
    if (!hasDevice) return;
    const { look, pixels, problem } = await this.#session.bestOfShader(name, THUMBNAIL);
    if (pixels) paint(/** @type {HTMLCanvasElement} */ (card.querySelector("canvas")), pixels);
    const remark = problem.split("\n")[0] || (look?.isBold ? "With made-up values." : "");
    card.firstElementChild?.append(element("div", { className: "quiet" }, remark));
    card.dataset.state = !problem ? "drawn" : pixels ? "blank" : look ? "failed" : "colorless";
  }
}
