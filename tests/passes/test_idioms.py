"""What is recovered from each case in fixtures/idioms. tests/execution runs the same cases."""

import re
from functools import cache

import pytest
from librt.vecs import vec

from dxbc2wgsl import translate
from dxbc2wgsl.passes.idioms import recovery
from dxbc2wgsl.passes.idioms.table import EXACT_IDIOMS, FLOAT_IDIOMS
from tests.d3d9.assembler import assemble
from tests.support import idioms
from tests.support.fixtures import load
from tests.support.kernels import EXACT

found_in = cache(idioms.idioms_found)
DECIDED = [
    case
    for blob in idioms.SOURCES
    if blob not in ("unnamed", "precise")
    for case in idioms.cases_of(blob)
    if case.idioms != {"?"}
]
CHANGE_NO_BIT = {"bool_to_float", "bool_to_int", "any", "all"}


@pytest.mark.parametrize("case", DECIDED, ids=lambda case: f"{case.blob}: {case.hlsl}")
def test_a_case_gives_the_idioms_that_it_lists(case):
    assert found_in(case.blob)[case.line] == case.idioms


def test_a_matrix_of_three_or_four_columns_needs_no_reflection():
    for case in idioms.cases_of("unnamed"):
        if case.idioms != {"?"} and ", a.xy)" not in case.hlsl:
            assert found_in("unnamed")[case.line] == case.idioms, case.hlsl


@pytest.mark.parametrize(
    ("blob", "options"),
    [
        *((blob, EXACT) for blob in ("scalars", "angles", "vectors", "matrices", "blends")),
        ("precise", None),
    ],
)
def test_exact_and_precise_keep_the_instructions(blob, options):
    assert set().union(*idioms.idioms_found(blob, options).values()) <= CHANGE_NO_BIT


def test_a_product_of_two_matrices_is_written_as_one():
    wgsl = usual_wgsl("matrices")
    assert "(matrices.m44 * matrices.light.shadow) * " in wgsl
    assert "(transpose(matrices.light.shadow) * matrices.m44)" in wgsl


@pytest.mark.parametrize(
    ("blob", "product"), [("blends", "row.c * blended,"), ("row_major_blends", "blended * row.c,")]
)
def test_a_blend_reads_each_matrix_once_and_is_multiplied_whole(blob, product):
    first_case = usual_wgsl(blob).split("    case ")[1]
    assert first_case.count("bones_at(") == 4
    assert product in first_case
    assert re.search(r"= palette_at\(.*\) \* row.b.x\s+\+ palette_at", usual_wgsl(blob))


def test_exact_keeps_the_idioms_of_integers():
    assert idioms.idioms_found("integers", EXACT) == found_in("integers")


ROOTS = assemble(
    "vs_2_0; dp3 r0.x, c0, c0; rsq r0.x, r0.x; rcp oPos.x, r0.x; rsq r0.y, c1.x; rcp oPos.yzw, r0.y"
)


def test_model_2_gets_its_square_roots_back():
    assert re.search(r"length\(.*sqrt\(abs\(|sqrt\(abs\(.*length\(", wgsl_of(ROOTS), re.DOTALL)


@pytest.mark.parametrize("number", range(len(FLOAT_IDIOMS + EXACT_IDIOMS)))
def test_some_case_needs_each_row_of_the_table(number):
    pattern, _ = (FLOAT_IDIOMS + EXACT_IDIOMS)[number]
    blobs = ["scalars", "angles", "vectors", "integers", "unoptimized", "widths", "old_widths"]
    blobs += ["bent", ROOTS]
    usual = [usual_wgsl(blob) for blob in blobs]
    index = recovery._ROWS
    whole = list(index)
    for at, rows in enumerate(whole):
        index[at] = vec[recovery._Row]([row for row in rows if row.pattern is not pattern])
    try:
        assert any(wgsl_of(blob) != wgsl for blob, wgsl in zip(blobs, usual, strict=True))
    finally:
        for at, rows in enumerate(whole):
            index[at] = rows


def wgsl_of(blob):
    return translate(blob if isinstance(blob, bytes) else load(f"idioms/{blob}")).wgsl


usual_wgsl = cache(wgsl_of)
