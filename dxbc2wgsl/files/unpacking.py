"""Unpacking and parsing, within limits that keep a small file from taking hours or gigabytes."""

import io
import lzma
import sys
import zlib
from importlib import import_module
from typing import Any, Final

from lz4.block import LZ4BlockError, decompress

from dxbc2wgsl.diagnostics import UnsupportedError

# Each limit is a number of bytes, plus a multiple of the packed size. Variants of one shader are
# so alike that real files reach a hundred times their size in all.
PIECE_BYTES: Final = 256 << 20
PIECE_RATIO: Final = 32
TOTAL_BYTES: Final = 1 << 30
TOTAL_RATIO: Final = 128
FILE_BYTES: Final = 4 << 30  # the largest engine file that is read whole
NESTING: Final = 4  # archives within archives
# Records can be packed tightly or referred to many times, so their number is limited too. A step
# is a few microseconds: about one member of a table. Real files take under one for each byte.
STEPS: Final = 1_000_000
STEPS_RATIO: Final = 4
_FIELD_STEPS: Final = 3  # the cost of one field that construct parses


def piece_limit(packed: int) -> int:
    """The most that one archive member, bundle or block may unpack to."""
    return PIECE_BYTES + PIECE_RATIO * packed


def too_large(limit: int, what: str = "unpacked bytes") -> UnsupportedError:
    return UnsupportedError(
        "limit-exceeded",
        f"the limit here is {limit:,} {what}, and this file has more; if it is not corrupt, "
        "unpack it with another tool and give the parts",
    )


def lz4(packed: bytes, most: int, earlier: bytes = b"") -> bytes:
    """One raw block, which may refer to the bytes that came before it."""
    try:
        return bytes(decompress(packed, uncompressed_size=most, dict=earlier))
    except LZ4BlockError:
        raise ValueError("its LZ4 data does not unpack") from None


def zstd(packed: bytes, most: int) -> bytes:
    module = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    try:
        return bytes(module.ZstdDecompressor().decompress(packed, most))
    except module.ZstdError:
        raise ValueError("its Zstandard data does not unpack") from None


class Budget:
    """What one input file may still unpack to, and cost to read. Damaged data raises ValueError."""

    def __init__(self, file_size: int) -> None:
        self._limit = TOTAL_BYTES + TOTAL_RATIO * file_size
        self._spent = 0
        self._most_steps = STEPS + STEPS_RATIO * file_size
        self._steps = 0

    def work(self, steps: int) -> None:
        self._steps += steps
        if self._steps > self._most_steps:
            raise too_large(self._most_steps, "records and references to them")

    def parse(self, layout: Any, data: bytes, offset: int = 0) -> Any:
        stream = _Metered(data, self)
        stream.seek(offset)
        try:
            return layout.parse_stream(stream)
        finally:
            # Raises again, since construct takes a stream's error for the end of the data.
            self.work(0)

    def spend(self, size: int, packed: int) -> None:
        if size > piece_limit(packed):
            raise too_large(piece_limit(packed))
        self._spent += size
        if self._spent > self._limit:
            raise too_large(self._limit)

    def is_spent(self) -> bool:
        return self._spent > self._limit or self._steps > self._most_steps

    def lz4(self, packed: bytes, size: int) -> bytes:
        self.spend(size, len(packed))
        return lz4(packed, size)

    def brotli(self, packed: bytes, size: int) -> bytes:
        self.spend(size, len(packed))
        brotli = import_module("brotli")
        try:
            data: bytes = brotli.Decompressor().process(packed, output_buffer_limit=size + 1)
        except brotli.error:
            raise ValueError("its Brotli data does not unpack") from None
        if len(data) != size:
            raise ValueError("its Brotli data is not as long as it promises")
        return data

    def zlib(self, packed: bytes, most: int) -> bytes:
        try:
            data = zlib.decompressobj().decompress(packed, most)
        except zlib.error:
            raise ValueError("its zlib data does not unpack") from None
        self.spend(len(data), len(packed))
        return data

    def lzma(self, packed: bytes, size: int) -> bytes:
        """Unpacks five bytes of properties and then a stream: an .lzma file without its size."""
        self.spend(size, len(packed))
        decoder = lzma.LZMADecompressor(lzma.FORMAT_ALONE, memlimit=PIECE_BYTES)
        try:
            return decoder.decompress(packed[:5] + b"\xff" * 8 + packed[5:], size)
        except lzma.LZMAError:
            raise ValueError("its LZMA data does not unpack") from None


class _Metered(io.BytesIO):
    def __init__(self, data: bytes, budget: Budget) -> None:
        super().__init__(data)
        self._budget = budget

    def read(self, size: int | None = -1) -> bytes:
        self._budget.work(_FIELD_STEPS)
        return super().read(size)
