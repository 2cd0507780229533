"""Names and places varyings. Two stages that are translated apart follow the same rules."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32, SignatureElement
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.interface import FLAT, PERSPECTIVE, Port, is_varying

DEFAULT_LOCATIONS: Final = 16
_NAMES: Final = {
    system_values.CLIP_DISTANCE: "clip",
    system_values.CULL_DISTANCE: "cull",
    system_values.TARGET_INDEX: "target_index",
    system_values.VIEWPORT_INDEX: "viewport_index",
}


def _numbered(name: str, index: int) -> str:
    return name + str(index) if index or name == "texcoord" else name


# Nearly every semantic is one of these, so their names are made once: by semantic, then index.
_COMMON: Final = {
    name.upper(): [_numbered(name, index) for index in range(16)]
    for name in "binormal blendindices blendweight color normal position tangent texcoord".split()
}
COMMON_NAMES: Final = {name for names in _COMMON.values() for name in names}


def element_name(element: SignatureElement) -> str:
    if element.system_value:
        return _numbered(_NAMES[element.system_value], element.index)
    names = _COMMON.get(element.name)
    if names is not None and element.index < len(names):
        return names[element.index]
    return _numbered(element.name.lower(), element.index)


def has_integers(elements: list[SignatureElement]) -> bool:
    return any(element.type != F32 for element in elements)


def register_port(signature: list[SignatureElement], register: int, mode: int = 0) -> Port:
    """Returns a port for a whole register. Without a `mode`, it is flat if it holds integers."""
    elements = [each for each in signature if each.register == register and is_varying(each)]
    name = ""
    for element in elements:
        name = name + "_" + element_name(element) if name else element_name(element)
    if not mode:
        mode = FLAT if has_integers(elements) else PERSPECTIVE
    port = Port(name, U32 if mode == FLAT else F32, 4)
    port.mode = mode
    port.elements = elements
    port.location = _first_gap(signature) if register == DEFAULT_LOCATIONS else register
    return port


def _first_gap(signature: list[SignatureElement]) -> int:
    """Returns the location for a 17th register: the position's, which needs no location itself."""
    taken = [element.register for element in signature if is_varying(element)]
    for element in signature:
        if element.system_value == system_values.POSITION and element.register not in taken:
            return min(element.register, DEFAULT_LOCATIONS)
    return DEFAULT_LOCATIONS
