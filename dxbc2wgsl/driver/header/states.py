"""Render state as C data, whole: what the engine stored, over Direct3D's defaults."""

from typing import Final

from dxbc2wgsl.driver.bundle.members import Json
from dxbc2wgsl.driver.header.source import Source
from dxbc2wgsl.driver.header.spelling import braces, enum, real

_ALL_ONES: Final = 0xFFFFFFFF
_NO_OUTPUTS: Final[Json] = {"outputs": [], "builtins": []}
_REPLACES: Final = ("add", "one", "zero")


def state_pointer(source: Source, state: Json, fragment: Json | None) -> str:
    """`fragment` is that stage's interface."""
    primitive, depth = state.get("primitive", {}), state.get("depthStencil", {})
    multisample, fragment = state.get("multisample", {}), fragment or _NO_OUTPUTS
    types = {each["location"]: each["type"] for each in fragment["outputs"]}
    stored = state.get("targets") or [{}]  # the last stands for those after it
    targets = [
        _target(source, stored[min(slot, len(stored) - 1)], types.get(slot))
        for slot in range(max(types, default=-1) + 1)
    ]
    notes = [each["code"] for each in fragment.get("hostNotes", ())]
    may_cover = 0 in types and "alpha-to-coverage" not in notes
    return source.one(
        "D2WState",
        enum("FrontFace", primitive.get("frontFace", "cw")),
        enum("CullMode", primitive.get("cullMode", "back")),
        bool(primitive.get("unclippedDepth")),
        bool(depth.get("depthWriteEnabled", True)),
        enum("CompareFunction", depth.get("depthCompare", "less")),
        _face(depth.get("stencilFront", {})),
        _face(depth.get("stencilBack", {})),
        depth.get("stencilReadMask", 255) & _ALL_ONES,
        depth.get("stencilWriteMask", 255) & _ALL_ONES,
        state.get("stencilReference", 0) & _ALL_ONES,
        min(depth.get("depthBias", 0), 2**31 - 1),
        real(depth.get("depthBiasSlopeScale", 0)),
        real(depth.get("depthBiasClamp", 0)),
        multisample.get("mask", _ALL_ONES) & _ALL_ONES,
        may_cover and bool(multisample.get("alphaToCoverageEnabled")),
        source.counted("D2WTarget", targets),
        braces(*map(real, state.get("blendConstant", (1, 1, 1, 1)))),
        bool(state.get("reversedDepth")),
        bool(state.get("wireframe")),
        "frag_depth" in fragment["builtins"],
    )


def _face(face: Json) -> str:
    operations = (face.get(each, "keep") for each in ("failOp", "depthFailOp", "passOp"))
    compare = enum("CompareFunction", face.get("compare", "always"))
    return braces(compare, *(enum("StencilOperation", each) for each in operations))


def _target(source: Source, target: Json, type: str | None) -> str:
    """`type` is what the shader writes there, if anything."""
    mask = target.get("writeMask", 15) & 15 if type else 0
    blend = target.get("blend", {}) if type == "f32" and mask else {}
    components = [_component(blend.get(each, {})) for each in ("color", "alpha")]
    if components == [_REPLACES] * 2:  # some formats take no blend at all
        return braces("NULL", mask)
    texts = (
        braces(enum("BlendOperation", operation), *(enum("BlendFactor", e) for e in factors))
        for operation, *factors in components
    )
    return braces(source.one("WGPUBlendState", *texts), mask)


def _component(stored: Json) -> tuple[str, ...]:
    keys = ("operation", "srcFactor", "dstFactor")
    return tuple(stored.get(key, usual) for key, usual in zip(keys, _REPLACES, strict=True))
