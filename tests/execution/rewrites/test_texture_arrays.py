"""Each column of pixels chooses its own texture; the fourth column's index is out of range."""

import numpy as np
import pytest

from tests.support.fixtures import load

CLAMP, REPEAT = {"address_mode_u": "clamp-to-edge"}, {"address_mode_u": "repeat"}


def draw(backend, name, resources, channels=1):
    target = np.full((4, 4, channels), -1, np.float32)
    pixel = load(f"rewrites/texture_array_{name}")
    return backend.draw(vertex=None, pixel=pixel, resources=resources, targets={"o0": target})["o0"]


def test_derivatives_survive_a_choice_that_differs_within_a_quad(backend):
    resources = {"s0": {"mipmap_filter": "nearest"}}
    for image in range(3):
        resources[f"t{2 + image}"] = [
            np.full((16 >> level, 16 >> level, 1), 10 * (image + 1) + level, np.float16)
            for level in range(5)
        ]
    row = [[11, 12], [21, 22], [31, 32], [0, 0]]
    np.testing.assert_array_equal(draw(backend, "implicit", resources, 2), [row] * 4)


def test_comparisons_have_no_gradient_form_and_are_made_for_every_element(backend):
    depths = [0.25, 0.5, 0.75]
    resources = {
        f"t{2 + n}": np.full((2, 2, 1), depth, np.float32) for n, depth in enumerate(depths)
    }
    resources["s3"] = {"compare": "less"}
    expected = [[(y + 0.5) / 4 < depth for depth in [*depths, 0]] for y in range(4)]
    np.testing.assert_array_equal(draw(backend, "compared", resources)[..., 0], expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("paired", [[12, 21, 0, 0]] * 4),
        ("crossed", [[12, 22, 32, 0], [11, 21, 31, 0], [0] * 4, [0] * 4]),
    ],
)
def test_a_texture_and_a_sampler_both_chosen(backend, name, expected):
    resources = {f"t{1 + n}": np.float16([[[10 * n + 1], [10 * n + 2]]]) for n in (1, 2, 3)}
    resources |= {"s1": CLAMP, "s2": REPEAT}
    np.testing.assert_array_equal(draw(backend, name, resources)[..., 0], expected)
