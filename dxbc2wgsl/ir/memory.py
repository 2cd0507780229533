"""Everything that is read as words: buffers, groupshared memory, indexable temps and tables."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import Matrix, Member, offset_of
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir.lanes import NO_LANES, NO_SOURCES, Lane, Lanes, Sources
from dxbc2wgsl.ir.nodes import Detail, Reference, Value
from dxbc2wgsl.ir.resources import Resource

ANY_WORD: Final = -1
MOST_ROWS: Final = 4096  # of a constant buffer
_EVERY_ROW: Final = range(1 << 32)
_LONGEST_CONSTANT_TABLE: Final = 16
_NO_MEMBERS: Final[frozenset[Member]] = frozenset()
_IDENTITY: Final = [0x3F800000 * (at % 5 == 0) for at in range(16)]


@mypyc_attr(acyclic=True)
class Field:
    """Up to four adjacent words of an element, which share a type."""

    def __init__(self, name: str, word: i64, width: i64, declared_type: i64 = 0) -> None:
        self.name = name
        self.word = word
        self.width = width
        self.declared_type = declared_type  # its scalar type in HLSL, if that is known
        # If the field is a column of a matrix: its index, the column count and the matrix's name.
        self.column = 0
        self.columns = 0
        self.matrix_name = ""


# Memories share these lists, so replace one rather than change it.
_ONE_ROW: Final = [Field("", 0, 4)]
_NO_WORDS: Final[list[int]] = []


def index_of_field(fields: list[Field], word: i64) -> i64:
    """Which field holds the word. Compiled, `bisect` would take ten times as long."""
    low: i64 = 0
    high: i64 = len(fields)
    while high - low > 1:
        middle = (low + high) >> 1
        if fields[middle].word <= word:
            low = middle
        else:
            high = middle
    return low


@mypyc_attr(acyclic=True)
class Memory(Resource):
    """An array of elements. A raw buffer's elements are single words."""

    def __init__(self, address_space: spaces.AddressSpace, register: int) -> None:
        super().__init__(address_space, register)
        self.is_raw = False
        self.stride: i64 = 1  # words in an element
        self.length: i64 = 0  # elements; 0 if the host decides
        self.contents = _NO_WORDS  # of the immediate constant buffer
        self.fields = _ONE_ROW  # in order, covering every word
        self.wanted: i64 = 0  # types that its loads are read as

    def is_variable_table(self) -> bool:
        """naga copies a `const` array at every dynamic read, so a long one is held in a `var`."""
        return self.address_space is spaces.TABLE and self.length > _LONGEST_CONSTANT_TABLE

    def is_identity(self) -> bool:
        return self.contents == _IDENTITY

    def field_at(self, word: i64) -> Field:
        return self.fields[index_of_field(self.fields, word)]


@mypyc_attr(acyclic=True)
class ConstantBuffer(Memory):
    def __init__(self, register: int) -> None:
        super().__init__(spaces.UNIFORM, register)
        self.stride = 4
        self.rows = vec[i64]()  # the rows that are read at a fixed index, in order of first use
        self.fixed_length: i64 = 0  # the rows up to and including the last of those
        self._lanes = NO_SOURCES  # the lanes of each of those rows, by row number
        self._sorted: list[Member] | None = None
        self.is_indexed = False  # some row is read at a dynamic index
        self.is_sized_by_caller = False
        self.is_open = False  # a draw may bind a longer buffer, whose extra rows an index can read
        self.has_given_layout = False  # an engine or the user gave the layout, not the blob
        self.indexed = _NO_MEMBERS  # the arrays that have a dynamic index
        self.indexed_matrices = _NO_MEMBERS  # the matrices whose columns have one
        self.least_rows = 0  # the binding has at least this many rows, whatever the code reads

    def row(self, number: i64) -> Lanes:
        """The lanes of a row that is read at a fixed index, or `NO_LANES` for any other row."""
        return self._lanes[number] if number < len(self._lanes) else NO_LANES

    def add_row(self, number: i64, lanes: Lanes) -> None:
        if number >= len(self._lanes):
            known, self._lanes = self._lanes, vec[Lanes]([NO_LANES] * (2 * number + 16))
            for row in self.rows:
                self._lanes[row] = known[row]
        self._lanes[number] = lanes
        self.rows = append(self.rows, number)
        self.fixed_length = max(self.fixed_length, number + 1)

    def note_index(self, variable: Member, is_of_column: bool) -> None:
        if is_of_column and variable not in self.indexed_matrices:
            self.indexed_matrices |= {variable}
        elif not is_of_column and variable not in self.indexed:
            self.indexed |= {variable}

    def sorted_variables(self) -> list[Member]:
        """The buffer's variables, sorted by offset."""
        if self._sorted is None:
            variables = self.variables or []
            is_sorted = all(
                variables[at - 1].offset <= variables[at].offset for at in range(1, len(variables))
            )
            self._sorted = variables if is_sorted else sorted(variables, key=offset_of)
        return self._sorted


@mypyc_attr(acyclic=True)
class Access(Detail):
    """Adjacent words of one field or, in raw memory, adjacent elements."""

    def __init__(self, memory: Memory, word: i64, count: i64) -> None:
        super().__init__(memory)
        self.memory = memory
        self.word = word  # in the element, or ANY_WORD
        self.count = count
        # For an atomic or a counter, one of add, sub, and, or, xor, min, max, signed_min,
        # signed_max, exchange and compare_exchange.
        self.function = ""
        self.checks_element = True
        self.checks_word = word == ANY_WORD
        self.is_part = False  # it reads part of the ELEMENT value that is its source
        self.column = -1  # the column's index, if that part is a whole column of a matrix
        self.row: i64 = 0  # in a constant buffer, the constant that is added to the index register

    def describe(self) -> str:
        word = "?" if self.word == ANY_WORD else str(self.word)
        return f"{self.function} {self.memory.label} word {word} x{self.count}".lstrip()


class Level:
    """One dynamic index of an `Element`: into an array, or into the columns of a matrix."""

    def __init__(self, stride: int, length: int) -> None:
        self.stride = stride  # in rows
        self.length = length
        self.is_checked = True


class Element(Access):
    """An element of an array in a constant buffer, with a level and a source for each index.

    `word` is its place if every index is 0. A vector is `count` words. Anything larger has a count
    of 0, and is only read by PART, whose access counts words from the element's start.
    """

    def __init__(self, buffer: ConstantBuffer, word: int, count: int, levels: list[Level]) -> None:
        super().__init__(buffer, word, count)
        self.buffer = buffer
        self.levels = levels
        self.array = ""  # the name of the innermost array
        self.limit = 0  # if not 0, an index of this or more reads 0, never another variable
        # If set, an index past the limit reads `array[2] & (i - 3) | array[3]` instead of 0, as
        # FXC's chain of masks does.
        self.is_masked = False
        self.reach = _EVERY_ROW  # the rows that it may read when an index is out of range

    def strays(self) -> bool:
        """Whether an index out of range may still read the buffer, as it does in Direct3D."""
        length = MOST_ROWS if self.buffer.is_open and not self.limit else self.memory.length
        is_reached = self.reach.start < min(self.reach.stop, length)
        return is_reached and self.checks_element and not self.is_masked


@mypyc_attr(acyclic=True)
class Column(Reference):
    """A reference to one column of a matrix in a constant buffer."""

    def __init__(self, path: str, matrix_path: str, matrix: Matrix, index: i64) -> None:
        super().__init__(path)
        self.matrix_path = matrix_path
        self.matrix = matrix
        self.index = index


class Blend(Detail):
    """The shape of the matrices in a weighted sum."""

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(None)
        self.matrix = matrix

    def describe(self) -> str:
        return self.matrix.name

    def terms(self, value: Value) -> list[tuple[Lane, Sources]]:
        """Each weight, with its matrix's columns."""
        sources, step = value.sources, self.matrix.vectors + 1
        return [(sources[at], sources[at + 1 : at + step]) for at in range(0, len(sources), step)]


def part_access(memory: Memory, word: int, count: int, column: int) -> Access:
    access = Access(memory, word, count)
    access.is_part, access.checks_element, access.column = True, False, column
    return access


def access_of(value: Value) -> Access:
    detail = value.detail
    assert isinstance(detail, Access)
    return detail


def element_access(value: Value) -> Element:
    detail = value.detail
    assert isinstance(detail, Element)
    return detail


@mypyc_attr(acyclic=True)
class Row(Detail):
    """A row of a constant buffer that is read at a fixed index."""

    def __init__(self, buffer: ConstantBuffer, number: i64) -> None:
        super().__init__(None)
        self.buffer = buffer
        self.number = number

    def describe(self) -> str:
        space = f".space{self.buffer.space}" if self.buffer.space else ""
        return f"c{self.buffer.label}{space}[{self.number}]"
