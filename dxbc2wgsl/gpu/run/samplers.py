"""Splits a sampler into what WebGPU does and what the shader must emulate."""

from collections.abc import Mapping
from typing import Any, Final

from dxbc2wgsl.diagnostics import RunError
from dxbc2wgsl.gpu.device.work import Descriptor
from dxbc2wgsl.options import SamplerState
from dxbc2wgsl.webgpu.samplers import fitted_sampler

_EMULATED_MODES: Final = ("border", "mirror-once")
_ADDRESS_MODES: Final = ("clamp-to-edge", "repeat", "mirror-repeat", *_EMULATED_MODES)
_FILTERS: Final = ("nearest", "linear")
_COMPARISONS: Final = (
    *("never", "less", "equal", "less-equal"),
    *("greater", "not-equal", "greater-equal", "always"),
)
_AXES: Final = ("address_mode_u", "address_mode_v", "address_mode_w")
# Argument -> the browser's name for it, and its values where they can be listed.
_ARGUMENTS: Final[dict[str, tuple[str | None, tuple[str | None, ...]]]] = {
    "address_mode_u": ("addressModeU", _ADDRESS_MODES),
    "address_mode_v": ("addressModeV", _ADDRESS_MODES),
    "address_mode_w": ("addressModeW", _ADDRESS_MODES),
    "mag_filter": ("magFilter", _FILTERS),
    "min_filter": ("minFilter", _FILTERS),
    "mipmap_filter": ("mipmapFilter", _FILTERS),
    "compare": ("compare", (*_COMPARISONS, None)),
    "lod_min_clamp": ("lodMinClamp", ()),
    "lod_max_clamp": ("lodMaxClamp", ()),
    "max_anisotropy": ("maxAnisotropy", ()),
    "label": (None, ()),
    "border_color": (None, ()),
    "lod_bias": (None, ()),
}


def as_sampler(key: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        message = f"{key} is a sampler: give a dict of create_sampler arguments, not a "
        raise RunError("wrong-resource", message + type(value).__name__)
    for name, setting in value.items():
        if name not in _ARGUMENTS:
            message = f"the sampler {key} has no {name!r}. It takes {', '.join(_ARGUMENTS)}"
            raise RunError("wrong-resource", message)
        choices = _ARGUMENTS[name][1]
        if choices and setting not in choices:
            listed = ", ".join(filter(None, choices))
            message = f"{name} of the sampler {key} is one of {listed}, not {setting!r}"
            raise RunError("wrong-resource", message)
        if name.startswith(("lod_", "max_")) and not isinstance(setting, int | float):
            message = f"{name} of the sampler {key} is a Python number, not {setting!r}"
            raise RunError("wrong-resource", message)
    return value


def shader_state(sampler: Mapping[str, Any]) -> SamplerState:
    given = map(sampler.get, _AXES)
    modes: list[Any] = [mode if mode in _EMULATED_MODES else "native" for mode in given]
    return SamplerState(
        address=tuple(modes),
        border_color=sampler.get("border_color", SamplerState().border_color),
        lod_bias=sampler.get("lod_bias", 0.0),
        filter=sampler.get("mag_filter", "nearest"),
        compare=sampler.get("compare"),
    )


def check_compare(key: str, sampler: Mapping[str, Any], types: set[str]) -> None:
    """`types` are those of the bindings of the sampler's register."""
    compares = sampler.get("compare") is not None
    if "comparison" in types and not compares:
        raise RunError("wrong-resource", f"the sampler {key} needs a `compare` function")
    if compares and types == {"filtering"}:
        message = f"{key} is not a comparison sampler, so it takes no `compare` function"
        raise RunError("wrong-resource", message)


def descriptor(sampler: Mapping[str, Any], state: SamplerState | None, type: str) -> Descriptor:
    settings = dict(sampler)
    for axis, mode in zip(_AXES, state.address if state else (), strict=False):
        if mode != "native":
            settings[axis] = "clamp-to-edge"
    given = ((_ARGUMENTS[name][0], setting) for name, setting in settings.items())
    return fitted_sampler({name: each for name, each in given if name and each is not None}, type)
