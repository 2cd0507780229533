"""What a one-file `translate` must not load. benchmarks/startup.py has the time that it takes."""

import importlib.util
import json
import subprocess
import sys

import dxbc2wgsl
from tests.support.command import TINT

# What click or Python's own start-up loads differs between versions, and is not ours to save.
SCRIPT = """
import sys, click
before = set(sys.modules)
from dxbc2wgsl_cli.__main__ import start
try:
    start()
finally:
    added = sorted(set(sys.modules) - before)
    import json
    print(json.dumps(added), file=sys.stderr)
"""
OTHERS = "construct json lz4 multiprocessing numpy pathlib pickle PIL sqlite3 tomllib UnityPy wgpu"
# The pure build checks a container's checksum with hashlib, which is quicker than its own rounds.
OTHERS += " hashlib" if dxbc2wgsl.COMPILED else ""
OURS = """
    compiler.inspection compiler.linker diagnostics.codes driver.bundle driver.cache driver.workers
    d3d9 engines.names engines.programs engines.readers files.search gpu options.samplers
    passes.textures.sampler_state
    reflection.records rewrite.names rewrite.order stages
"""


def test_translating_one_file_loads_only_what_it_uses(tmp_path):
    (tmp_path / "in.dxbc").write_bytes(TINT)
    command = [sys.executable, "-c", SCRIPT, "translate", "in.dxbc", "-o", "out.wgsl"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    loaded = set(json.loads(done.stderr))
    assert (tmp_path / "out.wgsl").read_text("utf-8") == dxbc2wgsl.translate(TINT).wgsl
    assert "dxbc2wgsl.compiler" in loaded
    assert all(importlib.util.find_spec(f"dxbc2wgsl.{name}") for name in OURS.split())
    assert loaded & {*OTHERS.split(), *(f"dxbc2wgsl.{name}" for name in OURS.split())} == set()
