"""The heap of an effect, which holds its names, types, blobs and default values."""

import io
from collections.abc import Iterator
from typing import Any, Final

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.engines.effects import layouts
from dxbc2wgsl.files.unpacking import Budget

_COLUMN_MAJOR: Final = 1 << 14


class Heap:
    def __init__(self, data: bytes, budget: Budget) -> None:
        self._data = data
        self._budget = budget
        self._blobs: dict[int, bytes] = {}
        self._types_read = 0

    def parse(self, layout: Any, offset: int) -> Any:
        return self._budget.parse(layout, self._data, offset)

    def text(self, offset: int) -> str:
        end = self._data.find(0, offset, offset + limits.NAME_BYTES + 1)
        if end < 0:
            raise ValueError("a name has no end")
        return self._data[offset:end].decode("utf-8", "replace")

    def blob(self, offset: int) -> bytes:
        if offset not in self._blobs:
            blob = self._blobs[offset] = self.parse(layouts.BLOB, offset)
            self._budget.spend(len(blob), len(blob))  # false offsets could make them overlap
        return self._blobs[offset]

    def default(self, variable: Any) -> tuple[float, ...]:
        """A variable's initial numbers, in the order that a constant buffer holds them."""
        stream = io.BytesIO(self._data)
        stream.seek(variable.default)
        return tuple(self._numbers(variable.type, stream))

    def _numbers(self, type_offset: int, stream: io.BytesIO) -> Iterator[float]:
        declared = self.parse(layouts.TYPE, type_offset)
        count = max(declared.elements, 1)
        self._types_read += count
        if self._types_read > limits.REFLECTION_ENTRIES:
            raise limits.exceeded("default values", limits.REFLECTION_ENTRIES, None)
        if declared.form == layouts.STRUCT:
            fields = self.parse(layouts.STRUCT_TYPE, type_offset).fields
            for _ in range(count):
                for field in fields:
                    yield from self._numbers(field.type, stream)
        elif declared.form == layouts.NUMERIC:
            bits = declared.kind
            scalar, rows, columns = layouts.SCALARS[bits >> 3 & 31], bits >> 8 & 7, bits >> 11 & 7
            self._budget.work(count * rows * columns)
            for matrix in scalar[columns][rows][count].parse_stream(stream):
                # The heap always holds a matrix row by row, even if the buffer is column-major.
                for vector in zip(*matrix, strict=True) if bits & _COLUMN_MAJOR else matrix:
                    yield from vector
