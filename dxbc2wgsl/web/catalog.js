// What a manifest says of its programs, and the choice of a variant as an engine makes it.
/** @import * as api from "./types.js" */
/** @import { Manifest, ProgramEntry } from "./manifest.js" */
import { cached } from "./cache.js";
import { checkKeys, keys, unknownName, wrongType } from "./errors.js";

const QUERY_KEYS = keys("shader subshader pass lightMode keywords");
// The passes that a camera draws in forward rendering. One with no LightMode counts as Always.
const MAIN_PASS =
  /^(always|forwardbase|srpdefaultunlit|(universal|lightweight)?forward(only)?|vertex)$/i;

/** @typedef {api.Variant} Place */

/**
 * Looks up a tag's value, ignoring the case of its name as Unity does.
 * @param {Record<string, string>} tags @param {string} name
 */
export function tagOf(tags, name) {
  return Object.entries(tags).find(([key]) => isSame(key, name))?.[1];
}

/** @param {string} a @param {string} b */
function isSame(a, b) {
  return a.toLowerCase() === b.toLowerCase();
}

export class Catalog {
  #manifest;
  #colorSpace;
  /** @type {Map<string, Place[]> | undefined} */
  #shaders;

  /** @param {Manifest} manifest @param {api.ColorSpace} [colorSpace] overrides the manifest's */
  constructor(manifest, colorSpace) {
    if (![undefined, "gamma", "linear"].includes(colorSpace)) {
      throw unknownName("There is no colorSpace", String(colorSpace), ["gamma", "linear"]);
    }
    this.#manifest = manifest;
    this.#colorSpace = colorSpace;
  }

  /** Each shader's variants, in the engine's order. */
  get shaders() {
    if (this.#shaders) return this.#shaders;
    /** @type {Map<string, Place[]>} */
    const shaders = new Map();
    for (const name in this.#manifest.programs) {
      const place = this.#place(name, this.#manifest.programs[name]);
      cached(shaders, place.shader, () => []).push(place);
    }
    this.#shaders = shaders;
    return shaders;
  }

  /**
   * Splits a program's name into its shader, subshader and pass.
   * @param {string} name @param {ProgramEntry} entry @returns {Place}
   */
  #place(name, entry) {
    const { keywords = [], tags = {}, sources = [] } = entry;
    // A `~2` before the keywords tells equal names apart.
    const whole = name.replace(/~\d+(?=\+|$)/, "");
    const path = whole.slice(0, whole.length - keywords.reduce((sum, e) => sum + e.length + 1, 0));
    const lightMode = tagOf(tags, "LightMode") ?? "Always";
    const [, shader, subshader, pass] =
      (this.#isUnity(entry) && /^(.*)\/(\d+)\/(.*)$/s.exec(path)) || [];
    if (shader !== undefined)
      return { name, shader, subshader: +subshader, pass, lightMode, keywords };
    // A slash after the source's `#` separates a pass or a kernel. Any other is part of a path.
    const slash = /#[^#]*\/[^#]*$/.test(sources[0] ?? "") ? path.lastIndexOf("/") : -1;
    const parts =
      slash < 0
        ? [keywords.length ? path : name, ""]
        : [path.slice(0, slash), path.slice(slash + 1)];
    return { name, shader: parts[0], subshader: 0, pass: parts[1], lightMode, keywords };
  }

  #isUnity(/** @type {ProgramEntry} */ { renderState = -1, vertexChannels, properties }) {
    const { reversedDepth } = /** @type {api.StoredState} */ (
      this.#manifest.renderStates[renderState] ?? {}
    );
    return Boolean(reversedDepth || vertexChannels) || properties !== undefined;
  }

  /** @param {api.VariantQuery} query */
  variant(query) {
    checkKeys("A variant", query, QUERY_KEYS);
    const { shader, subshader, pass, lightMode, keywords = [] } = query;
    if (typeof keywords === "string") throw wrongType("keywords", "a list or a Set", keywords);
    let places = this.shaders.get(shader);
    if (!places) throw unknownName("The bundle has no shader", shader, this.shaders.keys());
    for (const [key, wanted] of /** @type {const} */ ([
      ["subshader", subshader],
      ["pass", pass],
      ["lightMode", lightMode],
    ])) {
      if (wanted === undefined) continue;
      /** @type {string[]} */
      const known = places.map((each) => String(each[key]));
      places = places.filter((_, at) => isSame(known[at], String(wanted)));
      if (!places.length)
        throw unknownName(`${shader} has no ${key}`, String(wanted), new Set(known));
    }
    const first = places.find((each) => MAIN_PASS.test(each.lightMode)) ?? places[0];
    const enabled = new Set(keywords);
    // Unity takes the variant with the fewest keywords that are off, and then the most that are on.
    const cost = (/** @type {Place} */ place) =>
      place.keywords.reduce((sum, each) => sum + (enabled.has(each) ? -1 : enabled.size + 1), 0);
    return places
      .filter((each) => each.subshader === first.subshader && each.pass === first.pass)
      .reduce((best, each) => (cost(each) < cost(best) ? each : best)).name;
  }

  /** @param {string} name @param {ProgramEntry} entry @returns {api.Description} */
  describe(name, entry) {
    const manifest = this.#manifest;
    const { tags = {}, sources = [], stages, compute = {} } = entry;
    const defaults = manifest.defaults[entry.defaults ?? -1] ?? {};
    const properties = Object.entries(manifest.properties?.[entry.properties ?? -1] ?? {}).map(
      ([key, property]) => {
        const stored = defaults[key];
        return [key, { ...property, default: Array.isArray(stored) ? stored.map(Number) : stored }];
      },
    );
    const all = [...Object.values(compute), ...Object.values(stages)];
    const bindings = [...new Set(all.flatMap((each) => each.bindings))]
      .flatMap((index) => {
        const binding = manifest.bindings[index];
        return binding.parts?.length ? binding.parts : binding;
      })
      .filter((each) => each.keys.length);
    // A Unity project with a scriptable render pipeline is linear by default, and others gamma.
    const usual = tagOf(tags, "RenderPipeline") ? "linear" : "gamma";
    return {
      ...this.#place(name, entry),
      tags,
      properties: Object.fromEntries(properties),
      bindings,
      inputs: manifest.interfaces[(compute.vertex ?? stages.vertex)?.interface]?.inputs ?? [],
      outputs: manifest.interfaces[stages.fragment?.interface]?.outputs ?? [],
      renderState: manifest.renderStates[entry.renderState ?? -1] ?? {},
      colorSpace: this.#colorSpace ?? entry.colorSpace ?? manifest.colorSpace ?? usual,
      sources,
    };
  }
}
