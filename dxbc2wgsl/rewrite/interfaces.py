"""The interface slots: which class each holds, and where that instance keeps its data.

What options leave open, the host writes at run time.
"""

from collections.abc import Sequence
from typing import Final

from dxbc2wgsl.datatypes import split_array
from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.dxbc.instructions import THIS, Instruction, Operand
from dxbc2wgsl.dxbc.program import CONSTANTS, INTERFACE_POINTERS, InterfaceDeclaration, Program
from dxbc2wgsl.dxbc.synthesis import ALL_ONES, instance_word, literal
from dxbc2wgsl.options.checks import suggestion
from dxbc2wgsl.options.keys import look_up
from dxbc2wgsl.rewrite.draft import Draft

_HOST_WORDS: Final = ["table", "buffer", "row", "texture", "sampler"]  # the last four are `this`


_MOST_NAMED: Final = 4


class ClassChoice:
    def __init__(self, table: int, place: list[int]) -> None:
        self.table = table
        self.place = place  # its constant buffer and first row, if an instance was named


class _Interface:
    def __init__(self, draft: Draft, declaration: InterfaceDeclaration, name: str | None) -> None:
        self.first = declaration.first
        self.label = f"fp{self.first}"
        self.name = name
        self.tables = list(dict.fromkeys(declaration.tables))
        self.choices = [
            chosen_class(draft, self.label, name, element, self.tables)
            for element in range(declaration.count)
        ]
        self.request: int | None = None  # its place in Program.instance_words

    def is_indexable(self) -> bool:
        """Whether the host gives its words as an array. A few elements read better by name."""
        return len(self.choices) > _MOST_NAMED and not any(self.choices)


class Interfaces:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._diagnostics = draft.diagnostics
        self._tables: dict[int, list[int]] = {}  # each one's function bodies
        self._slots: dict[int, _Interface] = {}
        self._temps: dict[tuple[int, int, int], int] = {}
        for table in draft.program.function_tables:
            self._check_new(table.number not in self._tables, table.offset)
            self._tables[table.number] = table.bodies
        names = interface_names(draft.program)
        for declaration in draft.program.interfaces:
            interface = _Interface(draft, declaration, names.get(declaration.first))
            for slot in range(declaration.first, declaration.first + declaration.count):
                self._check_new(slot not in self._slots, declaration.offset)
                self._slots[slot] = interface

    def all_slots(self) -> list[int]:
        return sorted(self._slots)

    def slots(self, pointer: Operand, user: Instruction) -> list[int]:
        """The interface slots that an `fp` operand may mean."""
        if pointer.relative is None:
            return [pointer.indices[0] + pointer.indices[1]]
        interface = self._interface(pointer.indices[0], user)
        return list(range(interface.first, interface.first + len(interface.choices)))

    def bodies(self, fcall: Instruction) -> dict[int, int]:
        """The function body that the `fcall` runs for each table that its interface may hold."""
        slots = self.slots(fcall.operands[0], fcall)
        interface = self._interface(slots[0], fcall)
        choices = [interface.choices[slot - interface.first] for slot in slots]
        tables = [choice.table for choice in choices if choice is not None]
        bodies: dict[int, int] = {}
        for table in tables if len(tables) == len(choices) else interface.tables:
            functions = self._tables.get(table)
            if functions is None or fcall.function_index() >= len(functions):
                raise self._diagnostics.malformed(
                    "undeclared-register", f"ft{table} has no function for this call", fcall.offset
                )
            bodies[table] = functions[fcall.function_index()]
        return bodies

    def table_temp(self, slot: int, user: Instruction) -> int:
        """A register whose `x` is the number of the slot's function table."""
        return self._temp(slot, 0, 1, user)

    def this_temp(self, slot: int, width: int, user: Instruction) -> int:
        """A register with the first `width` components of `this[slot]`."""
        return self._temp(slot, 1, 1 + width, user)

    def indexed_words(
        self, pointer: Operand, index: Operand, slots: Sequence[int], user: Instruction
    ) -> list[Operand]:
        """The components of `this` or `fp` as reads of the host's array, or [] if it has none."""
        interface = self._interface(slots[0], user) if slots else None
        if not (interface and interface.is_indexable() and len(slots) == len(interface.choices)):
            return []
        element = sum(pointer.indices) - interface.first & ALL_ONES
        words = range(1, 5) if pointer.kind == THIS else [0] * 4
        return [instance_word(self._request(interface), element, word, index) for word in words]

    def _temp(self, slot: int, start: int, end: int, user: Instruction) -> int:
        if (slot, start, end) not in self._temps:
            interface = self._interface(slot, user)
            element = slot - interface.first
            choice = interface.choices[element]
            known: list[int] = [] if choice is None else [choice.table, *choice.place]
            words = [
                literal(known[word])
                if word < len(known)
                else instance_word(self._request(interface), element, word)
                for word in range(start, end)
            ]
            self._temps[slot, start, end] = self._draft.constant_temp(words, user)
        return self._temps[slot, start, end]

    def _request(self, interface: _Interface) -> int:
        if interface.request is None:
            program = self._draft.program
            slots = range(interface.first, interface.first + len(interface.choices))
            named = range(0) if interface.is_indexable() else slots
            names = [[f"fp{slot}_{word}" for word in _HOST_WORDS] for slot in named]
            interface.request = len(program.instance_words)
            program.instance_words += ((interface.label, names, len(slots)),)
            classes = program.table_classes
            tables = [f"{at} for {classes.get(at, f'ft{at}')}" for at in interface.tables]
            each = f"each of the {len(slots)} elements of " if len(slots) > 1 else ""
            self._diagnostics.note(
                "class-instance",
                f"write five words for {each}{interface.name or interface.label} to the host "
                f"values: its class ({', '.join(tables)}), then its instance's constant buffer "
                "register, first row, first texture register and first sampler register",
                interface.label,
            )
        return interface.request

    def _interface(self, slot: int, user: Instruction) -> _Interface:
        if slot not in self._slots:
            raise self._diagnostics.malformed(
                "undeclared-register", "it names an interface that was not declared", user.offset
            )
        return self._slots[slot]

    def _check_new(self, is_new: bool, origin: int) -> None:
        if not is_new:
            raise self._diagnostics.malformed(
                "bad-declaration", "it overlaps an earlier declaration", origin
            )


def interface_names(program: Program) -> dict[int, str]:
    """The name of each interface variable, by its first slot."""
    pointers = [buffer for buffer in program.buffers if buffer.kind == INTERFACE_POINTERS]
    return {variable.offset: variable.name for buffer in pointers for variable in buffer.variables}


def chosen_class(
    draft: Draft, label: str, name: str | None, element: int, tables: list[int]
) -> ClassChoice | None:
    suffix = f"[{element}]"
    keys = draft.keys(label + suffix, name + suffix if name else None)
    keys += draft.keys(label, name)
    wanted = look_up(draft.options.class_instances, keys)
    if wanted is None:
        return None
    program = draft.program
    known = {program.table_classes[at]: at for at in tables if at in program.table_classes}
    known.update({f"ft{table}": table for table in tables})
    if wanted in known:
        return ClassChoice(known[wanted], [])
    instance = _instance(program, wanted, known)
    if instance is None:
        raise OptionsError(
            "bad-option",
            f"class_instances: {name or label!r} takes one of {list(known)} or an instance of "
            f"one, not {wanted!r}.{suggestion(wanted, list(known))}",
        )
    return instance


def _instance(program: Program, wanted: str, classes: dict[str, int]) -> ClassChoice | None:
    """Finds an instance in a constant buffer, as `ID3D11ClassLinkage::GetClassInstance` does."""
    name, bracket, rest = wanted.partition("[")
    digits = rest.removesuffix("]") if bracket else "0"
    if not (digits.isdecimal() and len(digits) < 6):
        return None
    registers = {each.name: each.register for each in program.resources if each.letter == "b"}
    for buffer in program.buffers:
        if buffer.kind != CONSTANTS or buffer.name not in registers:
            continue
        for variable in buffer.variables:
            count = max(split_array(variable.type)[1], 1)
            if variable.name == name and variable.type.alias in classes and int(digits) < count:
                row = variable.offset // 16 + int(digits) * ((variable.size + 15) // 16 // count)
                return ClassChoice(classes[variable.type.alias], [registers[buffer.name], row])
    return None
