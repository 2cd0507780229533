import re

import pytest

from dxbc2wgsl import MalformedError, OptionsError, inspect
from dxbc2wgsl.passes.pipeline import PASSES
from tests.support.assembler import assemble
from tests.support.fixtures import load

TINT = load("tint")
STAGES = {
    "vs": "vertex",
    "hs": "hull",
    "ds": "domain",
    "gs": "geometry",
    "ps": "pixel",
    "cs": "compute",
}


def words_of(text):
    return [line.split() for line in text.splitlines()]


def test_the_summary_lists_signatures_resources_and_variables():
    rows = words_of(inspect(TINT))
    assert ["1.xy", "TEXCOORD0", "float"] in rows
    assert ["0.xyzw", "SV_Target0", "float"] in rows
    assert ["s0", "linearClamp", "sampler"] in rows
    assert ["16", "lightDir", "float3"] in rows


def test_the_summary_shows_ranges_spaces_and_classes():
    assert ["t1.space2", "sources[]", "raw", "buffer"] in words_of(
        inspect(load("model51/unbounded"))
    )
    assert ["ft1", "Add"] in words_of(inspect(load("interfaces/instances")))


def test_a_blob_with_no_reflection_still_shows_its_resources():
    assert "dcl_resource_structured T0[4:6], 4, space=1" in inspect(load("model51/arrays_stripped"))


@pytest.mark.parametrize("stage", STAGES)
def test_every_stage_has_a_summary_and_a_disassembly(stage):
    blob = assemble(f"{stage}_5_0\nnop\nret")
    assert inspect(blob) == f"{stage}_5_0: {STAGES[stage]} shader, 2 instructions\n"
    assert inspect(blob, "disassembly").split() == [f"{stage}_5_0", "nop", "ret"]


def test_a_stage_that_runs_in_compute_has_ir():
    blob = assemble("gs_5_0\ndcl_inputprimitive point\ndcl_maxout 1\nemit\nret")
    assert "call_write [emit]" in inspect(blob, "ir", "layout")


def test_the_ir_is_shown_after_the_pass_that_is_named():
    texts = {after: inspect(TINT, "ir", after) for after in ["lift", *PASSES]}
    assert texts["lift"].count("phi") > texts["dce"].count("phi")
    assert "? = phi" in texts["dce"]
    assert "? = phi" not in texts["infer"]
    assert [after for after, text in texts.items() if "inlined" in text] == ["inline", "coalesce"]


@pytest.mark.parametrize("view", ["summary", "disassembly", "ir", "cfg"])
def test_names_from_the_blob_stay_text(view):
    hostile = TINT.replace(b"albedo", b'\x1b[J\n"]').replace(b"cutoff", b"\r\\l*/\x07")
    text, clean = inspect(bytearray(hostile), view), inspect(TINT, view)
    assert all(line.isprintable() for line in text.split("\n"))
    if view == "summary":
        assert r"""'\x1b[J\n"]'""" in text
        assert "Warnings:" in text  # of the checksum
    else:
        assert text.rpartition("\nps_")[2] == clean.rpartition("\nps_")[2]  # below any names


def test_the_rewritten_program_is_shown_as_a_listing():
    blob = assemble("ps_5_0\ncall l0\nret\nlabel l0\nnop\nret")
    assert inspect(blob, "ir", "rewrite").split() == ["ps_5_0", "dcl_temps", "0", "nop", "ret"]


def test_the_cfg_is_a_graphviz_digraph():
    first, *statements, last = inspect(TINT, "cfg", "inline").splitlines()
    assert (first, last) == ("digraph shader {", "}")
    statement = r'  (node|b\d+( -> b\d+)?)( \[([^"]|"([^"\\]|\\.)*")*\])?;'
    assert len(statements) > 4
    assert all(re.fullmatch(statement, line) for line in statements)


@pytest.mark.parametrize(
    ("arguments", "hint"), [(["sumary"], "'summary'"), (["ir", "inlined"], "'inline'")]
)
def test_a_wrong_argument_suggests_the_near_one(arguments, hint):
    with pytest.raises(OptionsError, match=f"Did you mean {hint}"):
        inspect(TINT, *arguments)


def test_a_truncated_blob_is_an_error():
    with pytest.raises(MalformedError):
        inspect(TINT[:100])
