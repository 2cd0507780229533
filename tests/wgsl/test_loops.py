"""How a loop opens. fixtures/idioms/loops.hlsl and the random programs run such loops."""

import re

import pytest

from dxbc2wgsl import translate, validate
from tests.support.ir import blob_of

USE = "imad r0.y, r0.y, r0.y, r0.x"
BELOW = "uge r1.x, r0.x, v1.y; breakc_nz r1.x"


def wgsl_of(body, start="v1.x", results="r0.yyyy"):
    """r0.x is the counter. The integer input is called B."""
    shader = translate(blob_of(f"mov r0.x, {start}; mov r0.yz, v1.w; {body}; mov o1.xy, {results}"))
    validate(shader, "both")
    [name] = re.findall(r"\) (\w+): vec4u", shader.wgsl)
    return shader.wgsl.replace(name + ".", "B.")


@pytest.mark.parametrize(
    ("step", "update"),
    [
        ("iadd r0.x, r0.x, l(1)", "i++"),
        ("iadd r0.x, l(1), r0.x", "i++"),
        ("iadd r0.x, r0.x, l(-1)", "i--"),
        ("iadd r0.x, r0.x, l(-3)", "i -= 3u"),
        ("iadd r0.x, r0.x, l(0x80000000)", "i -= 0x80000000u"),
        ("iadd r0.x, r0.x, v1.z", "i += B.z"),
        ("iadd r0.x, r0.x, -v1.z", "i -= B.z"),
        ("imul null, r0.x, r0.x, l(3)", "i *= 3u"),
        ("ishl r0.x, r0.x, l(1)", "i <<= 1u"),
        ("ushr r0.x, r0.x, l(33)", "i >>= 1u"),
    ],
)
def test_a_step_is_the_update_of_a_for(step, update):
    wgsl = wgsl_of(f"loop; {BELOW}; {USE}; {step}; endloop")
    assert f"for (var i = B.x; i < B.y; {update}) {{" in wgsl


@pytest.mark.parametrize(
    "step",
    [
        "iadd r0.x, -r0.x, l(9)",
        "ishl r0.x, l(1), r0.x",
        "iadd r0.x, r0.x, r0.x; iadd r0.x, r0.x, r0.y",
        "iadd r0.x, r0.x, r0.y",
        "if_nz r0.y; iadd r0.x, r0.x, l(1); endif",
        "continuec_z r0.y; iadd r0.x, r0.x, l(1)",
        "if_nz r0.y; iadd r0.x, r0.x, l(2); continue; endif; iadd r0.x, r0.x, l(1)",
        "if_nz r0.y; ishl r0.x, r0.x, l(1); continue; endif; iadd r0.x, r0.x, l(1)",
    ],
)
def test_a_step_that_is_not_the_same_each_round_stays_in_the_body(step):
    wgsl = wgsl_of(f"loop; {BELOW}; {USE}; {step}; endloop")
    assert re.search(r"while v\d < B.y \{", wgsl) and "for (" not in wgsl


def test_a_continue_leaves_the_step_to_the_for():
    step = "iadd r0.x, r0.x, l(1)"
    wgsl = wgsl_of(f"loop; {BELOW}; if_z v1.z; {step}; continue; endif; {USE}; {step}; endloop")
    assert "continue;" in wgsl and re.findall(r"\bi ?[+=]+", wgsl) == ["i =", "i++"]


def test_a_counter_that_is_read_afterwards_is_declared_ahead():
    wgsl = wgsl_of(f"loop; {BELOW}; {USE}; iadd r0.x, r0.x, l(1); endloop", results="r0.xyxx")
    assert "  var i = B.x;\n  for (; i < B.y; i++) {" in wgsl


def test_a_loop_whose_test_comes_last_has_no_header():
    assert "loop {" in wgsl_of(f"loop; {USE}; iadd r0.x, r0.x, l(1); {BELOW}; endloop")


def test_a_vector_is_not_incremented():
    """WGSL has ++ only for scalars."""
    body = "loop; breakc_z v1.y; iadd r0.xy, r0.xyxx, l(1, 1, 0, 0); endloop"
    assert "++" not in wgsl_of(body, results="r0.xyxx")


@pytest.mark.parametrize(
    ("start", "limit", "step", "test"),
    [
        ("l(0.0)", "l(2.0)", "l(0.5)", "t < 2.0"),
        ("v0.x", "l(2.0)", "l(0.5)", "!(t >= 2.0)"),
        ("l(0.0)", "l(2.0)", "v0.x", "!(t >= 2.0)"),
        ("l(0.0)", "v0.x", "l(0.5)", "!(t >= "),
    ],
)
def test_a_float_test_is_turned_round_only_where_no_nan_can_arise(start, limit, step, test):
    body = f"loop; ge r1.x, r0.x, {limit}; breakc_nz r1.x; {USE}; add r0.x, r0.x, {step}; endloop"
    assert f"; {test}" in wgsl_of(body, start)
