"""Which instructions each line of WGSL came from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache


@dataclass(frozen=True, slots=True)
class SourceLocation:
    """An instruction. `offset` counts bytes from the start of the blob.

    For a line, that is its outermost operation, and `instructions` are all that it stands for.
    """

    offset: int
    disassembly: str
    instructions: tuple["SourceLocation", ...] = field(default=(), compare=False, repr=False)


def locate_lines(
    origins: list[list[int]], first_line: int, quote: Callable[[int], str]
) -> dict[int, SourceLocation]:
    @cache
    def instruction(offset: int) -> SourceLocation:
        return SourceLocation(offset, quote(offset))

    return {
        line: SourceLocation(
            each[0], instruction(each[0]).disassembly, tuple(map(instruction, sorted(set(each))))
        )
        for line, each in enumerate(origins, first_line)
        if each
    }


def as_document(locations: Mapping[int, SourceLocation], shift: int = 0) -> dict[str, object]:
    """The JSON of a `.map.json`, for a module that has gained `shift` lines at its top."""
    lines = [
        {"line": line + shift, **_plain(at), "instructions": list(map(_plain, at.instructions))}
        for line, at in locations.items()
    ]
    return {"version": 1, "lines": lines}


def _plain(location: SourceLocation) -> dict[str, object]:
    return {"offset": location.offset, "disassembly": location.disassembly}
