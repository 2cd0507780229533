"""Coverage-guided fuzzing from our own fixtures. Needs `pip install atheris` and pure Python.

    python -m tests.fuzz.fuzz FOLDER --seconds 1200

Each input goes through `extract`, the disassembler and `translate`, and each new WGSL text through
the validators. A finding is any exception but `dxbc2wgsl.Error`, or WGSL that a validator rejects.
The first input for each distinct finding is kept in FOLDER/findings, and the run goes on.
Exits 1 if that folder holds any.
"""

import argparse
import hashlib
import random
import re
import subprocess
import sys
import traceback
from pathlib import Path


class Target:
    def __init__(self, findings, validator):
        import dxbc2wgsl

        self.library = dxbc2wgsl
        self.findings = findings
        self.validator = validator
        self.validated = set()

    def __call__(self, data):
        library = self.library
        for step in (self.extract, self.translate):
            try:
                step(data)
            except library.ValidationError as error:
                if error.code != "adapter-too-limited":
                    self.keep(data, re.sub(r"\d+", "", error.message)[:120])
            except library.Error:
                pass
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                self.keep(data, f"{type(error).__name__} at {frame.filename}:{frame.lineno}")

    def extract(self, data):
        list(self.library.extract(data))

    def translate(self, data):
        self.library.inspect(data, view="disassembly")
        shader = self.library.translate(data)
        shader.reflection.to_json()
        digest = hashlib.sha256(shader.wgsl.encode()).digest()
        if digest not in self.validated:
            self.validated.add(digest)
            self.library.validate(shader, validator=self.validator)

    def keep(self, data, cause):
        path = self.findings / f"{hashlib.sha256(cause.encode()).hexdigest()[:12]}.dxbc"
        if not path.exists():
            path.write_bytes(data)
            path.with_suffix(".txt").write_text(traceback.format_exc(), encoding="utf-8")
            print(f"finding: {path}: {cause!r}", flush=True)


def fuzz(arguments):
    import atheris

    with atheris.instrument_imports(
        include=["dxbc2wgsl"], exclude=["dxbc2wgsl.containers.checksum"]
    ):
        from dxbc2wgsl import translate
    from dxbc2wgsl import validate
    from tests.robustness import mutations
    from tests.support import fixtures

    validate(translate(fixtures.load("tint")), validator=arguments.validator)  # or stop here
    inputs = arguments.folder / "inputs"
    inputs.mkdir(exist_ok=True)
    wrapped = [path.read_bytes() for path in sorted((fixtures.FOLDER / "wrapped").iterdir())]
    for number, seed in enumerate(mutations.seeds() + wrapped):
        (inputs / f"seed-{number}").write_bytes(seed)

    def mutate(data, most, seed):
        chooser = random.Random(seed)
        if chooser.random() < 0.1:
            return atheris.Mutate(data, most)
        return mutations.mutate(bytes(data), chooser)[:most]

    flags = [f"-max_total_time={arguments.seconds}", "-max_len=8192", "-timeout=120"]
    flags += ["-mutate_depth=3", f"-artifact_prefix={arguments.folder / 'findings'}/"]
    target = Target(arguments.folder / "findings", arguments.validator)
    atheris.Setup([sys.argv[0], *flags, str(inputs)], target, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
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
