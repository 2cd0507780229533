import numpy as np
import pytest

from dxbc2wgsl import Options
from tests.execution.textures import model
from tests.execution.textures.harness import assert_close, in_quads, in_threads, places
from tests.execution.textures.model import noise, sampler
from tests.support.fixtures import load
from tests.support.texturing import declare

# The size of the top mip, and the count of layers.
SHAPES = {
    "texture1d": ((8,), None),
    "texture1darray": ((8,), 3),
    "texture2d": ((8, 8), None),
    "texture2darray": ((8, 8), 3),
    "texture3d": ((8, 8, 8), None),
}
LAYERS = [-3, -0.4, 0.5, 0.51, 1.5, 1.49, 2.5, 40]  # ties go to even, and the ends clamp
OFFSET = (-8, 7, 3)


def slopes_for(lods, size=8):
    """One texel of that level a pixel, along u to the right."""
    return [[[2.0**lod / size, 0, 0, 0], [0, 0, 0, 0]] for lod in lods]


@pytest.mark.parametrize("dimension", SHAPES)
def test_every_sample_form_with_mips_offsets_and_rounded_layers(backend, dimension):
    size, layers = SHAPES[dimension]
    mips, state = noise(size, 4, layers=layers), sampler(mode="repeat")
    rows = places(16, -1, 2)
    if layers:
        rows[:, len(size)] = LAYERS * 2
    lods = np.arange(16) % 3
    slopes = np.float32(slopes_for(lods))
    operands = np.stack([rows, slopes[:, 0], np.repeat(lods[:, None], 4, 1)], 1)
    forms = [
        "sample{} r3.xyzw, r0.xyzw, t1.xyzw, s0",
        "sample_b{} r3.xyzw, r0.xyzw, t1.xyzw, s0, l(1.0)",
        "sample_l{} r3.xyzw, r0.xyzw, t1.xyzw, s0, r2.x",
        # r1.w is 0. With a literal there, NVIDIA's driver 580 miscompiles this sequence in 3D.
        "sample_d{} r3.xyzw, r0.xyzw, t1.xyzw, s0, r1.wwww, r1.xyzw",
    ]
    suffixes = {"": (0, 0, 0), "_aoffimmi({},{},{})".format(*OFFSET): OFFSET}
    body = "".join(form.format(each) + "\nout r3.xyzw\n" for each in suffixes for form in forms)
    results = in_quads(
        backend, body, operands, slopes, declare(dimension), {"t1": mips, "s0": state}
    )
    expected = [
        [
            model.sample(
                model.layer_of(mips, row[len(size)]) if layers else mips,
                state,
                row,
                lod + bias,
                offset,
            )
            for offset in suffixes.values()
            for bias in (0, 1, 0, 0)
        ]
        for row, lod in zip(rows, lods, strict=True)
    ]
    assert_close(results, expected)


@pytest.mark.parametrize("cubes", [1, 2])
def test_cubes_choose_their_face_and_layer(backend, cubes):
    mips, state = noise((8, 8), 2, layers=6 * cubes), sampler()
    rows = places(24, -0.7, 0.7)
    rows[np.arange(24), np.arange(24) // 2 % 3] = [1, -1] * 12
    rows[:, 3] = [0.5] * 12 + [0.75] * 12
    body = """
        sample_l r1.xyzw, r0.xyzw, t1.xyzw, s0, l(1.0)
        out r1.xyzw
        sample_d r1.xyzw, r0.xyzw, t1.xyzw, s0, l(0.001, 0.0, 0.0, 0.0), l(0.0, 0.0, 0.001, 0.0)
        out r1.xyzw
    """
    declaration = declare("texturecube" if cubes == 1 else "texturecubearray")
    results = in_threads(backend, body, rows, declaration, {"t1": mips, "s0": state})
    expected = []
    for row in rows:
        face, across = model.cube_face(row)
        image = model.layer_of(mips, face + 6 * min(round(float(row[3])), cubes - 1))
        expected.append([model.sample(image, state, across, lod) for lod in (1, 0)])
    assert_close(results, expected)


def test_swizzle_mask_saturation_and_constant_operands(backend):
    mips, state = [4 * mip - 2 for mip in noise((4, 4), layers=4)], sampler("nearest")
    body = """
        mov r1.xyzw, l(9.0, 9.0, 9.0, 9.0)
        sample_l_sat r1.xzw, -|r0.yxzw|, t1.wxxy, s0, l(0.0)
        out r1.xyzw
        sample_l r1.xyzw, l(0.6, 0.3, 2.5, 0.0), t1.xyzw, s0, l(0.0)
        out r1.xyzw
        sample_l r1.xyzw, l(0.6, 0.3, 1e30, 0.0), t1.xyzw, s0, l(0.0)
        out r1.xyzw
    """
    state["address_mode_u"] = state["address_mode_v"] = "repeat"
    results = in_threads(
        backend, body, [[0.4, 0.1, 1, 0]], declare("texture2darray"), {"t1": mips, "s0": state}
    )
    red, green, _, alpha = np.clip(mips[0][0, 2, 3], 0, 1)
    assert_close(results, [[[alpha, 9, red, green], mips[0][2, 1, 2], mips[0][3, 1, 2]]], 0)


@pytest.mark.parametrize("dimension", ["texture1d", "texture2d", "texture2darray"])
def test_comparisons_bind_a_depth_texture(backend, dimension):
    size, layers = SHAPES[dimension]
    mips = noise(size, 2, channels=1, layers=layers, dtype=np.float32)
    state = sampler(mode="repeat", compare="less")
    rows = places(16, -1, 2)
    rows[:, 2], rows[:, 3] = LAYERS * 2, np.linspace(0.101, 0.901, 16)
    body = """
        sample_c r1.x, r0.xyzw, t1.xxxx, s1, r0.w
        sample_c_aoffimmi(1,-2,0) r1.y, r0.xyzw, t1.xxxx, s1, r0.w
        sample_c_lz r1.z, r0.xyzw, t1.xxxx, s1, r0.w
        sample_c_lz_aoffimmi(1,-2,0) r1.w, r0.xyzw, t1.xxxx, s1, r0.w
        out r1.xyzw
    """
    resources = {"t1": mips, "s1": state}
    results = in_quads(backend, body, rows, slopes_for([1]), declare(dimension), resources)
    expected = [
        [
            model.sample(
                model.layer_of(mips, row[2]) if layers else mips, state, row, lod, offset, row[3]
            )[0]
            for lod in (1, 0)
            for offset in ((0, 0), (1, -2))
        ]
        for row in rows
    ]
    assert_close(results[:, 0], expected)


def test_cube_comparisons(backend):
    faces = np.linspace(0.1, 0.9, 12, dtype=np.float32)
    cubes = np.broadcast_to(faces[:, None, None, None], (12, 4, 4, 1))
    directions = [sign * axis for axis in np.eye(3) for sign in (1, -1)]
    rows = [[*direction, layer] for layer in (0, 1) for direction in directions]
    body = """
        sample_c_lz r1.xyzw, r0.xyzw, t1.xxxx, s1, l(0.6)
        out r1.xyzw
        gather4_c r1.xyzw, r0.xyzw, t1.xyzw, s1.x, l(0.3)
        out r1.xyzw
    """
    resources = {"t1": cubes, "s1": sampler(compare="greater")}
    results = in_threads(backend, body, rows, declare("texturecubearray"), resources)
    assert_close(results, [[[depth < 0.6] * 4, [depth < 0.3] * 4] for depth in faces], 0)


@pytest.mark.parametrize("filter", ["nearest", "linear"])
def test_one_texture_is_compared_sampled_loaded_and_measured(backend, filter):
    mips = noise((4, 8), channels=1, dtype=np.float32)
    plain, comparing = sampler(filter, "repeat"), sampler(compare="less-equal")
    rows = places(16, -1, 2)
    body = """
        sample_l r1.xyzw, r0.xyzw, t1.xyzw, s0, l(0.0)
        out r1.xyzw
        sample_c_lz r1.x, r0.xyzw, t1.xxxx, s1, l(0.501)
        ld r1.y, l(5, 2, 0, 0), t1.xxxx
        resinfo r1.zw, l(0), t1.xxxy
        out r1.xyzw
    """
    resources = {"t1": mips, "s0": plain, "s1": comparing}
    results = in_threads(backend, body, rows, declare("texture2d"), resources)
    expected = [
        [
            model.sample(mips, plain, row),
            [model.sample(mips, comparing, row, reference=0.501)[0], mips[0][2, 5, 0], 8, 4],
        ]
        for row in rows
    ]
    assert_close(results, expected)


@pytest.mark.parametrize("option", ["depth_textures", "unfilterable_textures"])
def test_one_sampler_serves_a_filterable_and_an_unfilterable_texture(backend, option):
    color, depth = noise((4, 4)), noise((8, 8), channels=1, dtype=np.float32)
    rows, state = places(16), sampler()
    body = "".join(
        f"sample_l r1.xyzw, r0.xyzw, {name}.xyzw, s0, l(0.0)\nout r1.xyzw\n"
        for name in ("t1", "t2")
    )
    results = in_threads(
        backend,
        body,
        rows,
        declare("texture2d") + declare("texture2d", "t2"),
        {"t1": color, "t2": depth, "s0": state},
        Options(**{option: ["t2"]}),
    )
    assert_close(results, [[model.sample(t, state, row) for t in (color, depth)] for row in rows])


def test_samples_in_a_branch_and_after_a_discard_keep_their_derivatives(backend):
    mips = [np.full((8 >> level, 8 >> level, 4), level + 1, np.float16) for level in range(4)]
    target = backend.draw(
        pixel=load("textures/branches"),
        resources={"levels": mips, "nearest": sampler("nearest")},
        targets={"o0": np.zeros((4, 4, 4), np.float32)},
    )["o0"]
    # Two texels a pixel is level 1, which holds 2. The first column is discarded.
    assert target[..., 0].tolist() == [[0, 2, 2, 2]] * 4
    assert target[..., 1].tolist() == [[0, 2, 2, 2]] * 2 + [[0, 0, 0, 0]] * 2


def test_status_forms_report_everything_mapped(backend):
    mips, depth = noise((8, 8)), noise((8, 8), channels=1, dtype=np.float32)
    state, comparing = sampler(), sampler(compare="less")
    rows = places(4)
    forms = {
        "sample_l_s {}, t1.xyzw, s0, l(0.0)": lambda row: model.sample(mips, state, row),
        "sample_cl_s {}, t1.xyzw, s0, l(0.0)": lambda row: model.sample(mips, state, row),
        "gather4_s {}, t1.xyzw, s0.y": lambda row: model.gather(mips, state, row, 1),
        "gather4_po_s {}, l(1, 2, 0, 0), t1.xyzw, s0.z": lambda row: model.gather(
            mips, state, row, 2, (1, 2)
        ),
        "gather4_c_s {}, t2.xyzw, s1.x, l(0.501)": lambda row: model.gather(
            depth, comparing, row, reference=0.501
        ),
        "gather4_po_c_s {}, l(1, 2, 0, 0), t2.xyzw, s1.x, l(0.501)": lambda row: model.gather(
            depth, comparing, row, 0, (1, 2), 0.501
        ),
        "sample_c_lz_s {}, t2.xxxx, s1, l(0.501)": lambda row: model.sample(
            depth, comparing, row, reference=0.501
        ),
        "sample_c_cl_s {}, t2.xxxx, s1, l(0.501), l(1.0)": lambda row: model.sample(
            depth, comparing, row, reference=0.501
        ),
    }
    check = "\nout r1.xyzw\ncheck_access_fully_mapped r2.x, r2.y\nitof r2.x, r2.x\nout r2.xxxx\n"
    results = in_quads(
        backend,
        "".join(form.format("r1.xyzw, r2.y, r0.xyzw") + check for form in forms),
        rows,
        slopes_for([0]),
        declare("texture2d") + declare("texture2d", "t2"),
        {"t1": mips, "t2": depth, "s0": state, "s1": comparing},
    )
    assert_close(results[:, ::2], [[each(row) for each in forms.values()] for row in rows])
    assert (results[:, 1::2] == -1).all()


@pytest.mark.parametrize("bias", [0, 1])
def test_lod_clamp_raises_the_level(backend, bias):
    mips, state = noise((8, 8), 4), sampler(lod_bias=bias)
    lods, clamps = np.divmod(np.arange(12), 4)
    rows, slopes = places(12), np.float32(slopes_for(lods))
    rows[:, 3] = clamps
    body = """
        sample_cl_s r2.xyzw, null, r0.xyzw, t1.xyzw, s0, r0.w
        out r2.xyzw
        sample_b_cl_s r2.xyzw, null, r0.xyzw, t1.xyzw, s0, l(-1.0), r0.w
        out r2.xyzw
        sample_d_cl_s r2.xyzw, null, r0.xyzw, t1.xyzw, s0, r1.xyzw, r1.wwww, r0.w
        out r2.xyzw
    """
    operands = np.stack([rows, slopes[:, 0]], 1)
    resources = {"t1": mips, "s0": state}
    results = in_quads(backend, body, operands, slopes, declare("texture2d"), resources)
    expected = [
        [model.sample(mips, state, row, lod + extra, clamp=row[3]) for extra in (0, -1, 0)]
        for row, lod in zip(rows, lods, strict=True)
    ]
    assert_close(results, expected)


def test_clamp_and_status_forms_as_compiled(backend):
    mips = [np.full((8 >> level, 8 >> level, 4), level + 1, np.float16) for level in range(4)]
    target = backend.draw(
        pixel=load("textures/tiled"),
        resources={"picture": mips, "nearest": sampler("nearest")},
        targets={"o0": np.zeros((2, 4, 4), np.float32)},
    )["o0"]
    assert target.tolist() == [[[x + 1, 2, 3, 1] for x in range(4)]] * 2
