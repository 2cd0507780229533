"""The texture instructions of ps_1_1 to ps_1_4.

Their destination's number picks the sampler and, up to ps_1_3, the coordinates too.
"""

from typing import Final

from dxbc2wgsl.d3d9 import device, tokens
from dxbc2wgsl.d3d9.code import DEVICE, ONE, ZERO, W, X, Y, Z, masked, negated, real, swizzled
from dxbc2wgsl.d3d9.registers import Registers
from dxbc2wgsl.d3d9.samplers import Samplers
from dxbc2wgsl.d3d9.tokens import Statement, number_of, register
from dxbc2wgsl.dxbc.instructions import Operand

_ZWZW: Final = 0xEE
# The lanes of its source that each of these takes as coordinates.
_DEPENDENT: Final = {"texld": 0xE4, "texreg2ar": 0x03, "texreg2gb": 0xA9, "texreg2rgb": 0xE4}


class TextureStages:
    def __init__(self, registers: Registers, samplers: Samplers) -> None:
        self._registers = registers
        self._samplers = samplers
        self._code = registers.code
        self._product = self._code.temp()  # the dot products of the texm3x* rows so far
        self._rows: list[Operand] = []

    def translate(self, statement: Statement) -> None:
        registers, code, name = self._registers, self._code, statement.name
        stage = number_of(statement.destination)
        if stage >= device.STAGES:
            raise code.malformed("bad-operand", f"there is no texture stage {stage}")
        if name == "texdepth":
            held = registers.place(statement.destination)
            self._write_depth(held, code.scalar("min", swizzled(held, Y), ONE))
        elif name.startswith("texm3x"):
            self._multiply(name, stage)
        else:
            registers.result("mov", self._value(name, stage))

    def _value(self, name: str, stage: int) -> Operand:
        registers, code = self._registers, self._code
        if name == "texcoord":
            clamped = code.saturated(7, self._coordinates(stage))
            return code.gather(clamped, clamped, clamped, ONE)
        if name == "tex":
            return self._sample(stage, self._projected(stage))
        source = registers.source(0)
        if name == "texcrd":
            return source
        if name == "bem":
            return self._bumped(stage, source, registers.source(1))
        if name in _DEPENDENT:
            shape = "3d" if name == "texreg2rgb" else "2d"
            return self._sample(stage, swizzled(source, _DEPENDENT[name]), shape)
        if name.startswith("texdp3"):
            product = code.scalar("dp3", self._coordinates(stage), source)
            along_u = code.gather(product, ZERO, ZERO, ZERO)
            return product if name == "texdp3" else self._sample(stage, along_u)
        texel = self._sample(stage, self._bumped(stage, self._projected(stage), source))
        if name == "texbem":
            return texel
        light = code.row(DEVICE, device.BUMP_LUMINANCES + stage)  # a scale and an offset
        luminance = code.scalar("mad", swizzled(source, Z), light, swizzled(light, Y))
        return code.value("mul", 15, texel, luminance)

    def _coordinates(self, stage: int) -> Operand:
        return self._registers.input(register(tokens.TEXTURE, stage))

    def _projected(self, stage: int) -> Operand:
        unit, coordinates = self._samplers.unit(stage), self._coordinates(stage)
        return (
            self._samplers.project(unit, coordinates, unit.divisor) if unit.divisor else coordinates
        )

    def _sample(self, stage: int, coordinates: Operand, usual_shape: str = "2d") -> Operand:
        unit = self._samplers.unit(stage, usual_shape)
        return self._samplers.sample(unit, "sample", coordinates, [])

    def _bumped(self, stage: int, coordinates: Operand, slope: Operand) -> Operand:
        code = self._code
        matrix = code.row(DEVICE, device.BUMP_MATRICES + stage)
        moved = code.value("mov", 15, coordinates)
        code.emit("mad", masked(moved, 3), matrix, swizzled(slope, X), moved)
        code.emit("mad", masked(moved, 3), swizzled(matrix, _ZWZW), swizzled(slope, Y), moved)
        return moved

    def _multiply(self, name: str, stage: int) -> None:
        """Translates a texm3x* statement. Each adds a row, and the last one uses the product."""
        registers, code, product = self._registers, self._code, self._product
        self._rows.append(self._coordinates(stage))
        rows, count = self._rows, int(name[6])
        is_last = not name.endswith("pad")
        if len(rows) > count or is_last != (len(rows) == count):
            raise code.malformed("bad-instruction", "it has the wrong number of `pad`s before it")
        code.emit("dp3", masked(product, 1 << len(rows) - 1), rows[-1], registers.source(0))
        if not is_last:
            return
        self._rows = []
        if name == "texm3x2depth":
            self._write_depth(product, swizzled(product, Y))
        elif name == "texm3x3":
            registers.result("mov", code.gather(product, product, product, ONE))
        else:
            if name == "texm3x3spec":
                product = self._reflected(registers.source(1))
            elif name == "texm3x3vspec":
                x, y, z = (swizzled(row, W) for row in rows)
                product = self._reflected(code.gather(x, y, z, ZERO))
            registers.result("mov", self._sample(stage, product, "cube" if count == 3 else "2d"))

    def _reflected(self, eye: Operand) -> Operand:
        code, normal = self._code, self._product
        inverse = code.scalar("safe_rcp", code.scalar("dp3", normal, normal))
        along = code.scalar("mul", code.scalar("dp3", normal, eye), inverse)
        return code.value("mad", 7, normal, code.scalar("mul", along, real(2.0)), negated(eye))

    def _write_depth(self, z: Operand, w: Operand) -> None:
        code = self._code
        depth = code.scalar("movc", code.scalar("eq", w, ZERO), ONE, code.scalar("div", z, w))
        output = self._registers.interface.output(register(tokens.DEPTH, 0))
        code.emit("mov", masked(output, 1), code.saturated(1, depth))
