"""Draws one pixel with Direct3D 9's shaders."""

import numpy as np

from dxbc2wgsl import Options, gpu
from tests.d3d9.assembler import assemble
from tests.support.fixtures import FOLDER

FIXTURES = FOLDER / "d3d9"
UNDRAWN = [-7.0] * 4
PASSING = """
    vs_2_0; dcl_position v0; dcl_texcoord v1; dcl_texcoord1 v2; dcl_color v3;
    mov oPos, v0; mov oT0, v1; mov oT1, v2; mov oT2, v2; mov oT3, v2; mov oD0, v3
"""
SHOWING = "ps_2_0; dcl t0; mov oC0, t0"


def texels(*rows):
    return np.float32([rows])


def draw(vertex, pixel, given=None, z=0.5, w=1, options=None, size=1, **attributes):
    """Each attribute has one value all over the target, and is 0 unless it is given."""
    corners = np.float32([[-1, -1, z, 1], [-1, 3, z, 1], [3, -1, z, 1]]) * np.float32(w)
    vertices = dict.fromkeys(["TEXCOORD0", "TEXCOORD1", "COLOR0"], np.zeros((3, 4), np.float32))
    for name, value in attributes.items():
        row = value if isinstance(value, np.ndarray) else np.float32(value)
        vertices[name] = row if row.ndim == 2 else np.tile(row, (3, 1))
    given = {k: np.float32(v) if k == "c" else v for k, v in (given or {}).items()}
    blobs = [assemble(each) if isinstance(each, str) else each for each in (vertex, pixel)]
    targets = {"o0": np.full((size, size, 4), UNDRAWN[0], np.float32)}
    vertices = {"POSITION0": corners} | vertices
    drawn = gpu.draw(*blobs, given, vertices, 3, targets, options=Options(**options or {}))["o0"]
    return drawn[0, 0].tolist() if size == 1 else drawn


def pixel(text, given=None, **more):
    return draw(PASSING, text, given, **more)


def vertex(body, given=None, profile="vs_2_0", **more):
    """What the body leaves in oT0."""
    return draw(f"{profile}; dcl_position v0; mov oPos, v0; {body}", SHOWING, given, **more)
