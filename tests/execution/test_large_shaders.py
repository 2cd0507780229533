import numpy as np

import dxbc2wgsl
from tests.support.arithmetic import ONES
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import assert_words, words


def test_an_unrolled_loop_from_the_compiler(backend):
    state = np.random.default_rng(5).integers(0, 2**32, (2, 64, 4), np.uint32)
    resources = {"u0": state.copy()}
    results = backend.dispatch(shader=load("large/unrolled"), resources=resources, groups=(2, 1, 1))
    for turn, i in np.ndindex(8, 64):
        other = state[:, (i + 2 * turn + 1) % 64]
        state[:, i] = (np.roll(state[:, i], -1, axis=1) + other) ^ (other >> np.uint32(turn + 1))
    assert_words(results["u0"], state)


def test_twenty_thousand_instructions_with_two_thousand_live_values(backend):
    """In assembly, because FXC takes too long to unroll this much.

    Drivers need minutes to allocate so many registers. The seed is therefore a constant that they
    can fold and the translator does not, so that their optimisers do the computing.
    """
    count, rounds, spare = 2048, 3, "r512.x"
    lanes = [f"r{i // 4}.{'xyzw'[i % 4]}" for i in range(count)]
    lines = ["cs_5_0", "dcl_uav_raw u0", "dcl_temps 513", "dcl_indexableTemp x0[1], 1"]
    lines += ["dcl_thread_group 1, 1, 1", "mov x0[0].x, l(12345)", f"mov {spare}, x0[0].x"]
    lines += [f"xor {lane}, {spare}, l({77 * i})" for i, lane in enumerate(lanes)]
    state = [12345 ^ 77 * i for i in range(count)]
    for turn, i in np.ndindex(rounds, count):
        other = (i + 2 * turn + 1) % count
        lines.append(f"ushr {spare}, {lanes[other]}, l({turn + 1})")
        lines.append(f"xor {spare}, {spare}, {lanes[other]}")
        lines.append(f"iadd {lanes[i]}, {lanes[i]}, {spare}")
        state[i] = state[i] + (state[other] >> turn + 1 ^ state[other]) & ONES
    for i in range(1, count):
        lines.append(f"imad r0.x, r0.x, l(31), {lanes[i]}")
        state[0] = state[0] * 31 + state[i] & ONES
    shader = assemble("\n".join([*lines, "store_raw u0.x, l(0), r0.x", "ret"]))
    assert len(lines) > 20_000
    assert dxbc2wgsl.translate(shader).wgsl.count(">>") == rounds * count
    results = backend.dispatch(shader=shader, resources={"u0": words([0])}, groups=(1, 1, 1))
    assert_words(results["u0"], state[:1])
