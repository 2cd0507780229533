"""Reads files that a test has made, and runs their shaders."""

import json
from pathlib import Path

import numpy as np

from dxbc2wgsl import Error, find_files, gpu, link

TRIANGLE = np.float32([[-1, -1, 0, 1], [3, -1, 0, 1], [-1, 3, 0, 1]])
WHITE = np.ones((1, 1, 4), np.float32)


def programs(data, name="file"):
    """By name, with errors among them. The file goes in the current folder."""
    Path(name).write_bytes(data)
    [file] = find_files([name])
    return dict(file.programs())


def failure(data, name="file"):
    [error] = [each for each in programs(data, name).values() if isinstance(each, Error)]
    return error


def packed(binding, constants):
    """A constant buffer, laid out from the reflection alone."""
    words = np.zeros(16384, np.float32)
    for member in binding.members:
        value = np.ravel(constants.get(member.name, ()))
        words[member.offset // 4 :][: len(value)] = value
    return words[: binding.size // 4]


def resources(shaders, constants, **others):
    prefixes = {"vertex": "vs:", "fragment": "ps:", "compute": "cs:"}
    return others | {
        prefixes[shader.stage] + binding.name: packed(binding, constants)
        for shader in shaders
        for binding in shader.reflection.bindings
        if binding.kind == "constant-buffer"
    }


def draw(vertex, pixel, given, uv=0, options=None):
    """The colour of a one-pixel target."""
    vertices = {"POSITION0": TRIANGLE, "TEXCOORD0": np.full((3, 2), uv, np.float32)}
    targets = {"o0": np.zeros((1, 1, 4), np.float32)}
    drawn = gpu.draw(vertex, pixel, given | {"s0": {}}, vertices, 3, targets, options=options)
    return drawn["o0"][0, 0].tolist()


def draw_by_name(vertex, pixel, tint, options=None):
    """Every constant and the texture are given by name. Without the matrix, nothing is covered."""
    pair = link(vertex, pixel, options)
    constants = {"Transform": np.eye(4), "Tint": tint}
    given = resources([pair.vertex, pair.fragment], constants, Picture=WHITE)
    return draw(vertex, pixel, given, options=options)


def manifest(folder="out"):
    return json.loads(Path(folder, "bundle.json").read_text("utf-8"))
