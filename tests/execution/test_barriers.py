"""Groupshared memory and barriers, in flow that FXC finds uniform and Tint may not.

Only the Chromium runs put Tint's uniformity analysis to the test: naga has none.
"""

import numpy as np
import pytest

import dxbc2wgsl
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import assert_words, run_kernel, words

THREADS = 64
VALUES = np.random.default_rng(4).integers(1, 1000, (3, THREADS), np.uint32)


def run(backend, name, values=VALUES, **resources):
    resources["u0"] = values
    return backend.dispatch(shader=load(f"barriers/{name}"), resources=resources, groups=(3, 1, 1))[
        "u0"
    ]


def passed_along(row, rounds):
    """What `pass_along` in the fixtures leaves after so many rounds."""
    for _ in range(rounds):
        row = np.roll(row, -1) * 3 + np.arange(THREADS, dtype=np.uint32)
    return row


def test_prefix_sum(backend):
    assert_words(run(backend, "prefix_sum"), VALUES.cumsum(axis=1))


@pytest.mark.parametrize("name", ["shared_bound", "shared_bound_unoptimised", "atomic_bound"])
def test_a_loop_bound_read_from_groupshared_memory(backend, name):
    rounds = [row.max() % 5 if name == "atomic_bound" else row[0] % 5 for row in VALUES]
    assert len(set(rounds)) > 1
    assert_words(
        run(backend, name), [passed_along(*pair) for pair in zip(VALUES, rounds, strict=True)]
    )


def test_an_early_return_read_from_groupshared_memory(backend):
    values = VALUES.copy()
    values[:, 0] = [2, 3, 4]
    expected = [passed_along(values[0], 1), values[1], passed_along(values[2], 1)]
    assert_words(run(backend, "shared_return", values), expected)


def test_a_loop_that_runs_until_no_thread_changes_anything(backend):
    assert_words(run(backend, "until_settled"), np.maximum.accumulate(VALUES, axis=1))


def test_a_branch_on_the_group_id_and_a_constant(backend):
    outputs = run(backend, "group_branch", b0=words([2, 0, 0, 0]))
    assert_words(outputs, [passed_along(row, 2 * n) for n, row in enumerate(VALUES)])


def test_a_barrier_orders_writes_to_a_buffer(backend):
    assert_words(run(backend, "device_memory"), (VALUES * 2)[:, ::-1] + 1)


def test_threads_write_different_components_of_one_vector(backend):
    assert_words(run(backend, "shared_vectors"), VALUES.reshape(3, -1, 4).sum(-1).repeat(4, axis=1))


def shader(body):
    """r0.x is the thread's value, r1.x its index, r1.y its address and r1.z its neighbour's."""
    return assemble(
        f"""cs_5_0
        dcl_globalFlags refactoringAllowed
        dcl_uav_raw u0
        dcl_input vThreadIDInGroupFlattened
        dcl_input vThreadGroupID.x
        dcl_input vThreadID.x
        dcl_temps 4
        dcl_tgsm_raw g0, 256
        dcl_tgsm_raw g1, 16
        dcl_thread_group 64, 1, 1
        ishl r1.w, vThreadID.x, l(2)
        ld_raw r0.x, r1.w, u0.xxxx
        mov r1.x, vThreadIDInGroupFlattened.x
        imad r1.yz, r1.xxxx, l(0, 4, 4, 0), l(0, 0, 4, 0)
        and r1.z, r1.z, l(255)
        {body}
        store_raw u0.x, r1.w, r0.x
        ret"""
    )


def run_listing(backend, body):
    return backend.dispatch(shader=shader(body), resources={"u0": VALUES}, groups=(3, 1, 1))["u0"]


PASS_ALONG = """
    store_raw g0.x, r1.y, r0.x
    sync_g_t
    ld_raw r0.x, r1.z, g0.xxxx
    sync_g_t
    imad r0.x, r0.x, l(3), r1.x
"""


def test_a_uniform_counter_packed_beside_a_per_thread_value(backend):
    """One vector instruction advances both lanes, and one comparison tests both."""
    body = f"""
        mov r0.y, l(0)
        mov r3.x, r1.x
        iadd r3.y, vThreadGroupID.x, l(1)
        loop
          uge r2.xy, r0.xyxx, r3.xyxx
          breakc_nz r2.y
          {PASS_ALONG}
          iadd r0.xy, r0.xyxx, l(5, 1, 0, 0)
          and r2.x, r2.x, l(0)
          iadd r0.x, r0.x, r2.x
        endloop
    """
    expected = VALUES.copy()
    for group in range(3):
        for _ in range(group + 1):
            expected[group] = passed_along(expected[group], 1) + 5
    assert_words(run_listing(backend, body), expected)


@pytest.mark.parametrize(
    "step", ["iadd r2.y, r0.y, l(1)", "imad r2.y, r0.y, l(2), l(1)"], ids=["for", "while"]
)
def test_a_uniform_counter_moved_together_with_a_per_thread_value(backend, step):
    """No instruction mixes the lanes, but one WGSL variable for both would."""
    body = f"""
        mov r0.y, l(0)
        loop
          uge r2.x, r0.y, l(2)
          breakc_nz r2.x
          {PASS_ALONG}
          mov r2.x, r0.x
          {step}
          mov r0.xy, r2.xyxx
        endloop
    """
    assert_words(run_listing(backend, body), [passed_along(row, 2) for row in VALUES])


@pytest.mark.parametrize("jump", ["continuec_nz r2.x", "if_nz r2.x\ncontinue\nendif"])
def test_a_per_thread_continue_in_a_loop_with_a_barrier(backend, jump):
    body = f"""
        mov r0.y, l(0)
        loop
          uge r2.x, r0.y, l(3)
          breakc_nz r2.x
          iadd r0.y, r0.y, l(1)
          {PASS_ALONG}
          and r2.x, r0.x, l(1)
          {jump}
          iadd r0.x, r0.x, l(7)
        endloop
    """
    expected = VALUES.copy()
    for group, _ in np.ndindex(3, 3):
        row = passed_along(expected[group], 1)
        expected[group] = np.where(row & 1, row, row + 7)
    assert_words(run_listing(backend, body), expected)


# Odd values skip the addition. The second group takes JUMP, all of its threads together.
PARTING_SWITCH = """
    switch vThreadGroupID.x
      case l(1)
      JUMP
      default
      and r2.x, r0.x, l(1)
      breakc_nz r2.x
      iadd r0.x, r0.x, l(7)
      break
    endswitch
"""
PARTING_LOOP = """
    mov r0.z, l(1)
    loop
      ieq r2.x, vThreadGroupID.x, l(1)
      retc_nz r2.x
      breakc_z r0.z
      mov r0.z, l(0)
      and r2.x, r0.x, l(1)
      continuec_nz r2.x
      iadd r0.x, r0.x, l(7)
    endloop
"""


@pytest.mark.parametrize(
    "parting",
    [
        PARTING_SWITCH.replace("JUMP", "ret"),
        PARTING_SWITCH.replace("JUMP", "continue"),
        PARTING_LOOP,
    ],
    ids=["switch-ret", "switch-continue", "loop-ret"],
)
def test_threads_join_again_after_a_construct_that_a_whole_group_can_jump_out_of(backend, parting):
    body = f"""
        mov r0.y, l(2)
        loop
          breakc_z r0.y
          iadd r0.y, r0.y, l(-1)
          {parting}
          {PASS_ALONG}
        endloop
    """
    expected = VALUES.copy()
    for group in (0, 2, 0, 2):
        row = expected[group]
        expected[group] = passed_along(np.where(row & 1, row, row + 7), 1)
    assert_words(run_listing(backend, body), expected)
    assert dxbc2wgsl.translate(shader(body)).warnings == ()


def test_a_barrier_after_a_per_thread_loop_and_switch(backend):
    body = f"""
        and r2.x, r1.x, l(3)
        loop
          breakc_z r2.x
          iadd r2.x, r2.x, l(-1)
          switch r2.x
            case l(1)
            continue
            default
            break
          endswitch
          iadd r0.x, r0.x, l(1)
        endloop
        {PASS_ALONG}
    """
    added = np.tile(np.uint32([0, 1, 1, 2]), 16)
    assert_words(run_listing(backend, body), [passed_along(row + added, 1) for row in VALUES])


def test_a_switch_on_groupshared_memory_indexed_by_groupshared_memory(backend):
    body = f"""
        if_z r1.x
          mov r2.xyzw, l(8, 0, 0, 0)
          mov r2.z, vThreadGroupID.x
          store_raw g1.xyzw, l(0), r2.xyzw
        endif
        sync_g_t
        ld_raw r2.x, l(0), g1.xxxx
        ld_raw r2.x, r2.x, g1.xxxx
        switch r2.x
          case l(1)
          {PASS_ALONG}
          break
          case l(2)
          {PASS_ALONG * 2}
          break
        endswitch
    """
    assert_words(run_listing(backend, body), [passed_along(row, n) for n, row in enumerate(VALUES)])


def test_a_uniform_bound_kept_in_an_indexable_temporary(backend):
    values = run(backend, "array_bound")
    assert_words(values, [passed_along(row, n + 1) + row for n, row in enumerate(VALUES)])


def test_a_barrier_after_a_subroutine_that_some_threads_leave_early(backend):
    body = f"""
        call l0
        {PASS_ALONG}
        store_raw u0.x, r1.w, r0.x
        ret
        label l0
        and r2.x, r1.x, l(1)
        retc_nz r2.x
        iadd r0.x, r0.x, l(9)
    """
    added = np.tile(np.uint32([9, 0]), 32)
    assert_words(run_listing(backend, body), [passed_along(row + added, 1) for row in VALUES])


@pytest.mark.parametrize("fence", ["sync_g", "sync_ugroup", "sync_uglobal", "sync_uglobal_g"])
def test_a_fence_in_divergent_flow_is_left_out_with_a_warning(backend, fence):
    body = f"""
        and r2.x, r1.x, l(1)
        if_nz r2.x
          store_raw g0.x, r1.y, r0.x
          {fence}
          ld_raw r2.x, r1.y, g0.xxxx
          iadd r0.x, r0.x, r2.x
        endif
        {fence}
    """
    assert_words(run_listing(backend, body), VALUES * np.tile([1, 2], 32))
    assert any("sync" in (w.disassembly or "") for w in dxbc2wgsl.translate(shader(body)).warnings)


def test_groupshared_stores_out_of_range_are_dropped(backend):
    body = """
        and r1.x, vThreadID.x, l(15)
        ishl r1.y, r1.x, l(2)
        store_structured g0.x, r1.x, l(0), l(1)
        store_raw g1.x, r1.y, l(2)
        sync_g_t
        store_structured g0.x, r0.x, l(0), l(7)
        store_raw g1.x, r0.y, l(8)
        atomic_iadd g1, r0.y, l(9)
        sync_g_t
        ld_structured r2.x, r1.x, l(0), g0.xxxx
        ld_raw r2.y, r1.y, g1.xxxx
        out r2.xyxy
    """
    declarations = "dcl_tgsm_structured g0, 4, 16\ndcl_tgsm_raw g1, 64"
    outputs = run_kernel(
        backend, body, [[16 + n, 64 + 4 * n, 0, 0] for n in range(16)], declarations=declarations
    )
    assert_words(outputs, [[[1, 2, 1, 2]]] * 16)
