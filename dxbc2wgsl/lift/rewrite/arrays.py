"""The elements that a dynamic index into a shader model 5.1 range may reach."""

from collections.abc import Sequence
from typing import Final

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.program import MULTISAMPLED_ARRAY, Instruction, Operand
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.lift.rewrite.synthesis import ALL_ONES
from dxbc2wgsl.options.keys import look_up, resource_keys

MOST_CHOICES: Final = 1000  # for one instruction; also the most bindings that a group may have


def resource_declarations(function: Function) -> dict[tuple[int, int], Instruction]:
    """By kind, and register or range."""
    return {
        (each.operands[0].kind, each.operands[0].indices[0]): each
        for each in function.program.instructions
        if each.opcode.family == opcodes.DECLARATION
        and each.operands
        and each.operands[0].kind in dxbc.BOUND_LETTERS
    }


class Arrays:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._declarations = resource_declarations(function)
        self._names = {
            (each.letter + str(each.register), each.space): each.name
            for each in function.program.resources
        }

    def registers(self, operand: Operand, user: Instruction) -> Sequence[int]:
        function = self._function
        declaration = self._declarations.get((operand.kind, operand.indices[0]))
        if declaration is None:
            raise function.diagnostics.malformed(
                "undeclared-register", "it names a resource that was not declared", user
            )
        _, first, last = declaration.operands[0].indices
        label, space = dxbc.BOUND_LETTERS[operand.kind] + str(first), declaration.words[-1]
        name = self._names.get((label, space))
        size = look_up(
            function.options.array_sizes, resource_keys(function.stage, label, space, name)
        )
        key = name or f"{label}.space{space}"
        if size is None and last == ALL_ONES:
            raise function.diagnostics.refuse(
                "unbounded-array",
                f"{key!r} has no bound, and each element needs a binding of its own: "
                "give its size in array_sizes",
                user,
            )
        # For a multisampled array, the option counts layers.
        has_layers = (
            operand.kind == dxbc.RESOURCE and declaration.token >> 11 & 31 == MULTISAMPLED_ARRAY
        )
        if size is not None and (last == ALL_ONES or not has_layers):
            last = min(last, first + size - 1)
        if last - first >= MOST_CHOICES:
            raise function.diagnostics.refuse(
                "limit-exceeded",
                f"{key!r} has {last - first + 1:,} elements, and a dynamic index may choose among "
                f"{MOST_CHOICES:,}: say how many are in use in array_sizes",
                user,
            )
        return range(first, last + 1)
