"""Ways to break the translator, each with the tests that should notice."""

from typing import NamedTuple


class Mutant(NamedTuple):
    name: str
    file: str  # in dxbc2wgsl/
    original: str  # must occur exactly once
    broken: str
    tests: str  # in tests/
    selection: str  # for pytest's -k


MUTANTS = [
    Mutant(
        "drop the guard on buffer stores",
        "wgsl/memory.py",
        "if guard and not _uses_spare(access):",
        "if False:",
        "execution/test_buffers.py",
        "chromium and stores",
    ),
    Mutant(
        "let a guard admit one element too many",
        "wgsl/memory.py",
        'f"{element} < {_length(access.memory)}"',
        'f"{element} <= {_length(access.memory)}"',
        "execution/test_buffers.py",
        "chromium and loads",
    ),
    Mutant(
        "drop the guard on atomics",
        "wgsl/memory.py",
        'return [f"if !({guard}) {{ return 0u; }}", *body]',
        "return body",
        "execution/test_atomics.py",
        "chromium and out_of_range",
    ),
    Mutant(
        "prove a guard idle when the index may equal the length",
        "passes/ranges.py",
        "self._bound(value.sources[0][0]) < memory.length",
        "self._bound(value.sources[0][0]) <= memory.length > 0",
        "execution/test_buffers.py",
        "wgpu and looks_bounded",
    ),
    Mutant(
        "swap the width and offset of a constant bit field",
        "lift/idioms.py",
        "[[builder.constant(width)], [builder.constant(offset)]]",
        "[[builder.constant(offset)], [builder.constant(width)]]",
        "execution/test_arithmetic.py",
        "wgpu and bfe and default",
    ),
    Mutant(
        "swap the operands of compare-exchange",
        "wgsl/atomics.py",
        "{pointer}, expected, value)",
        "{pointer}, value, expected)",
        "execution/test_atomics.py",
        "wgpu and g0 and raw",
    ),
    Mutant(
        "swap the arms of a conditional move",
        "lift/simplify.py",
        "sources = [if_false, if_true, test]",
        "sources = [if_true, if_false, test]",
        "random_programs",
        "wgpu",
    ),
    Mutant(
        "serialise a parallel copy",
        "wgsl/copies.py",
        "if not assigned.isdisjoint(read):",
        "if False:",
        "execution/test_control_flow.py",
        "wgpu and parallel_copy",
    ),
    Mutant(
        "inline a load past a store",
        "passes/schedule.py",
        "(value.epoch < 0 or value.epoch == writes)",
        "True",
        "execution/test_buffers.py",
        "wgpu and not_moved",
    ),
    Mutant(
        "keep uniform and per-thread lanes in one variable",
        "passes/schedule.py",
        "first.varies == second.varies",
        "True",
        "execution/test_barriers.py",
        "chromium and uniform_counter",
    ),
    Mutant(
        "trust groupshared memory to be uniform",
        "passes/uniformity.py",
        '("u", "g", "x")',
        '("u", "x")',
        "execution/test_barriers.py",
        "chromium and early_return",
    ),
    Mutant(
        "leave out a barrier",
        "wgsl/statements.py",
        'self.lines.add("workgroupBarrier();")',
        "pass",
        "execution/test_barriers.py",
        "wgpu and prefix_sum",
    ),
    Mutant(
        "let WGSL evaluate constant expressions",
        "lift/simplify.py",
        "if op.template.is_constant_evaluated:",
        "if False:",
        "execution/test_arithmetic.py",
        "wgpu and sqrt",
    ),
    Mutant(
        "give WGSL's quotient for a division by zero",
        "wgsl/helpers/integer.wgsl",
        "select(a / b, vecNu(0xffffffffu), b == vecNu(0u))",
        "a / b",
        "execution/test_arithmetic.py",
        "wgpu and udiv",
    ),
    Mutant(
        "compare signed integers as unsigned",
        "dxbc/opcodes.py",
        '"ilt", "b:ii"',
        '"ilt", "b:uu"',
        "execution/test_arithmetic.py",
        "wgpu and ilt",
    ),
    Mutant(
        "skip the flush of a result in exact mode",
        "lift/exact.py",
        "flush(builder, result) if op.result == F32 else result",
        "result",
        "execution/test_arithmetic.py",
        "wgpu and exact and (mul or add)",
    ),
    Mutant(
        "give the old count from consume",
        "wgsl/memory.py",
        'old + " - 1u"',
        "old",
        "execution/test_buffers.py",
        "wgpu and consume",
    ),
    Mutant(
        "hand on WGSL's 1/w as the position's w",
        "lift/stage_inputs.py",
        "builder.emit(_RECIPROCAL, [[given[3]]], 1)[0]",
        "given[3]",
        "execution/stages/test_varyings.py",
        "wgpu and position_w",
    ),
    Mutant(
        "hold any bits in an f32 if one source is a float",
        "passes/infer.py",
        "is_all_floats = not offered & ~(F32 | _NO_MASK)",
        "is_all_floats = bool(offered & F32)",
        "passes/test_infer.py",
        "merge",
    ),
]
