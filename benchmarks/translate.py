"""Times translation beside vkd3d-shader followed by naga, on the shaders that both translate.

    python benchmarks/translate.py FOLDER

It needs Linux, libvkd3d-shader (Debian: libvkd3d-shader1), Node, and `npm install naga-wasm@30.1.0`
in the current folder.
"""

import argparse
import json
import multiprocessing
import subprocess
import tempfile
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


def write_spirv(blobs: list[bytes], folder: Path) -> dict[bytes, Path]:
    paths = {}
    for number, blob in enumerate(blobs):
        try:
            spirv = in_child(vkd3d.to_spirv, blob)
        except BrokenProcessPool:
            continue
        if spirv is not None:
            paths[blob] = folder / f"{number}.spv"
            paths[blob].write_bytes(spirv)
    return paths


def naga_seconds(paths: list[Path], warm_ups: int) -> list[Any]:
    command = ["node", str(Path(__file__).with_name("naga.mjs")), str(warm_ups)]
    request = json.dumps(list(map(str, paths)))
    return list(json.loads(subprocess.check_output(command, input=request, text=True)))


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
        naga_seconds([], 0)
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(f"the other route cannot run ({error}); --help says what to install")

    with tempfile.TemporaryDirectory() as folder:
        counts = in_child(our_instructions, blobs)
        spirv = write_spirv(blobs, Path(folder))
        tried = zip(spirv, naga_seconds(list(spirv.values()), 0), strict=True)
        theirs = [blob for blob, taken in tried if taken is not None]
        both = [blob for blob in theirs if blob in counts]
        print(f"{len(blobs)} distinct shaders: dxbc2wgsl translates {len(counts)}, ", end="")
        print(f"vkd3d + naga {len(theirs)}, and both {len(both)}", flush=True)
        if not both:
            parser.exit(1, "nothing to compare\n")
        rounds = [
            (
                in_child(seconds, dxbc2wgsl.translate, both),
                in_child(seconds, vkd3d.to_spirv, both),
                sum(naga_seconds([spirv[blob] for blob in both], 3)),
            )
            for _ in range(arguments.rounds)
        ]

    ours, first_step, second_step = map(min, zip(*rounds, strict=True))
    instructions = sum(counts[blob] for blob in both)
    print(f"{'CPU time':26}{'us/instruction':>16}{'x vkd3d':>10}")
    for label, taken in {
        f"dxbc2wgsl ({'compiled' if dxbc2wgsl.COMPILED else 'pure Python'})": ours,
        "vkd3d + naga": first_step + second_step,
        "vkd3d alone, to SPIR-V": first_step,
    }.items():
        print(f"{label:26}{taken * 1e6 / instructions:16.2f}{taken / first_step:10.2f}")


if __name__ == "__main__":
    main()
