"""Arrays and structs in constant buffers read what Direct3D's rows do, at any index."""

import itertools
import re

import numpy as np
import pytest

import dxbc2wgsl
from dxbc2wgsl import Options
from tests.support.arithmetic import ONES, SIGN, bits
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import assert_words, kernel, run_kernel, words

# In range, just past each array, negative, and those whose product with a stride wraps.
INDICES = [0, 1, 2, 3, 4, 7, 13, 19, 33, -1, -2, -4, SIGN, SIGN + 1, 2**29 + 1, 0x55555556]


def rows_of(table):
    """Direct3D's read of a row."""
    return lambda row: table[row & ONES] if row & ONES < len(table) else np.zeros(4, table.dtype)


def scene_results(table, thread, i, j):
    """What arrays.hlsl computes, by the rows that its comments give."""
    row = rows_of(table)
    v = np.array([1, 2, 3, 4]) + thread % 2

    def low_bits(number):
        return bits([number])[0] & 0xFFFFFF

    return [
        2 * row(6 + 2 * i),
        2 * np.array([*row(5 + 2 * i)[:3], low_bits(row(7 + 2 * j)[3])]),
        2 * np.array([row(12 + i)[0], row(15 - j)[0], low_bits(table[15, 1]), table[5, 3]]),
        2 * row(16 + 8 * i + j),
        [v @ row(19 + 8 * j + column) for column in range(4)],
        2 * row(32 + i),
        [*(v[:3] @ row(36 + 3 * (i & 7) + column)[:3] for column in range(3)), 2 * table[44, 3]],
        2 * np.array([*(table[5] + table[11])[:3], table[31, 0]]),
        table[:4] @ v + [*(v[:3] @ table[32:35, :3]), 0],
    ]


@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("arrays", {}),
        ("arrays_unoptimised", {}),
        ("arrays", {"maxUniformBuffersPerShaderStage": 1, "maxStorageBuffersPerShaderStage": 2}),
    ],
    ids=["optimised", "unoptimised", "few bindings"],
)
def test_an_index_reads_its_element_then_the_rest_of_the_buffer_then_zero(backend, name, limits):
    table = np.arange(1, 181, dtype=np.float32).reshape(45, 4)
    pairs = list(itertools.product(INDICES, repeat=2))
    resources = {"b0": table, "t0": words(pairs), "u0": np.zeros((256, 9, 4), np.float32)}
    shader = load(f"constants/{name}")
    results = backend.dispatch(
        shader=shader, resources=resources, groups=(16, 1, 1), options=Options(limits=limits)
    )["u0"]
    expected = [scene_results(table, thread, *pair) for thread, pair in enumerate(pairs)]
    np.testing.assert_array_equal(results, expected)


def test_a_buffer_with_few_stray_reads_is_declared_and_read_as_in_the_hlsl():
    declarations, _, body = dxbc2wgsl.translate(load("lights")).wgsl.partition("fn main")
    assert "lights: array<Light, 8>" in declarations
    assert all(read in body for read in ["scene.eye", "lights_at(i)", "light.color"])
    assert "bitcast" not in body


def test_a_buffer_of_rows_still_has_the_names_of_the_hlsl():
    shader = dxbc2wgsl.translate(load("constants/arrays"))
    body = shader.wgsl.partition("fn main")[2]
    assert all(f"let {name} = " in body for name in ["sun_color", "lights_2_color", "tail"])
    assert set(re.findall(r"(\w+)_at\(", body)) == {
        *["indices", "lights", "weights", "planes", "cascades", "rows", "bones"]
    }
    assert shader.reflection.bindings[0].size == 16 * 45
    assert [warning.code for warning in shader.warnings] == ["constant-buffer-size-assumed"]


@pytest.mark.parametrize("count", [2, 3, 4, 7])
@pytest.mark.parametrize("is_stripped", [False, True], ids=["named", "stripped"])
def test_an_element_that_fxc_chose_with_masks(backend, count, is_stripped):
    shader = load(f"constants/masks_{count}")
    shader = shader.replace(b"RDEF", b"NONE") if is_stripped else shader
    table = bits(np.arange(4.0 * (1 + 3 * count)).reshape(-1, 4) + 2)
    table[1::3, 0] = 1
    colors = table[2::3]
    colors[2:3] |= 0xFF
    resources = {"b0": table, "u0": np.zeros((16, 4), np.uint32)}
    results = backend.dispatch(shader=shader, resources=resources, groups=(1, 1, 1))["u0"]

    expected = [np.zeros(4, np.float32)]
    for i in range(15):
        if i < count or count == 4:
            color = colors[i] if i < count else colors[2] & i - 3 | colors[3]
            expected.append(2 * color.view(np.float32))
        else:
            expected.append(expected[-1])
    # Past the end of three, an odd `i - 3` keeps the kind, and the colour is a denormal.
    assert_words(results[: 5 if count == 3 else 16], expected[: 5 if count == 3 else 16])
    body = dxbc2wgsl.translate(shader).wgsl.partition("fn main")[2]
    assert (" | " in body) == (is_stripped and count in (3, 4))


def reading(index, row, layout, length=8, options=None):
    """Arguments for a kernel that reads a row, at an index that it computes from r0 into r1.x."""
    return (
        f"{index}\nadd r2.xyzw, cb0[r1.x + {row}].xyzw, l(1.0, 1.0, 1.0, 1.0)\nout r2.xyzw",
        f"dcl_constantbuffer CB0[{length}], dynamicIndexed",
        Options(constant_layouts={"b0": layout}, **(options or {})),
    )


def translated(body, declarations, options):
    return dxbc2wgsl.translate(assemble(kernel(body, 1, declarations)[0]), options)


PAIRS = "struct Pair { float4 a; float4 b; }; float4 head; Pair pairs[3]; float4 tail;"
SCALINGS = {
    "imul": ("imul null, r1.x, l(2), r0.x", lambda i: 2 * i),
    "ishl": ("ishl r1.x, r0.x, l(1)", lambda i: 2 * i),
    "imad": ("imad r1.x, r0.x, l(-4), l(3)", lambda i: 3 - 4 * i),
    "bfi": ("bfi r1.x, l(3), l(1), r0.x, l(1)", lambda i: 2 * (i & 7) + 1),
    "and": ("and r1.x, r0.x, l(-2)", lambda i: i & ~1),
    "packed": (
        "bfi r1.xy, l(31, 30, 0, 0), l(1, 2, 0, 0), r0.xxxx, l(0, 0, 0, 0)",
        lambda i: 2 * i,
    ),
    "unscaled": ("mov r1.x, r0.x", None),
}


@pytest.mark.parametrize("name", SCALINGS)
def test_each_way_to_scale_an_index(backend, name):
    index, scaled = SCALINGS[name]
    body, declarations, options = reading(index, 1, PAIRS)
    table = np.arange(32, dtype=np.float32).reshape(8, 4)
    rows = [[i] * 4 for i in INDICES]
    outputs = run_kernel(
        backend, body, rows, declarations=declarations, resources={"b0": table}, options=options
    )
    expected = [rows_of(table)(1 + (scaled or int)(i)) + 1 for i in INDICES]
    assert_words(outputs[:, 0], expected)
    # An index that is no multiple of the stride picks no element, so the buffer stays rows.
    assert ("pairs_at(" in translated(body, declarations, options).wgsl) == (scaled is not None)


@pytest.mark.parametrize(
    ("layout", "length"),
    [
        ("float4 head; float2 narrow[5]; float tucked;", 8),
        ("float4 head; float3 narrow[3]; int4 others[4];", 8),
        ("float4 head; row_major float3x3 turn; float tucked;", 8),
        ("float4 head; float4 longer[20];", 8),
        ("float4 head; float4 one[1];", 8),
        ("float4 head; row_major float4x4 cut[2];", 4),
        ("struct S { float4 a[2]; }; float4 head; S cut[4];", 6),
    ],
)
def test_a_layout_that_does_not_fit_the_code_moves_no_word(backend, layout, length):
    body, declarations, options = reading("mov r1.x, r0.x", 1, layout, length)
    table = np.arange(4 * length, dtype=np.float32).reshape(-1, 4)
    rows = [[i] * 4 for i in INDICES]
    outputs = run_kernel(
        backend, body, rows, declarations=declarations, resources={"b0": table}, options=options
    )
    assert_words(outputs[:, 0], [rows_of(table)(1 + i) + 1 for i in INDICES])


@pytest.mark.parametrize(
    ("index", "options", "functions"),
    [
        ("umin r1.x, r0.x, l(2); ishl r1.x, r1.x, l(1)", {}, []),
        ("ishl r1.x, r0.x, l(1)", {"guards": False}, []),
        ("and r1.x, r0.x, l(255); ishl r1.x, r1.x, l(1)", {}, ["pairs_at"]),
        ("ishl r1.x, r0.x, l(1)", {}, ["cb0_row", "pairs_at"]),
    ],
    ids=["inside", "unguarded", "past the end", "wrapping"],
)
def test_only_what_an_index_can_reach_is_provided_for(index, options, functions):
    arguments = reading(
        index.replace("; ", "\n"), 1, PAIRS.removesuffix("float4 tail;"), 7, options
    )
    found = re.findall(r"fn (\w+)", translated(*arguments).wgsl)
    assert [name for name in found if name not in ("main", "t0_at", "t0_at_x")] == functions


def test_a_buffer_that_ends_inside_a_struct_is_bound_no_longer():
    body = "add r1.xyzw, cb0[1].xyzw, cb0[5].xyzw\nout r1.xyzw"
    declarations = "dcl_constantbuffer CB0[6], immediateIndexed"
    shader = translated(body, declarations, Options(constant_layouts={"b0": PAIRS}))
    assert shader.reflection.bindings[0].size == 96
    assert "cb0.pairs[0].a + cb0.pairs_2.a" in shader.wgsl
    dxbc2wgsl.validate(shader)


def test_a_buffer_with_many_stray_reads_is_rows_and_reads_as_direct3d_does(backend):
    blob = load("constants/instances")
    assert "instances: array<vec4u, 47>" in dxbc2wgsl.translate(blob).wgsl
    rows = np.random.default_rng(0).integers(-8, 8, (47, 4)).astype(np.float32)
    constants = rows.view(np.uint32).copy()
    constants[5], rows[5] = 0, 0  # `count` is an integer
    indices = np.array([*range(12), 40, 2**30 - 3, 2**32 - 20, 2**32 - 1], np.uint32)

    def row(number):
        return rows[number % 2**32] if number % 2**32 < len(rows) else np.zeros(4)

    expected = [
        rows[0] @ rows[1:5]
        + rows[46][[0, 1, 2, 2]]
        + row(38 + index)
        + sum(
            weight * row(6 + 4 * (index + k) + column)
            for k in range(32)
            for column, weight in enumerate([1, 2, 3, k + 4])
        )
        for index in indices.tolist()
    ]
    resources = {"b0": constants, "t0": indices, "u0": np.zeros((16, 4), np.float32)}
    found = backend.dispatch(shader=blob, resources=resources, groups=(1, 1, 1))["u0"]
    assert found.view(np.float32).reshape(16, 4).tolist() == np.array(expected).tolist()
