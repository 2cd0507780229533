"""The definitions of a header as they are gathered. Variants repeat each other, so each is once."""

from collections.abc import Iterable

from dxbc2wgsl.driver.header import spelling


class Source:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.lines: list[str] = []
        self._arrays: dict[tuple[str, tuple[str, ...]], str] = {}

    def array(self, type: str, items: Iterable[object], separator: str = ",\n    ") -> str:
        """Its name. C has no empty arrays, so that of none is NULL."""
        key = type, tuple(map(str, items))
        if key[1] and key not in self._arrays:
            # These cannot clash with the names of programs and structs, which avoid "d2w_".
            name = self._arrays[key] = f"d2w_{self.prefix}_{len(self._arrays)}"
            body = separator.join(key[1])
            body = f"\n    {body},\n" if "\n" in body else body
            self.lines.append(f"static {_constant(type)} {name}[] = {{{body}}};")
        return self._arrays.get(key, "NULL")

    def counted(self, type: str, items: Iterable[object], separator: str = ",\n    ") -> str:
        """The two fields that stand for an array."""
        listed = list(items)
        return f"{self.array(type, listed, separator)}, {len(listed)}"

    def words(self, words: Iterable[int]) -> str:
        texts = [f"{each}u" for each in words]
        rows = [", ".join(texts[at : at + 8]) for at in range(0, len(texts), 8)]
        return f"{self.array('uint32_t', rows)}, {len(texts)}"

    def one(self, type: str, *fields: object) -> str:
        """A pointer to a struct."""
        return self.array(type, [spelling.braces(*fields)])

    def text(self, text: str | None) -> str:
        if text is None:
            return "NULL"
        data = spelling.encoded(text)
        if len(data) <= spelling.LONGEST_STRING:
            return spelling.string(data)
        return self.array("char", [f"'\\{byte:o}'" for byte in data + b"\0"], ", ")

    def texts(self, texts: Iterable[str]) -> str:
        return self.counted("char *", map(self.text, texts), ", ")


def _constant(type: str) -> str:
    return f"const {type}const" if type.endswith("*") else f"const {type}"
