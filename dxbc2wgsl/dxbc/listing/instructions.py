"""From one line of a listing to its tokens.

A line that cannot be encoded raises a ValueError. Whether it makes sense is the decoder's to say.
"""

import re
from functools import lru_cache
from typing import Final

from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc import opcodes, spelling
from dxbc2wgsl.dxbc.listing.operands import literal, operand, pack, place_of, split_operands
from dxbc2wgsl.dxbc.opcodes import Opcode

CONSTANTS: Final = "dcl_immediateconstantbuffer"
_CUSTOM_DATA: Final = opcodes.BY_NAME["customdata"].number
_OPCODES: Final = {each.name.lower(): each for each in opcodes.OPCODES}
_LONGEST: Final = 127  # words, as the token counts them

# The name with its suffixes, `[precise]`, groups in brackets, one more suffix, and the operands.
_LINE: Final = re.compile(
    r"(\w++)( ?\[precise(?:\([xyzw]+\))?\])?((?: ?\([^()]*+\))*+)((?<=\))_\w++)? ?(.*)"
)
_RANGE: Final = re.compile(r"(\w+)\[(\d+):(\d+|\*)\](?:\[(\d+)\])?")
_ESCAPE: Final = re.compile(r"\\([\\bnrt]|x[0-9a-f]{2})?")  # fxc leaves a backslash as it is
_WHOLE_REGISTER: Final = 2 | 1 << 2 | 0b11100100 << 4  # four components, swizzled .xyzw


def _split_name(word: str) -> tuple[Opcode, list[str]] | None:
    """The opcode that a word starts with, and its suffixes."""
    parts = word[:80].lower().split("_")
    for count in range(len(parts), 0, -1):
        if opcode := _OPCODES.get("_".join(parts[:count])):
            return opcode, parts[count:]
    return None


@lru_cache(maxsize=1 << 14)
def encode(line: str) -> bytes:
    """The tokens of one line, which must have no comment and only single spaces."""
    name, _, rest = line.partition(" ")
    if line[: len(CONSTANTS)].lower() == CONSTANTS:
        values = [literal(each) for each in re.findall(r"[^\s{},]+", line[len(CONSTANTS) :])]
        return pack([_CUSTOM_DATA | 3 << 11, len(values) + 2, *values])
    if name in ("printf", "errorf"):
        return _message(name, rest)
    match = _LINE.fullmatch(line)
    found = match and _split_name(match[1] + (match[4] or ""))
    if not (match and found):
        raise ValueError(f"there is no instruction {name!a:.40}")
    (opcode, suffixes), rest = found, match[5]
    groups = re.findall(r"\(([^)]*)\)", match[3])
    if opcode.family == opcodes.DECLARATION:
        return _declaration(opcode, suffixes, groups, rest)

    body = pack([each | 1 << 31 for each in map(_extension, groups[:-1])])
    body += pack([_extension(each) for each in groups[-1:]])
    if opcode.name == "fcall" and (site := re.fullmatch(r"(.*)\[(\d+)\]", rest)):
        body, rest = body + pack([int(site[2])]), site[1]
    for position, text in enumerate(split_operands(rest)):
        body += operand(text, position < len(opcode.destinations))
    if len(body) // 4 >= _LONGEST:
        raise ValueError("it has too many operands")
    token = opcode.number | _suffix_bits(opcode, suffixes) | bool(groups) << 31
    if match[2]:
        lanes = match[2].partition("(")[2].rstrip(")]") or "xyzw"
        token |= sum(1 << 19 + "xyzw".index(lane) for lane in set(lanes))
    return pack([token | len(body) // 4 + 1 << 24]) + body


def _suffix_bits(opcode: Opcode, suffixes: list[str]) -> int:
    known = {"sat": p.SATURATE, "aoffimmi": 0, "indexable": 0}
    if opcode.name in spelling.CONDITIONAL:
        known |= {"nz": p.TEST_NONZERO, "z": 0}
        if not {"nz", "z"} & {*suffixes}:
            raise ValueError(f"write {opcode.name}_nz or {opcode.name}_z")
    if opcode.name == "sync":
        known |= {flag.split("_")[-1]: bit for flag, bit in spelling.SYNC_FLAGS.items()}
    for number, suffix in enumerate(spelling.RESULT_SUFFIXES.get(opcode.name, [])):
        known[suffix[1:]] = number << 11
    bits = 0
    for suffix in suffixes:
        if suffix not in known:
            raise ValueError(f"{opcode.name} takes no suffix {'_' + suffix!a:.40}")
        bits |= known[suffix]
    return bits


def _extension(group: str) -> int:
    """The extended token for a group in brackets: texel offsets, a dimension or return types."""
    parts = [each.strip().lower() for each in group.split(",")]
    if len(parts) == 4:
        return 3 | _return_types(group) << 6
    if len(parts) == 3:
        offsets = [place_of(each, [*map(str, range(-8, 8))], "texel offset") - 8 for each in parts]
        return 1 | sum((offset & 15) << 9 + 4 * axis for axis, offset in enumerate(offsets))
    stride = _numbers("".join(parts[1:]).removeprefix("stride")) or [0]
    return 2 | place_of(parts[0], spelling.DIMENSIONS, "dimension") << 6 | (stride[0] & 4095) << 11


def _return_types(group: str) -> int:
    types = [place_of(each, spelling.RETURN_TYPES, "return type") for each in group.split(",")]
    return sum(type << 4 * at for at, type in enumerate(types))


def _numbers(text: str) -> list[int]:
    """The whole numbers in a text, with or without a prefix, as in `x0[4], 4` or `ft1 = {fb0}`."""
    numbers = []
    for word in re.findall(r"[^\s,=\[\]{}]+", text.lower()):
        if not (match := re.fullmatch(r"(?:x|f[btp])?(\d{1,10})", word)):
            raise ValueError(f"{word!a:.40} is not a whole number")
        numbers.append(int(match[1]))
    return numbers


def _message(name: str, rest: str) -> bytes:
    """Encodes HLSL's printf or errorf as custom data."""
    if not (match := re.fullmatch(r'"(.*)"([^"]*)', rest)):
        raise ValueError(f"{name} takes a text in quotes")
    escaped = _ESCAPE.sub(lambda each: each[0] if each[1] else "\\\\", match[1])
    text = escaped.encode().decode("unicode_escape").encode("latin-1")
    operands = [operand(argument, False) for argument in split_operands(match[2])]
    tokens = b"".join(operands)
    body = pack([0x200102 + (name == "errorf"), 1, len(text), len(operands), len(tokens) // 4])
    body += tokens + text + bytes(4 - len(text) % 4)
    return pack([_CUSTOM_DATA | 4 << 11, 2 + len(body) // 4]) + body


def _declaration(opcode: Opcode, suffixes: list[str], groups: list[str], rest: str) -> bytes:
    if opcode.sources:
        controls, words = _binding(opcode.name, suffixes, groups, rest)
    elif groups or (suffixes and (opcode.name, *suffixes) != ("dcl_interface", "dynamicindexed")):
        raise ValueError(f"{opcode.name} takes no suffix")
    elif opcode.destinations:
        controls, words = _stage_register(opcode.name, rest)
    else:
        controls, words = _plain(opcode.name, rest)
        controls |= bool(suffixes)
    token = opcode.number | controls << 11
    if len(words) >= _LONGEST:
        return pack([token | 1 << 31, len(words) + 2, *words])
    return pack([token | len(words) + 1 << 24, *words])


def _plain(name: str, rest: str) -> tuple[int, list[int]]:
    if name in spelling.CHOICES:
        return place_of(rest, spelling.CHOICES[name], f"choice of {name}"), []
    if name == "dcl_globalFlags":
        flags = {place_of(e, spelling.GLOBAL_FLAGS, "flag") for e in re.findall(r"[^\s|]+", rest)}
        return sum(1 << bit for bit in flags), []
    if name == "dcl_hs_max_tessfactor":
        return 0, [literal(rest.strip("l()"))]
    numbers = _numbers(rest)
    if name == "dcl_function_table" and numbers:
        return 0, [numbers[0], len(numbers) - 1, *numbers[1:]]
    if name == "dcl_interface" and len(numbers) >= 3:
        slot, length, functions, *tables = numbers
        return 0, [slot, functions, length << 16 | len(tables), *tables]
    return 0, numbers


def _declared(text: str, is_written: bool) -> list[int]:
    return list(memoryview(operand(text, is_written, True)).cast("I"))


def _stage_register(name: str, rest: str) -> tuple[int, list[int]]:
    if name == "dcl_indexrange":
        register, _, count = rest.replace(",", " ").rpartition(" ")
        return 0, _declared(register.strip(), True) + _numbers(count)
    first, *values = split_operands(rest) or [""]
    mode = re.match(r"(?:[A-Za-z]++ (?!\{))*+", first)
    assert mode
    words = _declared(first[mode.end() :], True)
    words += [place_of(each, spelling.SYSTEM_VALUES, "system value") for each in values]
    return place_of(mode[0] or "undefined", spelling.INTERPOLATIONS, "interpolation"), words


def _binding(name: str, suffixes: list[str], groups: list[str], rest: str) -> tuple[int, list[int]]:
    """The controls and words that declare a resource, sampler, groupshared array or stream."""
    controls = 0
    for suffix in suffixes:
        flag = spelling.UAV_FLAGS.get(f"_{suffix}", 0)
        controls |= flag >> 11 or place_of(suffix, spelling.DIMENSIONS, "dimension")
    register, *arguments = split_operands(rest) or [""]
    if bounds := _RANGE.fullmatch(register):
        head, first, last, rows = bounds.groups("")
        token, *number = _declared(head, False)
        words = [token & 0xFF000 | _WHOLE_REGISTER | 3 << 20, *number]
        words += _numbers(f"{first} {last.replace('*', str(0xFFFFFFFF))} {rows}")
    else:
        words = _declared(register, False)
        if name == "dcl_constantbuffer":
            words[0] = words[0] & ~0xFFF | _WHOLE_REGISTER
    for group in groups:
        if group.isdecimal():  # a multisampled texture's sample count
            controls |= (int(group) & 127) << 5
        else:
            words.append(_return_types(group))
    for argument in map(str.lower, arguments):
        if argument in spelling.SAMPLER_MODES:
            controls |= spelling.SAMPLER_MODES.index(argument)
        elif argument in ("immediateindexed", "dynamicindexed"):
            controls |= argument == "dynamicindexed"
        else:
            words += _numbers(argument.removeprefix("space"))
    return controls, words
