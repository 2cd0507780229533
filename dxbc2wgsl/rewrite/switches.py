"""Splits a switch with more labels than WGSL promises: the rest go to a switch in its default."""

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.synthesis import make
from dxbc2wgsl.rewrite.survey import MOST_CASES

Case = tuple[list[Instruction], list[Instruction]]  # its labels and its body


def split_switches(code: list[Instruction]) -> list[Instruction]:
    """Splits the large switches. It moves cases apart, so fallthrough must be removed first."""
    result: list[Instruction] = []
    # For each open switch: its instruction, its cases, and the code around it.
    switches: list[tuple[Instruction, list[Case], list[Instruction]]] = []
    for position, instruction in enumerate(code):
        name = instruction.opcode.name
        if name == "switch":
            switches.append((instruction, [], result))
        elif name in ("case", "default"):
            if code[position - 1].opcode.name not in ("case", "default"):
                result = []
                switches[-1][1].append(([], result))
            switches[-1][1][-1][0].append(instruction)
        elif name == "endswitch":
            opener, cases, result = switches.pop()
            result += _nested(opener, cases, instruction)
        else:
            result.append(instruction)
    return result


def _nested(opener: Instruction, cases: list[Case], closer: Instruction) -> list[Instruction]:
    code, depth, count = [opener], 0, 0
    total = sum(len(labels) for labels, _ in cases)
    if total > limits.SWITCH_CASES:
        raise limits.exceeded("cases in a switch", limits.SWITCH_CASES, opener.offset)
    if total > MOST_CASES:
        default = [make("default", [], opener)]
        last = [(default, body) for labels, body in cases if _has_default(labels)]
        cases = [
            (labels[start : start + MOST_CASES], [*body, make("break", [], closer)])
            for labels, body in cases
            if not _has_default(labels)
            for start in range(0, len(labels), MOST_CASES)
        ] + last
    for labels, body in cases:
        if count + len(labels) > MOST_CASES:
            code += [make("default", [], opener), opener]
            depth, count = depth + 1, 0
        code += labels + body
        count += len(labels)
    return [*code, *[closer, make("break", [], closer)] * depth, closer]


def _has_default(labels: list[Instruction]) -> bool:
    return any(not label.operands for label in labels)
