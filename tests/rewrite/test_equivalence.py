"""Random control flow takes the same path before and after it is rewritten."""

import random
from collections import defaultdict

import pytest

from dxbc2wgsl.dxbc import instructions as dxbc
from tests.support.rewriting import prepare, run

ROUTINES = 3
STEPS = 60  # of a run; loops need not end
ARITHMETIC = {
    "mov": lambda a: a,
    "ieq": lambda a, b: a == b,
    "ine": lambda a, b: a != b,
    "uge": lambda a, b: a >= b,
    "movc": lambda test, a, b: a if test else b,
}


def statements(generator, routine, depth, jumps):
    """`ineg` marks a step: the interpreter notes its offset, and puts a new number in r0.x."""
    lines = []
    for _ in range(generator.randrange(4)):
        test = generator.choice(["_z r0.x", "_nz r0.x"])
        kinds = ["step", "step", "sync", "jump"] + ["call"] * (routine < ROUTINES)
        kind = generator.choice(kinds + ["if", "loop", "switch"] * (depth < 4))

        def inner(*more):
            return statements(generator, routine, depth + 1, jumps + list(more))

        if kind == "step":
            lines += ["ineg r0.x, r0.x"]
        elif kind == "sync":
            lines += ["sync_g_t"]
        elif kind == "jump":
            lines += [
                "ineg r0.x, r0.x",
                generator.choice(jumps) + generator.choice(["", "c" + test]),
            ]
        elif kind == "call":
            label = f"l{generator.randint(routine + 1, ROUTINES)}"
            lines += [generator.choice([f"call {label}", f"callc{test}, {label}"])]
        elif kind == "if":
            lines += ["if" + test, *inner(), "else", *inner(), "endif"]
        elif kind == "loop":
            lines += [
                "loop",
                "ineg r0.x, r0.x",
                *inner("break", "continue"),
                "breakc" + test,
                "endloop",
            ]
        else:
            lines += ["switch r0.x"]
            for label in generator.sample(["default", "case l(0)", "case l(1)", "case l(2)"], 3):
                lines += [label, *inner("break"), *generator.choice([[], ["break"]])]
            lines += ["endswitch"]
    return lines


def structure(code):
    """For each instruction, the constructs around it; for each opener, its labels and its end."""
    around, parts, stack = [], defaultdict(list), []
    for at, instruction in enumerate(code):
        name = instruction.opcode.name
        around.append(list(stack))
        if name in ("if", "loop", "switch"):
            stack.append(at)
        elif name in ("else", "case", "default") or name.startswith("end"):
            parts[stack.pop() if name.startswith("end") else stack[-1]].append(at)
    return around, parts


def path(code, seed):
    generator = random.Random(seed)
    around, parts = structure(code)
    names = [instruction.opcode.name for instruction in code]
    labels = {
        code[at].operands[0].indices[0]: at for at in range(len(code)) if names[at] == "label"
    }
    temps, calls, steps, at = defaultdict(int), [], [], 0

    def read(operand):
        return operand.values[0] if operand.values else temps[operand.indices[0]]

    def innermost(*kinds):
        return next(opener for opener in reversed(around[at]) if names[opener] in kinds)

    while len(steps) < STEPS:
        name, operands = names[at], code[at].operands
        if name in ("if", "breakc", "continuec", "retc", "callc"):
            if bool(read(operands[0])) == bool(code[at].token & dxbc.TEST_NONZERO):
                name = name.removesuffix("c")
            else:
                at, name = parts[at][0] if name == "if" else at, "nop"
        if name in ("ineg", "sync"):
            steps.append(code[at].offset)
            temps[0] = generator.choice([0, 0, 1, 2, 3])
        elif name in ARITHMETIC:
            temps[operands[0].indices[0]] = ARITHMETIC[name](*map(read, operands[1:]))
        elif name == "else":
            at = parts[innermost("if")][-1]
        elif name == "switch":
            cases = {read(code[to].operands[0]): to for to in parts[at] if names[to] == "case"}
            otherwise = next(to for to in parts[at] if names[to] != "case")
            at = cases.get(read(operands[0]), otherwise)
        elif name == "break":
            at = parts[innermost("loop", "switch")][-1]
        elif name in ("continue", "endloop"):
            at = innermost("loop")
        elif name == "call":
            calls.append(at)
            at = labels[operands[-1].indices[0]]
        elif name == "ret":
            if not calls:
                break
            at = calls.pop()
        at += 1
    return steps


@pytest.mark.parametrize("batch", range(4))
def test_rewritten_code_takes_the_same_steps(batch):
    generator = random.Random(batch)
    steps = 0
    for _ in range(40):
        lines = ["call l1"]
        for routine in range(ROUTINES + 1):
            lines += [f"label l{routine}"] * (routine > 0)
            lines += ["ineg r0.x, r0.x", *statements(generator, routine, 0, ["ret"]), "ret"]
        program = prepare(";".join(lines), model="cs_5_0")
        code, result = program.code, run(program)[0].code
        names = [instruction.opcode.name for instruction in result]
        assert not {"label", "call", "callc"} & set(names)
        before_labels = {
            names[at - 1] for at, name in enumerate(names) if name in ("case", "default")
        }
        assert before_labels <= {"switch", "case", "default", "break", "continue", "ret"}
        for seed in range(8):
            expected = path(code, seed)
            assert path(result, seed) == expected, lines
            steps += len(expected)
    assert steps > 1000
