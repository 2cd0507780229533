"""Each known place where the obvious translation is wrong or rejected, and what holds it right.

The table is semantics.txt. This checks that every test, code and sentence that it cites exists.
"""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

from tests.support.arithmetic import RULES

TESTS = Path(__file__).parent
HAZARDS = (TESTS / "semantics.txt").read_text(encoding="utf-8")


def rows():
    for paragraph in re.split(r"\n(?=\S)", HAZARDS):
        hazard, *evidence = map(str.strip, paragraph.strip().splitlines())
        if not hazard.startswith("#"):
            yield pytest.param(evidence, id=hazard)


@cache
def functions_in(file):
    folder, _, name = file.rpartition("/")
    module = ast.parse((TESTS / folder / f"test_{name}.py").read_text(encoding="utf-8"))
    return {node.name for node in module.body if isinstance(node, ast.FunctionDef)}


@pytest.mark.parametrize("evidence", list(rows()))
def test_a_hazard_has_a_test_a_warning_or_a_refusal(evidence):
    assert evidence
    for line in evidence:
        kind, _, rest = line.partition(" ")
        if kind == "code":  # test_codes.py holds that page to what the source raises
            assert f"| `{rest}` |" in (TESTS.parent / "docs/codes.md").read_text(encoding="utf-8")
        elif kind == "opcodes":
            assert "test_opcode" in functions_in("execution/arithmetic")
            assert set(rest.split()) <= set(RULES)
        elif kind == "documented":
            page, _, phrase = rest.partition(": ")
            assert phrase in " ".join((TESTS.parent / page).read_text(encoding="utf-8").split())
        else:
            file, _, test = line.partition("::")
            assert f"test_{test}" in functions_in(file)
