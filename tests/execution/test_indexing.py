"""Indexable temporaries, the immediate constant buffer, and constant buffers without names."""

import numpy as np
import pytest

import dxbc2wgsl
from dxbc2wgsl.options import Options
from tests.support.arithmetic import ONES, SIGN
from tests.support.assembler import assemble
from tests.support.kernels import assert_words, kernel, literal, run_kernel, sweep

# Past the end, negative, and values that land in range again once multiplied by 4 or 16.
INDICES = [0, 1, 2, 3, 4, 5, 1000, ONES, SIGN, 0x10000001, 0x40000001]
ROWS = [[index] * 4 for index in INDICES]
TABLE = np.arange(1, 17, dtype=np.uint32).reshape(4, 4)
ICB = (
    "dcl_immediateConstantBuffer { {1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}, {13, 14, 15, 16} }"
)


def row_or_zero(table, index):
    return table[index & ONES] if index & ONES < len(table) else np.zeros(4, np.uint32)


@pytest.mark.parametrize("name", ["icb", "cb0", "x0"])
def test_reads_out_of_range_give_zero(backend, name):
    declarations = {
        "icb": ICB,
        "cb0": "dcl_constantbuffer CB0[4], dynamicIndexed",
        "x0": "dcl_indexableTemp x0[4], 4",
    }
    fill = "".join(f"mov x0[{n}].xyzw, {literal(*row)}\n" for n, row in enumerate(TABLE))
    body = f"""{fill * (name == "x0")}
        mov r1.xyzw, {name}[r0.x + 0].xyzw
        out r1.xyzw
        mov r1.xyzw, {name}[r0.x + 2].wzyx
        out r1.xyzw
        mov r2.xy, l(4, 3, 0, 0)
        mov r1.xy, {name}[r2.x + 0].xyxx
        mov r1.zw, {name}[r2.y + 0].zzzw
        out r1.xyzw
    """
    outputs = run_kernel(
        backend,
        body,
        ROWS,
        declarations=declarations[name],
        resources={"b0": TABLE} if name == "cb0" else {},
    )
    expected = [
        [row_or_zero(TABLE, index), row_or_zero(TABLE, index + 2)[::-1], [0, 0, 15, 16]]
        for index in INDICES
    ]
    assert_words(outputs, expected)


def test_a_constant_index_out_of_range_reads_zero_and_writes_nothing(backend):
    body = """
        mov x0[1].xyzw, r0.xyzw
        mov r2.x, l(2)
        mov x0[r2.x + 0].xyzw, l(9, 9, 9, 9)
        mov r1.x, x0[r0.x + 0].y
        mov r1.y, x0[r2.x + 5].y
        mov r1.z, icb[7].x
        mov r1.w, icb[3].x
        out r1.xyzw
    """
    declarations = f"{ICB}\ndcl_indexableTemp x0[2], 4"
    outputs = run_kernel(backend, body, [[1, 5, 0, 0]], declarations=declarations)
    assert_words(outputs, [[[5, 0, 0, 13]]])


def test_stores_out_of_range_are_dropped(backend):
    body = "".join(f"mov x0[{n}].xyzw, {literal(*row)}\n" for n, row in enumerate(TABLE))
    body += "mov x0[r0.x + 0].yw, l(0, 70, 0, 80)\n"
    body += "".join(f"mov r1.xyzw, x0[{n}].xyzw\nout r1.xyzw\n" for n in range(4))
    expected = np.tile(TABLE, (len(INDICES), 1, 1))
    expected[range(4), range(4), 1::2] = [70, 80]
    assert_words(
        run_kernel(backend, body, ROWS, declarations="dcl_indexableTemp x0[4], 4"), expected
    )


def test_a_load_is_not_moved_past_a_store_to_the_same_array(backend):
    body = "".join(f"mov x0[{n}].x, l({10 * n})\n" for n in range(7))
    body += """
        mov r1.x, x0[r0.x + 0].x
        mov x0[r0.y + 0].x, l(99)
        mov r1.y, x0[r0.x + 0].x
        iadd r1.z, x0[3].x, l(1)
        if_nz r0.x
          mov x0[3].x, l(5)
        endif
        iadd x0[r0.x + 0].x, x0[r0.x + 0].x, x0[3].x
        mov r1.w, x0[r0.x + 0].x
        out r1.xyzw
    """

    def expected(x, y, z, w):
        array = [99 if n == y else 10 * n for n in range(7)]
        second, third = array[x], array[3] + 1
        array[3] = 5 if x else array[3]
        return 10 * x, second, third, array[x] + array[3]

    sweep(backend, body, expected, declarations="dcl_indexableTemp x0[7], 1")


def test_an_element_is_both_source_and_destination(backend):
    body = """
        mov x0[r0.x + 0].xyzw, r0.xyzw
        mov x0[r0.x + 0].xyz, x0[r0.x + 0].yzxx
        udiv r0.x, x0[r0.x + 1].w, l(23), l(4)
        mov r1.xyzw, x0[r2.x + 0].xyzw
        mov r1.w, x0[r2.x + 1].w
        out r1.xyzw
    """
    declarations = "dcl_indexableTemp x0[8], 4"
    sweep(
        backend, "mov r2.x, r0.x" + body, lambda x, y, z, w: (y, z, x, 3), declarations=declarations
    )


def test_arrays_hold_floats_and_integers_and_index_each_other(backend):
    body = """
        mov r1.x, l(0)
        loop
          utof x0[r1.x + 0].x, r1.x
          iadd x0[r1.x + 0].y, -r1.x, l(6)
          ult x1[r1.x + 0].z, r1.x, r0.y
          iadd r1.x, r1.x, l(1)
          ult r1.y, r1.x, l(7)
          breakc_z r1.y
        endloop
        mov r1.x, x0[r0.x + 0].y
        mul r1.y, x0[r1.x + 0].x, l(3.0)
        ftou r1.y, r1.y
        mov r1.z, x1[r1.x + 0].z
        mov r1.w, icb[x0[r0.x + 0].y + 0].y
        out r1.xyzw
    """

    def expected(x, y, z, w):
        return 6 - x, 3 * (6 - x), -(6 - x < y), row_or_zero(TABLE, 6 - x)[1]

    declarations = f"{ICB}\ndcl_indexableTemp x0[7], 2\ndcl_indexableTemp x1[7], 4"
    sweep(backend, body, expected, declarations=declarations)


def test_an_immediate_constant_buffer_of_4096_rows_is_valid():
    """Only Dawn is asked, as software drivers take minutes to compile a table of this size."""
    rows = ", ".join(f"{{{n}, {n * 3}, 0, 0x7f800000}}" for n in range(4096))
    body = "mov r1.xyzw, icb[r0.x + 0].xyzw\nout r1.xyzw"
    listing, _ = kernel(body, declarations=f"dcl_immediateConstantBuffer {{ {rows} }}")
    shader = dxbc2wgsl.translate(assemble(listing))
    assert "12285" in shader.wgsl  # from the last row
    dxbc2wgsl.validate(shader, validator="dawn")


def read_constants(backend, declared_rows, table, options=None):
    return run_kernel(
        backend,
        "mov r1.xyzw, cb0[r0.x + 0].xyzw\nout r1.xyzw",
        ROWS,
        declarations=f"dcl_constantbuffer CB0[{declared_rows}], dynamicIndexed",
        resources={"b0": table},
        options=options,
    )[:, 0]


def test_a_short_constant_buffer_reads_zero_past_its_end(backend):
    outputs = read_constants(backend, 4, TABLE[:2])
    assert_words(outputs, [row_or_zero(TABLE[:2], index) for index in INDICES])


def test_a_constant_buffer_of_unknown_size_reaches_4096_rows(backend):
    table = np.arange(4096 * 4, dtype=np.uint32).reshape(-1, 4)
    assert_words(read_constants(backend, 0, table), [row_or_zero(table, n) for n in INDICES])


def test_an_option_lets_reads_go_past_the_declared_size(backend):
    outputs = read_constants(backend, 2, TABLE, Options(constant_buffer_sizes={"b0": 64}))
    assert_words(outputs, [row_or_zero(TABLE, index) for index in INDICES])


def test_without_guards_reads_in_range_are_unchanged(backend):
    assert_words(read_constants(backend, 4, TABLE, Options(guards=False))[:4], TABLE)


@pytest.mark.parametrize(("written", "read"), [(0, 0), (1, 1), (2, 2), (1, 2), (3, 0)])
def test_outputs_and_inputs_indexed_at_run_time(backend, written, read):
    """The vertex shader returns early for index 1, and must hand its outputs over there too."""
    vertex = """vs_5_0
        dcl_constantbuffer CB0[1], immediateIndexed
        dcl_input v0.xyzw : POSITION0
        dcl_output_siv o0.xyzw, position
        dcl_output o1.xy : TEXCOORD0
        dcl_output o2.xy : TEXCOORD1
        dcl_output o3.xy : TEXCOORD2
        dcl_temps 1
        dcl_indexrange o1.xy 3
        mov o0.xyzw, v0.xyzw
        mov o1.xy, l(1.0, 2.0, 0, 0)
        mov o2.xy, l(3.0, 4.0, 0, 0)
        mov o3.xy, l(5.0, 6.0, 0, 0)
        mov r0.x, cb0[0].x
        mov o[r0.x + 1].y, l(9.0)
        ieq r0.y, r0.x, l(1)
        retc_nz r0.y
        mov o[r0.x + 1].x, l(8.0)
        ret"""
    pixel = """ps_5_0
        dcl_constantbuffer CB0[1], immediateIndexed
        dcl_input_ps linear v1.xy : TEXCOORD0
        dcl_input_ps linear v2.xy : TEXCOORD1
        dcl_input_ps linear v3.xy : TEXCOORD2
        dcl_output o0.xyzw
        dcl_temps 1
        dcl_indexrange v1.xy 3
        mov r0.x, cb0[0].y
        mov o0.xy, v[r0.x + 1].xyxx
        mov o0.zw, v3.xxxy
        ret"""
    results = backend.draw(
        vertex=assemble(vertex),
        pixel=assemble(pixel),
        resources={"b0": np.uint32([written, read, 0, 0])},
        vertices={"POSITION0": np.float32([[-1, -1, 0, 1], [-1, 3, 0, 1], [3, -1, 0, 1]])},
        count=3,
        targets={"o0": np.zeros((1, 1, 4), np.float32)},
    )
    varyings = [[1, 2], [3, 4], [5, 6], None]
    varyings[written] = [3 if written == 1 else 8, 9]
    np.testing.assert_allclose(results["o0"][0, 0], varyings[read] + varyings[2], rtol=1e-6)
