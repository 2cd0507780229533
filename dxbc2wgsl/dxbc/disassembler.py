"""A Program as text, line for line what `fxc -dumpbin` prints below its comments."""

import struct
from typing import Final

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc import opcodes, spelling
from dxbc2wgsl.dxbc import operand_text as text
from dxbc2wgsl.dxbc.declarations import IMMEDIATE_CONSTANTS
from dxbc2wgsl.dxbc.grammar import READABLE, OperandRule, index_shapes
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.opcodes import Opcode
from dxbc2wgsl.dxbc.operand_text import format_literal, format_operand
from dxbc2wgsl.dxbc.operands import OperandReader
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.registers import REGISTERS
from dxbc2wgsl.dxbc.spelling import spell

_OPENS: Final = {"if", "else", "loop", "switch"}
_CLOSES: Final = {"else", "endif", "endloop", "endswitch"}
_DEEPEST_INDENT: Final = 64  # keeps the text linear in the size of the shader
_SHADER_MESSAGE: Final = 4
_ERROR_MESSAGE: Final = 0x00200103
_CONVERTING: Final = (opcodes.ARITHMETIC, opcodes.MOVE, opcodes.DOUBLE, opcodes.EVALUATE)
_FLOATS_SHOWN_AS_BITS: Final = """
    lod deriv_rtx_ deriv_rty_ gather4_po rcp eval dfma drcp dtoi dtou
""".split()


def disassemble(program: Program) -> str:
    """A whole listing, which assembles to the same program. Unlike fxc's, its floats are exact."""
    from dxbc2wgsl.dxbc.listing.header import write_header

    profile = f"{spelling.STAGES[program.stage]}_{program.major}_{program.minor}"
    code = [line for _, line in indented_lines(program, text.EXACT)]
    if program.code and program.code[-1].opcode.name != "ret":  # or it would seem cut short
        code.append(f"// Approximately {len(program.code)} instruction slots used")
    return "\n".join([*write_header(program), profile, *code]) + "\n"


def indented_lines(program: Program, exact: int = 0) -> list[tuple[int, str]]:
    """Each instruction's offset and text."""
    lines = []
    depth = 0
    for instruction in program.instructions:
        name = instruction.opcode.name
        if name in _CLOSES:
            depth = max(depth - 1, 0)
        line = "  " * min(depth, _DEEPEST_INDENT) + _format(instruction, program, "\n", exact)
        lines.append((instruction.offset, line))
        if name in _OPENS:
            depth += 1
    return lines


def format_instruction(instruction: Instruction, program: Program) -> str:
    """An instruction as one line of printable ASCII."""
    return _format(instruction, program, " ", 0)


def _format(instruction: Instruction, program: Program, row_break: str, exact: int) -> str:
    ranged = program.has_ranges()
    opcode = instruction.opcode
    if opcode.name == "customdata":
        return _custom_data(instruction, program, row_break, exact)
    if opcode.family == opcodes.DECLARATION:
        return _declaration(instruction, ranged, exact).rstrip()
    if opcode.name == "fcall":
        return (
            f"fcall {text.format_register(instruction.operands[0], False)}[{instruction.words[0]}]"
        )
    style = _literal_style(opcode) | exact
    operands = [
        format_operand(operand, style, ranged, _used_as(instruction, position))
        for position, operand in enumerate(instruction.operands)
    ]
    return f"{_mnemonic(instruction)} {', '.join(operands)}".rstrip()


def _literal_style(opcode: Opcode) -> int:
    """The style in which fxc shows all the literals of an instruction with this opcode."""
    if opcode.family == opcodes.MOVE or opcode.name.startswith("store"):
        return text.AS_GUESSED
    reads_floats = "f" in opcode.sources or "d" in opcode.sources or opcode.name == "ftod"
    if reads_floats and not opcode.name.startswith(tuple(_FLOATS_SHOWN_AS_BITS)):
        return text.AS_FLOAT
    return text.AS_INTEGER


def _used_as(instruction: Instruction, position: int) -> int | None:
    """The result's precision, for a source that fxc shows as converted to it."""
    opcode = instruction.opcode
    source = position - len(opcode.destinations)
    if source < 0 or opcode.family not in _CONVERTING or opcode.name == "swapc":
        return None
    result, letter = opcode.destinations[0], opcode.sources[source]
    if "c" in opcode.sources:
        converted = source == 0
    else:
        converted = letter == result or (letter in "inu" and result in "inu")
    return text.precision(instruction.operands[0]) if converted else None


def _mnemonic(instruction: Instruction) -> str:
    name, token = instruction.opcode.name, instruction.token
    if name == "sync":
        return name + _suffixes(spelling.SYNC_FLAGS, token)
    if name in spelling.CONDITIONAL:
        return name + ("_nz" if token & p.TEST_NONZERO else "_z")

    suffix = arguments = ""
    for extension in instruction.extensions:
        if extension & 63 == 1:
            suffix += "_aoffimmi"
            arguments += f"({','.join([str(axis) for axis in instruction.texel_offset()])})"
        elif extension & 63 == 2:
            stride = extension >> 11 & 4095
            suffix += "_indexable"
            arguments += f"({spell(spelling.DIMENSIONS, extension >> 6 & 31)}"
            arguments += f", stride={stride})" if stride else ")"
        elif extension & 63 == 3:
            arguments += _return_types(extension >> 6)
    if token & p.SATURATE:
        suffix += "_sat"
    lanes = token >> 19 & 15
    if lanes:
        suffix += " [precise]" if lanes == 15 else f" [precise({text.components(lanes)})]"
    if name in spelling.RESULT_SUFFIXES:
        arguments += spell(spelling.RESULT_SUFFIXES[name], token >> 11 & 3)
    return name + suffix + arguments


def _suffixes(flags: dict[str, int], token: int) -> str:
    return "".join([suffix for suffix, bit in flags.items() if token & bit])


def _return_types(bits: int) -> str:
    names = [spell(spelling.RETURN_TYPES, bits >> shift & 15) for shift in range(0, 16, 4)]
    return f"({','.join(names)})"


def _declaration(declaration: Instruction, ranged: bool, exact: int) -> str:
    name, words = declaration.opcode.name, declaration.words
    controls = declaration.token >> 11 & 0x1FFF
    if declaration.opcode.sources:
        return _binding(declaration, ranged)
    if declaration.operands:
        register = format_operand(declaration.operands[0], text.AS_INTEGER, ranged)
        if name == "dcl_indexrange":
            return f"{name} {register} {words[0]}"
        if name.startswith("dcl_input_ps"):
            name += f" {spell(spelling.INTERPOLATIONS, controls & 15)}"
        return f"{name} {register}" + "".join(
            [f", {spell(spelling.SYSTEM_VALUES, value)}" for value in words]
        )
    if name in spelling.CHOICES:
        return f"{name} {spell(spelling.CHOICES[name], controls & 63)}"
    if name == "dcl_globalFlags":
        flags = [flag for bit, flag in enumerate(spelling.GLOBAL_FLAGS) if controls >> bit & 1]
        return f"{name} {' | '.join(flags)}"
    if name == "dcl_indexableTemp":
        return f"{name} x{words[0]}[{words[1]}], {words[2]}"
    if name == "dcl_hs_max_tessfactor":
        return f"{name} l({format_literal(words[0], text.AS_FLOAT | exact)})"
    if name == "dcl_function_body":
        return f"{name} fb{words[0]}"
    if name == "dcl_function_table":
        return f"{name} ft{words[0]} = {{{', '.join([f'fb{body}' for body in words[2:]])}}}"
    if name == "dcl_interface":
        name += "_dynamicindexed" if controls & 1 else ""
        tables = ", ".join([f"ft{table}" for table in words[3:]])
        return f"{name} fp{words[0]}[{words[2] >> 16}][{words[1]}] = {{{tables}}}"
    return f"{name} {', '.join([str(number) for number in words])}"


def _binding(declaration: Instruction, ranged: bool) -> str:
    """The declaration of a resource, a sampler, groupshared memory or a stream."""
    name, token = declaration.opcode.name, declaration.token
    operand = declaration.operands[0]
    prefix = REGISTERS[operand.kind].prefix
    words = list(declaration.words)
    space = []
    if ranged and len(operand.indices) == 3:
        number, first, last = operand.indices
        register = f"{prefix.upper()}{number}[{first}:{'*' if last == 0xFFFFFFFF else last}]"
        space = [f"space={words.pop()}"]
    else:
        register = f"{prefix}{operand.indices[0]}"

    arguments = [str(number) for number in words]
    if name == "dcl_constantbuffer":
        register = f"{register.upper()}[{words[0] if ranged else operand.indices[1]}]"
        arguments = ["dynamicIndexed" if token >> 11 & 1 else "immediateIndexed"]
    elif name == "dcl_sampler":
        arguments = [spell(spelling.SAMPLER_MODES, token >> 11 & 15)]
    elif name in ("dcl_resource", "dcl_uav_typed"):
        name += f"_{spell(spelling.DIMENSIONS, token >> 11 & 31)}"
        if "2dms" in name:
            name += f"({token >> 16 & 127})"
        register = f"{_return_types(words[0])} {register}"
        arguments = []
    if operand.kind == p.UAV:
        name += _suffixes(spelling.UAV_FLAGS, token)
    return f"{name} {', '.join([register, *arguments, *space])}"


def _custom_data(instruction: Instruction, program: Program, row_break: str, exact: int) -> str:
    kind, words = instruction.token >> 11, instruction.words
    if kind == IMMEDIATE_CONSTANTS:
        values = [format_literal(bits, text.AS_GUESSED | exact) for bits in words]
        rows = [f"{{ {', '.join(values[at : at + 4])}}}" for at in range(0, len(values), 4)]
        separator = f",{row_break}" + " " * (30 if row_break == "\n" else 0)
        return f"dcl_immediateConstantBuffer {{ {separator.join(rows)} }}"
    if kind == _SHADER_MESSAGE and len(words) >= 5:
        return _message(words, program)
    return f"// custom data of class {kind}, {len(words)} words"


def _message(words: list[int], program: Program) -> str:
    """Formats HLSL's printf or errorf. Only this checks their operands, as nothing runs them."""
    identifier, _, length, count, operand_words = words[:5]
    payload = struct.pack(f"<{len(words) - 5}I", *words[5:])
    message = payload[4 * operand_words :][:length].decode("latin-1")
    printable = "\\b".join([part.encode("unicode_escape").decode() for part in message.split("\b")])
    parts = [f'"{printable}"']
    reader = OperandReader(payload, index_shapes(program.stage, program.has_ranges(), False))
    reader.end = min(4 * operand_words, len(payload))
    try:
        for _ in range(count):
            operand = reader.operand(OperandRule(READABLE, False, True), 0)
            parts.append(format_operand(operand, text.AS_GUESSED, program.has_ranges()))
    except Error:
        parts.append("<corrupt>")
    return f"{'errorf' if identifier == _ERROR_MESSAGE else 'printf'} {', '.join(parts)}"
