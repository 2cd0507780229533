"""Branches, loops and switches. Each listing is followed by the same algorithm in Python."""

import itertools

import pytest

from tests.support.arithmetic import ONES, SIGN
from tests.support.kernels import UNTOUCHED, assert_words, run_kernel, sweep


@pytest.mark.parametrize("test", ["nz", "z"])
def test_conditions_test_for_any_set_bit(backend, test):
    """As floats the operands are -0, a denormal and NaNs, which a float test would call false."""
    body = f"""
        mov r1.xyzw, l(0, 0, 0, 0)
        mov r2.xyzw, l(0, 0, 0, 0)
        if_{test} r0.x
          mov r1.x, l(1)
        endif
        loop
          mov r1.y, l(1)
          breakc_{test} r0.x
          mov r1.y, l(0)
          break
        endloop
        loop
          breakc_nz r2.x
          mov r2.x, l(1)
          mov r1.z, l(1)
          continuec_{test} r0.x
          mov r1.z, l(0)
        endloop
        callc_{test} r0.x, l0
        out r1.xyzw
        retc_{test} r0.x
        out l(0, 0, 0, 0)
        ret
        label l0
        mov r1.w, l(1)
    """
    values = [0, 1, SIGN, ONES, 0x7FC00000, 0x10000]
    taken = [(value != 0) == (test == "nz") for value in values]
    outputs = run_kernel(backend, body, [[value] * 4 for value in values])
    assert_words(outputs, [[[int(yes)] * 4, [UNTOUCHED * yes] * 4] for yes in taken])


def test_a_float_result_as_a_condition(backend):
    body = """
        mov r1.xyzw, -r0.xyzw
        movc r2.xyzw, r1.xyzw, l(1, 1, 1, 1), l(0, 0, 0, 0)
        mul r1.x, r0.y, r0.z
        if_nz r1.x
          iadd r2.y, r2.y, l(10)
        endif
        out r2.xyzw
    """
    assert_words(run_kernel(backend, body, [[0.0, 2.0, 3.0, -0.0]]), [[[1, 11, 1, 0]]])


def test_conditions_known_while_translating(backend):
    body = """
        mov r1.xyzw, r0.xyzw
        if_nz l(0)
          mov r1.x, l(50)
        else
          iadd r1.x, r1.x, l(1)
        endif
        loop
          breakc_z l(0x80000000)
          iadd r1.y, r1.y, l(2)
          breakc_nz l(-1)
          mov r1.y, l(60)
        endloop
        switch l(2)
          case l(1)
          mov r1.z, l(70)
          break
          case l(2)
          iadd r1.z, r1.z, l(3)
          break
        endswitch
        out r1.xyzw
    """
    sweep(backend, body, lambda x, y, z, w: (x + 1, y + 2, z + 3, w))


def test_nested_branches_with_partial_writes(backend):
    body = """
        ult r1.x, r0.x, r0.y
        if_nz r1.x
          if_z r0.x
            mov r0.zw, r0.yyyz
          else
            iadd r0.x, r0.x, l(100)
          endif
        else
          if_nz r0.y
          else
            mov r0.xw, r0.wwwx
          endif
        endif
        out r0.xyzw
    """

    def expected(x, y, z, w):
        if x < y:
            return (x + 100, y, z, w) if x else (x, y, y, z)
        return (x, y, z, w) if y else (w, y, z, x)

    sweep(backend, body, expected)


def test_nested_loops_with_break_and_continue(backend):
    body = """
        mov r1.xyzw, l(0, 0, 0, 0)
        loop
          uge r2.x, r1.x, r0.x
          breakc_nz r2.x
          iadd r1.x, r1.x, l(1)
          ieq r2.x, r1.x, l(2)
          if_nz r2.x
            iadd r1.w, r1.w, l(7)
            continue
          endif
          mov r1.y, l(0)
          loop
            iadd r1.y, r1.y, l(1)
            ult r2.x, r0.y, r1.y
            if_nz r2.x
              break
            endif
            and r2.x, r1.y, l(1)
            continuec_z r2.x
            imad r1.z, r1.x, r1.y, r1.z
          endloop
        endloop
        out r1.xyzw
    """

    def expected(x, y, z, w):
        total = sum(i * j for i in range(1, x + 1) if i != 2 for j in range(1, y + 1, 2))
        return x, y + 1 if x else 0, total, 7 * (x >= 2)

    sweep(backend, body, expected)


def counted(step):
    """Runs `step` r0.x times on r1, which starts as 1, 2, 3, 4."""
    return f"""
        mov r1.xyzw, l(1, 2, 3, 4)
        mov r2.xyzw, l(5, 6, 7, 8)
        loop
          breakc_z r0.x
          iadd r0.x, r0.x, l(-1)
          {step}
        endloop
        out r1.xyzw
    """


@pytest.mark.parametrize(
    ("step", "advance"),
    [
        ("mov r1.xy, r1.yxxx", lambda a, b, c, d, e: (b, a, c, d, e)),
        ("mov r1.xyzw, r1.yzwx", lambda a, b, c, d, e: (b, c, d, a, e)),
        (
            "mov r3.x, r1.x\nmov r1.x, r2.x\nmov r2.x, r1.w\nmov r1.w, r3.x",
            lambda a, b, c, d, e: (e, b, c, a, d),
        ),
        (
            "iadd r3.x, r1.x, r2.x\nmov r1.x, r2.x\nmov r2.x, r3.x",
            lambda a, b, c, d, e: (e, b, c, d, a + e),
        ),
        (
            "iadd r3.x, r1.x, l(1)\niadd r1.x, r2.x, r2.x\nmov r2.x, r3.x",
            lambda a, b, c, d, e: (2 * e, b, c, d, a + 1),
        ),
        (
            "swapc r1.x, r2.x, l(1), r1.x, r2.x",
            lambda a, b, c, d, e: (e, b, c, d, a),
        ),
        (
            "mov r1.y, r1.x\nmov r1.x, r2.x\ncontinuec_nz r1.z\nmov r2.x, l(0)",
            lambda a, b, c, d, e: (e, a, c, d, e),
        ),
    ],
    ids=["swap", "rotate", "registers", "fibonacci", "expressions", "swapc", "continue"],
)
def test_assignments_on_a_back_edge_are_a_parallel_copy(backend, step, advance):
    def expected(x, y, z, w):
        state = (1, 2, 3, 4, 5)
        for _ in range(x):
            state = advance(*state)
        return state[:4]

    sweep(backend, counted(step), expected)


def test_a_value_from_before_the_last_iteration_is_not_lost(backend):
    body = """
        mov r1.x, l(0)
        loop
          mov r1.y, r1.x
          imul null, r1.z, r1.x, l(10)
          iadd r1.x, r1.x, l(1)
          uge r1.w, r0.x, r1.x
          breakc_z r1.w
        endloop
        out r1.xyzw
    """
    sweep(backend, body, lambda x, y, z, w: (x + 1, x, 10 * x, 0))


def test_each_exit_of_a_loop_brings_its_own_values(backend):
    body = """
        mov r1.xyzw, l(0, 0, 1, 2)
        loop
          ieq r2.x, r1.x, r0.x
          mov r1.zw, r1.wwwz
          breakc_nz r2.x
          mov r1.y, l(1.5)
          ieq r2.x, r1.x, r0.y
          breakc_nz r2.x
          ult r1.y, r1.x, l(2)
          iadd r1.x, r1.x, l(1)
        endloop
        out r1.xyzw
    """

    def expected(x, y, z, w):
        mark = 0x3FC00000 if y < x else ONES * (0 < x <= 2)
        return min(x, y), mark, *((1, 2) if min(x, y) % 2 else (2, 1))

    sweep(backend, body, expected)


def test_one_lane_is_a_float_then_an_integer_then_a_mask(backend):
    body = """
        utof r1.x, r0.y
        mov r1.yzw, l(0, 0, 0, 0)
        loop
          breakc_z r0.x
          iadd r0.x, r0.x, l(-1)
          add r1.x, r1.x, l(2.0)
          iadd r1.x, r1.x, l(0x00800000)
          ge r1.y, r1.x, l(20.0)
          iadd r1.z, r1.z, -r1.y
        endloop
        ftou r1.x, r1.x
        out r1.xyzw
    """

    def expected(x, y, z, w):
        values = list(itertools.accumulate(range(x), lambda v, _: (v + 2) * 2, initial=y))
        return values[-1], -(values[-1] >= 20), sum(value >= 20 for value in values), 0

    sweep(backend, body, expected)


def test_a_loop_that_only_a_return_leaves(backend):
    body = """
        loop
          iadd r0.z, r0.z, r0.y
          out[0] r0.xyzw
          retc_z r0.x
          iadd r0.x, r0.x, l(-1)
        endloop
    """
    sweep(backend, body, lambda x, y, z, w: (0, y, z + (x + 1) * y, w))


def test_a_loop_without_an_exit_that_no_thread_enters(backend):
    body = """
        ult r1.x, l(100), r0.x
        if_nz r1.x
          loop
            iadd r0.y, r0.y, l(1)
            out[0] r0.xyzw
          endloop
          mov r0.z, l(0)
        endif
        out[0] r0.xyzw
    """
    sweep(backend, body, lambda *row: row)


def test_code_after_a_jump_never_runs(backend):
    body = """
        loop
          if_nz r0.x
            iadd r0.z, r0.z, l(1)
            break
            mov r0.z, l(0)
          else
            iadd r0.w, r0.w, l(1)
            break
            if_nz r0.y
              continue
            endif
          endif
          mov r0.y, l(99)
        endloop
        out r0.xyzw
    """
    sweep(backend, body, lambda x, y, z, w: (x, y, z + (x != 0), w + (x == 0)))


def test_sixty_levels_of_nesting(backend):
    depth = 60
    body = "".join(
        f"ult r1.x, l({n}), r0.x\nif_nz r1.x\niadd r0.y, r0.y, l(1)\n" for n in range(depth)
    )
    body += "iadd r0.z, r0.z, l(2)\nendif\n" * depth + "out r0.xyzw"
    reached = [0, 1, 30, 59, 60]
    outputs = run_kernel(backend, body, [[n, 0, 0, 0] for n in reached])
    assert_words(outputs[:, 0], [[n, n, 2 * n, 0] for n in reached])
