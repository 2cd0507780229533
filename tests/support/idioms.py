"""The cases in fixtures/idioms, the idioms found in each, and what its instructions compute."""

import itertools
import re
from functools import cache
from typing import NamedTuple

import numpy as np

from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.ir.nodes import Counter
from dxbc2wgsl.options import DEFAULTS
from dxbc2wgsl.passes.pipeline import PASSES, run_pass
from tests.random_programs import evaluator
from tests.random_programs.campaign import exact_listing
from tests.random_programs.rounding import Rounding
from tests.support.arithmetic import floats
from tests.support.fixtures import FOLDER, load
from tests.support.kernels import GROUP_SIZE, UNTOUCHED, words

# Each blob's source.
SOURCES = {
    name: name for name in "scalars angles vectors integers matrices loops unoptimized".split()
}
SOURCES |= {"row_major": "matrices", "unnamed": "matrices", "precise": "scalars"}
SOURCES |= {"blends": "blends", "row_major_blends": "blends"}
HOLD_INTEGERS = {"integers", "loops"}
FLOAT_EDGES = [0.0, 1.0, -1.0, 0.5, -0.25, 2.0, 37.5]
INTEGER_EDGES = [0, 1, -1, 4, -7, 2**31 - 1, -(2**31)]
CONSTANTS = words(np.random.default_rng(0).integers(-64, 64, (48, 4)) / 8)
# Of the buffers that are indexed past their ends, where the translation reads 0.
_DECLARED_ROWS = {"blends": 33, "row_major_blends": 36}
# What a replacement may make that is no idiom.
_PLAIN = {"fadd", "fsub", "fmul", "fneg", "sqrt", "flt", "fge", "feq", "fne", "ieq", "ult"}
_PRODUCTS = {"matrix_times": "product", "times_matrix": "product"}  # by the matrix's order


class Case(NamedTuple):
    blob: str
    line: int
    hlsl: str
    idioms: frozenset[str]


def cases_of(blob):
    source = (FOLDER / f"idioms/{SOURCES[blob]}.hlsl").read_text(encoding="utf-8")
    matches = [re.fullmatch(r"CASE\((.*)\) //(.*)", line) for line in source.splitlines()]
    return [
        Case(blob, line, match[1], frozenset(match[2].split()))
        for line, match in enumerate(matches, 1)
        if match
    ]


def idioms_found(blob, options=None):
    """By line, the operations that the passes put together, and `for` if a loop has a counter."""
    description = describe(load(f"idioms/{blob}"))
    lines, line = {}, None
    for instruction in description.program.instructions:
        if instruction.opcode.name == "case":
            line = instruction.operands[0].values[0]
        lines[instruction.offset] = line
    entry = description.lift(options or DEFAULTS)
    lifted = {value for block in entry.blocks for value in block.values}
    run_pass(entry, PASSES["idioms"])
    run_pass(entry, PASSES["dce"])
    found = {case.line: set() for case in cases_of(blob)}
    for block in entry.blocks:
        for value in block.values:
            if value not in lifted and value.op.name not in _PLAIN:
                found[lines[value.origin]].add(_PRODUCTS.get(value.op.name, value.op.name))
    for name in ("structures", "elements", "blends", "infer", "counters"):
        run_pass(entry, PASSES[name])
    for block in entry.blocks:
        for value in block.values:
            if value.op.name == "blend":
                found[lines[value.origin]].add("blend")
        if isinstance(block.values[-1].detail, Counter):
            found[lines[block.values[-1].origin]].add("for")
    return found


def operands_from(edges, others):
    """Rows of a, b and c. Every lane meets every three edges, alone and beside other values."""
    triples = np.array(list(itertools.product(edges, repeat=3)))
    random = np.random.default_rng(0)
    mixed = np.stack([triples, *(random.permutation(triples) for _ in range(3))], axis=-1)
    pairs = triples[:: len(edges) + 1, :, None].repeat(4, axis=-1)  # as for a vector of zeros
    rows = words(np.concatenate([mixed, pairs, others]))
    return rows[: len(rows) // GROUP_SIZE * GROUP_SIZE]


@cache
def operands(blob):
    random, shape = np.random.default_rng(1), (64, 3, 4)
    if blob in HOLD_INTEGERS:
        others = random.integers(-(2**31), 2**31, shape) >> random.integers(0, 30, shape)
        return operands_from(INTEGER_EDGES, others)
    scales = random.choice([1.0, 1.0, 3.0], (64, 1, 1))
    others = random.uniform(-1, 1, shape) * scales
    with_nan = np.where(random.random(shape) < 0.3, np.nan, others)[:32]
    return operands_from(FLOAT_EDGES, np.concatenate([others, with_nan]))


def resources(blob, rows, lines):
    """Every row, once for each line."""
    inputs = [np.pad(rows, [(0, 0), (0, 1), (0, 0)], constant_values=line) for line in lines]
    results = np.full((len(lines) * len(rows), 4), UNTOUCHED, np.uint32)
    found = {"t0": np.concatenate(inputs), "u0": results}
    if blob in _DECLARED_ROWS:
        palette = CONSTANTS[-8:].reshape(2, 4, 4)
        return found | {"b0": CONSTANTS[: _DECLARED_ROWS[blob]], "t1": palette}
    return found | ({"b0": CONSTANTS} if SOURCES[blob] == "matrices" else {})


def run(backend, blob, rows, options=None):
    """By line, a result for each row."""
    lines = [case.line for case in cases_of(blob)]
    inputs = resources(blob, rows, lines)
    results = backend.dispatch(
        shader=load(f"idioms/{blob}"),
        resources=inputs,
        groups=(len(inputs["t0"]) // GROUP_SIZE, 1, 1),
        options=options,
    )
    return dict(zip(lines, results["u0"].reshape(len(lines), len(rows), 4), strict=True))


@cache
def _listing(blob):
    return exact_listing(load(f"idioms/{blob}"))


def evaluate(case, rows):
    """The bits that the instructions give, and how far a device's rounding may move each float."""

    def results(direction, repeats):
        inputs = {"b0": CONSTANTS} | resources(case.blob, rows, [case.line] * repeats)
        outputs = evaluator.run_once(_listing(case.blob), inputs, False, Rounding(direction))
        return outputs["u0"].reshape(repeats, len(rows), 4)

    [expected] = results(0, 1)
    if case.blob in HOLD_INTEGERS:
        return expected, None
    others = floats(np.concatenate([results(1, 3), results(-1, 3)])).astype(float)
    with np.errstate(all="ignore"):
        return expected, abs(others - floats(expected)).max(axis=0)


def disagreements(actual, expected, spread):
    """WGSL promises no infinite or NaN result, nor the sign of a zero."""
    if spread is None:
        return actual != expected
    got, wanted = floats(actual).astype(float), floats(expected).astype(float)
    with np.errstate(all="ignore"):
        allowed = 4 * spread + 2.0**-17 * np.maximum(abs(wanted), 1)
        return np.isfinite(allowed) & ~(abs(got - wanted) <= allowed)
