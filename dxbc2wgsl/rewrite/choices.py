"""Runs an instruction on the operands that an index selects. An index with no case gives zero."""

from typing import Final

from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.synthesis import (
    ALL_ONES,
    destination,
    literal,
    make,
    scalar,
    vector,
    with_opcode,
    with_operands,
)
from dxbc2wgsl.rewrite.draft import Draft

_IMPLICIT: Final = frozenset(
    ["sample", "sample_b", "sample_c", "lod", "sample_cl_s", "sample_b_cl_s", "sample_c_cl_s"]
)


class Choice:
    """An instruction's operands, for each value of a selector."""

    def __init__(self, selector: Operand, cases: dict[int, list[Operand]]) -> None:
        self.selector = selector
        self.cases = cases


def write_switch(code: list[Instruction], instruction: Instruction, choice: Choice) -> None:
    code.append(make("switch", [choice.selector], instruction))
    for value, operands in choice.cases.items():
        code.append(make("case", [literal(value)], instruction))
        code.append(with_operands(instruction, operands))
        code.append(make("break", [], instruction))
    code.append(make("default", [], instruction))
    for position in _results(instruction):
        code.append(make("mov", [instruction.operands[position], literal(0)], instruction))
    code.append(make("break", [], instruction))
    code.append(make("endswitch", [], instruction))


def write_selects(
    code: list[Instruction], draft: Draft, instruction: Instruction, choice: Choice
) -> None:
    """Runs every case with no branch, and keeps one result. The instruction must have no effect."""
    results = _results(instruction)
    test = draft.temp("test")
    masks = [instruction.operands[position].mask for position in results]
    for at in results:
        code.append(make("mov", [destination(draft.temp("kept", at), 15), literal(0)], instruction))
    for value, operands in choice.cases.items():
        redirected = list(operands)
        for at, mask in zip(results, masks, strict=True):
            redirected[at] = destination(draft.temp("candidate", at), mask)
        code.append(with_operands(instruction, redirected))
        code.append(make("ieq", [destination(test), choice.selector, literal(value)], instruction))
        for at, mask in zip(results, masks, strict=True):
            kept, candidate = draft.temp("kept", at), draft.temp("candidate", at)
            sources = [scalar(test), vector(candidate), vector(kept)]
            code.append(make("movc", [destination(kept, mask), *sources], instruction))
    for at in results:
        kept = draft.temp("kept", at)
        code.append(make("mov", [instruction.operands[at], vector(kept)], instruction))


def combine(
    code: list[Instruction],
    draft: Draft,
    instruction: Instruction,
    texture: Choice,
    sampler: Choice,
    sampler_position: int,
) -> Choice:
    """One choice for a texture and a sampler, so that they need only one switch."""
    cases: dict[int, list[Operand]] = {}
    if is_same_register(texture.selector, sampler.selector):
        selector = texture.selector
        pairs = [(value, value, value) for value in texture.cases if value in sampler.cases]
    else:
        row, rows = _clamp(code, draft.temp("row"), instruction, texture)
        column, columns = _clamp(code, draft.temp("column"), instruction, sampler)
        width = max(columns.values(), default=0) + 2
        sources = [scalar(row), literal(width), scalar(column)]
        code.append(make("imad", [destination(row), *sources], instruction))
        selector = scalar(row)
        pairs = [(rows[t] * width + columns[s], t, s) for t in rows for s in columns]
    for value, of_texture, of_sampler in pairs:
        cases[value] = list(texture.cases[of_texture])
        cases[value][sampler_position] = sampler.cases[of_sampler][sampler_position]
    return Choice(selector, cases)


def is_same_register(first: Operand, second: Operand) -> bool:
    return (
        first.kind == second.kind
        and first.indices == second.indices
        and first.swizzle[0] == second.swizzle[0]
        and first.relative is None
        and second.relative is None
    )


def _clamp(
    code: list[Instruction], temp: int, origin: Instruction, choice: Choice
) -> tuple[int, dict[int, int]]:
    """Counts the cases from 0, and sends every value beyond them to the next number."""
    first = next(iter(choice.cases), 0)
    numbers = {value: value - first & ALL_ONES for value in choice.cases}
    beyond = max(numbers.values(), default=0) + 1
    code.append(make("iadd", [destination(temp), choice.selector, literal(-first)], origin))
    code.append(make("umin", [destination(temp), scalar(temp), literal(beyond)], origin))
    return temp, numbers


def _results(instruction: Instruction) -> list[int]:
    """The positions of the instruction's operands that are destinations."""
    return [
        position
        for position, letter in enumerate(instruction.opcode.destinations)
        if letter != "r" and instruction.operands[position].kind != dxbc.NULL
    ]


def needs_whole_quad(instruction: Instruction) -> bool:
    """Whether it takes derivatives with a `nonuniform` index. Unmarked indices must be uniform."""
    return instruction.opcode.name in _IMPLICIT and any(
        operand.is_nonuniform() for operand in instruction.operands
    )


def with_explicit_gradients(
    code: list[Instruction], draft: Draft, instruction: Instruction
) -> Instruction:
    """Takes the derivatives now and gives a `sample_d`, where the instruction has such a form."""
    if instruction.opcode.name not in ("sample", "sample_b"):
        return instruction
    operands = instruction.operands[:4]
    for name in ("deriv_rtx", "deriv_rty"):
        gradient = draft.temp(name)
        code.append(make(name, [destination(gradient, 7), operands[1]], instruction))
        if instruction.opcode.name == "sample_b":  # each level of bias doubles the footprint
            scale = draft.temp("scale")
            code.append(make("exp", [destination(scale), instruction.operands[4]], instruction))
            sources = [vector(gradient), scalar(scale)]
            code.append(make("mul", [destination(gradient, 7), *sources], instruction))
        operands.append(vector(gradient))
    return with_opcode(instruction, "sample_d", operands)
