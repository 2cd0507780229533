"""The entry points' lines as they are written, each with the instruction it came from."""

from typing import Final

from dxbc2wgsl.wgsl.line_breaks import LINE_LENGTH, break_line

_NUMBERED: Final = [f"v{number}" for number in range(256)]


class Lines:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self.origins: list[int] = []
        self.origin = 0
        self.comments: list[tuple[str, int]] = []  # with their origins, to go before the next line
        self._indentation = ""
        self._names = 0
        self._opened_at = 0  # the count of lines just after the last `open`
        # The last guard, the line after it, and its statement if the two share a line.
        self._guard = ""
        self._guard_end = 0
        self._lone_statement = ""

    def add(self, text: str) -> None:
        self._add_comments()
        self.texts.append(self._indentation + text)
        self.origins.append(self.origin)

    def _add_comments(self) -> None:
        if self.comments:
            self.texts += [f"{self._indentation}// {comment}" for comment, _ in self.comments]
            self.origins += [origin for _, origin in self.comments]
            self.comments = []

    def add_all(self, statements: list[str]) -> None:
        for statement in statements:
            self.add(statement)

    def open(self, text: str) -> None:
        self.add(text)
        self._indentation += "  "
        self._opened_at = len(self.texts)

    def close(self) -> None:
        self._add_comments()
        self._indentation = self._indentation[2:]
        self.add("}")

    def close_case(self) -> None:
        """A case of one short statement, or of none, takes one line."""
        count = len(self.texts) - self._opened_at
        if self._opened_at and count <= 1 and not self.comments:
            statement = f" {self.texts[-1].lstrip()} " if count else ""
            line = f"{self.texts[self._opened_at - 1]}{statement}}}"
            if len(line) <= LINE_LENGTH and "{" not in statement and "//" not in statement:
                self.origins[self._opened_at - 1 :] = self.origins[-1:]
                self.texts[self._opened_at - 1 :] = [line]
                self._indentation = self._indentation[2:]
                self._opened_at = 0
                return
        self.close()

    def reopen(self, text: str) -> None:
        self._add_comments()
        self._indentation = self._indentation[2:]
        self.open(text)

    def is_block_empty(self) -> bool:
        """Whether the last line opens a block."""
        return self._opened_at == len(self.texts)

    def replace_opening(self, text: str) -> None:
        self.take_back()
        self._indentation = self._indentation[2:]
        self.open(text)
        self._opened_at = 0

    def take_back(self) -> None:
        self.texts.pop()
        self.origins.pop()
        self._opened_at = 0

    def add_guarded(self, guard: str, statements: list[str]) -> None:
        """Joins the statements just before, if they are under the same guard."""
        if guard == self._guard and len(self.texts) == self._guard_end:
            self.texts.pop()
            origin = self.origins.pop()
            if self._lone_statement:
                self.texts.append(f"{self._indentation}if {guard} {{")
                self.texts.append(f"{self._indentation}  {self._lone_statement}")
                self.origins += [origin, origin]
            self._indentation += "  "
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
        self._guard, self._guard_end = guard, len(self.texts)

    def break_long_lines(self) -> None:
        if any(len(text) > LINE_LENGTH for text in self.texts):
            texts, origins, self.texts, self.origins = self.texts, self.origins, [], []
            done = 0
            for at, text in enumerate(texts):
                if len(text) > LINE_LENGTH:
                    pieces = break_line(text)
                    self.texts += texts[done:at] + pieces
                    self.origins += origins[done:at] + [origins[at]] * len(pieces)
                    done = at + 1
            self.texts += texts[done:]
            self.origins += origins[done:]

    def new_name(self) -> str:
        self._names += 1
        number = self._names - 1
        return _NUMBERED[number] if number < len(_NUMBERED) else f"v{number}"

    def let(self, expression: str, name: str = "") -> str:
        name = name or self.new_name()
        self._add_comments()
        self.texts.append(f"{self._indentation}let {name} = {expression};")
        self.origins.append(self.origin)
        return name
