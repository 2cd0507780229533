"""Seeded programs with nested loops, switches, subroutines, early exits and barriers."""

from contextlib import contextmanager

import numpy as np

from tests.random_programs.idioms import END_REGISTER, MATRIX_ROWS, Idioms
from tests.random_programs.instructions import COUNTER, FLOAT, LANES, REGISTERS, UNIFORM
from tests.support.kernels import GROUP_SIZE, UNTOUCHED, words

GROUPS = 2
MAX_DEPTH = 4
MAX_PINNED = 8
PROLOGUE = """mov r4.xyzw, l(0, 1, -1, 2.0)
mov r5.xyzw, vThreadGroupID.xxxx
mov r6.xyzw, l(0, 0, 0, 0)
imad r7.xyzw, vThreadID.xxxx, l(16, 0, 1, 1), l(0, 0, 0, 1)
and r7.zw, r7.xyzw, l(15, 15, 15, 15)
""" + "".join(f"ld_structured r{n}.xyzw, vThreadID.x, l({16 * n}), t0.xyzw\n" for n in range(4))
PROLOGUE += "".join(f"mov x0[{n}].xyzw, r{n}.wzyx\n" for n in range(4))
HEADER = f"""cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer CB0[{MATRIX_ROWS.stop}], immediateIndexed
dcl_resource_structured t0, 64
dcl_uav_structured u0, 48
dcl_uav_raw u1
dcl_input vThreadID.x
dcl_input vThreadGroupID.x
dcl_temps {END_REGISTER}
dcl_indexableTemp x0[4], 4
dcl_tgsm_structured g0, 4, {GROUP_SIZE}
dcl_thread_group {GROUP_SIZE}, 1, 1
"""
# A counter's start, its limit, the test for going on, the step's opcode and its constant amounts.
# The start and the limit are each a constant plus two random bits.
COUNTED = [
    (1, 2, "ilt {0}, {1}", "iadd", [1, 1, 2]),
    (-2, -1, "ige {1}, {0}", "iadd", [1, 2]),
    (1, 2, "ult {0}, {1}", "iadd", [1, 3]),
    (0, -1, "ilt {1}, {0}", "iadd", [-1, -2]),
    (2**31 - 3, 2**31 - 2, "ult {0}, {1}", "iadd", [1]),
    (1, 6, "ult {0}, {1}", "ishl", [1, 2]),
    (1, 9, "ilt {0}, {1}", "imul", [2, 3]),
    (5, 0, "ult {1}, {0}", "ushr", [1]),
    (-9, -4, "ilt {0}, {1}", "ishr", [1]),
    (1, 1, "lt {0}, {1}", "add", [0.75, 1.0]),
    (2, 3, "ge {0}, {1}", "add", [-1.0, -1.5]),
]
OPPOSITES = {"ilt": "ige", "ige": "ilt", "ult": "uge", "lt": "ge", "ge": "lt"}


class Generator(Idioms):
    def __init__(self, seed, for_hlsl):
        super().__init__(seed, for_hlsl)
        self.uniform_flow = seed % 4 == 3  # only such programs have barriers
        self.facts = {(4, "w"): FLOAT, (5, "x"): UNIFORM, (5, "z"): UNIFORM}
        self.jumps = {"ret": self.uniform_flow}  # jump -> whether all threads must take it together
        self.depth = 0
        self.budget = self.random.randint(15, 40 if for_hlsl else 50)
        self.routines = []
        self.in_routine = False
        self.step = None  # what the innermost loop does before each way round it
        self.rising = []  # the counters of the loops around that are small and positive

    @contextmanager
    def region(self, uniform, **jumps):
        """Only pinned facts hold inside and after it, whichever way control goes."""
        outer = self.pinned, self.jumps, self.uniform_flow, self.step, self.rising
        self.pinned = dict(self.pinned)
        for lane, fact in self.facts.items():
            if fact and len(self.pinned) < MAX_PINNED and self.chance(0.7):
                self.pinned.setdefault(lane, fact)
        self.jumps = {
            name: value for name, value in (self.jumps | jumps).items() if value is not None
        }
        self.uniform_flow = uniform
        self.depth += 1
        yield
        self.forget()
        self.depth -= 1
        self.pinned, self.jumps, self.uniform_flow, self.step, self.rising = outer

    def forget(self):
        self.facts = {lane: fact for lane, fact in self.pinned.items() if fact != COUNTER}

    def block(self):
        self.forget()
        for _ in range(self.random.randint(1, 5)):
            self.statement()

    def statement(self):
        self.budget -= 1
        if self.budget > 0 and self.depth < MAX_DEPTH and self.chance(0.3):
            kinds = [self.branch] * 3 + [self.loop, self.counted_loop, self.switch] * 2
            self.random.choice([*kinds, self.counted_loop, self.call])()
        elif self.depth and self.chance(0.15):
            self.conditional_jump()
        elif self.chance(0.15):
            self.idiom()
        else:
            self.straight()

    def condition(self, uniform):
        """`_z` or `_nz`, and a lane that is zero for about half of the threads or groups."""
        fact = UNIFORM if uniform else None
        name = self.random.choice(["and"] * 5 + ["ult", "ige"] + ["lt"] * (not uniform))
        sources = [self.source(FLOAT if name == "lt" else fact, scalar=True) for _ in range(2)]
        while sources[0].startswith("l(") and name != "lt" and self.chance(0.95):
            sources[0] = self.source(fact, scalar=True)
        if name == "and":
            sources[1] = f"l({self.random.choice([1, 2, 4])})"
        lane = self.wrote(*self.target(most=1))
        self.emit(name, lane, *sources)
        return self.random.choice(["_z", "_nz"]), lane

    def pick_uniform(self):
        return self.uniform_flow and self.chance(0.7)

    def pick_jump(self, uniform):
        allowed = [name for name, together in self.jumps.items() if uniform or not together]
        return self.random.choice([*allowed, *(name for name in allowed if name != "ret"), None])

    def store_results(self):
        for slot, register in enumerate([6, *self.random.sample(range(REGISTERS), 2)]):
            self.emit(
                "store_structured", "u0.xyzw", "vThreadID.x", f"l({16 * slot})", f"r{register}.xyzw"
            )

    def jump(self, name, test="", *condition):
        if name == "ret" and not self.in_routine:
            self.store_results()
        if name != "continue" or self.step is None:
            return self.emit(name + "c" * bool(test) + test, *condition)
        jump = [self.step] * self.random.choice([1, 1, 1, 2]) + ["continue"]
        self.lines += [f"if{test} {condition[0]}", *jump, "endif"] if test else jump

    def conditional_jump(self):
        uniform = self.pick_uniform()
        if name := self.pick_jump(uniform):
            self.jump(name, *self.condition(uniform))

    def divergent_tail(self, jump):
        """Past the last barrier, each thread may take `jump`: they meet again at its target."""
        if self.for_hlsl or not self.uniform_flow or self.chance(0.5):
            return False
        with self.region(False, **{jump: False}):
            self.block()
            self.jump(jump, *self.condition(False))
            self.block()
        return True

    def branch(self):
        uniform = self.pick_uniform()
        test, lane = self.condition(uniform)
        self.emit(f"if{test}", lane)
        with self.region(uniform):
            self.block()
            if self.chance(0.3) and (name := self.pick_jump(uniform)):
                self.jump(name)
            if self.chance(0.5):
                self.emit("else")
                self.block()
        self.emit("endif")

    def loop(self):
        """A counter runs down from at most 4, and is tested before or after the body."""
        uniform = self.pick_uniform()
        start = self.source(UNIFORM if uniform else None, scalar=True)
        lane = self.target(most=1)
        counter = self.wrote(*lane)
        tests_first = self.chance(0.7)
        self.emit("and", counter, start, "l(3)")
        self.emit("iadd", counter, counter, f"l({self.random.randint(not tests_first, 1)})")
        self.emit("loop")
        with self.region(
            uniform, **{"break": uniform, "continue": uniform if tests_first else None}
        ):
            self.pinned[lane], self.step = COUNTER, None
            if tests_first:
                self.emit("breakc_z", counter)
            self.emit("iadd", counter, counter, "l(-1)")
            self.block()
            if uniform and tests_first and self.chance(0.3):  # after the last barrier of the turn
                test, skip = self.condition(False)
                self.emit(f"continuec{test}", skip)
                self.integer()
            elif tests_first:
                self.divergent_tail("continue")
            if not tests_first:
                self.emit("breakc_z", counter)
        self.emit("endloop")

    def held(self, lanes, base, uniform, is_float=False):
        """A new lane, which joins `lanes`, that holds `base` plus two random bits."""
        bits = self.source(UNIFORM if uniform else None, scalar=True)
        register, letter = self.random.choice(self.free_lanes(lanes))
        lanes.append((register, letter))
        name = self.wrote(register, letter)
        self.emit("and", name, bits, "l(3)")
        self.emit("iadd", name, name, f"l({base})")
        if is_float:
            self.emit("itof", name, name)
        return name

    def free_lanes(self, taken):
        return [lane for lane in LANES if lane not in self.pinned and lane not in taken]

    def counted_loop(self):
        """As FXC writes a `for`: the test comes first, and the step before each way back."""
        if len(self.pinned) > MAX_PINNED + 2:
            return self.loop()
        uniform, lanes = self.pick_uniform(), []
        start, end, test, opcode, amounts = self.random.choice(COUNTED)
        is_float, rises = opcode == "add", start == 1 and opcode != "add"
        counter = self.held(lanes, start, uniform, is_float)
        limit = f"l({float(end + 2) if is_float else end + 2})"
        if self.chance(0.6):
            limit = self.held(lanes, end, uniform, is_float)
        amount = f"l({self.random.choice(amounts)})"
        if rises and opcode == "iadd" and self.chance(0.6):
            outer = self.rising and not uniform
            amount = self.random.choice(self.rising) if outer else self.held(lanes, 1, uniform)
        register, stepped = lanes[0]
        beside = [lane for lane in self.free_lanes(lanes) if lane[0] == register]
        if beside and opcode == "iadd" and self.chance(0.3):  # FXC steps two at once
            lanes.append(beside[0])
            stepped = "".join(sorted(stepped + beside[0][1], key="xyzw".index))
        target = "null, " * (opcode == "imul") + self.wrote(register, stepped)
        self.emit("loop")
        with self.region(uniform, **{"break": uniform, "continue": uniform}):
            self.pinned |= dict.fromkeys(lanes, COUNTER)
            self.step = f"{opcode} {target}, r{register}.xyzw, {amount}"
            self.rising = self.rising + [counter] * rises
            self.leave_unless(*test.format(counter, limit).split(" ", 1), uniform)
            self.block()
            self.emit("imad", "r6.xyzw", "r6.yzwx", "l(31, 33, 35, 37)", counter)
            self.lines.append(self.step)
            if self.chance(0.2):  # the next value is read too
                self.emit("mov", self.wrote(*self.target()), counter)
        self.emit("endloop")
        if self.chance(0.4):
            self.emit("xor", "r6.xyzw", "r6.yzwx", f"r{register}.xyzw")

    def leave_unless(self, comparison, operands, uniform):
        if self.chance(0.6):
            self.emit(OPPOSITES[comparison], "r7.y", operands)
            return self.emit("breakc_nz", "r7.y")
        self.emit(comparison, "r7.y", operands)
        if not uniform and self.chance(0.5):
            other = self.wrote(*self.target(most=1))
            self.emit("ine", other, self.source(scalar=True), self.source(scalar=True))
            self.emit("and", "r7.y", "r7.y", other)
        return self.emit("breakc_z", "r7.y")

    def switch(self):
        uniform = self.pick_uniform()
        selector = self.source(UNIFORM if uniform else None, scalar=True)
        lane = self.wrote(*self.target(most=1))
        self.emit("and", lane, selector, "l(7)")
        self.emit("switch", lane)
        labels = [f"case l({n})" for n in self.random.sample(range(8), self.random.randint(1, 5))]
        labels += ["default"] * self.chance(0.6)
        self.random.shuffle(labels)
        # HLSL allows neither fallthrough with code nor `continue` in a switch.
        jumps = {"break": uniform} | ({"continue": None} if self.for_hlsl else {})
        with self.region(uniform, **jumps):
            for label in labels:
                self.emit(label)
                if label == labels[-1] or self.chance(0.7):
                    self.block()
                    if self.for_hlsl or self.chance(0.7):
                        may_jump = not self.divergent_tail("break") and self.chance(0.15)
                        self.jump(may_jump and self.pick_jump(uniform) or "break")
        self.emit("endswitch")

    def call(self):
        uniform = self.pick_uniform()
        caller, was_in_routine = self.lines, self.in_routine
        test, lane = self.condition(uniform)
        label = f"l{len(self.routines)}"
        self.emit(f"callc{test}", lane, label)
        if self.chance(0.6) and uniform == self.uniform_flow:
            self.emit("call", label)
        self.lines, self.in_routine = [f"label {label}"], True
        self.routines.append(self.lines)
        with self.region(uniform, **{"ret": uniform, "break": None, "continue": None}):
            self.block()
            self.block()
            self.divergent_tail("ret")
        self.emit("ret")
        self.lines, self.in_routine = caller, was_in_routine


def generate(seed, for_hlsl=False):
    """The instructions that follow `PROLOGUE`. With `for_hlsl`, only what HLSL can say."""
    generator = Generator(seed, for_hlsl)
    while generator.budget > 0:
        generator.statement()
    generator.jump("ret")
    return "".join(
        f"{line}\n" for lines in [generator.lines, *generator.routines] for line in lines
    )


def listing(body):
    return HEADER + PROLOGUE + body


def inputs(seed):
    random, threads = np.random.default_rng(seed), GROUPS * GROUP_SIZE

    def mixed(*shape):
        shifts = random.choice([0, 0, 24, 29], shape).astype(np.uint32)
        return words(random.integers(-(2**31), 2**31, shape) >> shifts)

    untouched = np.full((threads, 3, 4), UNTOUCHED, np.uint32)
    constants = np.concatenate(
        [mixed(4, 4), words(random.integers(-4, 5, (len(MATRIX_ROWS), 4)) / 1)]
    )
    return {"b0": constants, "t0": mixed(threads, 4, 4), "u0": untouched, "u1": mixed(threads, 4)}
