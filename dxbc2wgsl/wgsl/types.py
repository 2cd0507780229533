"""How WGSL spells types."""

from typing import Final

from dxbc2wgsl.datatypes import ATOMIC, Array, DataType, Matrix, Numeric, Struct

# By type, which is a bit flag, and then by width.
_SCALARS: Final = ["", "f32", "i32", "", "u32", "", "", "", "bool"]
_SUFFIXES: Final = ["", "f", "i", "", "u", "", "", "", "<bool>"]
_NAMES: Final = [
    scalar if width < 2 else f"vec{width}{suffix}"
    for scalar, suffix in zip(_SCALARS, _SUFFIXES, strict=True)
    for width in range(5)
]


def type_name(type: int, width: int) -> str:
    return _NAMES[type * 5 + width]


def spell_type(type: DataType) -> str:
    if isinstance(type, Array):
        element = spell_type(type.element)
        return f"array<{element}, {type.count}>" if type.count else f"array<{element}>"
    if isinstance(type, Matrix):
        return f"mat{type.vectors}x{type.words}f"
    if type is ATOMIC:
        return "atomic<u32>"
    return type_name(type.type, type.words) if isinstance(type, Numeric) else type.name


def declare_struct(struct: Struct) -> str:
    members = [
        (f"@size({member.size}) " if member.size else "")
        + f"{member.name}: {spell_type(member.type)}"
        for member in struct.members
    ]
    return struct_text(struct.name, members)


def struct_text(name: str, members: list[str]) -> str:
    return f"struct {name} {{\n  " + ",\n  ".join(members) + ",\n}"
