"""Every arithmetic, bit, conversion and move opcode, on edge operands, in every operand form."""

import itertools
import math

import numpy as np
import pytest

from dxbc2wgsl.dxbc.opcodes import ARITHMETIC, MOVE, OPCODES
from tests.support.arithmetic import ONES, RULES, SIGN, bits, evaluate
from tests.support.kernels import EXACT, assert_words, literal, run_kernel
from tests.support.tolerance import acceptable

# The first eight of each list are the ones most likely to break a constant expression.
FLOATS = [
    *bits([0.0, -1.0, math.inf, math.nan, 3.4028234e38, 1e-45, 200.0, 1.0]),
    *bits([-0.0, -math.inf, -1e-40, 1.1754944e-38, 0.5, -2.5, 1.5, -1e-10]),
    *bits([3.1415927, -7.25, 1e20, -3.4028234e38, 1.5e-38, 1e-20]),
    ONES,
    0x7F800001,  # a signalling NaN
]
INTEGERS = [
    *[0, ONES, SIGN, 32, 31, 1, 0x7FFFFFFF, 4],
    *[33, 0xFFFFFFFE, 0x80000001, 0xFFFF, 0x10000, 0x12345678, 0xDEADBEEF, 0x00FF8001],
    *[7, 16, 63, 64, 0x7F800000, 0x7F800001, 0x01000001, 0xFFFFFF80],
]
FIELD_BOUNDS = [0, 4, 12, 28, 32, 33]
# An opcode with one source can afford the boundaries of every conversion.
MORE_FLOATS = [
    *bits([2.0**31, -(2.0**31), 2.0**32, 2147483520, 4294967040, -2147483904, 2.0**23 + 1, -0.5]),
    *bits([2.5, 3.5, -1.5, 0.49999997, 0.99999994, -0.99999994, 8388607.5, -130.0]),
    *bits([65504, 65519, 65520, -65536, 2.0**-14, 2.0**-24, 2.0**-25, -1.75 * 2.0**-24]),
    *bits([1.0009765, 1.0014648, 6.1e-5, 0.3, 314.0, -313.5, 100.25, -31.4]),
]
MORE_INTEGERS = [0x3C00, 0x7BFF, 0x7C00, 0xFC00, 0x7E00, 0x8000, 0x03FF, 0x8001, 0x0400, 0xABCD3555]
MORE_INTEGERS += [0x01000003, 0x7FFFFFC0]


def edges(rule):
    if rule.sources[0] == "f":
        return FLOATS + MORE_FLOATS * (len(rule.sources) == 1)
    return INTEGERS + MORE_INTEGERS * (len(rule.sources) == 1)


def combinations(values, count, limit):
    """(vectors, count, 4): all the combinations, or a fixed sample if there are too many."""
    every = np.array(list(itertools.product(values, repeat=count)), np.uint32)
    chosen = np.random.default_rng(0).permutation(every)[:limit]
    return chosen.reshape(-1, 4, count).transpose(0, 2, 1)


def register_rows(rule):
    count = len(rule.sources)
    rows = combinations(edges(rule)[: 12 if count == 4 else None], count, 4096)
    ordinary = np.random.default_rng(1).integers(0, 2**32, (64, count, 4), np.uint32)
    if rule.sources[0] == "f":
        ordinary = bits(ordinary / 2.0**28 - 8)
    return np.concatenate([rows, ordinary])


class Batch:
    """Many uses of one opcode in a single shader."""

    def __init__(self, name):
        self.name, self.rule = name, RULES[name]
        self.rows = register_rows(self.rule)
        self.lines = []
        self.outputs = 0
        self.checks = []  # instruction, which destination, operands, lanes, output

    def register(self, number, swizzle="xyzw"):
        lanes = ["xyzw".index(letter) for letter in swizzle]
        return f"r{number}.{swizzle}", self.rows[:, number][:, lanes]

    def constant(self, values):
        return literal(*values), np.broadcast_to(np.uint32(values), (len(self.rows), 4))

    def add(self, sources, mask="xyzw", targets=("r8", "r9"), store=True):
        targets = targets[: len(self.rule.results)]
        destinations = [name if name == "null" else f"{name}.{mask}" for name in targets]
        line = f"{self.name} {', '.join(destinations + [text for text, _ in sources])}"
        self.lines.append(line)
        lanes = ["xyzw".index(letter) for letter in mask]
        kept = [(which, name) for which, name in enumerate(targets) if name != "null"]
        for slot, (which, target) in enumerate(kept, self.outputs):
            self.checks.append((line, which, [value for _, value in sources], lanes, slot))
            if store:
                self.lines.append(f"out {target}.xyzw")
                self.outputs += 1

    def add_scalars(self, groups):
        """Four scalar instructions fill one output vector."""
        assert len(groups) == 4
        for letter, sources in zip("xyzw", groups, strict=True):
            self.add(sources, letter, store=letter == "w")


def build(name):
    batch = Batch(name)
    count, values = len(batch.rule.sources), edges(batch.rule)
    registers = [batch.register(n) for n in range(count)]
    batch.add(registers)
    batch.add_scalars([registers] * 4)
    batch.add([batch.register(n, "wzxy") for n in range(count)], "yw")
    batch.add([batch.register(n, "yyyy" if n else "zxwy") for n in range(count)], "xyw")
    batch.add([registers[0]] * count)
    if len(batch.rule.results) == 2 and name != "swapc":
        batch.add(registers, targets=("null", "r9"))
        batch.add(registers, targets=("r8", "null"))

    constants = combinations(values if count == 1 else values[:8], count, 64)
    for vectors in constants:
        batch.add([batch.constant(vector) for vector in vectors])
    for vectors in constants[:4]:
        batch.add_scalars([[batch.constant(v[[lane]]) for v in vectors] for lane in range(4)])
    for position, start in itertools.product(range(count if count > 1 else 0), (0, 4)):
        vector = values[start : start + 4]
        before, after = registers[:position], registers[position + 1 :]
        batch.add([*before, batch.constant(vector), *after])
        batch.add_scalars([[*before, batch.constant([value]), *after] for value in vector])
    if count > 2:  # several constants beside a register, as in a fixed bit field
        fields = values[:8] if batch.rule.sources[0] == "f" else FIELD_BOUNDS
        for first, second in combinations(fields, 2, 32):
            pairs = [
                [batch.constant([a]), batch.constant([b])]
                for a, b in zip(first, second, strict=True)
            ]
            batch.add_scalars([pair + registers[2:] for pair in pairs])
        batch.add([batch.constant(first), batch.constant(second), *registers[2:]])
        batch.add([*pairs[0], *registers[2:]])
        batch.add([registers[0], *pairs[0], *registers[3:]])
    if name == "bfi":  # FXC's spelling of index * 16 + base
        for bases in ([0, 1, 8, 15], [0, 1, 15, 16]):
            batch.add(
                [batch.constant([28]), batch.constant([4]), registers[2], batch.constant(bases)]
            )

    # Constants that arrive through registers, then destinations that are also sources.
    moved = []
    for n, vector in enumerate(constants[0]):
        text, value = batch.constant(vector)
        batch.lines.append(f"mov r{4 + n}.xyzw, {text}")
        moved.append((f"r{4 + n}.xyzw", value))
    batch.add(moved)
    last = f"r{max(count - 1, 1)}"
    batch.add([batch.register(n, "yzwx") for n in range(count)], targets=("r0", last))
    return batch


@pytest.mark.parametrize("mode", ["default", "exact"])
@pytest.mark.parametrize("name", RULES)
def test_opcode(backend, name, mode):
    batch = build(name)
    options = EXACT if mode == "exact" else None
    outputs = run_kernel(backend, "\n".join(batch.lines), batch.rows, options=options)
    faults = []
    for line, which, operands, lanes, slot in batch.checks:
        actual = outputs[:, slot]
        foldable = "l(" in line or name == "div" and line.endswith("r0.xyzw, r0.xyzw")
        good = acceptable(name, which, operands, actual, mode == "exact", foldable)
        for row, lane in np.argwhere(~good[:, lanes])[:2]:
            at = row, lanes[lane]
            wanted = evaluate(name, *operands)[which][at]
            given = ", ".join(f"{operand[at]:#x}" for operand in operands)
            faults.append(f"{line}: ({given}) gave {actual[at]:#x} as #{which}, not {wanted:#x}")
    assert not faults, "\n".join(faults[:12])


def test_every_arithmetic_opcode_has_a_rule():
    plain = {row.name for row in OPCODES if row.family in (ARITHMETIC, MOVE)}
    elsewhere = {name for name in plain if name.startswith(("deriv_", "check_access"))}
    assert plain - elsewhere == set(RULES)


@pytest.mark.parametrize(
    ("name", "operands", "results"),
    [
        ("udiv", [7, 0], [ONES, ONES]),
        ("udiv", [7, 2], [3, 1]),
        ("ftoi", [0x4F000000], [0x7FFFFFFF]),
        ("ftoi", [0x7FC00000], [0]),
        ("ftou", [0xBF800000], [0]),
        ("ishl", [1, 33], [2]),
        ("ishr", [SIGN, 31], [ONES]),
        ("ubfe", [32, 0, ONES], [0]),
        ("ubfe", [8, 28, 0xA0000000], [0xA]),
        ("ibfe", [8, 28, 0xA0000000], [0xFFFFFFFA]),
        ("ibfe", [4, 4, 0x80], [0xFFFFFFF8]),
        ("bfi", [8, 28, 0xFF, 1], [0xF0000001]),
        ("firstbit_hi", [0x10000000], [3]),
        ("firstbit_shi", [0xEFFFFFFF], [3]),
        ("firstbit_shi", [ONES], [ONES]),
        ("firstbit_lo", [0], [ONES]),
        ("umul", [ONES, ONES], [0xFFFFFFFE, 1]),
        ("imul", [ONES, 2], [ONES, 0xFFFFFFFE]),
        ("uaddc", [ONES, 2], [1, 1]),
        ("usubb", [1, 2], [ONES, 1]),
        ("msad", [0x00100510, 0xFF200501, 3], [34]),
        ("f32tof16", [bits(65536.0)], [0x7BFF]),
        ("f32tof16", [bits(1.0014648)], [0x3C01]),
        ("f32tof16", [0xFF800000], [0xFC00]),
        ("frc", [bits(-1e-10)], [0x3F7FFFFF]),
        ("lt", [0, 1], [0]),
        ("min", [0x7F800001, bits(2.0)], [bits(2.0)]),
        ("swapc", [1, 5, 6], [6, 5]),
    ],
)
def test_the_model_gives_values_worked_out_from_the_specification(name, operands, results):
    assert [int(result[0]) for result in evaluate(name, *([word] for word in operands))] == results


def test_a_vector_divided_by_constants_lands_in_the_components_written(backend):
    """NVIDIA's driver gets this wrong if it is written as one vector operation."""
    body = """
        udiv r1.zw, r2.zw, r0.xxxy, l(0, 0, 31, 31)
        udiv r3.yzw, null, r0.xxxy, l(0, 0, 7, 1)
        out r1.xyzw
        out r2.xyzw
        out r3.xyzw
    """
    outputs = run_kernel(backend, body, [(100, 200, 0, 0)])
    assert_words(outputs, [[(0, 0, 3, 6), (0, 0, 7, 14), (0, ONES, 14, 200)]])
