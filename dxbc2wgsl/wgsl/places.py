"""The words that an access names, and the test that they are in range."""

from mypy_extensions import mypyc_attr

from dxbc2wgsl.ir.memory import Access
from dxbc2wgsl.layout.declared import DeclaredMemory
from dxbc2wgsl.wgsl.arrays import bound_length, element_of
from dxbc2wgsl.wgsl.operands import cast
from dxbc2wgsl.wgsl.templates import LESS_THAN
from dxbc2wgsl.wgsl.types import type_name


def length_of(declared: DeclaredMemory) -> str:
    length = declared.memory.length
    return (declared.length_name or f"{length}u") if length else bound_length(declared)


@mypyc_attr(acyclic=True)
class Words:
    """An access, in its memory as that is declared.

    In each method, `element` is the text of an index or, if the access is to a part, that of the
    element already read. `word` is the text of a dynamic index within the element, or is empty.
    """

    def __init__(self, declared: DeclaredMemory, access: Access) -> None:
        self.declared = declared
        self.access = access
        self.field = declared.field_at(access.word)
        self.first = access.word - self.field.word  # within the field
        self.is_in_vector = self.field.width > 1 and not self.field.is_array

    def guard(self, element: str, word: str) -> str:
        tests = []
        if self.access.checks_element:
            tests.append(f"{element} < {length_of(self.declared)}")
        if self.access.checks_word:
            tests.append(f"{word} < {self.declared.stride}u")
        return " && ".join(tests)

    def whole_field(self, element: str) -> str:
        whole = element if self.access.is_part else element_of(self.declared, element)
        return whole + self.field.path()

    def word(self, element: str, word: str, at: int) -> str:
        """Returns the text for word number `at` of the access."""
        if self.declared.memory.is_raw:
            return self.whole_field(f"{element} + {at}u" if at else element)
        inside = self.first + at
        if self.field.is_array:
            return f"{self.whole_field(element)}[{word or inside}]"
        return self.whole_field(element) + ("." + "xyzw"[inside] if self.field.width > 1 else "")

    def swizzle(self) -> str:
        """The letters of its words in the field."""
        return "xyzw"[self.first : self.first + self.access.count]

    def read(self, element: str, word: str, type: int) -> str:
        text, held = self._read_as_held(element, word), self.field.type
        return text if held == type else cast(text, held, type, self.access.count, LESS_THAN)

    def _read_as_held(self, element: str, word: str) -> str:
        count = self.access.count
        if self.is_in_vector:
            return self.whole_field(element) + (
                "." + self.swizzle() if count < self.field.width else ""
            )
        words = [self.word(element, word, at) for at in range(count)]
        if self.field.is_atomic:
            words = [f"atomicLoad(&{place})" for place in words]
        if count == 1:
            return words[0]
        return f"{type_name(self.field.type, count)}({', '.join(words)})"

    def store(self, element: str, word: str, at: int, text: str) -> str:
        """Returns the statement that stores word number `at` of the access."""
        place = self.word(element, word, at)
        return f"atomicStore(&{place}, {text});" if self.field.is_atomic else f"{place} = {text};"
