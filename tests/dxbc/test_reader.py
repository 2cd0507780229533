import struct
from pathlib import Path

import pytest

from dxbc2wgsl import Error, MalformedError, UnsupportedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.checksum import checksum, has_checksum
from dxbc2wgsl.dxbc.disassembler import disassemble
from dxbc2wgsl.dxbc.reader import read_program
from tests.support import fixtures
from tests.support.assembler_containers import chunks_of, container

SAMPLES = Path(__file__).parent / "samples"
TINT = fixtures.load("tint")


def patched(offset, value):
    return TINT[:offset] + struct.pack("<I", value) + TINT[offset + 4 :]


def test_the_checksum_is_fxcs_whatever_is_left_for_the_last_block():
    blobs = [path.read_bytes() for path in fixtures.FOLDER.rglob("*.dxbc")]
    by_remainder = {(len(blob) - 20) % 64: blob for blob in sorted(blobs, key=len, reverse=True)}
    assert {0, 52, 56, 60} <= set(by_remainder)
    for blob in by_remainder.values():
        assert checksum(blob) == blob[4:20]
        assert has_checksum(blob, blob[4:20])
        assert not has_checksum(blob[:-1] + bytes([blob[-1] ^ 1]), blob[4:20])


def test_a_wrong_checksum_is_only_a_warning():
    assert read_program(TINT).warnings == []
    program = read_program(patched(4, 0))
    assert [(each.code, each.offset) for each in program.warnings] == [("wrong-checksum", 4)]
    assert disassemble(program) == disassemble(read_program(TINT))


@pytest.mark.parametrize(
    "blob",
    [
        TINT + b"\0padding",
        container([(b"\xffODD", b"123"), *chunks_of(TINT)]),
        container(chunks_of(TINT)[::-1]),
    ],
    ids=["trailing bytes", "an unknown chunk of odd size", "chunks reversed"],
)
def test_harmless_differences_change_nothing(blob):
    program, clean = read_program(blob), read_program(TINT)
    assert disassemble(program) == disassemble(clean)
    assert [each.name for each in program.resources] == [each.name for each in clean.resources]
    assert program.warnings == []


@pytest.mark.parametrize(
    ("blob", "cause", "offset"),
    [
        (b"", "empty", 0),
        (TINT[:3], "ends inside", 3),
        (TINT[:31], "ends inside", 31),
        (TINT[:-1], "promises", len(TINT) - 1),
        (patched(20, 2), "version is not 1", 20),
        (patched(24, 8), "cannot be 8 bytes", 24),
        (patched(28, 1 << 30), "does not fit", 28),
        (patched(32, len(TINT)), "where none can", 32),
        (patched(32, 4), "where none can", 32),
        (patched(36, 52), "overlap", 52),
        (patched(56, 0xFFFFFFFF), "past the container's end", 56),
        (container([(b"SHEX", b"")] * 2), "two programs", 48),
        (container([(b"SHEX", b"1234")]), "past the end of the SHEX chunk", 44),
        (container([(b"ISGN", bytes(8))]), "no SHDR or SHEX", 28),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lying_container_is_named_and_placed(blob, cause, offset):
    with pytest.raises(MalformedError, match=cause) as caught:
        read_program(blob)
    assert caught.value.offset == offset


@pytest.mark.parametrize(
    ("data", "code", "advice"),
    [
        ((SAMPLES / "ps_3_0.cso").read_bytes(), "old-shader-model", "Direct3D 9"),
        ((SAMPLES / "fx_2_0.cso").read_bytes(), "wrapped-shader", "fx_2_0"),
        (b"\x01\x01\xfe\xff\xff\xff\0\0", "old-shader-model", "Direct3D 9"),
        (container([(b"DXIL", bytes(24))]), "dxil", "shader model 6.*fxc"),
        (container([(b"LIBF", b""), (b"LIBH", b"")]), "shader-library", "no entry point"),
        (container([(b"RTS0", bytes(24))]), "not-a-shader", "root signature"),
        ((fixtures.FOLDER / "wrapped/glow_fx4.fxo").read_bytes(), "wrapped-shader", "extract"),
        ((fixtures.FOLDER / "wrapped/glow_fx5.fxo").read_bytes(), "wrapped-shader", "fx_5_0"),
        ((fixtures.FOLDER / "wrapped/glow.h").read_bytes(), "wrapped-shader", "C header"),
        ("#if 0\r\n".encode("utf-16"), "wrapped-shader", "C header"),
        (b"pak!" + TINT, "wrapped-shader", "extract"),
        (b"\x03\x02\x23\x07" + bytes(16), "not-a-shader", "SPIR-V"),
        ((fixtures.FOLDER / "tint.hlsl").read_bytes(), "not-a-shader", "HLSL"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_told_what_it_is(data, code, advice):
    with pytest.raises(Error, match=advice) as caught:
        read_program(data)
    assert caught.value.code == code


def test_size_and_chunk_count_have_limits():
    size = limits.BLOB_BYTES + 1
    with pytest.raises(UnsupportedError, match="bytes in a blob"):
        read_program(patched(24, size).ljust(size))
    with pytest.raises(UnsupportedError, match="256 chunks"):
        read_program(container([(b"PRIV", b"")] * (limits.CHUNKS + 1)))
