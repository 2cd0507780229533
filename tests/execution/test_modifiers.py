"""Negation, absolute value, saturation, and bits that must pass untouched."""

import math

import numpy as np
import pytest

from tests.support.arithmetic import ONES, RULES, SIGN, bits, evaluate, floats, saturate
from tests.support.kernels import EXACT, UNTOUCHED, assert_words, literal, run_kernel

MODES = pytest.mark.parametrize("options", [None, EXACT], ids=["default", "exact"])
# As floats: zeros, denormals, infinities, and quiet and signalling NaNs.
FRAGILE = np.uint32(
    [
        [0, SIGN, 1, 0x807FFFFF],
        [0x7F800000, 0xFF800000, 0x7F800001, ONES],
        [0x7FC12345, 0xFFA00000, 0x7F7FFFFF, 0x3F800000],
    ]
)
ORDINARY = bits([[1.5, -2.0, 0.25, -0.75], [-4.0, 0.5, 8.0, 1.0], [3.0, -0.125, -1.0, 2.0]])
MODIFIERS = {
    "-{}": lambda words: words ^ SIGN,
    "|{}|": lambda words: words & ~np.uint32(SIGN),
    "-|{}|": lambda words: words | SIGN,
}


def with_rotations(vectors, count):
    return np.stack([np.roll(vectors, n, axis=0) for n in range(count)], axis=1)


@MODES
def test_moves_keep_every_bit(backend, options):
    body = """
        mov r1.xyzw, r0.wzyx
        out r1.wzyx
        movc r1.xyzw, vThreadID.xxxx, r0.xyzw, r1.wzyx
        out r1.xyzw
        swapc r2.xyzw, r3.xyzw, l(1, 0, 1, 0), r0.xyzw, r1.xyzw
        out r2.xyzw
        out r3.xyzw
        mov x0[vThreadID.x + 0].xyzw, r0.xyzw
        mov r1.xyzw, x0[vThreadID.x + 0].xyzw
        out r1.xyzw
        mov r1.x, vThreadID.x
        out icb[r1.x + 0].xyzw
        out cb0[r1.x + 0].xyzw
    """.replace("x0[vThreadID.x + 0]", "x0[r9.x + 0]")
    table = ", ".join("{" + literal(*row)[2:-1] + "}" for row in FRAGILE)
    declarations = f"""dcl_immediateConstantBuffer {{ {table} }}
        dcl_constantbuffer CB0[3], dynamicIndexed
        dcl_indexableTemp x0[16], 4"""
    outputs = run_kernel(
        backend,
        "mov r9.x, vThreadID.x" + body,
        FRAGILE,
        declarations=declarations,
        resources={"b0": FRAGILE},
        options=options,
    )
    assert_words(outputs, FRAGILE[:, None].repeat(7, axis=1))


@MODES
@pytest.mark.parametrize("source", ["register", "literal"])
def test_bits_survive_a_merge_with_a_float(backend, options, source):
    """One arm is a float, so the tempting type for the merge is f32, which may spoil the other."""
    body, vectors = "", range(len(FRAGILE))
    for n in vectors:
        kept = f"r{n + 1}.xyzw" if source == "register" else literal(*FRAGILE[n])
        body += f"""
            utof r6.xyzw, r0.xyzw
            movc r7.xyzw, r0.xxxx, r6.xyzw, {kept}
            out r7.xyzw
            mov r7.xyzw, {kept}
            if_nz r0.x
              add r7.xyzw, r6.xyzw, l(0.5, 0.5, 0.5, 0.5)
            endif
            out r7.xyzw
        """
    rows = [[[choice] * 4, *FRAGILE] for choice in (0, 3)]
    outputs = run_kernel(backend, body, rows, options=options)
    assert_words(outputs[0], FRAGILE.repeat(2, axis=0))
    assert_words(outputs[1], [[3.0] * 4, [3.5] * 4] * len(FRAGILE))


def test_bits_survive_beside_a_float_use_of_the_same_value(backend):
    body = """
        mul r1.xyzw, r0.xyzw, l(2.0, 2.0, 2.0, 2.0)
        mov r1.yw, r0.xxxz
        mov r2.xyzw, r0.xyzw
        out r2.xyzw
        out r1.ywyw
        out r1.xyzw
    """
    outputs = run_kernel(backend, body, FRAGILE)
    assert_words(outputs[:, 0], FRAGILE)
    assert_words(outputs[:, 1], FRAGILE[:, [0, 2, 0, 2]])
    assert_words(outputs[:, 2, 1::2], FRAGILE[:, [0, 2]])


@MODES
def test_modifiers_on_moves_change_the_sign_bit(backend, options):
    rows = np.concatenate([ORDINARY, bits([[math.inf, -math.inf, 3e38, -1.2e-38]])])
    body, expected = "", []
    for form, apply in MODIFIERS.items():
        source = form.format("r0.xyzw")
        body += f"mov r1.xyzw, {source}\nout r1.xyzw\n"
        body += f"movc r1.xyzw, l(1, 0, 1, 0), {source}, r0.xyzw\nout r1.xyzw\n"
        body += f"mov r2.xyzw, {literal(*rows[3])}\nmov r1.xyzw, {form.format('r2.xyzw')}\n"
        body += "out r1.xyzw\n"
        expected += [apply(rows), np.where([1, 0, 1, 0], apply(rows), rows), apply(rows[[3] * 4])]
    assert_words(run_kernel(backend, body, rows, options=options), np.stack(expected, axis=1))


def test_a_modifier_on_a_move_is_a_float_one_even_for_an_integer_value(backend):
    body = """
        iadd r1.xyzw, r0.xyzw, l(1, 1, 1, 1)
        mov r2.xyzw, -r1.xyzw
        iadd r2.xyzw, r2.xyzw, l(1, 1, 1, 1)
        out r2.xyzw
    """
    assert_words(run_kernel(backend, body, ORDINARY)[:, 0], (ORDINARY + 1 ^ SIGN) + 1)


FLOAT_OPCODES = ["add", "mul", "mad", "min", "max", "dp3", "lt", "ge", "eq", "ne", "frc"]
FLOAT_OPCODES += ["round_ni", "ftoi", "ftou", "f32tof16"]


@MODES
def test_modifiers_on_float_operands(backend, options):
    rows = with_rotations(ORDINARY, 3)
    body, expected = "", []
    for name in FLOAT_OPCODES:
        count = len(RULES[name].sources)
        for form, apply in MODIFIERS.items():
            for changed in {(0,), (count - 1,), tuple(range(count))}:
                texts = [
                    (form if n in changed else "{}").format(f"r{n}.xyzw") for n in range(count)
                ]
                body += f"{name} r8.xyzw, {', '.join(texts)}\nout r8.xyzw\n"
                operands = [apply(rows[:, n]) if n in changed else rows[:, n] for n in range(count)]
                expected += evaluate(name, *operands)
    outputs, expected = run_kernel(backend, body, rows, options=options), np.stack(expected, axis=1)
    assert_words(np.where((outputs | expected) == SIGN, expected, outputs), expected)  # either zero


def test_negating_twice_and_subtracting_a_negative_constant(backend):
    body = """
        mov r1.xyzw, -r0.xyzw
        add r2.xyzw, r0.xyzw, -r1.xyzw
        out r2.xyzw
        mov r1.xyzw, l(-1.0, -1.0, -1.0, -1.0)
        add r2.x, r0.x, -r1.x
        add r2.yzw, -r1.yyzw, r0.yyzw
        out r2.xyzw
        add r1.xyzw, r0.xyzw, l(1.0, 1.0, 1.0, 1.0)
        mad r2.xyzw, -r1.xyzw, r1.xyzw, -r1.xyzw
        out r2.xyzw
    """
    x = floats(ORDINARY)
    expected = np.stack([2 * x, x + 1, -(x + 1) * (x + 2)], axis=1)
    np.testing.assert_array_equal(floats(run_kernel(backend, body, ORDINARY)), expected)


def test_negating_an_integer_operand_takes_the_twos_complement(backend):
    rows = with_rotations(np.uint32([[0, 1, SIGN, ONES], [7, 0x7FFFFFFF, 5, SIGN + 1]]), 3)
    body, expected = f"mov r5.xyzw, {literal(SIGN, 0, 1, ONES)}\n", []
    constant = np.uint32([[SIGN, 0, 1, ONES]] * 2)
    for name in ["iadd", "imad", "imin", "imax", "imul", "itof", "ieq", "ine", "ilt", "ige"]:
        count, results = len(RULES[name].sources), len(RULES[name].results)
        for changed in range(count):
            for register, value in ((changed, rows[:, changed]), (5, constant)):
                texts = [
                    f"-r{register}.xyzw" if n == changed else f"r{n}.xyzw" for n in range(count)
                ]
                body += f"{name} {', '.join(['r8.xyzw', 'r9.xyzw'][:results] + texts)}\n"
                body += "".join(f"out r{8 + n}.xyzw\n" for n in range(results))
                operands = [-value if n == changed else rows[:, n] for n in range(count)]
                expected += evaluate(name, *operands)
    assert_words(run_kernel(backend, body, rows), np.stack(expected, axis=1))


SATURATED = ["add", "mul", "mad", "min", "max", "div", "dp2", "dp4", "frc", "round_pi", "rcp"]


@MODES
def test_saturation_clamps_the_result(backend, options):
    rows = with_rotations(bits([[0.5, -2, 0.25, 4], [-0.5, 1, 2, 0.125], [8, -1, -4, 0.5]]), 3)
    body, expected = "", []
    for name in SATURATED:
        count = len(RULES[name].sources)
        sources = ", ".join(f"r{n}.xyzw" for n in range(count))
        body += f"{name}_sat r8.xyzw, {sources}\nout r8.xyzw\n"
        expected.append(saturate(evaluate(name, *rows.transpose(1, 0, 2)[:count])[0]))
    body += """
        mov_sat r8.xyzw, -r0.xyzw
        out r8.xyzw
        movc_sat r8.xyzw, l(1, 0, 1, 0), r0.xyzw, r1.xyzw
        out r8.xyzw
        sincos_sat r8.xyzw, r9.xyzw, r0.xyzw
        out r8.xyzw
        out r9.xyzw
    """
    expected += [
        saturate(rows[:, 0] ^ SIGN),
        saturate(np.where([1, 0, 1, 0], rows[:, 0], rows[:, 1])),
    ]
    expected += map(saturate, evaluate("sincos", rows[:, 0]))
    outputs = floats(run_kernel(backend, body, rows, options=options))
    np.testing.assert_allclose(outputs, floats(np.stack(expected, axis=1)), atol=0.0008)


def test_exact_saturation_turns_nan_into_zero(backend):
    body = "mov_sat r8.xyzw, r0.xyzw\nout r8.xyzw\nadd_sat r8.xyzw, r0.xyzw, r0.xyzw\nout r8.xyzw\n"
    body += "".join(f"mov_sat r8.xyzw, {literal(*row)}\nout r8.xyzw\n" for row in FRAGILE[1:])
    outputs = floats(run_kernel(backend, body, FRAGILE[1:], options=EXACT))
    expected = [[1, 0, 0, 0], [0, 0, 1, 1]]
    np.testing.assert_array_equal(outputs, [[row, row, *expected] for row in expected])


def test_exact_mode_flushes_a_denormal_between_two_operations(backend):
    body = """
        mul r1.xyzw, r0.xyzw, r0.xyzw
        lt r2.xyzw, l(0, 0, 0, 0), r1.xyzw
        out r2.xyzw
    """
    outputs = run_kernel(backend, body, [[1e-20, 1e-18, -1e-21, 1.0]], options=EXACT)
    assert_words(outputs, [[[0, ONES, 0, ONES]]])


def test_comparisons_give_masks_that_work_as_numbers(backend):
    body = """
        lt r1.xyzw, r0.xyzw, l(0, 0, 0, 0)
        and r2.xyzw, r1.xyzw, l(1.0, 1.0, 0xff, 0x7fc00000)
        out r2.xyzw
        iadd r2.xyzw, -r1.xyzw, r1.yzwx
        out r2.xyzw
        itof r2.xyzw, r1.xyzw
        add r2.xyzw, r2.xyzw, l(3.0, 3.0, 3.0, 3.0)
        out r2.xyzw
        not r2.xyzw, r1.xyzw
        xor r3.xyzw, r2.xyzw, r1.yzwx
        or r3.xy, r3.xyxx, l(0, 6, 0, 0)
        out r3.xyzw
        and r2.xyzw, r1.xyzw, r0.xyzw
        out r2.xyzw
        ilt r2.xyzw, r1.xyzw, r1.yzwx
        ult r2.zw, r1.xyzw, r1.yzwx
        out r2.xyzw
    """
    mask = np.where(floats(ORDINARY) < 0, -1, 0)
    turned = np.roll(mask, -1, axis=1)
    expected = [
        mask & [0x3F800000, 0x3F800000, 0xFF, 0x7FC00000],
        turned - mask,
        bits(mask + 3),
        ~mask ^ turned | [0, 6, 0, 0],
        mask & ORDINARY,
        np.where([1, 1, 0, 0], mask < turned, mask > turned) * -1,
    ]
    assert_words(run_kernel(backend, body, ORDINARY), np.stack(expected, axis=1))


def test_every_write_mask_leaves_the_other_components(backend):
    body, expected = "", []
    for mask in range(1, 16):
        letters = "".join(letter for n, letter in enumerate("xyzw") if mask >> n & 1)
        body += (
            f"mov r1.xyzw, r0.xyzw\niadd r1.{letters}, r1.wzyx, l(10, 20, 30, 40)\nout r1.xyzw\n"
        )
        expected.append(np.where(mask >> np.arange(4) & 1, [14, 23, 32, 41], [1, 2, 3, 4]))
    assert_words(run_kernel(backend, body, [[1, 2, 3, 4]]), [expected])


def test_opcodes_without_effect(backend):
    body = "nop\nout r0.xyzw\ndebug_break\nret\nout r0.xyzw"
    assert_words(run_kernel(backend, body, [[1, 2, 3, 4]]), [[[1, 2, 3, 4], [UNTOUCHED] * 4]])


def test_operators_keep_their_grouping_when_folded_into_one_expression(backend):
    """Each temporary is used once, so that all of a line of them may become one expression."""
    names = ["iadd", "and", "or", "xor", "ishl", "ushr", "ishr", "ult", "ieq"]
    rows = np.random.default_rng(2).integers(0, 2**32, (16, 3, 4), np.uint32) >> np.uint32(
        [0, 9, 28, 30]
    )
    body, expected = "", []
    for outer in names:
        for inner in names:
            body += f"""
                {inner} r4.xy, r0.xyxx, r1.xyxx
                {outer} r5.xy, r4.xyxx, r2.xyxx
                {inner} r4.z, r0.z, r1.z
                {outer} r5.z, r2.z, r4.z
                {inner} r4.w, r0.w, r1.w
                {outer} r5.w, r4.w, r2.w
                out r5.xyzw
            """
            [first] = evaluate(inner, rows[:, 0], rows[:, 1])
            [left], [right] = evaluate(outer, first, rows[:, 2]), evaluate(outer, rows[:, 2], first)
            expected.append(np.where([0, 0, 1, 0], right, left))
    assert_words(run_kernel(backend, body, rows), np.stack(expected, axis=1))


def test_float_operators_keep_their_grouping(backend):
    body = """
        add r4.x, r0.y, r0.z
        add r5.x, r0.x, -r4.x
        mul r4.x, r0.y, r0.z
        div r5.y, r0.x, r4.x
        div r4.x, r0.y, r0.z
        rcp r5.z, r4.x
        add r4.x, r0.y, -r0.z
        mad r5.w, r0.x, r4.x, -r0.w
        out r5.xyzw
    """
    outputs = floats(run_kernel(backend, body, [[32.0, 8.0, 2.0, 1.0]]))
    np.testing.assert_allclose(outputs, [[[22, 2, 0.25, 191]]], rtol=1e-6)
