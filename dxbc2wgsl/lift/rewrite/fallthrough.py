"""Joins cases that run on into one another, which WGSL forbids, without copying their code.

A chain of such cases becomes one case with all of their labels. It works out which body the
selector would have entered, and an `if` around each body but the last skips those before it.
"""

from dxbc2wgsl.dxbc.program import Instruction, Operand
from dxbc2wgsl.lift.rewrite import numbers as op
from dxbc2wgsl.lift.rewrite.scratch import Scratch
from dxbc2wgsl.lift.rewrite.synthesis import destination, literal, make, scalar


class _Chain:
    def __init__(self, selector: Operand, level: int) -> None:
        self.selector = selector
        self.level = level  # switches around its own
        self.bodies: list[list[int]] = [[]]  # the positions of each one's labels


def remove_fallthrough(scratch: Scratch, code: list[Instruction]) -> list[Instruction]:
    replacements: dict[int, list[Instruction]] = {}
    for chain in _chains(code):
        if len(chain.bodies) > 1:
            _join(scratch, code, chain, replacements)
    result: list[Instruction] = []
    for position, instruction in enumerate(code):
        replacement = replacements.get(position)
        if replacement is None:
            result.append(instruction)
        else:
            result += replacement
    return result


def _chains(code: list[Instruction]) -> list[_Chain]:
    chains: list[_Chain] = []
    current: list[_Chain] = []  # one for each open switch
    previous = op.SWITCH
    for position, instruction in enumerate(code):
        number = instruction.opcode.number
        if number == op.SWITCH:
            current.append(_Chain(instruction.operands[0], len(current)))
        elif number == op.ENDSWITCH:
            chains.append(current.pop())
        elif number in (op.CASE, op.DEFAULT):
            chain = current[-1]
            if op.falls_through(previous):
                chain.bodies.append([])
            elif previous in (op.BREAK, op.CONTINUE, op.RET):
                chains.append(chain)
                current[-1] = _Chain(chain.selector, chain.level)
            current[-1].bodies[-1].append(position)
        previous = number
    return chains


def _join(
    scratch: Scratch,
    code: list[Instruction],
    chain: _Chain,
    replacements: dict[int, list[Instruction]],
) -> None:
    entry, test = scratch.temp("entry", chain.level), scratch.temp("test")
    labels = [(body, code[at]) for body, places in enumerate(chain.bodies) for at in places]
    head = [label for _, label in labels]
    last = len(chain.bodies) - 1
    otherwise = next((body for body, label in labels if not label.operands), last)
    head.append(make("mov", [destination(entry), literal(otherwise)], head[0]))
    for body, label in labels:
        if body != otherwise and label.operands:  # the lifter rejects a second default
            head += [
                make("ieq", [destination(test), chain.selector, label.operands[0]], label),
                make(
                    "movc", [destination(entry), scalar(test), literal(body), scalar(entry)], label
                ),
            ]

    for body, places in enumerate(chain.bodies):
        label = code[places[0]]
        start = [make("endif", [], label)] if body else head
        if body < last:
            start.append(make("uge", [destination(test), literal(body), scalar(entry)], label))
            start.append(make("if", [scalar(test)], label))
        for position in places:
            replacements[position] = start if position == places[0] else []
