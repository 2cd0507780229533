"""The entry points' lines as they are written, each with the instruction it came from."""

from typing import Final

from librt.strings import StringWriter
from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.wgsl.line_breaks import LINE_LENGTH, break_line

_NEW_LINE: Final = 10
_NUMBERED: Final = vec[str]([f"v{number}" for number in range(256)])
_INDENTATIONS: Final = vec[str](["  " * depth for depth in range(16)])


@mypyc_attr(acyclic=True)
class _Line:
    """Its parts are put together only once, when the whole module is."""

    def __init__(self, depth: i64, name: str, text: str, origin: i64) -> None:
        self.depth = depth
        self.name = name  # if it is a `let`, whose expression is `text`
        self.text = text
        self.origin = origin

    def length(self) -> i64:
        length: i64 = 2 * self.depth + len(self.text)
        return length + len(self.name) + len("let  = ;") if self.name else length

    def write(self, out: StringWriter, is_indented: bool = True) -> None:
        if is_indented and self.depth:
            out.write(
                _INDENTATIONS[self.depth]
                if self.depth < len(_INDENTATIONS)
                else "  " * int(self.depth)
            )
        if self.name:
            out.write("let ")
            out.write(self.name)
            out.write(" = ")
        out.write(self.text)
        if self.name:
            out.append(ord(";"))

    def spelled(self, is_indented: bool) -> str:
        out = StringWriter()
        self.write(out, is_indented)
        return out.getvalue()


@mypyc_attr(acyclic=True)
class Lines:
    def __init__(self) -> None:
        self.origin: i64 = 0
        self.comments: list[tuple[str, int]] = []  # with their origins, to go before the next line
        self._lines: list[_Line] = []
        self._depth: i64 = 0
        self._names: i64 = 0
        self._opened_at: i64 = 0  # the count of lines just after the last `open`
        # The last guard, the line after it, and its statement if the two share a line.
        self._guard = ""
        self._guard_end: i64 = 0
        self._lone_statement = ""

    def is_empty(self) -> bool:
        return not self._lines

    def add(self, text: str, name: str = "") -> None:
        if self.comments:
            self._add_comments()
        self._lines.append(_Line(self._depth, name, text, self.origin))

    def _add_comments(self) -> None:
        for comment, origin in self.comments:
            self._lines.append(_Line(self._depth, "", f"// {comment}", origin))
        self.comments.clear()

    def add_all(self, statements: list[str]) -> None:
        for statement in statements:
            self.add(statement)

    def open(self, text: str) -> None:
        self.add(text)
        self._depth += 1
        self._opened_at = len(self._lines)

    def _end_block(self) -> None:
        if self.comments:
            self._add_comments()
        self._depth -= 1

    def close(self) -> None:
        self._end_block()
        self.add("}")

    def close_case(self) -> None:
        """A case of one short statement, or of none, takes one line."""
        count = len(self._lines) - self._opened_at
        if self._opened_at and count <= 1 and not self.comments:
            label, last = self._lines[self._opened_at - 1], self._lines[-1]
            statement = f" {last.spelled(False)} " if count else ""
            line = _Line(label.depth, "", f"{label.text}{statement}}}", last.origin)
            if line.length() <= LINE_LENGTH and "{" not in statement and "//" not in statement:
                self._lines[self._opened_at - 1 :] = [line]
                self._depth -= 1
                self._opened_at = 0
                return
        self.close()

    def reopen(self, text: str) -> None:
        self._end_block()
        self.open(text)

    def is_block_empty(self) -> bool:
        """Whether the last line opens a block."""
        return self._opened_at == len(self._lines)

    def replace_opening(self, text: str) -> None:
        self.take_back()
        self._depth -= 1
        self.open(text)
        self._opened_at = 0

    def take_back(self) -> None:
        self._lines.pop()
        self._opened_at = 0

    def add_guarded(self, guard: str, statements: list[str]) -> None:
        """Joins the statements just before, if they are under the same guard."""
        if guard == self._guard and len(self._lines) == self._guard_end:
            origin = self._lines.pop().origin
            if self._lone_statement:
                self._lines.append(_Line(self._depth, "", f"if {guard} {{", origin))
                self._lines.append(_Line(self._depth + 1, "", self._lone_statement, origin))
            self._depth += 1
            self._lone_statement = ""
        elif len(statements) == 1:
            self._lone_statement = statements[0]
        else:
            self._lone_statement = ""
            self.open(f"if {guard} {{")
        if self._lone_statement:
            self.add(f"if {guard} {{ {self._lone_statement} }}")
        else:
            self.add_all(statements)
            self.close()
        self._guard, self._guard_end = guard, len(self._lines)

    def new_name(self) -> str:
        self._names += 1
        number = self._names - 1
        return _NUMBERED[number] if number < len(_NUMBERED) else f"v{number}"

    def let(self, expression: str, name: str = "") -> str:
        name = name or self.new_name()
        self.add(expression, name)
        return name

    def write(self, out: StringWriter) -> list[int]:
        """Breaks the lines that are too long. Returns the origin of each that it has written."""
        origins: list[int] = []
        for line in self._lines:
            if line.length() <= LINE_LENGTH:
                line.write(out)
                out.append(_NEW_LINE)
                origins.append(line.origin)
                continue
            for piece in break_line(line.spelled(True)):
                out.write(piece)
                out.append(_NEW_LINE)
                origins.append(line.origin)
        return origins
