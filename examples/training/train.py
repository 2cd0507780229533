"""Trains a small attention model on Direct3D compute shaders, and again in NumPy to compare.

    python examples/training/train.py [--steps N]

The model learns to predict the next letter of one sentence. Every number in a step, forward and
backward, comes from a translated shader.
"""

import argparse
import struct
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import dxbc2wgsl.gpu

Array = NDArray[Any]

TEXT = "the quick brown fox jumps over the lazy dog, and the dog sleeps on."
WIDTH = 24  # of an embedding
RATE, DECAYS, EPSILON = 0.02, (0.9, 0.99), 1e-6

HERE = Path(__file__).resolve().parent
BLOBS = {
    path.stem: path.read_bytes()
    for folder in (HERE, HERE.parents[1] / "benchmarks" / "workloads")
    for path in folder.glob("*.dxbc")
}


def run(name: str, groups: tuple[int, int], constants: bytes, **arrays: Array) -> dict[str, Array]:
    """Arrays go by their names in the HLSL."""
    resources = {"b0": np.frombuffer(constants, np.uint32), **arrays}
    return dxbc2wgsl.gpu.dispatch(shader=BLOBS[name], resources=resources, groups=(*groups, 1))


def groups_of(size: int, threads: int) -> int:
    return -(-threads // size)


class Shaders:
    """The operations of a step, on the GPU."""

    def matmul(self, a: Array, b: Array, scale: float = 1.0) -> Array:
        (rows, inner), columns = a.shape, b.shape[1]
        steps = [stride // 4 for stride in (*a.strides, *b.strides)]  # a transpose is only a view
        return run(
            "matmul",
            (groups_of(16, columns), groups_of(16, rows)),
            struct.pack("3If4I", rows, columns, inner, scale, *steps),
            a=a.ravel("K"),
            b=b.ravel("K"),
            product=np.zeros((rows, columns), np.float32),
        )["product"]

    def softmax(self, scores: Array, causal: bool) -> Array:
        shape = struct.pack("2I", scores.shape[1], causal)
        weights = np.zeros_like(scores)
        return run("softmax", (len(scores), 1), shape, scores=scores, weights=weights)["weights"]

    def softmax_backward(self, weights: Array, gradients: Array) -> Array:
        return run(
            "softmax_backward",
            (groups_of(64, len(weights)), 1),
            struct.pack("2I", *weights.shape),
            weights=weights,
            weightGradients=gradients,
            scoreGradients=np.zeros_like(weights),
        )["scoreGradients"]

    def cross_entropy(self, weights: Array, answers: Array) -> tuple[float, Array]:
        rows = len(weights)
        found = run(
            "cross_entropy",
            (groups_of(64, rows), 1),
            struct.pack("2I", *weights.shape),
            weights=weights,
            answers=answers,
            scoreGradients=np.zeros_like(weights),
            losses=np.zeros(rows, np.float32),
        )
        shape, sums = struct.pack("2I", rows, rows), np.zeros(1, np.float32)
        total = run("reduce", (1, 1), shape, values=found["losses"], sums=sums)["sums"]
        return float(total[0]), found["scoreGradients"]

    def accumulate(self, totals: Array, tokens: Array, gradients: Array) -> Array:
        rows, columns = gradients.shape
        groups, shape = (groups_of(64, columns), rows), struct.pack("2I", rows, columns)
        found = run("accumulate", groups, shape, tokens=tokens, gradients=gradients, totals=totals)
        return found["totals"]

    def adam(self, values: Array, moments: Array, gradients: Array, step: int) -> tuple[Array, ...]:
        corrections = [1 / (1 - decay**step) for decay in DECAYS]
        found = run(
            "adam",
            (groups_of(256, len(moments)), 1),
            struct.pack("6fI", *DECAYS, *corrections, RATE, EPSILON, len(moments)),
            gradients=gradients,
            moments=moments,
            parameters=values,
        )
        return found["parameters"], found["moments"]


class Reference:
    """The same operations in NumPy."""

    def matmul(self, a: Array, b: Array, scale: float = 1.0) -> Array:
        return np.asarray(a @ b * scale)

    def softmax(self, scores: Array, causal: bool) -> Array:
        weights = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
        weights = np.tril(weights) if causal else weights
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def softmax_backward(self, weights: Array, gradients: Array) -> Array:
        return np.asarray(weights * (gradients - (weights * gradients).sum(axis=1, keepdims=True)))

    def cross_entropy(self, weights: Array, answers: Array) -> tuple[float, Array]:
        right = np.eye(weights.shape[1], dtype=bool)[answers]
        return -np.log(weights[right]).mean(), (weights - right) / len(weights)

    def accumulate(self, totals: Array, tokens: Array, gradients: Array) -> Array:
        return totals + np.eye(len(totals))[tokens].T @ gradients

    def adam(self, values: Array, moments: Array, gradients: Array, step: int) -> tuple[Array, ...]:
        decays = np.array(DECAYS)[:, None]
        fours = gradients.reshape(-1, 4)
        moments = decays * moments + (1 - decays) * np.stack([fours, fours**2], axis=1)
        mean, square = (moments / (1 - decays**step)).swapaxes(0, 1)
        return values - (RATE * mean / (np.sqrt(square) + EPSILON)).reshape(values.shape), moments


def train(ops: Shaders | Reference) -> Iterator[float]:
    """The loss at each step."""
    letters, codes = np.unique(list(TEXT), return_inverse=True)
    tokens, answers = codes[:-1].astype(np.uint32), codes[1:].astype(np.uint32)
    one_hot = np.eye(len(letters), dtype=np.float32)[tokens]
    rng = np.random.default_rng(0)
    shapes = [(len(letters), WIDTH), (WIDTH, WIDTH), (WIDTH, len(letters))]
    parameters = [rng.standard_normal(shape, dtype=np.float32) * 0.3 for shape in shapes]
    moments = [np.zeros((each.size // 4, 2, 4), np.float32) for each in parameters]
    scale = WIDTH**-0.5

    for step in count(1):
        embedding, to_query, to_logits = parameters
        x = ops.matmul(one_hot, embedding)
        query = ops.matmul(x, to_query)
        attention = ops.softmax(ops.matmul(query, x.T, scale), causal=True)
        mixed = ops.matmul(attention, x)
        guesses = ops.softmax(ops.matmul(mixed, to_logits), causal=False)
        loss, d_logits = ops.cross_entropy(guesses, answers)
        yield loss

        d_mixed = ops.matmul(d_logits, to_logits.T)
        d_scores = ops.softmax_backward(attention, ops.matmul(d_mixed, x.T))
        d_query = ops.matmul(d_scores, x, scale)
        d_embedding = np.zeros_like(embedding)
        for d_x in (  # x served as values, as keys and for the queries
            ops.matmul(attention.T, d_mixed),
            ops.matmul(d_scores.T, query, scale),
            ops.matmul(d_query, to_query.T),
        ):
            d_embedding = ops.accumulate(d_embedding, tokens, d_x)
        gradients = [d_embedding, ops.matmul(x.T, d_query), ops.matmul(mixed.T, d_logits)]
        for n, gradient in enumerate(gradients):
            parameters[n], moments[n] = ops.adam(parameters[n], moments[n], gradient, step)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=40)
    steps = parser.parse_args().steps
    if steps < 1:
        parser.error("--steps should be at least 1")
    print("step   shaders     NumPy")
    losses = zip(count(1), train(Shaders()), train(Reference()))
    for step, ours, theirs in islice(losses, steps):
        print(f"{step:4}{ours:10.5f}{theirs:10.5f}", flush=True)


if __name__ == "__main__":
    main()
