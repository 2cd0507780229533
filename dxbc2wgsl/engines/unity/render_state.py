"""A pass's render state. Each table is in the order of one of Unity's enums."""

from collections.abc import Mapping, Sequence
from typing import Any, Final

from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.engines import states
from dxbc2wgsl.engines.programs import Default
from dxbc2wgsl.engines.unity.tables import Fields

NO_PROPERTY: Final = "<noninit>"

_FACTORS: Final = (
    *("zero", "one", "dst", "src", "one-minus-dst", "src-alpha", "one-minus-src"),
    *("dst-alpha", "one-minus-dst-alpha", "src-alpha-saturated", "one-minus-src-alpha"),
)
_OPERATIONS: Final = ("add", "subtract", "reverse-subtract", "min", "max")
_COMPARISONS: Final = (
    *("always", "never", "less", "equal", "less-equal"),
    *("greater", "not-equal", "greater-equal", "always"),
)
_REVERSED_COMPARISONS: Final = tuple(_COMPARISONS[at] for at in (0, 1, 5, 3, 7, 2, 6, 4, 8))
_STENCIL: Final = (
    *("keep", "zero", "replace", "increment-clamp", "decrement-clamp"),
    *("invert", "increment-wrap", "decrement-wrap"),
)
_CULLING: Final = ("none", "front", "back")
_LESS_EQUAL: Final = 4
_SWITCH: Final = (False, True)
_BYTES: Final = range(256)
_COLOR_MASKS: Final = [int(f"{mask:04b}"[::-1], 2) for mask in range(16)]  # Unity's red is 8
# What each of Unity's numbers means, by the last key of a state's path. A host needs these when a
# material's property decides the state.
STATE_ENUMS: Final[dict[str, Sequence[Any]]] = {
    **dict.fromkeys(("srcFactor", "dstFactor"), _FACTORS),
    **dict.fromkeys(("depthWriteEnabled", "alphaToCoverageEnabled"), _SWITCH),
    **dict.fromkeys(("depthCompare", "compare"), _COMPARISONS),
    **dict.fromkeys(("failOp", "depthFailOp", "passOp"), _STENCIL),
    "operation": _OPERATIONS,
    "writeMask": _COLOR_MASKS,
    "cullMode": _CULLING,
    "unclippedDepth": (True, False),
    "reversedDepthCompare": _REVERSED_COMPARISONS,
}
_IDLE_FACE: Final = states.stencil_face("always", "keep", "keep", "keep")


class RenderState:
    """Converts a pass's render state to WebGPU's.

    A value may be left to a material's property. It then gets that property's default, or is left
    out if the engine sets it, and `properties` tells the host which property decides.
    """

    def __init__(self, defaults: Mapping[str, Default], is_depth_reversed: bool) -> None:
        self._defaults = defaults
        self._is_depth_reversed = is_depth_reversed
        self._properties: dict[str, str] = {}
        self.warnings: list[ShaderWarning] = []

    def read(self, state: Fields) -> states.State:
        is_reversed = self._is_depth_reversed
        count = states.TARGETS if state["rtSeparateBlend"] else 1
        values: dict[str, Any] = {
            "targets": [self._target(state[f"rtBlend{at}"], at) for at in range(count)],
            "primitive.frontFace": "cw",
            "reversedDepth": is_reversed or None,
        }
        enums: dict[str, tuple[str, Sequence[Any]]] = {
            "culling": ("primitive.cullMode", _CULLING),
            "zClip": ("primitive.unclippedDepth", (True, None)),
            "zWrite": ("depthStencil.depthWriteEnabled", _SWITCH),
            "zTest": (
                "depthStencil.depthCompare",
                _REVERSED_COMPARISONS if is_reversed else _COMPARISONS,
            ),
            "alphaToMask": ("multisample.alphaToCoverageEnabled", (None, True)),
        }
        for field, (path, enum) in enums.items():
            if field in state:
                values[path] = self._enum(state[field], path, enum)
        # UI passes leave the test to the engine's unity_GUIZTestMode, which is LEqual for a canvas
        # in the scene.
        path, comparisons = enums["zTest"]
        values[path] = values.get(path) or comparisons[_LESS_EQUAL]
        sign = -1 if is_reversed else 1
        units = self._number(state["offsetUnits"], "depthStencil.depthBias") or 0
        factor = self._number(state["offsetFactor"], "depthStencil.depthBiasSlopeScale") or 0
        values["depthStencil.depthBias"] = round(sign * units) or None
        values["depthStencil.depthBiasSlopeScale"] = sign * factor or None
        values |= self._stencil(state)
        return states.nested(values) | (
            {"properties": self._properties} if self._properties else {}
        )

    def _number(self, value: Fields, path: str) -> float | None:
        if value["name"] in (NO_PROPERTY, ""):
            return float(value["val"])
        self._properties[path] = value["name"]
        default = self._defaults.get(value["name"])
        return default[0] if isinstance(default, tuple) else None

    def _enum(self, value: Fields, path: str, enum: Sequence[Any]) -> Any:
        number = self._number(value, path)
        if number is None:
            return None
        if not 0 <= number < len(enum):  # such as a blend operation that Direct3D 11 lacks too
            message = f"WebGPU has nothing for Unity's value {number:g} of {path}"
            self.warnings.append(states.left_out(message))
            return None
        return enum[int(number)]

    def _target(self, blend: Fields, index: int) -> states.State:
        path = f"targets.{index}"
        color, alpha = (
            states.blend_component(
                self._enum(blend[f"srcBlend{suffix}"], f"{path}.blend.{part}.srcFactor", _FACTORS),
                self._enum(blend[f"destBlend{suffix}"], f"{path}.blend.{part}.dstFactor", _FACTORS),
                self._enum(
                    blend[f"blendOp{suffix}"], f"{path}.blend.{part}.operation", _OPERATIONS
                ),
            )
            for part, suffix in (("color", ""), ("alpha", "Alpha"))
        )
        mask = self._enum(blend["colMask"], f"{path}.writeMask", _COLOR_MASKS)
        return states.target(color, alpha, mask)

    def _stencil(self, state: Fields) -> dict[str, Any]:
        before = len(self._properties)
        values: dict[str, Any] = {}
        for side in ("Front", "Back"):
            path = f"depthStencil.stencil{side}"
            own = self._face(state[f"stencilOp{side}"], path)
            # The operations for both faces apply where a face has none of its own.
            values[path] = self._face(state["stencilOp"], path) if own == _IDLE_FACE else own
        if len(self._properties) == before and all(f == _IDLE_FACE for f in values.values()):
            return {}
        for field, path in (
            ("stencilReadMask", "depthStencil.stencilReadMask"),
            ("stencilWriteMask", "depthStencil.stencilWriteMask"),
            ("stencilRef", "stencilReference"),
        ):
            values[path] = self._enum(state[field], path, _BYTES)
        return values

    def _face(self, face: Fields, path: str) -> states.State:
        return states.stencil_face(
            self._enum(face["comp"], f"{path}.compare", _COMPARISONS),
            self._enum(face["fail"], f"{path}.failOp", _STENCIL),
            self._enum(face["zFail"], f"{path}.depthFailOp", _STENCIL),
            self._enum(face["pass"], f"{path}.passOp", _STENCIL),
        )
