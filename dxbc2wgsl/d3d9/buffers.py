"""Gives each file of constant registers a constant buffer, with a row for each register."""

from collections.abc import Iterable
from typing import Final

from dxbc2wgsl.d3d9.constant_table import ROW, Constant, read_constants, rows_in
from dxbc2wgsl.d3d9.preshaders import Preshader, read_preshader
from dxbc2wgsl.d3d9.tokens import Tokens
from dxbc2wgsl.datatypes import (
    Array,
    DataType,
    Matrix,
    Member,
    Numeric,
    Struct,
    hlsl_size,
    scalar_type,
    vector_type,
)
from dxbc2wgsl.dxbc.program import CONSTANTS, BufferDefinition, Program, ResourceDefinition

NAMES: Final = ["$Globals", "$Integers", "$Booleans", "$Parameters", "$Device"]  # by register
_DEVICE_DEFAULTS: Final = {"D3DRS_FOGEND": (1.0,), "D3DRS_FOGDENSITY": (1.0,)}

Defaults = dict[str, tuple[float, ...]]


def preshader_of(shader: Tokens) -> Preshader | None:
    if b"PRES" not in shader.comments:
        return None
    return read_preshader(shader.blob, *shader.comments[b"PRES"])


def define_buffer(
    program: Program, register: int, rows: int, variables: list[Member], is_indexed: bool
) -> None:
    name = NAMES[register]
    buffer = BufferDefinition(name, CONSTANTS, ROW * rows, variables)
    buffer.is_whole = is_indexed  # an index past the last register reads 0, whatever is bound
    program.resources.append(ResourceDefinition(name, CONSTANTS, register, 1, 0, 0))
    program.buffers.append(buffer)


def variables_of(constants: list[Constant], file: str, looped: set[int]) -> list[Member]:
    """The members that the constants of one register file become.

    `looped` has the c# that take a relative address, or the i# that give aL a start and a step.
    """
    own = [each for each in constants if each.file == file and each.rows]
    # Compiled, numbers sort several times as fast as objects with a key do.
    order = sorted([each.register * len(own) + at for at, each in enumerate(own)])
    members: list[Member] = []
    for key in order:
        _add_members(members, own[key % len(own)], looped)
    return members


def _add_members(members: list[Member], constant: Constant, looped: set[int]) -> None:
    name, register, rows, type = constant.name, constant.register, constant.rows, constant.type
    is_looped = len(looped) > 0 and any(register <= each < register + rows for each in looped)
    member = Member(name, _cut(type, rows), ROW * register)
    if is_looped and isinstance(type, Array) and rows_in(type.element) > 1:
        # An address counts registers, not elements.
        member.type = Array(vector_type("float", 4), rows)
    if member.type is not type:
        member.whole, member.size = type, min(ROW * rows, hlsl_size(type, ROW))
    members.append(member)
    if is_looped and constant.file == "i" and isinstance(type, Numeric) and type.name == "int":
        members.append(Member(f"{name}_start", type, member.offset + 4))
        members.append(Member(f"{name}_step", type, member.offset + 8))


def _cut(type: DataType, rows: int) -> DataType:
    """The part of a type that lies in its first `rows` registers. The compiler reuses the rest."""
    if rows >= rows_in(type):
        return type
    if isinstance(type, Array):
        whole = rows // rows_in(type.element)
        return Array(type.element, whole) if whole else _cut(type.element, rows)
    if isinstance(type, Struct):
        kept = [each for each in type.members if each.offset < ROW * rows]
        cut = [Member(e.name, _cut(e.type, rows - e.offset // ROW), e.offset) for e in kept]
        return Struct(type.name, cut, ROW * rows)
    assert isinstance(type, Matrix)
    scalar = type.name[:-3]
    if rows == 1:
        return vector_type(scalar, type.words) if type.words > 1 else scalar_type(scalar)
    if type.is_row_major:
        return Matrix(scalar, rows, type.words, True)
    return Matrix(scalar, type.words, rows)


def defaults_of(shaders: Iterable[Tokens]) -> Defaults:
    """The values that the shaders' constants hold until the host sets them, if those are not 0."""
    found: Defaults = {}
    for shader in shaders:
        preshader = preshader_of(shader)
        constants = read_constants(shader.blob, shader.comments)
        for each in constants + (preshader.inputs if preshader else []):
            if any(numbers := each.default()) and len(numbers) > len(found.get(each.name, ())):
                found[each.name] = numbers
            if each.file == "i":  # D3DX stores an `int` as a loop from 0 in steps of 1
                found[f"{each.name}_step"] = (1,)
        if shader.is_pixel and shader.major < 3:
            found |= _DEVICE_DEFAULTS
    return found
