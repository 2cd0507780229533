"""Dynamic indices in places where fxc would not put them."""

import numpy as np

from dxbc2wgsl.options import Options
from tests.support.assembler import assemble
from tests.support.kernels import assert_words, words

THREADS = 8


def run(backend, declarations, body, resources, options=None):
    """r0.x is the thread's number, and r1 is its result."""
    shader = assemble(
        f"""cs_5_1
        {declarations}
        dcl_uav_structured U0[0:0], 16, space=0
        dcl_input vThreadID.x
        dcl_temps 3
        dcl_thread_group {THREADS}, 1, 1
        mov r0.x, vThreadID.x
        {body}
        store_structured U0[0].xyzw, vThreadID.x, l(0), r1.xyzw
        ret"""
    )
    resources["u0"] = np.zeros((THREADS, 4), np.uint32)
    return backend.dispatch(shader=shader, resources=resources, groups=(1, 1, 1), options=options)


def test_chosen_constants_as_sources_conditions_and_indices(backend):
    declarations = """
        dcl_constantbuffer CB0[1:5][2], dynamicIndexed, space=0
        dcl_constantbuffer CB1[6:7][1], immediateIndexed, space=0
    """
    body = """
        iadd r1.xy, CB0[r0.x + 1][0].yxxx, -CB1[r0.x + 5][0].xyxx
        if_nz CB1[r0.x + 6][0].z
          mov r1.z, l(1)
        endif
        mov r1.w, CB0[CB1[r0.x + 6][0].w + 1][r0.x + 0].x
    """
    resources = {f"b{n}": words([100 * n, 100 * n + 50, 0, 0, n, 0, 0, 0]) for n in range(1, 6)}
    resources |= {"b6": words([1, 2, 0, 2]), "b7": words([3, 4, 1, 4])}
    expected = [
        [150, 100, 0, 300],
        [249, 198, 1, 5],
        [347, 296, 0, 0],
        [450, 400, 0, 0],
        [550, 500, 0, 0],
        *[[0] * 4] * 3,
    ]
    assert_words(run(backend, declarations, body, resources)["u0"], expected)


def test_out_of_range_reads_give_zero_and_writes_are_dropped(backend):
    body = """
        mov r1.xyzw, l(9, 9, 9, 9)
        iadd r0.x, r0.x, l(-2)
        imm_atomic_iadd r1.x, U1[r0.x + 3], l(0), l(5)
        store_raw U1[r0.x + 3].x, l(4), l(7)
        ld_raw r0.x, l(0), U1[r0.x + 3].xxxx
        mov r1.y, r0.x
    """
    resources = {"u2": words([20, 0]), "u3": words([30, 0])}
    options = Options(array_sizes={"u2": 2})
    results = run(backend, "dcl_uav_raw U1[2:*], space=0", body, resources, options)
    expected = [[0, 0, 9, 9], [20, 25, 9, 9], [30, 35, 9, 9], *[[0, 0, 9, 9]] * 5]
    assert_words(results["u0"], expected)
    assert_words([results["u2"], results["u3"]], [[25, 7], [35, 7]])
