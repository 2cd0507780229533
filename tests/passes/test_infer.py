import pytest

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir.types import BOOL
from tests.support.ir import COMPUTE, build, values

AS_FLOAT = "add o0.x, r0.x, l(1.0)"
AS_BITS = "mov o1.x, r0.x"
BOTH = "add r1.x, r0.x, l(1.0); iadd o1.x, r0.x, r1.x"
FLOAT = "mul r0.x, v0.x, v0.y"


@pytest.mark.parametrize(
    ("before", "inside", "use", "expected"),
    [
        (FLOAT, "mov r0.x, l(2.0)", AS_BITS, F32),
        (FLOAT, "mov r0.x, l(0)", BOTH, F32),
        ("mov r0.x, cb0[0].x", "mov r0.x, cb0[0].y", AS_FLOAT, F32),
        # Bits that an f32 may change, and that something reads as other than a float.
        ("mov r0.x, cb0[0].x", "mov r0.x, cb0[0].y", BOTH, U32),
        (FLOAT, "mov r0.x, cb0[0].y", BOTH, U32),
        (FLOAT, "mov r0.x, x0[v1.y + 0].x", AS_BITS, U32),
        (FLOAT, "mov r0.x, l(1)", AS_BITS, U32),
        (FLOAT, "mov r0.x, l(0x80000000)", AS_BITS, U32),
        (FLOAT, "mov r0.x, l(0x7fc00001)", AS_BITS, U32),
        (FLOAT, "mov r0.x, l(1)", "discard_nz r0.x", U32),
        (FLOAT, "lt r0.x, v0.x, v0.y", AS_BITS, U32),
        # Signs: what flows in, then what is wanted, then unsigned.
        ("ftoi r0.x, v0.x", "iadd r0.x, r0.x, l(1)", AS_BITS, I32),
        ("mov r0.x, l(1)", "mov r0.x, l(2)", "itof o0.x, r0.x", I32),
        ("mov r0.x, l(1)", "mov r0.x, l(2)", "ieq o1.x, r0.x, l(1)", U32),
        # Conditions stay bool while all that flows in is one.
        ("lt r0.x, v0.x, v0.y", "mov r0.x, l(-1)", AS_BITS, BOOL),
        ("mov r0.x, l(0)", "mov r0.x, l(-1)", "discard_nz r0.x", BOOL),
        ("lt r0.x, v0.x, v0.y", "mov r0.x, l(1)", AS_BITS, U32),
    ],
)
@pytest.mark.parametrize("construct", ["if_nz v1.x; {}; endif", "loop; breakc_z v1.x; {}; endloop"])
def test_the_type_of_a_phi(construct, before, inside, use, expected):
    function = build(f"{before}; {construct.format(inside)}; {use}", "infer")
    assert [phi.type for phi in values(function, "phi")] == [expected]


@pytest.mark.parametrize(
    ("operand", "expected"), [("r0.y", BOOL), ("l(-1)", BOOL), ("v1.x", U32), ("l(1)", U32)]
)
def test_logic_is_bool_only_on_conditions(operand, expected):
    body = f"lt r0.xy, v0.xyxx, v0.zwzz; xor r0.x, r0.x, {operand}; discard_nz r0.x"
    assert [value.type for value in values(build(body, "infer"), "xor")] == [expected]


def test_a_mask_of_a_float_constant_is_a_select_of_floats():
    body = "lt r0.x, v0.x, v0.y; and o0.x, r0.x, l(0x40000000)"
    assert [value.type for value in values(build(body, "infer"), "select")] == [F32]


@pytest.mark.parametrize(("use", "expected"), [(AS_FLOAT, F32), (BOTH, U32)])
def test_wants_pass_back_through_an_indexable_temp(use, expected):
    body = f"movc x0[v1.x + 0].x, v1.y, cb0[0].x, cb0[0].y; mov r0.x, x0[v1.z + 0].x; {use}"
    assert [value.type for value in values(build(body, "infer"), "select")] == [expected]


def test_a_want_reaches_the_start_of_a_long_chain():
    links = "movc r0.x, v1.x, r0.x, cb0[0].y;" * 3000
    function = build(f"mov r0.x, cb0[0].x; {links} {AS_FLOAT}", "infer")
    assert {value.type for value in values(function, "select")} == {F32}


def test_an_atomic_reads_what_was_stored_as_bits():
    body = """
        movc r0.x, cb0[0].x, cb0[0].y, cb0[0].z; store_structured g0.x, l(0), l(0), r0.x
        imm_atomic_iadd r1.x, g0, l(0, 0, 0, 0), l(1)
        ld_structured r1.y, l(1), l(0), g0.xxxx; add r1.y, r1.y, l(1.0)
        store_raw u0.xy, l(0), r1.xyxx
    """
    assert [value.type for value in values(build(body, "infer", COMPUTE), "select")] == [U32]
