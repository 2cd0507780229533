"""A shader's statements and its preshader's steps, as text in the manner of fxc's."""

import struct
from bisect import bisect_left
from typing import Final

from dxbc2wgsl.d3d9 import preshaders, tokens
from dxbc2wgsl.d3d9.buffers import preshader_of
from dxbc2wgsl.d3d9.preshaders import Place, Preshader
from dxbc2wgsl.d3d9.tokens import Statement, Tokens, file_of, number_of

_PREFIXES: Final = dict(enumerate("r v c t - oD oT i oC - s c c c b - half - l p".split()))
_NAMED: Final = {
    tokens.RASTERIZER: ["oPos", "oFog", "oPts"],
    tokens.DEPTH: ["oDepth"],
    tokens.LOOP: ["aL"],
    tokens.MISCELLANEOUS: ["vPos", "vFace"],
}
_MODIFIERS: Final = """
    {} -{} {}_bias -{}_bias {}_bx2 -{}_bx2 1-{} {}_x2 -{}_x2 {}_dz {}_dw {}_abs -{}_abs !{}
    {}_? {}_?
""".split()
_COMPARISONS: Final = "? gt eq ge lt ne le ?".split()
_SHAPES: Final = {2: "_2d", 3: "_cube", 4: "_volume"}
_FLAGS: Final = {tokens.SATURATE: "_sat", tokens.PARTIAL: "_pp", tokens.CENTROID: "_centroid"}
_TABLES: Final = dict(zip(range(2, 8), "c v oc ob oi r".split(), strict=True))


def lines_of(shader: Tokens) -> list[tuple[int, str]]:
    """The blob offset and the indented text of each preshader step and each statement."""
    lines = []
    if preshader := preshader_of(shader):
        for step in preshader.steps:
            name, result, sources, offset = step.name, step.result, step.sources, step.offset
            operands = ", ".join(_place(preshader, each) for each in (result, *sources))
            lines.append((offset, f"preshader {name} {operands}"))
    depth = 0
    for each in shader.statements:
        depth = max(depth - (each.name in ("else", "endif", "endloop", "endrep")), 0)
        lines.append((each.offset, "  " * min(depth, 32) + _statement(shader, each)))
        depth += each.name in ("if", "ifc", "else", "loop", "rep")
    return [*lines, (shader.end, "end")]


def line_at(shader: Tokens, origin: int) -> str:
    """The unindented text of the statement at that offset, or "" if none starts there."""
    at = bisect_left(shader.statements, origin, key=lambda each: each.offset)
    for each in shader.statements[at : at + 1]:
        if each.offset == origin:
            return _statement(shader, each)
    return "end" if origin == shader.end else ""


def _place(preshader: Preshader, place: Place) -> str:
    numbers = range(place.start, place.start + place.width)
    if place.table == preshaders.LITERAL and not place.by:
        return f"({', '.join(f'{preshader.literals[at]:.9g}' for at in numbers)})"
    by = f"[{_place(preshader, place.by)}]" if place.by else ""
    lanes = "".join("xyzw"[at % 4] for at in numbers)
    return f"{_TABLES.get(place.table, 'literal')}{place.start // 4}{by}.{lanes}"


def _statement(shader: Tokens, statement: Statement) -> str:
    name, destination = _mnemonic(shader, statement), statement.destination
    operands = [_source(shader, statement.source(at)) for at in range(statement.count)]
    if destination:
        if shift := tokens.shift_of(destination):
            name += f"_{'x' if shift > 0 else 'd'}{1 << abs(shift)}"
        name += "".join(text for flag, text in _FLAGS.items() if destination & flag)
        lanes = "".join(each for at, each in enumerate("xyzw") if destination >> 16 + at & 1)
        operands.insert(0, _register(shader, destination) + f".{lanes}" * (lanes != "xyzw"))
    if statement.name == "defb":
        operands.append("true" if statement.words[0] else "false")
    elif statement.name in ("def", "defi"):
        words = struct.pack("<4I", *statement.words)
        operands += (f"{n:.9g}" for n in struct.unpack("<4f" if name == "def" else "<4i", words))
    guard = f"({_source(shader, statement.predicate)}) " if statement.predicate else ""
    return f"{'+' * statement.is_paired}{guard}{name} {', '.join(operands)}".rstrip()


def _mnemonic(shader: Tokens, statement: Statement) -> str:
    name = statement.name
    if name in ("ifc", "breakc", "setp"):
        return f"{name.removesuffix('c')}_{_COMPARISONS[statement.controls & 7]}"
    if name == "texld":
        return name + ("", "p", "b", "b")[statement.controls & 3]
    if name != "dcl":
        return name
    file, word = file_of(statement.destination), statement.usage
    if file == tokens.SAMPLER:
        return name + _SHAPES.get(word >> 27 & 15, "")
    is_plain = file == tokens.MISCELLANEOUS or (shader.is_pixel and shader.major < 3)
    if is_plain or word & 31 >= len(tokens.USAGES):
        return name
    return f"dcl_{tokens.USAGES[word & 31].lower()}{word >> 16 & 15 or ''}"


def _register(shader: Tokens, parameter: int) -> str:
    file, number = file_of(parameter), number_of(parameter)
    prefix = _PREFIXES.get(file, "?")
    if file == tokens.ADDRESS and not shader.is_pixel:
        prefix = "a"
    elif file == tokens.OUTPUT and shader.major == 3:
        prefix = "o"
    name = _NAMED[file][number] if number < len(_NAMED.get(file, ())) else f"{prefix}{number}"
    relative = tokens.relative_of(parameter)
    return name + ("", "[a0.x]", "[a0.y]", "[a0.z]", "[a0.w]", "[aL]")[relative]


def _source(shader: Tokens, parameter: int) -> str:
    lanes = "".join("xyzw"[parameter >> 16 + shift & 3] for shift in (0, 2, 4, 6))
    text = _MODIFIERS[tokens.modifier_of(parameter)].format(_register(shader, parameter))
    return text if lanes == "xyzw" else f"{text}.{lanes[0] if len(set(lanes)) == 1 else lanes}"
