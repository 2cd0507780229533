import pytest

from dxbc2wgsl import UnsupportedError
from dxbc2wgsl.options import Options
from tests.support.rewriting import lines, rewritten


def ranges(textures, samplers="0:1"):
    return f"""
        dcl_resource_texture2d (float,float,float,float) T0[{textures}], space=2
        dcl_sampler S0[{samplers}], mode_default, space=0
    """


def sample(texture, sampler):
    return f"sample r0.x, r1.xyxx, T0[{texture}].xyzw, S0[{sampler}]"


def opcodes(body, **options):
    return [line.split()[0] for line in rewritten(body, Options(**options), "ps_5_1")]


def test_a_texture_and_a_sampler_with_one_index_share_their_cases():
    body = ranges("4:6") + sample("r0.x + 4", "r0.x + 0")
    assert rewritten(body, model="ps_5_1") == lines(
        f"""
        switch r0.x
          case l(0); {sample(4, 0)}; break
          case l(1); {sample(5, 1)}; break
          default; mov r0.x, l(0); break
        endswitch
        """
    )


def test_two_indices_still_need_only_one_switch():
    names = opcodes(ranges("4:6") + sample("r0.x + 4", "r0.y + 0"))
    assert (names.count("switch"), names.count("sample")) == (1, 6)


def test_derivatives_are_taken_ahead_of_a_switch_on_a_nonuniform_index():
    body = ranges("0:1") + "sample r0.x, r1.xyxx, T0[r0.x + 0].xyzw { nonuniform }, S0[0]"
    assert opcodes(body)[:5] == ["deriv_rtx", "deriv_rty", "switch", "case", "sample_d"]


def test_what_has_no_gradient_form_is_not_put_in_a_branch():
    names = opcodes(ranges("0:2") + "lod r0.x, r1.xyxx, T0[r0.x + 0].xyzw { nonuniform }, S0[0]")
    assert names.count("lod") == 3
    assert "switch" not in names


@pytest.mark.parametrize(("extent", "count"), [("4:*", 3), ("4:5000", 3), ("4:5", 2)])
def test_array_sizes_bounds_a_range(extent, count):
    body = ranges(extent) + sample("r0.x + 4", 0)
    assert opcodes(body, array_sizes={"t4.space2": 3}).count("sample") == count


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (ranges("4:*") + sample("r0.x + 4", 0), "unbounded-array"),
        (ranges("4:4000000000") + sample("r0.x + 4", 0), "limit-exceeded"),
        (ranges("0:99", "0:15") + sample("r0.x + 0", "r0.y + 0"), "limit-exceeded"),
    ],
)
def test_too_many_choices_are_refused_with_the_way_out(body, code):
    with pytest.raises(UnsupportedError, match="array_sizes") as caught:
        opcodes(body)
    assert caught.value.code == code
    assert caught.value.disassembly.startswith("sample")


def test_an_expansion_past_the_limit_on_instructions_is_refused():
    with pytest.raises(UnsupportedError, match="after arrays are expanded"):
        opcodes(ranges("0:999") + (sample("r0.x + 0", 0) + ";") * 400)
