"""Stages, vertex data and targets that disagree in ways that Direct3D allows."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dxbc2wgsl import Options, OptionsError, link, translate, unmatched_keys, validate
from tests.support.assembler import assemble
from tests.support.triangles import corners, render, stage, target


def draw(backend, indices, target_type, pixel="indices_ps"):
    return render(
        backend,
        vertex=stage("indices_vs"),
        pixel=stage(pixel),
        vertices={"POSITION": corners(), "BLENDINDICES": np.stack([indices] * 3)},
        targets={"o0": target(4, target_type)},
    )["o0"][0, 0]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (np.array([1, 2, 0xFFFFFFFF, 0x80000000], np.uint32), [1, 2, -1, -(2**31)]),
        (np.array([1, 255], np.uint8), [1, 255, 0, 1]),
        (np.array([1.0, -2.0], np.float32), [0x3F800000, -0x40000000, 0, 0x3F800000]),
    ],
)
def test_an_attribute_of_another_type_keeps_its_bits(backend, data, expected):
    assert_array_equal(draw(backend, data, np.int32), expected)


@pytest.mark.parametrize(
    ("target_type", "expected"),
    [
        (np.uint32, [5, 300, 0xFFFFFFFF, 0xFFFFFED4]),
        (np.int8, [5, 127, -1, -128]),
        (np.uint8, [5, 255, 255, 255]),
    ],
)
def test_an_integer_target_takes_either_sign_and_clamps(backend, target_type, expected):
    assert_array_equal(draw(backend, np.array([5, 300, -1, -300], np.int32), target_type), expected)


def test_stages_meet_by_register_and_a_missing_output_is_zero(backend):
    data = np.array([4, -3, 2, 1], np.int32)
    assert_array_equal(draw(backend, data, np.int32, "stranger_ps"), data)


def test_the_options_give_the_types_in_the_reflection():
    options = Options(
        attribute_types={"blendindices0": "R8G8B8A8_UINT"}, target_types={"o0": "u32"}
    )
    blobs = stage("indices_vs"), stage("indices_ps")
    pair = link(*blobs, options)
    assert [each.type for each in pair.vertex.reflection.inputs] == ["f32", "u32"]
    assert [each.type for each in pair.fragment.reflection.outputs] == ["u32"]
    assert not unmatched_keys(blobs, options)
    assert len(unmatched_keys(blobs, Options(attribute_types={"NORMAL": "u32"}))) == 1
    validate(pair, "both")


def test_a_float_target_for_integers_is_undefined():
    shader = translate(stage("indices_ps"), Options(target_types={"o0": "f32"}))
    assert [warning.code for warning in shader.warnings] == ["mismatched-target"]


@pytest.mark.parametrize("types", [{"o8": "u32"}, {"o0": "uint"}, {"o0": 3}])
def test_a_wrong_target_type_is_an_error(types):
    with pytest.raises(OptionsError, match="target_types"):
        Options(target_types=types)


def test_nan_is_zero_in_a_unorm_target_and_in_depth(backend):
    pixel = assemble(
        "ps_5_0\ndcl_constantbuffer cb0[1], immediateIndexed\ndcl_output o0.xyzw\n"
        "dcl_output oDepth\nmov o0.xyzw, cb0[0].xyzw\nmov oDepth, cb0[0].x\nret"
    )
    results = backend.draw(
        pixel=pixel,
        resources={"b0": np.array([np.nan, np.inf, -np.nan, 0.2], np.float32)},
        targets={"o0": np.ones((1, 1, 4), np.uint8), "depth": np.ones((1, 1, 1), np.float32)},
    )
    assert results["o0"].ravel().tolist() == [0, 255, 0, 51]
    assert results["depth"].item() == 0
