"""Shaders near Direct3D's limits, and declarations that WGSL can honour only in part."""

import numpy as np
import pytest

import dxbc2wgsl
from tests.support.assembler import assemble
from tests.support.kernels import assert_words, kernel, run_kernel, words


def warning_codes(listing):
    return {warning.code for warning in dxbc2wgsl.translate(assemble(listing)).warnings}


def test_a_chain_of_600_values_that_are_each_used_once(backend):
    """As one expression it would be too deep for Tint."""
    body = "imad r0.x, r0.x, r0.y, r0.z\nxor r0.x, r0.w, r0.x\n" * 300 + "out r0.xxxx"
    expected = 1
    for _ in range(300):
        expected = (expected * 3 + 5) % 2**32 ^ 9
    assert_words(run_kernel(backend, body, [[1, 3, 5, 9]]), [[[expected] * 4]])


def test_a_chain_of_60_else_branches(backend):
    body = "".join(
        f"ieq r1.x, r0.x, l({n})\nif_nz r1.x\nmov r0.y, l({n * n})\nelse\n" for n in range(60)
    )
    body += "mov r0.y, l(-1)\n" + "endif\n" * 60 + "out r0.yyyy"
    outputs = run_kernel(backend, body, [[x] * 4 for x in (0, 7, 59, 60)])
    assert_words(outputs[:, 0, 0], [0, 49, 59 * 59, -1])


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("if_nz r0.x", "endif"),
        ("loop\nbreakc_z r0.x", "break\nendloop"),
        ("switch r0.x\ncase l(1)", "break\nendswitch"),
    ],
    ids=["if", "loop", "switch"],
)
def test_nesting_too_deep_for_wgsl_is_refused_and_the_deepest_accepted_runs(
    backend, opening, closing
):
    def nested(depth):
        inner = "iadd r0.y, r0.y, l(1)\nout r0.xyzw\n"
        return f"{opening}\n" * depth + inner + f"{closing}\n" * depth

    for depth in range(64, 0, -1):
        try:
            dxbc2wgsl.translate(assemble(kernel(nested(depth))[0]))
            break
        except dxbc2wgsl.UnsupportedError as error:
            assert error.code == "nested-too-deeply"
    assert depth >= 30
    assert_words(run_kernel(backend, nested(depth), [[1, 2, 3, 4]]), [[[1, 3, 3, 4]]])


def test_an_indexable_temporary_of_64_kilobytes_is_valid():
    """Only Dawn is asked, as drivers are slow to compile an array of this size, or give up."""
    body = "mov x0[r0.x + 0].xyzw, r0.xyzw\nmov r1.xyzw, x0[r0.y + 0].xyzw\nout r1.xyzw"
    listing, _ = kernel(body, declarations="dcl_indexableTemp x0[4080], 4")
    dxbc2wgsl.validate(dxbc2wgsl.translate(assemble(listing)), validator="dawn")


def test_32_kilobytes_of_groupshared_memory(backend):
    shader = assemble(
        """cs_5_0
        dcl_uav_structured u0, 4
        dcl_input vThreadIDInGroupFlattened
        dcl_temps 1
        dcl_tgsm_structured g0, 4, 8192
        dcl_thread_group 16, 1, 1
        iadd r0.x, vThreadIDInGroupFlattened.x, l(8176)
        store_structured g0.x, r0.x, l(0), vThreadIDInGroupFlattened.x
        sync_g_t
        xor r0.x, r0.x, l(15)
        ld_structured r0.x, r0.x, l(0), g0.xxxx
        store_structured u0.x, vThreadIDInGroupFlattened.x, l(0), r0.x
        ret"""
    )
    assert dxbc2wgsl.translate(shader).reflection.limits["maxComputeWorkgroupStorageSize"] == 32768
    results = backend.dispatch(
        shader=shader, resources={"u0": np.zeros(16, np.uint32)}, groups=(1, 1, 1)
    )
    assert_words(results["u0"], range(15, -1, -1))


def test_minimum_precision_runs_at_full_precision(backend):
    body = """
        add r1.xy {min16f}, r0.xyxx {def32 as min16f}, l(0.5, 0.5, 0.5, 0.5) {def32 as min16f}
        iadd r2.zw {min16i}, r0.zzzw {def32 as min16i}, l(0, 0, 1, 1) {def32 as min16i}
        mov r3.xy, r1.xyxx {min16f as def32}
        mov r3.zw, r2.zzzw {min16i as def32}
        out r3.xyzw
    """
    outputs = run_kernel(backend, body, [[*words([1.0, 70000.0]), -5, 70000]])
    assert_words(outputs, [[[*words([1.5, 70000.5]), -4, 70001]]])


def test_precise_arithmetic_runs_with_a_warning(backend):
    body = "mad [precise] r1.xyzw, r0.xyzw, r0.xyzw, r0.xyzw\nout r1.xyzw"
    assert_words(run_kernel(backend, body, [[1.0, 2.0, 3.0, 4.0]]), [[[2.0, 6.0, 12.0, 20.0]]])
    plain, _ = kernel(body.replace("[precise]", ""))
    assert warning_codes(plain) == set()
    assert warning_codes(kernel(body)[0]) == {"precise-not-kept"}


def test_a_globally_coherent_buffer_runs_with_a_warning(backend):
    listing = """cs_5_0
        dcl_globalFlags refactoringAllowed
        dcl_uav_raw_glc u0
        dcl_temps 1
        dcl_thread_group 1, 1, 1
        ld_raw r0.xy, l(0), u0.yxxx
        sync_uglobal
        store_raw u0.xy, l(0), r0.xyxx
        ret"""
    results = backend.dispatch(
        shader=assemble(listing), resources={"u0": words([1, 2])}, groups=(1, 1, 1)
    )
    assert_words(results["u0"], [2, 1])
    assert "globally-coherent" in warning_codes(listing)


def test_a_vertex_shader_that_writes_a_buffer_runs_in_compute():
    listing = """vs_5_0
        dcl_uav_raw u1
        dcl_output_siv o0.xyzw, position
        store_raw u1.x, l(0), l(1)
        mov o0.xyzw, l(0, 0, 0, 1.0)
        ret"""
    assert dxbc2wgsl.translate(assemble(listing)).stage == "compute"
