"""Reads a declaration of stream output."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.ir.interface import DEPTH_REGISTER, components_of
from dxbc2wgsl.options import checks as check
from dxbc2wgsl.stages.modules import Stage

Declaration = Mapping[str, Mapping[str, Any]] | Sequence[str]
_MOST_WORDS: Final = 512  # in a row, as in Direct3D


class Capture(NamedTuple):
    buffer: int
    stream: int
    words: list[int | None]  # of a record, each 4 * register + component; None is a gap


def from_effect(streams: Sequence[str]) -> dict[str, dict[str, Any]]:
    """An effect has a text for each stream, such as `0:SV_Position.xy; 1:$SKIP.x; 1:COLOR`."""
    declaration: dict[str, dict[str, Any]] = {}
    for stream, text in enumerate(streams):
        for part in filter(None, re.split("[;,]", "".join(text.split()))):
            slot, _, element = part.rpartition(":")
            entry = declaration.setdefault(f"so{slot or 0}", {"stream": stream, "elements": []})
            if entry["stream"] != stream:
                raise _wrong(f"The effect sends two streams to the buffer {slot or 0!a}")
            semantic, _, mask = element.partition(".")
            entry["elements"].append(len(mask or "xyzw") if semantic == "$SKIP" else element)
    return declaration


def read_captures(declaration: Declaration, last: Stage) -> list[Capture]:
    if isinstance(declaration, list | tuple) and all(type(each) is str for each in declaration):
        declaration = from_effect(declaration)
    captures = []
    for name, entry in check.table("capture", declaration).items():
        check.one_of("A key of capture", name, ("so0", "so1", "so2", "so3"))
        where = f"capture.{name}"
        for key in check.table(where, entry):
            check.one_of(f"A key of {where}", key, ("stream", "elements"))
        stream = entry.get("stream", 0)
        outputs = stream_outputs(last, stream, f"{where}.stream")
        elements = entry.get("elements")
        if isinstance(elements, str) or not isinstance(elements, Sequence) or not elements:
            raise _wrong(f"{where}.elements must list semantics, not {elements!r}")
        words = [word for each in elements for word in _words(each, outputs, where)]
        if len(words) > _MOST_WORDS:
            raise _wrong(f"{where} has {len(words)} words in a vertex, and may have {_MOST_WORDS}")
        captures.append(Capture(int(name[2]), stream, words))
    return sorted(captures, key=lambda each: each.buffer)


def stream_outputs(last: Stage, stream: int, where: str) -> list[SignatureElement]:
    check.integer(where, stream, 0, 3)
    if stream > max(last.primitives.streams):
        raise _wrong(f"{where} is {stream}, and the {last.name} shader has no such stream")
    outputs = last.shader.outputs()
    return [each for each in outputs if each.stream == stream and each.register < DEPTH_REGISTER]


def _words(element: object, outputs: list[SignatureElement], where: str) -> Sequence[int | None]:
    if type(element) is int and 0 < element <= _MOST_WORDS:
        return [None] * element
    pattern = r"([^.]+)(?:\.([xyzw]+|[rgba]+))?"
    match = re.fullmatch(pattern, element) if isinstance(element, str) else None
    for each in outputs:
        spellings = [f"{each.name}{each.index}".lower(), "" if each.index else each.name.lower()]
        if match and match[1].lower() in spellings:
            words = components_of(each.register, each.mask)
            chosen = ["xyzwrgba".index(letter) % 4 for letter in match[2] or "xyzw"[: len(words)]]
            if max(chosen) >= len(words):
                raise _wrong(f"{where} names {element!r}, which has {len(words)} components")
            return [words[at] for at in chosen]
    listed = ", ".join(ascii(f"{each.name}{each.index}") for each in outputs) or "nothing"
    raise _wrong(
        f"{where} names {element!r}, which is neither a count of words to skip nor an output of "
        f"its stream. That has {listed}"
    )


def _wrong(message: str) -> OptionsError:
    return OptionsError("bad-option", message + ".")
