"""Merges a hull shader's phases, and makes a geometry shader return once its output is full."""

from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.primitives import PHASES
from dxbc2wgsl.dxbc.program import Program, ResourceDeclaration
from dxbc2wgsl.dxbc.synthesis import copy_of_constant, make, stage_test
from dxbc2wgsl.ir.primitives import Primitives
from dxbc2wgsl.options import Options
from dxbc2wgsl.rewrite.draft import Draft
from dxbc2wgsl.rewrite.start import rewrite
from dxbc2wgsl.rewrite.survey import survey


def rewrite_stage(
    program: Program, primitives: Primitives, options: Options, diagnostics: Diagnostics
) -> Program:
    """Rewrites a stage that runs in compute, including the rewrites that any shader may need."""
    is_hull = program.stage == dxbc.HULL
    code = _merge_phases(program, primitives, diagnostics) if is_hull else program.code
    result = rewrite(Draft(program, options, diagnostics).finish(code), options, diagnostics)
    if is_hull:
        # Each phase has its own ranges, and stores only what it declares.
        result.index_ranges = result.index_ranges[:0]
        result.declarations = _merge_arrays(result.declarations)
    elif program.stage == dxbc.GEOMETRY:
        result.code = _end_when_full(result.code)
    return result


def _merge_phases(
    program: Program, primitives: Primitives, diagnostics: Diagnostics
) -> list[Instruction]:
    """Each phase becomes a branch, which is taken when the routine is called for that phase."""
    bodies: dict[Instruction, list[Instruction]] = {}
    subroutines: list[Instruction] = []
    current = None
    for instruction in program.code:
        name = instruction.opcode.name
        if name in PHASES:
            current = bodies[instruction] = []
        elif name == "label":
            current = subroutines
        if current is None and name != "hs_decls":
            raise diagnostics.malformed("unbalanced-flow", "it is in no phase", instruction.offset)
        if current is not None and name not in PHASES:
            current.append(instruction)
    numbers = {phase.offset: number for number, phase in enumerate(primitives.phases)}
    code = []
    for start, body in bodies.items():
        survey(body, diagnostics)
        number = numbers[start.offset]
        code.append(make("if", [stage_test(number)], start))
        if number:  # phases share registers, so each starts from what the others have written
            outputs = sorted(primitives.phases[number].outputs)
            code += [copy_of_constant(register, start) for register in outputs]
        code += [*body, make("ret", [], start), make("endif", [], start)]
    return [*code, make("ret", [], program.instructions[0]), *subroutines]


def _merge_arrays(declarations: list[ResourceDeclaration]) -> list[ResourceDeclaration]:
    """Keeps one indexable temp of each number, large enough for every phase that declares it."""
    arrays: dict[int, ResourceDeclaration] = {}
    for each in declarations:
        if each.kind == dxbc.INDEXABLE_TEMP:
            first = arrays.setdefault(each.number, each)
            first.length = max(first.length, each.length)
            first.stride = max(first.stride, each.stride)
    return [*(each for each in declarations if each.kind != dxbc.INDEXABLE_TEMP), *arrays.values()]


def _end_when_full(code: list[Instruction]) -> list[Instruction]:
    """Adds a return after each emit, taken once the vertices that `dcl_maxout` allows are out."""
    result = []
    for instruction in code:
        result.append(instruction)
        if instruction.opcode.name.startswith("emit"):
            result.append(make("retc", [stage_test(0)], instruction))
    return result
