import pytest

from dxbc2wgsl import translate
from tests.support.ir import blob_of


def entry_point(body):
    return translate(blob_of(body)).wgsl.partition("@fragment")[2]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("add r0.x, v0.x, v0.y; mul o0.x, r0.x, v0.z", "(A.x + A.y) * A.z"),
        ("add r0.x, v0.x, v0.y; add o0.x, v0.z, -r0.x", "A.z - (A.x + A.y)"),
        ("mul r0.x, v0.x, v0.y; div o0.x, v0.z, r0.x", "A.z / (A.x * A.y)"),
        ("add o0.x, -v0.x, v0.y", "A.y - A.x"),
        ("add o0.x, v0.x, l(-0.5)", "A.x - 0.5"),
        ("mad o0.x, -v0.x, v0.y, v0.z", "A.z - A.x * A.y"),
        ("mul r0.x, v0.x, v0.y; mad o0.x, v0.z, v0.w, r0.x", "A.x * A.y + A.z * A.w"),
        ("mul o0.xy, v0.xyxx, v0.zzzz", "A.xy * A.z"),
        ("min o0.xy, v0.xyxx, v0.zzzz", "min(A.xy, A.zz)"),
        ("lt r0.x, v0.x, v0.y; and o0.x, r0.x, l(1.0)", "f32(A.x < A.y)"),
        ("lt r0.x, v0.x, v0.y; and o0.x, r0.x, l(2.0)", "select(0.0, 2.0, A.x < A.y)"),
        ("iadd r0.x, v1.x, l(-3); ushr o1.x, r0.x, l(34)", "(B.x - 3u) >> 2u"),
        ("udiv o1.x, null, v1.x, l(8)", "B.x / 8u"),
        ("udiv null, o1.xy, v1.xyxx, l(31, 7, 0, 0)", "B.x % 31u, B.y % 7u"),
        ("ubfe o1.x, l(8), l(28), v1.x", "extractBits(B.x, 28u, 4u)"),
        ("bfi o1.x, l(30), l(2), v1.x, l(3)", "(B.x << 2u) + 3u"),
        (
            "mad r0.xyz, -v0.yyyy, l(0.5, 0.5, 0.5, 0), v0.xzwx; mul r1.x, v0.y, l(0.5);"
            "mad o0.xyz, v0.xxxx, r0.xyzx, r1.xxxx",
            "d3d_lerp_3(vec3f(A.y * 0.5), A.xzw, A.x)",
        ),
        ("ineg o1.x, v1.x", "0u - B.x"),
        ("add o0.x, v0.x, l(0x7f800000)", "A.x + d3d_from_bits(0x7f800000u)"),
    ],
)
def test_arithmetic_reads_as_one_would_write_it(body, expected):
    text = entry_point(body)
    floats, bits = (text.partition(f"@location({n}) ")[2] for n in (0, 1))
    for letter, parameter in (("A.", floats), ("B.", bits)):
        expected = expected.replace(letter, parameter.partition(":")[0].split(" ")[-1] + ".")
    assert expected in text


def test_less_than_is_never_followed_by_a_comma_that_would_make_it_a_template():
    text = entry_point(
        "lt r0.x, v0.x, v0.y; ge r0.y, v0.z, v0.w; movc o0.xy, r0.xyxx, v0.xyxx, v0.zwzz"
    )
    assert "vec2<bool>((" in text


def test_a_vector_is_put_together_once_from_a_constant_that_nothing_was_added_to():
    text = entry_point(
        "add r0.xyz, cb0[0].xyzx, l(0, 0, 0, 0); mov r0.w, l(1.0);"
        "mul r1.xyzw, r0.xyzw, v0.xyzw; mad o0.xyzw, r0.xyzw, r1.xyzw, v0.xyzw"
    )
    assert text.count(".xyz, 1.0)") == 1


def test_a_vector_that_several_dot_products_read_is_put_together_once():
    text = entry_point(
        "mov r0.xyz, v0.xyzx; mov r0.w, l(1.0); dp4 o0.x, r0.xyzw, cb0[0].xyzw;"
        "dp4 o0.y, r0.xyzw, cb0[1].xyzw"
    )
    assert text.count(".xyz, 1.0)") == 1
