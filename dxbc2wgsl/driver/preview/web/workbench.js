// One shader's page: its picture, all that can be changed, and its code.
/** @import { Look } from "./looks.js" */
/** @import { Session } from "./session.js" */
import { constantFields, textureFields } from "./fields.js";
import { THUMBNAIL } from "./gallery.js";
import { listingsOf } from "./listings.js";
import { looksOf, passesOf, SHAPES, targetsOf } from "./looks.js";
import { noEdits } from "./shots.js";
import { isBlank, paint } from "./studio.js";
import { element } from "./viewer.js";

const SIZE = 512;

/** @param {string} label @param {HTMLElement} input */
function labelled(label, input) {
  const isSwitch = input.matches("[type=checkbox]");
  return element("label", {}, ...(isSwitch ? [input, ` ${label}`] : [`${label} `, input]));
}

/** @param {string} id @param {[string, string][]} options values and texts @param {string} value @param {(value: string) => void} choose */
function menu(id, options, value, choose) {
  const select = element(
    "select",
    { id },
    ...options.map(([value, text]) => element("option", { value }, text)),
  );
  select.value = value;
  select.addEventListener("change", () => choose(select.value));
  return select;
}

/** @param {string} id @param {boolean} checked @param {(checked: boolean) => void} choose */
function toggle(id, checked, choose) {
  const input = element("input", { id, type: "checkbox", checked });
  input.addEventListener("change", () => choose(input.checked));
  return input;
}

/** @param {string} title @param {HTMLElement[]} items @param {string} className */
function section(title, items, className) {
  return items.length ? [element("h2", {}, title), element("div", { className }, ...items)] : [];
}

export class Workbench {
  #session;
  #shader;
  #edits = noEdits();
  /** @type {Look} */
  #look;
  #stage = "pixel";
  #isPlaying = false;
  #isDrawing = false;
  #isStale = false;
  /** The inputs start with the values of the next picture. */
  #needsFields = true;
  #canvas = element("canvas", { role: "img", ariaLabel: "The shader's picture" });
  #problem = element("p", { id: "problem", className: "problem", role: "status" });
  #variant = element("p", { id: "variant", className: "quiet" });
  #view = element("div", { className: "choices" });
  #switches = element("div");
  #fields = element("div");
  #unset = element("div", { id: "unset" });
  #script = element("pre", { id: "script", tabIndex: 0 });
  #code = element("div");

  /** @param {Session} session @param {string} shader */
  constructor(session, shader) {
    this.#session = session;
    this.#shader = shader;
    [this.#look] = looksOf(session.shaders.describe(passesOf(session.shaders, shader)[0]));
    this.heading = element("h1", { tabIndex: -1 }, shader);
    const picture = element(
      "div",
      { className: "picture" },
      this.#canvas,
      this.#problem,
      this.#view,
    );
    const controls = element("div", {}, this.#switches, this.#fields, this.#unset);
    this.root = element(
      "div",
      {},
      element("a", { href: "#" }, "All shaders"),
      this.heading,
      this.#variant,
      element("div", { className: "workbench" }, picture, controls),
      this.#code,
      element("h2", {}, "JavaScript that draws this"),
      this.#script,
    );
  }

  /** Starts with the picture that the gallery shows. */
  async start() {
    const { look = this.#look } = await this.#session.bestOfShader(this.#shader, THUMBNAIL);
    this.#show(look);
  }

  #show(/** @type {Look} */ wanted) {
    const targets = targetsOf(this.#session.shaders.describe(wanted.name));
    const look = targets.includes(wanted.target) ? wanted : { ...wanted, target: targets[0] ?? 0 };
    const isOther = look.name !== this.#variant.textContent;
    this.#look = look;
    this.#variant.textContent = look.name;
    this.#replacing(() => {
      this.#view.replaceChildren(...this.#viewControls());
      this.#switches.replaceChildren(...this.#variantControls());
    });
    this.#needsFields = true;
    this.#redraw();
    if (isOther) this.#showCode();
  }

  /** A control that is made anew keeps the keyboard's focus. */
  #replacing(/** @type {() => void} */ replace) {
    const id = document.activeElement?.id;
    replace();
    if (id) document.getElementById(id)?.focus();
  }

  #viewControls() {
    const [edits, look] = [this.#edits, this.#look];
    const turn = element("input", {
      id: "turn",
      type: "range",
      min: "-180",
      max: "180",
      value: `${edits.turn}`,
    });
    turn.addEventListener("input", () => {
      edits.turn = +turn.value;
      this.#redraw();
    });
    const play = (/** @type {boolean} */ isOn) => {
      this.#isPlaying = isOn;
      this.#redraw();
    };
    return [
      labelled(
        "On",
        menu(
          "shape",
          SHAPES.map((each) => [each, each]),
          look.shape,
          (shape) => this.#show({ ...look, shape }),
        ),
      ),
      labelled("Turn", turn),
      labelled("Let time run", toggle("play", this.#isPlaying, play)),
      labelled(
        "Make up more values",
        toggle("bold", look.isBold, (isBold) => this.#show({ ...look, isBold })),
      ),
    ];
  }

  #variantControls() {
    const { shaders } = this.#session;
    const [shader, look] = [this.#shader, this.#look];
    const { subshader, pass, keywords } = shaders.describe(look.name);
    const isOwn = (/** @type {{subshader: number, pass: string}} */ each) =>
      each.subshader === subshader && each.pass === pass;
    const passes = passesOf(shaders, shader).map((name) => shaders.describe(name));
    /** @type {[string, string][]} */
    const options = passes.map((each) => {
      const where = each.subshader ? `, subshader ${each.subshader}` : "";
      return [isOwn(each) ? look.name : each.name, `${each.pass} (${each.lightMode}${where})`];
    });
    const variants = (shaders.variants.get(shader) ?? []).filter(isOwn);
    // The game has only some combinations, so a switch leads to the nearest one that has it so.
    const flip = (/** @type {string} */ keyword, /** @type {boolean} */ isOn) => {
      const distance = (/** @type {readonly string[]} */ other) =>
        other.filter((e) => !keywords.includes(e)).length +
        keywords.filter((e) => !other.includes(e)).length;
      const [{ name }] = variants
        .filter((each) => each.keywords.includes(keyword) === isOn)
        .sort((a, b) => distance(a.keywords) - distance(b.keywords));
      this.#show({ ...look, name });
    };
    const switches = [...new Set(variants.flatMap((each) => each.keywords))]
      .sort()
      .map((keyword, at) => {
        const input = toggle(`keyword${at}`, keywords.includes(keyword), (isOn) =>
          flip(keyword, isOn),
        );
        input.disabled = variants.every((each) => each.keywords.includes(keyword));
        return labelled(keyword, input);
      });
    const choosePass = (/** @type {string} */ name) => this.#show({ ...look, name });
    const targets = targetsOf(shaders.describe(look.name)).map(String);
    const chooseTarget = (/** @type {string} */ target) => this.#show({ ...look, target: +target });
    const targetMenu = menu(
      "target",
      targets.map((each) => [each, each]),
      `${look.target}`,
      chooseTarget,
    );
    return [
      ...(options.length > 1
        ? [labelled("Pass", menu("pass", options, look.name, choosePass))]
        : []),
      ...(targets.length > 1 ? [" ", labelled("Target", targetMenu)] : []),
      ...section("Keywords", switches, "choices"),
    ];
  }

  async #showCode() {
    const { name } = this.#look;
    const stages = Object.keys(this.#session.index.programs[name]);
    const stage = stages.includes(this.#stage) ? this.#stage : stages[0];
    const choose = (/** @type {string} */ chosen) => {
      this.#stage = chosen;
      this.#showCode();
    };
    const wanted = this.#stage;
    const listings = await listingsOf(this.#session, name, stage).catch((error) =>
      element("p", { className: "problem" }, error.message),
    );
    if (name !== this.#look.name || wanted !== this.#stage) return;
    const { programs } = this.#session.index;
    /** @type {[string, string][]} */
    const options = stages.map((each) => {
      const { length } = programs[name][each].warnings;
      return [each, length ? `${each} (warnings: ${length})` : each];
    });
    const chooser = element("p", {}, labelled("Stage", menu("stage", options, stage, choose)));
    this.#replacing(() => this.#code.replaceChildren(chooser, listings));
  }

  /** Changes that come while a picture is being drawn are gathered into one more. */
  async #redraw() {
    this.#isStale = true;
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    delete this.root.dataset.state;
    while ((this.#isStale || this.#isPlaying) && this.root.isConnected) {
      this.#isStale = false;
      const before = performance.now();
      await this.#draw();
      if (!this.#isPlaying) continue;
      await new Promise(requestAnimationFrame);
      this.#edits.time = +(this.#edits.time + (performance.now() - before) / 1000).toFixed(3);
    }
    this.#isDrawing = false;
    this.root.dataset.state = "shown";
  }

  async #draw() {
    const [session, look, needsFields] = [this.#session, this.#look, this.#needsFields];
    this.#needsFields = false;
    const shot = session.shot(look, SIZE, this.#edits);
    const obstacle = session.obstacle(look.name);
    let [drawn, problem] = [
      /** @type {Awaited<ReturnType<Session["draw"]>> | undefined} */ (undefined),
      obstacle,
    ];
    try {
      if (!obstacle) drawn = await session.draw(shot, SIZE);
    } catch (error) {
      problem = `This cannot be drawn. ${/** @type {Error} */ (error).message}`;
    }
    if (drawn && isBlank(drawn.pixels))
      problem = "The picture is blank with these values. See what is unset.";
    paint(this.#canvas, drawn?.pixels ?? new ImageData(1, 1));
    this.#problem.textContent = problem ?? "";
    const { guessed = [], zeros = [] } = drawn ?? {};
    this.#script.textContent = obstacle
      ? "// There is nothing to draw."
      : shot.script(SIZE, guessed.length > 0);
    const list = (/** @type {string} */ lead, /** @type {string[]} */ names) =>
      names.length ? [element("p", {}, `${lead}: ${names.join(", ")}`)] : [];
    const unset = [...list("Made up for this picture", guessed), ...list("Left at 0", zeros)];
    this.#unset.replaceChildren(
      ...(drawn ? section("Unset", unset.length ? unset : [element("p", {}, "Nothing.")], "") : []),
    );
    if (needsFields)
      this.#showFields(look, {
        ...drawn?.values,
        ...shot.material.floats,
        ...shot.material.colors,
      });
  }

  /** @param {Look} look @param {Record<string, unknown>} values those of the picture */
  #showFields({ name }, values) {
    const { shaders, manifest } = this.#session;
    const shader = shaders.describe(name);
    const defaults = manifest.defaults[manifest.programs[name].defaults ?? -1] ?? {};
    const current = (/** @type {string} */ key) => values[key] ?? defaults[key];
    const changed = () => this.#redraw();
    const { properties, others } = constantFields(shader, current, this.#edits, changed);
    this.#fields.replaceChildren(
      ...section("Properties", properties, "fields"),
      ...section("Textures", textureFields(shader, this.#edits, changed), "fields"),
      ...section("Constants", others, "fields"),
    );
  }
}
