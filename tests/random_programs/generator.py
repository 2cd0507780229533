"""Seeded programs with nested loops, switches, subroutines, early exits and barriers."""

from contextlib import contextmanager

import numpy as np

from tests.random_programs.instructions import COUNTER, FLOAT, REGISTERS, UNIFORM, Instructions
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
dcl_constantbuffer CB0[4], immediateIndexed
dcl_resource_structured t0, 64
dcl_uav_structured u0, 48
dcl_uav_raw u1
dcl_input vThreadID.x
dcl_input vThreadGroupID.x
dcl_temps 8
dcl_indexableTemp x0[4], 4
dcl_tgsm_structured g0, 4, {GROUP_SIZE}
dcl_thread_group {GROUP_SIZE}, 1, 1
"""


class Generator(Instructions):
    def __init__(self, seed, for_hlsl):
        super().__init__(seed, for_hlsl)
        self.uniform_flow = seed % 4 == 3  # only such programs have barriers
        self.facts = {(4, "w"): FLOAT, (5, "x"): UNIFORM, (5, "z"): UNIFORM}
        self.jumps = {"ret": self.uniform_flow}  # jump -> whether all threads must take it together
        self.depth = 0
        self.budget = self.random.randint(15, 40 if for_hlsl else 50)
        self.routines = []
        self.in_routine = False

    @contextmanager
    def region(self, uniform, **jumps):
        """Only pinned facts hold inside and after it, whichever way control goes."""
        outer = self.pinned, self.jumps, self.uniform_flow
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
        self.pinned, self.jumps, self.uniform_flow = outer

    def forget(self):
        self.facts = {lane: fact for lane, fact in self.pinned.items() if fact != COUNTER}

    def block(self):
        self.forget()
        for _ in range(self.random.randint(1, 5)):
            self.statement()

    def statement(self):
        self.budget -= 1
        if self.budget > 0 and self.depth < MAX_DEPTH and self.chance(0.3):
            self.random.choice([self.branch, self.loop] * 3 + [self.switch] * 2 + [self.call])()
        elif self.depth and self.chance(0.15):
            self.conditional_jump()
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
        self.emit(name + "c" * bool(test) + test, *condition)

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
            self.pinned[lane] = COUNTER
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
    return {"b0": mixed(4, 4), "t0": mixed(threads, 4, 4), "u0": untouched, "u1": mixed(threads, 4)}
