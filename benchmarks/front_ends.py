"""Times Direct3D 9's shaders beside DXBC's vertex and pixel shaders, in groups of like size.

    python benchmarks/front_ends.py INPUT...

Declarations are not counted. A preshader's steps are, and so is the `end` that closes a Direct3D 9
shader as `ret` closes a DXBC one.
"""

import argparse
import contextlib
import time

import dxbc2wgsl
from dxbc2wgsl.d3d9.buffers import preshader_of
from dxbc2wgsl.d3d9.tokens import decode
from dxbc2wgsl.dxbc.reader import read_program

SIZES = {"under 10": range(10), "10 to 29": range(10, 30), "30 to 99": range(30, 100)}
SIZES |= {"100 or more": range(100, 10**9), "all": range(10**9)}


def instructions(blob: bytes) -> int:
    if blob.startswith(b"DXBC"):
        return len(read_program(blob).code)
    shader = decode(blob)
    preshader = preshader_of(shader)
    steps = len(preshader.steps) if preshader else 0
    return sum(not each.is_declaration() for each in shader.statements) + steps + 1


def shaders_in(inputs: list[str]) -> dict[bytes, int]:
    """The instructions in each distinct vertex or pixel shader that translates."""
    counts = {}
    for file in dxbc2wgsl.find_files(inputs):
        for _, found in file.shaders():
            if isinstance(found, dxbc2wgsl.Error):
                continue
            with contextlib.suppress(dxbc2wgsl.Error):
                if dxbc2wgsl.translate(found.blob).stage != "compute":
                    counts[found.blob] = instructions(found.blob)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("inputs", nargs="+", help="files or folders, with shaders of both kinds")
    parser.add_argument("--rounds", type=int, default=15, help="each shader's best is taken")
    arguments = parser.parse_args()
    counts = shaders_in(arguments.inputs)
    seconds = dict.fromkeys(counts, float("inf"))
    for _ in range(arguments.rounds):
        for blob in counts:
            start = time.perf_counter()
            dxbc2wgsl.translate(blob)
            seconds[blob] = min(seconds[blob], time.perf_counter() - start)
    for name, sizes in SIZES.items():
        for kind in ("Direct3D 9", "DXBC"):
            alike = [blob for blob in counts if blob.startswith(b"DXBC") == (kind == "DXBC")]
            if group := [blob for blob in alike if counts[blob] in sizes]:
                cost = 1e6 * sum(map(seconds.get, group)) / sum(map(counts.get, group))
                print(f"{name:12} {kind:11} {len(group):5} shaders {cost:6.2f} us an instruction")


if __name__ == "__main__":
    main()
