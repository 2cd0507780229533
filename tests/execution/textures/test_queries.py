import numpy as np
import pytest

from dxbc2wgsl import Options, SamplerState
from tests.execution.textures.harness import assert_close, in_quads, in_threads
from tests.execution.textures.model import noise, sampler
from tests.support.assembler import assemble
from tests.support.texturing import declare

# The top mip, the count of layers, and what resinfo gives after the size.
SHAPES = {
    "texture1d": ((12,), None, []),
    "texture1darray": ((12,), 3, [3]),
    "texture2d": ((2, 12), None, []),
    "texture2darray": ((2, 12), 3, [3]),
    "texture3d": ((5, 2, 12), None, []),
    "texturecube": ((4, 4), 6, []),
    "texturecubearray": ((4, 4), 12, [2]),
}
PATTERN = np.array([(-2, -6), (6, -2), (-6, 2), (2, 6)]) / 16


@pytest.mark.parametrize("dimension", SHAPES)
def test_resinfo_in_each_type_and_past_the_last_level(backend, dimension):
    size, layers, after = SHAPES[dimension]
    levels = [0, 1, 2, 3, 32, 0xFFFFFFFF]
    body = """
        resinfo r1.xyzw, r0.x, t1.xyzw
        out r1.xyzw
        resinfo_rcpFloat r1.xyzw, r0.x, t1.xyzw
        out r1.xyzw
        resinfo_uint r1.xyzw, r0.x, t1.wzyx
        utof r1.xyzw, r1.wzyx
        out r1.xyzw
        resinfo r1.xyzw, l(0), t1.xyzw
        out r1.xyzw
    """
    rows = [[level] * 4 for level in levels]
    resources = {"t1": noise(size, 3, layers=layers)}
    results = in_threads(backend, body, rows, declare(dimension), resources)

    def info(level, convert=float):
        exists = level < 3
        extents = [convert(max(extent >> level, 1) * exists) for extent in size[::-1]]
        return [*extents, *(count * exists for count in after), 0, 0][:3] + [3]

    def reciprocal(extent):
        return 1 / extent if extent else np.inf

    expected = [[info(level), info(level, reciprocal), info(level), info(0)] for level in levels]
    assert_close(results, expected, 1e-7)


@pytest.mark.parametrize("channels", [4, 1], ids=["storage-texture", "buffer-texture"])
def test_resinfo_of_a_uav_has_one_level(backend, channels):
    body = """
        resinfo r1.xyzw, r0.x, u1.xyzw
        out r1.xyzw
        resinfo r1.xyzw, r0.x, u2.xyzw
        out r1.xyzw
    """
    texels = np.zeros((3, 2, 5, channels), np.float16)
    results = in_threads(
        backend,
        body,
        [[0] * 4, [1] * 4],
        declare("texture2darray", "u1") + declare("texture3d", "u2"),
        {"u1": texels, "u2": texels},
        Options(features=()),
    )
    assert results.tolist() == [[[5, 2, 3, 1]] * 2, [[0, 0, 0, 1]] * 2]


def test_sampleinfo_and_samplepos_of_a_texture(backend):
    body = """
        samplepos r1.xyzw, t1.xyzw, r0.x
        out r1.xyzw
        sampleinfo r1.xy, t1.xyzw
        sampleinfo_uint r1.zw, t1.xxzx
        utof r1.zw, r1.zzzw
        out r1.xyzw
    """
    rows = [[index] * 4 for index in (0, 1, 2, 3, 4, -1)]
    resources = {"t1": noise((2, 2, 4))[0]}
    results = in_threads(backend, body, rows, declare("texture2dms(0)"), resources)
    positions = [*PATTERN, (0, 0), (0, 0)]
    assert_close(results, [[[*each, 0, 0], [4, 0, 0, 4]] for each in positions], 0)


@pytest.mark.parametrize("count", [1, 4])
def test_sampleinfo_and_samplepos_of_the_rasterizer(backend, count):
    pixel = assemble("""
        ps_5_0
        dcl_input_ps_siv linear noperspective v0.x, position
        dcl_output o0.xyzw
        dcl_temps 1
        ftou r0.x, v0.x
        samplepos o0.xy, rasterizer.xyxx, r0.x
        sampleinfo o0.zw, rasterizer.xxxy
        ret
    """)
    shape = (1, 5, 4, 4) if count == 4 else (1, 5, 4)
    target = backend.draw(
        pixel=pixel,
        targets={"o0": np.zeros(shape, np.float16)},
        options=Options(sample_count=count),
    )["o0"]
    positions = [*PATTERN, (0, 0)] if count == 4 else [(0, 0)] * 5
    assert_close(target.reshape(5, -1, 4)[:, 0], [[*each, count, 0] for each in positions], 0)


@pytest.mark.parametrize(
    "dimension, bias", [("texture1d", 0), ("texture2darray", 0), ("texture3d", -0.75)]
)
def test_lod_follows_the_longer_derivative(backend, dimension, bias):
    size, layers, _ = SHAPES[dimension]
    slopes = np.float32(
        [
            [[scale, 0, 0, 0], [0, scale * stretch, scale * stretch, 0]]
            for scale in (1 / 64, 1 / 8, 0.3, 4)
            for stretch in (0, 1, 16)
        ]
    )
    results = in_quads(
        backend,
        "lod r1.xyzw, r0.xyzw, t1.xyzw, s0\nout r1.xyzw",
        np.zeros((len(slopes), 4)),
        slopes,
        declare(dimension),
        {"t1": noise(size, 3, layers=layers), "s0": sampler(mips="linear")},
        Options(samplers={"s0": SamplerState(lod_bias=bias)}),
    )
    lods = bias + np.log2(np.linalg.norm(slopes[..., : len(size)] * size[::-1], axis=2).max(1))
    assert_close(results[:, 0], [[np.clip(lod, 0, 2), lod, 0, 0] for lod in lods], 1e-4)


def test_lod_of_a_cube_is_measured_on_its_face(backend):
    rows = [[2, 0, 0, 0], [0, -1, 0, 0], [0.5, 0, 1, 0]]
    slopes = [[[0, 2, 0, 0], [0, 0, 1, 0]], [[0, 0, 0.25, 0], [0] * 4], [[0, 0, 0.5, 0], [0] * 4]]
    results = in_quads(
        backend,
        "lod r1.xyzw, r0.xyzw, t1.yxzw, s0\nout r1.xyzw",
        rows,
        slopes,
        declare("texturecube"),
        {"t1": noise((16, 16), 3, layers=6), "s0": sampler(mips="linear")},
    )
    # 16 texels span two units at distance 1. The last moves only along its major axis.
    assert_close(results[:, 0, :2], [[3, 2], [1, 1], [1, 1]], 1e-4)
