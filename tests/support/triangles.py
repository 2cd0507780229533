"""One triangle that covers the top left quarter of a target, and what it should interpolate.

It stays inside the viewport, since a clipper would split it and so change coverage and centroids.
"""

import numpy as np

from dxbc2wgsl.gpu.run import wgpu_backend
from tests.support.fixtures import load

SIZE = 4
Y, X = np.mgrid[:SIZE, :SIZE] + 0.5
# Direct3D's standard pattern of four samples, in pixels from the centre.
SAMPLE_X, SAMPLE_Y = np.array([[-2, 6, -6, 2], [-6, -2, 2, 6]]) / 16
UNTOUCHED = 77
FLAT_W = (1, 1, 1)
SLANTED_W = (1, 2, 4)


def stage(name):
    return load(f"stages/{name}")


def features_of(backend):
    """`dxbc2wgsl.gpu` itself offers only `dispatch` and `draw`."""
    return (getattr(backend, "capabilities", None) or wgpu_backend.BACKEND.capabilities).features


def corners(w=FLAT_W):
    """Clockwise from the top left."""
    points = np.array([[-1, 1, 0.25, 1], [1, 1, 0.5, 1], [-1, -1, 0.75, 1]], np.float32)
    return points * np.array(w, np.float32)[:, None]


def interpolated(values, w=FLAT_W, x=X, y=Y):
    """Of one value for each corner."""
    right, down = x / (2 * SIZE), y / (2 * SIZE)
    weights = np.stack([1 - right - down, right, down], axis=-1) / w
    return weights @ np.asarray(values, float) / weights.sum(axis=-1)


def target(channels=4, dtype=np.float32, samples=None):
    shape = (2 * SIZE, 2 * SIZE, *([samples] if samples else []), channels)
    return np.full(shape, UNTOUCHED, dtype)


def render(backend, **arguments):
    """Draws, and returns the covered quarter of each target."""
    results = backend.draw(**arguments)
    return {key: results[key][:SIZE, :SIZE] for key in arguments["targets"]}


def image(*channels):
    return np.stack(np.broadcast_arrays(*channels), axis=-1)
