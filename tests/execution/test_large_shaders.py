import numpy as np

from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import assert_words


def mixed(state, rounds):
    """The network of large/unrolled.hlsl, on (threads, vectors, 4)."""
    state, vectors = state.copy(), state.shape[1]
    for turn, i in np.ndindex(rounds, vectors):
        other = state[:, (i + 2 * turn + 1) % vectors]
        state[:, i] = (np.roll(state[:, i], -1, axis=1) + other) ^ (other >> np.uint32(turn + 1))
    return state


def check(backend, shader, vectors, rounds):
    state = np.random.default_rng(5).integers(0, 2**32, (2, vectors, 4), np.uint32)
    results = backend.dispatch(shader=shader, resources={"u0": state}, groups=(2, 1, 1))
    assert_words(results["u0"], mixed(state, rounds))


def test_an_unrolled_loop_from_the_compiler(backend):
    check(backend, load("large/unrolled"), vectors=64, rounds=8)


def test_twenty_thousand_instructions_with_two_thousand_live_values(backend):
    """The same network in assembly: FXC takes too long to unroll this much."""
    vectors, rounds = 512, 13
    spare = f"r{vectors}"
    lines = ["cs_5_0", "dcl_uav_structured u0, 2048", "dcl_input vThreadID.x"]
    lines += [f"dcl_temps {vectors + 2}", "dcl_thread_group 1, 1, 1"]
    lines.append(f"imad r{vectors + 1}.xyzw, vThreadID.xxxx, l(4, 4, 4, 4), l(0, 1, 2, 3)")
    places = [f"r{vectors + 1}.{'xyzw'[i // 128]}, l({16 * (i % 128)})" for i in range(vectors)]
    lines += [f"ld_structured r{i}.xyzw, {place}, u0.xyzw" for i, place in enumerate(places)]
    for turn, i in np.ndindex(rounds, vectors):
        other = f"r{(i + 2 * turn + 1) % vectors}.xyzw"
        lines.append(f"iadd r{i}.xyzw, r{i}.yzwx, {other}")
        lines.append(f"ushr {spare}.xyzw, {other}, l({turn + 1})")
        lines.append(f"xor r{i}.xyzw, r{i}.xyzw, {spare}.xyzw")
    lines += [f"store_structured u0.xyzw, {place}, r{i}.xyzw" for i, place in enumerate(places)]
    assert len(lines) > 20_000
    check(backend, assemble("\n".join([*lines, "ret"])), vectors, rounds)
