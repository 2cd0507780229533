"""Everything that is read as words: buffers, groupshared memory, indexable temps and tables."""

from bisect import bisect_right
from typing import Final

from dxbc2wgsl.ir.nodes import Detail, Lane, Value
from dxbc2wgsl.ir.resources import Resource

ANY_WORD: Final = -1
_LONGEST_CONSTANT_TABLE: Final = 16


class Field:
    """Up to four adjacent words of an element, which share a type."""

    def __init__(self, name: str, word: int, width: int, declared_type: int = 0) -> None:
        self.name = name
        self.word = word
        self.width = width
        self.declared_type = declared_type  # in HLSL, where that is known
        # Set by the layout.
        self.type = 0
        self.is_array = False  # else a scalar or a vector
        self.is_atomic = False
        self.member = ""  # its name in the element's struct; empty if it is the only field


class Memory(Resource):
    """An array of elements. A raw buffer's elements are single words."""

    def __init__(self, letter: str, register: int) -> None:
        super().__init__(letter, register)
        self.is_raw = False
        self.stride = 1  # words in an element
        self.length = 0  # elements; 0 if the host decides
        self.contents: list[int] = []  # of the immediate constant buffer
        self.fields: list[Field] = []  # in order, covering every word
        self.wanted = 0  # types that its loads are read as
        self.counter_name = ""  # set by the layout
        self.has_spare = False  # an extra last element, always 0, for indices out of range
        self.is_in_storage = False  # groupshared memory or a table that the host has to bind
        self.lends_word = False  # groupshared memory whose first word a broadcast borrows

    def is_variable_table(self) -> bool:
        """naga copies a `const` array at every dynamic read, so a long one is held in a `var`."""
        return self.letter == "icb" and self.length > _LONGEST_CONSTANT_TABLE

    def field_at(self, word: int) -> Field:
        if len(self.fields) == 1:
            return self.fields[0]
        return self.fields[bisect_right(self.fields, word, key=lambda field: field.word) - 1]


class ConstantBuffer(Memory):
    def __init__(self, register: int) -> None:
        super().__init__("b", register)
        self.stride = 4
        self.fields = [Field("", 0, 4)]
        self.rows: dict[int, list[Lane]] = {}  # those read at a fixed index
        # Those read at a register plus an offset, by block, register and offset.
        self.indexed_rows: dict[tuple[int, Lane, int], list[Lane]] = {}
        self.is_sized_by_caller = False
        self.has_given_layout = False  # so its user has no HLSL in which to look up a row


class Access(Detail):
    """Adjacent words of one field or, in raw memory, adjacent elements."""

    def __init__(self, memory: Memory, word: int, count: int) -> None:
        super().__init__(memory)
        self.memory = memory
        self.word = word  # in the element, or ANY_WORD
        self.count = count
        # Of an atomic or a counter: add, sub, and, or, xor, min, max, signed_min, signed_max,
        # exchange or compare_exchange.
        self.function = ""
        self.checks_element = True
        self.checks_word = word == ANY_WORD

    def describe(self) -> str:
        word = "?" if self.word == ANY_WORD else str(self.word)
        return f"{self.function} {self.memory.label} word {word} x{self.count}".lstrip()


def access_of(value: Value) -> Access:
    detail = value.detail
    assert isinstance(detail, Access)
    return detail
