"""A matrix as an operand: by its name where the layout declared it, or else put together."""

from dxbc2wgsl.datatypes import Matrix
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import Blend, Column, access_of, element_access
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Lane, Value, is_whole
from dxbc2wgsl.ir.types import F32, U32
from dxbc2wgsl.layout.uniforms import Place
from dxbc2wgsl.wgsl.elements import place_of
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.templates import ATOM, UNARY
from dxbc2wgsl.wgsl.types import spell_type


def matrix_operand(printer: Printer, columns: list[list[Lane]]) -> str:
    """Never needs parentheses."""
    if text := _name(printer, columns) or _product(printer, columns):
        return text
    text = _constructed(printer, columns)
    return printer.accessors.get(text, text)


def blend_expression(printer: Printer, value: Value) -> str:
    assert isinstance(value.detail, Blend)
    products = [
        f"{matrix_operand(printer, columns)} * {printer.operand(weight, F32, UNARY)}"
        for weight, columns in value.detail.terms(value)
    ]
    return " + ".join(products)


def _product(printer: Printer, columns: list[list[Lane]]) -> str:
    """Of two declared matrices, which FXC multiplies a column at a time. Empty for any other."""
    columns = [_uncomposed(lanes) for lanes in columns]
    products = [lanes[0].value for lanes in columns]
    op = products[0].op
    if op is not ops.MATRIX_TIMES and op is not ops.TIMES_MATRIX:
        return ""
    for at, each in enumerate(products):
        is_plain = each.op is op and printer.is_inline[each.number] and is_whole(columns[at], each)
        if not is_plain or each.sources[1:] != products[0].sources[1:]:
            return ""
    left = _name(printer, products[0].sources[1:])
    right = left and _name(printer, [each.sources[0] for each in products])
    if not right:
        return ""
    return f"({left} * {right})" if op is ops.MATRIX_TIMES else f"(transpose({left}) * {right})"


def _uncomposed(lanes: list[Lane]) -> list[Lane]:
    value = lanes[0].value
    is_wrapper = value.op is ops.COMPOSE and value.is_inlined and is_whole(lanes, value)
    return value.sources[0] if is_wrapper else lanes


def _constructed(printer: Printer, columns: list[list[Lane]]) -> str:
    texts = [printer.operand(column, F32) for column in columns]
    return f"mat{len(columns)}x{len(columns[0])}f({', '.join(texts)})"


def name_shared_matrices(printer: Printer, entry: EntryPoint) -> None:
    """Puts together once, at the top, each matrix of inputs or constants that products share."""
    if ops.MATRIX_TIMES not in entry.operations and ops.TIMES_MATRIX not in entry.operations:
        return
    texts: dict[str, int] = {}
    for block in entry.blocks:
        for value in block.values:
            if value.op is ops.MATRIX_TIMES or value.op is ops.TIMES_MATRIX:
                columns = value.sources[1:]
                is_fixed = all(lane.value.op.form == ops.LEAF for each in columns for lane in each)
                if is_fixed and not _name(printer, columns):
                    text = _constructed(printer, columns)
                    texts[text] = texts.get(text, 0) + 1
    for text, uses in texts.items():
        printer.accessors.pop(text, None)  # another entry point's
        if uses > 1:
            printer.accessors[text] = name = printer.names.claim("matrix")
            printer.lines.add(f"let {name} = {text};")


def _name(printer: Printer, columns: list[list[Lane]]) -> str:
    """Empty unless they are a declared matrix, or its top left."""
    name, matrix = _declared(printer, columns[0], 0)
    if matrix is None:
        return ""
    for at in range(1, len(columns)):
        if _declared(printer, columns[at], at)[0] != name:
            return ""
    if matrix.vectors == len(columns) and matrix.words == len(columns[0]):
        return name
    part = Matrix("float", len(columns[0]), len(columns))
    return f"{_truncation(printer, matrix, part)}({name})"


def _declared(printer: Printer, lanes: list[Lane], index: int) -> tuple[str, Matrix | None]:
    """The matrix whose column `index` starts with these lanes, if there is one."""
    value = lanes[0].value
    if value.op is ops.PART:
        return _in_element(printer, lanes, index)
    for at, lane in enumerate(lanes):
        if lane.value is not value or lane.component != at:
            return "", None
    if value.op is ops.COLUMN and value.sources[1][0].bits == index:
        blend = value.sources[0][0].value.detail
        assert isinstance(blend, Blend)
        return printer.operand(value.sources[0], U32, ATOM), blend.matrix
    column = value.detail
    if not isinstance(column, Column) or column.index != index:
        return "", None
    return f"{column.name}.{column.member}", column.matrix


def _in_element(printer: Printer, lanes: list[Lane], index: int) -> tuple[str, Matrix | None]:
    """FXC may read a column of a structured buffer a word at a time."""
    access, whole = access_of(lanes[0].value), lanes[0].value.sources[0][0].value
    word, name = access.word + lanes[0].component, printer.texts[whole.number]
    for at, lane in enumerate(lanes):
        is_part = lane.value.op is ops.PART and lane.value.sources[0][0].value is whole
        if not is_part or access_of(lane.value).word + lane.component != word + at:
            return "", None
    if access.memory.letter == "b":
        place = Place(name, place_of(element_access(whole)).type, word)
        height = place.to_vector().words
        is_column = place.column == index and not place.word and len(lanes) <= height
        return (place.matrix_path, place.matrix) if is_column else ("", None)
    field = access.memory.field_at(word)
    if field.column != index or field.word != word or field.width < len(lanes) or not field.matrix:
        return "", None
    return f"{name}.{field.member}" if field.member else name, field.matrix


def _truncation(printer: Printer, matrix: Matrix, part: Matrix) -> str:
    """A function for HLSL's cast to a smaller matrix, which WGSL lacks."""
    source, result = spell_type(matrix), spell_type(part)
    key = f"{source} to {result}"
    name = printer.accessors.get(key)
    if name is None:
        name = printer.accessors[key] = printer.names.claim(f"to_mat{part.vectors}x{part.words}")
        swizzle = "." + "xyzw"[: part.words] if part.words < matrix.words else ""
        columns = ", ".join([f"m[{at}]{swizzle}" for at in range(part.vectors)])
        printer.functions[name] = (
            f"fn {name}(m: {source}) -> {result} {{\n  return {result}({columns});\n}}"
        )
    return name
