"""Compares the cost of an instruction in a small shader and in a huge one of the same shape.

    python benchmarks/scaling.py [--sizes SMALL LARGE] [SHAPE...]

Each shape runs in a new process. Peak memory is read from /proc, so this needs Linux.
"""

import argparse
import multiprocessing
import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path

import dxbc2wgsl

CHECKOUT = Path(__file__).resolve().parents[1]
DEPTH = 56  # WGSL allows little more
LIVE_REGISTERS = 1000
ROUNDS = 3


def straight() -> Iterator[list[str]]:
    for n in count():
        yield [
            f"mad r0.xyzw, r0.yzwx, r1.xyzw, l({n % 1000}.5)",
            "dp3 r1.x, r0.xyzx, r1.yzwy",
            "max r1.yzw, r1.xxyz, -r0.xxzw",
        ]


def branches() -> Iterator[list[str]]:
    for n in count():
        yield [
            f"lt r2.x, r0.x, l({n % 1000}.5)",
            "if_nz r2.x",
            "mul r0.xy, r0.yxyy, r1.xyxx",
            "else",
            "add r1.xyz, r0.yzwy, r1.yzxy",
            "endif",
        ]


def nesting() -> Iterator[list[str]]:
    opening, closing = [], []
    for level in range(DEPTH):
        is_loop = level % 4 == 0
        opening += ["loop"] * is_loop + [f"lt r2.x, r0.x, l({level}.5)"]
        opening += ["breakc_z r2.x" if is_loop else "if_nz r2.x", "add r0.xy, r0.yxyy, r1.xyxx"]
        closing += ["endloop" if is_loop else "endif"]
    while True:
        yield opening + closing[::-1]


def live_values() -> Iterator[list[str]]:
    """Branches between writes, so that copying every register at each branch would show."""
    for n in count():
        this, other = 2 + n % LIVE_REGISTERS, 2 + n * 7 % LIVE_REGISTERS
        update = f"mad r{this}.xyzw, r{this}.yzwx, r1.xyzw, r{other}.xyzw"
        yield [f"if_nz r{other}.x", update, "endif"] if n % 8 == 0 else [update]


SHAPES = {shape.__name__: shape for shape in (straight, branches, nesting, live_values)}


def listing(shape: Callable[[], Iterator[list[str]]], size: int) -> tuple[str, int]:
    """A shader of about `size` instructions, none of them dead, and their exact number."""
    registers = range(2 + LIVE_REGISTERS if shape is live_values else 2)
    code = [f"ld_structured r{n}.xyzw, l({n}), l(0), u0.xyzw" for n in registers]
    stores = [f"store_structured u0.xyzw, l({n}), l(0), r{n}.xyzw" for n in registers]
    for piece in shape():
        code += piece
        if len(code) + len(stores) >= size:
            break
    code += [*stores, "ret"]
    header = [
        "cs_5_0",
        "dcl_globalFlags refactoringAllowed",
        "dcl_uav_structured u0, 16",
        f"dcl_temps {len(registers) + 1}",
        "dcl_thread_group 1, 1, 1",
    ]
    return "\n".join(header + code), len(code)


def costs(small: bytes, repeats: int, large: bytes) -> tuple[float, float, float]:
    """CPU seconds for one of each, and the process's peak memory in megabytes.

    Both are timed over the same number of instructions, in turn. The best of some short timings
    would catch the machine's quiet moments, which a long one cannot.
    """
    dxbc2wgsl.translate(small)  # any lazy loading
    seconds = [0.0, 0.0]
    for _ in range(ROUNDS):
        for which, blobs in enumerate(([small] * repeats, [large])):
            start = time.process_time()
            for blob in blobs:
                dxbc2wgsl.translate(blob)
            seconds[which] += (time.process_time() - start) / len(blobs) / ROUNDS
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return seconds[0], seconds[1], int(peak) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--sizes", nargs=2, type=int, default=[5_000, 500_000], metavar="N")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.names) - set(SHAPES)):
        parser.error(f"no shape named {unknown[0]}; choose from {', '.join(SHAPES)}")
    sys.path.append(str(CHECKOUT))  # last, so that an installed dxbc2wgsl is the one measured
    from tests.support.assembler import assemble

    print("compiled" if dxbc2wgsl.COMPILED else "pure Python")
    print(f"{'us/instruction':14}", *(f"{size:9,}" for size in arguments.sizes), "  ratio  peak MB")
    for name in arguments.names or SHAPES:
        (few, small_count), (many, large_count) = (
            listing(SHAPES[name], n) for n in arguments.sizes
        )
        blobs = [assemble(text) for text in (few, many)]  # type: ignore[no-untyped-call]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            job = pool.submit(costs, blobs[0], max(1, large_count // small_count), blobs[1])
            small, large, peak = job.result()
        small, large = small * 1e6 / small_count, large * 1e6 / large_count
        print(f"{name:14} {small:9.2f} {large:9.2f} {large / small:7.2f} {peak:8.0f}", flush=True)


if __name__ == "__main__":
    main()
