"""Which DXBC instruction each line of WGSL came from."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SourceLocation:
    """A DXBC instruction. `offset` counts bytes from the start of the blob."""

    offset: int
    disassembly: str


def locate_lines(
    texts: Mapping[int, str], first_line: int, offsets: list[int]
) -> dict[int, SourceLocation]:
    """`offsets` has one for each line from the first, and `texts` the instruction at each."""
    locations = {offset: SourceLocation(offset, text) for offset, text in texts.items()}
    return {
        line: locations[offset]
        for line, offset in enumerate(offsets, first_line)
        if offset in locations
    }


def as_document(locations: Mapping[int, SourceLocation], shift: int = 0) -> dict[str, object]:
    """The JSON of a `.map.json`, for a module that has gained `shift` lines at its top."""
    lines = [
        {"line": line + shift, "offset": at.offset, "disassembly": at.disassembly}
        for line, at in locations.items()
    ]
    return {"version": 1, "lines": lines}
