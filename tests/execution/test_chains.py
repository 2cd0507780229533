"""Else-if chains, which DXBC nests."""

import numpy as np
from numpy.testing import assert_array_equal

from dxbc2wgsl import translate, validate
from tests.support.fixtures import load
from tests.support.kernels import run_kernel


def test_the_longest_chain_of_fxc(backend):
    keys = np.arange(256, dtype=np.uint32)[::-1].copy()
    resources = {"keys": keys, "results": np.zeros(256, np.uint32)}
    results = backend.dispatch(shader=load("flow/chain"), resources=resources, groups=(4, 1, 1))
    link = keys // 3
    assert_array_equal(results["results"], np.where(link < 64, keys * link + keys[link], 7))


def test_a_chain_is_written_with_else_if():
    shader = translate(load("flow/chain"))
    assert shader.wgsl.count("} else if ") > 50
    validate(shader, "both")


def test_a_chain_in_a_loop_starts_afresh_in_each_round(backend):
    links = "".join(
        f"ieq r2.x, r0.x, l({n})\nif_nz r2.x\nimad r1.x, r1.x, l(100), l({n})\nelse\n"
        for n in range(1, 71)  # 0, which the spare threads read, ends the loop
    )
    body = f"""
        mov r1.x, l(0)
        loop
          {links} break
          {"endif;" * 70}
          mov r0.xyzw, r0.yzww
        endloop
        out r1.xxxx
    """
    rows = np.array([[69, 2, 40, 99], [1, 17, 16, 99], [99, 1, 1, 99]], np.uint32)
    results = run_kernel(backend, body.replace(";", "\n"), rows)
    assert results[:, 0, 0].tolist() == [690240, 11716, 0]
