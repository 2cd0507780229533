"""Breaks a copy of the translator in each way that mutants.py lists, and sees the tests fail.

    python -m tests.mutation.run [WORD...]

With words, only the mutants whose name or file has one of them are tried.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.mutation.mutants import MUTANTS

ROOT = Path(__file__).parents[2]
CAUGHT = "caught"


def run_tests(copy, mutant):
    command = [sys.executable, "-B", "-m", "pytest", "-x", "-q", "--tb=no", "-rf"]
    command += [f"tests/{mutant.tests}", "-k", mutant.selection]
    return subprocess.run(command, cwd=copy, capture_output=True, text=True, check=False)


def is_stale(root, mutant):
    path = root / "dxbc2wgsl" / mutant.file
    return not path.exists() or path.read_text(encoding="utf-8").count(mutant.original) != 1


def try_mutant(copy, mutant):
    """Returns the verdict, and the test that failed or the reason that none was run."""
    if is_stale(copy, mutant):
        return "STALE", f"{mutant.file} has changed: update mutants.py"
    path = copy / "dxbc2wgsl" / mutant.file
    source = path.read_text(encoding="utf-8")
    if run_tests(copy, mutant).returncode != pytest.ExitCode.OK:
        return "UNTRIED", "its tests do not pass on the unbroken translator"
    path.write_text(source.replace(mutant.original, mutant.broken), encoding="utf-8")
    outcome = run_tests(copy, mutant)
    path.write_text(source, encoding="utf-8")
    failures = [
        line.split()[1] for line in outcome.stdout.splitlines() if line.startswith("FAILED")
    ]
    return (CAUGHT, failures[0]) if failures else ("SURVIVED", "")


def main(words):
    chosen = [
        each for each in MUTANTS if any(w in f"{each.name} {each.file}" for w in words or [""])
    ]
    caught = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        compiled = shutil.ignore_patterns("__pycache__", "*.so", "*.pyd")  # would hide the change
        for name in ("dxbc2wgsl", "fixtures", "tests"):
            shutil.copytree(ROOT / name, copy / name, ignore=compiled)
        shutil.copy(ROOT / "pyproject.toml", copy)
        (copy / "node_modules").symlink_to(ROOT / "node_modules")  # for Dawn
        for mutant in chosen:
            verdict, detail = try_mutant(copy, mutant)
            caught += verdict == CAUGHT
            print(f"{verdict}: {mutant.name}: {detail}", flush=True)
    print(f"{caught} of {len(chosen)} caught")
    return int(not chosen or caught < len(chosen))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
