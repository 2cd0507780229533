import numpy as np
import pytest

from tests.execution.textures import model
from tests.execution.textures.harness import assert_close, in_threads, places
from tests.execution.textures.model import noise, sampler
from tests.support.kernels import words
from tests.support.texturing import declare


@pytest.mark.parametrize(
    "reading, dtype", [("float", np.float16), ("uint", np.uint32), ("sint", np.int32)]
)
def test_gather_takes_the_channel_that_the_sampler_selects(backend, reading, dtype):
    mips, state = noise((4, 8), 2, layers=2, dtype=dtype), sampler(mode="mirror-repeat")
    rows = places(16, -1, 2)
    body = "".join(f"gather4 r1.xyzw, r0.xyzw, t1.xyzw, s0.{c}\nout r1.xyzw\n" for c in "xyzw")
    body += "gather4_aoffimmi(-8,7,0) r1.xyzw, r0.xyzw, t1.wzyx, s0.y\nout r1.xyzw"
    declaration = declare("texture2darray", reading=reading)
    results = in_threads(backend, body, rows, declaration, {"t1": mips, "s0": state})
    expected = []
    for row in rows:
        image = model.layer_of(mips, row[2])
        moved = model.gather(image, state, row, 1, (-8, 7))[::-1]
        expected.append([*(model.gather(image, state, row, c) for c in range(4)), moved])
    assert_close(results if reading == "float" else results.view(dtype), expected, 0)


def test_gather_from_a_cube(backend):
    mips, state = noise((8, 8), layers=6), sampler()
    rows = places(12, -0.7, 0.7)
    rows[np.arange(12), np.arange(12) // 2 % 3] = [1, -1] * 6
    body = "gather4 r1.xyzw, r0.xyzw, t1.xyzw, s0.z\nout r1.xyzw"
    results = in_threads(backend, body, rows, declare("texturecube"), {"t1": mips, "s0": state})
    expected = [
        [model.gather(model.layer_of(mips, face), state, across, 2)]
        for face, across in map(model.cube_face, rows)
    ]
    assert_close(results, expected, 0)


def test_run_time_gather_offsets_are_signed_six_bits(backend):
    # A size that does not divide 64 tells an offset from the same one 64 texels away.
    mips, depth = noise((6, 12)), noise((6, 12), channels=1, dtype=np.float32)
    state, comparing = sampler(mode="repeat"), sampler(mode="repeat", compare="greater")
    offsets = np.array([(0, 0), (31, -32), (32, 63), (-33, 64), (9, -9), (0x7FFFFF41, -1)])
    rows = places(len(offsets))
    operands = np.stack([words(rows), words(np.tile(offsets, 2))], 1)
    body = """
        gather4_po r2.xyzw, r0.xyzw, r1.xyxx, t1.xyzw, s0.w
        out r2.xyzw
        gather4_po r2.xyzw, r0.xyzw, l(20, 33, 0, 0), t1.xyzw, s0.x
        out r2.xyzw
        gather4_po r2.xyzw, r0.xyzw, l(63, 7, 0, 0), t1.xyzw, s0.x
        out r2.xyzw
        gather4_po_c r2.xyzw, r0.xyzw, r1.xyxx, t2.xyzw, s1.x, l(0.501)
        out r2.xyzw
        gather4_c_aoffimmi(2,-1,0) r2.xyzw, r0.xyzw, t2.xyzw, s1.x, l(0.501)
        out r2.xyzw
    """
    results = in_threads(
        backend,
        body,
        operands,
        declare("texture2d") + declare("texture2d", "t2"),
        {"t1": mips, "t2": depth, "s0": state, "s1": comparing},
    )
    expected = [
        [
            model.gather(mips, state, row, 3, offset),
            model.gather(mips, state, row, 0, (20, -31)),
            model.gather(mips, state, row, 0, (-1, 7)),
            model.gather(depth, comparing, row, 0, offset, 0.501),
            model.gather(depth, comparing, row, 0, (2, -1), 0.501),
        ]
        for row, offset in zip(rows, (offsets + 32) % 64 - 32, strict=True)
    ]
    assert_close(results, expected, 0)
