"""What FXC's packing and repeating would leave in the text."""

import pytest

from dxbc2wgsl import Options
from tests.wgsl.test_statements import statements

MIXED = "mov r0.x, v0.w; mov r0.y, cb0[0].x; mov r0.z, v0.x;"
CASES = {
    "a vector": (MIXED + "exp r1.xyz, r0.xyzx; mul o0.xyz, r1.xyzx, r0.xyzx", "vec3f(", 1),
    "a vector in two branches": (
        MIXED + "if_nz v1.x; exp o0.xyz, r0.xyzx; else; log o0.xyz, r0.xyzx; endif",
        "vec3f(A.w",
        1,
    ),
    "a product": ("mad o0.x, v0.x, v0.y, v0.z; mad o0.y, v0.y, v0.x, v0.w", " * ", 1),
    "a magnitude": ("exp o0.x, |v0.x|; log o0.y, |v0.x|", "abs(", 1),
    "a test": ("movc o0.x, v1.x, v0.x, v0.y; movc o0.y, v1.x, v0.z, l(1.0)", "!= 0u", 1),
    "a cast": ("ftoi r0.x, v0.x; ushr o1.x, r0.x, l(2); umin o1.y, r0.x, v1.x", "u32(d3d_ftoi", 1),
    "three selects": (
        "movc r0.x, v1.x, cb0[0].z, v0.x; movc r0.y, v1.x, cb0[1].z, v0.y;"
        "exp r1.xy, r0.xyxx; mul o0.xy, r1.xyxx, r0.xyxx",
        "select(",
        1,
    ),
    "a shuffle": ("mul r0.xyzw, v0.wxyz, cb0[0].wxyz; mov o0.xyzw, r0.yzwx", "wxyz", 0),
    "a shuffle that is meant": (
        "mul r0.xy, v0.wyww, l(2.0, 2.0, 0, 0); exp o0.xy, r0.xyxx",
        "wy",
        1,
    ),
    "a factor of 1": ("mad o0.x, -v0.x, l(1.0), v0.y", "1.0", 0),
    "a negative term": ("add r0.xy, v0.xyxx, l(-0.5, 2.0, 0, 0); exp o0.x, r0.x", "+ -", 0),
    "a mask": ("and o1.x, v1.x, l(-32)", "& 0xffffffe0u", 1),
    "a test as a number": (
        "ult r0.x, v1.x, v1.y; movc r0.x, r0.x, l(0), l(1); discard_nz r0.x",
        "select",
        0,
    ),
    "a return that nothing reaches": (
        "switch v1.x; case l(1); mov o0.x, v0.x; ret; default; mov o0.x, v0.y; ret; endswitch",
        "return",
        2,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_written_no_more_often_than_it_has_to_be(name):
    body, text, count = CASES[name]
    assert statements(body).count(text) == count


def test_a_value_of_one_branch_is_not_moved_out_of_it():
    body = "if_nz v1.x; exp o0.x, v0.x; else; exp r0.x, v0.x; add o0.x, r0.x, v0.y; endif"
    assert statements(body).count("exp2(") == 2


def test_exact_keeps_a_factor_of_1():
    assert "1.0" in statements("mul o0.x, v0.x, l(1.0)", Options(exact=True))


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("dp3 r0.x, v0.xyzx, v0.xyzx; sqrt r0.x, r0.x; mul o0.x, r0.x, r0.x", "let len ="),
        ("frc r0.x, v0.x; mul o0.x, r0.x, r0.x", "let fraction ="),
    ],
)
def test_a_value_is_named_after_the_function_that_made_it(body, name):
    assert name in statements(body)
