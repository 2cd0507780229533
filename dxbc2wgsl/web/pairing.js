// Fits a vertex shader to a pixel shader that was translated apart from it. Direct3D connects the
// two by register, whatever the types, and lets the pixel shader alone say how to interpolate.
// WebGPU wants the vertex shader to declare exactly what the pixel shader does.
/** @typedef {import("./manifest.js").Attribute & {register?: number}} Attribute */
import { declared, VertexEntry } from "./entry.js";

/**
 * Keeps the first attribute at each location, since semantics in one register share a variable.
 * @param {Attribute[]} attributes
 */
function byLocation(attributes) {
  return attributes.filter(
    (each, at) => attributes.findIndex((other) => other.location === each.location) === at,
  );
}

/**
 * Returns the vertex module with outputs that match the pixel shader's inputs. A register that the
 * vertex shader does not write reads as 0.
 * @param {string} code the vertex module @param {Attribute[]} outputs its own
 * @param {Attribute[]} inputs the pixel shader's
 */
export function fittedTo(code, outputs, inputs) {
  const entry = new VertexEntry(code);
  const { results } = entry;
  const builtins = results.length
    ? results
        .filter((each) => Number.isNaN(each.location))
        .map((each) => ({ ...each, value: `d3d_out.${each.name}` }))
    : [{ ...bare(entry.returns), name: "position", value: "d3d_out" }];
  const varyings = byLocation(inputs).map(({ register, location, type: scalar, interpolation }) => {
    const type = `vec4${scalar[0]}`;
    const from = outputs.find((each) => each.register === register)?.location;
    const source = results.find((each) => each.location === from);
    return {
      attributes: `@location(${location})${interpolation ? ` @interpolate(${interpolation})` : ""}`,
      name: `d3d_v${location}`,
      type,
      value: source ? `bitcast<${type}>(d3d_out.${source.name})` : `${type}()`,
    };
  });
  const fields = [...builtins, ...varyings];
  const body = `let d3d_out = d3d_unpaired(${entry.parameters.map((each) => each.name)});
    return d3d_Paired(${fields.map((each) => each.value)});`;
  const wrapped = entry.wrapped("d3d_unpaired", { returns: "d3d_Paired", body });
  return `${wrapped}struct d3d_Paired { ${declared(fields)} }\n`;
}

/** Splits a return type such as `@builtin(position) vec4f`. @param {string} returns */
function bare(returns) {
  const space = returns.lastIndexOf(" ");
  return { attributes: returns.slice(0, space), type: returns.slice(space + 1) };
}
