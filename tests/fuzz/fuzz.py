"""Coverage-guided fuzzing from our own fixtures. Needs `pip install atheris` and pure Python.

    python -m tests.fuzz.fuzz FOLDER --target engines --seconds 1200

The targets are in tests/robustness/targets.py. A finding is any exception but `dxbc2wgsl.Error`,
WGSL that a validator rejects, or an input that takes over ten seconds or a gigabyte.
The first input for each distinct finding is kept in FOLDER/findings, and the run goes on.
Exits 1 if that folder holds any.
"""

import argparse
import hashlib
import importlib
import pkgutil
import random
import re
import subprocess
import sys
import time
import traceback
from pathlib import Path

SLOW_SECONDS = 10
TRANSLATOR = "ir lift passes wgsl dxbc.container.checksum dxbc.decoder dxbc.operands".split()


class Trial:
    def __init__(self, target, findings, validator):
        import dxbc2wgsl

        self.library = dxbc2wgsl
        self.target = target
        self.findings = findings
        self.validator = validator
        self.validated = set()

    def __call__(self, data):
        start = time.process_time()
        try:
            for result in self.target.run(data):
                self.validate(result)
        except self.library.ValidationError as error:
            if error.code != "adapter-too-limited":
                self.keep(data, re.sub(r"\d+", "", error.message)[:120])
        except self.library.Error:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            self.keep(data, f"{type(error).__name__} at {frame.filename}:{frame.lineno}")
        if time.process_time() - start > SLOW_SECONDS:
            self.keep(data, "slow")

    def validate(self, result):
        if isinstance(result, self.library.LinkedPair):
            for module in result.compute.values():
                self.validate(module)
            result = self.library.LinkedPair(result.vertex, result.fragment)
            text = result.vertex.wgsl + result.fragment.wgsl
        else:
            text = result.wgsl
        if hash(text) not in self.validated:
            self.validated.add(hash(text))
            self.library.validate(result, validator=self.validator)

    def keep(self, data, cause):
        path = self.findings / f"{hashlib.sha256(cause.encode()).hexdigest()[:12]}.bin"
        if not path.exists():
            path.write_bytes(data)
            path.with_suffix(".txt").write_text(traceback.format_exc(), encoding="utf-8")
            print(f"finding: {path}: {cause!r}", flush=True)


def fuzz(arguments):
    import atheris

    # Coverage of the translator would only slow the search for faults in the readers.
    passed_over = (
        TRANSLATOR if arguments.target in ("engines", "fx_2_0") else ["dxbc.container.checksum"]
    )
    excluded = [f"dxbc2wgsl.{name}" for name in passed_over]
    with atheris.instrument_imports(include=["dxbc2wgsl"], exclude=excluded):
        import dxbc2wgsl
        from dxbc2wgsl import translate, validate

        # Many would be loaded later, and so without coverage.
        for module in pkgutil.walk_packages(dxbc2wgsl.__path__, "dxbc2wgsl."):
            if not module.name.startswith("dxbc2wgsl.gpu"):
                importlib.import_module(module.name)
    from tests.robustness.targets import TARGETS
    from tests.support import fixtures

    validate(translate(fixtures.load("tint")), validator=arguments.validator)  # or stop here
    target = TARGETS[arguments.target]()
    inputs = arguments.folder / arguments.target
    inputs.mkdir(exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (inputs / f"seed-{number}").write_bytes(seed)

    def mutate(data, most, seed):
        chooser = random.Random(seed)
        if chooser.random() < 0.1:
            return atheris.Mutate(data, most)
        return target.mutate(bytes(data), chooser)[:most]

    flags = [f"-max_total_time={arguments.seconds}", "-max_len=32768", "-timeout=120"]
    flags += ["-mutate_depth=3", "-rss_limit_mb=1024", "-len_control=0"]
    flags += [f"-artifact_prefix={arguments.folder / 'findings'}/"]
    trial = Trial(target, arguments.folder / "findings", arguments.validator)
    atheris.Setup([sys.argv[0], *flags, str(inputs)], trial, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    targets = ["shaders", "debug", "engines", "pipelines", "listings", "d3d9", "fx_2_0"]
    parser.add_argument("--target", choices=targets, default="shaders")
    parser.add_argument("--seconds", type=int, default=1200)
    parser.add_argument("--validator", choices=["wgpu", "dawn", "both"], default="both")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        return fuzz(arguments)
    # libFuzzer ends its process itself, so the verdict has to come from another.
    findings = arguments.folder / "findings"
    findings.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "tests.fuzz.fuzz", "--child", *sys.argv[1:]]
    return int(subprocess.run(command, check=False).returncode != 0 or any(findings.iterdir()))


if __name__ == "__main__":
    sys.exit(main())
