"""Times translation beside vkd3d-shader, on the shaders that both translate.

    python benchmarks/translate.py FOLDER

It needs Linux and libvkd3d-shader (Debian: libvkd3d-shader1).
"""

import argparse
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any, TypeVar

import vkd3d

import dxbc2wgsl
from dxbc2wgsl.dxbc.opcodes import DECLARATION
from dxbc2wgsl.dxbc.reader import read_program

T = TypeVar("T")


def in_child(function: Callable[..., T], *arguments: Any) -> T:
    """Keeps this process's caches cold, and keeps it alive when vkd3d aborts."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def our_instructions(blobs: list[bytes]) -> dict[bytes, int]:
    """For each shader that we translate, how many instructions it has besides declarations."""
    counts = {}
    for blob in blobs:
        try:
            dxbc2wgsl.translate(blob)
        except dxbc2wgsl.Error:
            continue
        code = read_program(blob).instructions
        counts[blob] = sum(instruction.opcode.family != DECLARATION for instruction in code)
    return counts


def vkd3d_translates(blob: bytes) -> bool:
    try:
        return in_child(vkd3d.to_spirv, blob) is not None
    except BrokenProcessPool:
        return False


def seconds(compiler: Callable[[bytes], object], blobs: list[bytes]) -> float:
    compiler(blobs[0])  # finishes any lazy loading
    start = time.process_time()
    for blob in blobs:
        compiler(blob)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="searched for .dxbc files")
    parser.add_argument("--rounds", type=int, default=5, help="the best is reported")
    arguments = parser.parse_args()
    blobs = list({path.read_bytes(): None for path in sorted(arguments.folder.rglob("*.dxbc"))})
    if not blobs:
        parser.error(f"no .dxbc files in {arguments.folder}")
    if arguments.rounds < 1:
        parser.error("--rounds should be at least 1")
    try:
        vkd3d.load()
    except OSError as error:
        parser.error(f"vkd3d cannot run ({error}); --help says what to install")

    counts = in_child(our_instructions, blobs)
    both = list(filter(vkd3d_translates, counts))
    print(f"{len(blobs)} distinct shaders: we translate {len(counts)}, and both {len(both)}")
    if not both:
        parser.exit(1, "nothing to compare\n")
    rounds = [
        (in_child(seconds, dxbc2wgsl.translate, both), in_child(seconds, vkd3d.to_spirv, both))
        for _ in range(arguments.rounds)
    ]

    ours, theirs = map(min, zip(*rounds, strict=True))
    instructions = sum(counts[blob] for blob in both)
    print(f"{'CPU time':26}{'us/instruction':>16}{'x vkd3d':>10}")
    for label, taken in {
        f"dxbc2wgsl ({'compiled' if dxbc2wgsl.COMPILED else 'pure Python'})": ours,
        "vkd3d alone, to SPIR-V": theirs,
    }.items():
        print(f"{label:26}{taken * 1e6 / instructions:16.2f}{taken / theirs:10.2f}")


if __name__ == "__main__":
    main()
