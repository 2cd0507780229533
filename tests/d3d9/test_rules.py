"""What Direct3D 9 computes. Each value is from Microsoft's page for the instruction, or from the
test in Wine's dlls/d3d9/tests/visual.c that is named, which records what hardware does."""

import numpy as np
import pytest
from pytest import approx

import dxbc2wgsl
from tests.d3d9.assembler import assemble
from tests.d3d9.drawing import PASSING, SHOWING, UNDRAWN, draw, pixel, texels, vertex

LARGEST = float(np.finfo(np.float32).max)
RED, GREEN = [1, 0, 0, 1], [0, 1, 0, 1]
SAMPLING = "ps_2_0; dcl t0; dcl_2d s0; texld r0, t0, s0; mov oC0, r0"
COLORED = "ps_2_0; dcl v0; mov oC0, v0"


@pytest.mark.parametrize(
    ("body", "constants", "expected"),
    [
        ("rcp r0, c0.x; mul oT0, r0, c0", [[0, 0, 1, -1]], [0, 0, LARGEST, -LARGEST]),
        ("rsq oT0.x, c0.x; rsq oT0.y, c0.y", [[-4, 0, 0, 0]], [0.5, LARGEST, 0, 0]),
        ("log oT0.x, c0.x; log oT0.y, c0.y", [[-8, 0, 0, 0]], [3, -LARGEST, 0, 0]),
        ("exp oT0, c0.x", [[200, 0, 0, 0]], [LARGEST] * 4),
        ("rsq r0, c0.x; rcp oT0, r0.x", [[-9, 0, 0, 0]], [3] * 4),
        # fp_special_test has pow(0, 0) and the nrm of 0.
        ("pow oT0.x, c0.x, c0.x; pow oT0.y, c0.y, c0.z", [[0, -2, 3, 0]], [1, 8, 0, 0]),
        ("pow oT0, c0.x, c0.z", [[0, -2, 3, 0]], [0] * 4),
        ("nrm oT0, c0", [[0, 0, 0, 0]], [0] * 4),
        ("nrm oT0, c0", [[0, 3, 4, 10]], [0, 0.6, 0.8, 2]),
        ("lit oT0, c0", [[0.5, 1.01, 0, 1000]], [1, 0.5, 1.01**127.9961, 1]),
        ("lit oT0, c0", [[0.5, 0.99, 0, -1000]], [1, 0.5, 0.99**-127.9961, 1]),
        ("lit oT0, c0", [[-0.5, 2, 0, 2]], [1, 0, 0, 1]),
        ("dst oT0, c0, c1", [[9, 2, 3, 9], [9, 4, 9, 5]], [1, 8, 3, 5]),
        ("sincos r0.xy, c0.x, c1, c2; mov oT0, r0", [[np.pi / 6] * 4], [0.75**0.5, 0.5, 0, 0]),
        ("sgn oT0, c0, r1, r2", [[-3, 0, 2, 0]], [-1, 0, 1, 0]),
        ("slt oT0.xy, c0, c0.y; sge oT0.zw, c0, c0.z", [[1, 2, 3, 0]], [1, 0, 1, 0]),
        ("crs oT0.xyz, c0, c1", [[1, 2, 3, 0], [4, 5, 6, 0]], [-3, 6, -3, 0]),
        ("m3x2 oT0.xy, c0, c1", [[1, 2, 3, 9], [1, 1, 1, 9], [0, 0, 2, 9]], [6, 6, 0, 0]),
        ("mov r0, c1; lrp oT0, c0, r0, c2", [[0, 1, 0.5, 2], [4] * 4, [2] * 4], [2, 4, 3, 6]),
    ],
)
def test_arithmetic(body, constants, expected):
    assert vertex(body, {"c": constants}) == approx(expected, rel=1e-3, abs=1e-4)


def test_expp_has_four_parts_only_in_model_1():
    given = {"c": [[2.5] * 4]}
    assert vertex("expp oT0, c0.x", given, "vs_1_1") == approx([4, 0.5, 2**2.5, 1], rel=1e-4)
    assert vertex("expp oT0, c0.x", given) == approx([2**2.5] * 4, rel=1e-4)


@pytest.mark.parametrize(
    ("address", "floored", "rounded"), [(-2.4, -3, -2), (-1.6, -2, -2), (1.6, 1, 2), (2.4, 2, 2)]
)
def test_an_address_is_floored_in_model_1_and_rounded_later(address, floored, rounded):
    """test_mova"""
    given = {"c": [[address] * 4, *([at] * 4 for at in range(-3, 4))]}
    assert vertex("mov a0.x, c0.x; mov oT0, c4[a0.x]", given, "vs_1_1")[0] == floored
    assert vertex("mova a0.y, c0.x; mov oT0, c4[a0.y]", given)[0] == rounded


@pytest.mark.parametrize(("index", "found"), [(1, 9), (2, 20), (3, 9), (5, 50), (6, 60), (300, 0)])
def test_a_definition_wins_under_a_relative_address(index, found):
    defined = "; ".join(f"def c{at}{f', {10 * at}' * 4}" for at in (2, 4, 5, 6))
    given = {"c": [[index] * 4, *[[9] * 4] * 8]}
    assert vertex(f"{defined}; mova a0.x, c0.x; mov oT0, c0[a0.x]", given)[0] == found


def test_an_inner_loop_restores_the_counter_and_a_step_may_be_negative():
    body = """defi i1, 2, 1, -1, 0; loop aL, i0; loop aL, i1; add r0.y, r0, c0[aL]; endloop;
        add r0.x, r0, c0[aL]; endloop; mov oT0, r0"""
    given = {"c": [[10**at] * 4 for at in range(5)], "i": np.int32([[2, 2, 2, 0]])}
    assert vertex(body, given)[:2] == [10100, 22]


def test_subroutines_share_every_register():
    body = """mov r0, c0; call l0; callnz l1, b0; callnz l1, !b1; callnz l1, b1; ret;
        label l0; add r0, r0, r0; ret; label l1; add r0, r0, c0; mov oT0, r0; ret"""
    assert vertex(body, {"c": [[1, 2, 3, 4]], "b": np.uint32([1, 0])}) == [4, 8, 12, 16]


def test_a_predicate_masks_each_lane_and_partial_precision_changes_nothing():
    text = """ps_2_x; mov r0, c0; setp_gt p0, r0, c1; (p0) add_pp r0, r0, c2;
        (!p0.y) mov r0.w, c2; mov oC0, r0"""
    given = {"c": [[1, 0, 1, 0], [0.5] * 4, [4096.25] * 4]}
    assert pixel(text, given) == [4097.25, 0, 4097.25, 4096.25]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("mov r0, c0", [1, -1, 0.5, 0.25]),  # constant_clamp_ps_test
        ("add_d2_sat r0, c0, c0", [1, 0, 0.5, 0.25]),
        ("mov r0, c0; mov r0.rgb, r0.a; +mov r0.a, r0.b", [0.25, 0.25, 0.25, 0.5]),
        ("mov r0, c0; cnd r0, r0.a, c0, 1-c0", [0, 2, 0.5, 0.75]),
        ("mov r0, c0; mov r0.a, c0; +cnd r0.rgb, r0.a, c0, c1", [1, -1, 0.5, 0.25]),  # cnd_test
        ("mad_x2 r0, c0_bias, -c0_bx2, c1", [-1, -9, 0, -0.25]),
        ("texcoord t0; mov r0, t0", [1, 0, 0.5, 1]),
    ],
)
def test_ps_1_1(body, expected):
    given = {"c": [[1.25, -3, 0.5, 0.25]]}
    assert pixel(f"ps_1_1; {body}", given, TEXCOORD0=[2, -1, 0.5, 0.25]) == expected


def test_a_bump_map_moves_the_coordinates_by_its_matrix():
    given = {"t0": texels([0, 1, 0.5, 0]), "t1": texels(RED, GREEN)}
    given["bump"] = np.float32([[0] * 6, [0, 0, 0.75, 0, 2, 1]])
    assert pixel("ps_1_1; tex t0; texbeml t1, t0; mov r0, t1", given) == [0, 2, 0, 2]


def test_ps_1_x_takes_a_textures_shape_from_what_is_bound_or_from_an_option():
    text, cube = "ps_1_1; tex t0; mov r0, t0", np.arange(24, dtype=np.float32).reshape(6, 1, 1, 4)
    assert pixel(text, {"t0": cube}, TEXCOORD0=[0, 1, 0, 0]) == [8, 9, 10, 11]
    shader = dxbc2wgsl.translate(assemble(text), dxbc2wgsl.Options(texture_shapes={"t0": "3d"}))
    assert "texture_3d" in shader.wgsl


def test_projection_is_an_instruction_from_ps_1_4_on_and_state_before():
    given, at = {"t0": texels(RED, GREEN)}, {"TEXCOORD0": [0.75, 0, 0, 3]}
    plain = "ps_1_3; tex t0; mov r0, t0"
    assert pixel(plain, given, **at) == GREEN
    assert pixel(plain, given, options={"projected_textures": ["t0"]}, **at) == RED
    assert pixel("ps_1_4; texld r0, t0_dw.xyw", given, **at) == RED
    assert pixel(SAMPLING.replace("texld", "texldp"), given, **at) == RED


@pytest.mark.parametrize(
    ("text", "is_killed"),
    [("ps_1_1; texkill t0; mov r0, c0", False), ("ps_2_0; dcl t0; texkill t0; mov oC0, c0", True)],
)
def test_texkill_tests_w_from_model_2_on(text, is_killed):
    """texkill_test"""
    assert (pixel(text, TEXCOORD0=[1, 1, 1, -1]) == UNDRAWN) == is_killed


def test_two_usages_may_share_a_register_on_either_side():
    first = """vs_3_0; dcl_position v0; dcl_position o3; dcl_texcoord5 o0.xy; dcl_fog2 o0.zw;
        dcl_color o1; mov o3, v0; mov o0, c0; mov o1, c1"""
    second = "ps_3_0; dcl_color v0.xy; dcl_fog2 v0.zw; dcl_texcoord5 v1.xy; mad oC0, v1.y, c1, v0"
    assert draw(first, second, {"c": [[1, 2, 3, 4], [5, 6, 7, 8]]}) == [15, 18, 17, 20]
    ports = [dxbc2wgsl.translate(assemble(each)).reflection for each in (first, second)]
    places = [
        {(e.semantic, e.location) for e in side} for side in (ports[0].outputs, ports[1].inputs)
    ]
    assert places[0] == places[1]


def test_an_unwritten_input_links_and_reads_zero():
    """test_uninitialized_varyings: such a pair draws, and Microsoft's own rasterizer gives 0."""
    assert pixel("ps_2_0; dcl t7; add oC0, t7, c0", {"c": [[1, 2, 3, 4]]}) == [1, 2, 3, 4]


def test_colours_are_clamped_below_model_3():
    assert pixel(COLORED, COLOR0=[2, -1, 0.5, 1]) == [1, 0, 0.5, 1]


def test_the_position_is_whole_and_clockwise_is_positive():
    first = "vs_3_0; dcl_position v0; dcl_position o0; mov o0, v0"
    second = "ps_3_0; dcl vPos.xy; dcl vFace; mov r0, vFace; mov r0.xy, vPos; mov oC0, r0"
    assert draw(first, second, size=2)[1, 0].tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("usage", "data", "expected"),
    [
        ("blendindices", np.uint8([1, 2, 3, 200]), [1, 2, 3, 200]),  # D3DDECLTYPE_UBYTE4
        ("normal", np.int32([-5, 7]), [-5, 7, 0, 1]),
        ("color", np.uint8([255, 0, 51, 255]), [1, 0, 0.2, 1]),  # D3DDECLTYPE_UBYTE4N
    ],
)
def test_attributes_are_floats(usage, data, expected):
    assert vertex(f"dcl_{usage} v1; mov oT0, v1", **{f"{usage.upper()}0": data}) == approx(expected)


def test_a_d3dcolor_has_blue_in_its_first_byte():
    blobs = assemble("vs_1_1; mov oPos, v0; mov oT0, v5"), assemble(SHOWING)
    vertices = {"POSITION0": np.float32([[-1, -1], [-1, 3], [3, -1]])}
    vertices["COLOR0"] = np.uint32([[0xFF330000]] * 3).view(np.uint8)
    targets, formats = {"o0": np.zeros((1, 1, 4), np.float32)}, {"COLOR0": "unorm8x4-bgra"}
    drawn = dxbc2wgsl.gpu.draw(*blobs, {}, vertices, 3, targets, vertex_formats=formats)
    assert drawn["o0"][0, 0].tolist() == approx([0.2, 0, 0, 1])


def test_the_half_pixel_option_samples_where_direct3d_9_did():
    """As in Microsoft's "Directly Mapping Texels to Pixels", the first pixel is at the corner."""
    uv = np.float32([[0, 1], [0, -1], [2, 1]])
    drawn = [
        draw(PASSING, SHOWING, size=4, w=2, TEXCOORD0=uv, options={"half_pixel": e})
        for e in (False, True)
    ]
    assert [each[1, 1, :2].tolist() for each in drawn] == [approx([0.375] * 2), approx([0.25] * 2)]


@pytest.mark.parametrize(
    ("opcode", "z", "lit"), [("texld", 0.25, 1), ("texld", 0.75, 0), ("texldp", 0.75, 1)]
)
def test_a_depth_texture_is_compared_with_z(opcode, z, lit):
    """shadow_test"""
    text, options = SAMPLING.replace("texld", opcode), {"depth_textures": ["t0"]}
    given = {"t0": texels([0.5])}
    assert pixel(text, given, TEXCOORD0=[0, 0, z, 2], options=options) == [lit] * 4


def test_missing_green_and_blue_read_1_and_an_unbound_sampler_opaque_black():
    """float_texture_test, g16r16_texture_test and unbound_sampler_test"""
    assert pixel(SAMPLING, {"t0": texels([0])}) == [0, 1, 1, 1]
    assert pixel(SAMPLING, {"t0": texels([0.75, 0.25])}) == [0.75, 0.25, 1, 1]
    assert pixel(SAMPLING) == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("comparison", "passes"),
    {
        "never": "---",
        "less": "x--",
        "equal": "-x-",
        "less-equal": "xx-",
        "greater": "--x",
        "not-equal": "x-x",
        "greater-equal": "-xx",
        "always": "xxx",
    }.items(),
)
def test_the_alpha_test(comparison, passes):
    """alphatest_test"""
    options = [{"alpha_test": (comparison, reference)} for reference in (0x90, 0x80, 0x70)]
    drawn = [pixel(COLORED, COLOR0=[0, 1, 0, 0x80 / 255], options=each) for each in options]
    assert "".join("-" if each == UNDRAWN else "x" for each in drawn) == passes


FOG = {"D3DRS_FOGCOLOR": [0, 1, 0], "D3DRS_FOGSTART": 0.1, "D3DRS_FOGEND": 0.9}


@pytest.mark.parametrize(
    ("mode", "z", "w", "red"),
    [
        ("linear", 0.3, 1, 0xBF),
        ("linear", 0.9, 0.3, 0xBF),
        ("exp", 0.3, 1, 0xBD),
        ("exp2", 0.3, 1, 0xE9),
        ("vertex", 0.3, 1, 0),
    ],
)
def test_fog(mode, z, w, red):
    """fog_with_shader_test, where a shader that writes no oFog is all fog; test_table_fog_zw"""
    drawn = pixel(COLORED, FOG, z=z, w=w, COLOR0=RED, options={"fog": mode})
    assert drawn == approx([red / 255, 1 - red / 255, 0, 1], abs=1 / 255)


def test_fog_comes_from_ofog_and_never_follows_model_3():
    given, options = FOG | {"c": [[0.75] * 4]}, {"fog": "vertex"}
    drawn = draw(f"{PASSING}; mov oFog, c0.x", COLORED, given, COLOR0=RED, options=options)
    assert drawn == [0.75, 0.25, 0, 1]
    assert pixel("ps_3_0; mov oC0, c0", given, options=options) == [0.75] * 4


def test_a_point_size_is_dropped_with_a_warning():
    shader = dxbc2wgsl.translate(assemble("vs_1_1; mov oPos, v0; mov oPts, c0.x"))
    assert [each.code for each in shader.warnings] == ["point-size-dropped"]
    assert shader.reflection.outputs == ()
