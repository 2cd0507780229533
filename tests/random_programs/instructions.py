"""Random straight-line code whose results do not depend on how a GPU rounds.

Any lane may hold anything, but two facts are tracked. A FLOAT lane holds a whole number from 1 to
60, on which float arithmetic is exact. A UNIFORM lane is the same across a thread group.
"""

import random

from tests.support.arithmetic import RULES

FLOAT, UNIFORM, COUNTER = "float", "uniform", "counter"
REGISTERS = 6  # r6 is a running hash, and r7 holds addresses
LANES = [(register, letter) for register in range(REGISTERS) for letter in "xyzw"]
INTEGER_OPCODES = ["iadd", "xor", "imad"] * 4 + ["and", "or", "not", "ineg", "imin", "imax", "umin"]
INTEGER_OPCODES += ["umax", "ishl", "ishr", "ushr", "imul", "udiv", "countbits", "bfrev"]
INTEGER_OPCODES += ["mov", "movc"] * 4 + ["ieq", "ine", "ilt", "ige", "ult", "uge"]
ASSEMBLY_OPCODES = [
    "umul",
    "uaddc",
    "usubb",
    "ubfe",
    "ibfe",
    "bfi",
    "firstbit_shi",
    "swapc",
    "swapc",
]
NEGATABLE = {"iadd", "imad", "imin", "imax", "ilt", "ige"}
CONSTANTS = [0, 0, 1, 1, 2, 3, 5, 31, 255, 1000, -1, -1, -7, 0x3F800000, -(2**31), 0x7FFFFFFF]


class Instructions:
    def __init__(self, seed, for_hlsl):
        self.random = random.Random(seed)
        self.for_hlsl = for_hlsl
        self.opcodes = INTEGER_OPCODES + ASSEMBLY_OPCODES * (not for_hlsl)
        self.lines = []
        self.facts = {}  # lane -> what is true of it here
        self.pinned = {}  # lane -> what must stay true until the enclosing blocks end
        self.recent = LANES[:4]
        self.uniform_flow = False

    def chance(self, probability):
        return self.random.random() < probability

    def emit(self, name, *operands):
        self.lines.append(f"{name} {', '.join(operands)}".strip())

    def target(self, fact=None, most=4, avoid=None):
        """A register and a mask that may be given values of which `fact` holds."""
        free = [lane for lane in LANES if self.pinned.get(lane, fact) == fact and lane[0] != avoid]
        kept = [lane for lane in free if lane in self.pinned]
        first = self.random.choice(kept if kept and self.chance(0.6) else free)
        others = [lane for lane in free if lane[0] == first[0] and lane != first]
        count = min(self.random.choice([0, 0, 1, 2, 3]), most - 1, len(others))
        lanes = sorted([first, *self.random.sample(others, count)], key=LANES.index)
        return first[0], "".join(letter for _, letter in lanes)

    def wrote(self, register, mask, fact=None):
        for letter in mask:
            self.facts[register, letter] = fact
        self.recent = [*self.recent[-3:], (register, self.random.choice(mask))]
        return f"r{register}.{mask}"

    def source(self, fact=None, scalar=False):
        lanes = [lane for lane in LANES if fact in (None, self.facts.get(lane))]
        count = 1 if scalar else 4
        if not lanes or self.chance(0.2):
            if fact != FLOAT and self.chance(0.4):
                constant = f"cb0[{self.random.randrange(4)}]."
                return constant + "".join(self.random.choices("xyzw", k=count))
            pool = [1.0, 2.0, 3.0, 7.0, 40.0] if fact == FLOAT else CONSTANTS
            return f"l({', '.join(map(str, self.random.choices(pool, k=count)))})"
        recent = [lane for lane in self.recent if lane in lanes]
        register, favourite = self.random.choice(recent if recent and self.chance(0.5) else lanes)
        letters = [letter for number, letter in lanes if number == register] + [favourite] * 2
        return f"r{register}." + "".join(self.random.choices(letters, k=count))

    def modified(self, operand, forms):
        return (
            operand
            if operand[0] == "l"
            else self.random.choice(["{}", "{}", *forms]).format(operand)
        )

    def integer(self, fact=None):
        name = self.random.choice(self.opcodes)
        rule = RULES[name]
        sources = [self.source(fact) for _ in rule.sources]
        if name in NEGATABLE:
            sources = [self.modified(source, ["-{}"]) for source in sources]
        register, mask = self.target(fact)
        targets = [self.wrote(register, mask, fact)]
        if name == "imul" and self.for_hlsl:
            targets.insert(0, "null")
        elif len(rule.results) == 2:
            both = name in ("swapc", "uaddc", "usubb") or self.chance(0.5)
            other = self.wrote(*self.target(fact, avoid=register), fact) if both else "null"
            targets.insert(self.random.randrange(2), other)
        self.emit(name, *targets, *sources)

    def uniform(self):
        """One instruction on a uniform lane, and with luck on its per-thread neighbours too."""
        if not self.uniform_flow or self.chance(0.5):
            return self.integer(UNIFORM if self.uniform_flow else None)
        register, mask = self.target(UNIFORM)
        for letter in mask:
            stays = self.facts.get((register, letter)) == UNIFORM
            self.wrote(register, letter, UNIFORM if stays else None)
        sources = f"r{register}.xyzw", self.source(UNIFORM)
        return self.emit(
            self.random.choice(["iadd", "xor", "ult"]), f"r{register}.{mask}", *sources
        )

    def swap(self):
        fact = self.random.choice([None, None, FLOAT])
        lanes = [lane for lane in LANES if fact in (None, self.facts.get(lane))]
        lanes = [lane for lane in lanes if self.pinned.get(lane, fact) == fact]
        if len(lanes) < 3:
            return
        cycle = self.random.sample(lanes, self.random.randint(3, min(4, len(lanes))))
        for target, (register, letter) in zip(cycle, cycle[1:] + cycle[:1], strict=True):
            self.emit("mov", self.wrote(*target, fact), f"r{register}.{letter}")

    def floating(self):
        sources = [self.modified(self.source(FLOAT), ["-{}", "|{}|", "-|{}|"]) for _ in range(3)]
        integer, condition = self.source(), self.source()
        plain = [self.source(FLOAT), self.source(FLOAT)]
        register, mask = self.target(FLOAT)
        target, itself = self.wrote(register, mask, FLOAT), f"r{register}.xyzw"
        name = self.random.choice(
            ["utof", "itof", "movc", "add", "mul", "mad", "min", "dp2", "dp3"]
        )
        if name == "movc":
            return self.emit(name, target, condition, *plain)
        if name in ("utof", "itof"):
            self.emit("and", target, integer, "l(31, 15, 63, 7)")
            self.emit(name, target, itself)
        else:
            saturate = "_sat" * self.chance(0.1)
            self.emit(name + saturate, target, *sources[: len(RULES[name].sources)])
        if self.chance(0.2):
            self.emit("mul", target, itself, "l(0.5, 0.25, 0.5, 1.5)")
            self.emit(f"round_{self.random.choice(['ne', 'ni', 'pi', 'z'])}", target, itself)
        self.emit("min", target, f"|{itself}|", "l(60.0, 60.0, 60.0, 60.0)")
        return self.emit("max", target, itself, "l(1.0, 1.0, 1.0, 1.0)")

    def from_float(self):
        name = self.random.choice(["lt", "ge", "eq", "ne", "ftou", "ftoi", "mov"])
        sources = [self.modified(self.source(FLOAT), ["-{}"]) for _ in RULES[name].sources]
        self.emit(name, self.wrote(*self.target()), *sources)

    def nearly_bounded(self):
        """A small index that may yet be out of range, to catch a guard that was wrongly dropped."""
        counters = [
            f"r{lane[0]}.{lane[1]}" for lane, fact in self.pinned.items() if fact == COUNTER
        ]
        self.emit("and", "r7.y", self.source(scalar=True), f"l({self.random.choice([1, 3, 7])})")
        index = self.random.choice(["r7.y", *counters])
        for _ in range(self.random.randrange(3)):
            name = self.random.choice(["iadd", "xor", "or", "umin", "imin", "imax", "ushr", "ishl"])
            other = self.random.choice([f"l({self.random.randint(-1, 4)})", "r7.y", *counters])
            self.emit(name, "r7.y", index, other)
            index = "r7.y"
        return index

    def tested_index(self):
        """Indexes the array on both sides of a branch that compares the index with about 4."""
        index, test = self.source(scalar=True), "r7.y"
        if index[0] != "r":
            return
        operands = self.random.sample([index, f"l({self.random.randint(3, 5)})"], 2)
        self.emit(self.random.choice(["ult", "uge", "ilt", "ige"]), test, *operands)
        self.emit(self.random.choice(["if_z", "if_nz"]), test)
        self.emit("xor", "r6.xyzw", "r6.yzwx", f"x0[{index} + 0].xyzw")
        self.emit("else")
        self.emit("iadd", "r6.xyzw", "r6.wxyz", f"x0[{index} + 0].xyzw")
        self.emit("endif")

    def array(self):
        element = f"x0[{self.random.randrange(4)}]"
        if not self.for_hlsl and self.chance(0.5):
            element = f"x0[{self.nearly_bounded()} + {self.random.choice([0, 0, 1])}]"
        elif self.chance(0.7):
            self.emit("and", "r7.y", self.source(scalar=True), "l(3)")
            element = "x0[r7.y + 0]"
        if self.chance(0.5):
            self.emit("mov", f"{element}.{self.target()[1]}", self.source())
        else:
            swizzle = "".join(self.random.choices("xyzw", k=4))
            self.emit("mov", self.wrote(*self.target()), f"{element}.{swizzle}")

    def buffer(self):
        """Each thread has four words of u1 to itself."""
        self.emit("and", "r7.y", self.source(scalar=True), "l(8)")
        self.emit("iadd", "r7.y", "r7.y", "r7.x")
        kind = self.random.randrange(5)
        if kind < 2:
            self.emit("store_raw", f"u1.{'xy'[: kind + 1]}", "r7.y", self.source())
        elif kind < 4:
            swizzle = "".join(self.random.choices("xy", k=4))
            self.emit("ld_raw", self.wrote(*self.target()), "r7.y", f"u1.{swizzle}")
        else:
            name, value = self.random.choice(["iadd", "xor", "imax"]), self.source(scalar=True)
            self.emit(f"imm_atomic_{name}", self.wrote(*self.target(most=1)), "u1", "r7.y", value)

    def exchange(self):
        """Takes a value from the next thread, or from one thread for the whole group."""
        if not self.uniform_flow:
            return
        self.emit("store_structured", "g0.x", "r7.z", "l(0)", self.source(scalar=True))
        self.emit("sync_g_t")
        fact = self.random.choice([None, UNIFORM])
        index = f"l({self.random.randrange(16)})" if fact else "r7.w"
        target = self.wrote(*self.target(fact, most=1), fact)
        self.emit("ld_structured", target, index, "l(0)", "g0.xxxx")
        self.emit("sync_g_t")

    def observe(self):
        self.emit("imad", "r6.xyzw", "r6.yzwx", "l(31, 33, 35, 37)", self.source())

    def straight(self):
        kinds = [self.integer] * 6 + [self.floating, self.observe] * 3 + [self.swap] * 2
        kinds += [self.from_float, self.array, self.buffer] + [self.array, self.tested_index] * (
            not self.for_hlsl
        )
        kinds += [self.uniform, self.uniform, self.exchange] * 3 * self.uniform_flow
        self.random.choice(kinds)()
