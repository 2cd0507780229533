"""Assembles Direct3D 9's shaders from text such as fxc lists. Statements end at a semicolon."""

import re
import struct

# Numbered as in d3d9types.h, and not taken from the decoder.
OPCODES = dict(
    enumerate(
        """nop mov add sub mad mul rcp rsq dp3 dp4 min max slt sge exp log lit dst lrp frc m4x4 m4x3
        m3x4 m3x3 m3x2 call callnz loop ret endloop label dcl pow crs sgn abs nrm sincos rep endrep
        if ifc else endif break breakc mova defb defi""".split()
    )
) | dict(
    enumerate(
        """texcoord texkill tex texbem texbeml texreg2ar texreg2gb texm3x2pad texm3x2tex texm3x3pad
        texm3x3tex - texm3x3spec texm3x3vspec expp logp cnd def texreg2rgb texdp3tex texm3x2depth
        texdp3 texm3x3 texdepth cmp bem dp2add dsx dsy texldd setp texldl breakp""".split(),
        64,
    )
)
NUMBERS = {name: number for number, name in OPCODES.items()} | {"phase": 0xFFFD, "texcrd": 64}
NUMBERS |= {"texld": 66, "texldp": 66 | 1 << 16, "texldb": 66 | 2 << 16}
WITHOUT_RESULT = "call callnz loop label rep if ifc breakc breakp".split()
FILES = {"r": 0, "v": 1, "c": 2, "a": 3, "t": 3, "oD": 5, "oT": 6, "o": 6, "i": 7, "oC": 8}
FILES |= {"s": 10, "b": 14, "l": 18, "p": 19}
NAMED = {"oPos": (4, 0), "oFog": (4, 1), "oPts": (4, 2), "oDepth": (9, 0), "aL": (15, 0)}
NAMED |= {"vPos": (17, 0), "vFace": (17, 1)}
USAGES = "position blendweight blendindices normal psize texcoord tangent binormal - - color fog"
SHAPES = {"2d": 2, "cube": 3, "volume": 4}
COMPARISONS = "- gt eq ge lt ne le".split()
RESULT_BITS = {"sat": 1 << 20, "pp": 2 << 20, "centroid": 4 << 20, "x2": 1 << 24, "d2": 15 << 24}
MODIFIERS = {"": 0, "_bias": 2, "_bx2": 4, "_x2": 7, "_dz": 9, "_dw": 10, "_abs": 11}
OPERAND = re.compile(r"(-|1-|!)?([a-zA-Z]+)(\d*)(_\w+)?(?:\[(\S+)\])?(?:\.(\w+))?")


def assemble(text):
    profile, *statements = filter(None, map(str.strip, text.split(";")))
    kind, major, minor = profile.split("_")
    words = [(0xFFFF if kind == "ps" else 0xFFFE) << 16 | int(major) << 8]
    words[0] |= 1 if minor == "x" else int(minor)
    for statement in statements:
        token, *rest = _statement(statement, int(major))
        words += [token | len(rest) << 24 if major > "1" else token, *rest]
    return struct.pack(f"<{len(words) + 1}I", *words, 0xFFFF)


def _statement(text, major):
    pair, guard, mnemonic, rest = re.fullmatch(r"(\+)?(?:\((\S+)\) )?(\w+) ?(.*)", text).groups()
    name, *suffixes = mnemonic.split("_")
    operands, controls = rest.split(", ") if rest else [], 0
    if suffixes and suffixes[0] in COMPARISONS:
        name, controls = name + "c" * (name != "setp"), COMPARISONS.index(suffixes.pop(0))
    words = [NUMBERS[name] | controls << 16 | bool(pair) << 30 | bool(guard) << 28]
    if name == "dcl":
        usage, index = re.fullmatch(r"(2d|\D*)(\d*)", suffixes.pop(0) if suffixes else "").groups()
        number = USAGES.split().index(usage) if usage in USAGES.split() else 0
        words.append(1 << 31 | SHAPES.get(usage, 0) << 27 | int(index or 0) << 16 | number)
    if operands and name not in WITHOUT_RESULT:
        first, *more = _operand(operands.pop(0), major, True)
        words += [first | sum(RESULT_BITS[each] for each in suffixes), *more]
    if name.startswith("def"):
        code, kind = ("<f", float) if name == "def" else ("<i", int)
        return words + [struct.unpack("<I", struct.pack(code, kind(e)))[0] for e in operands]
    sources = [guard, *operands] if guard else operands
    return words + [word for each in sources for word in _operand(each, major, False)]


def _operand(text, major, is_result):
    sign, prefix, number, modifier, relative, lanes = OPERAND.fullmatch(text).groups()
    file, number = NAMED.get(prefix) or (FILES[prefix], int(number))
    token = 1 << 31 | (file & 7) << 28 | (file & 24) << 8 | bool(relative) << 13 | number
    places = ["xyzwrgba".index(each) % 4 for each in lanes or "xyzw"]
    if is_result:
        token |= sum(1 << each for each in places) << 16
    else:
        token |= sum(each << 2 * at for at, each in enumerate((places + places[-1:] * 3)[:4])) << 16
        token |= MODIFIERS[modifier or ""] + {None: 0, "-": 1, "1-": 6, "!": 13}[sign] << 24
    return [token, *(_operand(relative, major, False) if relative and major > 1 else [])]
