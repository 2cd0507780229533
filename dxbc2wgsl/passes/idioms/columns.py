"""Tells which vectors lie next to each other in a buffer, as the columns of a matrix do."""

from dxbc2wgsl.datatypes import Matrix, Member, constant_at, offset_of, split_array
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import ConstantBuffer, Memory, access_of
from dxbc2wgsl.ir.module import Module
from dxbc2wgsl.ir.nodes import Lane, Value, lanes_of
from dxbc2wgsl.ir.types import F32


class Column:
    """A row of a constant buffer, or a vector in an element of a structured one."""

    def __init__(self, value: Value, memory: Memory, index: Lane | None, number: int) -> None:
        self.value = value
        self.memory = memory
        self.index = index  # if it is dynamic, the part that all columns of a matrix share
        self.number = number  # one more for the next column
        self.height = value.width
        # If reflection data says so: where its variable starts, and its matrix's columns.
        self.variable = -1
        self.first = number
        self.count = 0

    def is_beside(self, other: "Column") -> bool:
        return (
            self.memory is other.memory
            and self.index is other.index
            and self.variable == other.variable
            and self.height == other.height
            and (not self.count or self.first == other.first)
        )


class Columns:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._found: dict[Value, Column] = {}
        self._rows: dict[Value, tuple[ConstantBuffer, int]] = {}
        self._variables: dict[Memory, list[Member]] = {}  # by offset
        for buffer in module.resources:
            if isinstance(buffer, ConstantBuffer):
                for number, lanes in buffer.rows.items():
                    self._rows[lanes[0].value] = buffer, number

    def of(self, lanes: list[Lane]) -> Column | None:
        value = lanes[0].value
        if value.op is not ops.EXTERNAL and value.op is not ops.LOAD:
            return None
        for lane in lanes:
            if lane.value is not value:
                return None
        column = self._found.get(value)
        if column is None:
            column = self._locate(value)
            if column is not None:
                self._found[value] = column
                if isinstance(column.memory, ConstantBuffer) and column.memory.variables:
                    self._describe(column, column.memory.variables)
        return column

    def fixed_row(self, buffer: Memory, number: int) -> list[Lane]:
        """Whether or not the shader reads it, so that a product can take a whole matrix."""
        assert isinstance(buffer, ConstantBuffer)
        if number not in buffer.rows:
            buffer.rows[number] = lanes_of(self._module.leaf(ops.EXTERNAL, 0, 4))
            self._rows[buffer.rows[number][0].value] = buffer, number
        return buffer.rows[number]

    def lanes(self, column: Column) -> list[Lane]:
        if column.index is None:
            return self.fixed_row(column.memory, column.number)
        return lanes_of(column.value)

    def _locate(self, value: Value) -> Column | None:
        if value.op is ops.EXTERNAL:
            place = self._rows.get(value)
            return None if place is None else Column(value, place[0], None, place[1])
        access, index = access_of(value), value.sources[0][0]
        if isinstance(access.memory, ConstantBuffer):
            if access.row and index.value.op is ops.IADD:
                index = index.value.sources[0][index.component]
            return Column(value, access.memory, index, access.row)
        if access.word < 0 or access.count < 2 or access.memory.stride <= access.count:
            return None
        return Column(value, access.memory, index, access.word // access.count)

    def _describe(self, column: Column, variables: list[Member]) -> None:
        if column.memory not in self._variables:
            self._variables[column.memory] = sorted(variables, key=offset_of)
        variable = constant_at(self._variables[column.memory], 16 * column.number)
        if variable is None:
            return
        column.variable = variable.offset
        type, length = split_array(variable.type)
        if isinstance(type, Matrix) and type.type == F32 and 1 < type.words <= 4:
            at = column.number - variable.offset // 16
            if 1 < type.vectors <= 4 and 0 <= at < type.vectors * max(length, 1):
                column.first = column.number - at % type.vectors
                column.count, column.height = type.vectors, type.words
