"""Draws with the shaders in fixtures/pipelines."""

import numpy as np

from dxbc2wgsl import Options
from tests.support.fixtures import load

UNTOUCHED = 0xCDCDCDCD
CUT = 0xFFFF


def shader(name):
    return load(f"pipelines/{name}")


def into(rows, words, *elements, **more):
    return {"elements": elements, "buffer": np.full((rows, words), UNTOUCHED, np.uint32), **more}


def captured(results, name="so0"):
    """The rows that were written. The others must be as they were."""
    [count] = results[f"{name}.count"]
    assert (results[name][count:] == UNTOUCHED).all()
    return results[name][:count]


def draw(backend, count, positions=((0, 0, 0, 1),), **arguments):
    """Vertices past the last of `positions` are at (0, 0, 0, 0)."""
    vertices = {"POSITION": np.float32(positions)}
    arguments = {"vertex": shader("numbered_vs"), "pixel": None, **arguments}
    return backend.draw(vertices=vertices, count=count, **arguments)


def within(kilobytes):
    """Options that leave a plan about this much of each buffer for a batch."""
    return Options(limits={"maxStorageBufferBindingSize": 1024 * (64 + kilobytes)})


def blank(*layers, size=4):
    return np.zeros((*layers, size, size, 4), np.uint32)
