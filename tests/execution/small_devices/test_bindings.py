"""Shaders with more buffers or storage textures than the target can bind."""

import json
from importlib import resources

import jsonschema
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dxbc2wgsl import Options, Reflection, UnsupportedError, translate, validate
from tests.support.fixtures import load
from tests.support.kernels import run_kernel
from tests.support.texturing import declare

STORAGE, UNIFORM = "maxStorageBuffersPerShaderStage", "maxUniformBuffersPerShaderStage"
BUFFERS = load("small_devices/buffers")
ITEM = np.dtype([("place", "f4", 3), ("id", "u4"), ("counts", "i4", 3)])


def floats(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


def padded(array, start=0):
    """Eight rows from `start`, with the zeros that Direct3D reads past the end."""
    return np.concatenate([array, np.zeros((16, *array.shape[1:]), array.dtype)])[start:][:8]


@pytest.mark.parametrize(
    "limits",
    [{}, {STORAGE: 4}, {STORAGE: 2}, {UNIFORM: 2}, {STORAGE: 2, UNIFORM: 1}],
    ids=str,
)
def test_each_part_of_a_shared_buffer_has_its_own_bounds(backend, limits):
    items = np.zeros(3, ITEM)
    items["place"], items["id"], items["counts"] = floats(3, 3), [7, 8, 9], -floats(3, 3)
    third = np.concatenate([floats(16), np.array([-2], np.int32).view("f4"), [3, 4]], dtype="f4")
    words, shorts = np.arange(1, 6, dtype=np.uint32), np.array([5, 6, 7], np.uint16)
    given = {
        "b0": np.array([1, 0x40000000], np.uint32),
        "b1": floats(4, 4),
        "b2": third,
        "t0": items,
        "t1": words,
        "t2": floats(2, 4),
        "t3": shorts,
        "t4": floats(5, 3),
        "u0": np.zeros((8, 6, 4), np.float32),
    }
    options = Options(limits=limits)
    results = backend.dispatch(shader=BUFFERS, resources=given, options=options)["u0"]
    index, next_items = np.arange(8), padded(items, 1)
    counts = padded(items)["counts"][index, index % 3] - 2
    expected = [
        np.column_stack([2 * next_items["place"], next_items["id"]]),
        np.column_stack([*(padded(words, start) for start in range(3)), counts]),
        padded(floats(2, 4)) + padded(floats(4, 4)),
        np.column_stack([padded(floats(5, 3)), padded(shorts)]),
        np.column_stack([index, *np.broadcast_to([[1], [3], [4]], (3, 8))]) @ floats(4, 4).T,
        np.broadcast_to([3, 28, 20, 2], (8, 4)),
    ]
    assert_array_equal(results, np.stack(expected, axis=1))


def test_the_reflection_lists_the_parts():
    shader = translate(BUFFERS, Options(limits={STORAGE: 2, UNIFORM: 1}))
    reflection = shader.reflection
    kinds = [each.kind for each in reflection.bindings]
    assert kinds == ["structured-buffer", "host-values", "shared-buffer"]
    registers = [part.register for part in reflection.bindings[-1].parts]
    assert registers == ["b0", "b1", "b2", "t0", "t1", "t2", "t3", "t4"]
    assert [
        each.register for each in reflection.host_values if each.kind == "buffer-range"
    ] == registers
    schema = resources.files("dxbc2wgsl").joinpath("reflection.schema.json").read_bytes()
    jsonschema.validate(json.loads(reflection.to_json()), json.loads(schema))
    assert Reflection.from_json(reflection.to_json()) == reflection
    validate(shader, "both")


def test_a_uav_that_is_only_read_can_share_too(backend):
    body = "ld_uav_typed r1.xyzw, r0.xyyy, u1.xyzw\nout r1.xyzw"
    options = Options(limits={STORAGE: 2, "maxStorageTexturesPerShaderStage": 0})
    arguments = {"declarations": declare("texture2d", "u1"), "resources": {"u1": floats(2, 3, 4)}}
    results = run_kernel(backend, body, [[2, 1, 0, 0], [3, 0, 0, 0]], options=options, **arguments)
    assert_array_equal(results[:, 0].view(np.float32), [floats(2, 3, 4)[1, 2], [0] * 4])


def test_writable_buffers_cannot_share():
    with pytest.raises(UnsupportedError, match=STORAGE):
        translate(BUFFERS, Options(limits={STORAGE: 1}))


def test_storage_textures_past_the_limit_are_buffers(backend):
    blob, options = load("small_devices/textures"), Options(target="default")
    kinds = [each.kind for each in translate(blob, options).reflection.bindings]
    assert kinds == ["storage-texture"] * 4 + ["buffer-texture"] * 2 + ["host-values"]
    given = {f"u{level}": floats(3, 4, 1) for level in range(6)}
    results = backend.dispatch(shader=blob, resources=given, options=options)
    for level in range(6):
        assert_array_equal(results[f"u{level}"], floats(3, 4, 1) + level + np.arange(4)[:, None])
