"""The state blocks of an effect. Values are Direct3D's own enums, which count from 1."""

from collections.abc import Collection, Sequence
from typing import Any, Final

from dxbc2wgsl.engines import states

Block = dict[tuple[int, int], list[float]]  # values, by the state's number and index

# The numbers of the states. Those not named follow in the order of Direct3D's structures.
_RASTERIZER, _DEPTH_STENCIL, _BLEND = 0, 1, 2
_STENCIL_REFERENCE, _BLEND_FACTOR, _SAMPLE_MASK = PASS_NUMBERS = 9, 10, 11
_FILL, _CULL, _COUNTERCLOCKWISE, _BIAS, _BIAS_CLAMP, _SLOPE_BIAS, _DEPTH_CLIP = range(12, 19)
_DEPTH, _DEPTH_WRITE, _DEPTH_FUNCTION, _STENCIL, _READ_MASK, _WRITE_MASK = range(22, 28)
_FRONT_FACE, _BACK_FACE = 28, 32
_ALPHA_TO_COVERAGE, _BLEND_ENABLE, _COLOR_BLEND, _ALPHA_BLEND, _TARGET_MASK = 36, 37, 38, 41, 44
_FILTER, _ADDRESS = 45, 46
_LOD_BIAS, _ANISOTROPY, _COMPARISON, _BORDER, _MIN_LOD, _MAX_LOD, TEXTURE = range(49, 56)


def _enum(words: str) -> dict[int, str]:
    return {number: word for number, word in enumerate(words.split(), 1) if word != "-"}


_FACTORS: Final = _enum(
    "zero one src one-minus-src src-alpha one-minus-src-alpha dst-alpha one-minus-dst-alpha dst "
    "one-minus-dst src-alpha-saturated - - constant one-minus-constant src1 one-minus-src1 "
    "src1-alpha one-minus-src1-alpha"
)
_OPERATIONS: Final = _enum("add subtract reverse-subtract min max")
_COMPARISONS: Final = _enum("never less equal less-equal greater not-equal greater-equal always")
_STENCIL_OPERATIONS: Final = _enum(
    "keep zero replace increment-clamp decrement-clamp invert increment-wrap decrement-wrap"
)
_CULLING: Final = _enum("none front back")
_ADDRESSING: Final = _enum("repeat mirror-repeat clamp-to-edge border mirror-once")
_WIREFRAME: Final = 2
# The bits of a filter.
_MIP, _MAG, _MIN, _ANISOTROPIC, _COMPARES = 0x01, 0x04, 0x10, 0x40, 0x80
_LAST_LEVEL: Final = 32.0


def _float(block: Block, state: int, default: float = 0, index: int = 0) -> float:
    return block.get((state, index), [default])[0]


def _int(block: Block, state: int, default: int = 0, index: int = 0) -> int:
    return int(_float(block, state, default, index))


def _color(block: Block, state: int) -> Sequence[float] | None:
    channels = block.get((state, 0))
    return channels and (channels * 4)[:4]


def sampler(block: Block) -> states.State:
    bits = _int(block, _FILTER, _MIN | _MAG | _MIP)
    last_level = _float(block, _MAX_LOD, _LAST_LEVEL)
    return states.sampler(
        [_ADDRESSING[_int(block, _ADDRESS + axis, 3)] for axis in range(3)],
        [bool(bits & bit) for bit in (_MIN, _MAG, _MIP)],
        _int(block, _ANISOTROPY, 16) if bits & _ANISOTROPIC else 1,
        compare=_COMPARISONS[_int(block, _COMPARISON, 1)] if bits & _COMPARES else None,
        borderColor=_color(block, _BORDER) or [0.0] * 4,
        lodMinClamp=max(_float(block, _MIN_LOD), 0) or None,
        lodMaxClamp=max(last_level, 0) if last_level < _LAST_LEVEL else None,
        lodBias=_float(block, _LOD_BIAS) or None,
    )


def render_state(block: Block, assigned: Collection[int], is_fx_4: bool) -> states.State:
    """`assigned` says which of the three blocks the pass sets, and `block` holds them all."""
    values: dict[str, Any] = {}
    if _RASTERIZER in assigned:
        values |= {
            "primitive.frontFace": "ccw" if _int(block, _COUNTERCLOCKWISE) else "cw",
            "primitive.cullMode": _CULLING[_int(block, _CULL, 3)],
            "primitive.unclippedDepth": not _int(block, _DEPTH_CLIP, 1) or None,
            "depthStencil.depthBias": _int(block, _BIAS) or None,
            "depthStencil.depthBiasClamp": _float(block, _BIAS_CLAMP) or None,
            "depthStencil.depthBiasSlopeScale": _float(block, _SLOPE_BIAS) or None,
            "wireframe": _int(block, _FILL) == _WIREFRAME or None,
        }
    if _DEPTH_STENCIL in assigned:
        values |= _depth_stencil(block)
    if _BLEND in assigned:
        values |= {
            "targets": states.targets(
                [_target(block, at, is_fx_4) for at in range(states.TARGETS)]
            ),
            "blendConstant": _color(block, _BLEND_FACTOR),
            "multisample.mask": _int(block, _SAMPLE_MASK, -1) & 0xFFFFFFFF,
            "multisample.alphaToCoverageEnabled": bool(_int(block, _ALPHA_TO_COVERAGE)) or None,
        }
    return states.nested(values)


def _depth_stencil(block: Block) -> dict[str, Any]:
    compare = _COMPARISONS[_int(block, _DEPTH_FUNCTION, 2)]
    values = states.depth(compare, *(bool(_int(block, each, 1)) for each in (_DEPTH, _DEPTH_WRITE)))
    if _int(block, _STENCIL):
        faces = _face(block, _FRONT_FACE), _face(block, _BACK_FACE)
        masks = _int(block, _READ_MASK, 255), _int(block, _WRITE_MASK, 255)
        values |= states.stencil(*faces, *masks, _int(block, _STENCIL_REFERENCE))
    return values


def _face(block: Block, first: int) -> states.State:
    operations = (_STENCIL_OPERATIONS[_int(block, first + at, 1)] for at in range(3))
    return states.stencil_face(_COMPARISONS[_int(block, first + 3, 8)], *operations)


def _target(block: Block, index: int, is_fx_4: bool) -> states.State:
    mask = _int(block, _TARGET_MASK, states.ALL_CHANNELS, index) & states.ALL_CHANNELS
    if not _int(block, _BLEND_ENABLE, 0, index):
        return {"writeMask": mask}
    at = 0 if is_fx_4 else index  # Direct3D 10 has one equation for all the targets
    color, alpha = (
        states.blend_component(
            _FACTORS[_int(block, first, 2, at)],
            _FACTORS[_int(block, first + 1, 1, at)],
            _OPERATIONS[_int(block, first + 2, 1, at)],
        )
        for first in (_COLOR_BLEND, _ALPHA_BLEND)
    )
    return states.target(color, alpha, mask)
