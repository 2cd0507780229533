"""Elements of the arrays in a constant buffer whose variables are known.

Direct3D checks only the buffer's bounds, so an index that leaves its array reads other variables.
Where one may, a function of ours gives any row of the buffer, and the element is made from those.
If that function would be long, the layout has made the buffer flat: an array of rows, from which
every element is made.
"""

from typing import Final

from dxbc2wgsl.datatypes import I32, U32, DataType, Matrix, Numeric, Struct
from dxbc2wgsl.ir.memory import Element, access_of, element_access
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.layout.declared import DeclaredBuffer
from dxbc2wgsl.layout.uniforms import Place, end_of, item_of, stride_of, words_of
from dxbc2wgsl.layout.variables import Layout
from dxbc2wgsl.wgsl.arrays import element_of
from dxbc2wgsl.wgsl.operands import Printer, cast, zero
from dxbc2wgsl.wgsl.templates import LOOSE
from dxbc2wgsl.wgsl.types import function_text, spell_type, type_name

_INDICES: Final = ["i", "j", "layer", "level"]  # no variable of the module has these names
# What an element is made from: rows that are known to be its own, any rows, or FXC's masks.
_OWN_ROWS: Final = 0
_ANY_ROWS: Final = 1
_MASKS: Final = 2
# A branch to an element's own rows saves a sixth of a lighting loop's time on NVIDIA's driver. Past
# this many reads of a row, the branches would take longer to compile than the rest of the shader.
_MOST_BRANCHED_READS: Final = 32
_STRAY: Final = "// As in Direct3D, an index that leaves its array reads the rest of the buffer.\n"
_MASKED: Final = "// FXC chose the element with masks, which give this for an index out of range."


def part_expression(printer: Printer, value: Value) -> str:
    access, whole = access_of(value), value.sources[0]
    holder = place_of(printer.layout, element_access(printer.ir.value(whole))).type
    return words_in(printer.operand(whole, U32), holder, access.word, access.count, value.type)


def element_expression(printer: Printer, value: Value) -> str:
    element = element_access(value)
    if element.checks_element or printer.layout.of_buffer(element.buffer).is_flat:
        indices = [printer.operand(lanes, U32) for lanes in value.sources]
        return f"{_accessor(printer, element, value.type)}({', '.join(indices)})"
    indices = [
        printer.operand(lanes, I32 if printer.ir.value(lanes).type == I32 else U32)
        for lanes in value.sources
    ]
    return _direct(printer.layout, element, indices, value.type)


def place_of(layout: Layout, element: Element, indices: list[str] = _INDICES) -> Place:
    buffer = layout.of_buffer(element.buffer)
    assert buffer.type is not None
    place = Place(buffer.name, buffer.type, element.word)
    place.to_element([level.stride for level in element.levels], indices)
    return place


def _direct(layout: Layout, element: Element, indices: list[str], type: int) -> str:
    place = place_of(layout, element, indices)
    if not element.count:
        return place.path
    return words_in(place.path, place.type, place.word, element.count, type)


def fixed_words(buffer: DeclaredBuffer, word: int, width: int, type: int) -> str:
    """Returns an expression for adjacent words of one row, however the buffer is declared."""
    if buffer.type is not None and not buffer.is_flat:
        return words_in(buffer.name, buffer.type, word, width, type)
    text = element_of(buffer, str(word // 4)) + _swizzle(word % 4, width, 4)
    return _cast(text, buffer.fields[0].type, type, width)


def words_in(path: str, holder: DataType, first: int, count: int, type: int) -> str:
    """Returns adjacent words as one vector, whichever members hold them. Padding reads as 0."""
    pieces: list[tuple[str, int, int]] = []  # text, type and width
    word = first
    while word < first + count:
        place = Place(path, holder, word)
        vector = place.to_vector()
        width = min(vector.words - place.word, first + count - word)
        if width > 0:
            pieces.append(
                (place.path + _swizzle(place.word, width, vector.words), vector.type, width)
            )
        else:
            pieces.append(("", 0, 1))
        word += max(width, 1)
    types = {held for _, held, _ in pieces if held}
    shared = types.pop() if len(types) == 1 else type
    texts = [
        _cast(text, held, shared, width) if text else zero(shared, 1)
        for text, held, width in pieces
    ]
    text = texts[0] if len(texts) == 1 else f"{type_name(shared, count)}({', '.join(texts)})"
    return _cast(text, shared, type, count)


def _swizzle(first: int, count: int, width: int) -> str:
    return "" if count == width else "." + "xyzw"[first : first + count]


def _cast(text: str, source: int, type: int, width: int) -> str:
    return text if source == type else cast(text, source, type, width, LOOSE)


def _accessor(printer: Printer, element: Element, type: int) -> str:
    tests = [
        f"{_INDICES[at]} < {level.length}u"
        for at, level in enumerate(element.levels)
        if level.is_checked
    ]
    test = " && ".join(tests) if element.checks_element else ""
    direct = f"if {test} {{ return {_direct(printer.layout, element, _INDICES, type)}; }}"
    key = f"{direct} {element.limit} {element.strays()} {element.is_masked}"
    name = printer.accessors.get(key)
    if name is None:
        name = printer.accessors[key] = printer.names.claim(element.array + "_at")
        result = place_of(printer.layout, element).type
        spelled = type_name(type, element.count) if element.count else spell_type(result)
        buffer = printer.layout.of_buffer(element.buffer)
        nothing = zero(type, element.count) if element.count else spelled + "()"
        rest = [f"return {nothing};"]
        if element.is_masked:
            rest = [_MASKED, *_assembled(printer, element, result, type, _MASKS)]
        elif element.strays():
            rest = [f"if i >= {element.limit}u {{ return {nothing}; }}"] if element.limit else []
            rest += _assembled(printer, element, result, type, _ANY_ROWS)
        body = [direct, *rest]
        if element.strays() and buffer.stray_reads > _MOST_BRANCHED_READS:
            body = rest if buffer.is_flat else body
        elif buffer.is_flat:
            body = _assembled(printer, element, result, type, _OWN_ROWS)
            body = [f"if {test} {{", *["  " + each for each in body], "}", *rest] if test else body
        parameters = ", ".join([index + ": u32" for index in _INDICES[: len(element.levels)]])
        printer.functions[name] = function_text(f"fn {name}({parameters}) -> {spelled}", body)
    return name


class _Parts:
    """Reads the parts of an element, from one of the three sources."""

    def __init__(self, printer: Printer, element: Element, source: int) -> None:
        self._printer = printer
        self._element = element
        self._source = source
        self.buffer = printer.layout.of_buffer(element.buffer)
        self.names: dict[int, str] = {}  # the names of rows that are read more than once, by number

    def row(self, first: int) -> str:
        terms = [
            _INDICES[at] if level.stride == 1 else f"{level.stride}u * {_INDICES[at]}"
            for at, level in enumerate(self._element.levels)
        ]
        number = " + ".join([*terms, f"{first}u"] if first else terms)
        if self._source != _ANY_ROWS:
            return element_of(self.buffer, number)
        return f"{_row_function(self._printer, self.buffer)}({number})"

    def read(self, word: int, width: int, type: int) -> str:
        if self._source == _MASKS:
            return _from_masks(self.buffer, self._element, word, width, type)
        row = self.names.get(word // 4) or self.row(word // 4)
        return _cast(row + _swizzle(word % 4, width, 4), self.buffer.stray_type, type, width)


def _assembled(
    printer: Printer, element: Element, result: DataType, type: int, source: int
) -> list[str]:
    """The statements that put an element together, and return it."""
    parts = _Parts(printer, element, source)
    if element.count:
        return [f"return {parts.read(element.word, element.count, type)};"]
    if isinstance(result, Matrix) and not element.is_masked:
        words = range(element.word, element.word + 4 * result.vectors, 4)
        columns = [parts.read(word, result.words, result.type) for word in words]
        return [f"return {spell_type(result)}(", *[f"  {each}," for each in columns], ");"]
    places: dict[int, Place] = {}  # of each vector that is read, by its first word
    for word in sorted(parts.buffer.words_read(element)):
        place = Place("value", result, word - element.word)
        place.to_vector()
        places[word - place.word] = place
    # A driver inlines the row function at every call, so each row is read only once.
    numbers = [] if source == _MASKS else [word // 4 for word in places]
    shared = sorted({row for at, row in enumerate(numbers[1:]) if row == numbers[at]})
    parts.names = {number: f"v{at}" for at, number in enumerate(shared)}
    statements = [f"let {name} = {parts.row(row)};" for row, name in parts.names.items()]
    statements.append(f"var value: {spell_type(result)};")
    for word, place in places.items():
        vector = place.to_vector()
        text = parts.read(word, vector.words, vector.type)
        statements.append(f"{place.path} = {text};")
    return [*statements, "return value;"]


def _from_masks(buffer: DeclaredBuffer, element: Element, word: int, width: int, type: int) -> str:
    stride = 4 * element.levels[0].stride
    third, *fourth = [
        fixed_words(buffer, word + at * stride, width, U32) for at in range(2, element.limit)
    ]
    text = f"{third} & {type_name(U32, width) if width > 1 else ''}(i - 3u)"
    return _cast(f"({text}) | {fourth[0]}" if fourth else text, U32, type, width)


def _row_function(printer: Printer, buffer: DeclaredBuffer) -> str:
    key = buffer.name + " row"
    name = printer.accessors.get(key)
    if name is None:
        name = printer.accessors[key] = printer.names.claim(buffer.name + "_row")
        assert isinstance(buffer.type, Struct)
        head = f"fn {name}(i: u32) -> {type_name(buffer.stray_type, 4)}"
        rest = zero(buffer.stray_type, 4)
        body: list[str] = []
        if buffer.is_flat:
            end = buffer.length_name or f"{buffer.stray_rows.stop}u"
            last = f"{end} - 1u" if buffer.length_name else f"{buffer.stray_rows.stop - 1}u"
            rest = f"select({rest}, {element_of(buffer, f'min(i, {last})')}, i < {end})"
        else:
            rows = _Rows(buffer.stray_type)
            body = rows.choose(buffer.name, buffer.type, "i", buffer.stray_rows, False)
        if buffer.length_name and not buffer.is_flat:
            from dxbc2wgsl.wgsl.choices import rest_function

            rest = f"{rest_function(printer, buffer)}(i)"
        printer.functions[name] = _STRAY + function_text(head, [*body, f"return {rest};"])
    return name


class _Rows:
    """Writes the statements that return one row of a variable, given the row's number."""

    def __init__(self, type: int) -> None:
        self.type = type
        self._locals = 0

    def choose(
        self, path: str, struct: Struct, number: str, rows: range, is_sure: bool
    ) -> list[str]:
        """Returns the statements for the members that lie in `rows`, each under a test of `number`.

        If `is_sure`, the number is known to be one of `rows`, so the last member needs no test.
        """
        statements: list[str] = []
        end = 0
        for member in struct.members:
            start = member.offset // 16
            if start < end:
                continue
            end = (end_of(member) + 3) // 4
            if end <= rows.start or start >= rows.stop:
                continue
            if isinstance(member.type, Numeric) and member.type.vectors == 1:
                body = [f"return {words_in(path, struct, 4 * start, 4, self.type)};"]
            else:
                inner = f"{number} - {start}u" if start else number
                body = self._within(f"{path}.{member.name}", member.type, inner)
            test = f"{number} == {start}u" if end == start + 1 else f"{number} < {end}u"
            if is_sure and end == rows.stop:
                statements += body
            elif len(body) == 1:
                statements.append(f"if {test} {{ {body[0]} }}")
            else:
                statements += [f"if {test} {{", *["  " + line for line in body], "}"]
        return statements

    def _within(self, path: str, type: DataType, number: str) -> list[str]:
        if words_of(type) <= 4:
            return [f"return {words_in(path, type, 0, 4, self.type)};"]
        if isinstance(type, Struct):
            rows = range(words_of(type) // 4)
            if " " not in number:
                return self.choose(path, type, number, rows, True)
            name = self._local()
            return [f"let {name} = {number};", *self.choose(path, type, name, rows, True)]
        stride = stride_of(type) // 4
        if stride == 1:
            return self._within(f"{path}[{number}]", item_of(type), "")
        number = f"({number})" if " " in number else number
        if not isinstance(item_of(type), Struct):
            return self._within(
                f"{path}[{number} / {stride}u]", item_of(type), f"{number} % {stride}u"
            )
        name = self._local()
        inner = self._within(f"{path}[{name}]", item_of(type), f"{number} % {stride}u")
        return [f"let {name} = {number} / {stride}u;", *inner]

    def _local(self) -> str:
        self._locals += 1
        return f"v{self._locals - 1}"
