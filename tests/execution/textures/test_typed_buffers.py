"""Conversions follow section 3.2 of the functional specification."""

import re

import numpy as np
import pytest

from dxbc2wgsl import Options
from tests.execution.textures.harness import with_uavs
from tests.execution.textures.model import complete
from tests.support.fixtures import load
from tests.support.kernels import words
from tests.support.texturing import declare

FORMATS = [
    *(f"{c}_{r}" for c in ("R8", "R8G8", "R8G8B8A8") for r in ("UNORM", "SNORM", "UINT", "SINT")),
    *(
        f"{c}_{r}"
        for c in ("R16", "R16G16", "R16G16B16A16")
        for r in ("UNORM", "SNORM", "UINT", "SINT", "FLOAT")
    ),
    *(
        f"{c}_{r}"
        for c in ("R32", "R32G32", "R32G32B32", "R32G32B32A32")
        for r in ("UINT", "SINT", "FLOAT")
    ),
    *("B8G8R8A8_UNORM", "R10G10B10A2_UNORM", "R10G10B10A2_UINT", "R11G11B10_FLOAT"),
    *("B5G6R5_UNORM", "B5G5R5A1_UNORM", "B4G4R4A4_UNORM"),
]
BATCHES = [FORMATS[at : at + 4] for at in range(0, len(FORMATS), 4)]
COUNT = 61  # odd, so that small elements leave part of a word over
FLOATS = [
    0,
    1,
    -1,
    0.3,
    -0.3,
    0.999,
    0.01,
    2.7,
    -7,
    1e-6,
    1e9,
    -1e9,
    np.inf,
    -np.inf,
    np.nan,
    1001.9,
]
INTEGERS = [
    0,
    1,
    3,
    4,
    127,
    128,
    255,
    256,
    1023,
    1024,
    32767,
    32768,
    65536,
    -1,
    -129,
    -40000,
    2**31,
]


class Layout:
    """A DXGI name lists its channels from the lowest bit."""

    def __init__(self, name):
        channels, self.reading = name.lower().split("_")
        self.fields, shift = {}, 0
        for letter, bits in re.findall(r"([rgba])(\d+)", channels):
            self.fields["rgba".index(letter)] = shift, int(bits)
            shift += int(bits)
        self.bytes = shift // 8
        self.dtype = {"uint": np.uint32, "sint": np.int32}.get(self.reading, np.float32)

    def decode(self, element):
        whole = int.from_bytes(bytes(element), "little")
        fields = [self.fields[channel] for channel in range(len(self.fields))]
        return complete([self._value(whole >> at & (1 << bits) - 1, bits) for at, bits in fields])

    def _value(self, field, bits):
        signed = field - (field >> bits - 1 << bits)
        if self.reading == "float":
            if bits == 32:
                return np.uint32(field).view(np.float32)
            return np.uint16(field << (15 - bits if bits < 16 else 0)).view(np.float16)
        if self.reading == "snorm":
            return max(signed / (2 ** (bits - 1) - 1), -1)
        return {"uint": field, "sint": signed, "unorm": field / (2**bits - 1)}[self.reading]

    def stored(self, texel):
        """What a load gives after a store."""
        bits = [self.fields[channel][1] for channel in range(len(self.fields))]
        return complete(list(map(self._stored, texel.view(self.dtype).tolist(), bits)))

    def _stored(self, value, bits):
        signed = self.reading in ("sint", "snorm")
        most = 2 ** (bits - signed) - 1
        if bits == 32 or (self.reading == "float" and np.isnan(value)):
            return value
        if self.reading.endswith("int"):
            return min(max(value, -most - 1), most)
        if self.reading.endswith("norm"):
            value = 0 if np.isnan(value) else min(max(value, -signed), 1)
            return int(value * most + np.copysign(0.5, value)) / most
        if bits < 16:
            value = max(value, 0)
        if np.isinf(value) or value == 0:
            return value
        digits = 10 if bits == 16 else bits - 5
        value = np.clip(value, -65535, 65535)
        step = 2.0 ** (max(np.floor(np.log2(abs(value))), -14) - digits)
        return np.trunc(value / step) * step


def batch_id(names):
    return "+".join(names)


def assert_texels(actual, expected, name):
    # One rounding for a division, and WGSL allows it 2.5 units in the last place.
    error = 3e-7 if name.endswith("NORM") else 0
    np.testing.assert_allclose(actual, expected, rtol=error, atol=0, err_msg=name)


@pytest.mark.parametrize("names", BATCHES, ids=batch_id)
def test_typed_buffer_loads_convert_each_format(backend, names):
    layouts = dict(zip(("t1", "t2", "t3", "t4"), map(Layout, names), strict=False))
    random = np.random.default_rng(0)
    buffers = {}
    for register, layout in layouts.items():
        data = random.integers(0, 256, (COUNT, layout.bytes), np.uint8)
        if layout.reading == "float" and layout.fields[0][1] == 32:
            data = random.normal(size=(COUNT, layout.bytes // 4)).astype(np.float32).view(np.uint8)
        else:
            data[:3] = np.uint8([[0], [255], [128]])
        buffers[register] = data
    indices = [*range(COUNT + 4), 2**30, 2**31 + 1, 2**32 - 1]
    body = "".join(
        f"ld r1.xyzw, r0.xxxx, {each}.xyzw\nout r1.xyzw\nbufinfo r1.x, {each}\nout r1.xxxx\n"
        for each in layouts
    )
    results = with_uavs(
        backend,
        body,
        [[index] * 4 for index in indices],
        "".join(declare("buffer", each, layout.reading) for each, layout in layouts.items()),
        buffers,
        Options(formats=dict(zip(layouts, names, strict=True))),
    )["u0"]
    assert (results[:, 1::2] == COUNT).all()
    for at, (register, layout) in enumerate(layouts.items()):
        elements = [buffers[register][i] if i < COUNT else bytes(layout.bytes) for i in indices]
        actual = results[:, 2 * at].view(layout.dtype)
        assert_texels(actual, [layout.decode(element) for element in elements], names[at])


@pytest.mark.parametrize("names", BATCHES, ids=batch_id)
def test_typed_buffer_stores_convert_each_format_and_spare_their_neighbours(backend, names):
    layouts = dict(zip(("u1", "u2", "u3", "u4"), map(Layout, names), strict=False))
    indices = [index for index in range(COUNT + 4) if index % 5 != 4] + [2**30 + 4, 2**32 - 1]
    floats, integers = (
        words([[values[(row + 5 * c) % len(values)] for c in range(4)] for row in indices])
        for values in (FLOATS, INTEGERS)
    )
    rows = np.stack([words([[index] * 4 for index in indices]), floats, integers], 1)
    sources = {each: 1 if layout.dtype == np.float32 else 2 for each, layout in layouts.items()}
    results = with_uavs(
        backend,
        "".join(f"store_uav_typed {u}.xyzw, r0.xxxx, r{r}.xyzw\n" for u, r in sources.items()),
        rows,
        "".join(declare("buffer", each, layout.reading) for each, layout in layouts.items()),
        {each: np.full((COUNT, layout.bytes), 0x35, np.uint8) for each, layout in layouts.items()},
        Options(formats=dict(zip(layouts, names, strict=True))),
    )
    for name, (register, layout) in zip(names, layouts.items(), strict=True):
        expected = [layout.decode(b"\x35" * layout.bytes)] * COUNT
        for index, texel in zip(indices, rows[:, sources[register]], strict=True):
            if index < COUNT:
                expected[index] = layout.stored(texel)
        assert_texels([layout.decode(element) for element in results[register]], expected, name)


def test_racing_stores_to_one_small_element_leave_one_of_their_values(backend):
    rows = [[thread % 4, 1 << thread // 4 % 8, 0, 0] for thread in range(256)]
    results = with_uavs(
        backend,
        "store_uav_typed u1.xyzw, r0.xxxx, r0.yyyy",
        rows,
        declare("buffer", "u1", "uint"),
        {"u1": np.zeros((4, 1), np.uint8)},
    )
    assert [int(value).bit_count() for value in results["u1"].flat] == [1] * 4


def test_exact_mode_moves_the_bits_of_a_float_buffer_untouched(backend):
    bits = np.uint32([[1, 0x80000000], [0x7F800001, 0xFFFFFFFF], [0x807FFFFF, 0x7F800000]])
    body = """
        ld r1.xyzw, r0.xxxx, t1.xyzw
        out r1.xyzw
        store_uav_typed u1.xyzw, r0.xxxx, r1.yxyy
    """
    results = with_uavs(
        backend,
        body,
        [[index] * 4 for index in range(4)],
        declare("buffer") + declare("buffer", "u1"),
        {"t1": bits.view(np.float32), "u1": np.zeros((3, 2), np.float32)},
        Options(exact=True),
    )
    assert results["u0"][:, 0].tolist() == [[*pair, 0, 0x3F800000] for pair in [*bits, (0, 0)]]
    assert results["u1"].view(np.uint32).tolist() == bits[:, ::-1].tolist()


def test_tbuffers_and_buffers_of_doubles(backend):
    table = np.float32([[2, 0, 0, 0], [0, 0, 0, 1.5], [0, 0, 0, 4]])
    table.view(np.int32)[0, 1] = -1
    resources = {
        "Table": table,
        "singles": np.float64([[0.5], [-3]]).view(np.uint32),
        "pairs": np.float64([[5, 6], [7, 8]]).view(np.uint32),
        "u0": np.zeros((2, 4), np.float32),
    }
    results = backend.dispatch(shader=load("textures/rows"), resources=resources, groups=(1, 1, 1))
    assert results["u0"].tolist() == [[2, 0.5, 5, 6], [7, -3, 7, 8]]
