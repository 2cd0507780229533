"""Whatever is done to an engine's file, reading it and translating what it gives raise no other
exception than ours."""

import random
from contextlib import suppress

import pytest

from dxbc2wgsl import Error, find_files, translate
from tests.support.engines import samples

WORDS = [bytes(4), b"\xff" * 4, b"\xff\xff\xff\x7f", b"\0\0\1\0", b"\1\0\0\0"]


def mutants(data, chance):
    for _ in range(40):
        yield data[: chance.randrange(len(data))]
    for _ in range(120):
        at = chance.randrange(len(data))
        patch = chance.choice([*WORDS, chance.randbytes(1), chance.randbytes(1)])
        yield data[:at] + patch + data[at + len(patch) :]


@pytest.mark.parametrize("name", samples.FILES)
def test_cut_and_mutated_files(name, tmp_path):
    path = tmp_path / name
    failures = 0
    for data in mutants(samples.FILES[name], random.Random(name)):
        path.write_bytes(data)
        [file] = find_files([str(path)])
        assert list(file.programs())
        for _, shader in file.shaders():
            failures += isinstance(shader, Error)
            with suppress(Error):
                assert isinstance(shader, Error) or translate(shader).reflection.to_json()
    assert failures >= 20
