"""The runtime that `build` wrote, used as a page would use it. harness.mjs sets the scene."""

import json

import numpy as np
from numpy.testing import assert_array_equal


def report(run, values):
    return run(f"""
        const results = buffer(4 * 29);
        (await program("report")).set({{ results }}).set({values}).dispatch(frame, [1]);
        return read(results);""")


def test_constants_are_packed_by_name_and_what_is_unset_is_zero(run):
    values = """{
        scale: 1, byColumn: [[2, 3, 4], [5, 6, 7]], byRow: new Float32Array([8, 9, 10, 11, 12, 13]),
        steps: [[14, 15], [16, 17]], mask: 0xf0000000,
        lights: [{}, {color: [18, 19, 20], isOn: true, cone: {angle: 21, range: [-22, 23]}}],
    }"""
    assert report(run, values) == [*range(1, 18), 0, 0, 18, 19, 20, 0, 1, 21, -22, 23, 15, 0]


def test_a_bare_view_is_measured_for_a_shader_that_needs_its_size(run):
    """Each dispatch of one submit loads the texel at (2, 0), which only the wider view has."""
    loaded = run("""
        const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
        const filled = (width) => {
            const made = device.createTexture({ format: "r32float", size: [width], usage });
            const texels = new Float32Array(width).fill(7);
            device.queue.writeTexture({ texture: made }, texels, {}, [width]);
            return made;
        };
        const [wide, narrow] = [unwatched(filled(3)), unwatched(filled(2))];
        const [peek, results] = [await program("peek"), buffer(4 * 5)];
        [wide, narrow, filled(3), narrow, wide].forEach((unsetTexture, scale) => {
            peek.set({ results, unsetTexture, scale }).dispatch(frame, [1]);
        });
        return read(results);""")
    assert loaded == [8, 1, 8, 1, 8]


def test_raw_bytes_fill_a_buffer_or_a_member(run):
    values = """{
        Values: new Float32Array([1, 0, 0, 0, 2, 5, 0, 0, 3, 6, 0, 0, 4, 7]),
        byRow: new Float32Array([8, 9, 10, -1, 11, 12, 13]).buffer,
    }"""
    assert report(run, values) == [*range(1, 14), *[0] * 16]


def test_each_draw_of_a_submit_has_its_own_constants_in_both_stages(run):
    """They fill more than one of the buffers that hold a frame's constants."""
    pixels, made = run("""
        const [lit, target] = [await program("quad"), texture("rgba32float", 3000)];
        let made = 0;
        for (const name of ["createBuffer", "createBindGroup", "createRenderPipeline"]) {
            const create = device[name].bind(device);
            device[name] = (descriptor) => (made++, create(descriptor));
        }
        frame.pass({ colors: [{ texture: target }] });
        for (let at = 0; at < 3000; at++) {
            lit.set({ column: at, width: 3000, red: at }).draw(frame, quad);
        }
        return [await read(target), made];""")
    assert_array_equal(np.reshape(pixels, (-1, 4)), [[at, 0, 0, 1] for at in range(3000)])
    assert made < 10


def test_instances_start_at_their_base_and_their_ids_at_zero(run):
    pixels = run("""
        const target = texture("rgba32float", 4);
        const shifts = buffer(new Float32Array([9, 0, 9, 3, 9, 1]));
        const attributes = { UNREAD: "float32", shift: "float32" };
        const vertices = [...quad.vertices, { buffer: shifts, instanceStep: 1, attributes }];
        const indices = { buffer: buffer(new Uint16Array([0, 1, 2, 3])), format: "uint16" };
        frame.pass({ colors: [{ texture: target, clear: [-1, -1, 0, 0] }] });
        const lit = (await program("quad")).set({ width: 4, red: 7 });
        lit.draw(frame, { ...quad, vertices, indices, instances: 2, firstInstance: 1 });
        return read(target);""")
    assert_array_equal(np.reshape(pixels, (4, 4))[:, :2], [[-1, -1], [7, 1], [-1, -1], [7, 0]])


def test_a_depth_only_pass_has_direct3ds_default_state(run):
    depths = run("""
        const [shadow, target] = [await program("shadow"), texture("depth32float", 3)];
        frame.pass({ depth: { texture: target, clear: 1 } });
        const draw = (column, depth, state) =>
            shadow.set({ width: 3, column, depth }).draw(frame, { ...quad, state });
        draw(0, 0.25);
        draw(0, 0.5);
        draw(1, 0.25, { primitive: { frontFace: "ccw" } });
        draw(2, 0.25);
        draw(2, 0.5, { depthStencil: { depthCompare: "always" } });
        return read(target);""")
    assert depths == [0.25, 1, 0.5]


def test_one_draw_reaches_each_layer_and_viewport(run):
    pixels = run("""
        const target = texture("rgba32float", 2, 3);
        const triangle = (...route) => [[-1, -1], [-1, 3], [3, -1]].map((xy) => [...xy, ...route]);
        const rows = [...triangle(2, 1), ...triangle(1, 0)];
        const stream = (Type, from, attributes) => ({
            buffer: buffer(new Type(rows.flatMap((row) => row.slice(from, from + 2)))),
            attributes,
        });
        const vertices = [
            stream(Float32Array, 0, { POSITION: "float32x2" }),
            stream(Uint32Array, 2, { ROUTE: "uint32x2" }),
        ];
        const viewports = [[0, 0, 1, 1], [1, 0, 1, 1]];
        frame.pass({ colors: [{ texture: target, clear: [9, 9, 9, 9] }], viewports });
        (await program("layers")).draw(frame, { vertices, count: 6 });
        return read(target);""")
    expected = [[[9, 9], [9, 9]], [[1, 0], [9, 9]], [[9, 9], [2, 1]]]
    assert_array_equal(np.reshape(pixels, (3, 2, 4))[..., :2], expected)


def test_a_counter_goes_with_its_buffer(run):
    assert run("""
        const [append, list, other] = [await program("append"), buffer(20), buffer(20)];
        append.set({ list, scale: 1 }).dispatch(frame, [1]);
        append.set({ list: other }).dispatch(frame, [2]);
        append.set({ list, scale: 2 }).dispatch(frame, [1]);
        frame.setCounter(list, 3);
        append.set({ scale: 3 }).dispatch(frame, [1]);
        frame.encoder.copyBufferToBuffer(counterOf(device, other), 0, list, 16, 4);
        return read(list, Uint32Array);""") == [*np.float32([1, 2, 0, 3]).view("u4"), 2]


def test_a_pipeline_made_ahead_serves_draws_and_raw_passes(run):
    pixels = run("""
        const lit = (await program("quad")).set({ width: 2, red: 5 });
        const { vertices, topology } = quad;
        const pipeline = await lit.prepare({ colors: ["rgba32float"] }, { vertices, topology });
        device.createRenderPipeline = null;
        const target = texture("rgba32float", 2);
        frame.pass({ colors: [{ texture: target }] });
        lit.draw(frame, quad);
        const groups = lit.set({ column: 1, red: 6 }).bindGroups(frame);
        const pass = frame.renderPass;
        pass.setPipeline(pipeline);
        groups.forEach((group, index) => pass.setBindGroup(index, ...group));
        pass.draw(4);
        return read(target);""")
    assert pixels[::4] == [5, 6]


def test_an_engines_defaults_and_state_apply(run):
    change = """(manifest) => {
        manifest.defaults = [{ width: [2], red: [3, 99] }];
        const add = { srcFactor: "one", dstFactor: "one" };
        manifest.renderStates = [{ targets: [{ blend: { color: add, alpha: add } }] }];
        Object.assign(manifest.programs.quad, { defaults: 0, renderState: 0 });
    }"""
    assert run(f"""
        const edited = await loadEdited({change});
        const [lit, target] = [await edited.program(device, "quad"), texture("rg16float", 2)];
        frame.pass({{ colors: [{{ texture: target, clear: [1, 0, 0, 0] }}] }});
        lit.draw(frame, quad);
        return read(target, Uint32Array);""") == [*np.float16([4, 0, 1, 0]).view("u4")]


def test_a_smaller_adapter_runs_the_programs_that_fit(run):
    change = """(manifest) => {
        manifest.features = manifest.programs.quad.features = ["unheard-of"];
        manifest.limits = manifest.programs.quad.limits = { maxBindGroups: 99 };
    }"""
    lacking, name, message = run(f"""
        const edited = await loadEdited({change});
        const small = await edited.requestDevice(await navigator.gpu.requestAdapter());
        const error = await edited.program(small, "quad").catch((error) => error.message);
        const name = (await edited.program(small, "report")).name;
        return [[...edited.unsupported(adapter)], name, error];
    """)
    [[program, [feature, limit]]] = lacking
    assert (program, feature, name) == ("quad", "the feature unheard-of", "report")
    assert limit.startswith("maxBindGroups of 99") and limit in message


WRONG = {
    'program("qaud")': 'no program "qaud". The nearest is "quad"',
    "report.set({ Scael: 1 })": '"Scael". The nearest is "scale"',
    "report.set({ lights: [{ cone: { angel: 1 } }] })": 'lights.cone has no field "angel"',
    "report.set({ byRow: [1, 2] })": "byRow is a float2x3. It takes 6, and was given 2",
    "report.set({ steps: Array(8).fill(0) })": "up to 3 elements",
    "report.set({ scale: '1' })": "scale takes numbers, and was given String",
    "report.set({ mask: -1 })": "mask is of uint, which cannot hold -1",
    "report.set({ Values: new Uint8Array(999) })": "was given 999",
    "report.set({ results: texture('r32float', 1) })": "results takes a GPUBuffer",
    "report.set({ unsetTexture: texture('r32float', 1) })": "needs the usage TEXTURE_BINDING",
    "report.draw(frame, quad)": "no vertex shader",
    "lit.draw(frame, { ...quad, instance: 2 })": 'The nearest is "instances"',
    "lit.draw(frame, { vertices: quad.vertices })": "count must be a whole number",
    "lit.draw(frame, { ...quad, state: { primitive: { cull: 1 } } })": 'nearest is "cullMode"',
    "drawWith({ POSITON: 'float32x2' })": 'The nearest is "POSITION0"',
    "drawWith({ POSITION: 'uint32x2' })": "POSITION0 is read as f32, and is uint32x2",
    "drawWith({ POSITION: 'float32x5' })": 'cannot have the format "float32x5"',
    "frame.submit(), lit.draw(frame, quad)": "has been submitted",
}


def test_mistakes_are_named(run):
    messages = run(f"""
        const [report, lit] = [await program("report"), await program("quad")];
        const drawWith = (attributes) =>
            lit.draw(frame, {{ count: 3, vertices: [{{ buffer: buffer(64), attributes }}] }});
        frame.pass({{ colors: [{{ texture: texture("rgba32float", 1) }}] }});
        const messages = [];
        for (const code of {json.dumps(list(WRONG))}) {{
            messages.push(await (async () => eval(code))().then(() => "", (e) => e.message));
        }}
        return messages;""")
    for expected, message in zip(WRONG.values(), messages, strict=True):
        assert expected in message


def test_keywords_in_any_order_find_a_variant(run):
    assert run("""
        const edited = await loadEdited((manifest) => {
            const { append, peek } = manifest.programs;
            manifest.programs = { "C++/0+A+B+C": append, "C~2++/0+A+B+C": peek, "C++/0+A": peek };
        });
        const find = (name) => edited.program(device, name).then((p) => p.name, (e) => e.name);
        const list = buffer(4);
        (await edited.program(device, "C++/0+C+A+B")).set({ list, scale: 5 }).dispatch(frame, [1]);
        return [await find("C~2++/0+B+C+A"), await find("C++/0+B+A"), await read(list)];
    """) == ["C~2++/0+A+B+C", "RangeError", [5]]


def test_a_colour_of_four_numbers_fits_a_float3(run):
    values = "{ lights: [{}, { color: new Float32Array([1, 2, 3, 4]) }] }"
    assert report(run, values)[19:24] == [1, 2, 3, 0, 0]
    assert run("""
        const edited = await loadEdited((manifest) => {
            manifest.defaults = [{ depth: [0, 0, 0, 0] }];
            manifest.programs.deep.defaults = 0;
        });
        const [color, depth] = [texture("rgba32float", 1), texture("depth32float", 1)];
        frame.pass({ colors: [{ texture: color }], depth: { texture: depth, clear: 1 } });
        const deep = await edited.program(device, "deep");
        deep.set({ depth: [0.5, 9, 9, 9], color: [1, 2, 3, 4] }).draw(frame, { count: 3 });
        return [await read(color), await read(depth)];""") == [[1, 2, 3, 1], [0.5]]


def test_a_lost_device_is_reported_and_another_takes_over(run):
    assert run("""
        const { promise, resolve: onLost } = Promise.withResolvers();
        const first = await shaders.requestDevice(await navigator.gpu.requestAdapter(), { onLost });
        const [old, oldFrame] = [await shaders.program(first, "append"), beginFrame(first)];
        first.destroy();
        const { reason } = await promise;
        const error = await (async () => old.dispatch(oldFrame, [1]))().catch((e) => e.message);
        const list = buffer(4);
        (await program("append")).set({ list, scale: 8 }).dispatch(frame, [1]);
        return [reason, error.slice(0, 19), await read(list)];
    """) == ["destroyed", "The device was lost", [8]]


def test_it_works_in_a_worker(run):
    script = """const list = buffer(4);
        (await program("append")).set({ list, scale: 3 }).dispatch(frame, [1]);
        return read(list);"""
    assert run(f"""
        const worker = new Worker("worker.mjs", {{ type: "module" }});
        worker.postMessage([folder, {json.dumps(script)}]);
        return JSON.parse((await new Promise((done) => (worker.onmessage = done))).data);""") == [3]
