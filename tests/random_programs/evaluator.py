"""Runs a listing for all threads in lockstep, with a mask of those that are active."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from tests.random_programs.listing import literal_words, parse, split, take_apart
from tests.random_programs.rounding import Rounding
from tests.support.arithmetic import RULES, SIGN, evaluate, floats, saturate
from tests.support.kernels import GROUP_SIZE

MAX_STEPS = 20_000
ROWS = 4  # in each array. One more, always zero, stands for everything out of range.


class Unpredictable(Exception):
    """The program has no one right answer, or does not end."""


def _lanes(letters):
    return ["xyzw".index(letter) for letter in letters]


@lru_cache(maxsize=4)
def _routines(listing):
    return {label and label.operands[0]: body for label, body in split(parse(listing), "label")}


class Machine:
    def __init__(self, listing, resources, strict, rounding):
        self.strict = strict
        self.rounding = rounding
        self.threads = np.arange(len(resources["t0"]))
        self.steps = 0
        self.memory = {key: value.ravel().copy() for key, value in resources.items()}
        self.memory["g0"] = np.zeros(len(self.threads), np.uint32)
        self.strides = {key: resources[key][0].size for key in resources if key != "b0"}
        self.registers = defaultdict(lambda: np.zeros((len(self.threads), ROWS + 1, 4), np.uint32))
        constants = np.pad(resources["b0"], [(0, 1), (0, 0)])
        self.registers["cb0"] = np.broadcast_to(constants, (len(self.threads), *constants.shape))
        self.registers["vThreadID"][:, 0, 0] = self.threads
        self.registers["vThreadGroupID"][:, 0, 0] = self.threads // GROUP_SIZE
        self.routines = _routines(listing)

    def count_step(self):
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise Unpredictable("it runs too long")

    def place(self, operand):
        _, name, index, _ = take_apart(operand)
        rows = sum(
            self.read(term)[:, 0] if term[0].isalpha() else int(term)
            for term in (index or "0").split(" + ")
        )
        register = self.registers[name]
        rows = np.minimum(rows, register.shape[1] - 1)
        return register, np.broadcast_to(rows, self.threads.shape)

    def read(self, operand, kind="u"):
        if operand.startswith("l("):
            return np.tile(np.uint32(literal_words(operand)), (len(self.threads), 1))
        modifier, _, _, swizzle = take_apart(operand)
        register, rows = self.place(operand)
        value = register[self.threads, rows][:, _lanes(((swizzle or "x") * 4)[:4])]
        if "|" in modifier:
            value = value & ~np.uint32(SIGN)
        if "-" in modifier:
            value = value ^ SIGN if kind == "f" else -value
        return value

    def write(self, operand, value):
        register, rows = self.place(operand)
        writing = self.active & (rows < ROWS)
        for lane in _lanes(take_apart(operand)[3]):
            register[writing, rows[writing], lane] = value[writing, lane]

    def calculate(self, statement):
        name, rule = statement.name, RULES[statement.name]
        targets = statement.operands[: len(rule.results)]
        kinds = "f" * len(rule.sources) if name.startswith("mov") else rule.sources
        sources = list(map(self.read, statement.operands[len(targets) :], kinds))
        modified = statement.saturate or any(text[0] in "-|" for text in statement.operands)
        if self.strict and ("f" in rule.sources or name.startswith("mov") and modified):
            used = (
                range(int(name[2])) if name.startswith("dp") else _lanes(take_apart(targets[0])[3])
            )
            numbers = np.stack(sources[name == "movc" :])  # its condition is only bits
            values = abs(floats(numbers[:, self.active][..., used]))
            if not np.all((values == 0) | (values >= 2**-60) & (values < 2**60)):
                raise Unpredictable(f"{statement.text} may overflow or flush")
        for target, value in zip(targets, evaluate(name, *sources), strict=True):
            if target != "null":
                if rule.results[0] == "f":
                    lanes = [letter in take_apart(target)[3] for letter in "xyzw"]
                    written = self.active[:, None] & lanes
                    value = self.rounding.disturb(name, sources, value, written)
                self.write(target, saturate(value) if statement.saturate else value)

    def words(self, memory, address):
        """For each thread, the index of the word that an address names."""
        *index, offset = (self.read(operand)[:, 0].astype(np.int64) for operand in address)
        if memory == "g0":  # one word for each thread, so its stride is a word too
            at = self.threads // GROUP_SIZE * GROUP_SIZE + offset // 4 + sum(index)
        else:
            at = offset // 4 + (index[0] * self.strides[memory] if index else 0)
        if memory == "u1" and np.any(
            self.active & (offset & ~(8 if self.strict else 12) != 16 * self.threads)
        ):
            raise Unpredictable("a thread touches another's words")
        return np.where(self.active, at, 0)

    def access(self, statement):
        name, operands = statement.name, statement.operands
        if name.startswith("ld_"):
            _, memory, _, swizzle = take_apart(operands[-1])
            at = self.words(memory, operands[1:-1])[:, None] + _lanes(swizzle)
            self.write(operands[0], self.memory[memory].take(at, mode="clip"))
        elif name.startswith("store_"):
            _, memory, _, mask = take_apart(operands[0])
            at = self.words(memory, operands[1:-1])[:, None] + _lanes(mask)
            self.memory[memory][at[self.active]] = self.read(operands[-1])[self.active, : len(mask)]
        else:
            *result, memory, address, value = operands
            at = self.words(memory, [address])
            old = self.memory[memory][at]
            [new] = evaluate(name.rpartition("_")[2], old, self.read(value)[:, 0])
            self.memory[memory][at[self.active]] = new[self.active]
            for target in result:
                self.write(target, old[:, None].repeat(4, axis=1))

    def run(self, block, active, left):
        """Gives the threads that reach the end. `left` gathers the others by how they went."""
        for statement in block:
            if not active.any():
                break
            self.count_step()
            self.active = taken = active
            if statement.test:
                taken = active & (
                    (self.read(statement.operands[0])[:, 0] != 0) == (statement.test == "nz")
                )
            name = statement.name
            if name in ("break", "continue", "ret"):
                left[name] |= taken
                active = active & ~taken
            elif name == "if":
                arms = [body for _, body in split(statement.body, "else")] + [[]]
                active = self.run(arms[0], taken, left) | self.run(arms[1], active & ~taken, left)
            elif name == "loop":
                active = self.loop(statement, active, left)
            elif name == "switch":
                active = self.switch(statement, active, left)
            elif name == "call":
                self.run(self.routines[statement.operands[-1]], taken, {"ret": active & False})
            elif name.startswith("sync"):
                groups = active.reshape(-1, GROUP_SIZE)
                if np.any(groups.any(axis=1) != groups.all(axis=1)):
                    raise Unpredictable("only part of a group reaches a barrier")
            elif name in RULES:
                self.calculate(statement)
            elif name != "nop":
                self.access(statement)
        return active

    def loop(self, statement, active, left):
        inner = left | {"break": active & False}
        while active.any():
            self.count_step()
            inner["continue"] = active & False
            active = self.run(statement.body, active, inner) | inner["continue"]
        return inner["break"]

    def switch(self, statement, active, left):
        selector = self.read(statement.operands[0])[:, 0]
        cases = split(statement.body, "case", "default")[1:]
        values = [literal_words(label.operands[0])[0] for label, _ in cases if label.operands]
        inner, running = left | {"break": active & False}, active & False
        for label, body in cases:
            if label.operands:
                chosen = selector == literal_words(label.operands[0])[0]
            else:
                chosen = ~np.isin(selector, values)
            running = self.run(body, running | active & chosen, inner)
        has_default = len(values) < len(cases)
        return running | inner["break"] | active & ~np.isin(selector, values) & (not has_default)


def run_once(listing, resources, strict, rounding):
    machine = Machine(listing, resources, strict, rounding)
    everyone = np.ones(len(machine.threads), bool)
    machine.run(machine.routines[None], everyone, {"ret": ~everyone})
    uavs = [key for key in resources if key.startswith("u")]
    return {key: machine.memory[key].reshape(resources[key].shape) for key in uavs}


def run(listing, resources, strict=True):
    """What the UAVs hold afterwards. `strict` refuses float operands that are huge or tiny."""
    nearest = Rounding()
    results = run_once(listing, resources, strict, nearest)
    for direction in (1, -1) if nearest.was_needed else ():
        others = run_once(listing, resources, strict, Rounding(direction))
        if not all(np.array_equal(results[key], others[key]) for key in results):
            raise Unpredictable("its results depend on how a device rounds")
    return results
