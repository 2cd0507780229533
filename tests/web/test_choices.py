"""What only a draw knows, in a bundle that was built with no options."""

import json
import re

import numpy as np
import pytest
import wgpu
from numpy.testing import assert_allclose

import dxbc2wgsl
from tests.support.fixtures import FOLDER
from tests.web.conftest import CALL
from tests.web.test_package import ROOT, output

PIXEL = "sampled lookups samples early sources fine listed".split()
COMPUTE = "loaded compared fill add count typed indexed rows raw".split()
SMALL = {"without": ["float32-filterable", "texture-formats-tier1", "texture-formats-tier2"]}
COMPATIBILITY = {"featureLevel": "compatibility", "without": ["core-features-and-limits"]}
PRELUDE = """
    const { TEXTURE_BINDING, STORAGE_BINDING, COPY_DST, COPY_SRC } = GPUTextureUsage;
    const results = buffer(64);
    const filled = (format, size, data, usage = STORAGE_BINDING | COPY_SRC | COPY_DST) => {
        const made = device.createTexture({ format, size, usage });
        const bytesPerRow = data?.byteLength / (size[1] ?? 1);
        if (data) device.queue.writeTexture({ texture: made }, data, { bytesPerRow }, size);
        return made;
    };
    /** Each depth is drawn into one texel of a row. */
    const depths = async (format, values, more) => {
        const made = surface(format, values.length, more);
        const cover = await program("cover");
        for (const [x, depth] of values.entries()) {
            const clearStencil = format.includes("stencil") ? 7 : undefined;
            const clear = x ? {} : { clear: 1, clearStencil };
            frame.pass({ depth: { texture: made, ...clear }, scissor: [x, 0, 1, 1] });
            const state = { depthStencil: { depthCompare: "always" } };
            cover.set({ depth }).draw(frame, { count: 3, state });
        }
        return made;
    };
    const bytesOf = async (source, rows = 1) => {
        const copy = buffer(256 * rows);
        const encoder = device.createCommandEncoder();
        await read(results);
        const to = { buffer: copy, bytesPerRow: 256 };
        encoder.copyTextureToBuffer({ texture: source }, to, [source.width, rows]);
        device.queue.submit([encoder.finish()]);
        return [...new Uint8Array(Uint32Array.from(await read(copy, Uint32Array)).buffer)];
    };
"""
ON_DAWN = """
    import { readFileSync } from "node:fs";
    import { create, globals } from %s;
    import { beginFrame, loadBundle } from "./runtime.js";
    Object.assign(globalThis, globals);
    const gpu = create(["backend=null"]);
    const shaders = await loadBundle("bundle.json");
    const device = await shaders.requestDevice(await gpu.requestAdapter());
    const [modules, compile] = [[], device.createShaderModule.bind(device)];
    device.createShaderModule = (given) => (modules.push(given.code), compile(given));
    device.pushErrorScope("validation");
    %s
    const report = JSON.stringify([(await device.popErrorScope())?.message ?? null, modules]);
    process.stdout.write(report, () => process.exit(gpu ? 0 : 1));
"""


def build(folder, options=""):
    def path(name):
        return json.dumps(str(FOLDER / f"choices/{name}.dxbc"))

    cover = f"vertex = {path('cover_vs')}"
    lines = [f"[options]\n{options}", "[programs]", f"cover = {{ {cover} }}"]
    lines += [f"{name} = {{ {cover}, pixel = {path(f'{name}_ps')} }}" for name in PIXEL]
    lines += [f"{name} = {{ compute = {path(f'{name}_cs')} }}" for name in COMPUTE]
    (folder / "dxbc2wgsl.toml").write_text("\n".join(lines))
    names = ["cover_vs", *(f"{e}_ps" for e in PIXEL), *(f"{e}_cs" for e in COMPUTE)]
    inputs = [FOLDER / f"choices/{name}.dxbc" for name in names]
    config = dxbc2wgsl.Config.load(folder / "dxbc2wgsl.toml")
    report = dxbc2wgsl.build(inputs, folder / "out", config, workers=1)
    assert report.failures == []
    return report


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return build(tmp_path_factory.mktemp("choices"))


@pytest.fixture(scope="module")
def bundle(report):
    return report.manifest.parent


@pytest.fixture
def draw(run):
    return lambda script, **adapter: run(PRELUDE + script, **adapter)


def as_type(numbers, dtype):
    return np.array(numbers, np.uint8).view(dtype)


def test_the_build_warns_of_nothing_that_the_draw_settles(report):
    assert set(report.warnings) == {"late-depth-stencil", "early-depth-in-shader"}


def test_an_option_still_fixes_a_value(tmp_path):
    options = 'formats = { image = "rgba8unorm" }\ndepth_compare = "greater"\nsample_count = 4'
    manifest = json.loads(build(tmp_path, options).manifest.read_text("utf-8"))
    assert "choices" not in manifest["programs"]["fill"]["stages"]["compute"]
    assert not {"depth-compare", "sample-count"} & {each["on"] for each in manifest["choices"]}


SAMPLE = """
    const target = texture("rgba32float", 1);
    frame.pass({ colors: [{ texture: target }] });
    (await program("sampled")).set({ at: [0.375, 0.5, 0, 0], ...values }).draw(frame, { count: 3 });
    return read(target);"""
NEAREST = '{ minFilter: "nearest", magFilter: "nearest", mipmapFilter: "nearest" }'


@pytest.mark.parametrize("format", ["depth16unorm", "depth24plus-stencil8", "depth32float"])
@pytest.mark.parametrize(
    ("state", "red"),
    [(NEAREST, 0.25), ("null", 0.375), ('device.createSampler({ magFilter: "linear" })', 0.375)],
)
def test_depth_is_sampled_as_a_colour(draw, format, state, red):
    values = f"{{ picture: await depths('{format}', [0.25, 0.75]), state: {state} }}"
    assert_allclose(draw(f"const values = {values}; {SAMPLE}"), [red, 0, 0, 1], atol=1e-4)


@pytest.mark.parametrize(
    ("format", "descriptor"),
    [("depth32float", ""), ("depth24plus-stencil8", "{ aspect: 'depth-only', format: undefined }")],
)
def test_a_view_of_depth_is_sampled_as_a_colour(draw, format, descriptor):
    view = f"(await depths('{format}', [0.25, 0.75])).createView({descriptor})"
    pixel = draw(f"const values = {{ picture: {view} }}; {SAMPLE}")
    assert_allclose(pixel, [0.375, 0, 0, 1], atol=1e-4)


def test_depth_is_filtered_in_compatibility_mode(draw):
    values = "{ picture: await depths('depth32float', [0.25, 0.75]) }"
    assert draw(f"const values = {values}; {SAMPLE}", **COMPATIBILITY) == [0.375, 0, 0, 1]


def test_fine_derivatives_are_named_in_compatibility_mode(run):
    [lacking] = run('return shaders.unsupported(adapter).get("fine");', **COMPATIBILITY)
    assert "fine derivatives" in lacking


def test_a_sampler_that_meets_an_unfilterable_texture_still_filters_the_others(draw):
    values = """{
        picture: surface("r32float", 2, { texels: [1000, 2000] }),
        other: filled("rg8unorm", [2], new Uint8Array([0, 0, 0, 255]), TEXTURE_BINDING | COPY_DST),
    }"""
    assert draw(f"const values = {values}; {SAMPLE}", **SMALL) == [1250, 0.25, 0, 2]


def test_a_gpusampler_that_nothing_can_filter_with_is_named(draw):
    script = """
        const values = { picture: surface("r32float", 2), state: device.createSampler() };
        const sampled = (await program("sampled")).set(values);
        frame.pass({ colors: [{ texture: texture("rgba32float", 1) }] });
        return thrown(() => sampled.draw(frame, { count: 3 }));"""
    assert "picture" in (message := draw(script, **SMALL)) and "state" in message


@pytest.mark.parametrize(
    "state",
    [
        {},
        {"addressModeU": "repeat", "addressModeV": "mirror-repeat", "mipmapFilter": "nearest"},
        {"minFilter": "nearest", "lodMinClamp": 0.25, "lodMaxClamp": 1.5},
    ],
)
def test_the_shader_filters_as_the_hardware_does(draw, state):
    """Every kind of sample and of texture, on devices with and without float32-filterable."""
    script = f"""
        let seed = 1;
        const noise = (size, dimension, mipLevelCount) => {{
            const usage = TEXTURE_BINDING | COPY_DST;
            const format = "r32float";
            const made = device.createTexture({{ format, size, dimension, mipLevelCount, usage }});
            for (let mipLevel = 0; mipLevel < mipLevelCount; mipLevel++) {{
                const side = size[0] >> mipLevel;
                const extent = [side, side, dimension === "3d" ? side : size[2]];
                const next = () => (seed = (seed * 75) % 65537) / 65537;
                const texels = Float32Array.from({{ length: side * side * extent[2] }}, next);
                const rows = {{ bytesPerRow: 4 * side, rowsPerImage: side }};
                device.queue.writeTexture({{ texture: made, mipLevel }}, texels, rows, extent);
            }}
            return made;
        }};
        const lookups = (await program("lookups")).set({{
            picture: noise([8, 8, 1], "2d", 3), layers: noise([8, 8, 2], "2d", 3),
            volume: noise([8, 8, 8], "3d", 3), cube: noise([4, 4, 6], "2d", 1),
            state: {json.dumps(state)},
        }});
        frame.pass({{ colors: [{{ texture: texture("rgba8unorm", 2) }}] }});
        const cases = [[0.3, 0.6, 0.9, 0, 0], [0.98, 0.03, 0.4, 0.15, 0.7], [1.2, -0.2, 0.7, 0, 1]];
        const all = cases.map(([x, y, z, step, depth]) => {{
            const results = buffer(48);
            lookups.set({{ results, at: [x, y, z, step], depth }}).draw(frame, {{ count: 3 }});
            return results;
        }});
        const found = [];
        for (const each of all) found.push(await read(each));
        return [device.features.has("float32-filterable"), found];"""
    (is_filtered, expected), (_, emulated) = draw(script), draw(script, **SMALL)
    assert is_filtered and np.min(expected) > 0
    assert_allclose(emulated, expected, atol=0.02)


def test_one_program_goes_back_and_forth_and_compiles_each_case_once(draw):
    pixels, modules = draw("""
        const depth = await depths("depth32float", [0.5]);
        const red = new Uint8Array([255, 0, 0, 0]);
        const color = filled("rgba8unorm", [1], red, TEXTURE_BINDING | COPY_DST);
        const [sampled, target] = [await program("sampled"), texture("r32float", 5)];
        let modules = 0;
        const create = device.createShaderModule.bind(device);
        device.createShaderModule = (descriptor) => (modules++, create(descriptor));
        [color, depth, color, depth, null].forEach((picture, x) => {
            frame.pass({ colors: [{ texture: target }], scissor: [x, 0, 1, 1] });
            sampled.set({ picture }).draw(frame, { count: 3 });
        });
        return [await read(target), modules];""")
    assert (pixels, modules) == ([1, 0.5, 1, 0.5, 0], 1)


def test_a_load_has_the_channels_of_its_format(draw):
    assert draw("""
        const both = await depths("depth24plus-stencil8", [1]);
        const loaded = (await program("loaded")).set({ results });
        const [red, color] = [surface("r32float", 1), surface("rgba8unorm", 1)];
        const cases = [[both, null, 0], [red, null, 5], [color, null, 5], [null, both, 0]];
        cases.forEach(([picture, stencil, x], index) => {
            loaded.set({ picture, stencil, index, at: [x, 0, 0, 0] }).dispatch(frame, [1]);
        });
        return read(results);""") == [1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 7, 7, 7, 7]


@pytest.mark.parametrize(
    ("format", "passes"), [("depth16unorm", 1), ("depth24plus", 1), ("depth32float", 0)]
)
def test_a_reference_is_clamped_if_the_format_is_unorm(draw, format, passes):
    found = draw(f"""
        const compared = (await program("compared")).set({{ results }});
        const cases = [[0, 1, 1.5, "less-equal"], [1, 0, -1, "greater-equal"]];
        for (const [index, stored, depth, compare] of cases) {{
            const shadow = await depths("{format}", [stored]);
            compared.set({{ shadow, index, depth, comparison: {{ compare }} }});
            compared.dispatch(frame, [1]);
        }}
        return read(results);""")
    assert found[:8:4] == [passes, passes]


@pytest.mark.parametrize("adapter", [{}, SMALL])
def test_a_uav_texture_has_another_format_in_each_dispatch(draw, adapter):
    halves, bytes_ = draw(
        """
        const images = ["rgba16float", "rgba8unorm"].map((format) => filled(format, [1]));
        const fill = (await program("fill")).set({ at: [0.2, 1e6, -1, NaN] });
        for (const image of images) fill.set({ image }).dispatch(frame, [1]);
        return [await bytesOf(images[0]), await bytesOf(images[1])];""",
        **adapter,
    )
    assert_allclose(as_type(halves[:8], np.float16), [0.2, 65504, -1, np.nan], rtol=1e-3)
    assert bytes_[:4] == [51, 255, 0, 0]


@pytest.mark.parametrize("adapter", [{}, SMALL])
def test_a_uav_texture_is_read_and_written_in_any_format(draw, adapter):
    """Without tier 2, WebGPU can do so only to one channel of 32 bits."""
    image, plane, held, viewed = draw(
        """
        const image = filled("rgba8unorm", [2, 2], new Uint8Array(16).fill(1));
        const ones = new Uint16Array(4).fill(0x3c00);
        const plane = filled("r16float", [2, 2], ones, COPY_SRC | COPY_DST);
        const add = (await program("add")).set({ at: [0.2, 0, 0, 0], depth: 2 });
        add.set({ image, plane }).dispatch(frame, [1]);
        const held = buffer(16);
        const viewed = filled("r32float", [2, 2], new Float32Array(4).fill(5));
        const inBuffer = { buffer: held, extent: [2, 2], format: "bgra8unorm" };
        add.set({ image: inBuffer, plane: viewed.createView() }).dispatch(frame, [1]);
        const first = [await bytesOf(image, 2), await bytesOf(plane, 2)];
        return [...first, await read(held, Uint32Array), await bytesOf(viewed)];""",
        **adapter,
    )
    assert [image[at] for at in (0, 4, 256, 260, 261)] == [1, 52, 103, 154, 1]
    assert as_type(plane[:4] + plane[256:260], np.float16).tolist() == [3] * 4
    assert held == [red << 16 for red in (0, 51, 102, 153)]
    assert as_type(viewed[:8], np.float32).tolist() == [7, 7]


def test_a_uav_texture_needs_no_usage_but_storage(draw):
    script = """
        const image = filled("rgba16float", [2, 2], null, STORAGE_BINDING | TEXTURE_BINDING);
        (await program("fill")).set({ image, at: [0, 0, 0, 7] }).dispatch(frame, [1]);
        (await program("add")).set({ image, at: [1, 2, 3, 4] }).dispatch(frame, [1]);
        const loaded = (await program("loaded")).set({ picture: image, results });
        for (const index of [0, 1]) {
            loaded.set({ index, at: [index, index, 0, 0] }).dispatch(frame, [1]);
        }
        return read(results);"""
    assert draw(script, **SMALL)[:8] == [0, 0, 0, 7, 3, 6, 9, 12]


def test_atomics_reach_a_texture(draw):
    assert draw("""
        const counts = filled("r32uint", [2], new Uint32Array([4, 5]));
        (await program("count")).set({ counts }).dispatch(frame, [3]);
        return read(counts, Uint32Array);""") == [4, 11]


@pytest.mark.parametrize(
    ("range_", "index", "element", "length"),
    [
        ('format: "rgba16uint"', 0, [1, 2, 3, 4], 2),
        ('format: "r16uint", size: 6', 2, [3, 0, 0, 1], 3),
        ('format: "r16uint", size: 6', 3, [0, 0, 0, 1], 3),
        ('format: "rg8uint"', 1, [2, 0, 0, 1], 8),
        ("", 0, [0x20001, 0x40003, 0, 0], 1),
    ],
)
def test_a_typed_buffer_is_read_in_the_format_given(draw, range_, index, element, length):
    found = draw(f"""
        const numbers = {{ buffer: buffer(new Uint16Array([1, 2, 3, 4, 0, 0, 0, 0])), {range_} }};
        (await program("typed")).set({{ numbers, results, index: {index} }}).dispatch(frame, [1]);
        return read(results);""")
    assert found[:5] == [*element, length]


@pytest.mark.parametrize(
    ("format", "words"), [("r8unorm", [0x33FF, 0]), ("rg16float", [0xFF, 0x3C003266])]
)
def test_a_typed_buffer_is_written_in_the_format_given(draw, format, words):
    script = f"""
        const packed = {{ buffer: buffer(new Uint32Array([0xff, 0])), format: "{format}" }};
        (await program("typed")).set({{ packed, at: [0.2, 1, 0, 0] }}).dispatch(frame, [1]);
        return read(packed.buffer, Uint32Array);"""
    assert draw(script) == words


def test_a_format_that_the_shader_cannot_have_is_named(draw):
    typed, stored = draw("""
        const [typed, fill] = [await program("typed"), await program("fill")];
        return [
            await thrown(() => typed.set({ numbers: { buffer: results, format: "rgba16float" } })),
            await thrown(() => fill.set({ image: filled("r32uint", [1]) })),
        ];""")
    assert "numbers" in typed and "rgba16float" in typed
    assert "image" in stored and "r32uint" in stored


@pytest.mark.parametrize("name", ["indexed", "rows"])
@pytest.mark.parametrize("given", ["rows(count)", "buffer(rows(count))", "uniform(rows(count))"])
def test_an_index_reads_as_far_as_its_constant_buffer_is_bound(draw, name, given):
    cases = [
        (3, 1),
        (3, 2),
        (9, 7),
        (9, 8),
        *((n, n - 2) for n in (10, 11, 12, 13, 4096)),
        (13, 12),
    ]
    found = draw(f"""
        const rows = (count) => Float32Array.from({{ length: 4 * count }}, (_, at) => at >> 2);
        const uniform = (data) => {{
            const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
            const made = device.createBuffer({{ size: data.byteLength, usage }});
            device.queue.writeBuffer(made, 0, data);
            return made;
        }};
        const [indexed, found] = [await program("{name}"), buffer(16 * {len(cases)})];
        {json.dumps(cases)}.forEach(([count, index], at) => {{
            const b0 = new Float32Array([at, 0, 0, 0, 0, 0]);
            new Uint32Array(b0.buffer)[5] = index;
            indexed.set({{ u1: found, b0, b1: {given} }}).dispatch(frame, [1]);
        }});
        return read(found);""")
    assert found[::4] == [index + 1 if index + 1 < count else 0 for count, index in cases]


@pytest.mark.parametrize(
    ("format", "samples", "adapter"),
    [
        ("depth32float", 1, {}),
        ("depth16unorm", 1, {}),
        ("depth32float", 4, {}),
        ("depth32float", 1, COMPATIBILITY),
    ],
)
def test_the_early_depth_test_is_the_draws_own(draw, format, samples, adapter):
    script = f"""
        const stored = await depths("{format}", [0.3], {{ sampleCount: {samples} }});
        const early = (await program("early")).set({{ results }});
        frame.pass({{ depth: {{ texture: stored }} }});
        const cases = [[0.6, "less"], [0.6, "greater"], [0.3, "equal"], [0.1, "greater-equal"]];
        cases.forEach(([depth, depthCompare], index) => {{
            const state = {{ depthStencil: {{ depthCompare, depthWriteEnabled: false }} }};
            early.set({{ depth, index }}).draw(frame, {{ count: 3, state }});
        }});
        return read(results);"""
    assert draw(script, **adapter)[::4] == [0, 1, 1, 0]


def test_a_pass_without_depth_has_no_early_test(draw):
    assert (
        draw("""
        frame.pass({ colors: [{ texture: texture("rgba8unorm", 1) }] });
        (await program("early")).set({ results, depth: 0.5 }).draw(frame, { count: 3 });
        return read(results);""")[0]
        == 1
    )


def test_the_count_and_positions_of_samples_are_the_targets(draw):
    one, four = draw("""
        const [samples, others] = [await program("samples"), buffer(64)];
        for (const [sampleCount, into] of [[4, others], [1, results]]) {
            frame.pass({ colors: [{ texture: surface("rgba8unorm", 1, { sampleCount }) }] });
            samples.set({ results: into }).draw(frame, { count: 3 });
        }
        return [await read(results), await read(others)];""")
    assert one[:8] == [0, 0, 0.5, 1, 0, 0, 0, 0]
    pattern = np.array([[-2, -6], [6, -2], [-6, 2], [2, 6]]) / 16
    assert four == [each for x, y in pattern for each in (x, y, 0.5 + x, 4)]


def test_stages_that_share_a_binding_read_as_far_as_either_does(runtime, tmp_path):
    """The vertex shader's two rows are the start of the pixel shader's longer, indexed buffer."""
    shared = 'bindings = { "vs:b0" = [2, 0], "ps:b1" = [2, 0] }'
    script = """
        const target = texture("r32float", 1);
        frame.pass({ colors: [{ texture: target }] });
        const Table = Float32Array.from({ length: 24 }, (_, at) => (at < 8 ? 0 : at));
        (await program("listed")).set({ Table, index: 4 }).draw(frame, { count: 3 });
        return read(target);"""
    folder = build(tmp_path, shared).manifest.parent
    assert runtime._evaluate(CALL, [folder.as_uri(), script, {}]) == [20]


@pytest.mark.parametrize("words", [1, 4, 7, 8, 10, 12, 24])
def test_a_raw_buffer_of_whole_vectors_is_declared_as_vectors(draw, words):
    sums, modules = draw(f"""
        const [modules, compile] = [[], device.createShaderModule.bind(device)];
        device.createShaderModule = (given) => (modules.push(given.code), compile(given));
        const numbers = () => buffer(Uint32Array.from({{ length: {words} }}, (_, at) => at + 1));
        const sums = numbers();
        const values = {{ aligned: numbers(), shifted: numbers(), sums, pairs: numbers() }};
        (await program("raw")).set({{ ...values, index: 1 }}).dispatch(frame, [1]);
        return [await read(sums, Uint32Array), modules];""")
    given = np.zeros(32, int)
    given[:words] = np.arange(words) + 1
    expected = given.copy()
    for thread, at in enumerate((0, 4, 8)):
        pair = np.tile(given[3 * at + 4 :][:2], 2)
        expected[at : at + 4] = given[at + 4 :][:4] + pair + given[thread] + given[at + 1 :][:4]
    assert sums == expected[:words].tolist()
    as_vectors = {name for code in modules for name in re.findall(r"(\w+): array<vec4", code)}
    assert as_vectors == (set() if words % 4 else {"aligned", "sums"})


def on_dawn(bundle, script):
    """The null backend has every feature, and computes nothing."""
    code = ON_DAWN % (json.dumps((ROOT / "node_modules/webgpu/index.js").as_uri()), script)
    return json.loads(output("node", "--input-type=module", "-e", code, cwd=bundle))


def test_two_outputs_are_two_sources_if_the_blend_says_so(bundle):
    error, code = on_dawn(
        bundle,
        """
        const usage = GPUTextureUsage.RENDER_ATTACHMENT;
        const format = "rgba8unorm";
        const target = () => ({ texture: device.createTexture({ format, size: [1], usage }) });
        const [sources, frame] = [await shaders.program(device, "sources"), beginFrame(device)];
        const blend = { color: { srcFactor: "one-minus-src1" }, alpha: {} };
        frame.pass({ colors: [target()] });
        sources.draw(frame, { count: 3, state: { targets: [{ blend }] } });
        frame.pass({ colors: [target(), target()] });
        sources.draw(frame, { count: 3 });
        frame.submit();""",
    )
    assert error is None and "@blend_src(1)" in code[-1]


def test_every_case_compiles_with_tint_and_naga(bundle):
    error, modules = on_dawn(
        bundle,
        """
        const { editedModule } = await import("./runtime/editing.js");
        const { contextOf } = await import("./runtime/context.js");
        const manifest = JSON.parse(readFileSync("bundle.json"));
        const filter = { minLinear: true, magLinear: false, mipmapLinear: true, isDepth: true };
        const values = { ...filter, lodMinClamp: 0, lodMaxClamp: 1.5, rows: 9 };
        const programs = Object.values(manifest.programs);
        for (const entry of programs.flatMap((each) => Object.values(each.stages))) {
            const bindings = entry.bindings.map((at) => manifest.bindings[at]);
            const stage = { code: readFileSync(entry.module, "utf8"), module: {}, bindings };
            for (const each of (entry.choices ?? []).map((at) => manifest.choices[at])) {
                const choice = { ...each, table: manifest.caseTables[each.cases] };
                for (const key in choice.table.cases) {
                    editedModule(contextOf(device), stage, [{ choice, key, values }]);
                }
            }
        }""",
    )
    assert error is None and len(modules) > 200
    adapter = wgpu.gpu.request_adapter_sync()
    device = adapter.request_device_sync(required_features=list(adapter.features))
    for code in modules:
        device.create_shader_module(code=code)
