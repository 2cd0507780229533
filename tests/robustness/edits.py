"""Edits of single instructions. `instructions` is a shader's, each as (tokens, text)."""

import re
import struct

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.grammar import FORMS
from dxbc2wgsl.dxbc.instructions import IMMEDIATE32, NULL, TEMP
from tests.support import assembler
from tests.support.assembler_operands import KINDS, pack, split_operands

EDGES = [0, 1, 2, 3, 4, 8, 12, 16, 31, 32, 33, 255, 4096, 0xFFFF, 0x10000, 0x40000000, 0x7FFFFFFF]
EDGES += [0x80000000, 0xFFFFFFFC, 0xFFFFFFFF, 0x3F800000, 0xBF800000, 0x7F7FFFFF, 0x7F800000]


def another_word(data, random):
    if len(data) < 4:
        return data
    at = 4 * random.randrange(len(data) // 4)
    (old,) = struct.unpack_from("<I", data, at)
    new = random.choice(
        [random.choice(EDGES), old ^ 1 << random.randrange(32), old + 1, old - 1, old + 4, old << 1]
    )
    return data[:at] + pack([new & 0xFFFFFFFF]) + data[at + 4 :]


def _shape(opcode):
    operands = f"{opcode.destinations}:{opcode.sources}"
    plain = "".join(letter if letter in ":rsl" else "x" for letter in operands)
    return plain, opcode.family == opcodes.DECLARATION


def another_opcode(tokens, random):
    (token,) = struct.unpack_from("<I", tokens)
    old = next(opcode for opcode in opcodes.OPCODES if opcode.number == token & 2047)
    new = random.choice([opcode for opcode in opcodes.OPCODES if _shape(opcode) == _shape(old)])
    return pack([token & ~2047 | new.number]) + tokens[4:]


def _operands(text):
    return split_operands(text.replace(", stride", ",stride").replace(" [", "[").partition(" ")[2])


def _literal(random):
    return f"l({', '.join(hex(random.choice(EDGES)) for _ in range(random.choice([1, 4])))})"


def with_literals(tokens, text, random):
    """WGSL works out constant expressions when it compiles, and rejects many that would run."""
    operands = _operands(text)
    if text.startswith("dcl"):
        return tokens
    changed = [
        _literal(random)
        if at and each.lstrip("-|")[0] in "rvcl" and random.random() < 0.8
        else each
        for at, each in enumerate(operands)
    ]
    tokens = _assembled(text.removesuffix(", ".join(operands)) + ", ".join(changed)) or tokens
    return another_opcode(tokens, random) if random.random() < 0.5 else tokens


def _some_operand(instructions, random):
    if not instructions or random.random() < 0.3:
        return _literal(random)
    return random.choice(_operands(random.choice(instructions)[1]) or ["r0.x"])


def _assembled(line):
    try:
        return assembler.instruction(line)
    except (AttributeError, LookupError, ValueError):  # not an instruction, or not an operand
        return b""


def another_operand(tokens, text, instructions, random):
    operands = _operands(text)
    if not operands or text.startswith("dcl"):
        return another_word(tokens, random)
    mnemonic = text.removesuffix(", ".join(operands))
    at = random.randrange(len(operands))
    operands[at] = random.choice(
        [
            _some_operand(instructions, random),
            _some_operand(instructions, random),
            _reswizzled(operands[at], random),
            random.choice(["-{}", "|{}|", "null"]).format(operands[at]),
            re.sub(r"\[(\d+)\]", r"[r0.y + \1]", operands[at]),
        ]
    )
    return _assembled(mnemonic + ", ".join(operands)) or tokens


def wrap_in_flow(code, first, last, instructions, random):
    condition = _some_operand(instructions, random)
    opening, closing = random.choice(
        [
            (["if_nz {}"], ["endif"]),
            (["if_z {}", "else"], ["endif"]),
            (["if_nz {}"], ["ret", "endif"]),
            (["loop", "breakc_z {}"], ["endloop"]),
            (["loop"], ["continuec_nz {}", "break", "endloop"]),
            (["loop"], ["endloop"]),
            (["switch {}", "case l(0)"], ["default", "break", "endswitch"]),
            ([random.choice(["retc_z {}", "breakc_z {}", "continuec_z {}", "discard_z {}"])], []),
            ([random.choice(["ret", "break", "continue", "sync_g_t"])], []),
        ]
    )
    code[last + 1 : last + 1] = [_assembled(line.format(condition)) for line in closing]
    code[first:first] = [_assembled(line.format(condition)) for line in opening]


def invented(previous, instructions, random):
    """Any opcode, overwriting what the line before it wrote, so that its result is used."""
    opcode = random.choice([each for each in opcodes.OPCODES if each.destinations])
    used = [each for _, text in instructions if text[:3] != "dcl" for each in _operands(text)]
    operands = []
    for slot in FORMS[opcode.number].rules:
        choices = [each for each in used if slot.kinds >> _kind(each) & 1]
        if slot.is_written and slot.kinds >> TEMP & 1:
            choices = _operands(previous)[:1] if not operands else ["null", "r0.x"]
        operand = random.choice(choices or ["r0.x"])
        if slot.takes_modifier and random.random() < 0.3:
            operand = _literal(random)
        elif not slot.is_written and random.random() < 0.5:
            operand = _reswizzled(operand, random)
        operands.append(operand)
    return _assembled(f"{opcode.name}{random.choice(['', '', '_sat'])} {', '.join(operands)}")


def _kind(operand):
    prefix = re.match(r"[-|]*([a-z]*)", operand.lower())[1]
    return IMMEDIATE32 if prefix == "l" else KINDS.get(prefix, NULL)


def _reswizzled(operand, random):
    letters = "".join(random.choices("xyzw", k=random.randint(1, 4)))
    return re.sub(r"\.[xyzw]+(?!.*\])", f".{letters}", operand)
