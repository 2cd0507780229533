from dxbc2wgsl import Options, UnsupportedError
from tests.support.fixtures import FOLDER
from tests.support.ir import run_passes

REFUSED = {
    "pipelines/visit_vs.dxbc": "uav-in-vertex-shader",  # it is meant to be lifted to run in compute
    "textures/ordered.dxbc": "rasterizer-ordered-view",
}


def test_the_verifier_accepts_every_fixture_after_every_pass(subtests):
    refused = {}
    for path in sorted(FOLDER.rglob("*.dxbc")):
        name = path.relative_to(FOLDER).as_posix()
        with subtests.test(name):
            try:
                run_passes(path.read_bytes(), "layout", Options(array_sizes={"sources": 3}))
            except UnsupportedError as error:
                refused[name] = error.code
    assert refused == REFUSED
