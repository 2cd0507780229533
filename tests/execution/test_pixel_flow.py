"""Derivatives and discard, over a 4 by 4 target."""

import numpy as np

from tests.support.assembler import assemble
from tests.support.fixtures import load

Y, X = np.mgrid[:4, :4] + 0.5


def draw(backend, name, targets=("o0",), **resources):
    cleared = {target: np.full((4, 4, 4), -7, np.float32) for target in targets}
    shader = load(f"pixels/{name}")
    return backend.draw(vertex=None, pixel=shader, resources=resources, targets=cleared)


def image(*channels):
    return np.stack([np.broadcast_to(channel, (4, 4)) for channel in channels], axis=-1)


def test_fine_and_coarse_derivatives(backend):
    results = draw(backend, "derivatives", ("o0", "o1"))
    np.testing.assert_array_equal(results["o0"], image(Y, 3, X, -5))
    # A coarse derivative comes from either row or column of the quad.
    np.testing.assert_array_equal(results["o1"][..., 1::2], image(3, -5))
    np.testing.assert_array_equal(results["o1"][..., ::2] // 2, image(Y // 2, X // 2))


def test_shader_model_4_derivatives(backend):
    np.testing.assert_array_equal(draw(backend, "old_derivatives")["o0"], image(3, -1, 0, 0.25))


def test_derivatives_inside_a_branch(backend):
    expected = np.where((X < 2)[..., None], [1, 0, 0, 1], 9)
    np.testing.assert_array_equal(draw(backend, "branch_derivatives")["o0"], expected)


def test_a_discarded_pixel_writes_nothing_more_but_still_feeds_derivatives(backend):
    results = draw(backend, "discards", u1=np.zeros((4, 4, 2), np.uint32))
    kept = (X != 1.5) & (Y != 2.5)
    np.testing.assert_array_equal(results["o0"], np.where(kept[..., None], image(Y, X, 0, 1), -7))
    np.testing.assert_array_equal(results["u1"], image(1, kept))


def test_outputs_are_written_at_a_return_inside_a_loop(backend):
    np.testing.assert_array_equal(draw(backend, "loop_return")["o0"][..., 0], [[1, 2, -1, -1]] * 4)


def test_a_pixel_shader_that_ends_in_a_loop(backend):
    shader = assemble(
        """ps_5_0
        dcl_input_ps_siv linear noperspective v0.x, position
        dcl_output o0.xyzw
        dcl_temps 1
        mov o0.xyzw, l(1.0, 1.0, 1.0, 1.0)
        mov r0.x, l(1.0)
        loop
          lt r0.y, v0.x, r0.x
          retc_nz r0.y
          add r0.x, r0.x, r0.x
          mov o0.x, r0.x
        endloop
        ret"""
    )
    results = backend.draw(pixel=shader, targets={"o0": np.zeros((4, 4, 4), np.float32)})
    np.testing.assert_array_equal(results["o0"], image([1, 2, 4, 4], 1, 1, 1))
