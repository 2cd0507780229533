"""Replaces `this`, `fp` and every dynamically chosen resource with fixed registers.

WGSL has no arrays of bindings. A value is fetched into a scratch register ahead of its
instruction, and an instruction on a resource is repeated for each one that it may mean.
"""

from collections.abc import Sequence
from typing import Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.synthesis import (
    ALL_ONES,
    destination,
    make,
    read_as,
    scalar,
    vector,
    with_indices,
    with_operands,
)
from dxbc2wgsl.rewrite.arrays import MOST_CHOICES, Arrays, InstanceResources
from dxbc2wgsl.rewrite.choices import (
    Choice,
    combine,
    is_same_register,
    needs_whole_quad,
    with_explicit_gradients,
    write_selects,
    write_switch,
)
from dxbc2wgsl.rewrite.draft import Draft
from dxbc2wgsl.rewrite.interfaces import Interfaces
from dxbc2wgsl.rewrite.survey import (
    chosen_operands,
    is_indirect,
    register_dimension,
    register_index,
)

_VALUES: Final = (dxbc.CONSTANT_BUFFER, dxbc.THIS, dxbc.INTERFACE)
_CASE_LENGTH: Final = 3
_MOST_SELECTS: Final = 4  # reading this few constants is cheaper than branching


def remove_indirection(
    draft: Draft, interfaces: Interfaces, code: list[Instruction]
) -> list[Instruction]:
    rewriter = _Rewriter(draft, interfaces)
    indirect = [each for each in code if any(is_indirect(operand) for operand in each.operands)]
    rewriter.prepare(indirect, len(code))
    pending = set(indirect)
    for instruction in code:
        if instruction in pending:
            rewriter.rewrite(instruction)
        else:
            rewriter.code.append(instruction)
    return rewriter.code


class _Rewriter:
    def __init__(self, draft: Draft, interfaces: Interfaces) -> None:
        self.code: list[Instruction] = []
        self._draft = draft
        self._interfaces = interfaces
        self._arrays = Arrays(draft)
        self._instance_resources = InstanceResources(draft)
        self._fetched = 0  # how many values have been fetched for the current instruction

    def prepare(self, indirect: list[Instruction], size: int) -> None:
        """Declares the registers of instances, and refuses too many cases before any is made."""
        if not self._draft.program.has_ranges():
            for user in indirect:
                for operand in chosen_operands(user.operands):
                    if operand.kind <= dxbc.CONSTANT_BUFFER:
                        self._instance_resources.provide(operand, user)
        for user in indirect:
            size += _CASE_LENGTH * self._case_count(user)
            if size > limits.INSTRUCTIONS:
                what = "instructions after arrays are expanded"
                raise limits.exceeded(what, limits.INSTRUCTIONS, user.offset)

    def _case_count(self, user: Instruction) -> int:
        total = 0
        counts: list[int] = []  # of the texture or UAV, then of the sampler
        selectors: list[Operand] = []
        for operand in chosen_operands(user.operands):
            count = len(self._registers(operand, user))
            index = register_index(operand)
            if operand.kind in _VALUES or index is None:
                total += count + 2
            else:
                counts.append(count)
                selectors.append(index)
        if len(counts) < 2 or is_same_register(selectors[0], selectors[1]):
            return total + min(counts, default=0) + 2
        pairs = counts[0] * counts[1]
        if pairs > MOST_CHOICES:
            raise self._draft.diagnostics.refuse(
                "limit-exceeded",
                f"it chooses among {pairs:,} pairs of a texture and a sampler, and the limit is "
                f"{MOST_CHOICES:,}: say how many of each are in use in array_sizes",
                user.offset,
            )
        return total + pairs + 2

    def _registers(self, operand: Operand, user: Instruction) -> Sequence[int]:
        """The registers or interface slots that a dynamically chosen operand may mean."""
        if operand.kind == dxbc.THIS:
            return self._interfaces.all_slots()
        if operand.kind == dxbc.INTERFACE:
            return self._interfaces.slots(operand, user)
        if self._draft.program.has_ranges():
            return self._arrays.registers(operand, user)
        return self._instance_resources.registers(operand, user)

    def rewrite(self, instruction: Instruction) -> None:
        self._fetched = 0
        operands = [self._fetch(operand, instruction) for operand in instruction.operands]
        instruction = with_operands(instruction, operands)
        places = [at for at, operand in enumerate(operands) if register_index(operand) is not None]
        if not places:
            self.code.append(instruction)
        else:
            if needs_whole_quad(instruction):
                instruction = with_explicit_gradients(self.code, self._draft, instruction)
            choice = self._choice(instruction, places[0])
            if len(places) > 1:
                sampler = self._choice(instruction, places[1])
                choice = combine(self.code, self._draft, instruction, choice, sampler, places[1])
            if needs_whole_quad(instruction):
                write_selects(self.code, self._draft, instruction, choice)
            else:
                write_switch(self.code, instruction, choice)

    def _fetch(self, operand: Operand, user: Instruction) -> Operand:
        """Fetches indirect values into temps, leaving only a texture, sampler or UAV to choose."""
        if operand.relative is not None:
            relative = [None if at is None else self._fetch(at, user) for at in operand.relative]
            operand = with_indices(operand, operand.indices, relative)
        kind = operand.kind
        if kind not in _VALUES:
            return operand
        index = register_index(operand)
        if index is not None:
            return self._fetch_chosen(operand, index, user)
        if kind == dxbc.CONSTANT_BUFFER:
            return operand
        return _in_place_of(operand, self._slot_temp(operand, sum(operand.indices), user))

    def _fetch_chosen(self, operand: Operand, index: Operand, user: Instruction) -> Operand:
        temp = self._draft.temp("fetched", self._fetched)
        self._fetched += 1
        if operand.kind == dxbc.CONSTANT_BUFFER:
            sources = self._elements(read_as(operand, vector(0)), user)
        else:
            slots = self._registers(operand, user)
            if words := self._interfaces.indexed_words(operand, index, slots, user):
                for at in sorted(set(operand.swizzle)):
                    self.code.append(make("mov", [destination(temp, 1 << at), words[at]], user))
                return _in_place_of(operand, temp)
            sources = {
                slot - sum(operand.indices) & ALL_ONES: vector(self._slot_temp(operand, slot, user))
                for slot in slots
            }
        target = destination(temp, sum({1 << component for component in operand.swizzle}))
        move = make("mov", [target, operand], user)
        choice = Choice(index, {value: [target, source] for value, source in sources.items()})
        if len(sources) <= _MOST_SELECTS:
            write_selects(self.code, self._draft, move, choice)
        else:
            write_switch(self.code, move, choice)
        return _in_place_of(operand, temp)

    def _slot_temp(self, operand: Operand, slot: int, user: Instruction) -> int:
        if operand.kind == dxbc.THIS:
            return self._interfaces.this_temp(slot, max(operand.swizzle) + 1, user)
        return self._interfaces.table_temp(slot, user)

    def _choice(self, instruction: Instruction, position: int) -> Choice:
        operands = instruction.operands
        index = register_index(operands[position])
        assert index is not None
        cases = {
            value: [*operands[:position], element, *operands[position + 1 :]]
            for value, element in self._elements(operands[position], instruction).items()
        }
        return Choice(index, cases)

    def _elements(self, operand: Operand, user: Instruction) -> dict[int, Operand]:
        """For each value of the operand's register index, the fixed operand that it then means."""
        dimension = register_dimension(operand)
        relative = list(operand.relative or [])
        relative[dimension] = None
        elements: dict[int, Operand] = {}
        for register in self._registers(operand, user):
            indices = list(operand.indices)
            indices[dimension] = register
            value = register - operand.indices[dimension] & ALL_ONES
            elements[value] = with_indices(operand, indices, relative)
        return elements


def _in_place_of(operand: Operand, temp: int) -> Operand:
    return scalar(temp) if operand.kind == dxbc.INTERFACE else read_as(vector(temp), operand)
