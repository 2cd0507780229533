"""RenderDoc's captures (.rdc), whose frame holds each shader that the game had made, whole."""

from collections.abc import Iterator
from typing import BinaryIO, Final

from construct import Const, Int32ul, Int64ul, Padding, Struct

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.engines.programs import Entry, Unreadable, loose
from dxbc2wgsl.files import refusals, unpacking
from dxbc2wgsl.files.search import search
from dxbc2wgsl.files.sources import read_at, spooled

WHAT: Final = "a RenderDoc capture"
MAGIC: Final = b"RDOC\0\0\0\0"
VERSIONS: Final = range(0x100, 0x200)

HEADER = Struct("magic" / Const(MAGIC), "version" / Int32ul, "size" / Int32ul)
# The first section is the frame. Its name and its data follow.
SECTION = Struct(
    Padding(4),
    "type" / Const(1, Int32ul),
    "packed_size" / Int64ul,
    "size" / Int64ul,
    "version" / Int64ul,
    "flags" / Int32ul,
    "name_size" / Int32ul,
)
LZ4, ZSTD = 2, 4
_BLOCK_BYTES: Final = 1 << 20  # the largest block that any version of RenderDoc writes
_WINDOW: Final = 1 << 16  # how far back an LZ4 block may refer into earlier blocks


def read(file: BinaryIO, size: int, budget: unpacking.Budget) -> Iterator[Entry]:
    with refusals.reading(WHAT):
        header = HEADER.parse(read_at(file, 0, HEADER.sizeof()))
        if header.version not in VERSIONS:
            what = f"{WHAT} in the format {header.version:#x}"
            raise refusals.other_version(what, "those of RenderDoc 1", "Capture the frame again")
        section = SECTION.parse(read_at(file, header.size, SECTION.sizeof()))
        start = header.size + SECTION.sizeof() + section.name_size
        if start + section.packed_size > size:
            raise ValueError(f"its frame promises {section.packed_size:,} bytes")
        if section.flags not in (0, LZ4, ZSTD):
            raise refusals.other_compression(WHAT, f"method {section.flags}", "RenderDoc")
        budget.spend(section.size, section.size)
        file.seek(start)
        frame = spooled(_blocks(file, section.packed_size, section.size, section.flags, budget))
    with frame:
        for label, found in search(frame, budget.work):
            if not isinstance(found, Error):
                yield loose(label, found)
            elif found.code == "not-a-shader":
                raise refusals.other_platform(WHAT, "or capture it with Direct3D 11")
            else:
                yield Unreadable(label, found)
    file.seek(start + section.packed_size)


def _blocks(
    file: BinaryIO, packed: int, size: int, method: int, budget: unpacking.Budget
) -> Iterator[bytes]:
    earlier = b""
    while size > 0 and packed > 0:
        budget.work(8)
        most = min(size, _BLOCK_BYTES)
        length = Int32ul.parse_stream(file) if method else most
        if length > min(packed, 2 * _BLOCK_BYTES):
            raise ValueError("a block runs past the end of its frame")
        block = file.read(length)
        if method == LZ4:
            block = unpacking.lz4(block, most, earlier)
            earlier = (earlier + block[-_WINDOW:])[-_WINDOW:]
        elif method == ZSTD:
            block = unpacking.zstd(block, most)
        packed, size = packed - length - 4 * bool(method), size - len(block)
        yield block
    if size:
        raise ValueError("its frame is shorter than it promises")
