// A shader's disassembly beside its WGSL, with its bindings and warnings. `inspect --view html` and
// the preview both show this. An instruction is known by its offset in the blob.

/**
 * @typedef {object} Listings
 * @property {[number, string][]} disassembly each instruction's offset and text
 * @property {[number[], string][]} wgsl each line's instructions and text
 * @property {{name: string | null, wgslName: string, register: string | null, kind: string,
 *   group: number, binding: number}[]} bindings
 * @property {{code: string, message: string, offset: number | null}[]} warnings
 */

/**
 * Strings become text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {object} properties @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

class Viewer {
  root = element("div", { className: "viewer" });
  /** The lines of both listings that each instruction has. @type {Map<number, HTMLElement[]>} */
  #linesAt = new Map();
  /** What each line and each row lights. @type {Map<Element, () => HTMLElement[]>} */
  #partners = new Map();
  /** @type {HTMLElement[]} */
  #kept = [];
  /** @type {HTMLElement[]} */
  #lit = [];
  /** The line or row that was last chosen. @type {Element | undefined} */
  #chosen;

  constructor(/** @type {Listings} */ { disassembly, wgsl, bindings, warnings }) {
    const own = disassembly.map(([at, text]) => /** @type {[number[], string]} */ ([[at], text]));
    this.listings = [this.#listing("Disassembly", own), this.#listing("WGSL", wgsl)];
    const [instructions, lines] = this.listings;
    const bindingRows = bindings.map(({ name, wgslName, register, kind, group, binding }) => {
      // Disassembly calls b0 cb0, and shader model 5.1 has capitals.
      const used = new RegExp(`\\b${register?.replace(/^b/, "cb")}\\b`, "i");
      return this.#row([name ?? wgslName, register ?? "", kind, group, binding], () => [
        ...linesWith(instructions, used),
        ...linesWith(lines, new RegExp(`(?<![.\\w])${wgslName}\\b`)),
      ]);
    });
    const warningRows = warnings.map(({ code, message, offset }) => {
      const own = this.#linesAt.get(offset ?? -1);
      return this.#row([code, message], own && (() => own));
    });
    this.#table("Bindings", ["Name", "Register", "Kind", "Group", "Binding"], bindingRows);
    this.#table("Warnings", ["Code", "Message"], warningRows);

    this.root.addEventListener("pointerover", ({ target }) => this.#point(sourceOf(target)));
    this.root.addEventListener("pointerleave", () => this.#point(null));
    this.root.addEventListener("click", ({ target }) => this.#choose(sourceOf(target)));
    this.root.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {string} title @param {[number[], string][]} rows */
  #listing(title, rows) {
    const ariaLabel = `${title}. The up and down keys choose a line.`;
    const listing = element("ol", { id: title.toLowerCase(), tabIndex: 0, ariaLabel });
    for (const [offsets, text] of rows) {
      const line = listing.appendChild(element("li", {}, text));
      for (const at of offsets) {
        if (!this.#linesAt.get(at)?.push(line)) this.#linesAt.set(at, [line]);
      }
      this.#partners.set(line, () => offsets.flatMap((at) => this.#linesAt.get(at) ?? []));
    }
    this.root.append(element("section", {}, element("h2", {}, title), listing));
    return listing;
  }

  /** @param {(string | number)[]} cells @param {() => HTMLElement[]} [lines] */
  #row([first, ...rest], lines) {
    const head = lines ? element("button", { type: "button" }, `${first}`) : `${first}`;
    const cells = [head, ...rest.map(String)].map((each) => element("td", {}, each));
    const row = element("tr", {}, ...cells);
    if (lines) this.#partners.set(row, lines);
    return row;
  }

  /** @param {string} title @param {string[]} headings @param {HTMLElement[]} rows */
  #table(title, headings, rows) {
    const head = element("tr", {}, ...headings.map((each) => element("th", {}, each)));
    const id = title.toLowerCase();
    const table = rows.length
      ? element("table", { id }, head, ...rows)
      : element("p", { id }, "None.");
    this.root.append(element("section", {}, element("h2", {}, title), table));
  }

  #groupOf(/** @type {HTMLElement | null} */ source) {
    const partners = source && this.#partners.get(source);
    return source && partners ? [source, ...partners()] : [];
  }

  #point(/** @type {HTMLElement | null} */ source) {
    for (const each of this.#lit) each.classList.remove("lit");
    const pointed = this.#groupOf(source);
    this.#lit = [...this.#kept, ...pointed];
    for (const each of this.#lit) each.classList.add("lit");
    // The listing under the pointer must not move, nor one that shows what was chosen.
    if (!this.#kept.length) this.#reveal(pointed);
  }

  /** Choosing the same again, or nothing, lets the light go. */
  #choose(/** @type {HTMLElement | null} */ source) {
    for (const each of this.#kept) each.classList.remove("kept");
    this.#chosen = source && source !== this.#chosen ? source : undefined;
    this.#kept = this.#chosen ? this.#groupOf(source) : [];
    for (const each of this.#kept) each.classList.add("kept");
    this.#point(null);
    const [first] = this.#reveal(this.#kept);
    if (source?.matches("tr")) first?.scrollIntoView({ block: "nearest" });
  }

  /** Scrolls each listing to the first of these lines that it has, and gives those lines. */
  #reveal(/** @type {HTMLElement[]} */ lines) {
    return this.listings.flatMap((listing) => {
      const line = lines.find((each) => each.parentNode === listing);
      if (!line) return [];
      const top = line.offsetTop - listing.scrollTop;
      const isShown = top + line.offsetHeight > 4 && top < listing.clientHeight - 4;
      if (!isShown) listing.scrollTop += top - listing.clientHeight / 2;
      return [line];
    });
  }

  #press(/** @type {KeyboardEvent} */ event) {
    if (event.key === "Escape") this.#choose(null);
    const listing = this.listings.find((each) => each === event.target);
    if (!listing || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
    event.preventDefault();
    const from = this.#kept.find((each) => each.parentNode === listing);
    const step = event.key === "ArrowDown" ? "nextElementSibling" : "previousElementSibling";
    const next = from ? from[step] : listing.firstElementChild;
    if (next instanceof HTMLElement) this.#choose(next);
  }
}

/** @param {HTMLElement} listing @param {RegExp} pattern */
function linesWith(listing, pattern) {
  return [...listing.querySelectorAll("li")].filter((each) => pattern.test(each.textContent ?? ""));
}

/** @param {EventTarget | null} target @returns {HTMLElement | null} */
function sourceOf(target) {
  return target instanceof Element ? target.closest("li, tr") : null;
}

export function viewer(/** @type {Listings} */ listings) {
  return new Viewer(listings).root;
}
