"""Builds texture operations, and takes samples and gathers apart for the passes that lower them."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.nodes import Lane, Value, lanes_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.simplify import apply
from dxbc2wgsl.ir.textures import (
    COMPARED,
    NO_OFFSET,
    Sampler,
    Texture,
    TextureAccess,
    texture_access_of,
)
from dxbc2wgsl.ir.types import F32, I32, TEXEL, U32


class Lookup:
    """A sample, a gather or a LOD query."""

    def __init__(
        self, op: Operation, texture: Texture, sampler: Sampler, coordinates: list[Lane]
    ) -> None:
        self.op = op
        self.texture = texture
        self.sampler = sampler
        self.coordinates = coordinates
        self.layer: Lane | None = None  # an integer
        self.arguments: list[list[Lane]] = []  # a bias, level or reference, or two gradients
        self.offset = NO_OFFSET
        self.channel = 0
        # Passes lower these two, and `changed` leaves them out.
        self.dynamic_offset: list[Lane] = []
        self.clamp: Lane | None = None

    def changed(self, op: Operation, arguments: list[list[Lane]]) -> "Lookup":
        other = Lookup(op, self.texture, self.sampler, self.coordinates)
        other.layer = self.layer
        other.arguments = arguments
        other.offset = self.offset
        other.channel = self.channel
        return other

    def moved(self, coordinates: list[Lane]) -> "Lookup":
        """To coordinates that already include any offset."""
        other = self.changed(self.op, self.arguments)
        other.coordinates = coordinates
        other.offset = NO_OFFSET
        return other


def emit_lookup(builder: Builder, lookup: Lookup) -> list[Lane]:
    """Gives four lanes, one for a filtered comparison, or two for a LOD query."""
    op = lookup.op
    access = TextureAccess(op, lookup.texture, lookup.sampler)
    access.channel, access.offset = lookup.channel, lookup.offset
    sources, access.types = [list(lookup.coordinates)], [F32]
    if lookup.layer is not None:
        sources.append([lookup.layer])
        access.types.append(I32)
    sources += [list(argument) for argument in lookup.arguments]
    access.types += op.sources
    if lookup.dynamic_offset:
        access.has_offset_source = True
        sources.append(lookup.dynamic_offset)
        access.types.append(I32)
    if lookup.clamp is not None:
        access.has_clamp = builder.entry.clamps_lod = True
        sources.append([lookup.clamp])
        access.types.append(F32)
    if access.use == COMPARED:
        lookup.texture.is_compared = True
    width = 1 if op is ops.COMPARE or op is ops.COMPARE_TOP else 2 if op is ops.QUERY_LOD else 4
    return _emit(builder, access, sources, width)


def lookup_of(value: Value) -> Lookup:
    """The reverse of `emit_lookup`."""
    access, sources = texture_access_of(value), list(value.sources)
    assert access.sampler is not None
    lookup = Lookup(value.op, access.texture, access.sampler, sources.pop(0))
    lookup.channel, lookup.offset = access.channel, access.offset
    lookup.clamp = sources.pop()[0] if access.has_clamp else None
    lookup.dynamic_offset = sources.pop() if access.has_offset_source else []
    lookup.layer = sources.pop(0)[0] if len(sources) > len(value.op.sources) else None
    lookup.arguments = sources
    return lookup


def emit_at_texel(
    builder: Builder, access: TextureAccess, sources: list[list[Lane]], width: int
) -> list[Lane]:
    """A load, a store or an atomic, whose coordinates and layer are integers."""
    texture = access.texture
    access.types = [U32, U32] if texture.dimension.is_array else [U32]
    access.types += [texture.type if type == TEXEL else type for type in access.op.sources]
    return _emit(builder, access, sources, width)


def _emit(
    builder: Builder, access: TextureAccess, sources: list[list[Lane]], width: int
) -> list[Lane]:
    value = builder.append(access.op, sources, width)
    value.detail = access
    if access.op.result == TEXEL:
        value.type = access.texture.type
    return lanes_of(value)


def query(builder: Builder, op: Operation, texture: Texture, width: int = 1) -> list[Lane]:
    return _emit(builder, TextureAccess(op, texture, None), [], width)


def size_of(builder: Builder, texture: Texture, level: Lane) -> list[Lane]:
    """One integer for each axis, and two for a cube. The level must exist."""
    dimension = texture.dimension
    top = query(builder, ops.QUERY_SIZE, texture, 2 if dimension.is_cube else dimension.axes)
    return top if level is builder.zero else builder.emit(ops.MIP_SIZE, [top, [level]], len(top))


def float_size(builder: Builder, texture: Texture, level: Lane) -> list[Lane]:
    return apply(builder, ops.UTOF, size_of(builder, texture, level))
