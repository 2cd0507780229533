"""Direct3D 9's render and sampler state. Each table is in the order of one of its enums, from 1."""

from collections.abc import Mapping, Sequence
from typing import Any, Final

from dxbc2wgsl.engines import states

# The states' names, in runs of consecutive numbers. Each key is an effect's number for the first
# state of its run.
_NAMES: Final = {
    0: """ZEnable FillMode ShadeMode ZWriteEnable AlphaTestEnable LastPixel SrcBlend DestBlend
        CullMode ZFunc AlphaRef AlphaFunc DitherEnable AlphaBlendEnable FogEnable SpecularEnable
        FogColor FogTableMode FogStart FogEnd FogDensity RangeFogEnable StencilEnable StencilFail
        StencilZFail StencilPass StencilFunc StencilRef StencilMask StencilWriteMask""",
    69: "MultiSampleMask",
    73: "ColorWriteEnable TweenFactor BlendOp",
    79: "SlopeScaleDepthBias",
    88: """TwoSidedStencilMode CCW_StencilFail CCW_StencilZFail CCW_StencilPass CCW_StencilFunc
        ColorWriteEnable1 ColorWriteEnable2 ColorWriteEnable3 BlendFactor SRGBWriteEnable DepthBias
        SeparateAlphaBlendEnable SrcBlendAlpha DestBlendAlpha BlendOpAlpha""",
    112: """BumpEnvMat00 BumpEnvMat01 BumpEnvMat10 BumpEnvMat11 TexCoordIndex BumpEnvLScale
        BumpEnvLOffset TextureTransformFlags""",
    146: "VertexShader PixelShader",
    164: """Texture AddressU AddressV AddressW BorderColor MagFilter MinFilter MipFilter
        MipMapLodBias MaxMipLevel MaxAnisotropy""",
    178: "Sampler",
}
NAMES: Final = {
    number: name for first, run in _NAMES.items() for number, name in enumerate(run.split(), first)
}
TEXTURE: Final = 164  # a sampler's states are this one and those after it
# The states that put a value in a stage's c#.
CONSTANTS: Final = {"vertex": (148, *range(151, 156)), "pixel": (156, *range(159, 164))}

_FACTORS: Final = """
    zero one src one-minus-src src-alpha one-minus-src-alpha dst-alpha one-minus-dst-alpha dst
    one-minus-dst src-alpha-saturated src-alpha one-minus-src-alpha constant one-minus-constant
""".split()
_BOTH: Final = {12: "one-minus-src-alpha", 13: "src-alpha"}  # these sources set the destination too
_OPERATIONS: Final = "add subtract reverse-subtract min max".split()
_COMPARISONS: Final = "never less equal less-equal greater not-equal greater-equal always".split()
_STENCIL: Final = """
    keep zero replace increment-clamp decrement-clamp invert increment-wrap decrement-wrap
""".split()
_CULLING: Final = ("none", "front", "back")  # Direct3D 9 names the winding; clockwise is the front
_ADDRESSING: Final = ("repeat", "mirror-repeat", "clamp-to-edge", "border", "mirror-once")
_FOG: Final = ("vertex", "exp", "exp2", "linear")  # this enum counts from 0
_POINT, _LINEAR, _ANISOTROPIC = 1, 2, 3
_WIREFRAME: Final = 2
_PROJECTED: Final = 256
_BIAS_SCALE: Final = 1 << 24  # a bias is in units of depth, and WebGPU's in steps of 24 bits
_BLENDING: Final = {"AlphaBlendEnable", "SrcBlend", "DestBlend", "BlendOp"}
_WRITE_MASKS: Final = [f"ColorWriteEnable{each}" for each in ("", 1, 2, 3)]
# What SpriteBatch has set by the time that it applies a pass.
_SPRITE: Final = {"AlphaBlendEnable": [1], "DestBlend": [6], "ZEnable": [0]}
# An LOD clamp of this much keeps to the top level, and still lets the min filter apply.
_TOP_LEVEL: Final = 0.25


class Block:
    """The states that a pass or a sampler sets, by name."""

    def __init__(self, values: Mapping[str, Sequence[float]]) -> None:
        self.values = values

    def real(self, name: str, usual: float = 0) -> float:
        return self.values.get(name, [usual])[0]

    def number(self, name: str, usual: int = 0) -> int:
        return int(self.real(name, usual))

    def choice(self, name: str, choices: Sequence[str], usual: int = 1) -> str:
        """Looks up an enum state. Drivers tolerate an invalid number, so it gives the default."""
        number = self.number(name, usual)
        return choices[(number if 1 <= number <= len(choices) else usual) - 1]

    def color(self, name: str, usual: int = 0) -> list[float]:
        if len(numbers := self.values.get(name, ())) > 2:
            return [*numbers, 0][:4]
        return [(self.number(name, usual) >> shift & 255) / 255 for shift in (16, 8, 0, 24)]


def sampler(block: Block, is_clamped: bool) -> states.State:
    """Converts a sampler's state. Defaults are XNA's device's, or SpriteBatch's if `is_clamped`."""
    address = [block.choice(f"Address{axis}", _ADDRESSING, 1 + 2 * is_clamped) for axis in "UVW"]
    filters = [block.number(f"{each}Filter", _LINEAR) for each in ("Min", "Mag", "Mip")]
    top = max(block.number("MaxMipLevel"), 0)
    return states.sampler(
        address,
        [each > _POINT for each in filters],
        block.number("MaxAnisotropy", 1) if _ANISOTROPIC in filters else 1,
        borderColor=block.color("BorderColor"),
        lodMinClamp=top or None,
        lodMaxClamp=None if filters[2] else top + _TOP_LEVEL,
        lodBias=block.real("MipMapLodBias") or None,
    )


def render_state(stored: Block, is_sprite: bool) -> states.State:
    block = Block({**_SPRITE, **stored.values}) if is_sprite else stored
    compare = block.choice("ZFunc", _COMPARISONS, 4)
    values = states.depth(
        compare, block.number("ZEnable", 1) > 0, block.number("ZWriteEnable", 1) > 0
    )
    if not block.values.keys().isdisjoint([*_BLENDING, *_WRITE_MASKS]):
        values |= _blending(block)
    if block.number("StencilEnable"):
        faces = (
            _face(block, ""),
            _face(block, "CCW_" if block.number("TwoSidedStencilMode") else ""),
        )
        masks = block.number("StencilMask", -1), block.number("StencilWriteMask", -1)
        values |= states.stencil(*faces, *masks, block.number("StencilRef"))
    if "CullMode" in block.values:
        values["primitive.frontFace"] = "cw"
        values["primitive.cullMode"] = block.choice("CullMode", _CULLING, 3)
    if "MultiSampleMask" in block.values:
        values["multisample.mask"] = block.number("MultiSampleMask") & 0xFFFFFFFF
    values["depthStencil.depthBias"] = round(block.real("DepthBias") * _BIAS_SCALE) or None
    values["depthStencil.depthBiasSlopeScale"] = block.real("SlopeScaleDepthBias") or None
    values["wireframe"] = block.number("FillMode") == _WIREFRAME or None
    return states.nested(values)


def _blending(block: Block) -> dict[str, Any]:
    is_blended = block.number("AlphaBlendEnable")
    color = alpha = _component(block if is_blended else Block({}), "")
    if is_blended and block.number("SeparateAlphaBlendEnable"):
        alpha = _component(block, "Alpha")
    masks = [block.number(name, -1) & states.ALL_CHANNELS for name in _WRITE_MASKS]
    has_constant = "constant" in f"{color}{alpha}"
    return {
        "targets": states.targets([states.target(color, alpha, mask) for mask in masks]),
        "blendConstant": block.color("BlendFactor", -1) if has_constant else None,
    }


def _component(block: Block, part: str) -> Mapping[str, Any]:
    return states.blend_component(
        block.choice(f"SrcBlend{part}", _FACTORS, 2),
        _BOTH.get(block.number(f"SrcBlend{part}")) or block.choice(f"DestBlend{part}", _FACTORS),
        block.choice(f"BlendOp{part}", _OPERATIONS),
    )


def _face(block: Block, prefix: str) -> states.State:
    operations = (block.choice(f"{prefix}Stencil{e}", _STENCIL) for e in ("Fail", "ZFail", "Pass"))
    return states.stencil_face(block.choice(f"{prefix}StencilFunc", _COMPARISONS, 8), *operations)


def for_pixel_shader(block: Block, stages: Mapping[int, Block]) -> dict[str, Any]:
    """The alpha test, fog and projection that a pixel shader must emulate, for `Table.state`."""
    state: dict[str, Any] = {}
    if block.number("AlphaTestEnable"):
        comparison = block.choice("AlphaFunc", _COMPARISONS, 8)
        state["alpha_test"] = comparison, block.number("AlphaRef") & 255
    if block.number("FogEnable"):
        state["fog"] = _FOG[block.number("FogTableMode") & 3]
    flags = {at: each.number("TextureTransformFlags") for at, each in sorted(stages.items())}
    # The last of the coordinates that the flags count is the divisor.
    if projected := [(at, (n - 1 & 3) or 3) for at, n in flags.items() if n & _PROJECTED]:
        state["projected"] = tuple(projected)
    return state


def device_defaults(block: Block, stages: Mapping[int, Block]) -> dict[str, tuple[float, ...]]:
    """The values of the fog and bump-mapping states, under their names in the shader."""
    names = [name for name in ("FogStart", "FogEnd", "FogDensity") if name in block.values]
    found = {f"D3DRS_{name.upper()}": (block.real(name),) for name in names}
    each_stage = [stages.get(at, Block({})) for at in range(6)]
    numbers: dict[str, Sequence[float]] = {"D3DRS_FOGCOLOR": block.color("FogColor")[:3]}
    for name, parts in (("Mat", ("00", "01", "10", "11")), ("L", ("Scale", "Offset"))):
        stored = [each.real(f"BumpEnv{name}{part}") for each in each_stage for part in parts]
        numbers[f"D3DTSS_BUMPENV{name.upper()}"] = stored
    return found | {name: tuple(each) for name, each in numbers.items() if any(each)}
