"""Finds the resource that an operand names, and makes it when it is first used."""

from typing import Final

from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.program import Instruction, Operand, ResourceDefinition
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.lift.memory_declarations import (
    TEXTURE_BUFFER,
    buffer_named,
    declare_memory,
    is_memory,
)
from dxbc2wgsl.lift.texture_declarations import declare_texture

_LETTERS: Final = {
    **dxbc.BOUND_LETTERS,
    dxbc.GROUP_SHARED: "g",
    dxbc.INDEXABLE_TEMP: "x",
    dxbc.IMMEDIATE_CONSTANT_BUFFER: "icb",
}


class Declarations:
    def __init__(self, function: Function) -> None:
        self._function = function
        program = function.program
        self.has_ranges = program.major == 5 and program.minor >= 1
        self._declared: dict[int, Instruction] = {}
        self._resources: dict[int, Resource] = {}
        self._definitions: dict[str, ResourceDefinition] = {}
        for definition in program.resources:
            key = f"{definition.letter}{definition.register}.{definition.space}"
            self._definitions[key] = definition

    def add(self, kind: int, number: int, declaration: Instruction) -> None:
        """`number` is the register or, in shader model 5.1, the range."""
        key = number << 6 | kind
        if kind not in _LETTERS or key in self._declared:
            raise self._function.diagnostics.malformed(
                "bad-declaration", "this register cannot be declared here, or twice", declaration
            )
        self._declared[key] = declaration

    def is_ranged(self, operand: Operand) -> bool:
        """Whether its first index is a range and its second the register."""
        kind = operand.kind
        return self.has_ranges and (
            dxbc.SAMPLER <= kind <= dxbc.CONSTANT_BUFFER or kind == dxbc.UAV
        )

    def resource(self, operand: Operand, user: Instruction | None) -> Resource:
        """Any dynamic choice of register has been turned into a switch before lifting."""
        kind = operand.kind
        indices = operand.indices
        is_ranged = self.is_ranged(operand)
        if len(indices) < 1 + is_ranged:
            raise self._function.diagnostics.malformed(
                "bad-operand", "a resource is needed here", user
            )
        number = 0 if kind == dxbc.IMMEDIATE_CONSTANT_BUFFER else indices[0]
        register = indices[1] if is_ranged else number
        key = number << 6 | kind
        identity = register << 26 | key if is_ranged else key
        resource = self._resources.get(identity)
        if resource is None:
            declaration = self._declared.get(key)
            if declaration is None or (is_ranged and not _covers(declaration, register)):
                raise self._function.diagnostics.malformed(
                    "undeclared-register", "it names a resource that was not declared", user
                )
            resource = self._make(_LETTERS[kind], register, is_ranged, declaration)
            self._resources[identity] = resource
            self._function.resources.append(resource)
        return resource

    def _make(
        self, letter: str, register: int, is_ranged: bool, declaration: Instruction
    ) -> Resource:
        space = declaration.words[-1] if is_ranged else 0
        first = declaration.operands[0].indices[1] if is_ranged else register
        definition = self._definitions.get(f"{letter}{first}.{space}") or self._array_around(
            letter, register, space
        )
        if is_memory(declaration):
            resource: Resource = declare_memory(
                self._function, letter, register, space, declaration, definition
            )
        else:
            resource = declare_texture(self._function, letter, register, space, declaration)
            resource.buffer = buffer_named(self._function, definition, TEXTURE_BUFFER)
        if definition is not None:
            resource.definition = definition
            element = "" if definition.count == 1 else f"[{register - definition.register}]"
            resource.name = definition.name + element
        return resource

    def _array_around(self, letter: str, register: int, space: int) -> ResourceDefinition | None:
        for definition in self._definitions.values():
            is_inside = 0 <= register - definition.register < definition.count
            if is_inside and definition.letter == letter and definition.space == space:
                return definition
        return None


def _covers(declaration: Instruction, register: int) -> bool:
    indices = declaration.operands[0].indices
    return len(indices) == 3 and indices[1] <= register <= indices[2]
