import itertools

import numpy as np
import pytest

from dxbc2wgsl import Options
from tests.execution.textures.harness import with_uavs
from tests.execution.textures.model import complete, noise
from tests.support.assembler import assemble
from tests.support.kernels import words
from tests.support.texturing import declare

SHAPES = {
    "buffer": (3,),
    "texture1d": (3,),
    "texture1darray": (2, 3),
    "texture2d": (2, 3),
    "texture2darray": (4, 2, 3),
    "texture3d": (4, 2, 3),
}
CORE = Options(features=())


def addresses(shape):
    """Every texel but the last, and then a ring of addresses outside."""
    spans = [range(-1, extent + 1) for extent in shape[::-1]]
    last = tuple(extent - 1 for extent in shape[::-1])
    return [place for place in itertools.product(*spans) if place != last]


def is_inside(place, shape):
    return all(0 <= index < extent for index, extent in zip(place[::-1], shape, strict=True))


def rows_of(places, values):
    return np.stack([words([[*place, 7, 7, 7][:4] for place in places]), words(values)], 1)


@pytest.mark.parametrize("dimension", SHAPES)
def test_uav_stores_out_of_range_are_dropped_and_loads_give_zero(backend, dimension):
    """Write-only, read-only, read-write, and read-write in a format that needs a buffer."""
    shape = SHAPES[dimension]
    places = addresses(shape)
    values = np.arange(4.0 * len(places)).reshape(-1, 4)
    given = {
        f"u{at}": noise(shape, channels=channels, dtype=dtype, seed=at)[0]
        for at, (channels, dtype) in enumerate(
            [(4, np.float16), (2, np.float32), (1, np.float32), (4, np.float32)], 1
        )
    }
    body = """
        ld_uav_typed r2.xyzw, r0.xyzw, u2.xyzw
        out r2.xyzw
        ld_uav_typed r2.xyzw, r0.xyzw, u3.xyzw
        ld_uav_typed_s r3.xyzw, r4.x, r0.xyzw, u4.xyzw
        store_uav_typed u1.xyzw, r0.xyzw, r1.xyzw
        store_uav_typed u3.xyzw, r0.xyzw, r1.xyzw
        store_uav_typed u4.xyzw, r0.xyzw, r1.xyzw
        out r2.xyzw
        and r3.xyzw, r3.xyzw, r4.xxxx
        out r3.xyzw
    """
    declarations = "".join(declare(dimension, register) for register in given)
    results = with_uavs(backend, body, rows_of(places, values), declarations, given, CORE)
    for at, register in enumerate(("u2", "u3", "u4")):
        texels = given[register]
        expected = [
            complete(texels[place[::-1]] if is_inside(place, shape) else [0] * texels.shape[-1])
            for place in places
        ]
        np.testing.assert_array_equal(results["u0"][:, at].view(np.float32), expected, register)
    for register in ("u1", "u3", "u4"):
        expected = given[register].copy()
        for place, value in zip(places, values, strict=True):
            if is_inside(place, shape):
                expected[place[::-1]] = value[: expected.shape[-1]]
        np.testing.assert_array_equal(results[register], expected, register)


@pytest.mark.parametrize("options", [CORE, None], ids=["core", "with-features"])
@pytest.mark.parametrize("channels", [1, 4])
def test_read_write_storage_formats_of_8_bits(backend, options, channels):
    texels = noise((3, 5), channels=channels, dtype=np.uint8)[0]
    body = """
        ld_uav_typed r1.xyzw, r0.xyzw, u1.xyzw
        add r1.xyzw, -r1.xyzw, l(1.0, 1.0, 1.0, 1.0)
        store_uav_typed u1.xyzw, r0.xyzw, r1.xyzw
    """
    rows = [(x, y, 0, 0) for y, x in np.ndindex(3, 5)]
    results = with_uavs(
        backend, body, rows, declare("texture2d", "u1", "unorm"), {"u1": texels}, options
    )
    np.testing.assert_array_equal(results["u1"], 255 - texels)


def test_integers_too_large_for_a_storage_format_are_clamped(backend):
    body = "".join(f"store_uav_typed {u}.xyzw, l(0, 0, 0, 0), r0.xyzw\n" for u in ("u1", "u2"))
    results = with_uavs(
        backend,
        body,
        [[5, 256, 70000, -40000]],
        declare("texture2d", "u1", "uint") + declare("texture2d", "u2", "sint"),
        {"u1": np.zeros((1, 1, 4), np.uint8), "u2": np.zeros((1, 1, 4), np.int16)},
    )
    assert results["u1"].tolist() == [[[5, 255, 255, 255]]]
    assert results["u2"].tolist() == [[[5, 256, 32767, -32768]]]


def test_stores_to_a_half_texture_round_towards_zero(backend):
    results = with_uavs(
        backend,
        "store_uav_typed u1.xyzw, l(0, 0, 0, 0), r0.xyzw",
        [[1e9, -65530.0, 1001.9, -1001.9]],
        declare("texture2d", "u1"),
        {"u1": np.zeros((1, 1, 4), np.float16)},
    )
    assert results["u1"].tolist() == [[[65504, -65504, 1001.5, -1001.5]]]


def signed(word):
    return word - (word >> 31 << 32)


ATOMICS = {
    "iadd": lambda old, new: (old + new) % 2**32,
    "and": lambda old, new: old & new,
    "or": lambda old, new: old | new,
    "xor": lambda old, new: old ^ new,
    "imax": lambda old, new: max(old, new, key=signed),
    "imin": lambda old, new: min(old, new, key=signed),
    "umax": max,
    "umin": min,
}


@pytest.mark.parametrize("dimension", SHAPES)
def test_texture_atomics_give_the_old_value_and_skip_addresses_out_of_range(backend, dimension):
    shape = SHAPES[dimension]
    places = addresses(shape)
    texels = noise(shape, channels=1, dtype=np.int32)[0]
    values = noise((len(places),), dtype=np.uint32, seed=1)[0]
    steps = [
        (f"{prefix}_{name} {result}u1, r0.xyzw, r1.{'xyzw'[lane % 4]}", rule, lane % 4)
        for at, (name, rule) in enumerate(ATOMICS.items())
        for prefix, result, lane in [("atomic", "", at), ("imm_atomic", "r2.x, ", at + 1)]
    ] + [
        ("imm_atomic_exch r2.x, u1, r0.xyzw, r1.x", lambda old, new: new, 0),
        ("imm_atomic_cmp_exch r2.x, u1, r0.xyzw, r1.y, r1.z", lambda old, new: old, 2),
        ("imm_atomic_cmp_exch r2.x, u1, r0.xyzw, r1.x, r1.z", lambda old, new: new, 2),
        ("atomic_cmp_store u1, r0.xyzw, r1.z, r1.w", lambda old, new: new, 3),
    ]
    load = "\nld_uav_typed r2.y, r0.xyzw, u1.xxxx\nout r2.xyyy\n"
    body = "".join(text + load for text, _, _ in steps)
    declaration = declare(dimension, "u1", "sint")
    results = with_uavs(backend, body, rows_of(places, values), declaration, {"u1": texels})
    expected = texels.view(np.uint32).copy()
    for place, row, outputs in zip(places, values.tolist(), results["u0"].tolist(), strict=True):
        if is_inside(place, shape):
            held = int(expected[place[::-1]][0])
            for (text, rule, lane), (old, new, _, _) in zip(steps, outputs, strict=True):
                assert old == held or not text.startswith("imm"), text
                held = rule(held, row[lane])
                assert new == held, text
            expected[place[::-1]] = held
    np.testing.assert_array_equal(results["u1"].view(np.uint32), expected)


def test_texture_atomics_from_many_threads_all_count(backend):
    rows = [(thread % 3, thread % 2, 0, 0) for thread in range(600)]
    results = with_uavs(
        backend,
        "atomic_iadd u1, r0.xyxx, l(1)",
        rows,
        declare("texture2d", "u1", "uint"),
        {"u1": np.zeros((2, 3, 1), np.uint32)},
    )
    assert (results["u1"] == 100).all()


@pytest.mark.parametrize(
    "write, dtype",
    [
        ("store_uav_typed u1.xyzw, r0.xxxx, l(9, 9, 9, 9)", np.uint8),
        ("atomic_imax u1, r0.x, l(9)", np.uint32),
        ("atomic_cmp_store u1, r0.x, l(0), l(9)", np.uint32),
    ],
    ids=["small-element", "signed-max", "compare-store"],
)
def test_a_discarded_pixel_leaves_loops_that_retry_an_exchange(backend, write, dtype):
    pixel = assemble(f"""
        ps_5_0
        {declare("buffer", "u1", "uint")}
        dcl_input_ps_siv linear noperspective v0.x, position
        dcl_output o0.xyzw
        dcl_temps 1
        ftou r0.x, v0.x
        and r0.y, r0.x, l(1)
        discard_nz r0.y
        {write}
        ret
    """)
    results = backend.draw(
        pixel=pixel,
        resources={"u1": np.zeros((6, 1), dtype)},
        targets={"o0": np.zeros((1, 5, 4), np.uint8)},
    )
    assert results["u1"].ravel().tolist() == [9, 0, 9, 0, 9, 0]
