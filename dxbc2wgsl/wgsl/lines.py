"""The entry points' lines as they are written."""

from typing import Final

from librt.strings import StringWriter
from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.wgsl.line_breaks import LINE_LENGTH, break_line

_NEW_LINE: Final = 10
_NUMBERED: Final = vec[str]([f"v{number}" for number in range(256)])
_INDENTATIONS: Final = vec[str](["  " * depth for depth in range(16)])
_LETS: Final = vec[str]([each + "let " for each in _INDENTATIONS])


@mypyc_attr(acyclic=True)
class Line:
    """One line of an entry point. Its parts are joined only when the whole module is written."""

    def __init__(self, depth: i64, name: str, text: str, subject: i64) -> None:
        self.depth = depth
        self.name = name  # if it is a `let`, whose expression is `text`
        self.text = text
        self.subject = subject  # the number of the value that was being written, or 0

    def length(self) -> i64:
        length: i64 = 2 * self.depth + len(self.text)
        return length + len(self.name) + len("let  = ;") if self.name else length

    def write(self, out: StringWriter) -> None:
        """Writes the line, broken into several if it is too long."""
        if self.length() <= LINE_LENGTH:
            self._write(out, True)
        else:
            out.write("\n".join(break_line(self.spelled(True))))
        out.append(_NEW_LINE)

    def _write(self, out: StringWriter, is_indented: bool) -> None:
        depth = self.depth
        if not is_indented:
            depth = 0
        if depth >= len(_INDENTATIONS):
            out.write("  " * int(depth))
            depth = 0
        if self.name:
            out.write(_LETS[depth])
            out.write(self.name)
            out.write(" = ")
            out.write(self.text)
            out.append(ord(";"))
        else:
            out.write(_INDENTATIONS[depth])
            out.write(self.text)

    def spelled(self, is_indented: bool) -> str:
        out = StringWriter()
        self._write(out, is_indented)
        return out.getvalue()


@mypyc_attr(acyclic=True)
class Lines:
    def __init__(self) -> None:
        self.subject: i64 = 0
        self.written: list[Line] = []
        self._depth: i64 = 0
        self._names: i64 = 0
        self._opened_at: i64 = 0  # the count of lines just after the last `open`
        # The last guard, the line after it, and its statement if the two share a line.
        self._guard = ""
        self._guard_end: i64 = 0
        self._lone_statement = ""

    def add(self, text: str, name: str = "") -> None:
        self.written.append(Line(self._depth, name, text, self.subject))

    def add_all(self, statements: list[str]) -> None:
        for statement in statements:
            self.add(statement)

    def open(self, text: str) -> None:
        self.add(text)
        self._depth += 1
        self._opened_at = len(self.written)

    def close(self) -> None:
        self._depth -= 1
        self.add("}")

    def close_case(self) -> None:
        """A case of one short statement, or of none, takes one line."""
        count = len(self.written) - self._opened_at
        if self._opened_at and count <= 1:
            label, last = self.written[self._opened_at - 1], self.written[-1]
            statement = f" {last.spelled(False)} " if count else ""
            line = Line(label.depth, "", f"{label.text}{statement}}}", last.subject)
            if line.length() <= LINE_LENGTH and "{" not in statement and "//" not in statement:
                self.written[self._opened_at - 1 :] = [line]
                self._depth -= 1
                self._opened_at = 0
                return
        self.close()

    def reopen(self, text: str) -> None:
        self._depth -= 1
        self.open(text)

    def is_block_empty(self) -> bool:
        """Whether the last line opens a block."""
        return self._opened_at == len(self.written)

    def replace_opening(self, text: str) -> None:
        self.take_back()
        self.reopen(text)
        self._opened_at = 0

    def take_back(self) -> None:
        self.written.pop()
        self._opened_at = 0

    def add_guarded(self, guard: str, statements: list[str]) -> None:
        """Adds statements under a guard, sharing the previous `if` when it has the same guard."""
        if guard == self._guard and len(self.written) == self._guard_end:
            subject = self.written.pop().subject
            if self._lone_statement:
                self.written.append(Line(self._depth, "", f"if {guard} {{", subject))
                self.written.append(Line(self._depth + 1, "", self._lone_statement, subject))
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
        self._guard, self._guard_end = guard, len(self.written)

    def new_name(self) -> str:
        self._names += 1
        number = self._names - 1
        return _NUMBERED[number] if number < len(_NUMBERED) else f"v{number}"

    def let(self, expression: str, name: str = "") -> str:
        name = name or self.new_name()
        self.add(expression, name)
        return name
