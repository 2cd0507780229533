"""The lifter's state: the block being filled, and the lane that each register holds."""

from __future__ import annotations

from typing import Final, Protocol

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction, Operand
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.interface import OUTPUT_REGISTERS
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    Swizzle,
    repeat,
)
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.numbering import Numbering
from dxbc2wgsl.lift.resources import Resources

FIRST_TEMP: Final = OUTPUT_REGISTERS  # the register file has the outputs, then the temps
_INPUT_REGISTERS: Final = 32
_INPUT_KEYS: Final = _INPUT_REGISTERS + 65  # then one for each other kind of register


class RecordAccess(Protocol):
    """How a stage that runs in compute takes its inputs and gives its outputs: see records.py."""

    def supplies(self, kind: int) -> bool: ...
    def read(self, builder: Lifter, operand: Operand) -> Lanes: ...
    def store_outputs(self, builder: Lifter) -> None: ...
    def emit_or_cut(self, builder: Lifter, instruction: Instruction) -> None: ...


@mypyc_attr(acyclic=True)
class Lifter(Builder):
    def __init__(self, program: Program, entry: EntryPoint) -> None:
        super().__init__(entry)
        self.program = program
        self.resources = Resources(program, entry.module)
        self.records: RecordAccess | None = None  # set if the stage runs in compute
        self.saturates = False  # the instruction being lifted has `_sat`
        # Four lanes for each register. What was never written reads as 0.
        self.temps: i64 = program.temps
        self.registers = vec[Lane]([ZERO] * (4 * (FIRST_TEMP + self.temps)))
        self.numbered = Numbering(self.ir)  # so that read-only data is loaded once in a block
        self.inputs = vec[Lanes]([NO_LANES] * _INPUT_KEYS)  # four lanes each, by `input_key`
        self.interpolation_modes: dict[int, int] = {}  # by input register
        self.declared_outputs: i64 = 0  # a bit for each register
        # A second destination's index, read before the first destination is written.
        self.early_operand: Operand | None = None
        self.early_index: Lane = NO_LANES
        # The vectors most recently put together for a dot product.
        self.composed = vec[Lanes]([NO_LANES] * 4)

    def require_pixel_stage(self) -> None:
        if self.entry.source_stage != "pixel":
            raise self.malformed("wrong-stage", "only a pixel shader can do this")

    def malformed(self, code: str, message: str) -> MalformedError:
        return self.entry.diagnostics.malformed(code, message, self.origin)

    def held(self, register: i64, swizzle: Swizzle) -> Lanes:
        """The lanes that a register holds at this point, through the swizzle."""
        return self.ir.load(self.registers, 4 * register, swizzle)

    def hold(self, register: i64, mask: i64, lanes: Lanes) -> None:
        """Writes a register. `lanes` has one lane for each bit of the mask."""
        self.ir.store(self.registers, 4 * register, mask, lanes)

    def declare_input(self, key: i64, mask: i64, lanes: Lanes) -> None:
        """Adds one declared part of an input register. Undeclared components read as 0."""
        self.inputs[key] = self.ir.blend(self.inputs[key] or repeat(ZERO, 4), lanes, mask)


def input_key(kind: i64, register: i64) -> i64:
    """The key of `Lifter.inputs` for an Operand.kind."""
    if kind != dxbc.INPUT:
        return _INPUT_REGISTERS + kind
    if register >= _INPUT_REGISTERS:
        return _INPUT_KEYS - 1  # which nothing declares
    return register
