"""MonoGame's render and sampler state. Each table is in the order of one of XNA's enums."""

from typing import Any, Final

from dxbc2wgsl.engines import states

_FACTORS: Final = (
    *("one", "zero", "src", "one-minus-src", "src-alpha", "one-minus-src-alpha"),
    *("dst", "one-minus-dst", "dst-alpha", "one-minus-dst-alpha"),
    *("constant", "one-minus-constant", "src-alpha-saturated"),
)
_OPERATIONS: Final = ("add", "subtract", "reverse-subtract", "min", "max")
_COMPARISONS: Final = (
    *("always", "never", "less", "less-equal"),
    *("equal", "greater-equal", "greater", "not-equal"),
)
_STENCIL: Final = (
    *("keep", "zero", "replace", "increment-wrap", "decrement-wrap"),
    *("increment-clamp", "decrement-clamp", "invert"),
)
_CULLING: Final = ("none", "front", "back")  # XNA names the winding, and clockwise is the front
_ADDRESSING: Final = ("repeat", "clamp-to-edge", "mirror-repeat", "border")
# Linear or point, for minifying, magnifying and mips.
_FILTERS: Final = ("LLL", "PPP", "LLL", "LLP", "PPL", "LPL", "LPP", "PLL", "PLP")
_ANISOTROPIC: Final = 2
# XNA's depth bias is in units of depth, and WebGPU's in steps of the depth buffer. MonoGame uses
# this scale for a 24-bit buffer, although such a buffer has twice as many steps.
_BIAS_SCALE: Final = 1 << 23

# The state that MonoGame's device starts with, where it differs from Direct3D's default, and the
# state that SpriteBatch sets.
LINEAR_WRAP: Final = states.sampler(["repeat"] * 3, [True] * 3)
LINEAR_CLAMP: Final = states.sampler(["clamp-to-edge"] * 3, [True] * 3)
_DEVICE_STATE: Final = {"depthStencil.depthCompare": "less-equal"}
_PREMULTIPLIED: Final = states.blend_component("one", "one-minus-src-alpha", "add")
_SPRITE_STATE: Final = {
    "targets": [states.target(_PREMULTIPLIED, _PREMULTIPLIED, states.ALL_CHANNELS)],
    **states.depth("always", False, False),
}


def sampler(state: Any) -> states.State:
    return states.sampler(
        [_ADDRESSING[mode] for mode in state.address],
        [letter == "L" for letter in _FILTERS[state.filter]],
        state.max_anisotropy if state.filter == _ANISOTROPIC else 1,
        borderColor=[channel / 255 for channel in state.border_color or (255,) * 4],
        lodMinClamp=max(state.max_mip_level, 0) or None,
        lodBias=state.lod_bias or None,
    )


def render_state(one_pass: Any, is_sprite: bool) -> states.State:
    values: dict[str, Any] = dict(_SPRITE_STATE if is_sprite else _DEVICE_STATE)
    if one_pass.blend:
        values |= _blend(one_pass.blend)
    if one_pass.depth_stencil:
        values |= _depth_stencil(one_pass.depth_stencil)
    if raster := one_pass.rasterizer:
        values |= {
            "primitive.frontFace": "cw",
            "primitive.cullMode": _CULLING[raster.cull],
            "depthStencil.depthBias": int(raster.depth_bias * _BIAS_SCALE) or None,
            "depthStencil.depthBiasSlopeScale": raster.slope_bias or None,
            "wireframe": bool(raster.fill) or None,
        }
    return states.nested(values)


def _blend(blend: Any) -> dict[str, Any]:
    color, alpha = (
        states.blend_component(
            _FACTORS[blend[f"{part}_source"]],
            _FACTORS[blend[f"{part}_destination"]],
            _OPERATIONS[blend[f"{part}_function"]],
        )
        for part in ("color", "alpha")
    )
    masks = [mask & states.ALL_CHANNELS for mask in blend.write_masks]
    return {
        "targets": states.targets([states.target(color, alpha, mask) for mask in masks]),
        "blendConstant": [channel / 255 for channel in blend.factor],
        "multisample.mask": blend.sample_mask,
    }


def _depth_stencil(state: Any) -> dict[str, Any]:
    values = states.depth(_COMPARISONS[state.depth_function], state.depth_enable, state.depth_write)
    if state.stencil_enable:
        faces = _face(state, "front"), _face(state, "back" if state.two_sided else "front")
        values |= states.stencil(*faces, state.read_mask, state.write_mask, state.reference)
    return values


def _face(state: Any, face: str) -> states.State:
    operations = (_STENCIL[state[f"{face}_{when}"]] for when in ("fail", "depth_fail", "pass"))
    return states.stencil_face(_COMPARISONS[state[f"{face}_function"]], *operations)
