"""Which DXBC instruction each line of WGSL came from."""

from dataclasses import dataclass

from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.reader import read_program


@dataclass(frozen=True, slots=True)
class SourceLocation:
    """A DXBC instruction. `offset` counts bytes from the start of the blob."""

    offset: int
    disassembly: str


def locate_lines(blob: bytes, first_line: int, offsets: list[int]) -> dict[int, SourceLocation]:
    if not any(offsets):  # a module of our own has no blob
        return {}
    program = read_program(blob)
    wanted = set(offsets)
    locations = {
        each.offset: SourceLocation(each.offset, format_instruction(each, program))
        for each in program.instructions
        if each.offset in wanted
    }
    return {
        line: locations[offset]
        for line, offset in enumerate(offsets, first_line)
        if offset in locations
    }
