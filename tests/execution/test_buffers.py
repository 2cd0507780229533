"""Raw and structured buffers. lavapipe hides a missing guard; Chromium shows it."""

import numpy as np
import pytest

from tests.support.arithmetic import ONES, SIGN, bits
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import assert_words, run_kernel, words

DATA = np.arange(100, 112, dtype=np.uint32)
ADDRESSES = [0, 4, 20, 32, 36, 40, 44, 48, 4096, SIGN, 0xFFFFFFF0]
# With a stride of 12 the last four give, modulo 2^32, a byte or word offset inside the buffer.
INDICES = [0, 1, 3, 4, 5, ONES, 0x15555556, 0x40000000, 0x55555556, 0xAAAAAAAB]


def declare(register, stride=None):
    kind = "resource" if register[0] == "t" else "uav"
    if stride is None:
        return f"dcl_{kind}_raw {register}"
    return f"dcl_{kind}_structured {register}, {stride}"


def word_at(address):
    return DATA[address // 4] if address // 4 < len(DATA) else 0


def run_alone(backend, declarations, body, resources):
    listing = f"cs_5_0\n{declarations}\ndcl_temps 4\ndcl_thread_group 1, 1, 1\n{body}\nret"
    return backend.dispatch(shader=assemble(listing), resources=resources, groups=(1, 1, 1))


@pytest.mark.parametrize("register", ["t1", "u1"])
def test_raw_loads_check_each_word(backend, register):
    body = f"""
        ld_raw r1.xyzw, r0.x, {register}.xyzw
        out r1.xyzw
        ld_raw r1.yw, r0.x, {register}.xzxy
        ld_raw r1.x, l(44), {register}.xxxx
        ld_raw r1.z, l(44), {register}.yyyy
        out r1.xyzw
    """
    outputs = run_kernel(
        backend,
        body,
        [[address] * 4 for address in ADDRESSES],
        declarations=declare(register),
        resources={register: DATA},
    )
    expected = [
        [[word_at(at + 4 * n) for n in range(4)], [111, word_at(at + 8), 0, word_at(at + 4)]]
        for at in ADDRESSES
    ]
    assert_words(outputs, expected)


@pytest.mark.parametrize("register", ["t1", "u1"])
def test_structured_loads_past_the_end_give_zero_even_when_the_offset_wraps(backend, register):
    body = f"""
        ld_structured r1.xyz, r0.x, l(0), {register}.zyxx
        ld_structured r1.w, r0.x, r0.y, {register}.yyyy
        out r1.xyzw
        ld_structured r1.xy, l(0x55555556), l(4), {register}.xyxx
        ld_structured r1.zw, l(3), l(4), {register}.xxxy
        out r1.xyzw
    """
    outputs = run_kernel(
        backend,
        body,
        [[index, 4, 0, 0] for index in INDICES],
        declarations=declare(register, 12),
        resources={register: DATA},
    )
    expected = [
        [[word_at(12 * index + at) for at in (8, 4, 0, 8)], [0, 0, 110, 111]] for index in INDICES
    ]
    assert_words(outputs, expected)


@pytest.mark.parametrize("address", [4, 36, 44, 48, SIGN, 0xFFFFFFF0])
@pytest.mark.parametrize("mask", ["x", "xyzw"])
def test_raw_stores_write_only_the_words_in_range(backend, mask, address):
    body = f"store_raw u0.{mask}, cb0[0].x, l(1, 2, 3, 4)"
    declarations = f"dcl_constantbuffer CB0[1], immediateIndexed\n{declare('u0')}"
    results = run_alone(backend, declarations, body, {"u0": DATA, "b0": words([address] * 4)})
    expected = DATA.copy()
    written = expected[address // 4 :][: len(mask)]
    written[:] = [1, 2, 3, 4][: len(written)]
    assert_words(results["u0"], expected)


@pytest.mark.parametrize("operand", ["register", "literal"])
def test_structured_stores_past_the_end_are_dropped_even_when_the_offset_wraps(backend, operand):
    body = "store_structured u0.xy, l(1), l(4), l(1, 2, 0, 0)\n"
    for n, index in enumerate(INDICES[3:]):
        source = f"cb0[{n}].x" if operand == "register" else f"l({index:#x})"
        body += f"store_structured u0.xyz, {source}, l(0), l(7, 8, 9, 0)\n"
    declarations = f"dcl_constantbuffer CB0[7], immediateIndexed\n{declare('u0', 12)}"
    constants = {"b0": words(INDICES[3:]).repeat(4)} if operand == "register" else {}
    results = run_alone(backend, declarations, body, {"u0": DATA, **constants})
    assert_words(results["u0"], [*DATA[:4], 1, 2, *DATA[6:]])


def test_a_guard_stays_where_the_index_only_looks_bounded(backend):
    """Each index is limited by something, but not to the array's four elements."""
    steps = [
        ("and r1.x, r0.x, l(7)", lambda x: x & 7),
        ("umin r1.x, r0.x, l(4)", lambda x: min(x, 4)),
        ("imin r1.x, r0.x, l(3)", lambda x: x if x >= SIGN else min(x, 3)),
        ("ushr r1.x, r0.x, l(29)", lambda x: x >> 29),
        ("ishr r1.x, r0.x, l(30)", lambda x: ONES if x >= SIGN else x >> 30),
        ("udiv null, r1.x, r0.x, r0.y", lambda x: ONES),
        ("udiv null, r1.x, r0.x, l(5)", lambda x: x % 5),
        ("and r1.x, r0.x, l(3)\niadd r1.x, r1.x, l(-1)", lambda x: (x & 3) - 1 & ONES),
        ("and r1.x, r0.x, l(3)\nishl r1.x, r1.x, l(31)", lambda x: x << 31 & ONES),
        ("and r1.x, r0.x, l(3)\nor r1.x, r1.x, l(4)", lambda x: x & 3 | 4),
        ("ult r1.x, r0.x, l(2)", lambda x: ONES * (x < 2)),
        ("ubfe r1.x, l(3), l(0), r0.x", lambda x: x & 7),
        ("ibfe r1.x, l(2), l(0), r0.x", lambda x: ONES if x & 2 else x & 1),
        ("movc r1.x, r0.x, l(4), l(1)", lambda x: 4 if x else 1),
        ("iadd r1.x, vThreadID.x, r0.y", lambda x: values.index(x)),
    ]
    values = [0, 1, 2, 3, 4, 7, 9, SIGN, ONES]
    body = "".join(f"{code}\nmov r2.xyzw, icb[r1.x + 0].xyzw\nout r2.xyzw\n" for code, _ in steps)
    table = "dcl_immediateConstantBuffer { {1, 0, 0, 0}, {2, 0, 0, 0}, {3, 0, 0, 0}, {4, 0, 0, 0} }"
    outputs = run_kernel(backend, body, [[x, 0, 0, 0] for x in values], declarations=table)
    expected = [[index(x) + 1 if index(x) < 4 else 0 for _, index in steps] for x in values]
    assert_words(outputs[:, :, 0], expected)


def test_a_load_is_not_moved_past_a_store(backend):
    body = """
        ld_raw r0.x, l(0), u0.xxxx
        ld_raw r0.y, l(4), u0.xxxx
        store_raw u0.x, l(0), r0.y
        store_raw u0.x, l(4), r0.x
        ld_raw r0.z, l(8), u0.xxxx
        iadd r0.z, r0.z, l(1)
        atomic_iadd u0, l(8), l(50)
        store_raw u0.x, l(12), r0.z
        ld_raw r1.x, l(16), u0.xxxx
        mov r1.y, l(0)
        loop
          ld_raw r1.z, l(16), u0.xxxx
          iadd r1.z, r1.z, r1.x
          store_raw u0.x, l(16), r1.z
          breakc_nz r1.y
          mov r1.y, l(1)
        endloop
    """
    results = run_alone(backend, declare("u0"), body, {"u0": DATA[:5]})
    assert_words(results["u0"], [101, 100, 152, 103, 312])


def test_bufinfo_counts_bytes_or_structures(backend):
    declarations = [declare("t1"), declare("t2", 12), declare("u1"), declare("u2", 16)]
    registers = ["t1", "t2", "u1", "u2"]
    body = "".join(f"bufinfo r1.{c}, {r}.xxxx\n" for c, r in zip("xyzw", registers, strict=True))
    outputs = run_kernel(
        backend,
        body + "out r1.xyzw\nbufinfo r1.xyzw, t2.xyzw\nout r1.xyzw",
        [[0] * 4],
        declarations="\n".join(declarations),
        resources=dict.fromkeys(registers, DATA) | {"u1": DATA[:5]},
    )
    assert_words(outputs, [[[48, 4, 20, 3], [4, 4, 4, 4]]])


def test_loads_with_a_status_report_that_everything_is_resident(backend):
    body = """
        ld_raw_s r1.x, r2.x, l(8), t1.xxxx
        ld_structured_s r1.y, r2.y, l(1), l(8), t2.xxxx
        check_access_fully_mapped r1.z, r2.x
        check_access_fully_mapped r1.w, r2.y
        out r1.xyzw
    """
    outputs = run_kernel(
        backend,
        body,
        [[0] * 4],
        declarations=f"{declare('t1')}\n{declare('t2', 12)}",
        resources={"t1": DATA, "t2": DATA},
    )
    assert_words(outputs, [[[102, 105, ONES, ONES]]])


@pytest.mark.parametrize("name", ["particles", "particles_stripped"])
def test_structures_with_float_and_integer_fields(backend, name):
    particle = np.dtype(
        [
            ("position", "f4", 3),
            ("id", "u4"),
            ("age", "i4"),
            ("velocity", "f4", 3),
            ("payload", "u4"),  # a float in the shader, which only copies it
            ("alive", "u4"),
            ("history", "f4", 3),
            ("turn", "f4", (2, 2)),
        ]
    )
    before = np.zeros(5, particle)
    before["position"] = np.arange(15).reshape(5, 3)
    before["velocity"] = [2, -4, 8]
    before["id"] = [1, ONES, 0x7F800001, 5, 0]
    before["age"] = [-3, 0, 7, -(2**31), 2]
    before["payload"] = [1, 0x7F800001, ONES, SIGN, bits(1.5)]
    before["alive"] = [1, 0, 2, ONES, SIGN]
    before["history"] = np.arange(15).reshape(5, 3) + 0.5
    before["turn"] = np.arange(20).reshape(5, 2, 2)
    after = before.copy()
    after["position"] += 0.5 * before["velocity"] * (before["alive"] != 0)[:, None]
    after["id"] += 1
    after["age"] >>= 1
    after["alive"] = 0
    after["history"][range(5), np.arange(5) % 3] = before["turn"][:, 1, 0]  # column-major ._12
    as_words = before.view(np.uint32)
    resources = {"t0": as_words, "u0": np.zeros_like(as_words)}
    results = backend.dispatch(
        shader=load(f"buffers/{name}"), resources=resources, groups=(1, 1, 1)
    )
    assert_words(results["u0"], after.view(np.uint32))


def test_append_and_consume(backend):
    resources = {
        "u0": np.arange(40, dtype=np.uint32),
        "u0.counter": words([36]),
        "u1": np.zeros((16, 2), np.uint32),
        "u1.counter": words([2]),
    }
    results = backend.dispatch(shader=load("buffers/queue"), resources=resources, groups=(2, 1, 1))
    kept = [[n, n * n] for n in range(4, 36) if n % 3 == 0]  # consume yields the new count
    assert (results["u0.counter"][0], results["u1.counter"][0]) == (4, 2 + len(kept))
    assert sorted(results["u1"][2 : 2 + len(kept)].tolist()) == kept
    assert not results["u1"][:2].any() and not results["u1"][2 + len(kept) :].any()


def test_counters_wrap_and_count_even_when_the_result_is_unused(backend):
    body = """
        imm_atomic_alloc r0.x, u0
        imm_atomic_alloc r0.y, u0
        imm_atomic_alloc r1.x, u0
        imm_atomic_consume r0.z, u1
        imm_atomic_consume r0.w, u1
        store_structured u0.xyzw, l(0), l(0), r0.wzyx
        store_structured u1.x, r0.w, l(0), l(5)
        store_structured u1.x, r0.z, l(0), l(6)
    """
    resources = {
        "u0": DATA[:4],
        "u0.counter": words([ONES]),
        "u1": DATA[:2],
        "u1.counter": words([1]),
    }
    results = run_alone(backend, f"{declare('u0', 16)}\n{declare('u1', 4)}", body, resources)
    assert_words(results["u0"], [ONES, 0, 0, ONES])
    assert_words(results["u1"], [6, 101])
    assert (results["u0.counter"][0], results["u1.counter"][0]) == (2, ONES)


def test_thread_ids(backend):
    shape = (2 * 2, 3 * 2, 2 * 4, 10)  # z, y, x
    resources = {"u0": np.zeros(shape, np.uint32)}
    results = backend.dispatch(
        shader=load("buffers/thread_ids"), resources=resources, groups=(2, 3, 2)
    )
    for z, y, x in np.ndindex(shape[:3]):
        local = [x % 4, y % 2, z % 2]
        flat = local[0] + 4 * local[1] + 8 * local[2]
        assert results["u0"][z, y, x].tolist() == [x, y, z, x // 4, y // 2, z // 2, *local, flat]
