"""The variables of a constant buffer or a structure, as the reflection reports them."""

from typing import Final

from dxbc2wgsl.dxbc.program import BufferDefinition, Variable, VariableType
from dxbc2wgsl.reflection import Member

# D3D_SHADER_VARIABLE_CLASS
_VECTOR: Final = 1
_ROW_MAJOR: Final = 2
_COLUMN_MAJOR: Final = 3
_STRUCT: Final = 5
# By D3D_SHADER_VARIABLE_TYPE.
_SCALARS: Final = {
    1: "bool",
    2: "int",
    3: "float",
    19: "uint",
    37: "interface",
    39: "double",
    52: "min8float",
    53: "min10float",
    54: "min16float",
    55: "min12int",
    56: "min16int",
    57: "min16uint",
}


def members_of(buffer: BufferDefinition, is_structured: bool) -> tuple[Member, ...]:
    """A structured buffer has one variable, its element. Of a structure, the fields are given."""
    variables = buffer.variables
    if is_structured and len(variables) == 1 and variables[0].type.fields:
        variables = variables[0].type.fields
    return _members(variables, 4 if is_structured else 16)


def _members(variables: list[Variable], alignment: int) -> tuple[Member, ...]:
    """Recurs on the depth of a type, which the reader bounds."""
    return tuple(
        [
            Member(
                name=variable.name,
                type=_spelling(variable.type),
                offset=variable.offset,
                size=variable.size or _size(variable.type, alignment),
                elements=variable.type.elements,
                row_major=variable.type.shape == _ROW_MAJOR,
                members=_members(variable.type.fields, alignment),
            )
            for variable in variables
        ]
    )


def _spelling(type: VariableType) -> str:
    if type.shape == _STRUCT:
        return type.name or "struct"
    scalar = _SCALARS.get(type.scalar)
    if scalar is None:
        return type.name or "object"
    if type.shape == _ROW_MAJOR or type.shape == _COLUMN_MAJOR:
        return f"{scalar}{type.rows}x{type.columns}"
    return f"{scalar}{type.columns}" if type.shape == _VECTOR else scalar


def _size(type: VariableType, alignment: int) -> int:
    """Array elements and matrix vectors start at multiples of `alignment`, and the last is bare."""
    if type.shape == _STRUCT:
        size = max([0] + [field.offset + _size(field.type, alignment) for field in type.fields])
    else:
        scalar = 8 if _SCALARS.get(type.scalar) == "double" else 4
        is_transposed = type.shape == _COLUMN_MAJOR
        vector = scalar * (type.rows if is_transposed else type.columns)
        size = _repeated(vector, type.columns if is_transposed else type.rows, alignment)
    return _repeated(size, type.elements, alignment)


def _repeated(size: int, count: int, alignment: int) -> int:
    return size + max(count - 1, 0) * (size + -size % alignment)
