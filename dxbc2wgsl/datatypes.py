"""The types of data in buffers, with HLSL's rules for packing them and WGSL's.

A reflection chunk is read into this tree, and the layout describes WGSL's variables with it. A
tree from a file is acyclic, and its reader bounds its depth, so functions here may recurse.
"""

from collections.abc import Iterator
from typing import Final

from mypy_extensions import i64, mypyc_attr

# The 32-bit types that a shader computes with. They are bit flags, so that a set is one number.
F32: Final = 1
I32: Final = 2
U32: Final = 4

# Where HLSL starts each element of an array and each vector of a matrix, in bytes.
CONSTANT_ALIGNMENT: Final = 16
STRUCTURED_ALIGNMENT: Final = 4
# Of structs within a buffer's own. With an array at each level, that is within WGSL's limit of 15.
MOST_NESTING: Final = 4

# Minimum-precision types are stored in 32 bits. Any scalar that is not listed is read as U32.
_SCALAR_TYPES: Final = {
    **dict.fromkeys(["float", "min8float", "min10float", "min16float"], F32),
    **dict.fromkeys(["int", "min12int", "min16int"], I32),
}
SCALAR_NAMES: Final = {F32: "float", I32: "int", U32: "uint"}


@mypyc_attr(acyclic=True)
class DataType:
    def __init__(self, name: str) -> None:
        self.name = name  # as HLSL spells it: "float4x4", "Light". An array has its element's
        self.alias = ""  # the name in the file, which may be a typedef's, or absent


@mypyc_attr(acyclic=True)
class Numeric(DataType):
    """A scalar, a vector or a matrix. It is stored as `vectors` runs of `words` words."""

    def __init__(self, name: str, scalar: str, vectors: int, components: int) -> None:
        super().__init__(name)
        self.type = _SCALAR_TYPES.get(scalar, U32)
        self.vectors = vectors
        self.words = 2 * components if scalar == "double" else components


def scalar_type(scalar: str) -> Numeric:
    return Numeric(scalar, scalar, 1, 1)


def vector_type(scalar: str, width: int) -> Numeric:
    """One of width 1 is HLSL's `float1`, which differs from a scalar only by its name."""
    return Numeric(scalar + str(width), scalar, 1, width)


@mypyc_attr(acyclic=True)
class Matrix(Numeric):
    def __init__(self, scalar: str, rows: int, columns: int, is_row_major: bool = False) -> None:
        vectors, components = (rows, columns) if is_row_major else (columns, rows)
        super().__init__(f"{scalar}{rows}x{columns}", scalar, vectors, components)
        self.is_row_major = is_row_major


@mypyc_attr(acyclic=True)
class Array(DataType):
    def __init__(self, element: DataType, count: int) -> None:
        super().__init__(element.name)
        self.alias = element.alias
        self.element = element
        self.count = count  # 0 if the host decides


@mypyc_attr(acyclic=True)
class Member:
    """A field of a struct, or a variable of a constant buffer."""

    def __init__(self, name: str, type: DataType, offset: int, size: int = 0) -> None:
        self.name = name
        self.type = type
        self.offset = offset  # in bytes, from the start of what holds it
        self.size = size  # in bytes; 0 leaves it to the packing rules
        self.whole: DataType | None = None  # as it is declared, if only `size` bytes of it are kept
        self.is_guest = False  # HLSL packs it after the struct, in a row that WGSL gives the struct


@mypyc_attr(acyclic=True)
class Struct(DataType):
    def __init__(self, name: str, members: list[Member], size: int = 0) -> None:
        super().__init__(name)
        self.members = members
        self.size = size  # in bytes, if known: an engine may list only the members that are used


@mypyc_attr(acyclic=True)
class SignatureElement:
    """An input or an output of a stage, under its semantic."""

    def __init__(
        self, name: str, index: int, system_value: int, type: int, register: int, mask: int
    ) -> None:
        self.name = name
        self.index = index
        self.system_value = system_value  # D3D_NAME
        self.type = type
        self.register = register  # 0xffffffff for depth and others that have no number
        self.mask = mask
        self.stream = 0


ATOMIC: Final = scalar_type("atomic")  # a word that WGSL may access atomically
# By type, which is a bit flag, and then by width.
_VECTORS: Final = [
    vector_type(name, width) if width > 1 else scalar_type(name)
    for name in ("float", "int", "uint")
    for width in range(1, 5)
]


def vector_of(type: i64, width: i64) -> Numeric:
    return _VECTORS[4 * (type >> 1) + width - 1]


def split_array(type: DataType) -> tuple[DataType, int]:
    """The element and the count of an array. Any other type comes back with a count of 0."""
    return (type.element, type.count) if isinstance(type, Array) else (type, 0)


def hlsl_size(type: DataType, alignment: int) -> int:
    """In bytes. The last element or vector has no padding, so another variable may start there."""
    if isinstance(type, Numeric):
        size, count = 4 * type.words, type.vectors
    elif isinstance(type, Array):
        size, count = hlsl_size(type.element, alignment), type.count
    else:
        assert isinstance(type, Struct)
        size = type.size
        for member in type.members:
            size = max(size, member.offset + hlsl_size(member.type, alignment))
        return size
    return size + (count - 1) * (size + -size % alignment) if count > 1 else size


def rows_of(type: DataType) -> int:
    """In a constant buffer, where this is also the stride of an array of it."""
    return (hlsl_size(type, CONSTANT_ALIGNMENT) + 15) // 16


def member_at(members: list[Member], offset: int) -> Member | None:
    """The last that starts at or before a byte. `members` are sorted by offset."""
    low, high = 0, len(members)
    while low < high:  # `bisect` with a key is several times slower in compiled code
        middle = (low + high) >> 1
        if members[middle].offset <= offset:
            low = middle + 1
        else:
            high = middle
    return members[low - 1] if low else None


def wgsl_alignment(width: int) -> int:
    """Of a vector, in words. Three components are aligned as four."""
    return 4 if width > 2 else width


def flatten(type: DataType, path: str = "") -> Iterator[tuple[str, DataType]]:
    """The leaves in order, each under the names and indices that lead to it, joined by `_`."""
    if isinstance(type, Array):
        for index in range(type.count):
            yield from flatten(type.element, f"{path}_{index}")
    elif isinstance(type, Struct) and type.members:
        for member in type.members:
            yield from flatten(member.type, f"{path}_{member.name}" if path else member.name)
    else:
        yield path, type


def constant_at(variables: list[Member], offset: int) -> Member | None:
    """The last numeric variable, or array of those, that starts at or before a byte.

    `variables` are a constant buffer's, sorted by offset. Structs are searched, and the result is
    named as by `flatten`, with its offset from the start of the buffer.
    """
    path, start = "", 0
    while (member := member_at(variables, offset - start)) is not None:
        element, count = split_array(member.type)
        if not (path or start or isinstance(element, Struct)):
            return member
        path = f"{path}_{member.name}" if path else member.name
        start += member.offset
        if not isinstance(element, Struct):
            return Member(path, member.type, start)
        if count:
            size = max(hlsl_size(element, CONSTANT_ALIGNMENT), 1)
            stride = size + -size % CONSTANT_ALIGNMENT
            index = (offset - start) // stride
            path, start = f"{path}_{index}", start + index * stride
        variables = element.members
    return None


def offset_of(member: Member) -> int:
    return member.offset


def next_constant_offset(end: int, type: DataType) -> int:
    """Where HLSL puts a variable in a constant buffer whose last variable ends at `end`."""
    is_one_vector = isinstance(type, Numeric) and type.vectors == 1
    if is_one_vector and end % 16 + hlsl_size(type, CONSTANT_ALIGNMENT) <= 16:
        return end
    return end + -end % CONSTANT_ALIGNMENT


def numeric(scalar: str, rows: int, columns: int, is_matrix: bool) -> Numeric:
    """A column-major matrix, or else a vector or a scalar of `columns` components."""
    if not (1 <= rows <= 4 and 1 <= columns <= 4):
        raise ValueError(f"no type has {rows} rows and {columns} columns")
    if is_matrix:
        return Matrix(scalar, rows, columns)
    return vector_type(scalar, columns) if columns > 1 else scalar_type(scalar)


def packed(name: str, fields: list[tuple[str, DataType]]) -> Struct:
    """A struct of these fields, laid out as in a constant buffer."""
    members: list[Member] = []
    end = 0
    for field, type in fields:
        members.append(Member(field, type, next_constant_offset(end, type)))
        end = members[-1].offset + hlsl_size(type, CONSTANT_ALIGNMENT)
    return Struct(name, members)
