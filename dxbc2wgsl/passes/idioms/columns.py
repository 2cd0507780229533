"""Tells which vectors lie next to each other in a buffer, as the columns of a matrix do."""

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import F32, Matrix, constant_at, split_array
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import NO_LANES, Lane, Lanes, is_one_vector
from dxbc2wgsl.ir.memory import Access, ConstantBuffer, Memory, Row
from dxbc2wgsl.ir.nodes import Arena, Value


@mypyc_attr(acyclic=True)
class Column:
    """A row of a constant buffer, or a vector in an element of a structured one."""

    def __init__(self, value: Value, memory: Memory, index: Lane, number: i64) -> None:
        self.value = value
        self.memory = memory
        self.index = index  # if it is dynamic, the part that all columns of a matrix share
        self.number = number  # one more for the next column
        self.height = value.width
        # These come from reflection data, where there is any: the offset of the variable, and the
        # first column and the column count of the matrix.
        self.variable: i64 = -1
        self.first = number
        self.count: i64 = 0

    def is_beside(self, other: "Column") -> bool:
        return (
            self.memory is other.memory
            and self.index == other.index
            and self.variable == other.variable
            and self.height == other.height
            and (not self.count or self.first == other.first)
        )


@mypyc_attr(acyclic=True)
class Columns:
    def __init__(self, ir: Arena) -> None:
        self._ir = ir
        self._found = vec[Column | None]([None] * len(ir.values))  # by value number

    def of(self, lanes: Lanes) -> Column | None:
        value = self._ir.value(lanes)
        if (value.op is not ops.EXTERNAL and value.op is not ops.LOAD) or not is_one_vector(lanes):
            return None
        if value.number >= len(self._found):  # a row that this pass has added for a product
            return self._locate(value)
        column = self._found[value.number]
        if column is None:
            column = self._found[value.number] = self._locate(value)
        return column

    def _locate(self, value: Value) -> Column | None:
        place = value.detail
        if isinstance(place, Row):
            return _in_buffer(value, place.buffer, NO_LANES, place.number)
        if not isinstance(place, Access):
            return None
        index = value.sources[0]
        if isinstance(place.memory, ConstantBuffer):
            if place.row and self._ir.op(index) is ops.IADD:
                index = self._ir.source(index, 0)
            return _in_buffer(value, place.memory, index, place.row)
        if place.word < 0 or place.count < 2 or place.memory.stride <= place.count:
            return None
        return Column(value, place.memory, index, place.word // place.count)


def _in_buffer(value: Value, buffer: ConstantBuffer, index: Lane, number: i64) -> Column:
    column = Column(value, buffer, index, number)
    variable = (
        None if buffer.variables is None else constant_at(buffer.sorted_variables(), 16 * number)
    )
    if variable is not None:
        column.variable = variable.offset
        type, length = split_array(variable.type)
        if isinstance(type, Matrix) and type.type == F32 and 1 < type.words <= 4:
            at = number - variable.offset // 16
            if (
                1 < type.vectors <= 4
                and at >= 0
                and (at < type.vectors or at < type.vectors * length)
            ):
                column.first = number - at % type.vectors
                column.count, column.height = type.vectors, type.words
    return column
