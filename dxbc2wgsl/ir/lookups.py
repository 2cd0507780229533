"""Builds texture operations, and takes samples and gathers apart for the passes that lower them."""

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    NO_SOURCES,
    ZERO,
    Lane,
    Lanes,
    Sources,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.nodes import Value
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
from dxbc2wgsl.ir.types import TEXEL


@mypyc_attr(acyclic=True)
class Lookup:
    """A sample, a gather or a LOD query."""

    def __init__(
        self, op: Operation, texture: Texture, sampler: Sampler, coordinates: Lanes
    ) -> None:
        self.op = op
        self.texture = texture
        self.sampler = sampler
        self.coordinates = coordinates
        self.layer: Lane = NO_LANES  # an integer
        self.arguments: list[Lanes] = []  # a bias, level or reference, or two gradients
        self.offset = NO_OFFSET
        self.channel = 0
        # Passes lower these two, and `changed` leaves them out.
        self.dynamic_offset: Lanes = NO_LANES
        self.clamp: Lane = NO_LANES

    def changed(self, op: Operation, arguments: list[Lanes]) -> "Lookup":
        other = Lookup(op, self.texture, self.sampler, self.coordinates)
        other.layer = self.layer
        other.arguments = arguments
        other.offset = self.offset
        other.channel = self.channel
        return other

    def moved(self, coordinates: Lanes) -> "Lookup":
        """A copy with new coordinates, which must already include any offset."""
        other = self.changed(self.op, self.arguments)
        other.coordinates = coordinates
        other.offset = NO_OFFSET
        return other


def emit_lookup(builder: Builder, lookup: Lookup) -> Lanes:
    """Gives four lanes, one for a filtered comparison, or two for a LOD query."""
    op = lookup.op
    access = TextureAccess(op, lookup.texture, lookup.sampler)
    access.channel, access.offset = lookup.channel, lookup.offset
    sources, types = sources_of(lookup.coordinates), vec[i64]([F32])
    if lookup.layer:
        sources, types = append(sources, lookup.layer), append(types, I32)
    for at, argument in enumerate(lookup.arguments):
        sources, types = append(sources, argument), append(types, op.sources[at])
    if lookup.dynamic_offset:
        access.has_offset_source = True
        sources, types = append(sources, lookup.dynamic_offset), append(types, I32)
    if lookup.clamp:
        access.has_clamp = builder.entry.clamps_lod = True
        sources, types = append(sources, lookup.clamp), append(types, F32)
    access.types = types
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
    lookup.clamp = sources.pop() if access.has_clamp else NO_LANES
    lookup.dynamic_offset = sources.pop() if access.has_offset_source else NO_LANES
    lookup.layer = sources.pop(0) if len(sources) > len(value.op.sources) else NO_LANES
    lookup.arguments = sources
    return lookup


def emit_at_texel(builder: Builder, access: TextureAccess, sources: Sources, width: i64) -> Lanes:
    """A load, a store or an atomic, whose coordinates and layer are integers."""
    texture = access.texture
    types = vec[i64]([U32, U32]) if texture.dimension.is_array else vec[i64]([U32])
    for type in access.op.sources:
        types = append(types, texture.type if type == TEXEL else type)
    access.types = types
    return _emit(builder, access, sources, width)


def _emit(builder: Builder, access: TextureAccess, sources: Sources, width: i64) -> Lanes:
    value = builder.append(access.op, sources, width)
    value.detail = access
    if access.op.result == TEXEL:
        value.type = access.texture.type
    return value.lanes


def query(builder: Builder, op: Operation, texture: Texture, width: i64 = 1) -> Lanes:
    return _emit(builder, TextureAccess(op, texture, None), NO_SOURCES, width)


def size_of(builder: Builder, texture: Texture, level: Lane) -> Lanes:
    """A mip level's size: an integer for each axis, or two for a cube. The level must exist."""
    dimension = texture.dimension
    top = query(builder, ops.QUERY_SIZE, texture, 2 if dimension.is_cube else dimension.axes)
    return (
        top if level == ZERO else builder.emit(ops.MIP_SIZE, sources_of(top, level), width_of(top))
    )


def float_size(builder: Builder, texture: Texture, level: Lane) -> Lanes:
    return apply(builder, ops.UTOF, size_of(builder, texture, level))
