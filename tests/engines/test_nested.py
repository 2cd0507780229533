"""A file inside another is read as itself."""

import gzip
import random
import zipfile

import pytest

from dxbc2wgsl import extract
from dxbc2wgsl.files.search import WINDOW
from tests.support.engines import monogame, samples, sprite, unity
from tests.support.engines.archives import zipped
from tests.support.engines.reading import failure, programs

# The others have no signature, or are text.
SIGNED = {
    name: data
    for name, data in samples.FILES.items()
    if not name.endswith((".assets", ".ushaderbytecode", ".h", "cache.bin"))
} | {
    "old.mgfxo": monogame.effect(8),
    "stored.zip": zipped({"a": monogame.effect()}, zipfile.ZIP_STORED),
}
BUNDLE = samples.FILES["sprite.bundle"]


def contents(found):
    return [dict(each.stages) for each in found.values()]


@pytest.mark.parametrize("name", SIGNED)
def test_it_is_found_at_any_offset_with_its_names(name):
    chance, alone = random.Random(name), programs(SIGNED[name])
    for before in (1, 9, WINDOW - 38, WINDOW - 2, WINDOW, chance.randrange(9999)):
        found = programs(chance.randbytes(before) + SIGNED[name] + chance.randbytes(99))
        assert list(found) == [each or f"at{before}" for each in alone]
        assert contents(found) == contents(alone)


@pytest.mark.parametrize("seed", range(8))
def test_files_joined_end_to_end_give_all_that_each_does(seed):
    chance = random.Random(seed)
    names = chance.sample([name for name in SIGNED if not name.endswith(".gz")], 5)
    parts = [SIGNED[name] for name in [*names, names[0]]]
    parts.insert(chance.randrange(6), SIGNED["sprite.mgfxo.gz"])
    expected = [each for part in parts for each in contents(programs(part))]
    assert contents(programs(b"".join(parts))) == expected


def test_gzip_streams_that_follow_each_other_are_one_file():
    effect = monogame.effect()
    found = programs(b"pak" + gzip.compress(effect[:999]) + gzip.compress(effect[999:]) + b"end")
    assert list(found) == ["Plain", "Foggy/P0"]


def test_a_damaged_piece_is_told_and_costs_no_other():
    found = programs(BUNDLE + BUNDLE[:-99])
    assert found.pop(f"at{len(BUNDLE)}").code == "bad-engine-file"
    assert list(found) == list(programs(BUNDLE))
    found = programs(BUNDLE[:200] + BUNDLE)
    assert found.pop("").code == "bad-engine-file" and list(found) == list(programs(BUNDLE))


def test_signatures_that_are_only_words_hide_nothing_and_fail_nothing():
    words = b"code UnityFS\0 MGFX\0 KNIF XNB RDOC FSH\x0b \x01\x20\xff\xfe PK\5\6\0\0\0\0"
    words += b"\x1f\x8b\x08" + bytes(7) + monogame.effect(profile=0, pixel=b"", vertex=b"")[:99]
    assert failure(words).code == "not-a-shader"
    assert [each.blob for each in extract(words + sprite.PIXEL)] == [sprite.PIXEL]


@pytest.mark.parametrize(
    "data",
    [b" DXBC" + b"FSH\x0b" * 250_000, b" " + unity.bundle(b"", claimed_size=2**32 - 1)],
    ids=["signatures", "size"],
)
def test_the_limits_hold_inside_too(data):
    assert failure(data).code == "limit-exceeded"


def test_source_2_is_refused_with_its_reason():
    assert "Source 2" in failure(b"vcs2\x42\0\0\0" + bytes(99)).message
