"""Direct3D's sampler, from sections 7.18 and 22.4 of the functional specification.

A texture is a list of mips, each ([depth,] [height,] width, channels). Coordinates go u, v, w.
"""

import itertools
import math
import operator

import numpy as np

COMPARISONS = {
    "never": lambda reference, texel: False,
    "less": operator.lt,
    "equal": operator.eq,
    "less-equal": operator.le,
    "greater": operator.gt,
    "not-equal": operator.ne,
    "greater-equal": operator.ge,
    "always": lambda reference, texel: True,
}


def sampler(filter="linear", mode="clamp-to-edge", mips="nearest", **others):
    modes = [mode] * 3 if isinstance(mode, str) else mode
    addressing = {f"address_mode_{axis}": mode for axis, mode in zip("uvw", modes, strict=False)}
    return dict(mag_filter=filter, min_filter=filter, mipmap_filter=mips, **addressing, **others)


def noise(size, levels=1, channels=4, layers=None, dtype=np.float16, seed=0):
    """Mips of unrelated texels. `size` is in the array's order, with the width last."""
    random = np.random.default_rng(seed)
    front = () if layers is None else (layers,)
    shapes = [
        (*front, *(max(extent >> level, 1) for extent in size), channels) for level in range(levels)
    ]
    if np.dtype(dtype).kind == "f":
        return [(random.integers(1, 256, shape) / 256).astype(dtype) for shape in shapes]
    limits = np.iinfo(dtype)
    return [random.integers(limits.min, limits.max, shape, dtype, True) for shape in shapes]


def complete(channels):
    return np.array([*channels, *[0, 0, 0, 1][len(channels) :]], float)


def _address(index, size, mode):
    if mode == "repeat":
        return index % size
    if mode == "mirror-repeat":
        return min(index % (2 * size), (-1 - index) % (2 * size))
    if mode == "mirror-once":
        return min(max(index, -1 - index), size - 1)
    if mode == "border":
        return index if 0 <= index < size else None
    return min(max(index, 0), size - 1)


def _texel(mip, indices, state, reference):
    place = [
        _address(index, size, state.get(f"address_mode_{axis}"))
        for index, size, axis in zip(indices, mip.shape[-2::-1], "uvw", strict=False)
    ]
    if None in place:
        texel = complete(state.get("border_color", (0, 0, 0, 0))[: mip.shape[-1]])
    else:
        texel = complete(mip[tuple(place[::-1])])
    if reference is None:
        return texel
    return np.full(4, float(COMPARISONS[state["compare"]](reference, texel[0])))


def _filter(mip, state, coordinates, offset, reference):
    sizes = mip.shape[-2::-1]
    place = np.array(coordinates[: len(sizes)], float) * sizes + offset[: len(sizes)]
    if state["mag_filter"] == "nearest":
        return _texel(mip, np.floor(place).astype(int), state, reference)
    first = np.floor(place - 0.5).astype(int)
    fraction = place - 0.5 - first
    return sum(
        np.where(step, fraction, 1 - fraction).prod() * _texel(mip, first + step, state, reference)
        for step in itertools.product((0, 1), repeat=len(sizes))
    )


def sample(mips, state, coordinates, lod=0, offset=(0, 0, 0), reference=None, clamp=0):
    lod = min(max(lod + state.get("lod_bias", 0), clamp, 0), len(mips) - 1)
    if state["mipmap_filter"] == "nearest":
        lod = math.floor(lod + 0.5)
    finer, coarser = (
        _filter(mips[level], state, coordinates, offset, reference)
        for level in (math.floor(lod), math.ceil(lod))
    )
    return finer + lod % 1 * (coarser - finer)


def gather(mips, state, coordinates, channel=0, offset=(0, 0), reference=None):
    first = np.floor(np.array(coordinates[:2], float) * mips[0].shape[1::-1] - 0.5).astype(int)
    steps = [(0, 1), (1, 1), (1, 0), (0, 0)]
    return [_texel(mips[0], first + offset + step, state, reference)[channel] for step in steps]


def layer_of(mips, layer):
    chosen = min(max(round(float(layer)), 0), len(mips[0]) - 1)
    return [mip[chosen] for mip in mips]


def cube_face(direction):
    """The face that a direction meets, and the coordinates on it."""
    x, y, z = direction[:3]
    axis = int(np.argmax(np.abs(direction[:3])))
    face = 2 * axis + int(direction[axis] < 0)
    across = [(-z, -y), (z, -y), (x, z), (x, -z), (x, -y), (-x, -y)][face]
    return face, np.array(across) / abs(direction[axis]) / 2 + 0.5
