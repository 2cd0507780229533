"""Charges a file's budget for the later work of naming, hashing and translating its programs.

Reading is cheap when many programs share one long name or one large type, but later steps pay for
each use.
"""

from collections.abc import Iterable
from typing import Final
from weakref import WeakValueDictionary

from dxbc2wgsl.datatypes import Array, DataType, Numeric, Struct
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.engines.programs import EmbeddedProgram, Entry
from dxbc2wgsl.files.embedded import Table
from dxbc2wgsl.files.unpacking import Budget

_PROGRAM_STEPS: Final = 4
_LETTERS_IN_A_STEP: Final = 64


class Admission:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        # The tables already charged for. They are keyed by identity, since comparing them would do
        # the work that has yet to be charged.
        self._tables: WeakValueDictionary[int, Table] = WeakValueDictionary()

    def admit(self, entry: Entry) -> Entry:
        self._budget.work(_PROGRAM_STEPS + len(entry.name) // _LETTERS_IN_A_STEP)
        if isinstance(entry, EmbeddedProgram):
            self._budget.work(len(entry.warnings))
            for shader in entry.stages.values():
                if shader.table and id(shader.table) not in self._tables:
                    self._tables[id(shader.table)] = shader.table
                    self._table(shader.table)
        return entry

    def _table(self, table: Table) -> None:
        _check_names(table.names.values())
        self._budget.work(len(table.names) + len(table.samplers))
        for buffer in table.buffers.values():
            self._type(buffer, 0)

    def _type(self, type: DataType, depth: int) -> None:
        """Charges for a type, and limits its depth because later steps recurse on it."""
        if depth > limits.TYPE_DEPTH:
            raise limits.exceeded("levels of structure", limits.TYPE_DEPTH, None)
        if isinstance(type, Array):
            self._type(type.element, depth)
        elif isinstance(type, Struct):
            self._budget.work(len(type.members))
            _check_names([type.name, *(each.name for each in type.members)])
            for member in type.members:
                if not isinstance(member.type, Numeric):
                    self._type(member.type, depth + 1)


def _check_names(names: Iterable[str]) -> None:
    if max(map(len, names), default=0) > limits.NAME_BYTES:
        raise limits.exceeded("bytes in a name", limits.NAME_BYTES, None)
