import json
import subprocess
import sys
from pathlib import Path

import dxbc2wgsl
from tests.support.command import MESH, REFUSED, SCALE, TINT, lay_out
from tests.support.fixtures import FOLDER


def build():
    script = FOLDER.parent / "examples/asset_pipeline.py"
    return subprocess.run([sys.executable, script, "in", "bundle.json"], capture_output=True)


def test_the_example_bundles_a_folder_and_keeps_the_bundle_on_failure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = '[files."compute"]\nentry_point = "run"'
    lay_out({"in/lit.bin": MESH + TINT, "in/compute/scale.cso": SCALE, "in/dxbc2wgsl.toml": config})
    assert build().returncode == 0
    bundle = json.loads(Path("bundle.json").read_text())
    assert list(bundle) == ["compute/scale.cso", "lit.bin#0", "lit.bin#1"]
    assert "fn run(" in bundle["compute/scale.cso"]["code"]
    tint = dxbc2wgsl.translate(TINT)
    assert bundle["lit.bin#1"]["code"] == tint.wgsl
    assert bundle["lit.bin#1"]["bindGroupLayouts"] == tint.reflection.bind_group_layouts()

    lay_out({"in/fur.cso": REFUSED})
    result = build()
    assert result.returncode == 1
    assert result.stderr.startswith(b"error: 'fur.cso'")
    assert json.loads(Path("bundle.json").read_text()) == bundle
