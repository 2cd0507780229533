"""Tries an installed wheel, with no GPU and no test tools: `python tests/smoke.py compiled|pure`.

setup.py falls back on pure Python without a compiler, so a wheel must show what it is. It must
also translate every fixture to the same text as the source beside this file does.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import dxbc2wgsl

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "fixtures"


def translations():
    for path in sorted(FIXTURES.rglob("*.dxbc")):
        try:
            shader = dxbc2wgsl.translate(path.read_bytes())
            yield ascii([path.name, shader.wgsl, shader.reflection.to_json()])
        except dxbc2wgsl.Error as error:
            yield ascii([path.name, str(error)])


def main(kind):
    if Path(dxbc2wgsl.__file__).resolve().parents[1] == ROOT:
        sys.exit("This is the source, and not an installed wheel.")
    if kind != ("compiled" if dxbc2wgsl.COMPILED else "pure"):
        sys.exit(f"The installed wheel is not {kind}.")

    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    source = subprocess.check_output([sys.executable, __file__, "list"], env=environment, text=True)
    pairs = list(zip(translations(), source.splitlines(), strict=True))
    if different := [ours.partition(",")[0][1:] for ours, theirs in pairs if ours != theirs]:
        sys.exit(f"The wheel and the source differ on {', '.join(different)}.")

    with tempfile.TemporaryDirectory() as folder:
        effect = FIXTURES / "engines" / "passes_fx5.fxo"
        command = [sys.executable, "-m", "dxbc2wgsl_cli", "build", effect, "-o", "out"]
        subprocess.run([*command, "--no-cache", "--jobs", "2"], cwd=folder, check=True)
        if not Path(folder, "out", "runtime.js").is_file():
            sys.exit("The bundle has no runtime.")
    print(f"The {kind} wheel agrees with the source on {len(pairs)} shaders, and builds a bundle.")


if __name__ == "__main__":
    if sys.argv[1:] == ["list"]:
        print(*translations(), sep="\n")
    else:
        main(sys.argv[1])
