"""What the input assembler gives a vertex shader, with and without a plan.

Each vertex is a point whose pixel shows its VALUE and its EXTRA. `numbered` and `relayed` place it
by its system values, and `placed` by the last digit of its VALUE.
"""

import numpy as np
import pytest

SCENE = """
    const floats = (...numbers) => buffer(new Float32Array(numbers));
    const words = (...numbers) => buffer(new Int32Array(numbers));
    const stream = (data, more) => ({ buffer: data, attributes: { VALUE: "float32" }, ...more });
    const values = stream(floats(10, 11, 12, 13));
    const extras = (instanceStep) =>
        ({ buffer: floats(20, 21, 22), instanceStep, attributes: { EXTRA: "float32" } });
    const shorts = (numbers, offset) =>
        ({ buffer: buffer(new Uint16Array(numbers)), format: "uint16", offset });
    const target = texture("rgba32float", 8);
    frame.pass({ colors: [{ texture: target, clear: [-1, -1, -1, -1] }] });
"""
BOTH = pytest.mark.parametrize("name", ["numbered", "relayed"])
NO_FEATURE = {"without": ["indirect-first-instance"]}


def drawn(run, name, draw, **adapter):
    """VALUE and EXTRA, by the columns that were drawn."""
    script = f"""{SCENE}
        const draw = {{ topology: "point-list", vertices: [values], {draw} }};
        (await program("{name}")).draw(frame, draw);
        return read(target);"""
    pixels = np.reshape(run(script, **adapter), (8, 4))[:, :2].tolist()
    return {column: tuple(pixel) for column, pixel in enumerate(pixels) if pixel != [-1, -1]}


def row(*values):
    return {column: (value, 0) for column, value in enumerate(values)}


DRAWS = {
    "past the vertices": ("count: 4, first: 2", row(12, 13, 0, 0)),
    "beyond the vertices": ("count: 2, first: 9", row(0, 0)),
    "an offset past the end": (
        "count: 1, vertices: [stream(floats(1), { offset: 64 })]",
        row(0),
    ),
    "an empty buffer": ("count: 2, vertices: [stream(buffer(0))]", row(0, 0)),
    "an element that is cut short": (
        """count: 2, vertices: [{
            buffer: floats(1, 2, 3, 4, 5), attributes: { VALUE: "float32", EXTRA: "float32x2" },
        }]""",
        {0: (1, 2), 1: (4, 0)},
    ),
    "past the instances": (
        "count: 1, instances: 2, firstInstance: 2, vertices: [values, extras(1)]",
        {0: (10, 22), 4: (10, 0)},
    ),
    "a step of 0": (
        "count: 1, instances: 2, firstInstance: 1, vertices: [values, extras(0)]",
        {0: (10, 21), 4: (10, 21)},
    ),
    "a step of 0 past the end": (
        "count: 1, firstInstance: 3, vertices: [values, extras(0)]",
        row(10),
    ),
    "a step of 2": (
        "count: 1, instances: 2, firstInstance: 1, vertices: [values, extras(2)]",
        {0: (10, 21), 4: (10, 21)},
    ),
    "an odd stride": (
        """count: 2, vertices: [{
            buffer: buffer(new Uint8Array([9, 0, 0x3c, 9, 0, 0x40])), offset: 1, stride: 3,
            attributes: { VALUE: "float16" },
        }]""",
        row(1, 2),
    ),
    "an element longer than the stride": (
        """count: 2, vertices: [stream(values.buffer, {
            stride: 4, attributes: { VALUE: "float32", EXTRA: "float32" },
        })]""",
        {0: (10, 11), 1: (11, 12)},
    ),
    "a negative base": (
        "count: 3, baseVertex: -2, indices: shorts([1, 3, 5])",
        {1: (0, 0), 3: (11, 0), 5: (13, 0)},
    ),
    "an offset of the indices": (
        "count: 1, first: 1, indices: shorts([0, 1, 2, 3], 2)",
        {2: (12, 0)},
    ),
    "past the indices": (
        "count: 3, indices: shorts([1, 1, 1, 3], 6)",
        {0: (10, 0), 3: (13, 0)},
    ),
    "an index past the vertices": (
        "count: 2, indices: shorts([1, 6])",
        {1: (11, 0), 6: (0, 0)},
    ),
    "an index past one stream, with a base": (
        """count: 2, baseVertex: 1, indices: shorts([1, 2]), vertices: [
            values, { buffer: floats(20, 21, 22), attributes: { EXTRA: "float32" } },
        ]""",
        {1: (12, 22), 2: (13, 0)},
    ),
    "an index at an element that is cut short": (
        """count: 2, indices: shorts([0, 1]), vertices: [{
            buffer: floats(1, 2, 3, 4, 5), attributes: { VALUE: "float32", EXTRA: "float32x2" },
        }]""",
        {0: (1, 2), 1: (4, 0)},
    ),
    "no indices at all": ("count: 1, indices: shorts([])", row(10)),
    "nothing": ("count: 0, vertices: [stream(buffer(0))], indices: shorts([])", {}),
    "no instances": ("count: 9, instances: 0", {}),
}
INDIRECT_DRAWS = {
    "plain": ("indirect: { buffer: words(9, 3, 1, 0, 0), offset: 4 }", row(10, 11, 12)),
    "with bases": (
        "vertices: [values, extras(1)], indirect: { buffer: words(2, 2, 1, 1) }",
        {0: (11, 21), 1: (12, 21), 4: (11, 22), 5: (12, 22)},
    ),
    "with a step of 0": (
        "vertices: [values, extras(0)], indirect: { buffer: words(1, 2, 0, 2) }",
        {0: (10, 22), 4: (10, 22)},
    ),
    "indexed": (
        "indices: shorts([0, 0, 3, 2], 2), indirect: { buffer: words(2, 2, 1, -2, 0) }",
        {2: (10, 0), 3: (11, 0), 6: (10, 0), 7: (11, 0)},
    ),
    "with no vertex buffer": (
        "vertices: [], indirect: { buffer: words(2, 2, 5, 5) }",
        dict.fromkeys([0, 1, 4, 5], (0, 0)),
    ),
    "past the vertices and the instances": (
        "vertices: [values, extras(1)], indirect: { buffer: words(3, 2, 2, 2) }",
        {0: (12, 22), 1: (13, 22), 2: (0, 22), 4: (12, 0), 5: (13, 0), 6: (0, 0)},
    ),
    "of nothing": ("indirect: { buffer: words(0, 1, 0, 0) }", {}),
}


@BOTH
@pytest.mark.parametrize("case", DRAWS)
def test_vertices_are_fetched_as_in_direct3d(run, name, case):
    draw, expected = DRAWS[case]
    assert drawn(run, name, draw) == expected


@BOTH
@pytest.mark.parametrize("case", INDIRECT_DRAWS)
def test_an_indirect_draw_takes_direct3ds_arguments(run, name, case):
    draw, expected = INDIRECT_DRAWS[case]
    assert drawn(run, name, draw) == expected


def test_an_index_past_a_copy_of_the_vertices_does_not_read_an_earlier_copy(run):
    pixels = run(f"""{SCENE}
        const points = await program("numbered");
        const draw = (data, index) => points.draw(frame, {{
            topology: "point-list", vertices: [stream(data)],
            count: 1, baseVertex: -1, indices: shorts([index]),
        }});
        draw(floats(1, 2, 3, 4, 5, 6, 7, 8), 1);
        draw(floats(9), 6);
        return read(target);""")
    assert (pixels[4], pixels[24]) == (1, 0)


@pytest.mark.parametrize("adapter", [{}, NO_FEATURE])
def test_an_indirect_first_instance_needs_no_feature(run, adapter):
    draw = "vertices: [values, extras(1)], indirect: { buffer: words(2, 1, 1, 2) }"
    assert drawn(run, "placed", draw, **adapter) == {1: (11, 22), 2: (12, 22)}


def test_a_step_of_0_starts_at_the_first_instance_where_no_id_is_read(run):
    draw = "count: 1, first: 3, firstInstance: 2, vertices: [values, extras(0)]"
    assert drawn(run, "placed", draw) == {3: (13, 22)}


@BOTH
def test_an_indirect_draw_reads_what_its_frame_wrote(run, name):
    pixels = run(f"""{SCENE}
        const [points, counts] = [await program("{name}"), words(0, 1, 0, 0)];
        const draw = {{ topology: "point-list", vertices: [values], indirect: counts }};
        frame.encoder.copyBufferToBuffer(words(3, 1, 0), 0, counts, 0, 12);
        points.draw(frame, draw);
        frame.encoder.copyBufferToBuffer(words(1, 1, 3), 0, counts, 0, 12);
        points.draw(frame, draw);
        return read(target);""")
    assert pixels[:16:4] == [13, 11, 12, -1]


def test_an_indirect_draw_of_patches_takes_as_many_batches_as_it_needs(run):
    """Its buffer has patches for five batches, and those of two are drawn."""
    direct, indirect = run("""
        const corners = Array.from({ length: 10000 }, (_, at) => [at / 1280 - 1, -1, 1, 1]);
        const attributes = { POSITION: "float32x4" };
        const vertices = [{ buffer: buffer(new Float32Array(corners.flat())), attributes }];
        const squares = (await program("squares")).set({ scale: 1.5 });
        const state = { primitive: { cullMode: "none" } };
        const counts = [{ count: 2000 }, { indirect: buffer(new Uint32Array([2000, 1, 0, 0])) }];
        const targets = counts.map((each) => {
            const target = texture("r32uint", 64);
            frame.pass({ colors: [{ texture: target }] });
            squares.draw(frame, { vertices, state, ...each });
            return target;
        });
        return [await read(targets[0], Uint32Array), await read(targets[1], Uint32Array)];""")
    assert indirect == direct
    assert direct[0] < 40 and direct[-1] == 1999


def test_sixteen_varyings_are_drawn_as_points(run):
    draw = "count: 2, vertices: []"
    assert drawn(run, "wide", draw) == {0: (120, 120), 1: (136, 136)}


WRONG = {
    "count: 1, indices: shorts([0, 0], 1)": "indices.offset must be a multiple of 2",
    "count: 1, indices: { ...shorts([0]), ofset: 2 }": 'The nearest is "offset"',
    "count: 1, indices: { ...shorts([0]), buffer: only('VERTEX') }": "needs the usage INDEX",
    "count: 1, baseVertex: 0.5, indices: shorts([0])": "baseVertex must be an integer",
    "count: 99, vertices: [stream(only('VERTEX'))]": "VALUE0 has to be copied",
    "indirect: { buffer: buffer(16), offset: 4 }": "indirect needs 16 bytes",
    "indirect: { buffer: buffer(32), offset: 2 }": "must be a multiple of 4",
    "indirect: { buffer: only('STORAGE') }": "needs the usage INDIRECT",
    "indirect: { buffer: buffer(16) }, first: 1": "takes the place of first",
}


def test_a_draw_that_cannot_be_made_throws_and_spares_the_frame(run):
    draws = ", ".join(f"{{ {each} }}" for each in WRONG)
    *messages, wide, pixels = run(
        f"""{SCENE}
        const only = (usage) => device.createBuffer({{ size: 16, usage: GPUBufferUsage[usage] }});
        const [points, wide] = [await program("numbered"), await program("wide")];
        const base = {{ topology: "point-list", vertices: [values] }};
        const messages = await Promise.all([
            ...[{draws}].map((each) => thrown(() => points.draw(frame, {{ ...base, ...each }}))),
            thrown(() => wide.draw(frame, {{ ...base, count: 1 }})),
        ]);
        points.draw(frame, {{ ...base, count: 1 }});
        return [...messages, await read(target)];""",
        isSmall=True,
    )
    for expected, message in zip(WRONG.values(), messages, strict=True):
        assert expected in message
    assert "maxInterStageShaderVariables of 17 for a point-list" in wide
    assert pixels[0] == 10


def test_an_indirect_draw_stops_at_the_bounds_that_are_given(run):
    draw = "count: 2, instances: 1, indirect: words(4, 2, 0, 0)"
    assert drawn(run, "relayed", draw) == row(10, 11)


def test_an_indirect_draw_that_outgrows_its_plan_rejects_its_submit_and_then_has_room(run):
    first, second = run("""
        const squares = await program("squares");
        const drawMany = () => {
            const next = beginFrame(device);
            next.pass({ colors: [{ texture: texture("r32uint", 1) }] });
            squares.draw(next, { indirect: buffer(new Uint32Array([20000, 1, 0, 0])) });
            return next.submit();
        };
        return [await thrown(drawMany), await thrown(drawMany)];""")
    assert "20000 vertices and 1 instances was cut short" in first
    assert second == ""


CHANGES = {
    "the count": ("draw.count = 2", row(10, 11)),
    "the first index": ("draw.first = 1", {1: (11, 0)}),
    "the vertices": ("draw.vertices = [stream(floats(7))]", row(7)),
    "the index buffer": ("draw.indices.buffer = shorts([2, 0]).buffer", {2: (12, 0)}),
    "the offset of the indices": ("draw.indices.offset = 4", {2: (12, 0)}),
    "the state": ("draw.state = { targets: [{ writeMask: 0 }] }", {}),
    "indirect": ("draw.indirect = words(1, 1, 3, 0, 0)", {3: (13, 0)}),
    "another program": (
        '(await program("numbered")).draw(frame, { ...draw, vertices: [stream(floats(7))] })',
        {},
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_between_draws_of_one_object_is_heeded(run, change):
    statement, expected = CHANGES[change]
    script = f"""{SCENE}
        const indices = shorts([0, 1, 2, 3]);
        const draw = {{ topology: "point-list", vertices: [values], indices, count: 1 }};
        const numbered = await program("numbered");
        for (let time = 0; time < 3; time++) numbered.draw(frame, draw);
        {statement};
        numbered.draw(frame, draw);
        return read(target);"""
    pixels = np.reshape(run(script), (8, 4))[:, :2].tolist()
    found = {column: tuple(pixel) for column, pixel in enumerate(pixels) if pixel != [-1, -1]}
    assert found == row(10) | expected
