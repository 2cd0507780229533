import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dxbc2wgsl import Options, translate, validate
from dxbc2wgsl.wgsl.line_breaks import LINE_LENGTH, break_line
from tests.support.fixtures import load
from tests.support.ir import blob_of

OPERATORS = ["+", "-", "*", "/", "&", "|", "&&", "||", "<", ">=", "<<", "=="]
EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "-1.0e-5", "scene.viewProjection[i]", "a_rather_long_name.xyz"]),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(OPERATORS), inner)
        | st.builds("select({}, -{}, bitcast<vec2f>({}))".format, inner, inner, inner)
    ),
    max_leaves=30,
)
STATEMENTS = ["let v = {0};", "if {0} {{ v -= {0}; }}", "for (var i = 0; {0}; i += {0}) {{"]
LONG_NAME = "a_constant_buffer_with_a_long_name"
LONG_LINES = """
    mad r0.xyzw, cb0[0].xyzw, cb0[1].wzyx, cb0[2].yxwz; max r0.xyzw, r0.xyzw, cb0[3].xxyy
    mul r1.xyzw, r0.xyzw, r0.yzwx; mad o0.xyzw, r1.xyzw, r1.wzyx, r0.xyzw
"""


@settings(derandomize=True, deadline=None)
@given(EXPRESSIONS, st.sampled_from(STATEMENTS), st.sampled_from([2, 20, 120]))
def test_only_spaces_change(expression, statement, depth):
    line = " " * depth + statement.format(expression)
    pieces = break_line(line)
    assert " ".join(pieces).split() == line.split()
    assert all(piece.startswith(" " * depth) and piece == piece.rstrip() for piece in pieces)
    if len(line) <= LINE_LENGTH:
        assert pieces == [line]


def test_a_sum_breaks_between_its_terms_and_not_inside_one():
    term = "textureLoad(some_texture, vec2i(column, row), 0) * weight"
    assert break_line(f"  let sum = {term} + {term};") == [
        f"  let sum = {term}",
        f"      + {term};",
    ]


def test_a_long_branch_gets_lines_of_its_own():
    test, statement = f"{'a' * 50} < 4u", f"{'b' * 50} = 1u;"
    expected = [f"  if {test} {{", f"    {statement}", "  }"]
    assert break_line(f"  if {test} {{ {statement} }}") == expected


@pytest.mark.parametrize("line", ["  // " + "mad r0.x, r1.x, " * 9, f"  let a = {'b' * 200};"])
def test_a_comment_or_one_long_word_stays_whole(line):
    assert break_line(line) == [line]


def long_lines(**options):
    return translate(blob_of(LONG_LINES), Options(names={"b0": LONG_NAME}, **options))


@pytest.mark.parametrize("annotate", [False, True])
def test_each_piece_of_a_line_maps_to_its_instruction(annotate):
    shader = long_lines(annotate=annotate)
    validate(shader, "both")
    lines = enumerate(shader.wgsl.splitlines(), 1)
    code = [(at, line) for at, line in lines if at in shader.source_map and "//" not in line]
    found = [(shader.source_map[at].disassembly[:3], line.startswith("    ")) for at, line in code]
    found = [each for each in found if each[0] != "dcl"]
    assert found[:4] == [("mad", False), ("mad", True), ("max", False), ("mul", False)]


@pytest.mark.parametrize("name", ["vectors", "matrices", "loops"])
def test_comments_never_part_a_statement(name):
    plain, annotated = (
        translate(load(f"idioms/{name}"), Options(annotate=each)).wgsl for each in (False, True)
    )
    assert re.sub(r"//.*|\s", "", annotated) == re.sub(r"//.*|\s", "", plain)
    body = annotated.partition("@compute")[2]
    assert set(re.findall(r"(?m)^(?! *//).*(\S)\n *//", body)) <= set(";{}")


@pytest.mark.parametrize("name", ["scalars", "vectors", "matrices", "integers", "loops"])
def test_no_line_of_code_is_too_long(name):
    lines = translate(load(f"idioms/{name}")).wgsl.splitlines()
    assert [line for line in lines if len(line) > LINE_LENGTH and line[0] == " "] == []
