"""HLSL's functions as FXC expands them, in random lanes, and at times with one thing changed.

In a template, a, b and c are vectors of small whole numbers, and p of positive ones. i and j
hold any bits. t, u and w are temporaries, x a scalar one, and the result is left in t.
`b.120` takes b's components 1, 2 and 0. m0 to m3 are rows of the constant buffer.
"""

import re

from tests.random_programs.instructions import Instructions

FIRST_REGISTER, END_REGISTER = 8, 16
MATRIX_ROWS = range(4, 12)
_HERMITE = "mad u, t, -2.0, 3.0; mul t, t, t; mul t, t, u"
_ARC = """add u, -|t|, 1.0; sqrt u, u; mad w, |t|, -0.0187293, 0.074261; mad w, w, |t|, -0.2121144
    mad w, w, |t|, 1.5707288; lt t, t, -t; mul c, w, u; mad c, c, -2.0, 3.1415927; and t, t, c
    mad t, w, u, t"""
_SIGNED = "and u, u, 0x80000000; ineg w, t; movc t, u, w, t"
# With the widths that each may have.
FLOAT_TEMPLATES = {
    "dp# x, p, p; rsq x, x; mul t, x, p": "234",
    "add u, p, |a|; dp# x, u, u; rsq x, x; mad t, u, x, b": "234",
    "dp# x, a, a; sqrt t, x": "234",
    "dp2 u.0, a, a; dp2 u.1, b, b; sqrt t, u": "2",
    "add u, a, -b; dp# x, u, u; sqrt t, x": "234",
    "mul t, a.201, b.120; mad t, a.120, b.201, -t": "3",
    "dp# x, a, b; add x, x, x; mad t, b, -x, a": "234",
    "log t, p; mul u, a, 0.125; mul t, t, u; exp t, t": "1234",
    "mul t, a, 0.25; mul t, t, 1.442695; exp t, t": "1234",
    "log t, p; mad t, t, 0.6931472, a": "1234",
    "mul t, a, 0.25; mul t, t, 1.442695; exp u, -t; exp t, t; add t, -u, t; mul t, t, 0.5": "123",
    f"mul t, a, 0.0625; {_ARC}": "12",
    "mul t, a, 0.017453292": "1234",
    f"add c, a, p; add t, -a, c; add u, -a, b; div t, 1.0, t; mul_sat t, t, u; {_HERMITE}": "1234",
    f"add t, a, -2.0; mul_sat t, t, 0.2; {_HERMITE}": "1234",
    f"mul t, |a|, 0.125; min t, t, 1.0; {_HERMITE}": "1234",
    "add t, -a, b; mad t, c, t, a": "1234",
    "mul_sat x, c.0, 0.125; add t, -a, b; mad t, x, t, a": "1234",
    "max t, a, -2.0; min t, t, 3.0": "1234",
    "max t, a, b; min t, t, c": "1234",
    "ge t, a, b; and t, t, 1.0": "1234",
    "lt t, 0.0, a; lt u, a, 0.0; iadd t, -t, u; itof t, t": "1234",
    "add a, a, 0.3; div t, a, p; ge u, t, -t; frc t, |t|; movc t, u, t, -t; mul t, t, p": "123",
    "mul t, a.0, m0; mad t, m1, a.1, t; mad t, m2, a.2, t; add t, t, m3": "34",
    "mul t, a.1, m1; mad t, m0, a.0, t; mad t, m2, a.2, t; mad t, m3, a.3, t": "4",
    "mul t, a.1, b; mad t, c, a.0, t; mad t, p, a.2, t": "3",
    "dp# t.0, a, m0; dp# t.1, a, m1; dp# t.2, a, m2": "3",
    "dp# t.0, m0, a; dp# t.1, m1, a; dp# t.2, m2, a; dp# t.3, m3, a": "4",
    "dp# t.0, a, b; dp# t.1, a, c; dp# t.2, a, p": "3",
    "lt u, a, b; or x, u.1, u.0; or x, u.2, x; movc t, x, a, c": "3",
    "ge u, a, b; and w, u.2323, u.0101; and x, w.1, w.0; movc t, x, a, c": "4",
}
INTEGER_TEMPLATES = [
    f"xor u, i, j; imax t, i, -i; imax w, j, -j; udiv t, null, t, w; {_SIGNED}",
    f"mov u, i; imax t, i, -i; imax w, j, -j; udiv null, t, t, w; {_SIGNED}",
    f"xor u, i, -7; imax t, i, -i; udiv t, null, t, 7; {_SIGNED}",
    f"xor u, i, 8; imax t, i, -i; ushr t, t, 3; {_SIGNED}",
    f"mov u, i; imax t, i, -i; and t, t, 15; {_SIGNED}",
    "ilt t, 0, i; ilt u, i, 0; iadd t, -t, u",
    "imax t, i, -5; imin t, t, 9",
    "umax t, i, j; umin t, t, 1000",
    "firstbit_hi t, i; iadd t, -t, 31; movc t, i, t, -1",
    "ult t, i, j; and t, t, 1",
]
_OTHER_OPCODE = {"min": "max", "max": "min", "add": "mul", "lt": "ge", "ge": "lt", "rsq": "sqrt"}
_OTHER_OPCODE |= {"imax": "umax", "imin": "umin", "ilt": "ult", "ushr": "ishr", "xor": "or"}
_TAKE_SIGNS = {"add", "mul", "mad", "dp#", "min", "max", "lt", "ge", "iadd", "imax", "ilt"}
_NAME = re.compile(r"(?<![\w.])([abcpijtuwx]|m\d)(?:\.(\d+))?(?![\w.])")


class Idioms(Instructions):
    def idiom(self):
        is_float = self.chance(0.7)
        template = self.random.choice(list(FLOAT_TEMPLATES) if is_float else INTEGER_TEMPLATES)
        width = int(self.random.choice(FLOAT_TEMPLATES.get(template, "1234")))
        steps = [step.replace(",", "").split() for step in re.split(r"[;\n]", template)]
        names = sorted({name for name, _ in _NAME.findall(template)})
        places = self.place_names(names, width)
        if self.chance(0.4):
            self.change_one_thing(steps, width)
        inputs = [step for name in names for step in self.load(name, places[name])]
        if is_float:  # few results are so near a whole number that rounding tells
            steps += [["mad", "t", "t", "16.0", "0.37"], ["ftoi", "t", "t"]]
        for step in inputs + steps:
            self.emit_step(step, places, width)
        register, letters = places["t"]
        result = f"{register}.{(letters * 4)[:4]}"
        self.emit("imad", "r6.xyzw", "r6.yzwx", "l(31, 33, 35, 37)", result)
        self.emit("mov", self.wrote(*self.target()), result)

    def place_names(self, names, width):
        """A register for each, and the letter of each of its components."""
        registers = iter(range(FIRST_REGISTER, END_REGISTER))
        row = self.random.choice(MATRIX_ROWS[:-3])
        row_letters = "".join(self.random.sample("xyzw", 4)) if self.chance(0.3) else "xyzw"
        places = {}
        for name in names:
            letters = self.random.sample("xyzw", 1 if name == "x" else width)
            if self.chance(0.6):
                letters.sort(key="xyzw".index)
            if name[0] == "m":
                places[name] = f"cb0[{row + int(name[1])}]", row_letters[:width]
            else:
                places[name] = f"r{next(registers)}", "".join(letters)
        return places

    def load(self, name, place):
        """Gives every lane of the name's register a value, and returns steps that finish it."""
        if name[0] == "m":
            return []
        whole = f"{place[0]}.xyzw"
        if name in "ij":
            self.emit("mov", whole, self.source())
            return []
        self.emit("and", whole, self.source(), "l(7, 7, 7, 7)")
        self.emit("utof", whole, whole)
        return [["add", name, name, "1.0" if name == "p" else "-3.0"]] * (name in "abcp")

    def change_one_thing(self, steps, width):
        step = self.random.choice(steps)
        at = self.random.randrange(3 if step[0] == "udiv" else 2, len(step))
        operand, kind = step[at], self.random.randrange(4)
        if not _NAME.search(operand):
            is_float = "." in operand
            step[at] = str(float(operand) * 1.5 if is_float else int(operand, 0) + 1)
        elif kind == 0 and step[0] in _OTHER_OPCODE:
            step[0] = _OTHER_OPCODE[step[0]]
        elif kind == 1 and step[0] in _TAKE_SIGNS:
            step[at] = operand[1:] if operand[0] == "-" else "-" + operand
        elif kind == 2 and len(step) == 4 and step[0] != "udiv":
            step[2], step[3] = step[3], step[2]
        else:
            order = "".join(str(self.random.randrange(width)) for _ in range(width))
            step[at] = _NAME.sub(lambda match: f"{match[1]}.{order}", operand)

    def emit_step(self, step, places, width):
        opcode, *operands = step

        def find(match):
            register, letters = places[match[1]]
            order = map(int, match[2]) if match[2] else range(len(letters))
            return register, [letters[at % len(letters)] for at in order]

        count = 2 if opcode == "udiv" else 1
        [target] = [text for text in operands[:count] if text != "null"]
        register, written = find(_NAME.match(target))

        def spell(match):
            source, letters = find(match)
            letters = (letters * 4)[:4]
            if opcode != "dp#":  # each component goes to the lane where the target has its own
                letters = [letters[written.index(to) if to in written else 0] for to in "xyzw"]
            return f"{source}.{''.join(letters)}"

        mask = "".join(sorted(written, key="xyzw".index))
        targets = [text if text == "null" else f"{register}.{mask}" for text in operands[:count]]
        sources = [
            _NAME.sub(spell, text) if _NAME.search(text) else f"l({', '.join([text] * 4)})"
            for text in operands[count:]
        ]
        self.emit(opcode.replace("#", str(width)), *targets, *sources)
