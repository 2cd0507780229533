"""WGSL's layout of the types that a constant buffer is declared with, and places within them."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import (
    F32,
    Array,
    DataType,
    Matrix,
    Member,
    Numeric,
    Struct,
    member_at,
    vector_of,
    wgsl_alignment,
)

_SUBSCRIPTS: Final = vec[str]([f"[{index}]" for index in range(16)])  # spelling a number is slow


def words_of(type: DataType) -> int:
    """The size in words. Each array element and matrix column takes whole rows."""
    if isinstance(type, Numeric):
        return type.words if type.vectors == 1 else 4 * type.vectors
    if isinstance(type, Array):
        return type.count * stride_of(type)
    assert isinstance(type, Struct)
    return type.size // 4


def stride_of(type: DataType) -> int:
    """The words from one element of an array, or one column of a matrix, to the next."""
    return (words_of(type.element) + 3) & ~3 if isinstance(type, Array) else 4


def item_of(type: DataType) -> DataType:
    """An array's element, or a matrix's column."""
    if isinstance(type, Array):
        return type.element
    assert isinstance(type, Matrix)
    return vector_of(F32, type.words)


def alignment_of(type: DataType) -> int:
    """Returns the type's alignment in words."""
    if isinstance(type, Numeric):
        return wgsl_alignment(type.words)
    if isinstance(type, Array):
        return alignment_of(type.element)
    assert isinstance(type, Struct)
    return max([alignment_of(member.type) for member in type.members])


def end_of(member: Member) -> int:
    """Returns the offset of the member's end, in words."""
    return member.offset // 4 + words_of(member.type)


@mypyc_attr(acyclic=True, free_list_len=1)
class Place:
    """A part of a variable that holds a word, and the members and indices that lead to it.

    Give an empty path to follow only the types, without building the text.
    """

    def __init__(self, path: str, type: DataType, word: i64) -> None:
        self.path = path
        self.type = type
        self.word = word  # from the part's start
        # If the part is a column, these give its matrix and its index there.
        self.matrix: Matrix | None = None
        self.matrix_path = ""
        self.column: i64 = 0

    def descend(self, index: str = "") -> None:
        """Goes one level down, to the member or the element that holds the word.

        With an `index`, it goes to the same word in the element that the index picks.
        """
        type = self.type
        if isinstance(type, Struct):
            member = member_at(type.members, 4 * self.word)
            assert member is not None
            self.path = self.path and f"{self.path}.{member.name}"
            self.type, self.word = member.type, self.word - member.offset // 4
            if self.word >= words_of(member.type):
                self.type = vector_of(F32, 1)
            return
        stride = stride_of(type)
        if isinstance(type, Matrix):
            self.matrix, self.matrix_path, self.column = type, self.path, self.word // stride
        place = self.word // stride
        if index or place >= len(_SUBSCRIPTS):
            self.path = self.path and f"{self.path}[{index or place}]"
        elif self.path:
            self.path += _SUBSCRIPTS[place]
        self.type, self.word = item_of(type), self.word % stride

    def to_element(self, strides: list[int], indices: list[str]) -> None:
        """Descends to the element that the last dynamic index picks.

        The strides identify the indexed arrays, as no two arrays around a word have the same one.
        """
        for at, stride in enumerate(strides):
            while isinstance(self.type, Struct) or not self._is_indexed(4 * stride):
                self.descend()
            self.descend(indices[at])

    def _is_indexed(self, stride: int) -> bool:
        return stride_of(self.type) == stride and words_of(self.type) > stride

    def to_vector(self) -> Numeric:
        """Descends to the scalar or vector, and returns its type.

        If the word lies in padding, `self.word` is left past the end of that type.
        """
        while True:
            type = self.type
            if isinstance(type, Numeric) and type.vectors == 1:
                return type
            self.descend()
