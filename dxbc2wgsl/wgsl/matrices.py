"""A matrix as an operand: by its name where the layout declared it, or else put together."""

from librt.vecs import append, vec
from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, U32, Matrix
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lanes, Sources, bits_of, component_of, is_in_order, width_of
from dxbc2wgsl.ir.memory import Blend, Column, access_of, element_access
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Value, is_of
from dxbc2wgsl.layout.uniforms import Place
from dxbc2wgsl.wgsl.elements import place_of
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.templates import ATOM, UNARY
from dxbc2wgsl.wgsl.types import matrix_name, spell_type


def matrix_operand(printer: Printer, columns: Sources) -> str:
    """Returns the text of the matrix with these columns, which never needs parentheses."""
    if len(columns) == 1:
        return printer.operand(columns[0], U32, ATOM)
    text = _name(printer, columns) or _product(printer, columns) or _constructed(printer, columns)
    return printer.accessors.get(text, text) if text[-1] == ")" else text


def blend_expression(printer: Printer, value: Value) -> str:
    assert isinstance(value.detail, Blend)
    products = [
        f"{matrix_operand(printer, columns)} * {printer.operand(weight, F32, UNARY)}"
        for weight, columns in value.detail.terms(value)
    ]
    return " + ".join(products)


def _product(printer: Printer, columns: Sources) -> str:
    """Returns `(a * b)` if the columns are those of a product of two declared matrices, or "".

    FXC multiplies two matrices a column at a time.
    """
    ir = printer.ir
    first = ir.value(_uncomposed(ir, columns[0]))
    op = first.op
    if op is not ops.MATRIX_TIMES and op is not ops.TIMES_MATRIX:
        return ""
    vectors = vec[Lanes]()
    for column in columns:
        each = ir.value(lanes := _uncomposed(ir, column))
        is_plain = each.op is op and each.is_inline and lanes == each.lanes
        if not (is_plain and ir.are_all_equal(each.sources[1:], first.sources[1:])):
            return ""
        vectors = append(vectors, each.sources[0])
    left = _name(printer, first.sources[1:])
    right = left and _name(printer, vectors)
    if not right:
        return ""
    return f"({left} * {right})" if op is ops.MATRIX_TIMES else f"(transpose({left}) * {right})"


def _uncomposed(ir: Arena, lanes: Lanes) -> Lanes:
    value = ir.value(lanes)
    is_wrapper = value.op is ops.COMPOSE and value.is_inlined and lanes == value.lanes
    return value.sources[0] if is_wrapper else lanes


def _constructed(printer: Printer, columns: Sources) -> str:
    texts = [printer.operand(column, F32) for column in columns]
    return f"{matrix_name(len(columns), width_of(columns[0]))}({', '.join(texts)})"


def name_shared_matrices(printer: Printer, entry: EntryPoint) -> None:
    """Puts together once, at the top, each matrix of inputs or constants that products share."""
    if len(entry.products) < 2:
        return
    texts: dict[str, int] = {}
    for product in entry.products:
        columns = product.sources[1:]
        is_fixed = len(columns) > 1 and all(
            each.op.form == ops.LEAF for each in printer.ir.values_in(columns)
        )
        if is_fixed:
            text = _name(printer, columns) or _constructed(printer, columns)
            if text[-1] == ")":  # a plain member is short enough to need no name
                texts[text] = texts.get(text, 0) + 1
    for text, uses in texts.items():
        printer.accessors.pop(text, None)  # another entry point may have named it
        if uses > 1:
            printer.accessors[text] = name = printer.names.claim("matrix")
            printer.lines.add(f"let {name} = {text};")


def _name(printer: Printer, columns: Sources) -> str:
    """Returns the text of the declared matrix, or its top left, that has these columns, or ""."""
    name, matrix = _declared(printer, columns[0], 0)
    if matrix is None:
        return ""
    for at in range(1, len(columns)):
        if _declared(printer, columns[at], at)[0] != name:
            return ""
    if matrix.vectors == len(columns) and matrix.words == width_of(columns[0]):
        return name
    return f"{_truncation(printer, matrix, len(columns), width_of(columns[0]))}({name})"


def _declared(printer: Printer, lanes: Lanes, index: i64) -> tuple[str, Matrix | None]:
    """The matrix whose column `index` starts with these lanes, if there is one."""
    value = printer.ir.value(lanes)
    if value.op is ops.PART:
        return _in_element(printer, lanes, index)
    if not is_in_order(lanes):
        return "", None
    if value.op is ops.COLUMN and bits_of(value.sources[1]) == index:
        blend = printer.ir.value(value.sources[0]).detail
        assert isinstance(blend, Blend)
        return printer.operand(value.sources[0], U32, ATOM), blend.matrix
    column = value.detail
    if not isinstance(column, Column) or column.index != index:
        return "", None
    return column.matrix_path, column.matrix


def _in_element(printer: Printer, lanes: Lanes, index: int) -> tuple[str, Matrix | None]:
    """Does what `_declared` does, for a matrix inside an element of a buffer.

    The lanes are checked one by one, as FXC may read a structured buffer's column a word at a time.
    """
    ir = printer.ir
    access, whole = access_of(ir.value(lanes)), ir.value(ir.value(lanes).sources[0])
    word, name = access.word + component_of(ir.first(lanes)), whole.text
    for at, lane in enumerate(ir.each(lanes)):
        part = ir.value(lane)
        is_part = part.op is ops.PART and is_of(part.sources[0], whole)
        if not is_part or access_of(part).word + component_of(lane) != word + at:
            return "", None
    if access.memory.address_space is spaces.UNIFORM:
        place = Place(name, place_of(printer.layout, element_access(whole)).type, word)
        height = place.to_vector().words
        is_column = place.column == index and not place.word and width_of(lanes) <= height
        return (place.matrix_path, place.matrix) if is_column else ("", None)
    field = printer.layout.of_memory(access.memory).field_at(word)
    is_column = field.column == index and field.word == word and field.width >= width_of(lanes)
    if not (is_column and field.matrix):
        return "", None
    return f"{name}.{field.member}" if field.member else name, field.matrix


def _truncation(printer: Printer, matrix: Matrix, count: i64, rows: i64) -> str:
    """A function for HLSL's cast to a smaller matrix, which WGSL lacks."""
    source, result = spell_type(matrix), matrix_name(count, rows)
    key = f"{source} to {result}"
    name = printer.accessors.get(key)
    if name is None:
        name = printer.accessors[key] = printer.names.claim("to_" + result[:-1])
        swizzle = "." + "xyzw"[:rows] if rows < matrix.words else ""
        columns = ", ".join([f"m[{at}]{swizzle}" for at in range(count)])
        printer.functions[name] = (
            f"fn {name}(m: {source}) -> {result} {{\n  return {result}({columns});\n}}"
        )
    return name
