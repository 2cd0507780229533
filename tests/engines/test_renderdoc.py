import random

import pytest

from tests.support.engines.reading import failure, programs
from tests.support.engines.renderdoc import capture
from tests.support.engines.sprite import FOG, PIXEL, VERTEX


@pytest.mark.parametrize("method", [0, 2, 4], ids=["plain", "LZ4", "zstd"])
@pytest.mark.parametrize("seed", range(4))
def test_each_shader_of_the_frame_is_found_once(method, seed):
    chance = random.Random(seed)
    blobs = [VERTEX, PIXEL, VERTEX, FOG]
    frame = b"".join(chance.randbytes(chance.randrange(40_000)) + each for each in blobs)
    found = programs(capture(frame, method, block=chance.choice([700, 1 << 16, 1 << 20])))
    assert [s.blob for e in found.values() for s in e.stages.values()] == [VERTEX, PIXEL, FOG]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (capture(b"\x03\x02\x23\x07" * 99), "other-platform"),
        (capture(PIXEL, version=0x32), "engine-version"),
        (capture(PIXEL, 8), "unsupported-compression"),
        (capture(PIXEL)[:-1], "bad-engine-file"),
        (capture(PIXEL, size=9999), "bad-engine-file"),
        (capture(PIXEL, size=1 << 40), "limit-exceeded"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, code):
    assert failure(data).code == code
