"""Ways to damage a blob. Most keep its framing, so that the damage gets past the decoder."""

import struct
from functools import cache, lru_cache
from itertools import pairwise

from dxbc2wgsl import Error
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.container import read_chunks
from dxbc2wgsl.dxbc.disassembler import format_instruction
from dxbc2wgsl.dxbc.reader import read_program
from tests.support import assembler, fixtures
from tests.support.assembler_containers import container
from tests.support.assembler_operands import pack, split_operands

SEED_BYTES = 6000  # larger fixtures cost more than they add
EDGES = [0, 1, 2, 3, 4, 8, 12, 16, 31, 32, 33, 255, 4096, 0xFFFF, 0x10000, 0x40000000, 0x7FFFFFFF]
EDGES += [0x80000000, 0xFFFFFFFC, 0xFFFFFFFF, 0x3F800000, 0xBF800000, 0x7F7FFFFF, 0x7F800000]
NAMES = ["", "_", "__a", "fn", "main", "f32", "min", "v0", "$a", "1", "é", "a\nb", "*/", "d3d_frc"]


@cache
def seeds():
    paths = sorted(fixtures.FOLDER.rglob("*.dxbc"))
    return [path.read_bytes() for path in paths if path.stat().st_size <= SEED_BYTES]


def mutate(blob, random):
    """One mutation, chosen by `random`, which is a `random.Random`."""
    try:
        _parts(blob)
    except Error:
        return _bytes(blob, random)
    [mutation] = random.choices([_bytes, _chunk, _name, _code], [1, 3, 1, 20])
    return mutation(blob, random)


@lru_cache(maxsize=512)
def _parts(blob):
    """The chunks, the position of the code among them, and each instruction as (tokens, text)."""
    program, chunks = read_program(blob), read_chunks(blob)
    position, code = next(pair for pair in enumerate(chunks) if pair[1].tag in ("SHDR", "SHEX"))
    starts = [*(each.offset for each in program.instructions), code.start + code.size]
    tokens = [blob[start:end] for start, end in pairwise(starts)]
    texts = [format_instruction(each, program) for each in program.instructions]
    pairs = [(each.tag.encode("latin-1"), blob[each.start :][: each.size]) for each in chunks]
    return pairs, position, list(zip(tokens, texts, strict=True))


def _bytes(data, random):
    at = random.randrange(len(data) + 1)
    if random.random() < 0.5:
        return data[:at] + random.randbytes(1) + data[at + 1 :]
    return _word(data, random)


def _word(data, random):
    if len(data) < 4:
        return data
    at = 4 * random.randrange(len(data) // 4)
    (old,) = struct.unpack_from("<I", data, at)
    new = random.choice(
        [random.choice(EDGES), old ^ 1 << random.randrange(32), old + 1, old - 1, old + 4, old << 1]
    )
    return data[:at] + pack([new & 0xFFFFFFFF]) + data[at + 4 :]


def _chunk(blob, random):
    """Makes a signature or the reflection disagree with the code."""
    chunks = list(_parts(blob)[0])
    at = random.choice([at for at, (tag, _) in enumerate(chunks) if tag != b"STAT"])
    tag, payload = chunks[at]
    if random.random() < 0.8:
        chunks[at] = tag, _word(payload, random)
    else:
        chunks[at : at + 1] = [each for each in _parts(random.choice(seeds()))[0] if each[0] == tag]
    return container(chunks)


def _name(blob, random):
    program = read_program(blob)
    variables = [variable for buffer in program.buffers for variable in buffer.variables]
    fields = [field for variable in variables for field in variable.type.fields]
    named = program.inputs + program.outputs + program.resources + variables + fields
    names = [each.name for each in named + [variable.type for variable in variables] if each.name]
    old = random.choice(names or ["none"]).encode() + b"\0"
    new = random.choice(random.choice([NAMES, names or NAMES])).encode()[: len(old) - 1]
    return blob.replace(old, new.ljust(len(old), b"\0"))


def _code(blob, random):
    chunks, position, instructions = _parts(blob)
    donors = _parts(random.choice(seeds()))[2]
    code = [tokens for tokens, _ in instructions] or [assembler.instruction("nop")]
    at, other = random.randrange(len(code)), random.randrange(len(code))
    match random.randrange(14):
        case 0:
            del code[at]
        case 1:
            code.insert(at, code[other])
        case 2:
            code.insert(other, code.pop(at))
        case 3:
            code.insert(at, random.choice(donors)[0])
        case 4 | 5:
            code[at] = _word(code[at], random)
        case 6:  # saturation, a test's sense, a dimension, an interpolation mode
            (token,) = struct.unpack_from("<I", code[at])
            code[at] = pack([token ^ 1 << random.randrange(11, 24)]) + code[at][4:]
        case 7 | 8:
            code[at] = _another_opcode(code[at], random)
        case 9:
            _wrap_in_flow(code, *sorted([at, other]), instructions, random)
        case 10 | 11 if instructions:
            code[at] = _with_literals(*instructions[at], random)
        case _ if instructions:
            code[at] = _another_operand(*instructions[at], instructions, random)
    tag, payload = chunks[position]
    body = b"".join(code)
    payload = payload[:4] + pack([2 + len(body) // 4]) + body
    return container([*chunks[:position], (tag, payload), *chunks[position + 1 :]])


def _shape(opcode):
    operands = f"{opcode.destinations}:{opcode.sources}"
    plain = "".join(letter if letter in ":rsl" else "x" for letter in operands)
    return plain, opcode.family == opcodes.DECLARATION


def _another_opcode(tokens, random):
    (token,) = struct.unpack_from("<I", tokens)
    old = next(opcode for opcode in opcodes.OPCODES if opcode.number == token & 2047)
    new = random.choice([opcode for opcode in opcodes.OPCODES if _shape(opcode) == _shape(old)])
    return pack([token & ~2047 | new.number]) + tokens[4:]


def _operands(text):
    return split_operands(text.replace(", stride", ",stride").replace(" [", "[").partition(" ")[2])


def _literal(random):
    return f"l({', '.join(hex(random.choice(EDGES)) for _ in range(random.choice([1, 4])))})"


def _with_literals(tokens, text, random):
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
    return _another_opcode(tokens, random) if random.random() < 0.5 else tokens


def _some_operand(instructions, random):
    if not instructions or random.random() < 0.3:
        return _literal(random)
    return random.choice(_operands(random.choice(instructions)[1]) or ["r0.x"])


def _assembled(line):
    try:
        return assembler.instruction(line)
    except (AttributeError, LookupError, ValueError):  # not an instruction, or not an operand
        return b""


def _another_operand(tokens, text, instructions, random):
    operands = _operands(text)
    if not operands or text.startswith("dcl"):
        return _word(tokens, random)
    mnemonic = text.removesuffix(", ".join(operands))
    at = random.randrange(len(operands))
    register = operands[at].partition(".")[0]
    operands[at] = random.choice(
        [
            _some_operand(instructions, random),
            _some_operand(instructions, random),
            f"{register}.{''.join(random.choices('xyzw', k=random.randint(1, 4)))}",
            random.choice(["-{}", "|{}|", "null"]).format(operands[at]),
            operands[at]
            .replace("]", " + r0.x]")
            .replace("[", "[r0.y + ", 1)
            .replace(" + r0.x", ""),
        ]
    )
    return _assembled(mnemonic + ", ".join(operands)) or tokens


def _wrap_in_flow(code, first, last, instructions, random):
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
