"""Reads `Options.class_instances`."""

from dxbc2wgsl.datatypes import split_array
from dxbc2wgsl.dxbc.program import CONSTANTS, INTERFACE_POINTERS, Program
from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.options.checks import suggestion
from dxbc2wgsl.options.keys import look_up
from dxbc2wgsl.rewrite.draft import Draft


class ClassChoice:
    def __init__(self, table: int, place: list[int]) -> None:
        self.table = table
        self.place = place  # its constant buffer and first row, if an instance was named


def interface_names(program: Program) -> dict[int, str]:
    """By first slot."""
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
    """A variable of a constant buffer, as `ID3D11ClassLinkage::GetClassInstance` finds it."""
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
