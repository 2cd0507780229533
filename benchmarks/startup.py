"""Times a one-file `dxbc2wgsl translate` beside a Python that does nothing.

python benchmarks/startup.py [FILE]
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path


def milliseconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, text=True)
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    fixture = Path(__file__).resolve().parents[1] / "fixtures" / "tint.dxbc"
    parser.add_argument("file", nargs="?", default=str(fixture))
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    script = shutil.which("dxbc2wgsl", path=sysconfig.get_path("scripts"))
    if script is None:
        parser.error(f"dxbc2wgsl is not installed for {sys.executable}")
    if arguments.rounds < 1:
        parser.error("--rounds should be at least 1")

    commands = [[sys.executable, "-c", "pass"], [script, "translate", arguments.file]]
    try:
        rounds = [list(map(milliseconds, commands)) for _ in range(arguments.rounds)]
    except subprocess.CalledProcessError as error:
        parser.exit(1, error.stderr)
    print(subprocess.check_output([script, "--version"], text=True), end="")
    columns = list(zip(*rounds, strict=True))
    best, median = [min(times) for times in columns], [statistics.median(t) for t in columns]
    for title, (bare, ours) in (("best", best), ("median", median)):
        more = ours - bare
        print(f"{title}: python -c pass {bare:.0f} ms, translate {ours:.0f} ms: {more:.0f} ms more")


if __name__ == "__main__":
    main()
