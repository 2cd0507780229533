"""A matrix as an operand: by its name where the layout declared it, or else put together."""

from dxbc2wgsl.datatypes import Matrix
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import Column, access_of, element_access
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.types import F32
from dxbc2wgsl.layout.uniforms import Place
from dxbc2wgsl.wgsl.elements import place_of
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.types import spell_type


def matrix_operand(printer: Printer, columns: list[list[Lane]]) -> str:
    """Never needs parentheses."""
    wanted = Matrix("float", len(columns[0]), len(columns))
    name, matrix = _declared(printer, columns[0], 0)
    for at in range(1, len(columns)):
        if matrix is not None and _declared(printer, columns[at], at)[0] != name:
            matrix = None
    if matrix is None:
        texts = [printer.operand(column, F32) for column in columns]
        return f"{spell_type(wanted)}({', '.join(texts)})"
    if matrix.vectors == wanted.vectors and matrix.words == wanted.words:
        return name
    return f"{_truncation(printer, matrix, wanted)}({name})"


def _declared(printer: Printer, lanes: list[Lane], index: int) -> tuple[str, Matrix | None]:
    """The matrix whose column `index` starts with these lanes, if there is one."""
    value = lanes[0].value
    for at, lane in enumerate(lanes):
        if lane.value is not value or lane.component != at:
            return "", None
    column = value.detail
    if isinstance(column, Column) and column.index == index:
        return f"{column.name}.{column.member}", column.matrix
    if value.op is ops.PART:
        whole = value.sources[0][0].value
        holder = place_of(element_access(whole)).type
        place = Place(printer.texts[whole.number], holder, access_of(value).word)
        place.to_vector()
        if place.column == index and not place.word:
            return place.matrix_path, place.matrix
    return "", None


def _truncation(printer: Printer, matrix: Matrix, part: Matrix) -> str:
    """A function for HLSL's cast to a smaller matrix, which WGSL lacks."""
    source, result = spell_type(matrix), spell_type(part)
    key = f"{source} to {result}"
    name = printer.accessors.get(key)
    if name is None:
        name = printer.accessors[key] = printer.names.claim(f"to_{part.vectors}x{part.words}")
        swizzle = "." + "xyzw"[: part.words] if part.words < matrix.words else ""
        columns = ", ".join([f"m[{at}]{swizzle}" for at in range(part.vectors)])
        printer.functions[name] = (
            f"fn {name}(m: {source}) -> {result} {{\n  return {result}({columns});\n}}"
        )
    return name
