"""Times groups of 1,024 threads as they are, and split to fit WebGPU's default limits.

python benchmarks/splitting.py [--small]
"""

import argparse

import cases
import numpy as np
from generated_code import WORKLOADS, measure
from runner import Buffer, Case, Runner, open_device

import dxbc2wgsl


def scan(large: bool) -> Case:
    groups = 16384 if large else 3
    values = np.random.default_rng(1).integers(0, 1000, (groups, 1024), dtype=np.uint32)
    return Case(
        {"values": Buffer(values), "sums": Buffer(np.zeros_like(values))},
        {"sums": values.cumsum(axis=1)},
        groups=(groups, 1),
        tolerance=0,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--small", action="store_true", help="only check, on small inputs")
    small = parser.parse_args().small
    device = open_device()
    print(device.adapter.summary)
    print(f"{'':8}{'whole, kiloticks':>18}{'split / whole':>15}")
    large = not small
    chosen = {"reduce": cases.reduce(large), "scan": scan(large), "sort": cases.sort(large, 2048)}
    for name, case in chosen.items():
        blob = (WORKLOADS / f"{name}_1024.dxbc").read_bytes()
        bindings = {key: (0, number) for number, key in enumerate(case.resources)}
        whole = dxbc2wgsl.translate(blob, dxbc2wgsl.Options(bindings=bindings))
        split = dxbc2wgsl.translate(blob, dxbc2wgsl.Options(bindings=bindings, target="default"))
        versions = {"whole": (whole.wgsl, b""), "split": (split.wgsl, b"")}
        times = measure(Runner(device, case), versions, small)
        print(f"{name:8}{times['whole'] / 1000:18.1f}{times['split'] / times['whole']:15.3f}")


if __name__ == "__main__":
    main()
