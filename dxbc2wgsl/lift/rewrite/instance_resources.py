"""The registers that a dynamic `cb[]`, `t[]` or `s[]` may reach before shader model 5.1.

Only class instances are indexed so. One that the host creates may use registers that the shader
never declares, and those are declared here, with the type that the instruction states.
"""

from typing import Final

from dxbc2wgsl.dxbc import program as dxbc
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.dxbc.program import Instruction, Operand
from dxbc2wgsl.lift.builder import Builder
from dxbc2wgsl.lift.rewrite.arrays import resource_declarations
from dxbc2wgsl.lift.rewrite.synthesis import declared
from dxbc2wgsl.options.keys import look_up, resource_keys

_REGISTER_COUNTS: Final = {dxbc.CONSTANT_BUFFER: 14, dxbc.RESOURCE: 128, dxbc.SAMPLER: 16}

# Kinds of extended opcode token.
_DIMENSION: Final = 2
_RETURN_TYPE: Final = 3

_RAW: Final = 11
_STRUCTURED: Final = 12
_DIMENSIONS_SAMPLED: Final = [3, 2, 5, 6, 7, 8, 10]  # the likeliest first
_DIMENSIONS_MULTISAMPLED: Final = [4, 9]
_FLOATS: Final = 0x5555


class _Shape:
    """What an instruction asks of a declaration."""

    def __init__(self, name: str, controls: list[int], words: list[int]) -> None:
        self.opcode = BY_NAME[name]
        self.controls = controls  # any of these dimensions or sampler modes will do
        self.words = words

    def fits(self, declaration: Instruction) -> bool:
        if declaration.opcode is not self.opcode:
            return False
        if not self.controls:
            return declaration.words == self.words
        is_vague = len(self.controls) > 1
        return declaration.token >> 11 & 31 in self.controls and (
            is_vague or declaration.words == self.words
        )

    def declare(self, kind: int, register: int, origin: Instruction) -> Instruction:
        indices = [register, 0] if kind == dxbc.CONSTANT_BUFFER else [register]  # 0: size unknown
        token = self.opcode.number | (self.controls[0] << 11 if self.controls else 0)
        operands = [declared(kind, indices)]
        return Instruction(self.opcode, token, operands, self.words, [], origin.offset)


class InstanceResources:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._function = builder.function
        self._declarations = resource_declarations(builder.function)
        self._shapes_given: dict[int, _Shape] = {}  # to the registers that options add, by kind

    def provide(self, operand: Operand, user: Instruction) -> None:
        """Declares what the operand needs. Call it for every operand before `registers`."""
        kind, letter = operand.kind, dxbc.BOUND_LETTERS[operand.kind]
        function = self._function
        shape = self._shape(kind, user)
        free = [at for at in range(_REGISTER_COUNTS[kind]) if (kind, at) not in self._declarations]
        count = look_up(
            function.options.array_sizes, resource_keys(function.stage, letter, 0, None)
        )
        if count is not None:
            given = self._shapes_given.get(kind)
            if given is not None and not shape.fits(given.declare(kind, 0, user)):
                raise function.diagnostics.refuse(
                    "unsupported-instruction",
                    f"class instances use `{letter}` registers of several types, so array_sizes "
                    "cannot say which has which: declare the instances in the HLSL",
                    user,
                )
            for register in free:
                if register < count:
                    self._shapes_given[kind] = shape
                    self._declare(shape, kind, register, user)
        elif not self._matching(operand, shape):
            for register in [at for at in free if at >= _least(operand)][:1]:
                self._declare(shape, kind, register, user)
                function.diagnostics.warn(
                    "instance-resource-guessed",
                    f"the shader does not say where class instances keep this resource, so "
                    f"{letter}{register} is assumed; array_sizes[{letter!r}] = N provides the "
                    "first N registers",
                    user,
                )

    def registers(self, operand: Operand, user: Instruction) -> list[int]:
        registers = self._matching(operand, self._shape(operand.kind, user))
        labels = ", ".join(
            [dxbc.BOUND_LETTERS[operand.kind] + str(register) for register in registers]
        )
        self._function.diagnostics.note(
            "instance-resources",
            f"class instances choose among {labels or 'no registers'}: bind all of them; "
            "any other register reads as 0",
        )
        return registers

    def _matching(self, operand: Operand, shape: _Shape) -> list[int]:
        return [
            register
            for register in range(_least(operand), _REGISTER_COUNTS[operand.kind])
            if (operand.kind, register) in self._declarations
            and shape.fits(self._declarations[operand.kind, register])
        ]

    def _declare(self, shape: _Shape, kind: int, register: int, user: Instruction) -> None:
        declaration = self._declarations[kind, register] = shape.declare(kind, register, user)
        self._builder.declarations.add(kind, register, declaration)

    def _shape(self, kind: int, user: Instruction) -> _Shape:
        name = user.opcode.name
        if kind == dxbc.CONSTANT_BUFFER:
            return _Shape("dcl_constantbuffer", [], [])
        if kind == dxbc.SAMPLER:
            compares = (
                name.startswith(("sample_c_", "gather4_c", "gather4_po_c")) or name == "sample_c"
            )
            return _Shape("dcl_sampler", [int(compares)], [])
        stated = {token & 63: token >> 6 for token in user.extensions}
        if _DIMENSION not in stated:
            if name == "lod":
                return _Shape("dcl_resource", _DIMENSIONS_SAMPLED, [_FLOATS])
            if name in ("samplepos", "sampleinfo"):
                return _Shape("dcl_resource", _DIMENSIONS_MULTISAMPLED, [_FLOATS])
        dimension, stride = stated.get(_DIMENSION, 0) & 31, stated.get(_DIMENSION, 0) >> 5 & 4095
        types = stated.get(_RETURN_TYPE, 0) & 0xFFFF
        if dimension == _RAW:
            return _Shape("dcl_resource_raw", [], [])
        if dimension == _STRUCTURED and 0 < stride <= 2048 and not stride & 3:
            return _Shape("dcl_resource_structured", [], [stride])
        if 0 < dimension < _RAW and all(0 < types >> at & 15 <= 9 for at in range(0, 16, 4)):
            return _Shape("dcl_resource", [dimension], [types])
        raise self._function.diagnostics.malformed(
            "bad-instruction", "it indexes `t` registers without stating their type", user
        )


def _least(operand: Operand) -> int:
    """An instance's first register is never negative, so a member's offset is a lower bound."""
    return operand.indices[0] if operand.indices[0] < _REGISTER_COUNTS[operand.kind] else 0
