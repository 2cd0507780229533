"""Gives a stripped program the names and layouts that its reflection chunk would have."""

from typing import Final

from dxbc2wgsl.datatypes import Struct
from dxbc2wgsl.diagnostics import Error, OptionsError, ShaderWarning
from dxbc2wgsl.dxbc.instructions import BOUND_LETTERS
from dxbc2wgsl.dxbc.program import CONSTANTS, BufferDefinition, Program, ResourceDefinition
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.files.embedded import Table
from dxbc2wgsl.options import Options, constants
from dxbc2wgsl.options.keys import look_up, resource_keys

Register = tuple[str, int, int]  # letter, number and space

_KINDS: Final = {"b": 0, "t": 2, "s": 3, "u": 4}  # a D3D_SHADER_INPUT_TYPE of each class


def add_names(program: Program, table: Table | None, options: Options) -> None:
    """Adds names. The user's win, then the blob's own, the engine's, and those of `names_from`."""
    lengths = _declared(program)
    if table:
        for register in lengths:
            label = register[0] + str(register[1])
            is_new = program.definition_of(*register) is None
            if label in table.names and not register[2] and (is_new or label in table.enlarged):
                _define(program, register, table.names[label], table.buffers.get(label), True)
    if options.names_from and (lacking := [r for r in lengths if not program.definition_of(*r)]):
        _borrow(program, lacking, _lender(program, options))
    if options.names or options.constant_layouts:
        apply_given_names(program, options)


def apply_given_names(program: Program, options: Options) -> None:
    for register in _declared(program):
        _apply_given(program, register, options)


def _declared(program: Program) -> dict[Register, int]:
    """Each bound register, with the rows that it declares if it is a constant buffer."""
    return {
        (BOUND_LETTERS[each.kind], each.first, each.space): each.length
        for each in program.declarations
        if each.kind in BOUND_LETTERS
    }


def _define(
    program: Program, register: Register, name: str, layout: Struct | None, is_whole: bool = False
) -> None:
    letter, number, space = register
    old = program.definition_of(*register)
    if name in [each.name for each in program.resources if each.letter == "b" and each is not old]:
        name += f"_{letter}{number}"  # a buffer's variables are found by its name
    if old is not None and old.register == number:
        for buffer in program.buffers:
            if buffer.name in (old.name, f"{old.name}[0]"):
                buffer.name = name
        old.name = name
    else:
        ranges = [e for e in program.declarations if e.first == number and e.space == space]
        last = max(each.last for each in ranges if BOUND_LETTERS.get(each.kind) == letter)
        definition = ResourceDefinition(name, _KINDS[letter], number, last - number + 1, space, 0)
        program.resources.append(definition)
    if layout is not None and letter == "b":
        buffer = BufferDefinition(name, CONSTANTS, layout.size, layout.members)
        buffer.is_given, buffer.is_whole = True, is_whole and layout.size > 0
        program.buffers[:] = [*(each for each in program.buffers if each.name != name), buffer]


def _apply_given(program: Program, register: Register, options: Options) -> None:
    letter, number, space = register
    definition = program.definition_of(*register)
    own = definition.name if definition else None
    keys = resource_keys(program.stage_name, f"{letter}{number}", space, own)
    name = look_up(options.names, keys) or own
    keys = resource_keys(program.stage_name, f"{letter}{number}", space, name) + keys
    text = look_up(options.constant_layouts, keys) if letter == "b" else None
    if text is not None:
        _define(program, register, name or f"cb{number}", constants.parse("constant_layouts", text))
    elif name is not None and name != own:
        _define(program, register, name, None)


def _lender(program: Program, options: Options) -> Program:
    """The blob of `names_from` that is most like this program."""
    lenders = []
    for blob in options.names_from:
        try:
            lenders.append(read_program(blob))
        except Error as error:
            raise OptionsError(
                "bad-option", f"A blob of names_from is unreadable: {error}"
            ) from None
    lenders = [each for each in lenders if each.resources]
    if not lenders:
        message = "names_from has no reflection chunk to lend. Give a blob that was not stripped."
        raise OptionsError("bad-option", message)
    return max(lenders, key=lambda each: (each.stage == program.stage, _fits(each, program)))


def _fits(lender: Program, program: Program) -> bool:
    """Whether the lender declares the same registers, with constant buffers that are large enough.

    FXC numbers only the resources that a shader uses, so another set means other numbers.
    """
    sizes = {each.name: each.size for each in lender.buffers}
    lengths = _declared(program)
    if lengths.keys() != _declared(lender).keys():
        return False
    lent = {register: lender.definition_of(*register) for register in lengths if register[0] == "b"}
    return all(each and 16 * lengths[r] <= sizes.get(each.name, 0) + 15 for r, each in lent.items())


def _borrow(program: Program, lacking: list[Register], lender: Program) -> None:
    borrowed = {each.name: each for r in lacking if (each := lender.definition_of(*r))}
    for name in {each.name for each in program.resources}:
        borrowed.pop(name, None)
    program.resources += borrowed.values()
    program.buffers += [
        each for each in lender.buffers if each.name.removesuffix("[0]") in borrowed
    ]
    if borrowed and not _fits(lender, program):
        program.warnings.append(
            ShaderWarning(
                "guessed-names",
                "the blob in names_from declares other registers or smaller buffers than this one, "
                "so its names may be for other things: give `names` and `constant_layouts` instead",
            )
        )
