"""The ShaderLab text of Unity 5.3 and 5.4, read into the fields that later versions store."""

import re
from collections.abc import Iterator
from typing import Any, Final

from dxbc2wgsl.engines.unity.properties import FLAGS, TYPES
from dxbc2wgsl.engines.unity.render_state import NO_PROPERTY
from dxbc2wgsl.files.unpacking import Budget

Fields = dict[str, Any]

_TOKEN: Final = re.compile(r'"[^"\n]*+"|\[[^\[\]\n]*+\]|[{}\n]|[^\s{}"\[(),=]++')
_STAGES: Final = {"vp": "Vertex", "fp": "Fragment", "gp": "Geometry", "hp": "Hull", "dp": "Domain"}
_TEXTURE_TYPES: Final = {
    "any": 1,
    "rect": 2,
    "2d": 2,
    "3d": 3,
    "cube": 4,
    "2darray": 5,
    "cubearray": 6,
}


def _enum(words: str) -> dict[str, int]:
    return {word: number for number, word in enumerate(words.split())}


_FACTORS: Final = _enum(
    "zero one dstcolor srccolor oneminusdstcolor srcalpha oneminussrccolor dstalpha "
    "oneminusdstalpha srcalphasaturate oneminussrcalpha"
)
_OPERATIONS: Final = _enum("add sub revsub min max")
_COMPARISONS: Final = _enum("off never less equal lequal greater notequal gequal always")
_STENCIL: Final = _enum("keep zero replace incrsat decrsat invert incrwrap decrwrap")
_SWITCH: Final = {"off": 0, "on": 1, "false": 0, "true": 1}
# A command's fields, which take its arguments in turn, and the words that those may be.
_COMMANDS: Final[dict[str, tuple[str, dict[str, int]]]] = {
    "cull": ("culling", _enum("off front back")),
    "ztest": ("zTest", _COMPARISONS | {"false": 0}),
    "zwrite": ("zWrite", _SWITCH),
    "alphatomask": ("alphaToMask", _SWITCH),
    "offset": ("offsetFactor offsetUnits", {}),
    "ref": ("stencilRef", {}),
    "readmask": ("stencilReadMask", {}),
    "writemask": ("stencilWriteMask", {}),
    "blend": (
        "rtBlend0.srcBlend rtBlend0.destBlend rtBlend0.srcBlendAlpha rtBlend0.destBlendAlpha",
        _FACTORS,
    ),
    "blendop": ("rtBlend0.blendOp rtBlend0.blendOpAlpha", _OPERATIONS),
    "colormask": ("rtBlend0.colMask", {}),
    **{
        f"{field}{side}".lower(): (f"stencilOp{side}.{field}", enum)
        for side in ("", "Front", "Back")
        for field, enum in [
            ("comp", _COMPARISONS),
            *((f, _STENCIL) for f in ("pass", "fail", "zFail")),
        ]
    },
}
_DEFAULT_STATE: Final = """
    Cull Back; ZTest LEqual; ZWrite On; AlphaToMask Off; Offset 0 0; Blend One Zero; BlendOp Add;
    ColorMask RGBA; Ref 0; ReadMask 255; WriteMask 255;
    Comp Always; Pass Keep; Fail Keep; ZFail Keep;
    CompFront Always; PassFront Keep; FailFront Keep; ZFailFront Keep;
    CompBack Always; PassBack Keep; FailBack Keep; ZFailBack Keep
"""


class _Line:
    """A command, with the lines in the braces after it."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.lines: list[_Line] = []

    def find(self, command: str) -> Iterator["_Line"]:
        return (line for line in self.lines if line.words and line.words[0].lower() == command)

    def argument(self) -> str:
        return self.words[1].strip('"') if len(self.words) > 1 else ""

    def tags(self) -> Fields:
        lines = (line for tags in self.find("tags") for line in tags.lines)
        words = [word.strip('"') for line in lines for word in line.words]
        return {"tags": list(zip(words[::2], words[1::2], strict=False))}


def _tree(text: str, budget: Budget) -> _Line:
    open_lines = [_Line()]
    line = None
    budget.work(len(text) // 64)
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in ("\n", "}"):
            line = None
            if token == "}" and len(open_lines) > 1:
                open_lines.pop()
            continue
        if line is None:
            budget.work(1)
            line = _Line()
            open_lines[-1].lines.append(line)
        if token == "{":
            open_lines.append(line)
            line = None
        else:
            line.words.append(token)
    return open_lines[0]


def parsed_form(text: str, budget: Budget) -> Fields:
    [shader] = _tree(text, budget).find("shader")
    properties = (line for block in shader.find("properties") for line in block.lines)
    return {
        "m_Name": shader.argument(),
        "m_PropInfo": {"m_Props": [_property(line.words) for line in properties if line.words]},
        "m_SubShaders": [
            {"m_Tags": each.tags(), "m_Passes": [_pass(line, budget) for line in each.find("pass")]}
            for each in shader.find("subshader")
        ],
    }


def _property(words: list[str]) -> Fields:
    """Reads a property from the words of, say, `[Gamma] _Size ("Size", Range(0, 1)) = 0.5`."""
    name, label, type, *rest = (word for word in words if not word.startswith("["))
    marks = [word[1:-1] for word in words if word.startswith("[")]
    type = "float" if type.lower() == "int" else type.lower()  # as Unity stores it
    fields = {
        "m_Name": name,
        "m_Description": label.strip('"'),
        "m_Type": TYPES.index("texture" if type in _TEXTURE_TYPES else type),
        "m_Flags": sum(1 << bit for bit, flag in enumerate(FLAGS) if flag in marks),
        "m_Attributes": [each for each in marks if each not in FLAGS],
    }
    if type in _TEXTURE_TYPES:
        default = rest[0].strip('"') if rest else ""
        texture = {"m_DefaultName": default, "m_TexDim": _TEXTURE_TYPES[type]}
        return fields | {"m_DefTexture": texture}
    # A range's limits are written before its value, and stored after it.
    numbers = [*rest, "0", "0", "0", "1"][:4] if type in TYPES[:2] else rest[-1:] + rest[:-1]
    return fields | {f"m_DefValue[{at}]": float(each) for at, each in enumerate(numbers)}


def _pass(block: _Line, budget: Budget) -> Fields:
    budget.work(64)  # the cost of filling in the default state
    name = next((line.argument() for line in block.find("name")), "")
    state: Fields = {"m_Name": name, "m_Tags": block.tags(), "rtSeparateBlend": False}
    stencil = [line for each in block.find("stencil") for line in each.lines]
    commands = [each.split() for each in _DEFAULT_STATE.split(";")]
    for words in commands + [line.words for line in block.lines + stencil]:
        if len(words) > 1 and words[0].lower() in _COMMANDS:
            _apply(state, words[0].lower(), words[1:])
    fields: Fields = {"m_State": state}
    for program in block.find("program"):
        variants = [
            {"m_BlobIndex": int(index.argument()), "m_ShaderHardwareTier": _tier(each.argument())}
            for each in program.find("subprogram")
            if each.argument().startswith("d3d11")
            for index in each.find("gpuprogramindex")
        ]
        fields[f"prog{_STAGES[program.argument()]}"] = {"m_SubPrograms": variants}
    return fields


def _tier(platform: str) -> int:
    match = re.search(r"hw_tier0([1-3])", platform)
    return int(match[1]) - 1 if match else 3


def _apply(state: Fields, command: str, arguments: list[str]) -> None:
    paths, enum = _COMMANDS[command]
    if command == "blend" and arguments[0].lower() == "off":
        arguments = ["One", "Zero"]
    for at, path in enumerate(paths.split()):
        word = arguments[at % len(arguments)]  # alpha is blended as colour is, unless given
        parent, _, field = path.rpartition(".")
        owner = state.setdefault(parent, {}) if parent else state
        if word.startswith("["):
            owner[field] = {"val": 0.0, "name": word[1:-1]}
            continue
        if command == "colormask" and word.isalpha():
            number: float = sum(
                8 >> at for at, letter in enumerate("RGBA") if letter in word.upper()
            )
        else:
            number = enum.get(word.lower(), -1) if word.isalpha() else float(word)
        owner[field] = {"val": number, "name": NO_PROPERTY}
