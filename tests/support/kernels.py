"""Compute shaders in assembly that turn one row of words into another, a row for each thread."""

import numpy as np

from dxbc2wgsl.options import Options
from tests.support.assembler import assemble

EXACT = Options(exact=True)
UNTOUCHED = 0xCDCDCDCD  # what an output holds until it is written
GROUP_SIZE = 16


def literal(*words):
    return "l(" + ", ".join(f"0x{int(word) & 0xFFFFFFFF:08x}" for word in words) + ")"


def words(values):
    """Integers of either sign, or floats, as bit patterns."""
    array = np.asarray(values)
    if array.dtype.kind == "f":
        return array.astype(np.float32).view(np.uint32)
    return array.astype(np.int64).astype(np.uint32)


def kernel(body, inputs=1, declarations=""):
    """The listing, and how many vectors it outputs.

    The thread's row arrives in r0, r1 and so on. `out SOURCE` stores the next output vector, and
    `out[N] SOURCE` the Nth. A final `ret` is added.
    """
    lines, outputs = [], 0
    for line in body.splitlines():
        head, _, source = line.strip().partition(" ")
        if head == "out" or head.startswith("out["):
            slot = outputs if head == "out" else int(head[4:-1])
            outputs = max(outputs, slot + 1)
            line = f"store_structured u0.xyzw, vThreadID.x, l({16 * slot}), {source}"
        lines.append(line)
    header = [
        "cs_5_0",
        "dcl_globalFlags refactoringAllowed",
        *declarations.splitlines(),
        f"dcl_resource_structured t0, {16 * inputs}",
        f"dcl_uav_structured u0, {16 * outputs}",
        "dcl_input vThreadID.x",
        "dcl_temps 16",
        f"dcl_thread_group {GROUP_SIZE}, 1, 1",
        *(f"ld_structured r{n}.xyzw, vThreadID.x, l({16 * n}), t0.xyzw" for n in range(inputs)),
    ]
    return "\n".join([*header, *lines, "ret", ""]), outputs


def run_kernel(backend, body, rows, *, declarations="", resources=None, options=None):
    """Takes (threads, inputs, 4) or (threads, 4) and gives (threads, outputs, 4), all bit patterns.

    Spare threads of the last group read zeros and have their stores dropped.
    """
    rows = words(rows).reshape(len(rows), -1, 4)
    listing, outputs = kernel(body, rows.shape[1], declarations)
    initial = np.full((len(rows), outputs, 4), UNTOUCHED, np.uint32)
    return backend.dispatch(
        shader=assemble(listing),
        resources={"t0": rows, "u0": initial, **(resources or {})},
        groups=(-(-len(rows) // GROUP_SIZE), 1, 1),
        options=options,
    )["u0"]


def assert_words(actual, expected):
    np.testing.assert_array_equal(words(actual), words(expected), strict=True)


def sweep(backend, body, expected, **arguments):
    """Checks the one output against `expected(x, y, z, w)` for r0 = (0..6, 0..6, 11, 13)."""
    rows = [(x, y, 11, 13) for x in range(7) for y in range(7)]
    outputs = run_kernel(backend, body, rows, **arguments)
    assert_words(outputs, [[expected(*row)] for row in rows])
