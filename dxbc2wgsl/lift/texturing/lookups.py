"""A sample or a gather, and how it is emitted when WGSL can do it as it stands."""

import struct
from typing import Final

from dxbc2wgsl.datatypes import F32, I32
from dxbc2wgsl.ir import operations, textures
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.textures import NO_OFFSET, Kind, Sampler, Texture, TextureAccess
from dxbc2wgsl.lift.builder import Builder

_HALF: Final = 0x3F000000
_ROUND_LAYER: Final = Operation("layer", I32, [F32], "i32(round({0}))")
_LAST_LAYER: Final = 65535.0


class Lookup:
    """In Direct3D's terms: a 1D texture has one coordinate."""

    def __init__(
        self, kind: Kind, texture: Texture, sampler: Sampler, coordinates: list[Lane]
    ) -> None:
        self.kind = kind
        self.texture = texture
        self.sampler = sampler
        self.coordinates = coordinates
        self.layer: Lane | None = None  # an integer
        self.arguments: list[list[Lane]] = []  # a bias, level or reference, or two gradients
        self.offset = NO_OFFSET
        self.channel = 0

    def changed(self, kind: Kind, arguments: list[list[Lane]]) -> "Lookup":
        other = Lookup(kind, self.texture, self.sampler, self.coordinates)
        other.layer = self.layer
        other.arguments = arguments
        other.offset = self.offset
        other.channel = self.channel
        return other

    def moved(self, coordinates: list[Lane]) -> "Lookup":
        """To coordinates that already include any offset."""
        other = self.changed(self.kind, self.arguments)
        other.coordinates = coordinates
        other.offset = NO_OFFSET
        return other


def nearest_layer(builder: Builder, layer: Lane) -> Lane:
    """Both APIs clamp it to the array."""
    if layer.value.op is not operations.CONSTANT:
        return builder.emit(_ROUND_LAYER, [[layer]], 1)[0]
    value: float = struct.unpack("<f", layer.bits.to_bytes(4, "little"))[0]
    return builder.constant(round(min(value, _LAST_LAYER)) if value > 0 else 0)


def emit_lookup(builder: Builder, lookup: Lookup) -> list[Lane]:
    """Gives four lanes, or one for a filtered comparison."""
    kind = lookup.kind
    access = TextureAccess(kind, lookup.texture, lookup.sampler)
    access.channel = lookup.channel
    access.offset = lookup.offset
    sources = [list(lookup.coordinates)]
    if lookup.layer is not None:
        sources.append([lookup.layer])
    for argument in lookup.arguments:
        sources.append(list(argument))
    if len(lookup.coordinates) == 1:
        sources[0].append(builder.constant(_HALF))
        if lookup.offset:
            access.offset = [lookup.offset[0], 0]
        if kind is textures.SAMPLE_GRADIENT:
            sources[-2].append(builder.zero)
            sources[-1].append(builder.zero)
    width = 1 if kind is textures.COMPARE or kind is textures.COMPARE_TOP else 4
    return builder.emit(kind.operation(lookup.texture), sources, width, access)
