import shutil

import pytest

import dxbc2wgsl
from tests.support.fixtures import FOLDER
from tests.web.adapter import Runtime

CONFIG = """
[programs]
report = { compute = "runtime/report_cs.dxbc" }
peek = { compute = "runtime/peek_cs.dxbc" }
append = { compute = "runtime/append_cs.dxbc" }
quad = { vertex = "runtime/quad_vs.dxbc", pixel = "runtime/quad_ps.dxbc" }
shadow = { vertex = "runtime/quad_vs.dxbc" }
layers = { vertex = "routing_vs.dxbc", pixel = "routing_ps.dxbc" }
'"; */ broken\\' = { compute = "runtime/append_cs.dxbc" }
"""


@pytest.fixture(scope="session")
def runtime():
    backend = Runtime()
    yield backend
    backend.close()


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    """The folder of a bundle that `build` wrote."""
    sources = tmp_path_factory.mktemp("sources")
    shutil.copytree(FOLDER / "runtime", sources / "runtime")
    for name in ("routing_vs", "routing_ps"):
        shutil.copy(FOLDER / f"stages/{name}.dxbc", sources)
    (sources / "dxbc2wgsl.toml").write_text(CONFIG)
    config = dxbc2wgsl.Config.load(sources / "dxbc2wgsl.toml")
    report = dxbc2wgsl.build(sources, tmp_path_factory.mktemp("bundle"), config, workers=1)
    assert report.failures == []
    return report.manifest.parent
