"""Times a one-file `dxbc2wgsl translate` beside a Python that does nothing.

python benchmarks/startup.py [FILE] [--against PYTHON]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path


def milliseconds(command: list[str]) -> tuple[float, float]:
    """By the clock, and of the processor, which other work on the machine disturbs less."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return (time.perf_counter() - start) * 1000, (usage.ru_utime + usage.ru_stime) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    fixture = Path(__file__).resolve().parents[1] / "fixtures" / "tint.dxbc"
    parser.add_argument("file", nargs="?", default=str(fixture))
    parser.add_argument("--against", metavar="PYTHON", help="that of another install, to time too")
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds should be at least 1")

    commands = {"python -c pass": [sys.executable, "-c", "pass"]}
    for title, python in (("this install", sys.executable), ("the other", arguments.against)):
        if python:
            script = shutil.which("dxbc2wgsl", path=Path(python).parent)
            if script is None:
                parser.error(f"dxbc2wgsl is not installed for {python}")
            print(f"{title}: {subprocess.check_output([script, '--version'], text=True)}", end="")
            commands[title] = [script, "translate", "--quiet", arguments.file]

    rounds = [list(map(milliseconds, commands.values())) for _ in range(arguments.rounds)]
    for title, times in zip(commands, zip(*rounds, strict=True), strict=True):
        clock, processor = zip(*times, strict=True)
        print(
            f"{title}: best {min(clock):.0f} ms, median {statistics.median(clock):.0f} ms, "
            f"median of the processor's time {statistics.median(processor):.0f} ms"
        )
    if arguments.against:
        clock, processor = (
            statistics.median(ours[kind] / other[kind] for _, ours, other in rounds)
            for kind in (0, 1)
        )
        print(f"this over the other, the median round: {clock:.2f}, processor's {processor:.2f}")


if __name__ == "__main__":
    main()
