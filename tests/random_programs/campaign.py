"""Runs many random programs, and shrinks those that the translator gets wrong.

    python -m tests.random_programs.campaign --count 2000 --dawn
    FXC=path/to/fxc.exe python -m tests.random_programs.campaign --count 2000 --fxc O3 Od

FXC has faults of its own. The evaluator therefore also runs the code that FXC produced, and the
translator is held to that.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import dxbc2wgsl
from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.reader import read_program
from tests.random_programs import evaluator, generator
from tests.random_programs.hlsl import to_hlsl
from tests.random_programs.shrink import shrink
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import literal

AGREED = "agreed"
FXC_REFUSED = "refused by FXC"
FXC_WRONG = "miscompiled by FXC, and translated faithfully"
FXC_UNPREDICTABLE = "miscompiled by FXC into a race or an endless loop, and not run"
OPEN = "without one right answer, and not run"
WRONG = "WRONG RESULT"


def compile_hlsl(source, level):
    """The blob, or None if FXC rejects the program or gives up on it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "random.hlsl").write_text(source)
        flags = ["-nologo", "-T", "cs_5_0", f"-{level}", "-Fo", "random.dxbc", "random.hlsl"]
        compiler = os.path.abspath(shutil.which(os.environ.get("FXC", "fxc")))
        done = subprocess.run([compiler, *flags], cwd=folder, capture_output=True, check=False)
        return None if done.returncode else Path(folder, "random.dxbc").read_bytes()


def exact_listing(blob):
    """A disassembly rounds float literals, so each is replaced by its bits."""
    program, lines = read_program(blob), []
    for instruction in program.instructions:
        pieces = re.split(r"\bl\(.*?\)", format_instruction(instruction, program))
        literals = [literal(*operand.values) for operand in instruction.operands if operand.values]
        lines.append("".join(map("".join, zip(pieces, [*literals, ""], strict=True))))
    return "\n".join(["cs_5_0", *lines, ""])


def same(results, expected):
    return all(np.array_equal(results[key], expected[key]) for key in expected)


def small_device(seed):
    """Too small for the programs' 16 threads, and at times for their groupshared memory."""
    choices = random.Random(seed)
    invocations, room = choices.choice([3, 4, 6, 8, 15]), choices.choice([32, 64, 64, 16384])
    limits = {
        "maxComputeInvocationsPerWorkgroup": invocations,
        "maxComputeWorkgroupStorageSize": room,
    }
    return dxbc2wgsl.Options(limits=limits)


def judge(backend, body, seed, level=None, dawn=False, options=None):
    """(verdict, detail). `level` is FXC's optimisation flag, or None for the assembler."""
    resources = generator.inputs(seed)
    try:
        expected = intended = evaluator.run(generator.listing(body), resources)
    except evaluator.Unpredictable as error:
        return OPEN, str(error)
    if level is None:
        blob = assemble(generator.listing(body))
    elif (blob := compile_hlsl(to_hlsl(body, random.Random(seed)), level)) is None:
        return FXC_REFUSED, ""
    else:
        try:
            expected = evaluator.run(exact_listing(blob), resources, strict=False)
        except evaluator.Unpredictable as error:
            return FXC_UNPREDICTABLE, str(error)
    try:
        if dawn:
            dxbc2wgsl.validate(dxbc2wgsl.translate(blob, options), validator="dawn")
        results = backend.dispatch(
            shader=blob, resources=resources, groups=(generator.GROUPS, 1, 1), options=options
        )
    except Exception as error:  # a crash is a finding like any other
        return f"FAILED ({getattr(error, 'code', type(error).__name__)})", str(error)
    if not same(results, expected):
        return WRONG, ""
    return AGREED if same(results, intended) else FXC_WRONG, ""


def shrunk(backend, body, seed, level, dawn, options, verdict):
    def still_fails(text):
        try:
            return judge(backend, text, seed, level, dawn, options)[0] == verdict
        except (dxbc2wgsl.Error, LookupError, ValueError):
            return False  # the cut broke the program

    return shrink(body, still_fails)


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--fxc", nargs="+", choices=["O3", "Od"], help="go through HLSL")
    parser.add_argument("--dawn", action="store_true", help="also validate with Tint")
    parser.add_argument("--browser", action="store_true", help="run in Chromium, not on wgpu")
    parser.add_argument("--split", action="store_true", help="fit each group to a small device")
    parser.add_argument("--shrink", type=int, default=3, metavar="N", help="the first N failures")
    arguments = parser.parse_args()
    if arguments.fxc and not shutil.which(os.environ.get("FXC", "fxc")):
        parser.error("set FXC to fxc.exe, or to a command that takes the same flags")
    return arguments


def main():
    arguments = parse_arguments()
    if arguments.dawn:  # stop at once if Dawn is missing
        dxbc2wgsl.validate(dxbc2wgsl.translate(load("scale")), validator="dawn")
    if arguments.browser:
        from tests.support.browser import Browser

        backend = Browser()
    else:
        from dxbc2wgsl import gpu as backend
    tally, failures = Counter(), 0
    for seed in range(arguments.start, arguments.start + arguments.count):
        body = generator.generate(seed, for_hlsl=bool(arguments.fxc))
        options = small_device(seed) if arguments.split else None
        for level in arguments.fxc or [None]:
            verdict, detail = judge(backend, body, seed, level, arguments.dawn, options)
            tally[level or "assembler", verdict] += 1
            if verdict in (AGREED, OPEN, FXC_REFUSED, FXC_WRONG, FXC_UNPREDICTABLE):
                continue
            failures += 1
            print(f"seed {seed}, {level or 'assembler'}: {verdict} {detail}", flush=True)
            if failures <= arguments.shrink:
                print(
                    shrunk(backend, body, seed, level, arguments.dawn, options, verdict), flush=True
                )
    for (route, verdict), count in sorted(tally.items()):
        print(f"{route}: {count} {verdict}")
    if arguments.browser:
        backend.close()
    return int(failures > 0 or not any(verdict == AGREED for _, verdict in tally))


if __name__ == "__main__":
    sys.exit(main())
