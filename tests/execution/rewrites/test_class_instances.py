"""Instances with data, textures and samplers of their own."""

import numpy as np
import pytest

from dxbc2wgsl.options import Options
from tests.support.fixtures import load
from tests.support.kernels import words

LAYERED, FLAT = 0, 1
NINE, STORED = 0, 1
# Two texels each: a clamping sampler reads the second, and a repeating one the first.
TEXTURES = {f"t{n}": np.float16([[[2 * n + 1], [2 * n + 2]]]) for n in range(4)}
SAMPLERS = {"s0": {"address_mode_u": "clamp-to-edge"}, "s1": {"address_mode_u": "repeat"}}
WEIGHTS = np.float32([[0.5, 0, 0, 0], [10, 0, 0, 0], [100, 0, 0, 0]])


def shade(backend, name, instance, options=None, **resources):
    resources = {**TEXTURES, **SAMPLERS, "b0": WEIGHTS, "fp0": words(instance), **resources}
    pixel = load(f"rewrites/instance_textures_{name}")
    targets = {"o0": np.zeros((1, 1, 1), np.float32)}
    results = backend.draw(
        vertex=None, pixel=pixel, resources=resources, targets=targets, options=options
    )
    return results["o0"].item()


@pytest.mark.parametrize(
    ("instance", "expected"),
    [
        ([FLAT, 0, 0, 0, 0], 0.5),
        ([LAYERED, 0, 1, 0, 0], 2 + 10 * 4),
        ([LAYERED, 0, 2, 2, 1], 5 + 100 * 7),
        ([LAYERED, 0, 2, 3, 0], 8 + 100 * 0),  # t4 is not there
        ([LAYERED, 5, 2, 0, 0], 2 + 0 * 4),  # nor is b5
    ],
)
def test_instances_that_the_shader_declares(backend, instance, expected):
    assert shade(backend, "declared", instance) == expected


def test_a_named_instance_fixes_the_class_and_the_data(backend):
    options = Options(class_instances={"material": "moss"})
    assert shade(backend, "declared", [FLAT, 9, 9, 2, 1], options) == 5 + 100 * 7


def test_created_instances_are_guessed_to_use_the_first_registers(backend):
    assert shade(backend, "created", [LAYERED, 0, 1, 0, 0]) == 2 + 10 * 4


def test_options_give_created_instances_more_registers(backend):
    options = Options(array_sizes={"b": 2, "t": 4, "s": 2})
    assert shade(backend, "created", [LAYERED, 1, 1, 2, 1], options, b1=3 * WEIGHTS) == 5 + 30 * 7


def digits(backend, options=None, **resources):
    rows = np.zeros((7, 4), np.uint32)
    rows[::2, 0] = [6, 1, 2, 3]  # the count, then each instance's digit
    resources |= {"b2": rows, "u0": words([0])}
    shader = load("rewrites/instance_array")
    results = backend.dispatch(
        shader=shader, resources=resources, groups=(1, 1, 1), options=options
    )
    return results["u0"].item()


def test_an_array_of_interfaces_set_by_the_host(backend):
    one, two, three = ([STORED, 2, row, 0, 0] for row in (1, 3, 5))
    nine = [NINE, 0, 0, 0, 0]
    assert digits(backend, fp0=words([three, nine, one, two, nine, three])) == 391293


def test_an_array_of_interfaces_set_by_options(backend):
    choices = {"digits": "stored[1]", "digits[2]": "stored[2]", "fp0[5]": "stored[0]"}
    assert digits(backend, Options(class_instances=choices)) == 223221
