"""The registers that a dynamically chosen resource may be.

In shader model 5.1 those are the elements of its range. Before, only class instances choose
registers. One that the host creates may use registers that the shader never declares, and those
are declared here, with the type that the instruction states.
"""

from collections.abc import Sequence
from typing import Final

from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.declarations import declare, read_resource
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.program import ResourceDeclaration
from dxbc2wgsl.dxbc.synthesis import implied_declaration
from dxbc2wgsl.ir.description import UNBOUNDED
from dxbc2wgsl.options.keys import look_up
from dxbc2wgsl.rewrite.draft import Draft

_REGISTER_COUNTS: Final = {dxbc.CONSTANT_BUFFER: 14, dxbc.RESOURCE: 128, dxbc.SAMPLER: 16}
MOST_CHOICES: Final = 1000  # for one instruction; also the most bindings that a group may have


class InstanceResources:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._declarations = {(each.kind, each.number): each for each in draft.program.declarations}
        self._added_by_option: dict[int, ResourceDeclaration] = {}  # one example for each kind

    def provide(self, operand: Operand, user: Instruction) -> None:
        """Declares what the operand needs. Call it for every operand before `registers`."""
        kind, letter = operand.kind, dxbc.BOUND_LETTERS[operand.kind]
        draft = self._draft
        free = [at for at in range(_REGISTER_COUNTS[kind]) if (kind, at) not in self._declarations]
        count = look_up(draft.options.array_sizes, draft.keys(letter, None))
        if count is not None:
            added = self._added_by_option.get(kind)
            if added is not None and not self._fitting([added], kind, user):
                raise draft.diagnostics.refuse(
                    "unsupported-instruction",
                    f"class instances use `{letter}` registers of several types, so array_sizes "
                    "cannot say which has which: declare the instances in the HLSL",
                    user.offset,
                )
            for register in free:
                if register < count:
                    self._added_by_option[kind] = self._declare(kind, register, user)
        elif not self._matching(operand, user):
            for register in [at for at in free if at >= _least(operand)][:1]:
                self._declare(kind, register, user)
                draft.diagnostics.warn(
                    "instance-resource-guessed",
                    f"the shader does not say where class instances keep this resource, so "
                    f"{letter}{register} is assumed; array_sizes[{letter!r}] = N provides the "
                    "first N registers",
                    user.offset,
                    Setting("array_sizes", register + 1, letter),
                )

    def registers(self, operand: Operand, user: Instruction) -> list[int]:
        registers = self._matching(operand, user)
        labels = ", ".join([dxbc.BOUND_LETTERS[operand.kind] + str(each) for each in registers])
        self._draft.diagnostics.note(
            "instance-resources",
            f"class instances choose among {labels or 'no registers'}: bind all of them; "
            "any other register reads as 0",
        )
        return registers

    def _matching(self, operand: Operand, user: Instruction) -> list[int]:
        keys = [(operand.kind, at) for at in range(_least(operand), _REGISTER_COUNTS[operand.kind])]
        declared = [self._declarations[key] for key in keys if key in self._declarations]
        return self._fitting(declared, operand.kind, user)

    def _fitting(self, among: list[ResourceDeclaration], kind: int, user: Instruction) -> list[int]:
        """The registers of the declared resources whose type suits the instruction."""
        wanted = read_resource(self._implied(kind, 0, user))
        if kind == dxbc.RESOURCE and not user.states_dimension():
            return [each.number for each in among if _family(each) == _family(wanted)]
        return [each.number for each in among if _type(each) == _type(wanted)]

    def _declare(self, kind: int, register: int, user: Instruction) -> ResourceDeclaration:
        program = self._draft.program
        declare(program, self._implied(kind, register, user))
        self._declarations[kind, register] = program.declarations[-1]
        return program.declarations[-1]

    def _implied(self, kind: int, register: int, user: Instruction) -> Instruction:
        declaration = implied_declaration(user, kind, register)
        if declaration is None:
            raise self._draft.diagnostics.malformed(
                "bad-instruction",
                "it indexes `t` registers without stating their type",
                user.offset,
            )
        return declaration


def _type(resource: ResourceDeclaration) -> tuple[str, str, int, bool, bool]:
    return (
        resource.dimension,
        resource.reading,
        resource.stride,
        resource.is_raw,
        resource.is_comparison,
    )


def _family(resource: ResourceDeclaration) -> tuple[bool, bool]:
    """Whether it is a texture, and multisampled, which is all that `lod` and queries need."""
    return resource.dimension not in ("", "buffer"), "multisampled" in resource.dimension


def _least(operand: Operand) -> int:
    """The lowest register that it may mean: its offset, as an instance's base is not negative."""
    return operand.indices[0] if operand.indices[0] < _REGISTER_COUNTS[operand.kind] else 0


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
