"""Splits a long else-if chain into short ones, since DXBC nests each link inside the last.

An `if` that is the last thing in its branch can as well run after the whole chain, under a flag
that the branch raises.
"""

from typing import Final

from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.synthesis import ALL_ONES, destination, literal, make, scalar
from dxbc2wgsl.rewrite.draft import Draft
from dxbc2wgsl.rewrite.survey import DEEP

_LONGEST: Final = 16


class _Link:
    """An open construct, as a link of an else-if chain."""

    def __init__(self, code: list[Instruction], place: int, moved: list[list[Instruction]]) -> None:
        self.code = code  # where its instructions go
        self.place = place  # in its chain, from 0
        self.moved = moved  # the parts of its chain that are to follow the first link's `endif`


def split_chains(draft: Draft, code: list[Instruction]) -> list[Instruction]:
    tails, depth = _find_tails(code)
    if depth <= DEEP:
        return code
    links = [_Link([], 0, [])]
    for position, instruction in enumerate(code):
        link = links[-1]
        if position in tails and link.place == _LONGEST:
            flag = draft.temp("chain", position)
            link.code.append(make("mov", [destination(flag), literal(ALL_ONES)], instruction))
            lowered = make("mov", [destination(flag), literal(0)], instruction)
            link.moved.append([make("if", [scalar(flag)], instruction), lowered])
            links.append(_Link(link.moved[-1], 1, link.moved))
        elif position in tails:
            links.append(_Link(link.code, link.place + 1, link.moved))
        elif instruction.opcode.opens:
            links.append(_Link(link.code, 0, []))
        links[-1].code.append(instruction)
        if instruction.opcode.closes and links.pop().place == 0:
            for part in link.moved:
                link.code += [*part, instruction]
    return links[0].code


def _find_tails(code: list[Instruction]) -> tuple[set[int], int]:
    """The position of each `if` that ends a branch of another, and the deepest nesting."""
    tails: set[int] = set()
    openers: list[int] = []
    depth = 0
    for position, instruction in enumerate(code):
        name = instruction.opcode.name
        if instruction.opcode.opens:
            openers.append(position)
            depth = max(depth, len(openers))
        elif instruction.opcode.closes:
            start = openers.pop()
            if openers and name == "endif" and code[position + 1].opcode.name in ("else", "endif"):
                tails.add(start)
    return tails, depth
