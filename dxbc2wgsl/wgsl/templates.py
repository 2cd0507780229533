"""A WGSL pattern, split once so that filling it in is plain concatenation.

In a pattern, `{0}` is a source, `#` the result's type, and `$name` a function in helpers/.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

# Precedence, tightest first. An operand looser than its placeholder's `limit` gets parentheses.
ATOM: Final = 0
UNARY: Final = 1
PRODUCT: Final = 2
SUM: Final = 3
LOOSE: Final = 4  # shifts, bit operators and comparisons, which WGSL does not let mix
LESS_THAN: Final = 5  # `f(a < b, c >= d)` would parse as a template list

# Step.source takes these values for a placeholder that is not a source.
RESULT_TYPE: Final = -1
HELPER: Final = -2

_COMPARISONS: Final = ("<", "<=", ">", ">=", "==", "!=")


class Step:
    """Literal text, then one placeholder."""

    def __init__(self, prefix: str, placeholder: str, suffix: str) -> None:
        self.prefix = prefix
        self.helper = placeholder[1:] if placeholder[0] == "$" else ""
        self.source: i64 = (
            HELPER if self.helper else RESULT_TYPE if placeholder == "#" else int(placeholder[1])
        )
        self.limit: i64 = min(_limit_after(prefix), _limit_before(suffix))


def _limit_after(text: str) -> int:
    if not text or text.endswith(("(", ", ")):
        return LESS_THAN
    if not text.endswith(" "):
        return ATOM
    operator = text.split()[-1]
    if operator in ("+", "-"):
        return PRODUCT
    return SUM if operator in _COMPARISONS else UNARY


def _limit_before(text: str) -> int:
    if not text or text[0] == ")":
        return LESS_THAN
    if text[0] == ",":
        return LOOSE
    if text[0] != " ":
        return ATOM
    operator = text.split()[0]
    if operator in ("*", "/", "%"):
        return PRODUCT
    return SUM if operator in ("+", "-") or operator in _COMPARISONS else UNARY


def _precedence(pattern: str) -> int:
    start, end = pattern.find("("), pattern.rfind(")")
    outside = pattern[:start] + pattern[end + 1 :] if 0 <= start < end else pattern
    operators = outside.split()[1::2]
    if not operators:
        return UNARY if pattern.startswith(("-", "!", "~")) else ATOM
    if "<" in operators:
        return LESS_THAN
    if "+" in operators or "-" in operators:
        return SUM
    return PRODUCT if operators[0] in ("*", "/", "%") else LOOSE


def _split(pattern: str) -> list[str]:
    """Splits a pattern into alternating text and placeholders.

    A regular expression would be simpler, but compiling it would slow every start.
    """
    pieces = [""]
    at = 0
    while at < len(pattern):
        end = at + 1
        if pattern[at] == "$":
            while pattern[end : end + 1].isalnum() or pattern[end : end + 1] == "_":
                end += 1
        elif pattern[at] == "{" and pattern[end : end + 1].isdigit():
            end += 2
        if end > at + 1 or pattern[at] == "#":
            pieces += [pattern[at:end], ""]
        else:
            pieces[-1] += pattern[at]
        at = end
    return pieces


class Template:
    def __init__(self, pattern: str) -> None:
        pieces = _split(pattern)
        self.steps = vec[Step](
            [Step(pieces[at - 1], pieces[at], pieces[at + 1]) for at in range(1, len(pieces), 2)]
        )
        self.suffix = pieces[-1]
        self.precedence: i64 = _precedence(pattern)
        # Only arithmetic operators take a scalar beside a vector.
        self.broadcasts = self.precedence in (PRODUCT, SUM)
