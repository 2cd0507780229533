"""docs/codes.md lists exactly the codes that the source can give. Users match on them."""

import ast
import re
from pathlib import Path

import dxbc2wgsl

ROOT = Path(__file__).parents[1]
KINDS = {"warn": "Warnings", "ShaderWarning": "Warnings", "note": "Host notes"}
KINDS |= {"HostNote": "Host notes", "refuse": "Errors", "malformed": "Errors"}


def codes_in_source():
    for path in [*ROOT.glob("dxbc2wgsl/**/*.py"), *ROOT.glob("cli/*.py")]:
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if not isinstance(call, ast.Call) or not call.args:
                continue
            name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
            kind = (
                "Errors"
                if name.endswith("Error") and name in dxbc2wgsl.__all__
                else KINDS.get(name)
            )
            code = getattr(call.args[0], "value", None)
            if kind and isinstance(code, str) and re.fullmatch(r"[a-z0-9-]+", code):
                yield kind, code


def codes_in_manual():
    for section in (ROOT / "docs/codes.md").read_text("utf-8").split("\n## ")[1:]:
        for code in re.findall(r"^\| `([^`]+)` \|", section, re.MULTILINE):
            yield section.partition("\n")[0], code


def test_the_manual_lists_every_code_once_and_no_other():
    assert sorted(codes_in_manual()) == sorted(set(codes_in_source()))
