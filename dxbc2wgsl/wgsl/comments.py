"""Comments that carry an engine's names. Whatever a name holds, it stays within its comment."""

from collections.abc import Sequence
from typing import Final

from dxbc2wgsl.datatypes import CONSTANT_ALIGNMENT, Member, Struct, hlsl_size, split_array

_LONGEST: Final = 300
_MOST_LINES: Final = 100


def comment(text: str) -> str:
    """Returns the text as a one-line comment.

    Unprintable characters are escaped, since WGSL ends a line at several besides the line feed.
    """
    escaped = [char if char.isprintable() else ascii(char)[1:-1] for char in text[:_LONGEST]]
    return "// " + "".join(escaped)


def header(programs: Sequence[str], symbols: Sequence[str]) -> str:
    """Returns a comment with a line for each of an engine's passes that uses the module.

    A pass may have thousands of variants, whose names add `+` and keywords, so only one is named.
    """
    passes: dict[str, list[str]] = {}
    for name in programs:
        passes.setdefault(name.partition("+")[0], []).append(name)
    lines: list[str] = []
    for variants in passes.values():
        more = len(variants) - 1
        rest = f", and {more} more variant{'s' if more > 1 else ''}" if more else ""
        lines.append(comment(variants[0]) + rest)
    lines += [comment(f"Declared as {symbol}") for symbol in symbols if symbol not in passes]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [comment(f"and {len(lines) - _MOST_LINES} more")]
    return "\n".join(lines) + "\n\n"


def row_legend(variables: list[Member], indent: str = "") -> list[str]:
    """Says which rows are which, for a constant buffer that is declared as an array of them."""
    lines: list[str] = []
    for variable in variables[:_MOST_LINES]:
        element, count = split_array(variable.type)
        rows = (hlsl_size(element, CONSTANT_ALIGNMENT) + 15) // 16
        extent = f"[{count}], {rows} row{'s' if rows > 1 else ''} each" if count else ""
        place = f"{'+' if indent else ''}{variable.offset // 16}"
        lines.append(comment(f"{indent}row {place}: {element.name} {variable.name}{extent}"))
        if isinstance(element, Struct) and not indent:
            lines += row_legend(element.members, "  ")
    return lines
