"""Replaces `this`, `fp` and every dynamically chosen resource with fixed registers.

WGSL has no arrays of bindings. A value is fetched into a scratch register ahead of its
instruction, and an instruction on a resource is repeated for each one that it may mean.
"""

from typing import Final

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.program import Instruction, Operand
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.rewrite.arrays import MOST_CHOICES, Arrays
from dxbc2wgsl.lift.rewrite.choices import (
    Choice,
    combine,
    is_same_register,
    write_selects,
    write_switch,
)
from dxbc2wgsl.lift.rewrite.gradients import needs_whole_quad, with_explicit_gradients
from dxbc2wgsl.lift.rewrite.instance_resources import InstanceResources
from dxbc2wgsl.lift.rewrite.interfaces import Interfaces
from dxbc2wgsl.lift.rewrite.scratch import Scratch
from dxbc2wgsl.lift.rewrite.synthesis import (
    ALL_ONES,
    destination,
    make,
    read_as,
    scalar,
    vector,
    with_indices,
    with_operands,
)

_MOST_SELECTS: Final = 4  # reading this few constants is cheaper than branching


def is_indirect(operand: Operand) -> bool:
    """Whether this module has work in it. It is asked of every operand of every shader."""
    if operand.relative is None:
        return operand.kind == dxbc.THIS or operand.kind == dxbc.INTERFACE
    return _has_indirect_index(operand, operand.relative)


def _has_indirect_index(operand: Operand, relative: list[Operand | None]) -> bool:
    is_chosen = _register_index(operand) is not None
    return is_chosen or any(index is not None and is_indirect(index) for index in relative)


def _register_dimension(operand: Operand) -> int:
    return len(operand.indices) - (2 if operand.kind == dxbc.CONSTANT_BUFFER else 1)


def _register_index(operand: Operand) -> Operand | None:
    """What is added to choose the resource or the interface slot."""
    kind = operand.kind
    is_resource = dxbc.SAMPLER <= kind <= dxbc.CONSTANT_BUFFER or kind == dxbc.UAV
    if operand.relative is None or not (is_resource or kind in (dxbc.THIS, dxbc.INTERFACE)):
        return None
    return operand.relative[_register_dimension(operand)]


def remove_indirection(
    builder: Builder, scratch: Scratch, interfaces: Interfaces, code: list[Instruction]
) -> list[Instruction]:
    rewriter = _Rewriter(builder, scratch, interfaces)
    if not builder.function.program.has_ranges():
        for instruction in code:
            for operand in instruction.operands:
                rewriter.provide(operand, instruction)
    for instruction in code:
        if any(is_indirect(operand) for operand in instruction.operands):
            rewriter.rewrite(instruction)
        else:
            rewriter.code.append(instruction)
    return rewriter.code


class _Rewriter:
    def __init__(self, builder: Builder, scratch: Scratch, interfaces: Interfaces) -> None:
        self.code: list[Instruction] = []
        self._function = builder.function
        self._scratch = scratch
        self._interfaces = interfaces
        self._arrays = Arrays(builder.function)
        self._instance_resources = InstanceResources(builder)
        self._fetched = 0  # values for the current instruction

    def provide(self, operand: Operand, user: Instruction) -> None:
        if operand.relative is None:
            return
        if _register_index(operand) is not None and operand.kind <= dxbc.CONSTANT_BUFFER:
            self._instance_resources.provide(operand, user)
        for index in operand.relative:
            if index is not None:
                self.provide(index, user)

    def rewrite(self, instruction: Instruction) -> None:
        self._fetched = 0
        operands = [self._fetch(operand, instruction) for operand in instruction.operands]
        instruction = with_operands(instruction, operands)
        places = [at for at, operand in enumerate(operands) if _register_index(operand) is not None]
        if not places:
            self.code.append(instruction)
        else:
            if needs_whole_quad(instruction):
                instruction = with_explicit_gradients(self.code, self._scratch, instruction)
            choice = self._choice(instruction, places[0])
            if len(places) > 1:
                sampler = self._choice(instruction, places[1])
                self._check_product(choice, sampler, instruction)
                choice = combine(self.code, self._scratch, instruction, choice, sampler, places[1])
            if needs_whole_quad(instruction):
                write_selects(self.code, self._scratch, instruction, choice)
            else:
                write_switch(self.code, instruction, choice)
        if len(self.code) > limits.INSTRUCTIONS:
            raise limits.exceeded(
                "instructions after arrays are expanded", limits.INSTRUCTIONS, instruction.offset
            )

    def _fetch(self, operand: Operand, user: Instruction) -> Operand:
        """An equal operand in which only a texture, a sampler or a UAV is still to be chosen."""
        if operand.relative is not None:
            relative = [None if at is None else self._fetch(at, user) for at in operand.relative]
            operand = with_indices(operand, operand.indices, relative)
        kind = operand.kind
        if kind not in (dxbc.CONSTANT_BUFFER, dxbc.THIS, dxbc.INTERFACE):
            return operand
        index = _register_index(operand)
        if index is not None:
            return self._fetch_chosen(operand, index, user)
        if kind == dxbc.CONSTANT_BUFFER:
            return operand
        return _in_place_of(operand, self._slot_temp(operand, sum(operand.indices), user))

    def _fetch_chosen(self, operand: Operand, index: Operand, user: Instruction) -> Operand:
        if operand.kind == dxbc.CONSTANT_BUFFER:
            sources = self._elements(read_as(operand, vector(0)), user)
        else:
            interfaces = self._interfaces
            is_this = operand.kind == dxbc.THIS
            sources = {
                slot - sum(operand.indices) & ALL_ONES: vector(self._slot_temp(operand, slot, user))
                for slot in (interfaces.all_slots() if is_this else interfaces.slots(operand, user))
            }
        temp = self._scratch.temp("fetched", self._fetched)
        self._fetched += 1
        target = destination(temp, sum({1 << component for component in operand.swizzle}))
        move = make("mov", [target, operand], user)
        choice = Choice(index, {value: [target, source] for value, source in sources.items()})
        if len(sources) <= _MOST_SELECTS:
            write_selects(self.code, self._scratch, move, choice)
        else:
            write_switch(self.code, move, choice)
        return _in_place_of(operand, temp)

    def _slot_temp(self, operand: Operand, slot: int, user: Instruction) -> int:
        if operand.kind == dxbc.THIS:
            return self._interfaces.this_temp(slot, max(operand.swizzle) + 1, user)
        return self._interfaces.table_temp(slot, user)

    def _choice(self, instruction: Instruction, position: int) -> Choice:
        operands = instruction.operands
        index = _register_index(operands[position])
        assert index is not None
        cases = {
            value: [*operands[:position], element, *operands[position + 1 :]]
            for value, element in self._elements(operands[position], instruction).items()
        }
        return Choice(index, cases)

    def _elements(self, operand: Operand, user: Instruction) -> dict[int, Operand]:
        """The operand as each value of its register index makes it."""
        if self._function.program.has_ranges():
            registers = self._arrays.registers(operand, user)
        else:
            registers = self._instance_resources.registers(operand, user)
        dimension = _register_dimension(operand)
        relative = list(operand.relative or [])
        relative[dimension] = None
        elements: dict[int, Operand] = {}
        for register in registers:
            indices = list(operand.indices)
            indices[dimension] = register
            value = register - operand.indices[dimension] & ALL_ONES
            elements[value] = with_indices(operand, indices, relative)
        return elements

    def _check_product(self, texture: Choice, sampler: Choice, user: Instruction) -> None:
        count = len(texture.cases) * len(sampler.cases)
        if count > MOST_CHOICES and not is_same_register(texture.selector, sampler.selector):
            raise self._function.diagnostics.refuse(
                "limit-exceeded",
                f"it chooses among {count:,} pairs of a texture and a sampler, and the limit is "
                f"{MOST_CHOICES:,}: say how many of each are in use in array_sizes",
                user,
            )


def _in_place_of(operand: Operand, temp: int) -> Operand:
    return scalar(temp) if operand.kind == dxbc.INTERFACE else read_as(vector(temp), operand)
