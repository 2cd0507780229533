"""One shader as Unreal stores it: the DXBC between a resource table and optional records."""

from contextlib import suppress
from typing import Any, Final

from construct import (
    ConstructError,
    GreedyBytes,
    GreedyRange,
    Int8ul,
    Int32ul,
    Prefixed,
    PrefixedArray,
    Struct,
)

from dxbc2wgsl.dxbc.container.chunks import MAGIC, read_header
from dxbc2wgsl.dxbc.container.field_names import SIZE
from dxbc2wgsl.files.embedded import EmbeddedShader, Table
from dxbc2wgsl.files.unpacking import Budget

# A string's length counts its final zero. Unreal marks UTF-16 with a negative length, but does not
# use it for these strings.
STRING = Prefixed(Int32ul, GreedyBytes)
# This table comes before the DXBC. Each list but the hashes ends with a word of all ones.
RESOURCE_TABLE = Struct(
    "used_buffers" / Int32ul,
    *(
        name / PrefixedArray(Int32ul, Int32ul)
        for name in "views samplers uavs hashes textures".split()
    ),
)
# These records follow the DXBC. The shader's last word is their size, including that word.
RECORDS = GreedyRange(Struct("key" / Int8ul, "data" / Prefixed(Int32ul, GreedyBytes)))
BUFFER_NAMES = PrefixedArray(Int32ul, STRING)  # by b#
BUFFER_NAMES_KEY: Final = ord("u")


def text(string: bytes) -> str:
    return string.rstrip(b"\0").decode("utf-8", "replace")


def _resources(stored: Any, table: Table) -> dict[str, str]:
    """A resource is called after the uniform buffer that it is a member of, and its place there.

    A list starts with an offset into itself for each buffer. Then each word has a buffer's number
    in its top byte, the place in the middle two, and the register in the last.
    """
    names = {}
    for letter, field in (("t", "views"), ("s", "samplers"), ("u", "uavs"), ("t", "textures")):
        words = stored[field]
        for word in words[next(filter(None, words), 0) : -1] if any(words[:-1]) else ():
            if buffer := table.names.get(f"b{word >> 24}"):
                names[f"{letter}{word & 255}"] = f"{buffer}_{word >> 8 & 0xFFFF}"
    return names


def shader(code: bytes, budget: Budget) -> EmbeddedShader | None:
    """Returns the shader's DXBC with its names, or None if the code is for another platform."""
    start = code.find(MAGIC)  # the table before it has grown between versions
    if start < 0:
        return None
    end = start + read_header(code[start:]).number(SIZE)
    table = Table()
    size = int.from_bytes(code[-4:], "little")
    if 4 <= size <= len(code) - end:
        for record in budget.parse(RECORDS, code[-size:-4]):
            if record.key == BUFFER_NAMES_KEY:
                for register, name in enumerate(budget.parse(BUFFER_NAMES, record.data)):
                    table.names[f"b{register}"] = text(name) or "$Globals"
    if table.names:
        with suppress(ConstructError):  # keep the buffers' names even if the table is unreadable
            table.names |= _resources(budget.parse(RESOURCE_TABLE, code[:start]), table)
    return EmbeddedShader(code[start:end], "", 0, table=table)
