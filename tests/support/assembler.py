"""Assembles fxc's listing syntax into a whole container, for forms that fxc never emits.

    assemble('''
        ps_5_0
        dcl_input_ps constant v1.x : BLENDINDICES0 uint
        dcl_output o0.xyzw : uint
        dcl_temps 1
        umul r0.x, r0.y, v1.x, l(0x80000001)   // comments are allowed
        mov o0.xyzw, r0.xyxy
        ret
    ''')

A literal is a float if it has a point or an exponent, or is `inf` or `nan`, and otherwise an
integer. `_indexable(...)(...)` may be left out. A source may have one to four components.

The signatures follow from the declarations: an ordinary register N is the float TEXCOORDN, or
SV_TargetN. A declaration may end with a colon and then a semantic, a type (float, uint or sint) or
both. Nothing is checked, so that tests can build bad programs too.
"""

import re
from functools import lru_cache

from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc import opcodes, spelling
from tests.support.assembler_containers import Signatures, container
from tests.support.assembler_operands import literal, operand, pack, split_operands

_NAMES = "|".join(sorted(opcodes.BY_NAME, key=len, reverse=True))
_MNEMONIC = re.compile(
    rf"({_NAMES})(?=_|\b)(\w*)(?: \[precise(?:\((\w+)\))?\]())?((?:\([^)]*\))*)(\w*)\s*(.*)"
)
_RANGE = re.compile(r"(\w+)\[(\d+):(\d+|\*)\](?:\[(\d+)\])?")
_CONSTANT_ROWS = re.compile(r"dcl_immediateConstantBuffer\s*\{(?:\s*\{[^{}]*\}\s*,?)*\s*\}")


def assemble(text, chunks=()):
    """`chunks` are further (tag, payload) pairs for the container."""
    text = re.sub(r"//.*", "", text)
    text = _CONSTANT_ROWS.sub(lambda match: match[0].replace("\n", " "), text)
    profile, *lines = filter(None, map(str.strip, text.splitlines()))
    stage, major, minor = profile.split("_")
    signatures = Signatures(stage)
    code = []
    for line in lines:
        try:
            if line.startswith("dcl_"):
                line, _, semantic = line.partition(" : ")
                words = _declaration(line.strip())
                signatures.declare(words, semantic)
                code.append(pack(words))
            else:
                code.append(instruction(line))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"cannot assemble `{line}`") from error
    body = b"".join(code)
    version = spelling.STAGES.index(stage) << 16 | int(major) << 4 | int(minor)
    program = pack([version, 2 + len(body) // 4]) + body
    return container(
        [*signatures.chunks(), (b"SHDR" if major == "4" else b"SHEX", program), *chunks]
    )


def _with_length(token, words):
    if len(words) > 126:
        return [token | 1 << 31, len(words) + 2, *words]
    return [token | len(words) + 1 << 24, *words]


def _numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def _return_types(text):
    names = text.strip("()").split(",")
    return sum(spelling.RETURN_TYPES.index(name.strip()) << 4 * at for at, name in enumerate(names))


def instruction(line):
    """The tokens of one line that is not a declaration."""
    mnemonic, _, rest = line.partition(" ")
    if mnemonic in ("printf", "errorf"):
        return _message(mnemonic, rest)
    if mnemonic.count("(") != mnemonic.count(")") or rest.startswith("[precise"):
        rest = _MNEMONIC.fullmatch(line)[7]
        mnemonic = line.removesuffix(rest)
    opcode, token, extensions = _mnemonic(mnemonic)
    body = extensions
    if opcode.name == "fcall":
        rest, site = re.fullmatch(r"(.*)\[(\d+)\]", rest.strip()).groups()
        body += pack([int(site)])
    written = len(opcode.destinations)
    for position, text in enumerate(split_operands(rest)):
        body += operand(text, position < written)
    return (token | len(body) // 4 + 1 << 24).to_bytes(4, "little") + body


def _message(mnemonic, rest):
    text, arguments = re.fullmatch(r'"(.*)"(.*)', rest).groups()
    text = text.encode().decode("unicode_escape")
    operands = [operand(argument, False) for argument in split_operands(arguments)]
    tokens = b"".join(operands)
    body = pack([0x200102 + (mnemonic == "errorf"), 1, len(text), len(operands), len(tokens) // 4])
    body += tokens + text.encode("latin-1") + bytes(4 - len(text) % 4)
    return pack([opcodes.BY_NAME["customdata"].number | 4 << 11, 2 + len(body) // 4]) + body


@lru_cache(maxsize=1024)
def _mnemonic(text):
    name, suffixes, lanes, precise, groups, last, _ = _MNEMONIC.fullmatch(text).groups()
    opcode = opcodes.BY_NAME[name]
    token = opcode.number
    bits = {"sat": p.SATURATE, "nz": p.TEST_NONZERO, "z": 0, "aoffimmi": 0, "indexable": 0}
    if name == "sync":
        bits |= {flag.split("_")[-1]: bit for flag, bit in spelling.SYNC_FLAGS.items()}
    for number, suffix in enumerate(spelling.RESULT_SUFFIXES.get(name, [])):
        bits[suffix[1:]] = number << 11
    for suffix in (suffixes + last).split("_")[1:]:
        token |= bits[suffix.lower()]
    if precise is not None:
        token |= sum(1 << 19 + "xyzw".index(lane) for lane in lanes or "xyzw")

    extensions = []
    for group in re.findall(r"\(([^)]*)\)", groups):
        first, *others = group.split(",")
        if first in spelling.DIMENSIONS:
            stride = _numbers(others[0])[0] if others else 0
            extensions.append(2 | spelling.DIMENSIONS.index(first) << 6 | stride << 11)
        elif len(others) == 2:
            axes = enumerate([first, *others])
            extensions.append(1 | sum((int(offset) & 15) << 9 + 4 * axis for axis, offset in axes))
        else:
            extensions.append(3 | _return_types(group) << 6)
    chained = [word | 1 << 31 for word in extensions[:-1]] + extensions[-1:]
    return opcode, token | bool(extensions) << 31, pack(chained)


def _declaration(line):
    if line.startswith("dcl_immediateConstantBuffer"):
        values = [literal(text) for text in re.findall(r"[^\s{},]+", line)[1:]]
        return [opcodes.BY_NAME["customdata"].number | 3 << 11, len(values) + 2, *values]
    name, suffixes, _, _, samples, _, rest = _MNEMONIC.fullmatch(line).groups()
    opcode = opcodes.BY_NAME[name]
    if opcode.sources:
        controls, words = _binding(name, suffixes, samples, rest)
    elif opcode.destinations:
        controls, words = _stage_register(name, rest)
    else:
        controls, words = _plain(name, suffixes, rest)
    return _with_length(opcode.number | controls << 11, words)


def _plain(name, suffixes, rest):
    if name in spelling.CHOICES:
        return spelling.CHOICES[name].index(rest), []
    if name == "dcl_globalFlags":
        return sum(1 << spelling.GLOBAL_FLAGS.index(flag) for flag in re.findall(r"\w+", rest)), []
    if name == "dcl_hs_max_tessfactor":
        return 0, [literal(rest[2:-1])]
    numbers = _numbers(rest)
    if name == "dcl_function_table":
        return 0, [numbers[0], len(numbers) - 1, *numbers[1:]]
    if name == "dcl_interface":
        slot, length, functions, *tables = numbers
        return bool(suffixes), [slot, functions, length << 16 | len(tables), *tables]
    return 0, numbers


def _operand_words(text, is_written):
    return list(memoryview(operand(text, is_written, declaring=True)).cast("I"))


def _stage_register(name, rest):
    if name == "dcl_indexrange":
        register, count = rest.rsplit(maxsplit=1)
        return 0, [*_operand_words(register.rstrip(","), True), int(count)]
    mode, register = re.fullmatch(r"(?:([a-z ]+) )?([^ ]+(?: {.*})?(?:,.*)?)", rest).groups()
    register, *values = split_operands(register)
    words = _operand_words(register, True) + [spelling.SYSTEM_VALUES.index(v) for v in values]
    return spelling.INTERPOLATIONS.index(mode) if mode else 0, words


def _binding(name, suffixes, samples, rest):
    controls = 0
    for suffix in suffixes.split("_")[1:]:
        flag = spelling.UAV_FLAGS.get(f"_{suffix}")
        controls |= flag >> 11 if flag else spelling.DIMENSIONS.index(suffix)
    if re.fullmatch(r"\(\d+\)", samples):
        controls |= _numbers(samples)[0] << 5
    elif samples:  # the return types, with no space before them
        rest = samples + rest
    types, rest = re.fullmatch(r"(\(.*\))?\s*(.*)", rest).groups()
    register, *arguments = split_operands(rest)

    swizzled = 2 | 1 << 2 | 0b11100100 << 4
    if bounds := _RANGE.fullmatch(register):
        head, first, last, rows = bounds.groups()
        token, number = _operand_words(head, False)
        token = token & 0xFF000 | swizzled | 3 << 20
        words = [token, number, int(first), 0xFFFFFFFF if last == "*" else int(last)]
        words += [int(rows)] if rows else []
    else:
        words = _operand_words(register, False)
        if name == "dcl_constantbuffer":
            words[0] = words[0] & ~0xFFF | swizzled
    if types:
        words.append(_return_types(types))
    for argument in arguments:
        if argument in spelling.SAMPLER_MODES:
            controls |= spelling.SAMPLER_MODES.index(argument)
        elif argument in ("immediateIndexed", "dynamicIndexed"):
            controls |= argument == "dynamicIndexed"
        else:
            words.append(int(argument.removeprefix("space=")))
    return controls, words
