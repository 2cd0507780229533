"""The formats and the bindings of UAV textures and of typed buffers."""

from typing import Final

from dxbc2wgsl.datatypes import ATOMIC, U32, Array, vector_of
from dxbc2wgsl.diagnostics import OptionsError, Setting
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.textures import Texture, named_format
from dxbc2wgsl.layout.declared import DeclaredTexture
from dxbc2wgsl.layout.sampled_textures import ask_for_extents, host_name, note_one_row
from dxbc2wgsl.layout.variables import BindingKind, BoundVariable, Layout
from dxbc2wgsl.webgpu.formats import Format, plain_format, storage_feature
from dxbc2wgsl.webgpu.limits import offers, stage_limit

_NORMALIZED: Final = ("unorm", "snorm")


def storage_access(layout: Layout, declared: DeclaredTexture) -> str:
    if declared.uses & textures.STORED:
        return "read-write" if declared.uses & textures.LOADED else "write-only"
    is_only_measured = declared.uses == textures.QUERIED and layout.stage != "vertex"
    return "write-only" if is_only_measured else "read-only"  # write-only allows more formats


def lay_out_storage(layout: Layout, declared: DeclaredTexture) -> None:
    texture = declared.texture
    if layout.options.leaves_choices and not texture.is_untyped:
        declared.is_open = named_format(layout.options, texture) is None
    format = declared.format = choose_format(layout, declared)
    access = storage_access(layout, declared)
    feature = None
    if not (texture.dimension.is_buffer or declared.uses & textures.UPDATED):
        feature = storage_feature(format, access)
    if feature is not None and layout.options.limits:
        bound_already = len([each for each in layout.bindings if each.kind == "storage-texture"])
        if bound_already >= stage_limit(layout.options.limits, "StorageTextures", layout.stage):
            feature = None
    if feature is None or (feature and not offers(layout.options.features or (), feature)):
        bound = bind_in_buffer(layout, declared, format)
        if feature and not declared.is_open:
            _report_buffer(layout, texture, format, feature)
    else:
        bound = bind_in_texture(layout, declared, format, access)
        if feature:
            layout.module.require_feature(feature)
        if declared.is_open and access == "read-write":  # most other formats then need a buffer
            ask_for_extents(layout, declared)
    if texture.is_untyped:  # to the host, bytes with a stride and no format
        bound.kind = "structured-buffer"
    else:
        bound.dimension = texture.dimension
        bound.format = format.name
    if texture.is_coherent:
        layout.diagnostics.warn(
            "globally-coherent",
            f"{texture.title()} is globallycoherent, but WebGPU orders its accesses only within a "
            "thread group: pass data between groups with atomics, or in separate dispatches",
            texture.origin,
        )


def bind_in_texture(
    layout: Layout, declared: DeclaredTexture, format: Format, access: str
) -> BoundVariable:
    texture = declared.texture
    if texture.dimension.axes == 1:
        note_one_row(layout, texture)
    bound = layout.bind(declared, "storage-texture", declared.name)
    bound.access, bound.format, bound.dimension = access, format.name, texture.dimension
    return bound


def bind_in_buffer(layout: Layout, declared: DeclaredTexture, format: Format) -> BoundVariable:
    texture = declared.texture
    is_written = declared.uses & (textures.STORED | textures.UPDATED) != 0
    # A UAV that is only read is still writable elsewhere, perhaps in the same pass.
    is_writable = is_written or (texture.is_uav and layout.stage != "vertex")
    declared.is_in_buffer = True
    declared.has_atomic_words = (
        declared.uses & textures.UPDATED != 0
        or (is_written and format.bytes < 4)  # elements share a word
        or (is_writable and texture.is_coherent and format.bytes <= 4)
    )
    _ask_for_sizes(layout, declared, format)
    words = max(format.bytes // 4, 1)
    scalar = texture.type if format.is_whole_words else U32
    element = Array(vector_of(scalar, 1), 3) if words == 3 else vector_of(scalar, words)
    kind: BindingKind = "typed-buffer" if texture.dimension.is_buffer else "buffer-texture"
    buffer_type = "storage" if is_writable else "read-only-storage"
    type = Array(ATOMIC if declared.has_atomic_words else element, 0)
    bound = layout.bind_buffer(declared, kind, declared.name, type, buffer_type, 4 * words)
    bound.stride = format.bytes
    return bound


def _ask_for_sizes(layout: Layout, declared: DeclaredTexture, format: Format) -> None:
    texture = declared.texture
    label, space = texture.label, texture.space
    if not texture.dimension.is_buffer:
        ask_for_extents(layout, declared)
        layout.diagnostics.note(
            "buffer-texture",
            f"The target cannot have this storage texture. Bind a buffer of {format.name} texels "
            "with no padding between rows or slices, and give its size in the host values.",
            label,
            space,
        )
    elif (format.bytes < 4 or declared.is_open) and (
        layout.options.guards or declared.uses & textures.QUERIED
    ):
        declared.host_sizes = [host_name(texture, "elements")]
        layout.module.ask_host("element-count", declared.host_sizes, label, space)
        layout.diagnostics.note(
            "element-count",
            "Pad this buffer to a multiple of 4 bytes, and give its count of elements in the host "
            "values.",
            label,
            space,
        )


def choose_format(layout: Layout, declared: DeclaredTexture) -> Format:
    texture = declared.texture
    if texture.is_untyped:
        return plain_format(4, 32, "uint")
    is_updated = declared.uses & textures.UPDATED != 0
    format = named_format(layout.options, texture)
    if format is None:
        if is_updated:  # Direct3D allows atomics only on one channel of 32 bits
            reading = "float" if texture.reading in _NORMALIZED else texture.reading
            return plain_format(1, 32, reading)
        return _guess(layout, declared)
    if is_updated and not (format.is_whole_words and format.channels == 1):
        problem = "atomics need one channel of 32 bits"
    elif format.bytes not in (1, 2, 4, 8, 12, 16):
        problem = "Direct3D has no buffer or UAV in that format"
    else:
        return format
    raise OptionsError(
        "bad-option", f"formats: {texture.title()} cannot be {format.name}: {problem}"
    )


def _guess(layout: Layout, declared: DeclaredTexture) -> Format:
    """Guesses a format with the channels of the HLSL type or, if stripped, those the code uses."""
    texture = declared.texture
    if texture.declared_channels:
        channels = texture.declared_channels
    else:  # reading three of four channels is commoner than a view of three
        channels = 4 if texture.channels_seen == 3 else texture.channels_seen
    if texture.reading in _NORMALIZED:
        is_narrow = texture.dimension.is_buffer and channels < 3
        format = plain_format(channels if is_narrow else 4, 8, texture.reading)
    else:
        format = plain_format(
            4 if channels == 3 and texture.is_uav else channels, 32, texture.reading
        )
    if not declared.is_open:
        layout.diagnostics.warn(
            "guessed-format",
            f"the format of {texture.title()} is taken to be {format.name}",
            texture.origin,
            texture.setting("formats", format.name),
        )
    return format


def _report_buffer(layout: Layout, texture: Texture, format: Format, feature: str) -> None:
    """Reports that a texture is bound as a buffer because the options do not list a feature."""
    if layout.options.features is None:
        layout.diagnostics.warn(
            "buffer-for-texture",
            f"{texture.title()} is bound as a buffer, since such a texture of {format.name} needs "
            f"the feature {feature}: list the target's own in the `features` option",
            texture.origin,
            Setting("features", ()),
        )
    else:
        message = f"With {feature} in the `features` option, this would be a storage texture."
        layout.diagnostics.note("buffer-texture", message, texture.label, texture.space)
