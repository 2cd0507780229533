"""Breaks a long line of WGSL where its expression binds most loosely."""

from typing import Final

LINE_LENGTH: Final = 100
_LEAST_ROOM: Final = 48  # that a line has however deeply it is indented
_DEPTH_COST: Final = 4
# What it costs to break before each operator. After a comma it costs nothing.
_OPERATORS: Final = {"|": 1, "&": 1, "+": 2, "-": 2, "*": 3, "/": 3}


def break_lines(text: str) -> str:
    if len(text) <= LINE_LENGTH:
        return text
    return "\n".join([piece for line in text.split("\n") for piece in break_line(line)])


def break_line(line: str) -> list[str]:
    text = line.lstrip()
    if len(line) <= LINE_LENGTH or "//" in text or text.startswith(("@", ")")):
        return [line]
    indent = line[: len(line) - len(text)]
    head, brace, statement = text.partition(" { ")
    if brace:  # a branch that was to share its line with its one statement
        inner = break_line(f"{indent}  {statement.removesuffix(' }')}")
        return [*break_line(f"{indent}{head} {{"), *inner, indent + "}"]
    lines: list[str] = []
    margin, depth, outermost = indent, 0, len(line)
    while True:
        room = max(LINE_LENGTH - len(margin), _LEAST_ROOM)
        at = _best_space(text, room, depth) if len(text) > room else 0
        if not at:
            return [*lines, margin + text]
        lines.append(margin + text[:at])
        depth += text.count("(", 0, at) - text.count(")", 0, at)
        outermost = min(outermost, depth)
        text, margin = text[at + 1 :], indent + ("        " if depth > outermost else "    ")


def _best_space(text: str, room: int, depth: int) -> int:
    """The cheapest that leaves a third of a line before it, or else the last that fits, or 0."""
    best, least = 0, 1 << 20
    for at in range(1, min(room + 1, len(text) - 2)):
        code = ord(text[at])  # compiled, numbers compare several times as fast as strings
        if code == ord("(") or code == ord("["):
            depth += 1
        elif code == ord(")") or code == ord("]"):
            depth -= 1
        elif code == ord(" "):
            cost = 0 if text[at - 1] == "," else -1
            if cost and (text[at + 2] == " " or text[at + 2] == text[at + 1]):
                cost = _OPERATORS.get(text[at + 1], -1)
            if cost >= 0:
                cost += _DEPTH_COST * depth + (100 if 3 * at < room else 0)
                if cost <= least:
                    best, least = at, cost
    return best
