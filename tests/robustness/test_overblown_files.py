"""Small files that ask for much time or memory get a coded error instead."""

import subprocess
import sys

import pytest

from dxbc2wgsl.files import unpacking
from tests.support.engines import monogame, overblown, renderdoc, unity
from tests.support.engines.overblown import node, vector
from tests.support.engines.reading import failure, programs

pytestmark = pytest.mark.usefixtures("in_own_folder")
CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
from dxbc2wgsl_cli.__main__ import start
start()
"""
HUGE = b"\xff\xff\xff\x7f"


@pytest.fixture
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def codes(data):
    return {getattr(each, "code", None) for each in programs(data).values()}


@pytest.mark.parametrize("make", overblown.FILES, ids=lambda make: make.__name__)
def test_records_are_counted_however_they_are_packed_or_shared(make, monkeypatch):
    monkeypatch.setattr(unpacking, "STEPS", 20_000)
    monkeypatch.setattr(unpacking, "STEPS_RATIO", 0)
    assert "limit-exceeded" not in codes(make(64))
    assert "limit-exceeded" in codes(make(40_000))


def test_the_real_limits_hold_in_a_gigabyte(tmp_path):
    folder = tmp_path / "game"
    folder.mkdir()
    (folder / "lists.zip").write_bytes(overblown.unreal_lists(6_000_000))
    (folder / "variants").write_bytes(overblown.unity_variants(6_000_000))
    (folder / "kni").write_bytes(overblown.kni_parameters(6_000_000))
    (folder / "frame").write_bytes(renderdoc.capture(bytes(99), size=1 << 40))
    (folder / "inside").write_bytes(overblown.nested_files(6_000_000))
    (folder / "listing").write_bytes(b"cs_5_0\n" + b"nop\n" * 6_000_000)
    bomb = monogame.xnb(bytes(1 << 20), 0xC0, method=3)
    (folder / "brotli").write_bytes(bomb[:10] + HUGE + bomb[14:])
    tree = node("Shader", vector(node("Pass", node("int"))))
    (folder / "count").write_bytes(unity.assets((unity.SHADER, HUGE * 2), trees=[tree]))
    command = [sys.executable, "-c", CAPPED, "translate", "game", "-o", "out", "--jobs", "1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert done.stderr.count("[limit-exceeded]") == 7 and "[bad-engine-file]" in done.stderr


def nested(levels, wrap, innermost):
    for _ in range(levels):
        innermost = wrap(innermost)
    return innermost


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        (node("Shader", vector(node("Nothing"))), "a field of no size"),
        (nested(200, lambda inner: node("Box", inner), node("int")), "nested too deeply"),
    ],
    ids=["empty elements", "deep"],
)
def test_a_type_tree_is_checked_before_it_is_followed(tree, cause):
    assert cause in failure(unity.assets((unity.SHADER, HUGE), trees=[tree])).message


def test_a_name_in_a_type_tree_that_is_not_text():
    """This made UnityPy abort the process."""
    data = unity.assets((unity.SHADER, HUGE), trees=[node("Shader", node("int"))])
    assert failure(data.replace(b"field", b"fi\xffld")).code == "bad-engine-file"


def test_no_other_object_is_read_by_its_type_tree():
    asset_bundle, endless = 142, node("AssetBundle", vector(node("Nothing")))
    trees = [endless, unity.tree_of(unity.SHADER)]
    assert codes(unity.assets((asset_bundle, HUGE), unity.shader(), trees=trees)) == {None}


@pytest.mark.parametrize(
    "data",
    [
        b"UnityFS\0\0\0\0\6" + b"a" * 100_000,
        b"MGFX\x0a\1" + bytes(4) + b"\1\0\0\0" + b"\xff" * 1_000_000,
    ],
    ids=["bundle", "MGFX"],
)
def test_a_text_or_a_number_with_no_end(data):
    assert failure(data).code == "bad-engine-file"


@pytest.mark.parametrize(
    "tint",
    [
        nested(
            40,
            lambda inner: monogame.parameter("Box", 4, 0, 0, 0, members=[inner]),
            monogame.parameter("f", 0, 3, 1, 1, [0.0]),
        ),
        monogame.parameter("a" * 2000, 1, 3, 1, 4, [0.0] * 4),
    ],
    ids=["deep", "long name"],
)
def test_a_table_has_the_limits_of_a_reflection_chunk(tint):
    assert failure(monogame.effect(tint=tint)).code == "limit-exceeded"


def test_an_array_of_arrays_is_damage():
    def array(inner):
        return monogame.parameter("Tint", 1, 3, 1, 4, elements=[inner])

    tint = nested(2, array, monogame.parameter("", 1, 3, 1, 4, [0.0] * 4))
    assert failure(monogame.effect(tint=tint)).code == "bad-engine-file"
