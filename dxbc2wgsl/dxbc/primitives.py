"""Reads and checks the declarations of a geometry, hull or domain shader."""

import math
import struct
from typing import Final

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.declarations import wrong_declaration
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.ir.primitives import MOST_SEGMENTS, Phase, Primitives

PHASES: Final = ("hs_control_point_phase", "hs_fork_phase", "hs_join_phase")
_FIRST_PATCH: Final = 7  # D3D_PRIMITIVE numbers a patch of n points as this plus n
_INPUT_VERTICES: Final = {1: 1, 2: 2, 3: 3, 6: 4, 7: 6} | {
    _FIRST_PATCH + points: points for points in range(1, 33)
}
_STRIP_CORNERS: Final = {1: 1, 3: 2, 5: 3}
_TESSELLATED_CORNERS: Final = {1: 1, 2: 2, 3: 3, 4: 3}
_COUNTERCLOCKWISE: Final = 4
_DOMAINS: Final = {1: "isoline", 2: "triangle", 3: "quad"}
# The system values of each domain's factors: edges and then insides, or density and then detail.
_FACTORS: Final = {"quad": range(11, 17), "triangle": range(17, 21), "isoline": (22, 21)}
_MOST_VERTICES: Final = 1024


class DeclaredPrimitives(Primitives):
    def __init__(self, program: Program) -> None:
        super().__init__()
        self._program = program
        if program.stage == dxbc.GEOMETRY:
            self._read_geometry()
        elif program.stage in (dxbc.HULL, dxbc.DOMAIN):
            self.takes_patches = True
            self.inputs = self._number("input_control_point_count", range(33))
            self.domain = _DOMAINS[self._number("tessellator_domain", _DOMAINS)]
        if program.stage == dxbc.HULL:
            self._read_hull()
            self._read_phases()

    def _all(self, name: str) -> list[Instruction]:
        return [each for each in self._program.instructions if each.opcode.name == "dcl_" + name]

    def _number(self, name: str, allowed: range | dict[int, int] | dict[int, str]) -> int:
        found = self._all(name)
        if not found:
            message = f"a {self._program.stage_name} shader needs `dcl_{name}`"
            raise MalformedError("bad-declaration", message, self._start())
        return _checked(found[-1], allowed)

    def _start(self) -> int | None:
        return next((each.offset for each in self._program.instructions), None)

    def _read_geometry(self) -> None:
        primitive = self._number("inputprimitive", _INPUT_VERTICES)
        self.inputs, self.takes_patches = _INPUT_VERTICES[primitive], primitive > _FIRST_PATCH
        self.most_vertices = self._number("maxout", range(_MOST_VERTICES + 1))
        if self._all("gsinstances"):
            self.instances = self._number("gsinstances", range(1, 33))
        self.streams = sorted({_checked(each, range(4)) for each in self._all("stream")}) or [0]
        topologies = self._all("outputtopology")
        self.corners = 1  # a shader that emits nothing need not declare a topology
        for each in topologies:
            self.corners = _STRIP_CORNERS[_checked(each, _STRIP_CORNERS)]
            if self.corners > 1 and len(self.streams) > 1:
                raise wrong_declaration(each, "a shader with several streams gives only points")

    def _read_hull(self) -> None:
        self.inputs = self._number("input_control_point_count", range(1, 33))
        self.output_points = self._number("output_control_point_count", range(33))
        self.partitioning = self._number("tessellator_partitioning", range(1, 5))
        primitive = self._number("tessellator_output_primitive", _TESSELLATED_CORNERS)
        self.corners = _TESSELLATED_CORNERS[primitive]
        self.is_counterclockwise = primitive == _COUNTERCLOCKWISE
        if self.corners == (3 if self.domain == "isoline" else 2):
            raise wrong_declaration(
                self._all("tessellator_output_primitive")[-1], "the domain cannot make it"
            )
        for each in self._all("hs_max_tessfactor"):
            [factor] = struct.unpack("<f", struct.pack("<I", each.words[0]))
            if 1 <= factor <= MOST_SEGMENTS:
                self.largest_factor = math.ceil(factor)
                self.most_segments = min(self.largest_factor + 1, MOST_SEGMENTS)
        words = {
            each.system_value: 4 * each.register + each.mask.bit_length() - 1
            for each in self._program.output_registers
        }
        if not words.keys() >= set(_FACTORS[self.domain]):
            message = f"the hull shader does not declare every factor of its {self.domain} domain"
            raise MalformedError("bad-declaration", message, self._start())
        self.factors = [words[number] for number in _FACTORS[self.domain]]

    def _read_phases(self) -> None:
        phase = None
        registers = {each.offset: each.register for each in self._program.output_registers}
        for each in self._program.instructions:
            name = each.opcode.name
            if name == PHASES[0]:
                if phase is not None:
                    raise wrong_declaration(each, "it must be the first phase")
                phase = self.phases[0] = Phase(each.offset, self.output_points)
            elif name in PHASES:
                phase = Phase(each.offset, 1)
                self.phases.append(phase)
            elif name.endswith("_phase_instance_count") or each.offset in registers:
                if phase is None:
                    raise wrong_declaration(each, "it is in no phase")
                if each.offset in registers:
                    phase.outputs.add(registers[each.offset])
                elif phase is not self.phases[0]:
                    phase.instances = _checked(each, range(129))


def _checked(declaration: Instruction, allowed: range | dict[int, int] | dict[int, str]) -> int:
    if declaration.operands:
        number = declaration.operands[0].indices[0]
    else:
        number = declaration.words[0] if declaration.words else declaration.token >> 11 & 63
    if number not in allowed:
        raise wrong_declaration(declaration, f"it cannot be {number}")
    return number
