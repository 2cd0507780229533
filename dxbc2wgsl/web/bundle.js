// A manifest: its programs by name, and their modules, loaded on demand.
/** @import * as api from "./types.js" */
/** @import { Attribute, Manifest, ProgramEntry, Stage, StageEntry } from "./manifest.js" */
import { cached } from "./cache.js";
import { Catalog } from "./catalog.js";
import { adapted } from "./compatibility.js";
import { contextOf } from "./context.js";
import { checkKeys, keys, unknownName } from "./errors.js";
import { converted } from "./material.js";
import { deviceDescriptor, shortfall } from "./needs.js";
import { fittedTo } from "./pairing.js";
import { Program } from "./program.js";
import { upgraded } from "./upgrade.js";
import { keyOfInput } from "./vertices.js";

/** @typedef {string | api.VariantQuery | {vertex: string, fragment: string}} Wanted */

/** A variant's name with its keywords sorted. */
function canonical(/** @type {string} */ name) {
  const [pass, ...keywords] = name.split("+");
  return [pass, ...new Set(keywords.sort())].join("+");
}

/** @implements {api.Bundle} */
export class Bundle {
  #manifest;
  #read;
  #catalog;
  /** @type {WeakMap<GPUDevice, Map<string, Promise<Pick<Stage, "code" | "module">>>>} */
  #modules = new WeakMap();
  /** @type {Map<string, string> | undefined} */
  #byCanonicalName;

  /** @param {Manifest} manifest @param {(path: string) => Promise<string>} read @param {api.ColorSpace} [colorSpace] */
  constructor(manifest, read, colorSpace) {
    this.#manifest = upgraded(manifest);
    this.#read = read;
    this.#catalog = new Catalog(this.#manifest, colorSpace);
    this.names = Object.keys(manifest.programs);
  }

  get variants() {
    return this.#catalog.shaders;
  }

  variant(/** @type {api.VariantQuery} */ query) {
    return this.#catalog.variant(query);
  }

  describe(/** @type {string} */ wanted) {
    const name = this.#find(wanted);
    return this.#catalog.describe(name, this.#manifest.programs[name]);
  }

  unsupported(/** @type {GPUAdapter | GPUDevice} */ on) {
    const all = this.names.map(
      (name) => /** @type {const} */ ([name, shortfall(this.#manifest, name, on)]),
    );
    return new Map(all.filter(([, lacking]) => lacking.length));
  }

  /** @type {api.Bundle["requestDevice"]} */
  async requestDevice(adapter, { onLost, ...descriptor } = {}) {
    if (!adapter) throw new Error("There is no WebGPU adapter.");
    const device = await adapter.requestDevice(
      deviceDescriptor(adapter, this.#manifest.features, descriptor),
    );
    contextOf(device);
    if (onLost) device.lost.then(onLost);
    return device;
  }

  #find(/** @type {string} */ name) {
    if (Object.hasOwn(this.#manifest.programs, name)) return name;
    this.#byCanonicalName ??= new Map(this.names.map((each) => [canonical(each), each]));
    const found = this.#byCanonicalName.get(canonical(String(name)));
    if (found === undefined) throw unknownName("The bundle has no program", name, this.names);
    return found;
  }

  /**
   * Finds a program's name, and throws unless the program has only this stage.
   * @param {string} stage @param {string} wanted
   */
  #findLone(stage, wanted) {
    const name = this.#find(wanted);
    const { stages, plan } = this.#manifest.programs[name];
    const held = Object.keys(stages);
    if (held.length === 1 && held[0] === stage && plan === undefined) return name;
    const cause = held.length > 1 ? "was linked when it was built" : `is a ${held[0]} shader`;
    throw new TypeError(
      `${stage} takes a lone ${stage} shader, and ${name} ${cause}. Any two shaders can be paired under [programs] in the config.`,
    );
  }

  /** @param {Wanted} wanted */
  #namesOf(wanted) {
    if (typeof wanted !== "object" || !wanted) return [this.#find(wanted)];
    if (!("vertex" in wanted || "fragment" in wanted)) return [this.variant(wanted)];
    checkKeys("A pair", wanted, keys("vertex fragment"));
    return ["vertex", "fragment"].map((stage) => this.#findLone(stage, Reflect.get(wanted, stage)));
  }

  /** @param {GPUDevice} device @param {Wanted} wanted */
  async program(device, wanted) {
    const manifest = this.#manifest;
    const context = contextOf(device);
    context.checkAlive();
    const names = this.#namesOf(wanted);
    for (const each of names) {
      const lacking = shortfall(manifest, each, device);
      if (lacking.length)
        throw new Error(`${each} cannot run on a device that lacks ${lacking.join(" and ")}.`);
    }
    const name = names.join(" with ");
    const entries = names.map((each) => manifest.programs[each]);
    const [first, second] = entries;
    /** @type {ProgramEntry} */
    const entry = { ...first, ...second, stages: { ...first.stages, ...second?.stages } };
    const partner = second && manifest.interfaces[second.stages.fragment.interface].inputs;
    const plan = manifest.plans?.[entry.plan ?? -1];
    if (plan && plan.version !== 1) throw new Error(`The plan of ${name} needs a newer runtime.`);
    const [stages, passes] = await Promise.all(
      [entry.stages, entry.compute ?? {}].map((each) =>
        this.#stages(device, each, entry.attributeAliases, partner),
      ),
    );
    const { texelSizes = {}, maxInstances = Infinity } = entry;
    const values = Object.assign({}, ...entries.map((e) => manifest.defaults[e.defaults ?? -1]));
    const description = this.#catalog.describe(name, entry);
    for (const [key, property] of Object.entries(description.properties)) {
      if (!Array.isArray(property.default)) continue;
      values[key] = converted(property.default, property, description.colorSpace);
    }
    const defaults = { values, texelSizes };
    const { stateEnums = {} } = manifest;
    const loaded = { description, stages, passes, plan, defaults, stateEnums, maxInstances };
    return new Program(context, loaded);
  }

  /**
   * @param {GPUDevice} device @param {Record<string, StageEntry>} entries @param {Record<string, string>} aliases
   * @param {Attribute[]} [partner] the inputs of a pixel shader that the vertex shader has to be fitted to
   * @returns {Promise<Record<string, Stage>>}
   */
  async #stages(device, entries, aliases = {}, partner = undefined) {
    const { choices = [], caseTables = [] } = this.#manifest;
    const modules = cached(this.#modules, device, () => new Map());
    const loading = Object.entries(entries).map(async ([key, entry]) => {
      const facts = this.#manifest.interfaces[entry.interface];
      const read = key === "vertex" ? partner : undefined;
      const fit = (/** @type {string} */ code) =>
        read ? fittedTo(code, facts.outputs, read) : code;
      const id = entry.module + (JSON.stringify(read) ?? "");
      const compiling = cached(modules, id, () => this.#compile(device, entry.module, fit));
      compiling.catch(() => modules.delete(id)); // a failed download may be tried again
      /** @type {Stage} */
      const stage = {
        ...facts,
        ...(await compiling),
        outputs: read ?? facts.outputs,
        inputs: facts.inputs.map((input) => ({ ...input, alias: aliases[keyOfInput(input)] })),
        choices: (entry.choices ?? []).map((at) => ({
          ...choices[at],
          table: caseTables[choices[at].cases],
        })),
        entryPoint: entry.entryPoint,
        bindings: entry.bindings.map((index) => this.#manifest.bindings[index]),
      };
      return [key, stage];
    });
    return Object.fromEntries(await Promise.all(loading));
  }

  /** @param {GPUDevice} device @param {string} path @param {(code: string) => string} fit */
  async #compile(device, path, fit) {
    const text = fit(await this.#read(path));
    const code = contextOf(device).isCompatibilityMode ? adapted(path, text) : text;
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ label: path, code });
    const failure = await device.popErrorScope();
    if (!failure) return { code, module };
    const { messages } = await module.getCompilationInfo();
    const { message, lineNum } = messages.find((each) => each.type === "error") ?? {
      message: failure.message,
      lineNum: 0,
    };
    const lines = [`${path}:${lineNum}: ${message}`];
    if (lineNum) lines.push(`  WGSL: ${code.split("\n")[lineNum - 1].trim()}`);
    // A bundle need not have source maps, and the error matters more than they do.
    /** @type {{line: number, offset: number, disassembly: string}[]} */
    const map = await this.#read(path.replace(/^modules(.*)wgsl$/, "maps$1map.json"))
      .then((json) => [...JSON.parse(json).lines])
      .catch(() => []);
    const source = map.find((each) => each.line === lineNum);
    if (source) lines.push(`  DXBC: ${source.disassembly}  (at byte ${source.offset})`);
    throw new Error(lines.join("\n"));
  }
}
