"""What Direct3D 9's device did around a shader: the alpha test, fog and the half pixel."""

from typing import Any, Final

from dxbc2wgsl.d3d9 import tokens
from dxbc2wgsl.d3d9.arithmetic import compare
from dxbc2wgsl.d3d9.code import (
    DEVICE,
    ONE,
    XYZW,
    Code,
    W,
    X,
    Y,
    Z,
    bits_of,
    integer,
    literal,
    masked,
    negated,
    real,
    swizzled,
)
from dxbc2wgsl.d3d9.constant_table import ROW
from dxbc2wgsl.d3d9.interface import FOG, Port
from dxbc2wgsl.d3d9.registers import Registers
from dxbc2wgsl.datatypes import Array, Member, scalar_type, vector_type
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Operand
from dxbc2wgsl.options import Options

STAGES: Final = 6  # texture stages, as many as ps_1_4 has
# The rows of the device's constant buffer.
_TARGET, _FOG_COLOR, _FOG_RANGE, BUMP_MATRICES, BUMP_LUMINANCES = 0, 1, 2, 3, 3 + STAGES
VARIABLES: Final = [
    Member("InverseTargetSize", vector_type("float", 2), ROW * _TARGET),
    Member("D3DRS_FOGCOLOR", vector_type("float", 3), ROW * _FOG_COLOR),
    Member("D3DRS_FOGSTART", scalar_type("float"), ROW * _FOG_RANGE),
    Member("D3DRS_FOGEND", scalar_type("float"), ROW * _FOG_RANGE + 4),
    Member("D3DRS_FOGDENSITY", scalar_type("float"), ROW * _FOG_RANGE + 8),
    Member("D3DTSS_BUMPENVMAT", Array(vector_type("float", 4), STAGES), ROW * BUMP_MATRICES),
    Member("D3DTSS_BUMPENVL", Array(vector_type("float", 2), STAGES), ROW * BUMP_LUMINANCES),
]
# Each comparison's index is the number that encodes it in a statement's controls.
_COMPARISONS: Final = "never greater equal greater-equal less not-equal less-equal".split()
_LOG2_E: Final = 1.442695


def apply_state(registers: Registers, options: Options, stored: dict[str, Any]) -> None:
    """Applies the device's state to the outputs. Options win over what an effect's pass stored."""
    if not registers.is_pixel:
        if options.half_pixel and (position := registers.interface.vertex_position()):
            _move_half_a_pixel(registers.code, position)
        return
    color = registers.interface.output(tokens.register(tokens.TARGET, 0))
    if test := options.alpha_test or stored.get("alpha_test"):
        _test_alpha(registers, color, *test)
    fog = options.fog or stored.get("fog", "none")
    if fog != "none" and registers.major < 3:
        code, fog_color = registers.code, registers.code.row(DEVICE, _FOG_COLOR)
        span = code.value("add", 7, color, negated(fog_color))
        clear = swizzled(code.saturated(1, _clearness(registers, fog)), X)
        code.emit("mad", masked(color, 7), clear, span, fog_color)


def _move_half_a_pixel(code: Code, position: Operand) -> None:
    """Moves a position half a pixel right and down. Clip space is 2 wide, and its y points up."""
    right_and_down = literal([bits_of(1.0), bits_of(-1.0), 0, 0])
    step = code.value("mul", 3, code.row(DEVICE, _TARGET), right_and_down)
    code.emit("mad", masked(position, 3), step, swizzled(position, W), position)


def _test_alpha(registers: Registers, color: Operand, comparison: str, reference: int) -> None:
    code = registers.code
    if comparison == "never":
        code.emit("discard", integer(1))
    elif comparison != "always":
        alpha = code.scalar("mul", code.saturated(1, swizzled(color, W)), real(255.0))
        byte, controls = code.scalar("round_ne", alpha), _COMPARISONS.index(comparison)
        passes = compare(registers, 1, controls, byte, real(float(reference)))
        code.emit("discard", swizzled(passes, X)).invert_test()


def _clearness(registers: Registers, mode: str) -> Operand:
    """The fog factor, which is 1 where there is no fog."""
    code = registers.code
    if mode == "vertex":
        return registers.interface.varying(Port(0, FOG, 1))
    # Direct3D measures w under a perspective projection, and z under one that leaves w at 1.
    position, numbers = registers.interface.position(), code.row(DEVICE, _FOG_RANGE)
    z, w = swizzled(position, Z), swizzled(position, W)
    from_one = swizzled(code.scalar("add", w, negated(ONE)), XYZW, dxbc.ABSOLUTE)
    depth = code.scalar("movc", code.scalar("lt", from_one, real(1e-6)), z, w)
    if mode == "linear":
        end = swizzled(numbers, Y)
        slope = code.scalar("safe_rcp", code.scalar("add", end, negated(numbers)))
        return code.scalar("mul", code.scalar("add", end, negated(depth)), slope)
    thickness = code.scalar("mul", depth, swizzled(numbers, Z))
    if mode == "exp2":
        thickness = code.scalar("mul", thickness, thickness)
    return code.scalar("exp", code.scalar("mul", thickness, real(-_LOG2_E)))
