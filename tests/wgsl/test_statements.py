import re
from textwrap import dedent

import pytest

from dxbc2wgsl import Options, translate, validate
from tests.support.ir import blob_of

NESTED_SUM = """
    mov r0.xyz, l(0, 0, 0, 0)
    loop
      uge r1.x, r0.y, v1.x; breakc_nz r1.x
      mov r0.z, l(8)
      loop
        breakc_z r0.z
        ult r1.xy, l(2, 5, 0, 0), r0.zyzz
        if_nz r1.x; mad r0.x, v0.x, v0.y, r0.x; endif
        if_z r1.y; mul r0.x, r0.x, v0.z; endif
        ushr r0.z, r0.z, l(1)
      endloop
      iadd r0.y, r0.y, l(1)
    endloop
    mov o0.x, r0.x
"""


def statements(body, options=None):
    """Of the entry point, with its float input as A and its integer input as B."""
    shader = translate(blob_of(body), options)
    validate(shader, "both")
    head, text = shader.wgsl.partition("@fragment")[2].split(" {\n", 1)
    for name, kind in re.findall(r"(\w+): vec4([fu])", head):
        text = text.replace(name + ".", "A." if kind == "f" else "B.")
    return dedent(text.removesuffix("}\n"))


def test_nested_loops_read_as_one_would_write_them():
    assert statements(NESTED_SUM).startswith(
        dedent("""\
            var v0 = 0.0;
            for (var i = 0u; i < B.x; i++) {
              for (var j = 8u; j != 0u; j >>= 1u) {
                if j > 2u {
                  v0 += A.x * A.y;
                }
                if i <= 5u {
                  v0 *= A.z;
                }
              }
            }
        """)
    )


def test_the_comments_on_a_loops_test_come_before_it():
    lines = statements(NESTED_SUM, Options(annotate=True)).splitlines()
    at = lines.index("for (var i = 0u; i < B.x; i++) {")
    assert [line.split()[1] for line in lines[at - 3 : at]] == ["uge", "breakc_nz", "iadd"]


def test_a_loops_line_maps_to_its_test():
    shader = translate(blob_of(NESTED_SUM))
    lines = enumerate(shader.wgsl.splitlines(), 1)
    found = [shader.source_map[at].disassembly for at, line in lines if "for (" in line]
    assert found == ["breakc_nz r1.x", "breakc_z r0.z"]


def test_a_float_test_is_not_turned_round_since_nan_fails_both_ways():
    text = statements(
        "mov r0.x, v0.x; loop; ge r1.x, r0.x, v0.y; breakc_nz r1.x; add r0.x, r0.x, v0.z; endloop;"
        "lt r1.x, r0.x, v0.w; discard_z r1.x; mov o0.x, r0.x"
    )
    assert "for (; !(t >= A.y); t += A.z) {" in text
    assert "if !(t < A.w) { discard; }" in text


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("add r0.x, r0.x, v0.x; add r0.x, r0.x, v0.y", "v0 = v0 + A.x + A.y;"),
        ("mul r0.x, r0.x, v0.x; div r0.x, r0.x, v0.y", "v0 = v0 * A.x / A.y;"),
        ("mad r0.x, r0.x, v0.x, v0.y", "v0 = v0 * A.x + A.y;"),
        ("add r0.x, v0.x, -r0.x", "v0 = A.x - v0;"),
        ("mad r0.x, -v0.x, v0.y, r0.x", "v0 -= A.x * A.y;"),
    ],
)
def test_a_compound_assignment_never_regroups(step, expected):
    body = f"mov r0.x, v0.w; loop; breakc_z v1.x; {step}; endloop; mov o0.x, r0.x"
    assert expected in statements(body)
