"""lavapipe runs a whole quad through every branch, so its results cannot show these moves."""

import pytest

from dxbc2wgsl import Options
from tests.support.ir import PIXEL, build, values
from tests.support.texturing import codes, declare

HEADER = PIXEL + declare("texture2d", "t0")
HEADER += "dcl_sampler s0, mode_default; dcl_sampler s1, mode_comparison"
HEADER += "; dcl_input_ps_siv linear noperspective v2.xyzw, position"
HEADER += "; dcl_input_ps_sgv constant v3.x, is_front_face"
SAMPLE = "sample o0.xyzw, v0.xyxx, t0.xyzw, s0"
COMPUTED = "mul r0.xy, v0.xyxx, v0.zwzz"


def built(body, options=None):
    return build(body, "dce", HEADER, options)


def blocks_of(entry, name):
    return [value.block for value in values(entry, name)]


@pytest.mark.parametrize(
    ("body", "block"),
    [
        (f"if_nz v0.w; {SAMPLE}; endif", 0),
        (f"retc_nz v2.x; {SAMPLE}", 0),
        (f"if_nz v0.w; if_nz cb0[0].x; {SAMPLE}; endif; endif", 0),
        (f"loop; {SAMPLE}; breakc_nz v0.w; endloop", 0),
        (f"switch v0.w; case l(1); break; default; {SAMPLE}; break; endswitch", 0),
        (f"if_nz v0.w; mov r0.x, l(1); endif; if_nz r0.x; {SAMPLE}; endif", 2),
        (f"if_nz cb0[0].x; if_nz v0.w; {SAMPLE}; endif; endif", 1),
        (f"if_nz cb0[0].x; discard_nz v1.y; else; if_nz v0.w; {SAMPLE}; endif; endif", 2),
    ],
    ids=["if", "return", "nested", "loop", "switch", "phi", "in a uniform if", "in its else"],
)
def test_a_sample_moves_to_the_last_block_with_a_whole_quad(body, block):
    assert blocks_of(built(body), "sample") == [block]


@pytest.mark.parametrize(
    "body",
    [
        f"if_nz cb0[0].x; {SAMPLE}; endif",
        f"if_nz v1.x; {SAMPLE}; endif",
        f"if_nz v3.x; {SAMPLE}; endif",
        f"{COMPUTED}; if_nz v0.w; sample o0.xyzw, r0.xyxx, t0.xyzw, s0; endif",
    ],
    ids=["constant", "flat input", "front face", "computed coordinates"],
)
def test_any_other_sample_stays_in_its_branch(body):
    assert blocks_of(built(body), "sample") == [1]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("operand", ["-|v0.xyxx|", "v2.wwww"])
def test_a_derivative_moves_with_its_modifiers(operand, exact):
    entry = built(f"if_nz v0.w; deriv_rty_fine o0.xy, {operand}; endif", Options(exact=exact))
    assert blocks_of(entry, "ddy_fine") == [0]


def test_a_sample_whose_bias_is_computed_in_the_branch_is_given_gradients():
    entry = built(f"if_nz v0.w; {COMPUTED}; sample_b o0.xyzw, v0.xyxx, t0.xyzw, s0, r0.x; endif")
    assert blocks_of(entry, "ddx_coarse") == blocks_of(entry, "ddy_coarse") == [0]
    assert blocks_of(entry, "sample_gradient") == [1]


@pytest.mark.parametrize(
    ("reference", "block", "warnings"), [("v0.z", 0, []), ("r0.x", 1, ["approximate-sampling"])]
)
def test_a_comparison_moves_or_warns(reference, block, warnings):
    compare = f"sample_c o0.x, v0.xyxx, t0.xxxx, s1, {reference}"
    entry = built(f"if_nz v0.w; {COMPUTED}; {compare}; endif")
    assert blocks_of(entry, "compare") == [block]
    assert codes(entry.diagnostics.warnings) == ["guessed-format", *warnings]
