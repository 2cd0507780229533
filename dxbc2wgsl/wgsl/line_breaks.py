"""Breaks a long line of WGSL where its expression binds most loosely."""

from typing import Final

from mypy_extensions import i64

LINE_LENGTH: Final = 100
_LEAST_ROOM: Final = 48  # a line gets this many columns however deeply it is indented
_DEPTH_COST: Final = 4
_MATTERS: Final = bytes([code in b" ()[]" for code in range(256)])  # to where a line is broken


def break_lines(text: str) -> str:
    """Few texts have a line that is too long, so the text is only split once one is found."""
    start = 0
    while len(text) - start > LINE_LENGTH:
        start = text.rfind("\n", start, start + LINE_LENGTH + 1) + 1
        if not start:
            return "\n".join([piece for line in text.split("\n") for piece in break_line(line)])
    return text


def break_line(line: str) -> list[str]:
    text = line.lstrip() if len(line) > LINE_LENGTH else ""
    if not text or "//" in text or text[0] == "@" or text[0] == ")":
        return [line]
    indent = line[: len(line) - len(text)]
    if " { " in text:  # an `if` with its one statement on the same line
        head, _, statement = text.partition(" { ")
        inner = break_line(f"{indent}  {statement.removesuffix(' }')}")
        return [*break_line(f"{indent}{head} {{"), *inner, indent + "}"]
    lines: list[str] = []
    data = text.encode()  # under mypyc, bytes are several times faster to index than a str
    margin, start, depth, outermost = indent, 0, 0, len(line)
    while True:
        room = max(LINE_LENGTH - len(margin), _LEAST_ROOM)
        end, depth = _best_space(data, start, room, depth) if len(data) - start > room else (0, 0)
        if not end:
            lines.append(margin + text[start:])
            return lines
        lines.append(margin + text[start:end])
        outermost = min(outermost, depth)
        start, margin = end + 1, indent + ("        " if depth > outermost else "    ")


def _best_space(data: bytes, start: i64, room: i64, depth: i64) -> tuple[int, int]:
    """Returns the index of the cheapest space at which to break, or 0 if there is none.

    Spaces in the first third of the line are a last resort. It also returns the depth of
    parentheses at the break, where `depth` is that at `start`.
    """
    best: i64 = 0
    least: i64 = 1 << 20
    end: i64 = len(data) - 2
    parentheses = best_parentheses = depth + (data[start] == ord("(")) - (data[start] == ord(")"))
    for at in range(start + 1, min(start + room + 1, end)):
        code = data[at]
        if not _MATTERS[code]:
            continue
        if code == ord("(") or code == ord("["):
            depth, parentheses = depth + 1, parentheses + (code == ord("("))
        elif code == ord(")") or code == ord("]"):
            depth, parentheses = depth - 1, parentheses - (code == ord(")"))
        elif code == ord(" ") and (cost := _cost_of_break(data, at)) >= 0:
            cost += _DEPTH_COST * depth + (100 if 3 * (at - start) < room else 0)
            if cost <= least:
                best, least, best_parentheses = at, cost, parentheses
    return best, best_parentheses


def _cost_of_break(data: bytes, at: i64) -> i64:
    """Returns the cost of breaking at a space, or -1 if the line may not break there.

    A break after a comma is free, and one before an operator costs more the tighter it binds.
    """
    if data[at - 1] == ord(","):
        return 0
    operator, after = data[at + 1], data[at + 2]
    if after != ord(" ") and after != operator:
        return -1
    if operator == ord("|") or operator == ord("&"):
        return 1
    if operator == ord("+") or operator == ord("-"):
        return 2
    return 3 if operator == ord("*") or operator == ord("/") else -1
