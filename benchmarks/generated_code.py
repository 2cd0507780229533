"""Times translated shaders beside WGSL written directly, after checking both against NumPy.

python benchmarks/generated_code.py [--small] [WORKLOAD...]
"""

import argparse
import statistics
import time
from pathlib import Path

from cases import CASES
from runner import Case, Runner, open_device

import dxbc2wgsl

WORKLOADS = Path(__file__).with_name("workloads")


def sources(name: str, case: Case) -> dict[str, str]:
    blob = (WORKLOADS / f"{name}.dxbc").read_bytes()
    bindings = {resource: (0, number) for number, resource in enumerate(case.resources)}
    found = {"twin": (WORKLOADS / f"{name}.wgsl").read_text(encoding="utf-8")}
    for version, guards in (("guards", True), ("no guards", False)):
        options = dxbc2wgsl.Options(bindings=bindings, guards=guards)
        found[version] = dxbc2wgsl.translate(blob, options).wgsl
    return found


def measure(runner: Runner, texts: dict[str, str], quick: bool) -> dict[str, float]:
    """Each version's median time. They take turns, so a change of clock speed affects all alike."""
    compiled = {version: runner.compile(text) for version, text in texts.items()}
    for version, each in compiled.items():
        runner.check(each, version)
    warm_up, rounds, repeats = (0, 1, 1) if quick else (2, 21, 10)
    warm = time.monotonic() + warm_up
    while time.monotonic() < warm:  # an idle GPU takes a while to reach its full clock speed
        runner.time(compiled["twin"], repeats)
    times = [[runner.time(each, repeats) for each in compiled.values()] for _ in range(rounds)]
    return dict(zip(compiled, map(statistics.median, zip(*times, strict=True)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=", ".join(CASES))
    parser.add_argument("--small", action="store_true", help="only check, on small inputs")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.names) - set(CASES)):
        parser.error(f"no workload named {unknown[0]}; choose from {', '.join(CASES)}")

    device = open_device()
    print(device.adapter.summary)
    print(f"{'':16}{'twin, kiloticks':>16}{'guards':>10}{'no guards':>12}")
    ratios = []
    for name in arguments.names or CASES:
        case = CASES[name](not arguments.small)
        times = measure(Runner(device, case), sources(name, case), arguments.small)
        guarded, bare = times["guards"] / times["twin"], times["no guards"] / times["twin"]
        print(f"{name:16}{times['twin'] / 1000:16.1f}{guarded:10.3f}{bare:12.3f}", flush=True)
        ratios.append((guarded, bare))
    guarded, bare = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':32}{guarded:10.3f}{bare:12.3f}")


if __name__ == "__main__":
    main()
