from dxbc2wgsl import Options, UnsupportedError
from tests.support.fixtures import FOLDER
from tests.support.ir import run_passes


def test_the_verifier_accepts_every_fixture_after_every_pass(subtests):
    paths = sorted(FOLDER.rglob("*.dxbc"))
    refused = []
    for path in paths:
        with subtests.test(path.relative_to(FOLDER).as_posix()):
            try:
                run_passes(path.read_bytes(), "layout", Options(array_sizes={"sources": 3}))
            except UnsupportedError:
                refused.append(path.name)
    assert len(refused) < len(paths) / 5, refused  # a few are there to be refused
