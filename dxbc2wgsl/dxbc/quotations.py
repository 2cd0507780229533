"""The text of some of a blob's instructions, for a source map."""

from typing import Final

from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.reader import read_program

# By an instruction's bytes. Variants of one shader have most of their instructions in common.
_texts: Final[dict[tuple[bytes, int, bool], str]] = {}
_MOST_TEXTS: Final = 1 << 15
_LONGEST_INSTRUCTION: Final = 512


def texts_at(blob: bytes, offsets: set[int]) -> dict[int, str]:
    program = read_program(blob)
    ends = [*(each.offset for each in program.instructions[1:]), len(blob)]
    has_ranges = program.has_ranges()
    found = {}
    for each, end in zip(program.instructions, ends, strict=True):
        if each.offset in offsets:
            key = blob[each.offset : end], program.stage, has_ranges
            found[each.offset] = text = _texts.get(key) or format_instruction(each, program)
            if len(_texts) == _MOST_TEXTS:
                _texts.clear()
            if end - each.offset <= _LONGEST_INSTRUCTION:
                _texts[key] = text
    return found
