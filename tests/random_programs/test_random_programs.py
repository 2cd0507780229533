"""A quick run of random programs. campaign.py runs thousands, and shrinks what fails."""

import re

import numpy as np
import pytest

from dxbc2wgsl import translate
from tests.random_programs import evaluator, generator
from tests.random_programs.campaign import AGREED, judge, small_device
from tests.random_programs.shrink import shrink
from tests.support.assembler import assemble

SEEDS = range(24)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_agrees_with_the_evaluator(backend, seed):
    assert judge(backend, generator.generate(seed), seed) == (AGREED, "")


@pytest.mark.parametrize("seed", range(3, 32, 4))  # those with barriers
def test_a_random_program_agrees_when_it_is_split(backend, seed):
    assert judge(backend, generator.generate(seed), seed, options=small_device(seed)) == (
        AGREED,
        "",
    )


def test_the_quick_run_has_every_kind_of_flow():
    used = {line.split()[0] for seed in SEEDS for line in generator.generate(seed).splitlines()}
    assert used >= {"if_z", "else", "loop", "switch", "default", "break", "breakc_nz", "call"}
    assert used >= {"continuec_z", "retc_nz", "swapc", "sync_g_t", "mad", "ftou", "store_raw"}


def test_the_quick_run_has_idioms_and_counted_loops():
    blobs = [assemble(generator.listing(generator.generate(seed))) for seed in SEEDS]
    wgsl = "".join(translate(blob).wgsl for blob in blobs)
    assert set(re.findall(r"(\w+) ?\(", wgsl)) >= {"for", "normalize", "clamp", "sign", "mat3x3f"}


def test_the_evaluator_on_a_program_worked_out_by_hand():
    body = """
        mov r0.xyzw, l(0, 0, 1, 2)
        loop
          switch r0.x
            case l(0)
            mov r0.zw, r0.wwwz
            case l(1)
            iadd r0.x, r0.x, l(1)
            continue
            default
            break
          endswitch
          callc_nz vThreadID.x, l0
          break
        endloop
        store_structured u0.xyzw, vThreadID.x, l(0), r0.xyzw
        ret
        label l0
        mov r0.y, l(5)
        ieq r1.x, vThreadID.x, l(1)
        retc_nz r1.x
        mov r0.y, l(6)
        ret
    """
    results = evaluator.run(generator.listing(body), generator.inputs(0))
    np.testing.assert_array_equal(results["u0"][:3, 0], [[2, 0, 2, 1], [2, 5, 2, 1], [2, 6, 2, 1]])


@pytest.mark.parametrize(
    "body",
    [
        "add r0.x, r0.x, l(1)",
        "loop\nendloop",
        "if_nz vThreadID.x\nsync_g_t\nendif",
        "sqrt r0.x, l(9.0)\nftoi r0.x, r0.x\nstore_structured u0.x, vThreadID.x, l(0), r0.x",
    ],
)
def test_the_evaluator_refuses_a_program_without_one_right_answer(body):
    with pytest.raises(evaluator.Unpredictable):
        evaluator.run(generator.listing(body), generator.inputs(0))


def test_shrinking_keeps_only_what_the_failure_needs():
    body = "nop\nloop\nif_z r0.x\nnop\nineg r0.x, r0.x\nelse\nbreak\nendif\nendloop\nnop\n"
    assert shrink(body, lambda text: "ineg" in text) == "ineg r0.x, r0.x\n"
