"""fcall, with the class chosen while translating or by the host at run time."""

import itertools

import numpy as np
import pytest

import dxbc2wgsl
from dxbc2wgsl.options import Options
from tests.support.fixtures import load
from tests.support.kernels import assert_words, words

VALUES = np.arange(16, dtype=np.uint32) * 3
# In the order of the function tables: ft0 to ft2 for `first`, ft3 to ft5 for `second`.
CLASSES = {
    "HighestBit": (3, lambda value: 1 << (value & 255).bit_length() >> 1 or 999),
    "Square": (2, lambda value: value * value),
    "Double": (1, lambda value: value * 2),
}
NEAR = words([[3, 0, 0, 0], [100, 0, 0, 0], [0] * 4, [2, 5, 0, 0]])
FAR = words([[0] * 4, [7, 1, 0, 0], [1000, 0, 0, 0]])


def instance(table, buffer=0, row=0):
    return words([table, buffer, row, 0, 0])


def check_operations(backend, first, second, options=None, **resources):
    resources["u0"] = np.stack([VALUES, VALUES], axis=1)
    shader = load("interfaces/operations")
    results = backend.dispatch(
        shader=shader, resources=resources, groups=(1, 1, 1), options=options
    )
    (first_tag, inner), (second_tag, outer) = CLASSES[first], CLASSES[second]
    expected = [[outer(inner(value)), 10 * first_tag + second_tag] for value in VALUES.tolist()]
    assert_words(results["u0"], expected)


@pytest.mark.parametrize(
    ("choices", "first", "second"),
    [
        ({"first": "Square", "second": "HighestBit"}, "Square", "HighestBit"),
        ({"fp0": "HighestBit", "fp1": "Double"}, "HighestBit", "Double"),
        ({"fp0": "ft2", "second": "ft4"}, "Double", "Square"),
    ],
)
def test_classes_chosen_by_option(backend, choices, first, second):
    check_operations(backend, first, second, Options(class_instances=choices))


def test_classes_chosen_at_run_time(backend):
    for (a, first), (b, second) in itertools.product(enumerate(CLASSES), repeat=2):
        check_operations(backend, first, second, fp0=instance(a), fp1=instance(3 + b))


def test_one_class_chosen_by_option_and_one_at_run_time(backend):
    options = Options(class_instances={"first": "Double"})
    check_operations(backend, "Double", "Square", options, fp1=instance(4))


def test_only_what_is_left_to_run_time_asks_the_host_for_values():
    def asked(**choices):
        shader = dxbc2wgsl.translate(
            load("interfaces/operations"), Options(class_instances=choices)
        )
        return [(value.kind, value.register) for value in shader.reflection.host_values]

    assert asked() == [("class-instance", "fp0"), ("class-instance", "fp1")]
    assert asked(first="Double") == [("class-instance", "fp1")]
    assert asked(first="Double", second="Double") == []


@pytest.mark.parametrize("choice", ["Cube", "ft3"])
def test_a_class_that_the_interface_does_not_offer_is_an_error(choice):
    with pytest.raises(dxbc2wgsl.OptionsError, match=choice):
        dxbc2wgsl.translate(load("interfaces/operations"), Options(class_instances={"fp0": choice}))


def test_an_array_of_instances_with_data_in_constant_buffers(backend):
    steps = [
        (instance(1, buffer=0, row=1), lambda value: value + 100),
        (instance(0, buffer=0, row=2), lambda value: value * 2 + 5),
        (instance(0, buffer=1, row=0), lambda value: value * 7 + 1),
        (instance(1, buffer=1, row=2), lambda value: value + 1000),
    ]
    for chosen in [steps[:3], steps[:0:-1], [steps[1]] * 3]:
        resources = {"b0": NEAR, "b1": FAR, "u0": VALUES}
        resources["fp0"] = np.concatenate([values for values, _ in chosen])
        expected = VALUES
        for _, apply in chosen:
            expected = apply(expected)
        shader = load("interfaces/instances")
        assert_words(
            backend.dispatch(shader=shader, resources=resources, groups=(1, 1, 1))["u0"], expected
        )


def test_instances_named_by_option(backend):
    choices = {"steps": "affineFar", "steps[1]": "addNear"}
    results = backend.dispatch(
        shader=load("interfaces/instances"),
        resources={"b0": NEAR, "b1": FAR, "u0": VALUES},
        groups=(1, 1, 1),
        options=Options(class_instances=choices),
    )
    assert_words(results["u0"], (VALUES * 7 + 1 + 100) * 7 + 1)


def test_a_long_array_of_instances_is_indexed_as_the_host_gave_it(backend):
    shader = load("interfaces/many_instances")
    assert "fp0: array<vec4u, 9>" in dxbc2wgsl.translate(shader).wgsl
    near = NEAR.copy()
    near[0, 0] = 7
    add_near, add_far, affine_far = instance(1, 0, 1), instance(1, 1, 2), instance(0, 1, 0)
    steps = [add_near, affine_far, add_far, add_near, add_near, add_far, affine_far]
    resources = {"b0": near, "b1": FAR, "u0": VALUES, "fp0": np.concatenate(steps)}
    results = backend.dispatch(shader=shader, resources=resources, groups=(1, 1, 1))
    assert_words(results["u0"], ((VALUES + 100) * 7 + 1 + 2200) * 7 + 1)
