import itertools

import numpy as np
import pytest

from dxbc2wgsl import Options
from tests.execution.textures.harness import assert_close, in_threads
from tests.execution.textures.model import complete, noise
from tests.support.texturing import declare

SHAPES = {
    "texture1d": ((4,), None),
    "texture1darray": ((4,), 2),
    "texture2d": ((2, 4), None),
    "texture2darray": ((2, 4), 2),
    "texture3d": ((2, 2, 4), None),
}
ADDRESSES = list(itertools.product((-1, 0, 1, 3, 4), (0, 1, 2), (0, 1, 2, -1), (0, 1, 2, -1)))


def fetch(mips, address, level):
    """`address` ends with the layer, if any."""
    place = address[: mips[0].ndim - 1][::-1]
    if 0 <= level < len(mips):
        mip = mips[level]
        if all(0 <= index < size for index, size in zip(place, mip.shape, strict=False)):
            return complete(mip[tuple(place)])
    return complete([0] * mips[0].shape[-1])


@pytest.mark.parametrize(
    "dimension, reading, dtype, channels",
    [
        ("texture1d", "float", np.float32, 4),
        ("texture1darray", "uint", np.uint32, 1),
        ("texture2d", "float", np.float16, 2),
        ("texture2darray", "sint", np.int32, 2),
        ("texture3d", "uint", np.uint32, 4),
    ],
)
@pytest.mark.parametrize("host_sizes", [False, True])
def test_loads_out_of_range_give_zero_and_the_default_alpha(
    backend, dimension, reading, dtype, channels, host_sizes
):
    size, layers = SHAPES[dimension]
    mips = noise(size, 2, channels, layers, dtype)
    body = """
        ld r1.xyzw, r0.xyzw, t1.xyzw
        out r1.xyzw
        ld_aoffimmi(-1,1,1) r1.xyzw, r0.xyzw, t1.xyzw
        out r1.xyzw
        mov r0.w, l(0)
        ld_s r1.xyzw, r2.x, r0.xyzw, t1.xyzw
        and r1.xyzw, r1.xyzw, r2.xxxx
        out r1.xyzw
    """
    declaration = declare(dimension, reading=reading)
    options = Options(host_texture_sizes=host_sizes)
    results = in_threads(backend, body, ADDRESSES, declaration, {"t1": mips}, options)
    offset = [*(-1, 1, 1)[: len(size)], 0, 0, 0][:4]  # never along the layers
    expected = [
        [fetch(mips, row, row[3]), fetch(mips, np.add(row, offset), row[3]), fetch(mips, row, 0)]
        for row in ADDRESSES
    ]
    assert_close(results if reading == "float" else results.view(dtype), expected, 0)


def test_unguarded_loads_in_range(backend):
    mips = noise((2, 4), 2, layers=2)
    rows = [(3, 1, 0, 0), (1, 0, 1, 1)]
    body = (
        "ld r1.xyzw, r0.xyzw, t1.xyzw\nout r1.xyzw\nld r1.xyzw, l(2, 1, 1, 0), t1.xyzw\nout r1.xyzw"
    )
    options = Options(guards=False)
    results = in_threads(backend, body, rows, declare("texture2darray"), {"t1": mips}, options)
    assert_close(results, [[fetch(mips, row, row[3]), mips[0][1, 1, 2]] for row in rows], 0)


@pytest.mark.parametrize("layers", [None, 3])
def test_multisampled_loads_and_arrays_of_them(backend, layers):
    texture = noise((2, 3, 4), channels=2, layers=layers)[0]
    rows = list(itertools.product((-1, 0, 2, 3), (0, 1, 2), (0, 1, 2, 3), range(4)))
    body = """
        ldms r1.xyzw, r0.xyzw, t1.xyzw, r0.w
        out r1.xyzw
        ldms_s_aoffimmi(1,-1,0) r1.xyzw, r2.x, r0.xyzw, t1.xyzw, l(2)
        and r1.xyzw, r1.xyzw, r2.xxxx
        out r1.xyzw
        resinfo r1.xyzw, l(0), t1.xyzw
        out r1.xyzw
    """
    declaration = declare("texture2dmsarray(4)" if layers else "texture2dms(0)")
    results = in_threads(backend, body, rows, declaration, {"t1": texture})
    expected = [
        [
            fetch([texture[..., sample, :]], (x, y, layer), 0),
            fetch([texture[..., 2, :]], (x + 1, y - 1, layer), 0),
            [3, 2, layers or 0, 1],
        ]
        for x, y, layer, sample in rows
    ]
    assert_close(results, expected, 0)
