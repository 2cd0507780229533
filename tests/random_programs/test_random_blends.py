"""Weighted sums of matrices, in random lanes and orders, and at times with one thing changed."""

import random

import numpy as np
import pytest

from dxbc2wgsl import Options, translate
from tests.support.arithmetic import floats
from tests.support.assembler import assemble
from tests.support.kernels import kernel, run_kernel

DECLARATIONS = "dcl_constantbuffer CB0[12], dynamicIndexed"
OPTIONS = Options(constant_layouts={"b0": "float4x4 bones[3];"})
TABLE = np.random.default_rng(0).integers(-9, 10, (12, 4)).astype(np.float32)
NUMBERS = np.random.default_rng(1).integers(0, 4, (16, 4))  # each is an index and a weight
SEEDS = range(24)


def generate(seed):
    """The instructions, and for each thread the four columns that they give."""
    choose = random.Random(seed)
    rows = np.pad(TABLE, [(0, 4), (0, 0)])
    lines = ["and r1.xyzw, r0.xyzw, l(3, 3, 3, 3)", "utof r2.xyzw, r1.xyzw"]
    lines += ["add r2.xyzw, r2.xyzw, l(1.0, 1.0, 1.0, 1.0)", "ishl r1.xyzw, r1.xyzw, l(2, 2, 2, 2)"]
    pairs = [(index, weight) for index in range(4) for weight in range(4)]
    terms = choose.sample(pairs, choose.randint(2, 4))
    expected = np.zeros((len(NUMBERS), 4, 4))
    for column in range(4):
        order = choose.sample(range(4), 4)
        for at, (index, weight) in enumerate(choose.sample(terms, len(terms))):
            term = {"index": index, "weight": weight, "column": column, "order": order}
            if choose.random() < 0.08:
                key = choose.choice(list(term))
                term[key] = choose.sample(range(4), 4) if key == "order" else choose.randrange(4)
            swizzle = "".join("xyzw"[component] for component in term["order"])
            factors = [
                f"cb0[r1.{'xyzw'[term['index']]} + {term['column']}].{swizzle}",
                f"r2.{'xyzw'[term['weight']] * 4}",
            ]
            product = ", ".join(choose.sample(factors, 2))
            if not at:
                lines.append(f"mul r3.xyzw, {product}")
            elif choose.random() < 0.5:
                lines.append(f"mad r3.xyzw, {product}, r3.xyzw")
            else:
                lines += [f"mul r4.xyzw, {product}", "add r3.xyzw, r3.xyzw, r4.xyzw"]
            read = rows[4 * NUMBERS[:, term["index"]] + term["column"]][:, term["order"]]
            expected[:, column] += read * (NUMBERS[:, [term["weight"]]] + 1)
        lines.append("out r3.xyzw")
    return "\n".join(lines), expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_blend_gives_what_its_instructions_do(backend, seed):
    body, expected = generate(seed)
    outputs = run_kernel(
        backend, body, NUMBERS, declarations=DECLARATIONS, resources={"b0": TABLE}, options=OPTIONS
    )
    np.testing.assert_array_equal(floats(outputs), expected)


def test_some_are_recovered_whole_and_some_are_not():
    blobs = [assemble(kernel(generate(seed)[0], 1, DECLARATIONS)[0]) for seed in SEEDS]
    whole = sum("blended[3]" in translate(blob, OPTIONS).wgsl for blob in blobs)
    assert 4 <= whole <= len(SEEDS) - 4
