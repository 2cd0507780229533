"""Inputs for each shader in workloads/, and the results that NumPy expects of it.

Every case has a large form, to keep a GPU busy, and a small one, to check the results quickly.
"""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from runner import Array, Buffer, Case, Constants, Sampler, Texture


def _normal(seed: int, *shape: int) -> NDArray[np.float32]:
    return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)


def _zeros(*shape: int) -> Buffer:
    return Buffer(np.zeros(shape, np.float32))


def _groups(threads: int, size: int) -> int:
    return -(-threads // size)


def matmul(large: bool) -> Case:
    rows, columns, inner = (2048, 2048, 1024) if large else (37, 21, 50)
    a, b = _normal(1, rows, inner), _normal(2, inner, columns)
    shape = struct.pack("3If4I", rows, columns, inner, 0.125, inner, 1, columns, 1)
    return Case(
        {
            "Shape": Constants(shape),
            "a": Buffer(a),
            "b": Buffer(b),
            "product": _zeros(rows, columns),
        },
        {"product": a @ b * 0.125},
        groups=(_groups(columns, 16), _groups(rows, 16)),
    )


def softmax(large: bool) -> Case:
    size = 4096 if large else 150
    scores = _normal(1, size, size) * 3
    weights = np.tril(np.exp(scores))
    shape = Constants(struct.pack("2I", size, True))
    return Case(
        {"Shape": shape, "scores": Buffer(scores), "weights": _zeros(size, size)},
        {"weights": weights / weights.sum(axis=1, keepdims=True)},
        groups=(size, 1),
        tolerance=1e-5,
    )


def reduce(large: bool) -> Case:
    groups, span = (8192, 4096) if large else (3, 1000)
    values = _normal(1, groups, span)
    shape = Constants(struct.pack("2I", values.size, span))
    return Case(
        {"Shape": shape, "values": Buffer(values), "sums": _zeros(groups)},
        {"sums": values.sum(axis=1)},
        groups=(groups, 1),
    )


def accumulate(large: bool) -> Case:
    rows, columns, vocabulary = (32768, 256, 4096) if large else (100, 70, 5)
    tokens = np.random.default_rng(1).integers(0, vocabulary, rows, dtype=np.uint32)
    gradients = _normal(2, rows, columns)
    totals = np.zeros((vocabulary, columns))
    np.add.at(totals, tokens, gradients)
    return Case(
        {
            "Shape": Constants(struct.pack("2I", rows, columns)),
            "tokens": Buffer(tokens),
            "gradients": Buffer(gradients),
            "totals": _zeros(vocabulary, columns),
        },
        {"totals": totals},
        groups=(_groups(columns, 64), rows),
    )


def adam(large: bool) -> Case:
    count = 2**21 if large else 300
    gradients, parameters = _normal(1, count, 4), _normal(2, count, 4)
    moments = np.stack([_normal(3, count, 4), _normal(4, count, 4) ** 2 + 0.1], axis=1)
    mean = 0.9 * moments[:, 0] + 0.1 * gradients
    square = 0.99 * moments[:, 1] + 0.01 * gradients**2
    return Case(
        {
            "Step": Constants(struct.pack("6fI", 0.9, 0.99, 2.0, 15.0, 0.1, 1e-8, count)),
            "gradients": Buffer(gradients),
            "moments": Buffer(moments),
            "parameters": Buffer(parameters),
        },
        {
            "moments": np.stack([mean, square], axis=1),
            "parameters": parameters - 0.1 * 2 * mean / (np.sqrt(square * 15) + 1e-8),
        },
        groups=(_groups(count, 256), 1),
        tolerance=1e-5,
    )


def blend(large: bool) -> Case:
    count = 2**22 if large else 300
    first, second = _normal(1, count, 4), _normal(2, count, 4)
    return Case(
        {
            "Blend": Constants(struct.pack("If", count, 0.25)),
            "first": Buffer(first),
            "second": Buffer(second),
            "blended": _zeros(count, 4),
        },
        {"blended": first + (second - first) * 0.25},
        groups=(_groups(count, 256), 1),
        tolerance=1e-5,
    )


def skinning(large: bool) -> Case:
    count = 2**21 if large else 300
    rng = np.random.default_rng(1)
    world, bones, tint = _normal(1, 4, 4), _normal(2, 64, 3, 4), _normal(3, 4)
    positions, weights = _normal(4, count, 4), rng.random((count, 4), np.float32)
    joints = rng.integers(0, 64, (_groups(count, 64), 4), np.uint32).repeat(64, axis=0)[:count]
    blended = np.einsum("vj,vjrc->vrc", weights, bones[joints])
    skinned = np.c_[np.einsum("vrc,vc->vr", blended, positions), np.ones(count)]
    return Case(
        {
            "Pose": Constants(world.tobytes() + bones.tobytes() + tint.tobytes()),
            "vertices": Buffer(np.hstack([positions, weights, joints.view(np.float32)])),
            "skinned": _zeros(count, 4),
        },
        {"skinned": skinned @ world.T * tint},
        groups=(_groups(count, 256), 1),
    )


def sort(large: bool, block: int = 512) -> Case:
    groups = (1 << 23) // block if large else 3
    keys = np.random.default_rng(1).integers(0, 2**32, (groups, block), dtype=np.uint32)
    return Case(
        {"keys": Buffer(keys), "sorted": Buffer(np.zeros_like(keys))},
        {"sorted": np.sort(keys)},
        groups=(groups, 1),
        tolerance=0,
    )


def _pack(values: Array) -> Array:
    """(height, width, channels) as texels of two pixels by two channels."""
    height, width, channels = values.shape
    blocks = values.reshape(height, width // 2, 2, channels // 2, 2).swapaxes(2, 3)
    return blocks.reshape(height, -1, 4).astype(np.float32)


def _convolve(size: int, weights: Array, texels: Array, apply: Callable[..., Any]) -> Case:
    """Three by three, with stride 2, padding 2 and dilation 3, a bias and a leaky ReLU."""
    inputs, outputs = weights.shape[2], weights.shape[-1]
    image, biases = _normal(1, size, size, inputs), _normal(3, outputs)
    padded = np.pad(image, ((2, 2), (2, 2), (0, 0)))
    span = size - 2
    total = biases + sum(
        apply(padded[3 * y : 3 * y + span : 2, 3 * x : 3 * x + span : 2], weights[y, x])
        for y, x in np.ndindex(3, 3)
    )
    layer = struct.pack("12if", size, size, 3, 3, 2, 2, 2, 2, 3, 3, inputs // 2, outputs // 2, 0.1)
    return Case(
        {
            "Layer": Constants(layer),
            "image": Texture(_pack(image), "rgba32float"),
            "weights": Texture(texels, "rgba32float"),
            "biases": Texture(np.tile(biases.reshape(1, -1, 2), 2), "rgba32float"),
        },
        {"target": _pack(np.maximum(total, total * 0.1))},
    )


def convolution(large: bool) -> Case:
    size, inputs, outputs = (130, 32, 64) if large else (14, 4, 6)
    weights = _normal(2, 3, 3, inputs, outputs)
    texels = _pack(weights.reshape(1, -1, outputs)).reshape(-1, outputs // 2, 4)
    return _convolve(size, weights, texels, np.matmul)


def depthwise(large: bool) -> Case:
    size, channels = (386, 64) if large else (14, 6)
    weights = _normal(2, 3, 3, channels)
    return _convolve(size, weights, np.tile(weights.reshape(9, -1, 2), 2), np.multiply)


def _dot(a: Array, b: Array) -> Array:
    return np.asarray((a * b).sum(axis=-1, keepdims=True))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(_dot(vectors, vectors)))


def shading(large: bool) -> Case:
    size = 512 if large else 32
    rng = np.random.default_rng(1)
    base = rng.integers(1, 256, (size, size, 4), dtype=np.uint8)
    surface = rng.integers((64, 64, 192, 80), (192, 192, 256, 256), base.shape, dtype=np.uint8)
    depths = rng.uniform(0.3, 0.7, (size, size, 1)).astype(np.float32)
    shadow_map = rng.choice(np.array([0x1000, 0xFFFF], np.uint16), (size, size, 1))
    lights = rng.uniform((-2, -2, 1, 3, 0, 0, 0, 1), (2, 2, 2, 6, 1, 1, 1, 4), (16, 8))
    eye, to_sun, sun_color = np.array([[0, 0, 4], [0.36, 0.48, 0.8], [3, 2.5, 2]])
    screen_to_world = np.array([[4, 0, 0, -2], [0, -4, 0, 2], [0, 0, -1, 0], [0, 0, 0, 1]])
    world_to_shadow = np.linalg.inv(screen_to_world)  # so each pixel is over its own shadow texel
    scene = struct.pack(
        "32f3fI12f128f",
        *(*screen_to_world.T.flat, *world_to_shadow.T.flat, *eye, len(lights)),
        *(*to_sun, 1 / size, *sun_color, 0.8, 1 / size, 1 / size, 0, 0, *lights.flat),
    )

    u, v = np.meshgrid(*[(np.arange(size) + 0.5) / size] * 2)
    world = np.dstack([u, v, depths, np.ones_like(u)]) @ screen_to_world[:3].T
    albedo, metal = (base[..., :3] / 255) ** 2.2, base[..., 3:] / 255
    normal, alpha = _unit(surface[..., :3] / 127.5 - 1), (surface[..., 3:] / 255) ** 2
    view = _unit(eye - world)

    def reflected(light: Array) -> Any:
        half = _unit(view + light)
        nl, nv, nh = (_dot(normal, other).clip(0, 1) for other in (light, view, half))
        distribution = alpha**2 / (np.pi * (nh**2 * (alpha**2 - 1) + 1) ** 2)
        visibility = 0.25 / ((nl + (1 - nl) * alpha / 2) * (nv + (1 - nv) * alpha / 2))
        head_on = 0.04 * (1 - metal) + albedo * metal
        fresnel = head_on + (1 - head_on) * (1 - _dot(view, half).clip(0, 1)) ** 5
        diffuse = (1 - fresnel) * (1 - metal) * albedo / np.pi
        return (diffuse + fresnel * distribution * visibility) * nl

    lit = np.pad(shadow_map == 0xFFFF, ((1, 1), (1, 1), (0, 0)), mode="edge")
    sunlight = sum(lit[y : y + size, x : x + size] / 9 for y, x in np.ndindex(3, 3))
    color = reflected(to_sun) * sun_color * sunlight
    for light in lights:
        offset = light[:3] - world
        squared = _dot(offset, offset)
        window = (1 - squared / light[3] ** 2).clip(0, 1)
        color += reflected(_unit(offset)) * light[4:7] * light[7] * window**2 / squared
    color *= 0.8
    return Case(
        {
            "Scene": Constants(scene),
            "albedoMetal": Texture(base, "rgba8unorm"),
            "normalRoughness": Texture(surface, "rgba8unorm"),
            "depths": Texture(depths, "r32float"),
            "shadowMap": Texture(shadow_map, "depth16unorm"),
            "nearest": Sampler({}),
            "nearer": Sampler({"compare": "less", "min_filter": "linear", "mag_filter": "linear"}),
        },
        {"target": np.dstack([color / (1 + color), np.ones_like(u)])},
        tolerance=2e-3,
    )


CASES = {
    case.__name__: case
    for case in (
        *(matmul, softmax, reduce, accumulate, adam, blend, skinning, sort),
        *(convolution, depthwise, shading),
    )
}
