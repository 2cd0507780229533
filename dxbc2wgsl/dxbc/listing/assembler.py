"""Finds the listings in a text, and assembles each into a blob."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Final, NamedTuple

from dxbc2wgsl.diagnostics import Error, MalformedError, ShaderWarning
from dxbc2wgsl.dxbc import limits, spelling
from dxbc2wgsl.dxbc.container.identification import old_listing
from dxbc2wgsl.dxbc.listing import container, instructions
from dxbc2wgsl.dxbc.listing.header import read_header
from dxbc2wgsl.dxbc.listing.signatures import add_element
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.reader import read_program

_MOST_LINES: Final = 3 * limits.INSTRUCTIONS  # debug builds have a `#line` and a gap for each
_PROFILE: Final = re.compile(r"([pvghdc]s)_(\d)_(\w)", re.IGNORECASE)
# A text in quotes, which may hold anything; or else a comment, which may run to the file's end.
_ASIDE: Final = re.compile(r'"[^\n]*+|//([^\n]*+)|/\*.*?(?:\*/|\Z)|[;#](?<!1\.#)[^\n]*+', re.DOTALL)
# What `fxc /Ni` and `/No` put before an instruction.
_NUMBERING: Final = re.compile(r"(?:\d++ )?(?:0x[0-9a-fA-F]++|\d++) ?: ?")
_LITERAL: Final = re.compile(r"\b([ld])\(([^()]*+)\)|\{([^{}]*+)\}")
_SIX_DECIMALS: Final = re.compile(r"(?<![\d.])\d++\.\d{6}(?![\deE])")
_FOOTER: Final = re.compile(r"\s*Approximately \d+ instruction slot")
_GUESSED: Final = ShaderWarning(
    "guessed-signature",
    "the listing has no signatures in its comments, so register N was taken for a float TEXCOORDN. "
    "Keep fxc's comments, or end each declaration with its semantic, as in `: COLOR0 uint`",
)


class Listing(NamedTuple):
    comments: list[str]  # those above the profile
    lines: list[tuple[int, str]]  # the profile and the code, each line with its line number
    has_footer: bool = False


class Assembled(NamedTuple):
    blob: bytes
    lines: dict[int, int]  # the number of each instruction's line, by its offset in the blob
    warnings: list[ShaderWarning]


def find_listings(text: str) -> Iterator[Listing]:
    """The listings in a text, of which an effect has several. Raises if all are Direct3D 9's."""
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > _MOST_LINES:
        raise limits.exceeded("lines in a listing", _MOST_LINES, None)
    comments: list[str] = []
    listings: list[Listing] = []
    lines: list[tuple[int, str]] | None = None  # of the listing that is open
    for number, line, comment in split_lines(text):
        if _PROFILE.fullmatch(line):
            lines = [(number, line.lower())]
            # Feature level 9 has a Direct3D 9 shader between the comments and the real one.
            listings.append(Listing(comments, lines))
            comments = comments if line[3] < "4" else []
        elif line.startswith("}"):
            lines = None
        elif line and lines is not None:
            lines.append((number, line))
            comments = comments if lines[0][1][3] < "4" else []
        elif _FOOTER.match(comment) and lines and lines[0][1][3] >= "4":
            listings[-1] = listings[-1]._replace(has_footer=True)
        elif comment:
            comments.append(comment)
    listings = [each for each in listings if _has_code(each)]
    if listings and all(each.lines[0][1][3] < "4" for each in listings):
        raise old_listing()
    return (each for each in listings if each.lines[0][1][3] >= "4")


def _has_code(listing: Listing) -> bool:
    """Notes and build scripts name profiles too, but have no instruction after them."""
    for _, line in listing.lines[1:3]:
        with suppress(ValueError):
            return bool(
                line.lower().startswith(("dcl_", "dcl ", "def ")) or instructions.encode(line)
            )
    return False


def split_lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its code with single spaces, and its `//` comment."""

    def marked(match: re.Match[str]) -> str:
        if match[0].startswith('"'):
            return match[0]
        return "\n" * match[0].count("\n") or " " if match[1] is None else f"\0{match[1]}"

    rows: list[str] = []  # the lines so far of an immediate constant buffer with open braces
    first = depth = 0
    for number, whole in enumerate(_ASIDE.sub(marked, text.rstrip("\0\x1a")).split("\n"), 1):
        code, _, comment = whole.partition("\0")
        line = " ".join(code.split())
        if line[:1].isdigit() and not rows and (numbering := _NUMBERING.match(line)):
            line = line[numbering.end() :]
        if not rows and not line.lower().startswith(instructions.CONSTANTS):
            yield number, line, comment
            continue
        first, depth = first if rows else number, depth + line.count("{") - line.count("}")
        rows.append(line)
        if depth <= 0 and "}" in line:
            yield first, " ".join(rows), ""
            rows, depth = [], 0
    if rows:
        raise _at_line(first, "the braces of the immediate constant buffer are not closed")


def _at_line(number: int, problem: str) -> MalformedError:
    return MalformedError("bad-listing", f"line {number}: {problem}")


def encode(listing: Listing) -> tuple[container.Chunks, list[bytes], bool]:
    """The chunks, each line's tokens, and whether a semantic was guessed. Nothing is checked."""
    (number, profile), *lines = listing.lines
    code, is_guessed = [], False
    try:
        program = Program(spelling.STAGES.index(profile[:2]), int(profile[3]), int(profile[5]))
        given = read_header(listing.comments, program)
        for number, line in lines:  # noqa: B007
            is_declaration = line[:4].lower() == "dcl_"
            line, _, annotation = line.partition(" : ") if is_declaration else (line, "", "")
            code.append(instructions.encode(line))
            if is_declaration:
                is_guessed |= add_element(program, code[-1], annotation, given)
                if len(program.inputs) + len(program.outputs) > 3 * limits.SIGNATURE_ELEMENTS:
                    raise limits.exceeded("inputs and outputs", limits.SIGNATURE_ELEMENTS, None)
    except ValueError as error:
        raise _at_line(number, str(error)) from None
    try:
        return container.chunks_of(program, b"".join(code)), code, is_guessed
    except ValueError as error:
        raise _at_line(listing.lines[0][0], f"in the comments above, {error}") from None


def assemble(listing: Listing, work: limits.Work = limits.unmetered) -> Assembled:
    """Assembles a blob and checks that it decodes. An error names the line at fault."""
    if len(listing.lines) > limits.INSTRUCTIONS:
        raise limits.exceeded("instructions", limits.INSTRUCTIONS, None)
    if len(listing.comments) > 4 * limits.REFLECTION_ENTRIES:
        raise limits.exceeded("comments above a listing", 4 * limits.REFLECTION_ENTRIES, None)
    work(100 + 4 * (len(listing.lines) + len(listing.comments)))
    first = listing.lines[0][0]
    chunks, code, is_guessed = encode(listing)
    blob = container.container(chunks)
    offsets = accumulate(map(len, code), initial=len(blob) - sum(map(len, code)))
    lines = dict(zip(offsets, (number for number, _ in listing.lines[1:]), strict=False))
    try:
        program = read_program(blob)
    except Error as error:
        # A missing operand is reported at the first byte of the next instruction, so step back.
        at = (error.offset or 0) - (error.code == "bad-instruction")
        number = max((line for start, line in lines.items() if start <= at), default=first)
        raise type(error)(error.code, f"line {number}: {error.message}") from None
    if not listing.has_footer:
        _check_end(program, listing.lines[-1][0])
    return Assembled(blob, lines, [*[_GUESSED] * is_guessed, *_rounded(listing)])


def _check_end(program: Program, last_line: int) -> None:
    """Refuses a listing that may be cut short: without fxc's footer, it must end in `ret`."""
    depth, has_returned = 0, False
    for instruction in program.code:
        name = instruction.opcode.name
        depth += (name in ("if", "loop", "switch")) - name.startswith("end")
        if name == "label" or name.endswith("_phase"):
            has_returned = False
        has_returned |= name == "ret" and depth <= 0
    if not has_returned and depth <= 0:  # the lifter points at a construct that is left open
        raise _at_line(last_line, "the listing ends with no `ret`. If it is whole, add one")


def _rounded(listing: Listing) -> list[ShaderWarning]:
    """Warns of floats that fxc may have rounded to six decimals. 3DMigoto's listings are exact."""
    if any("3dmigoto" in each.lower() for each in listing.comments):
        return []
    suspects = [number for number, line in listing.lines if _may_be_rounded(line)]
    if not suspects:
        return []
    more = f" and {len(suspects) - 1} more" if len(suspects) > 1 else ""
    message = (
        f"floats on line {suspects[0]}{more} have six decimals, as fxc rounds them, so a tiny one "
        "may have become 0. Give the blob, or list it with `fxc /Lx` or `dxbc2wgsl inspect`"
    )
    return [ShaderWarning("rounded-floats", message)]


def _may_be_rounded(line: str) -> bool:
    """Whether a float may be rounded. Multiples of 1/64 and padding zeros count as exact."""
    for letter, inside, row in _LITERAL.findall(line) if "." in line and '"' not in line else ():
        texts = _SIX_DECIMALS.findall(inside or row)
        # From 16 up, no two floats have the same six decimals.
        if any(float(e) * 64 % 1 and (float(e) < 16 or letter == "d") for e in texts):
            return True
        is_zero = [float(each) == 0 for each in texts]
        # A move and a table print a true zero as the integer 0.
        if any(is_zero) and (all(is_zero) or row or line.startswith("mov")):
            return True
    return False
