// The inputs for a program's constants and textures.
/** @import { Description } from "../shaders/runtime/types.js" */
/** @import { Edits } from "./shots.js" */
import { element } from "./viewer.js";

/** @param {string} name @param {string | undefined} label @param {...HTMLElement} inputs */
function field(name, label, ...inputs) {
  for (const each of inputs) each.ariaLabel ??= name;
  const caption = element("span", { title: label ?? "" }, name);
  return element("div", { className: "field" }, caption, element("div", {}, ...inputs));
}

/** @param {readonly number[]} numbers */
function textOf(numbers) {
  return numbers.map((each) => +each.toPrecision(4)).join(", ");
}

/** @param {readonly number[]} color */
function hexOf(color) {
  const bytes = Uint8ClampedArray.from(color.slice(0, 3), (each) => 255 * each);
  return `#${Array.from(bytes, (each) => each.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * Numbers with commas between them, beside a picker or a slider where one suits. Emptying the text
 * brings the first value back.
 * @param {string} name @param {number[]} first @param {Description["properties"][string] | undefined} property
 * @param {Edits} edits @param {() => void} changed
 */
function constantField(name, first, property, { constants }, changed) {
  const now = () => constants.get(name) ?? first;
  const text = element("input", { type: "text", value: textOf(now()), spellcheck: false });
  const [min, max] = (property?.range ?? []).map(String);
  const isColor = property
    ? property.type === "color"
    : first.length >= 3 && first.length <= 4 && /colou?r/i.test(name);
  const aid = isColor
    ? element("input", { type: "color", ariaLabel: `${name} as a colour` })
    : min &&
      element("input", { type: "range", min, max, step: "any", ariaLabel: `${name} as a slider` });
  const follow = () => aid && Object.assign(aid, { value: isColor ? hexOf(now()) : `${now()[0]}` });
  text.addEventListener("input", () => {
    const numbers = text.value
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(Number);
    const isValid = numbers.every(Number.isFinite);
    text.setCustomValidity(isValid ? "" : "Give numbers, with commas between them.");
    if (!isValid) return;
    if (numbers.length) constants.set(name, numbers);
    else constants.delete(name);
    follow();
    changed();
  });
  if (!aid) return field(name, property?.label, text);
  follow();
  aid.addEventListener("input", () => {
    const channel = (/** @type {number} */ at) =>
      Number.parseInt(aid.value.slice(at, at + 2), 16) / 255;
    const numbers = isColor ? [...[1, 3, 5].map(channel), ...now().slice(3)] : [+aid.value];
    text.value = textOf(numbers);
    text.dispatchEvent(new Event("input"));
  });
  return field(name, property?.label, aid, text);
}

/**
 * The properties that this variant reads or that decide its state, and then its other constants.
 * @param {Description} shader @param {(name: string) => unknown} current what the picture has now
 * @param {Edits} edits @param {() => void} changed
 */
export function constantFields({ properties, bindings, renderState }, current, edits, changed) {
  const members = new Map(
    bindings.flatMap((each) => each.members).map((each) => [each.name, each]),
  );
  const states = Object.values(renderState.properties ?? {});
  const own = Object.keys(properties).filter((name) => members.has(name) || states.includes(name));
  const others = [...members.values()].filter(
    ({ name, scalar }) => scalar && !(name in properties),
  );
  /** @param {string} name @param {unknown} usual @param {number} count */
  const make = (name, usual, count) => {
    const numbers = [current(name) ?? usual ?? []]
      .flatMap((e) => (ArrayBuffer.isView(e) ? [.../** @type {any} */ (e)] : e))
      .flat();
    const first = Array.from({ length: count }, (_, at) => Number(numbers[at] ?? 0));
    return constantField(name, first, properties[name], edits, changed);
  };
  return {
    properties: own.map((name) =>
      make(name, properties[name].default, properties[name].default.length),
    ),
    others: others.map(({ name, rows, columns }) => make(name, [], rows * columns)),
  };
}

/** Each takes an image file, chosen or dropped. @param {Description} shader @param {Edits} edits @param {() => void} changed */
export function textureFields({ bindings, properties }, { textures }, changed) {
  const names = bindings
    .filter(
      ({ layout: { texture } }) =>
        texture?.sampleType?.endsWith("float") &&
        !texture.multisampled &&
        texture.viewDimension !== "3d",
    )
    .map((each) => each.name ?? `${each.register}`);
  return [...new Set(names)].map((name) => {
    const input = element("input", { type: "file", accept: "image/*" });
    const row = field(name, properties[name]?.label, input);
    row.classList.add("texture");
    const take = () => {
      const [file] = input.files ?? [];
      if (file) textures.set(name, file);
      else textures.delete(name);
      changed();
    };
    const known = new DataTransfer();
    for (const file of textures.has(name) ? [textures.get(name)] : [])
      known.items.add(/** @type {File} */ (file));
    input.files = known.files;
    input.addEventListener("change", take);
    row.addEventListener("dragover", (event) => event.preventDefault());
    row.addEventListener("drop", (event) => {
      event.preventDefault();
      input.files = event.dataTransfer?.files ?? null;
      take();
    });
    return row;
  });
}
