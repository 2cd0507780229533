import itertools

import numpy as np
import pytest

from tests.support.arithmetic import ONES, SIGN, bits
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import GROUP_SIZE, assert_words, run_kernel, words


def signed(word):
    return word - 2 * (word & SIGN)


# The new contents, from the old and the operand. The exchanges compare with 1.
UPDATES = {
    "and": lambda old, value: old & value,
    "or": lambda old, value: old | value,
    "xor": lambda old, value: old ^ value,
    "iadd": lambda old, value: old + value,
    "imax": lambda old, value: max(old, value, key=signed),
    "imin": lambda old, value: min(old, value, key=signed),
    "umax": max,
    "umin": min,
}
UPDATES = {f"{form}atomic_{name}": rule for form in ("", "imm_") for name, rule in UPDATES.items()}
UPDATES["imm_atomic_exch"] = lambda old, value: value
UPDATES["imm_atomic_cmp_exch"] = lambda old, value: value if old == 1 else old
UPDATES["atomic_cmp_store"] = UPDATES["imm_atomic_cmp_exch"]
PAIRS = list(itertools.product([0, 1, 6, SIGN, SIGN - 1, ONES, 0xF0F0F0F3, 0x7F800001], repeat=2))


def instruction(name, memory, address, value):
    result = "r1.y, " if name.startswith("imm_") else ""
    compare = "l(1), " if "cmp" in name else ""
    return f"{name} {result}{memory}, {address}, {compare}{value}\n"


@pytest.mark.parametrize("layout", ["raw", "structured"])
@pytest.mark.parametrize("memory", ["u1", "g0"])
def test_each_atomic_beside_plain_loads_and_stores(backend, memory, layout):
    """Each thread has a word of its own: it stores the old value, updates it and reads it back."""
    shared = memory == "g0"
    body = f"and r2.x, vThreadID.x, l({GROUP_SIZE - 1 if shared else 255})\n"
    if layout == "raw":
        body += "imad r2.x, r2.x, l(8), l(4)\n"
        place, address = "r2.x", "r2.x"
        declaration = f"dcl_tgsm_raw g0, {8 * GROUP_SIZE}" if shared else "dcl_uav_raw u1"
    else:
        body += "mov r2.y, l(4)\n"
        place, address = "r2.x, l(4)", "r2.xyxx"
        declaration = (
            f"dcl_tgsm_structured g0, 8, {GROUP_SIZE}" if shared else "dcl_uav_structured u1, 8"
        )
    for name in UPDATES:
        body += f"store_{layout} {memory}.x, {place}, r0.x\nmov r1.y, r0.x\n"
        body += instruction(name, memory, address, "r0.y")
        body += f"ld_{layout} r1.x, {place}, {memory}.xxxx\nout r1.xyxy\n"
    outputs = run_kernel(
        backend,
        body,
        [[old, value, 0, 0] for old, value in PAIRS],
        declarations=declaration,
        resources={} if shared else {"u1": np.zeros((len(PAIRS), 2), np.uint32)},
    )
    for slot, (name, update) in enumerate(UPDATES.items()):
        expected = [[update(old, value) & ONES, old] for old, value in PAIRS]
        assert outputs[:, slot, :2].tolist() == expected, name


@pytest.mark.parametrize("layout", ["raw", "structured"])
def test_atomics_out_of_range_write_nothing(backend, layout):
    """After each one the words are summed, so that two stray updates cannot cancel out."""
    if layout == "raw":
        declaration, addresses = "dcl_uav_raw u0", [16, 20, SIGN, 0xFFFFFFFC]
    else:
        declaration, addresses = "dcl_uav_structured u0, 16", [1, ONES, 0x10000000, 0x40000000]
    place = "l(0)" if layout == "raw" else "l(0), l(0)"
    body = "mov r2.xyzw, l(0, 0, 0, 0)\nmov r0.y, l(0)\nmov r0.x, cb0[0].x\n"
    for name in UPDATES:
        value = "l(0)" if name.endswith(("and", "min")) else "l(6)"
        body += instruction(name, "u0", "r0.x" if layout == "raw" else "r0.xyxx", value)
        body += f"ld_{layout} r3.xyzw, {place}, u0.xyzw\niadd r2.xyzw, r2.xyzw, r3.xyzw\n"
    shader = assemble(
        f"""cs_5_0
        dcl_constantbuffer CB0[1], immediateIndexed
        {declaration}
        dcl_temps 4
        dcl_thread_group 1, 1, 1
        {body}store_{layout} u0.xyzw, {place}, r2.xyzw
        ret"""
    )
    for address in addresses:
        resources = {"b0": words([address] * 4), "u0": words([1] * 4)}
        results = backend.dispatch(shader=shader, resources=resources, groups=(1, 1, 1))
        assert_words(results["u0"], [len(UPDATES)] * 4)


def test_contended_atomics_lose_no_update(backend):
    values = np.random.default_rng(3).integers(-1000, 1000, 256).astype(np.int32)
    resources = {
        "t0": values,
        "u0": words([0, 0, 0, 0, 0, 0, 0, 0]),
        "u1": np.zeros(256, np.uint32),
    }
    results = backend.dispatch(
        shader=load("buffers/contention"), resources=resources, groups=(4, 1, 1)
    )
    unsigned = values.view(np.uint32)
    total = bits(float(values.sum()))
    assert_words(
        results["u0"], [256, values.min(), values.max(), unsigned.max(), total, 1, 1, values.sum()]
    )
    assert sorted(results["u1"]) == list(range(256))
