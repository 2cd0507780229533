"""The helpers on their own, at every width. Doubles run in tests/execution/doubles."""

import itertools
import math
import re

import numpy as np
import pytest
import wgpu
from wgpu.utils.compute import compute_with_buffers

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.wgsl import library
from dxbc2wgsl.wgsl.spellings import spelling_of

ONES = 0xFFFFFFFF
NAN = 0x7FC00000
EDGES = [
    *(0, 1, 5, 31, 32, 33, 0x3FF, 0x400, 0x7BFF, 0x7C00, 0x7C01, 0x8001, 0xFC00, 0x10000),
    *(0x007FFFFF, 0x00800000, 0x33800000, 0x387FFFFF, 0x38800000, 0x3F7FFFFF, 0x3F800000),
    *(0x3F801FFF, 0x477FF000, 0x4EFFFFFF, 0x4F000000, 0x4F7FFFFF, 0x4F800000, 0x7F7FFFFF),
    *(0x7F800000, NAN, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xAEDBE6FF, 0xBFC00000, 0xCF000000),
    *(0xCF000001, 0xFF800000, ONES),
]


def as_float(bits):
    return float(np.uint32(bits).view(np.float32))


def as_bits(value):
    return int(np.float32(value).view(np.uint32))


def signed(bits):
    return bits - (bits >> 31 << 32)


def is_nan(bits):
    return bits & 0x7FFFFFFF > 0x7F800000


def flush(bits):
    return bits if bits & 0x7F800000 else bits & 0x80000000


def to_integer(low, high):
    return lambda a: 0 if is_nan(a) else int(min(max(as_float(a), low), high))


def f32tof16(a):
    if is_nan(a):
        return a >> 16 & 0x8000 | 0x7E00
    halves = np.arange(0x7C01, dtype=np.uint16).view(np.float16).astype(float)
    return a >> 16 & 0x8000 | int(np.searchsorted(halves, abs(as_float(a)), side="right")) - 1


def frc(a):
    x = as_float(a)
    return min(as_bits(x % 1.0), 0x3F7FFFFF) if math.isfinite(x) else NAN


def ibfe(width, offset, a):
    width %= 32
    field = (signed(a) >> offset % 32) % (1 << width)
    return width and field - (field >> (width - 1) << width)


def bfi(width, offset, field, base):
    inside = range(offset % 32, offset % 32 + width % 32)
    bits = (field >> (n - inside.start) if n in inside else base >> n for n in range(32))
    return sum((bit & 1) << n for n, bit in enumerate(bits))


def msad(pattern, source, start):
    pairs = zip(pattern.to_bytes(4), source.to_bytes(4), strict=True)
    return start + sum(abs(a - b) for a, b in pairs if a)


def pick(first_wins):
    def model(a, b):
        a, b = flush(a), flush(b)
        return a if is_nan(b) or first_wins(as_float(a), as_float(b)) else b

    return model


# name -> result type, parameter types, the result's bits from the arguments' bits
MODELS = {
    "from_bits": ("f", "u", lambda a: a),
    "frc": ("f", "f", frc),
    "ftoi": ("i", "f", to_integer(-(2**31), 2**31 - 1)),
    "ftou": ("u", "f", to_integer(0, ONES)),
    "f32tof16": ("u", "f", f32tof16),
    "f16tof32": ("f", "u", lambda a: as_bits(np.uint16(a & 0xFFFF).view(np.float16))),
    "is_nan": ("b", "f", is_nan),
    "flush": ("f", "f", flush),
    "exact_min": ("f", "ff", pick(lambda x, y: x < y)),
    "exact_max": ("f", "ff", pick(lambda x, y: x >= y)),
    "exact_saturate": ("f", "f", lambda a: as_bits(min(max(0.0, as_float(flush(a))), 1.0))),
    "exact_ne": ("b", "ff", lambda a, b: as_float(flush(a)) != as_float(flush(b))),
    "udiv": ("u", "uu", lambda a, b: a // b if b else ONES),
    "umod": ("u", "uu", lambda a, b: a % b if b else ONES),
    "umul_hi": ("u", "uu", lambda a, b: a * b >> 32),
    "imul_hi": ("i", "ii", lambda a, b: signed(a) * signed(b) >> 32),
    "carry": ("u", "uu", lambda a, b: a + b >> 32),
    "borrow": ("u", "uu", lambda a, b: a < b),
    "firstbit_hi": ("u", "u", lambda a: 32 - a.bit_length() if a else ONES),
    "firstbit_shi": ("u", "i", lambda a: f"{a:032b}".find("0" if a >> 31 else "1")),
    "ubfe": ("u", "uuu", lambda width, offset, a: (a >> offset % 32) % (1 << width % 32)),
    "ibfe": ("i", "uui", ibfe),
    "bfi": ("u", "uuuu", bfi),
    "msad": ("u", "uuu", msad),
}


def run(name, result, parameters, rows):
    """Call a helper on each row of four words. Gives four columns, one for each width."""
    functions = {}
    body = []
    for width in (1, 2, 3, 4):
        form = "{}32" if width == 1 else f"vec{width}{{}}"
        # The last component is the row's own; the others hold zeros that must not leak into it.
        words = [f"{form.format('u')}({'0u, ' * (width - 1)}row[{n}])" for n in range(4)]
        arguments = [f"bitcast<{form.format(p)}>({words[n]})" for n, p in enumerate(parameters)]
        call = f"{library.require(name, width, functions)}({', '.join(arguments)})"
        lane = call if width == 1 else f"{call}[{width - 1}]"
        cast = "u32" if result == "b" else "bitcast<u32>"
        body.append(f"results[id.x][{width - 1}] = {cast}({lane});")
    source = "\n".join(
        [
            *functions.values(),
            "@group(0) @binding(0) var<storage> rows: array<vec4u>;",
            "@group(0) @binding(1) var<storage, read_write> results: array<vec4u>;",
            "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {",
            "let row = rows[id.x];",
            *body,
            "}",
        ]
    )
    out = compute_with_buffers({0: rows}, {1: (rows.size, "I")}, source, n=len(rows))
    return np.frombuffer(out[1], np.uint32).reshape(-1, 4)


@pytest.mark.parametrize("name", MODELS)
def test_helper_gives_direct3ds_result_at_every_width(name):
    result, parameters, model = MODELS[name]
    rows = np.random.default_rng(1).integers(0, 2**32, (2000, 4), dtype=np.uint32)
    edges = list(itertools.product(EDGES, repeat=min(len(parameters), 2)))
    rows[: len(edges), : len(edges[0])] = edges
    if name == "frc":  # plain arithmetic, which may or may not flush denormals
        rows[:, 0] = [flush(a) for a in rows[:, 0].tolist()]
    with np.errstate(invalid="ignore"):
        wanted = [model(*row[: len(parameters)]) & ONES for row in rows.tolist()]
    for row, want, got in zip(rows, wanted, run(name, result, parameters, rows), strict=True):
        if result == "f" and is_nan(want):
            assert all(map(is_nan, got.tolist())), row
        else:
            assert got.tolist() == [want] * 4, row


def test_wrap_angle_keeps_the_angle_and_stays_within_pi():
    angles = np.linspace(-100 * math.pi, 100 * math.pi, 2001, dtype=np.float32)
    rows = np.repeat(angles.view(np.uint32)[:, None], 4, axis=1)
    wrapped = run("wrap_angle", "f", "f", rows).view(np.float32)
    assert np.abs(wrapped).max() < math.pi + 1e-4
    assert np.abs(np.exp(1j * wrapped) - np.exp(1j * angles[:, None])).max() < 1e-4


def test_wrap_angle_gives_a_small_angle_for_any_finite_one():
    angles = np.geomspace(1e4, 3e38, 500, dtype=np.float32)
    rows = np.repeat(angles.view(np.uint32)[:, None], 4, axis=1)
    assert np.abs(run("wrap_angle", "f", "f", rows).view(np.float32)).max() <= 8


def test_a_store_to_an_11_or_10_bit_float_is_truncated_first():
    functions = {}
    call = library.require("truncate_ufloat", 1, functions)
    source = (
        "\n".join(functions.values())
        + f"""
        @group(0) @binding(0) var<storage> given: array<vec4f>;
        @group(0) @binding(1) var<storage, read_write> kept: array<vec4f>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{
          kept[id.x] = {call}(given[id.x]);
        }}"""
    )
    given = np.array([[1e9, -2, 1e9, 0], [127.9, 2**-20 * 1.9, 127.9, 0]], np.float32)
    kept = compute_with_buffers({0: given}, {1: (8, "f")}, source, n=2)[1]
    assert kept.tolist() == [65024, 0, 64512, 1, 127, 2**-20, 126, 1]


def test_every_helper_that_a_spelling_calls_exists():
    rows = [spelling_of(op).pattern for op in ops.BY_NAME.values() if op.form == ops.ARITHMETIC]
    names = set(re.findall(r"\$(\w+)", " ".join(rows)))
    assert "udiv" in names
    assert names <= library.templates().keys()


def test_an_operation_is_marked_as_emulated_exactly_when_it_calls_a_helper():
    """WGSL evaluates the others on constants, which passes/opaque_constants.py has to prevent."""
    for op in ops.BY_NAME.values():
        assert op.is_emulated == ("$" in spelling_of(op).pattern), op.name


def test_every_helper_compiles_at_every_width():
    functions = {}
    for name, width in itertools.product(library.templates(), (1, 2, 3, 4)):
        if (name, width) != ("refract", 1):  # which is only ever of vectors
            assert library.require(name, width, functions) in functions
    wgpu.utils.get_default_device().create_shader_module(code="\n".join(functions.values()))


def test_only_what_is_called_is_added_and_only_once():
    functions = {}
    assert library.require("imul_hi", 3, functions) == "d3d_imul_hi_3"
    assert library.require("umul_hi", 3, functions) == "d3d_umul_hi_3"
    assert library.require("dneg", 2, functions) == "d3d_dneg"
    assert list(functions) == ["d3d_umul_hi_3", "d3d_imul_hi_3", "d3d_dneg"]
