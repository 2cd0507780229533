"""The entry point's statements as they are written, each with the instruction it came from."""

from dxbc2wgsl.ir.nodes import NO_SOURCES, Lane, Value
from dxbc2wgsl.ir.template import ATOM


class Lines:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self.origins: list[int] = []
        self.origin = 0
        self._indentation = "  "
        self._names = 0
        # The last guard, the line after it, and its statement if the two share a line.
        self._guard = ""
        self._guard_end = 0
        self._lone_statement = ""

    def add(self, text: str) -> None:
        self.texts.append(self._indentation + text)
        self.origins.append(self.origin)

    def open(self, text: str) -> None:
        self.add(text)
        self._indentation += "  "

    def close(self) -> None:
        self._indentation = self._indentation[2:]
        self.add("}")

    def reopen(self, text: str) -> None:
        self._indentation = self._indentation[2:]
        self.open(text)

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
            for statement in statements:
                self.add(statement)
            self.close()
        self._guard, self._guard_end = guard, len(self.texts)

    def take_back(self, text: str) -> bool:
        """Removes the last line if it is this one."""
        if not self.texts or self.texts[-1].lstrip() != text:
            return False
        self.texts.pop()
        self.origins.pop()
        return True

    def bare_loop(self) -> int:
        """The line that opens a loop which so far holds only comments, or -1."""
        at = len(self.texts) - 1
        while at > 0 and self.texts[at].lstrip().startswith("//"):
            at -= 1
        return at if at >= 0 and self.texts[at].lstrip() == "loop {" else -1

    def replace_opening(self, at: int, text: str) -> None:
        """The comments that followed the old line come before the new one."""
        self.texts[at:] = [comment[2:] for comment in self.texts[at + 1 :]]
        del self.origins[at]
        self.reopen(text)

    def new_name(self) -> str:
        self._names += 1
        return "v" + str(self._names - 1)

    def let(self, expression: str) -> str:
        name = self.new_name()
        self.texts.append(f"{self._indentation}let {name} = {expression};")
        self.origins.append(self.origin)
        return name

    def define(self, value: Value, expression: str) -> None:
        value.text = self.let(expression)
        value.precedence = ATOM
        value.is_inlined = False
        value.sources = NO_SOURCES  # so that a large shader's text takes the place of its IR

    def pin(self, lanes: list[Lane]) -> None:
        """Names what was to be inlined, for an operand that will be printed more than once."""
        for lane in lanes:
            if lane.value.is_inlined:
                self.define(lane.value, lane.value.text)
