"""The elements that a dynamic index into a shader model 5.1 range may reach."""

from collections.abc import Sequence
from typing import Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.program import UNBOUNDED
from dxbc2wgsl.options.keys import look_up
from dxbc2wgsl.rewrite.draft import Draft

MOST_CHOICES: Final = 1000  # for one instruction; also the most bindings that a group may have


class Arrays:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._declarations = {(each.kind, each.number): each for each in draft.program.declarations}

    def registers(self, operand: Operand, user: Instruction) -> Sequence[int]:
        draft = self._draft
        array = self._declarations.get((operand.kind, operand.indices[0]))
        if array is None:
            raise draft.diagnostics.malformed(
                "undeclared-register", "it names a resource that was not declared", user.offset
            )
        letter, first, last, space = (
            dxbc.BOUND_LETTERS[array.kind],
            array.first,
            array.last,
            array.space,
        )
        label, definition = f"{letter}{first}", draft.program.definition_of(letter, first, space)
        name = definition.name if definition else None
        size = look_up(draft.options.array_sizes, draft.keys(label, name, space))
        key = name or f"{label}.space{space}"
        if size is None and last == UNBOUNDED:
            raise draft.diagnostics.refuse(
                "unbounded-array",
                f"{key!r} has no bound, and each element needs a binding of its own: "
                "give its size in array_sizes",
                user.offset,
            )
        # For a multisampled array, the option counts layers.
        has_layers = array.dimension == "2d-multisampled-array"
        if size is not None and (last == UNBOUNDED or not has_layers):
            last = min(last, first + size - 1)
        if last - first >= MOST_CHOICES:
            raise draft.diagnostics.refuse(
                "limit-exceeded",
                f"{key!r} has {last - first + 1:,} elements, and a dynamic index may choose among "
                f"{MOST_CHOICES:,}: say how many are in use in array_sizes",
                user.offset,
            )
        return range(first, last + 1)
