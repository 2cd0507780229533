// Writes the cases that a draw has chosen into a module's text, as bundle.schema.json describes.
/** @import { Case, Choice, Stage } from "./manifest.js" */
/** @import { Context } from "./context.js" */

/**
 * @typedef {object} Chosen
 * @property {Choice} choice
 * @property {string} key
 * @property {Record<string, string | number | boolean>} [values] what the host puts in the case's placeholders
 */

const DECLARED = /^(?:fn|struct|const|@group.*?\bvar(?:<.*?>)?) (\w+)/;

/**
 * Matches the declaration of a name. A declaration starts a line, and a function or struct ends
 * with a brace that starts a line.
 */
function declarationOf(/** @type {string} */ name) {
  const block = String.raw`(?:fn|struct) ${name}\b[^]*?^\}`;
  const line = String.raw`(?:const|@group.*\bvar(?:<.*>)?) ${name}\b.*`;
  return new RegExp(`^(?:${block}|${line})`, "m");
}

/** Matches this text with any whitespace for its spaces, since long lines may have been wrapped. */
function patternOf(/** @type {string} */ text) {
  return new RegExp(text.replace(/[^\w ]/g, "\\$&").replaceAll(" ", String.raw`\s+`), "g");
}

/** @param {Stage} stage @param {Chosen[]} chosen */
function edited({ code, bindings }, chosen) {
  /** @type {Map<string, string>} */
  const declarations = new Map();
  let text = code;
  for (const { choice, key, values } of chosen) {
    const { group, binding } = bindings.find((each) => each.wgslName === choice.binding) ?? {};
    /** @type {Record<string, unknown>} */
    const all = { name: choice.binding, sampler: choice.sampler, group, binding };
    Object.assign(all, choice.names, values);
    const filled = (/** @type {string} */ template) =>
      template.replace(/\$\{(\w+)\}/g, (_, name) => String(all[name]));
    /** @type {Case} */
    const { declare, replace = {}, enable } = choice.table.cases[key];
    for (const [from, to] of Object.entries(replace)) {
      text = text.replace(patternOf(filled(from)), filled(to));
    }
    for (const index of declare) {
      const declaration = filled(choice.table.declarations[index]);
      declarations.set(DECLARED.exec(declaration)?.[1] ?? "", declaration);
    }
    if (enable) text = `enable ${enable};\n${text}`;
  }
  for (const name of declarations.keys()) text = text.replace(declarationOf(name), "");
  return [text, ...declarations.values()].join("\n");
}

/**
 * Returns a stage's code and module with the chosen edits. Programs share edited modules.
 * @param {Context} context @param {Stage} stage @param {Chosen[]} chosen
 */
export function editedModule(context, stage, chosen) {
  if (!chosen.length) return { code: stage.code, module: stage.module };
  const code = edited(stage, chosen);
  const make = () => context.device.createShaderModule({ label: stage.module.label, code });
  return { code, module: context.cache.get([stage.module], code, make) };
}
