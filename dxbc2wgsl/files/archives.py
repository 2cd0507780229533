"""zip and gzip. A large member is unpacked to a temporary file, and not into memory."""

import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO, Final

from dxbc2wgsl.files import refusals, unpacking
from dxbc2wgsl.files.sources import read_at, spooled

# A member's name, and a function that unpacks it.
Member = tuple[str, Callable[[], BinaryIO]]

GZIP: Final = b"\x1f\x8b\x08"
_END: Final = struct.Struct("<12x2IH")
_STEP: Final = 1 << 20
_LISTED_MEMBER: Final = b"PK\x01\x02"
_MEMBER_STEPS: Final = 32
_ENCRYPTED: Final = 1
_DAMAGE: Final = (zipfile.BadZipFile, zlib.error, EOFError)


def zip_span(file: BinaryIO, end_record: int) -> tuple[int, int]:
    """Returns a zip's start and end, from the final record that says how far back it starts."""
    record = read_at(file, end_record, _END.size).ljust(_END.size, b"\0")
    listing_size, listing_start, comment_size = _END.unpack(record)
    # In the 64-bit form two more records come first, and those have the numbers.
    is_wide = read_at(file, max(end_record - 20, 0), 4) == b"PK\x06\x07"
    wide = read_at(file, max(end_record - 36, 0), 16) if is_wide and end_record >= 76 else b""
    length = 76 + sum(struct.unpack("<2Q", wide)) if wide else listing_size + listing_start
    return end_record - length, end_record + _END.size + comment_size


def members(file: BinaryIO, size: int, budget: unpacking.Budget) -> Iterator[Member]:
    """A gzip file has one member, with no name. Unpacking it leaves `file` at the gzip's end."""
    if read_at(file, 0, len(GZIP)) == GZIP:
        yield "", partial(_unpacked, "a gzip file", _gzip_blocks(file), size, budget)
        return
    with _reading("a zip archive"):
        archive = zipfile.ZipFile(file)
    with archive:
        for info in archive.infolist():
            if info.file_size:
                blocks, packed = _zip_blocks(archive, info), min(info.compress_size, size)
                yield info.filename, partial(_unpacked, "a zip member", blocks, packed, budget)


def _gzip_blocks(file: BinaryIO) -> Iterator[bytes]:
    """Unpacks consecutive gzip streams as one file. The gzip module fails on data after them."""
    at = 0
    while read_at(file, at, len(GZIP)) == GZIP:
        stream, step = zlib.decompressobj(wbits=31), 1 << 10
        while not stream.eof:
            packed = read_at(file, at, step := min(2 * step, _STEP))
            block = stream.decompress(packed, _STEP)
            if not (packed or block):
                raise EOFError("its data ends early")
            at += len(packed) - len(stream.unused_data if stream.eof else stream.unconsumed_tail)
            yield block
    file.seek(at)


def _zip_blocks(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise refusals.encrypted("a zip member")
    # zipfile cannot stop any other method's stream at a limit.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        method = zipfile.compressor_names.get(info.compress_type, "an unknown method")  # type: ignore[attr-defined]
        raise refusals.other_compression("a zip member", method, "7-Zip")
    if info.file_size > unpacking.piece_limit(info.compress_size):
        raise unpacking.too_large(unpacking.piece_limit(info.compress_size))
    with archive.open(info) as member:
        while block := member.read(_STEP):
            yield block


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        with refusals.reading(what):
            yield
    except (*_DAMAGE, NotImplementedError) as error:
        raise refusals.damaged(what, str(error)) from None


def _unpacked(
    what: str, blocks: Iterator[bytes], packed: int, budget: unpacking.Budget
) -> BinaryIO:
    def counted() -> Iterator[bytes]:
        room = limit = unpacking.piece_limit(packed)
        for block in blocks:
            budget.spend(len(block), len(block))
            # zipfile lists a nested zip's members in one unmetered call, so they are charged here.
            budget.work(2 + _MEMBER_STEPS * block.count(_LISTED_MEMBER))
            if (room := room - len(block)) < 0:
                raise unpacking.too_large(limit)
            yield block

    with _reading(what):
        return spooled(counted())
