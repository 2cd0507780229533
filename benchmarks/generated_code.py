"""Times translated shaders beside WGSL written directly, after checking both against NumPy.

python benchmarks/generated_code.py [--small] [WORKLOAD...]
"""

import argparse
import re
import statistics
import struct
import time
from dataclasses import replace
from pathlib import Path
from string import Template

from cases import CASES
from runner import Case, Runner, Texture, open_device

import dxbc2wgsl
from dxbc2wgsl.options import BundleOptions
from dxbc2wgsl.reflection.shader import choices_of
from dxbc2wgsl.wgsl.cases import table_of

WORKLOADS = Path(__file__).with_name("workloads")
OPTIONS = {
    "default": dxbc2wgsl.Options(),
    "bundle": BundleOptions(host_texture_sizes=True),
    "no guards": dxbc2wgsl.Options(guards=False),
}

Version = tuple[str, bytes]  # WGSL, and the host values that it needs


def texture_sizes(reflection: dxbc2wgsl.Reflection, case: Case) -> bytes:
    names = {binding.register: binding.name or "" for binding in reflection.bindings}
    words = bytearray(12 * len(reflection.host_values))
    for value in reflection.host_values:
        texture = case.resources[names[value.register]]
        assert isinstance(texture, Texture)
        struct.pack_into("3I", words, value.offset, *texture.data.shape[1::-1], 1)
    return bytes(words)


def as_drawn(shader: dxbc2wgsl.Shader) -> str:
    """The module with the edit that the runtime would make, as all buffers are whole vectors."""
    code = shader.wgsl
    for choice, table in choices_of(shader):
        if choice["on"] != "size":
            continue
        [bound] = (e for e in shader.reflection.bindings if e.wgsl_name == choice["binding"])
        place = {"name": bound.wgsl_name, "group": bound.group, "binding": bound.binding}
        for template in table_of(*table)["declarations"]:
            text = Template(template).substitute(place | choice["names"])
            start = re.escape(re.match(r"fn \w+\(|@group.*?\w+: ", text)[0])
            rest = r"(?s:.*?)^\}" if text.startswith("fn") else ".*"
            code = re.sub(f"(?m)^{start}{rest}", text, code)
    return code


def versions_of(name: str, case: Case) -> dict[str, Version]:
    blob = (WORKLOADS / f"{name}.dxbc").read_bytes()
    bindings = {key: (0, number) for number, key in enumerate([*case.resources, "host-values"])}
    found = {"twin": ((WORKLOADS / f"{name}.wgsl").read_text(encoding="utf-8"), b"")}
    for label, options in OPTIONS.items():
        shader = dxbc2wgsl.translate(blob, replace(options, bindings=bindings))
        found[label] = (as_drawn(shader), texture_sizes(shader.reflection, case))
    return found


def measure(runner: Runner, versions: dict[str, Version], quick: bool) -> dict[str, float]:
    """Each version's median time. They take turns, so a change of clock speed affects all alike."""
    compiled = {label: runner.compile(*version) for label, version in versions.items()}
    for label, each in compiled.items():
        runner.check(each, label)
    warm_up, rounds, repeats = (0, 1, 1) if quick else (2, 21, 10)
    warm = time.monotonic() + warm_up
    while time.monotonic() < warm:  # an idle GPU takes a while to reach its full clock speed
        runner.time(next(iter(compiled.values())), repeats)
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
    print(f"{'':16}{'twin, kiloticks':>16}", *(f"{label:>11}" for label in OPTIONS))
    rows = []
    for name in arguments.names or CASES:
        case = CASES[name](not arguments.small)
        times = measure(Runner(device, case), versions_of(name, case), arguments.small)
        rows.append([times[label] / times["twin"] for label in OPTIONS])
        print(f"{name:16}{times['twin'] / 1000:16.1f}", *(f"{ratio:11.3f}" for ratio in rows[-1]))
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    print(f"{'geometric mean':32}", *(f"{mean:11.3f}" for mean in means))


if __name__ == "__main__":
    main()
