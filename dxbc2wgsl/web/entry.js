// Parses the entry point of a vertex module, and wraps it in a new one.

/** @typedef {{attributes: string, name: string, type: string, location: number}} Field `location` is NaN for a built-in. */

const ENTRY = /^@vertex\s+fn (\w+)\(([\s\S]*?)\)\s*->\s*([^{]*?)\s*\{/m;
const ATTRIBUTES = /@\w+(?:\([^)]*\))?[ \t]*/g;
const FIELD = /((?:@\w+(?:\([^)]*\))?\s+)+)(\w+): (\w+(?:<[^>]*>)?)/g;

/**
 * Parses the fields of a parameter list or of a struct's body.
 * @param {string} text @returns {Field[]}
 */
function fieldsOf(text) {
  return Array.from(text.matchAll(FIELD), ([, attributes, name, type]) => {
    const location = Number(/@location\((\d+)\)/.exec(attributes)?.[1]);
    return { attributes, name, type, location };
  });
}

export function declared(/** @type {Omit<Field, "location">[]} */ fields) {
  return fields.map(({ attributes, name, type }) => `${attributes} ${name}: ${type}`).join(", ");
}

export class VertexEntry {
  #code;

  constructor(/** @type {string} */ code) {
    const [, name = "", parameters = "", returns = ""] = ENTRY.exec(code) ?? [];
    this.#code = code;
    this.name = name;
    this.parameters = fieldsOf(parameters);
    this.returns = returns;
  }

  /** The members of the struct that it returns, or an empty list if it returns a bare position. */
  get results() {
    const structs = this.#code.matchAll(/^struct (\w+) \{([^}]*)\}/gm);
    return fieldsOf([...structs].find(([, name]) => name === this.returns)?.[2] ?? "");
  }

  /**
   * The module with a new entry point of the same name. Every line stays in its place.
   * @param {string} inner the name that the old one gets, as a plain function
   * @param {{parameters?: Omit<Field, "location">[], returns?: string, body: string}} outer
   */
  wrapped(inner, { parameters = this.parameters, returns = this.returns, body }) {
    const plain = this.#code.replace(ENTRY, (head) =>
      head.replace(ATTRIBUTES, "").replace(`fn ${this.name}(`, `fn ${inner}(`),
    );
    return `${plain}\n@vertex fn ${this.name}(${declared(parameters)}) -> ${returns} {\n${body}\n}\n`;
  }
}
