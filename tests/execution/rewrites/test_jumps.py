"""Returns, fallthrough and `continue` where their rewrites meet."""

import numpy as np
import pytest

from tests.support.kernels import GROUP_SIZE, assert_words, run_kernel, sweep


def test_flags_are_lowered_again_for_the_next_call(backend):
    body = """
        callc_nz r0.y, l0
        mov r0.x, l(9)
        call l0
        out r0.xyzw
        ret
        label l0
        mov r1.x, l(0)
        loop
          iadd r1.x, r1.x, l(1)
          loop
            iadd r1.y, r1.x, -r0.x
            retc_z r1.y
            break
          endloop
          iadd r0.z, r0.z, l(1)
          uge r1.y, r1.x, l(4)
          breakc_nz r1.y
        endloop
        iadd r0.w, r0.w, l(1)
    """

    def expected(x, y, z, w):
        if y:
            z, w = (z + x - 1, w) if 1 <= x <= 4 else (z + 4, w + 1)
        return 9, y, z + 4, w + 1

    sweep(backend, body, expected)


def test_a_call_is_skipped_when_32_are_under_way(backend):
    routines = [f"label l{n}\niadd r0.z, r0.z, l(1)\ncall l{n + 1}\nret" for n in range(40)]
    body = "\n".join(["call l0", "out r0.xyzw", "ret", *routines, "label l40"])
    sweep(backend, body, lambda x, y, z, w: (x, y, z + 32, w))


def test_nested_fallthrough_that_overwrites_its_selector_and_returns(backend):
    body = """
        call l0
        out r0.xyzw
        ret
        label l0
        switch r0.x
          case l(1)
          case l(2)
          mov r0.x, l(4)
          switch r0.y
            default
            imad r0.z, r0.z, l(10), l(1)
            case l(3)
            imad r0.z, r0.z, l(10), l(2)
            case l(0)
            retc_z r0.y
          endswitch
          case l(3)
          imad r0.z, r0.z, l(10), l(3)
          case l(4)
          imad r0.z, r0.z, l(10), l(4)
        endswitch
    """

    def expected(x, y, z, w):
        if x in (1, 2):
            return 4, y, {0: 11, 3: 11234}.get(y, 111234), w
        return x, y, {3: 1134, 4: 114}.get(x, 11), w

    sweep(backend, body, expected)


# Each thread takes its neighbour's value, which needs the whole group at both barriers.
PASS_ALONG = """
    store_structured g0.x, r3.x, l(0), r0.x
    sync_g_t
    ld_structured r0.x, r3.y, l(0), g0.xxxx
    sync_g_t
"""
TAILS = {
    "in a switch": f"""
        {PASS_ALONG}
        and r2.x, r0.x, l(1)
        switch r2.x
          case l(1)
          continue
          default
          break
        endswitch
    """,
    "beside the barrier": f"""
        if_nz r1.x
          {PASS_ALONG}
          and r2.x, r0.x, l(1)
          continuec_nz r2.x
        else
          sync_g_t
        endif
    """,
    "beside a break": f"""
        {PASS_ALONG}
        ieq r2.x, r1.x, l(9)
        if_nz r2.x
          break
        else
          and r2.x, r0.x, l(1)
          continuec_nz r2.x
        endif
    """,
    "after one that all threads take": f"""
        continuec_z r1.x
        loop
          {PASS_ALONG}
          break
        endloop
        and r2.x, r0.x, l(1)
        continuec_nz r2.x
    """,
}


@pytest.mark.parametrize("place", TAILS)
def test_threads_continue_separately_in_a_loop_with_barriers(backend, place):
    body = f"""
        mov r3.x, vThreadID.x
        iadd r3.y, r3.x, l(1)
        and r3.y, r3.y, l({GROUP_SIZE - 1})
        mov r1.x, l(0)
        loop
          iadd r1.x, r1.x, l(1)
          ieq r2.x, r1.x, l(4)
          breakc_nz r2.x
          {TAILS[place]}
          ushr r0.x, r0.x, l(1)
        endloop
        out r0.xxxx
    """
    values = np.arange(GROUP_SIZE) * 3 + 1
    declarations = f"dcl_tgsm_structured g0, 4, {GROUP_SIZE}"
    outputs = run_kernel(backend, body, values.repeat(4).reshape(-1, 4), declarations=declarations)
    for _ in range(3):
        values = np.roll(values, -1)
        values = np.where(values & 1, values, values >> 1)
    assert_words(outputs[:, 0, 0], values)
