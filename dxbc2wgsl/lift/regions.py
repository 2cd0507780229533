"""Looks ahead through a construct for the registers that it writes. Only those need phis."""

from typing import Final

from dxbc2wgsl.containers import limits
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.operands import indexed_registers, register_of

# Inputs to phis in one shader. They cost memory, and a few instructions can ask for many.
PHI_SOURCES: Final = 3_000_000
CLOSERS: Final = {"if": "endif", "loop": "endloop", "switch": "endswitch"}


class Region:
    def __init__(self, opener: Instruction) -> None:
        self.opener = opener
        self.edges = 2
        # Register -> its write mask and, from bit 4, the lanes written along with another.
        self.written: dict[int, int] = {}

    def note(self, register: int, masks: int) -> None:
        self.written[register] = self.written.get(register, 0) | masks


class Regions:
    def __init__(self, builder: Lifter, code: list[Instruction]) -> None:
        self._builder = builder
        self._code = code
        self._found: dict[int, Region] = {}
        self._phi_sources = 0

    def take(self, position: int) -> Region:
        """The construct that opens there. It is known to close, as are those inside it."""
        if position not in self._found:
            self._scan(position)
            self._builder.origin = self._code[position].offset
        return self._found.pop(position)

    def _scan(self, start: int) -> None:
        builder = self._builder
        open_regions: list[Region] = []
        breakable: list[Region] = []
        loops: list[Region] = []
        for position in range(start, len(self._code)):
            instruction = self._code[position]
            builder.origin = instruction.offset
            name = instruction.opcode.name
            if instruction.opcode.family != opcodes.FLOW:
                self._note_writes(open_regions[-1], instruction)
            elif name in CLOSERS:
                if len(open_regions) == limits.NESTING:
                    raise limits.exceeded("levels of nesting", limits.NESTING, instruction.offset)
                self._found[position] = region = Region(instruction)
                open_regions.append(region)
                if name != "if":
                    breakable.append(region)
                if name == "loop":
                    loops.append(region)
            elif name.startswith("end"):
                region = open_regions.pop()
                if CLOSERS[region.opener.opcode.name] != name:
                    raise builder.malformed("unbalanced-flow", "another construct is still open")
                if name != "endif":
                    breakable.pop()
                if name == "endloop":
                    loops.pop()
                self._charge(region)
                if not open_regions:
                    return
                for register, masks in region.written.items():
                    open_regions[-1].note(register, masks)
            elif name.startswith("break") and breakable:
                breakable[-1].edges += 1
            elif name.startswith("continue") and loops:
                loops[-1].edges += 1
        builder.origin = open_regions[-1].opener.offset
        raise builder.malformed("unbalanced-flow", "this construct is never closed")

    def _charge(self, region: Region) -> None:
        for masks in region.written.values():
            self._phi_sources += (masks & 15).bit_count() * region.edges
        if self._phi_sources > PHI_SOURCES:
            what = "values that meet where control flow joins"
            raise limits.exceeded(what, PHI_SOURCES, region.opener.offset)

    def _note_writes(self, region: Region, instruction: Instruction) -> None:
        letters = instruction.opcode.destinations
        for at in range(len(letters)):
            operand = instruction.operands[at]
            kind = operand.kind
            if kind in (dxbc.NULL, dxbc.INDEXABLE_TEMP, dxbc.UAV, dxbc.GROUP_SHARED):
                continue
            mask = operand.mask
            masks = mask | mask << 4 if mask & (mask - 1) else mask
            if operand.relative is None:
                region.note(register_of(self._builder, operand), masks)
            else:
                for register in indexed_registers(self._builder, operand):
                    region.note(register, masks)
