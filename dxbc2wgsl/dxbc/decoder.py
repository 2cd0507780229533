"""The token stream (SHDR or SHEX) of any stage, shader model 4.0 to 5.1.

Every instruction that comes out has the operands of its row, each of a kind that fits its place
and the stage, with the right count of indices. Whether registers were declared, and whether
control flow balances, is for the lifter to check.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.diagnostics import MalformedError, UnsupportedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container import row_formats
from dxbc2wgsl.dxbc.container.chunks import Chunk
from dxbc2wgsl.dxbc.container.field_names import MODEL, STAGE, WORDS
from dxbc2wgsl.dxbc.container.identification import library
from dxbc2wgsl.dxbc.container.rows import Row, word
from dxbc2wgsl.dxbc.declarations import declare
from dxbc2wgsl.dxbc.grammar import FORMS, Form, index_shapes
from dxbc2wgsl.dxbc.instructions import COMPUTE, Instruction
from dxbc2wgsl.dxbc.operands import NO_WORDS, OperandReader
from dxbc2wgsl.dxbc.program import Program

_CUSTOM_DATA: Final = 53
_INTERFACE_CALL: Final = 120
_FUNCTION_BODY: Final = 144
_INTERFACE: Final = 146
_LIBRARY: Final = 0xFFF0


def decode(chunk: Chunk) -> Program:
    blob = chunk.blob
    header = chunk.header(row_formats.PROGRAM_HEADER, "the program's header")
    program = _new_program(header)
    program.code_start = chunk.start
    size, start = 4 * header.number(WORDS), chunk.start + row_formats.PROGRAM_HEADER.size
    if size < row_formats.PROGRAM_HEADER.size:
        message = "the program is shorter than its own header"
        raise MalformedError("bad-chunk", message, header.place(WORDS))
    end = chunk.span(0, size, "the program", header.place(WORDS)) + size
    if size > 4 * limits.INSTRUCTIONS:
        _check_count(blob, start, end)

    ranged = program.has_ranges()
    declaring = OperandReader(blob, index_shapes(program.stage, ranged, True))
    executing = OperandReader(blob, index_shapes(program.stage, ranged, False))
    at = start
    listed: i64 = 0  # how much of the code is in `program.instructions` so far
    while at < end:
        token = word(blob, at)
        form = FORMS[token & 2047]
        if form is None:
            raise MalformedError("bad-instruction", f"there is no opcode {token & 2047}", at)
        reader = declaring if form.is_declaration else executing
        reader.at, reader.end = at + 4, at + 4 * (token >> 24 & 127)
        if form.is_declaration or not at < reader.end <= end:  # only those have a length word
            reader.end = _instruction_end(blob, token, at, end)
        try:
            instruction = _instruction(reader, form, token, at)
        except MalformedError as error:
            raise MalformedError(
                error.code, f"{form.opcode.name}: {error.message}", error.offset
            ) from None
        if form.is_declaration:
            if listed < len(program.code):
                program.instructions += program.code[listed:]
                listed = len(program.code)
            declare(program, instruction)
        else:
            program.code.append(instruction)
        at = reader.end
    program.instructions += program.code[listed:] if listed else program.code
    return program


def _new_program(header: Row) -> Program:
    stage, model, offset = header.number(STAGE), header.number(MODEL), header.start
    major, minor = model >> 4 & 15, model & 15
    if stage == _LIBRARY:
        raise library(offset)
    if stage > COMPUTE:
        raise MalformedError("bad-chunk", f"there is no shader stage {stage}", offset)
    if major < 4 or major > 5 or minor > 1:
        raise UnsupportedError(
            "unknown-shader-model",
            f"the program claims shader model {major}.{minor}; compile it for 4.0 to 5.1",
            offset,
        )
    return Program(stage, major, minor)


def _has_length_word(token: i64) -> bool:
    """Whether the instruction may be too long for the seven bits in its token."""
    number = token & 2047
    return number == _CUSTOM_DATA or (token >> 31 != 0 and _FUNCTION_BODY <= number <= _INTERFACE)


def _instruction_end(blob: bytes, token: i64, at: i64, end: i64) -> i64:
    length = token >> 24 & 127
    shortest: i64 = 1
    if _has_length_word(token):
        length = word(blob, at + 4) if at + 4 < end else 2
        shortest = 2
    if length < shortest:
        raise MalformedError("bad-instruction", f"an instruction cannot be {length} words long", at)
    if at + 4 * length > end:
        raise MalformedError("bad-instruction", "an instruction runs past the program's end", at)
    return at + 4 * length


def _check_count(blob: bytes, at: i64, end: i64) -> None:
    """Refuses a program that is too long before any memory is spent on it."""
    for _ in range(limits.INSTRUCTIONS):
        at = _instruction_end(blob, word(blob, at), at, end)
        if at == end:
            return
    raise limits.exceeded("instructions", limits.INSTRUCTIONS, at)


def _instruction(reader: OperandReader, form: Form, token: i64, offset: i64) -> Instruction:
    instruction = Instruction(form.opcode, token, NO_WORDS, NO_WORDS, offset)
    if token >> 31 or form.has_leading_word:
        _read_leading_words(reader, instruction)
    for rule in form.rules:
        instruction.add(reader.operand(rule, 0))
    if reader.at < reader.end:
        _read_rest(reader, form, instruction)
    return instruction


def _read_leading_words(reader: OperandReader, instruction: Instruction) -> None:
    if _has_length_word(instruction.token):
        reader.take()
    elif instruction.token >> 31:
        instruction.extensions = extensions = [int(reader.take())]
        while extensions[-1] >> 31:
            extensions.append(reader.take())
    if instruction.token & 2047 == _INTERFACE_CALL:
        instruction.words = [reader.take()]


def _read_rest(reader: OperandReader, form: Form, instruction: Instruction) -> None:
    if form.is_declaration:
        if reader.end - reader.at > 16 * limits.IMMEDIATE_CONSTANT_ROWS:
            raise limits.exceeded(
                "words in a declaration", 4 * limits.IMMEDIATE_CONSTANT_ROWS, instruction.offset
            )
        instruction.words = [reader.take() for _ in range((reader.end - reader.at) >> 2)]
    elif form.has_spare_word:
        reader.take()
    while reader.at < reader.end:
        if reader.take() != 0:  # Direct3D steps over padding
            raise MalformedError("bad-instruction", "it has too many operands", reader.at - 4)
