"""A vertex and a pixel shader that are translated apart, and meet only in the pipeline."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from dxbc2wgsl import LinkedPair, translate
from dxbc2wgsl.gpu.run import derive
from tests.support.triangles import UNTOUCHED, corners, interpolated, render, stage, target


@pytest.fixture(autouse=True)
def without_linking(monkeypatch):
    def apart(vertex, pixel, options):
        return LinkedPair(translate(vertex, options), translate(pixel, options))

    monkeypatch.setattr(derive, "link", apart)
    monkeypatch.setattr(derive, "_translate", derive._translate.__wrapped__)


def draw(backend, vertex, pixel, cleared, attributes, **arguments):
    return render(
        backend,
        vertex=stage(vertex),
        pixel=stage(pixel),
        vertices={"POSITION": corners(), **attributes},
        targets={"o0": cleared},
        **arguments,
    )["o0"]


def test_varyings_meet_at_their_registers(backend):
    attributes = {
        "TEXCOORD0": np.array([[1, 0], [5, 0], [3, 0]], np.float32),
        "BLENDINDICES": np.zeros((3, 2), np.uint32),
        "OFFSET": np.zeros((3, 1), np.int32),
    }
    result = draw(backend, "varyings_vs", "narrow_ps", target(1), attributes)
    assert_allclose(result[..., 0], interpolated([1, 5, 3]), atol=1e-4)
    result = draw(backend, "ids_vs", "face_ps", target(4, np.uint32), {}, instances=4)
    assert_array_equal(result[0, 0], [0xFFFFFFFF, 5, 0, 3])


@pytest.mark.parametrize(
    ("layer", "viewport", "is_drawn"),
    [((1, 2), 0, True), ((0, 2), 0, False), ((1, 2), 1, False)],
)
def test_a_lone_vertex_shader_drops_what_is_for_another_layer_or_viewport(
    backend, layer, viewport, is_drawn
):
    routes = {"ROUTE": np.array([(1, 17)] * 3, np.uint32)}
    result = draw(
        backend, "routing_vs", "routing_ps", target(2), routes, layer=layer, viewport=viewport
    )
    assert_array_equal(result[0, 0], (1, 17) if is_drawn else UNTOUCHED)
