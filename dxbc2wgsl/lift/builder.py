"""The lifter's state: the block being filled, and the lane that each register holds."""

from typing import Final

from dxbc2wgsl.dxbc.instructions import Operand
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.errors import MalformedError
from dxbc2wgsl.ir import operations
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.nodes import Block, Detail, Lane, Value
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.types import BOOL
from dxbc2wgsl.lift.resources import Resources

# The register file has four slots for each register: o0 to o31, these three, then the temps.
DEPTH_REGISTER: Final = 32
COVERAGE_REGISTER: Final = 33
STENCIL_REGISTER: Final = 34
FIRST_TEMP: Final = 35

# The components of each write mask.
COMPONENTS: Final = [[bit for bit in range(4) if mask >> bit & 1] for mask in range(16)]


class Builder:
    def __init__(self, program: Program, function: Function) -> None:
        self.function = function
        self.exact = function.options.exact
        self.program = program
        self.resources = Resources(program, function)
        self.origin = 0  # of the instruction being lifted
        self.saturates = False  # whether that instruction has `_sat`
        self.block = Block(0, 0)
        function.blocks.append(self.block)
        self._constant_value = Value(operations.CONSTANT, [], 1, 0)
        self._constants: dict[int, Lane] = {}
        self.zero = self.constant(0)
        self.registers = [self.zero] * (
            4 * (FIRST_TEMP + program.temps)
        )  # what was never written reads as 0
        self.declared_outputs = 0  # a bit for each register
        # A second destination's index, read before the first destination is written.
        self.early_index: tuple[Operand, Lane] | None = None
        # The vectors that this block last put together for a dot product: parts, then result.
        self.gathers: list[tuple[list[Lane], list[Lane]]] = []

    def constant(self, bits: int) -> Lane:
        """Equal constants are one lane. They have no type until they are printed."""
        lane = self._constants.get(bits)
        if lane is None:
            lane = Lane(self._constant_value, 0)
            lane.bits = bits
            self._constants[bits] = lane
        return lane

    def append(self, op: Operation, sources: list[list[Lane]], width: int) -> Value:
        value = Value(op, sources, width, self.origin)
        value.block = self.block.index
        self.block.values.append(value)
        return value

    def emit(
        self, op: Operation, sources: list[list[Lane]], width: int, detail: Detail | None = None
    ) -> list[Lane]:
        """Appends a value as it is. Use `simplify.compute` for a pattern that may see constants."""
        value = self.append(op, sources, width)
        value.detail = detail
        value.is_mask = value.type == BOOL
        return [Lane(value, component) for component in range(width)]

    def require_pixel_stage(self) -> None:
        if self.function.stage != "fragment":
            raise self.malformed("wrong-stage", "only a pixel shader can do this")

    def malformed(self, code: str, message: str) -> MalformedError:
        return self.function.diagnostics.malformed(code, message, self.origin)
