"""A matrix as an operand: by its name where the layout declared it, or else put together."""

from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.types import F32
from dxbc2wgsl.wgsl.operands import Printer


def matrix_operand(printer: Printer, columns: list[list[Lane]]) -> str:
    """Never needs parentheses."""
    texts = [printer.operand(column, F32) for column in columns]
    return f"mat{len(columns)}x{len(columns[0])}f({', '.join(texts)})"
