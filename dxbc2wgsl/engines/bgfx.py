"""bgfx's compiled shaders: one stage a file, with a table of its uniforms."""

import io
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Final

from construct import (
    Bytes,
    Check,
    Const,
    GreedyBytes,
    If,
    Int8ul,
    Int16ul,
    Int32ul,
    PascalString,
    Prefixed,
    PrefixedArray,
    Select,
    Struct,
)

from dxbc2wgsl import datatypes
from dxbc2wgsl.dxbc.container.chunks import MAGIC, read_header
from dxbc2wgsl.dxbc.container.field_names import SIZE
from dxbc2wgsl.dxbc.container.identification import is_old_shader
from dxbc2wgsl.engines.programs import Entry, declared, loose
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.embedded import EmbeddedShader, Table
from dxbc2wgsl.files.unpacking import Budget

WHAT: Final = "a bgfx shader file"
NEWEST: Final = 11
_OLD_VERSION: Final = re.compile(
    rb".[\x01-\x03][\xfe\xff]\xff(?=\xfe\xff..(?:CTAB|DBUG))", re.DOTALL
)
_FIRST_STRIPPED: Final = 4  # older blobs keep their reflection chunk, and need no table


@cache
def layout(version: int, hashes: int) -> Any:
    uniform = Struct(
        "name" / PascalString(Int8ul, "utf8"),
        "type" / Int8ul,
        "count" / Int8ul,
        "offset" / Int16ul,  # a byte offset, or for a sampler the number of both its t# and its s#
        "registers" / Int16ul,
        "texture_type" / If(version >= 8, Int16ul),
        "texture_format" / If(version >= 10, Int16ul),
    )
    return Struct(
        "magic" / Bytes(3),
        "version" / Int8ul,
        "hashes" / Int32ul[hashes],
        "uniforms" / PrefixedArray(Int16ul, uniform),
        "code" / Prefixed(Int32ul if version >= 5 else Int16ul, GreedyBytes),
        Check(lambda this: this.code.startswith(MAGIC)),
        Const(b"\0"),
        "attributes" / PrefixedArray(Int8ul, Int16ul),
        "size" / Int16ul,
    )


_SAMPLER: Final = 0
_TYPES: Final = {
    2: datatypes.vector_type("float", 4),
    3: datatypes.Matrix("float", 3, 3),
    4: datatypes.Matrix("float", 4, 4),
}


def recognises(head: bytes) -> bool:
    # A text file may start with the same letters, and then go on with a tab or a line break.
    return head[:3] in (b"VSH", b"FSH", b"CSH") and head[3:4] < b" " and b"\0" in head


def read(data: bytes, budget: Budget) -> Iterator[Entry]:
    version = data[3]
    if MAGIC not in data:
        yield loose("", _old_shader(data, budget))
        return
    if version > NEWEST:
        raise refusals.other_version(f"{WHAT} of version {version}", f"those up to {NEWEST}")
    if data.startswith(b"CSH") and version == 3:  # compute files were numbered apart at first
        version = 5
    if version < _FIRST_STRIPPED:
        start = data.index(MAGIC)
        end = start + read_header(data[start:]).number(SIZE)
        yield loose("", EmbeddedShader(data[start:end], "", 0))
        return
    # The header gained a second hash shortly before version 6, so version 5 may have either.
    counts = (1, 2) if version == 5 else (2,) if version > 5 else (1,)
    with refusals.reading(WHAT):
        shader = budget.parse(Select(*(layout(version, hashes) for hashes in counts)), data)
        table = _table(shader.uniforms, shader.size, shader.code)
    yield loose("", EmbeddedShader(shader.code, "", 0, table=table))


def _old_shader(data: bytes, budget: Budget) -> EmbeddedShader:
    """Finds the Direct3D 9 shader, whose own table of names makes the file's unnecessary."""
    for match in _OLD_VERSION.finditer(data):
        start = match.start()
        if is_old_shader(data[start : start + 4]):
            from dxbc2wgsl.files.old_shaders import shader_at

            blob = shader_at(io.BytesIO(data), start, budget.work)
            return EmbeddedShader(blob, "", start)
    raise refusals.other_platform(WHAT)


def _table(uniforms: list[Any], size: int, blob: bytes) -> Table:
    table = Table()
    members = []
    for uniform in uniforms:
        kind = uniform.type & 15  # the higher bits are flags
        if kind == _SAMPLER:
            table.names[f"t{uniform.offset}"] = uniform.name
            table.names[f"s{uniform.offset}"] = f"{uniform.name}Sampler"  # as bgfx's macros do
        elif kind in _TYPES:
            type = _TYPES[kind]
            whole = datatypes.Array(type, uniform.count) if uniform.count > 1 else type
            members.append(datatypes.Member(uniform.name, whole, uniform.offset))
    if members:
        # A shader that declares buffers of its own pushes the uniforms to another register.
        sizes = {key: 16 * rows for key, rows in declared(blob).items() if key[0] == "b"}
        register = min(sizes, key=lambda key: (abs(sizes[key] - size), key), default="b0")
        table.names[register] = "$Globals"
        table.buffers[register] = datatypes.Struct("$Globals", members, size)
    return table
