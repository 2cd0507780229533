"""Passes, resources and state that Direct3D allows, and that WebGPU would answer by dropping the
submit. The harness fails a script that leaves a validation error."""

import json

import pytest

SCENE = """
    const cover = { count: 3 };
    const floats = (...numbers) => buffer(new Float32Array(numbers));
    const target = surface("rgba32float", 2);
    const colors = [{ texture: target }];
    const storable = () => surface("r32float", 2, { usage: GPUTextureUsage.STORAGE_BINDING });
"""


@pytest.fixture
def scene(run):
    return lambda script, **adapter: run(SCENE + script, **adapter)


@pytest.mark.parametrize("view", ["image", "image.createView()", "unwatched(image)"])
def test_a_draw_reads_the_uavs_that_the_one_before_wrote(scene, view):
    assert scene(f"""
        const [store, load] = [await program("store"), await program("load")];
        const [image, sums] = [storable(), floats(1, 2)];
        frame.pass({{ colors }});
        load.set({{ source: {view}, words: sums }}).draw(frame, cover);
        store.set({{ image, sums, color: [7, 10, 0] }}).draw(frame, cover);
        store.draw(frame, cover);
        load.draw(frame, cover);
        return read(target);""") == [7, 21, 0, 1, 7, 22, 0, 1]


def test_a_pass_with_no_attachment_writes_uavs(scene):
    assert scene("""
        const sums = floats(1, 2, 3);
        frame.pass({ viewports: [[0, 0, 2, 1]] });
        (await program("store")).set({ sums, color: [0, 10, 0] }).draw(frame, cover);
        return read(sums);""") == [11, 12, 3]


@pytest.mark.parametrize("format", ["depth32float", "depth24plus-stencil8"])
@pytest.mark.parametrize("view", ["depth", "unwatched(depth, { aspect: 'depth-only' })"])
def test_the_attached_depth_is_sampled_and_tested_while_its_writes_are_off(scene, format, view):
    """The second draw of `load` sees what was written after the first, and the third is hidden."""
    pixels = scene(f"""
        const [paint, load] = [await program("paint"), await program("load")];
        const depth = surface("{format}", 2);
        const depthStencil = {{ depthWriteEnabled: false, stencilFront: {{ passOp: "invert" }} }};
        const soft = {{ count: 3, state: {{ depthStencil }} }};
        frame.pass({{ colors, depth: {{ texture: depth, clear: 0.75 }} }});
        load.set({{ source: {view} }}).draw(frame, soft);
        paint.set({{ depth: 0.5 }}).draw(frame, cover);
        load.draw(frame, soft);
        load.set({{ depth: 0.6, words: floats(9, 9) }}).draw(frame, soft);
        return read(target);""")
    assert pixels[:2] == pytest.approx([0.5, 0], abs=1e-6)


def test_a_view_of_the_target_is_unbound_as_an_input(scene):
    assert scene("""
        const load = (await program("load")).set({ words: floats(5, 5) });
        frame.pass({ colors: [{ texture: target, clear: [9, 9, 9, 9] }] });
        load.set({ source: target.createView() }).draw(frame, cover);
        return read(target);""")[:2] == [0, 5]


def test_a_view_of_a_canvas_is_unbound_as_an_input_of_its_own_pass(scene):
    """The canvas is stood in for by a texture that no method of the device's own has made."""
    assert scene("""
        const { usage, format } = target;
        const other = GPUDevice.prototype.createTexture.call(device, { size: [2], format, usage });
        const load = (await program("load")).set({ words: floats(5, 5) });
        frame.pass({ colors: [{ texture: other, clear: [9, 9, 9, 9] }] });
        load.set({ source: other.createView() }).draw(frame, cover);
        return read(other);""")[:2] == [0, 5]


def test_a_view_of_depth_may_be_older_than_the_runtimes_first_sight_of_the_device(scene):
    assert scene("""
        const own = await (await navigator.gpu.requestAdapter()).requestDevice();
        const { usage } = target;
        const depth = own.createTexture({ size: [1], format: "depth32float", usage });
        const source = depth.createView();
        const color = own.createTexture({ size: [1], format: "r32float", usage });
        const work = beginFrame(own);
        work.pass({ depth: { texture: depth, clear: 0.25 } });
        work.pass({ colors: [{ texture: color }] });
        (await shaders.program(own, "filter")).set({ source }).draw(work, cover);
        const copy = own.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | 8 });
        work.encoder.copyTextureToBuffer({ texture: color }, { buffer: copy }, [1]);
        work.submit();
        await copy.mapAsync(GPUMapMode.READ);
        const [value] = new Float32Array(copy.getMappedRange());
        own.destroy();
        return value;""") == pytest.approx(0.25)


def test_an_output_of_a_draw_is_unbound_as_its_input(scene):
    """Another mip of the same texture is no output, and stays bound."""
    color, depth, mips = scene("""
        const load = (await program("load")).set({ words: floats(5, 5) });
        const depth = surface("depth32float", 2);
        frame.pass({ colors: [{ texture: target, clear: [9, 9, 9, 9] }] });
        load.set({ source: target }).draw(frame, cover);
        const second = surface("rgba32float", 2);
        frame.pass({ colors: [{ texture: second }], depth: { texture: depth, clear: 1 } });
        load.set({ source: depth }).draw(frame, cover);
        const chain = surface("r32float", 2, { texels: [3, 4], mipLevelCount: 2 });
        frame.pass({ colors: [{ texture: chain, mip: 1 }] });
        load.set({ source: { texture: chain, mipLevelCount: 1 } }).draw(frame, cover);
        frame.pass({ colors: [{ texture: chain }] });
        load.set({ source: { texture: chain, baseMipLevel: 1 } }).draw(frame, cover);
        return [await read(target), await read(second), await read(chain)];""")
    assert (color[:2], depth[:2], mips) == ([0, 5], [0, 5], [3, 0])


BUFFERS = {
    "one buffer as input and output": ("words: all, sums: all", [1, 2, 3, 4, 5]),
    "two ranges of one buffer": (
        "words: { buffer: all, offset: 8 }, sums: { buffer: all, size: 4 }",
        [4, 2, 3, 4, 5],
    ),
    "offsets that are not aligned": (
        "words: { buffer: floats(0, 7), offset: 4 }, sums: { buffer: all, offset: 12 }",
        [1, 2, 3, 11, 5],
    ),
    "constants that are short and not aligned": (
        "'cs:b0': { buffer: floats(0, 6), offset: 4 }, others: { buffer: all, offset: 16 }"
        ", sums: { buffer: all, size: 4 }",
        [7, 2, 3, 4, 0],
    ),
    "an empty buffer": ("words: buffer(0), color: [2, 0, 0], sums: all", [3, 2, 3, 4, 5]),
}


@pytest.mark.parametrize("case", BUFFERS)
def test_any_range_of_a_buffer_can_be_bound(scene, case):
    values, expected = BUFFERS[case]
    script = f"""
        const all = floats(1, 2, 3, 4, 5);
        (await program("add")).set({{ {values} }}).dispatch(frame, [1]);
        return read(all);"""
    assert scene(script) == expected


def test_a_range_that_is_not_aligned_needs_no_usage_but_storage(scene):
    assert scene("""
        const [add, sums] = [await program("add"), floats(0)];
        const bare = device.createBuffer({ size: 512, usage: GPUBufferUsage.STORAGE });
        const range = { buffer: bare, offset: 260, size: 4 };
        add.set({ sums: range, color: [3, 0, 0] }).dispatch(frame, [1]);
        add.dispatch(frame, [1]);
        add.set({ sums, words: range }).dispatch(frame, [1]);
        return read(sums);""") == [9]


def test_a_dispatch_may_write_the_buffer_of_its_counts(scene):
    assert (
        scene("""
        const sums = buffer(new Uint32Array([0, 1, 1, 1]));
        const add = (await program("add")).set({ sums, color: [2, 0, 0] });
        add.dispatch(frame, { buffer: sums, offset: 4 });
        return read(sums);""")[0]
        == 2
    )


@pytest.mark.parametrize(
    ("scissor", "reds"),
    [
        ([1, 0, 99, 99], [0, 1]),
        ([-5, -5, 6, 9], [1, 0]),
        ([7, 0, 1, 1], [0, 0]),
        ([1, 0, -1, 1], [0, 0]),
    ],
)
def test_a_scissor_may_reach_past_the_target(scene, scissor, reds):
    pixels = scene(f"""
        frame.pass({{ colors, scissor: {scissor}, viewports: [[-9, -9, 99, 99]] }});
        (await program("paint")).set({{ color: [1, 0, 0] }}).draw(frame, cover);
        return read(target);""")
    assert pixels[::4] == reds


def test_naming_a_layer_means_that_one(run):
    assert run("""
        const layered = texture("r32float", 1, 4);
        const clear = (red, more) =>
            frame.pass({ colors: [{ texture: layered, clear: [red, 0, 0, 0], ...more }] });
        clear(1);
        clear(2, { layer: 1, layers: 2 });
        clear(3, { layer: 0 });
        return read(layered);""") == [3, 2, 2, 1]


def test_a_program_with_no_pixel_shader_draws_depth_beside_colours(scene):
    """The depth that it is cleared to is clamped, too."""
    assert scene("""
        const depth = texture("depth32float", 2);
        frame.pass({
            colors: [{ texture: target, clear: [4, 4, 4, 4] }], depth: { texture: depth, clear: 3 },
        });
        (await program("shadow")).set({ width: 2, depth: 0.5 }).draw(frame, quad);
        return [await read(depth), await read(target)];""") == [[0.5, 1], [4] * 8]


def test_the_factors_of_min_and_max_are_ignored(scene):
    assert scene("""
        const most = { operation: "max", srcFactor: "src-alpha", dstFactor: "zero" };
        const state = { targets: [{ blend: { color: most, alpha: most } }] };
        frame.pass({ colors: [{ texture: target, clear: [2, 2, 2, 2] }] });
        (await program("paint")).set({ color: [1, 3, 1] }).draw(frame, { count: 3, state });
        return read(target);""")[:4] == [2, 3, 2, 2]


@pytest.mark.parametrize(
    ("state", "red"),
    [
        ({"magFilter": "nearest", "minFilter": "nearest"}, 0),
        ({"mipmapFilter": "nearest"}, 2),
        ({"maxAnisotropy": 0, "lodMinClamp": -3e38, "lodMaxClamp": 3e38}, 2),
        ({"lodMinClamp": 2, "lodMaxClamp": 1}, 2),
    ],
)
def test_a_stored_anisotropic_sampler_takes_any_state(scene, state, red):
    pixels = scene(f"""
        const edited = await loadEdited(({{ bindings }}) => {{
            const samplers = bindings.filter((each) => each.kind === "sampler");
            for (const each of samplers) each.samplerState = {{ maxAnisotropy: 8 }};
        }});
        const source = surface("r32float", 2, {{ texels: [0, 8] }});
        const filter = await edited.program(device, "filter");
        frame.pass({{ colors }});
        filter.set({{ source, state: {json.dumps(state)}, color: [0.375, 0.5, 0] }});
        filter.draw(frame, cover);
        return read(target);""")
    assert pixels[0] == red


WRONG = {
    "pass({ depth: { texture: texture('depth32float', 3) } })": "depth is 3 by 1",
    "pass({ colors: [colors[0], colors[0]] })": "colors[0] and colors[1] write the same",
    "pass({ colors: [{ texture: target, layer: 1 }] })": "has 1 layers, and so not 1 from 1",
    "pass({ colors: [{ texture: target, mip: 1 }] })": "has 1 mips",
    "pass({ colors: [{ texture: target, resolve: target }] })": "cannot resolve colors[0]",
    "pass({ colors: [{ texture: target, format: 'r32float' }] })": "cannot view as r32float",
    "pass({ depth: colors[0] })": "depth cannot have the format rgba32float",
    "pass({ colors: [1, 2, 3, 4, 5].map(() => ({ texture: texture('rgba8unorm', 2) })) })": (
        "maxColorAttachmentBytesPerSample of 40"
    ),
    "pass({ viewports: [[0, 0, 1, 1, 1, 0]] })": "near <= far",
    "paintWith({ primitive: { unclippedDepth: true } })": "the feature depth-clip-control",
    "paintWith(blend('one'))": "the feature float32-blendable",
    "paintWith(blend('src1'))": "blends with a second source",
    "load.set({ source: { texture: target, baseMipLevel: 1 } })": "source has 1 mips",
    "shapes.set({ cube: target })": "cube has 1 layers, and so not 6",
    "load.set({ words: { buffer: buffer(16), offset: 2 } })": "words must be a multiple of 4",
    "add.set({ sums: shared, others: shared }).dispatch(frame, [1])": "sums and others are",
    "add.dispatch(frame, [65536])": "at most 65535 groups",
    "add.dispatch(frame, { buffer: buffer(8) })": "indirect needs 12 bytes",
    "pass({ colors: [{ texture: image }] }), store.set({ image }).draw(frame, cover)": (
        "image and colors[0] are the same"
    ),
}


def test_what_cannot_be_done_throws_and_spares_the_frame(scene):
    script = f"""
        const names = ["paint", "load", "shapes", "add", "store"];
        const [paint, load, shapes, add, store] = await Promise.all(names.map(program));
        const [shared, image] = [buffer(4), storable()];
        const pass = (more) => frame.pass({{ colors, ...more }});
        const paintWith = (state) => paint.draw(frame, {{ count: 3, state }});
        const blend = (dstFactor) =>
            ({{ targets: [{{ blend: {{ color: {{ dstFactor }}, alpha: {{}} }} }}] }});
        const messages = [];
        for (const code of {json.dumps(list(WRONG))}) {{
            pass();
            messages.push(await thrown(() => eval(code)));
        }}
        pass();
        paint.set({{ color: [6, 0, 0] }}).draw(frame, cover);
        return [messages, await read(target)];"""
    messages, pixels = scene(
        script, isSmall=True, without=["depth-clip-control", "float32-blendable"]
    )
    for expected, message in zip(WRONG.values(), messages, strict=True):
        assert expected in message
    assert pixels[0] == 6


def test_frames_may_be_recorded_together_and_submitted_in_any_order(scene):
    """They share the buffer of constants, and the depth attachment that SV_Depth needs."""
    assert scene("""
        const deep = await program("deep");
        const frames = Array.from({ length: 12 }, (_, index) => {
            const [each, target] = [beginFrame(device), texture("r32float", 1 + index % 10)];
            each.pass({ colors: [{ texture: target }] });
            deep.set({ color: [index, 0, 0] }).draw(each, cover);
            return [each, target];
        });
        for (const [each] of frames.toReversed()) each.submit();
        const reds = [];
        for (const [, target] of frames) reds.push((await read(target))[0]);
        return reds;""") == list(range(12))


def test_a_texture_that_can_be_a_uav_has_srgb_views(scene):
    pixels = scene("""
        const format = "rgba8unorm-srgb";
        const more = { usage: GPUTextureUsage.STORAGE_BINDING, viewFormats: [format] };
        const texture8 = surface("rgba8unorm", 2, more);
        frame.pass({ colors: [{ texture: texture8, format, clear: [0.25, 0, 0, 0] }] });
        frame.pass({ colors });
        (await program("load")).set({ source: { texture: texture8, format } }).draw(frame, cover);
        return read(target);""")
    assert pixels[0] == pytest.approx(0.25, abs=0.005)
