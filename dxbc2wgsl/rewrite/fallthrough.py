"""Joins cases that run on into one another, which WGSL forbids, without copying their code.

A chain of such cases becomes one case with all of their labels. It works out which body the
selector would have entered, and an `if` around each body but the last skips those before it.
"""

from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.synthesis import destination, literal, make, scalar
from dxbc2wgsl.rewrite.draft import Draft
from dxbc2wgsl.rewrite.survey import falls_through


class _Chain:
    def __init__(self, selector: Operand, level: int) -> None:
        self.selector = selector
        self.level = level  # how many other switches are around its switch
        self.bodies: list[list[int]] = [[]]  # for each case body, the positions of its labels


def remove_fallthrough(draft: Draft, code: list[Instruction]) -> list[Instruction]:
    replacements: dict[int, list[Instruction]] = {}
    for chain in _chains(code):
        if len(chain.bodies) > 1:
            _join(draft, code, chain, replacements)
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
    previous = "switch"
    for position, instruction in enumerate(code):
        name = instruction.opcode.name
        if name == "switch":
            current.append(_Chain(instruction.operands[0], len(current)))
        elif name == "endswitch":
            chains.append(current.pop())
        elif name in ("case", "default"):
            chain = current[-1]
            if falls_through(previous):
                chain.bodies.append([])
            elif previous in ("break", "continue", "ret"):
                chains.append(chain)
                current[-1] = _Chain(chain.selector, chain.level)
            current[-1].bodies[-1].append(position)
        previous = name
    return chains


def _join(
    draft: Draft, code: list[Instruction], chain: _Chain, replacements: dict[int, list[Instruction]]
) -> None:
    entry, test = draft.temp("entry", chain.level), draft.temp("test")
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
