"""Assembly text as a tree. It has its own parser, so that it shares nothing with the translator."""

import re
from dataclasses import dataclass, field
from functools import cache

import numpy as np

CLOSERS = {"if": "endif", "loop": "endloop", "switch": "endswitch"}
_COMMA = re.compile(r",\s*(?![^()]*\))")


@dataclass
class Statement:
    """An instruction. One that opens a block has the rest in `body`, with any `else` or `case`."""

    text: str
    body: list["Statement"] = field(default_factory=list)

    def __post_init__(self):
        bare = re.sub(r"_indexable\(.*?\)\(.*?\)", "", re.sub(r"\s*\[precise.*?\]", "", self.text))
        name, _, operands = bare.partition(" ")
        self.operands = _COMMA.split(operands.strip()) if operands.strip() else []
        self.saturate = name.endswith("_sat")
        conditional = re.fullmatch(r"(if|break|continue|ret|call)c?_(z|nz)", name)
        self.name, self.test = (
            conditional.groups() if conditional else (name.removesuffix("_sat"), None)
        )


def parse(text):
    blocks = [[]]
    for line in map(str.strip, text.splitlines()):
        if line in CLOSERS.values():
            blocks.pop()
        elif line and not line.startswith(("//", "dcl_", "cs_", "{")):
            statement = Statement(line)
            blocks[-1].append(statement)
            if statement.name in CLOSERS:
                blocks.append(statement.body)
    return blocks[0]


def unparse(block, indent=""):
    text = ""
    for statement in block:
        text += f"{indent}{statement.text}\n"
        if statement.name in CLOSERS:
            text += f"{unparse(statement.body, indent + '  ')}{indent}{CLOSERS[statement.name]}\n"
    return text


def split(block, *names):
    """(marker, statements) for each stretch of a block. The first has None for a marker."""
    parts = [(None, [])]
    for statement in block:
        if statement.name in names:
            parts.append((statement, []))
        else:
            parts[-1][1].append(statement)
    return parts


@cache
def literal_words(operand):
    """The four bit patterns of `l(...)`."""
    words = []
    for number in operand[2:-1].split(","):
        is_float = "0x" not in number and not number.strip().lstrip("-").isdigit()
        words.append(
            int(np.float32(number).view(np.uint32)) if is_float else int(number, 0) % 2**32
        )
    return tuple(words * 4)[:4]


@cache
def take_apart(operand):
    """`-|x0[r1.x + 2].yz|` is ("-|", "x0", "r1.x + 2", "yz")."""
    return re.fullmatch(r"(-?\|?)(\w+)(?:\[(.*)\])?(?:\.([xyzw]+))?\|?", operand).groups()
