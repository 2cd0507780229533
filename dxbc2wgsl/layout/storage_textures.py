"""The bindings of UAV textures and of typed buffers."""

from dxbc2wgsl.datatypes import ATOMIC, U32, Array, vector_of
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.layout.sampled_textures import ask_for_extents, host_name, note_one_row
from dxbc2wgsl.layout.storage_formats import choose_format, storage_feature
from dxbc2wgsl.layout.variables import BindingKind, BoundVariable, Layout
from dxbc2wgsl.webgpu.formats import Format


def lay_out_storage(layout: Layout, texture: Texture) -> None:
    format = texture.format = choose_format(layout, texture)
    access = "read-only"
    if texture.uses & textures.STORED:
        access = "read-write" if texture.uses & textures.LOADED else "write-only"
    elif texture.uses == textures.QUERIED and layout.stage != "vertex":
        access = "write-only"  # which more formats allow
    feature = None
    if not (texture.dimension.is_buffer or texture.uses & textures.UPDATED):
        feature = storage_feature(layout, format, access)
    if feature is None:
        bound = _in_buffer(layout, texture, format)
    else:
        bound = _in_texture(layout, texture, format, access)
        if feature:
            layout.module.require_feature(feature)
    if texture.is_untyped:  # to the host, bytes with a stride and no format
        bound.kind = "structured-buffer"
    else:
        bound.dimension = texture.dimension.name
        bound.format = format.name
    if texture.is_coherent:
        layout.diagnostics.warn(
            "globally-coherent",
            f"{texture.title()} is globallycoherent, but WebGPU orders its accesses only within a "
            "thread group: pass data between groups with atomics, or in separate dispatches",
            texture.origin,
        )


def _in_texture(layout: Layout, texture: Texture, format: Format, access: str) -> BoundVariable:
    view = texture.dimension.view
    if texture.dimension.axes == 1:
        note_one_row(layout, texture)
    entry = {"storageTexture": {"access": access, "format": format.name, "viewDimension": view}}
    return layout.bind(texture, "storage-texture", texture.wgsl_name, entry)


def _in_buffer(layout: Layout, texture: Texture, format: Format) -> BoundVariable:
    is_written = texture.uses & (textures.STORED | textures.UPDATED) != 0
    # A UAV that is only read is still writable elsewhere, perhaps in the same pass.
    is_writable = is_written or (texture.is_uav and layout.stage != "vertex")
    texture.is_in_buffer = True
    texture.has_atomic_words = (
        texture.uses & textures.UPDATED != 0
        or (is_written and format.bytes < 4)  # elements share a word
        or (is_writable and texture.is_coherent and format.bytes <= 4)
    )
    _ask_for_sizes(layout, texture, format)
    words = max(format.bytes // 4, 1)
    scalar = texture.type if format.is_whole_words else U32
    element = Array(vector_of(scalar, 1), 3) if words == 3 else vector_of(scalar, words)
    kind: BindingKind = "typed-buffer" if texture.dimension.is_buffer else "buffer-texture"
    buffer_type = "storage" if is_writable else "read-only-storage"
    type = Array(ATOMIC if texture.has_atomic_words else element, 0)
    bound = layout.bind_buffer(texture, kind, texture.wgsl_name, type, buffer_type, 4 * words)
    bound.stride = format.bytes
    return bound


def _ask_for_sizes(layout: Layout, texture: Texture, format: Format) -> None:
    label, space = texture.label, texture.space
    if not texture.dimension.is_buffer:
        ask_for_extents(layout, texture)
        layout.diagnostics.note(
            "buffer-texture",
            f"WebGPU has no such storage texture. Bind a buffer of {format.name} texels with no "
            "padding between rows or slices, and give its size in the host values.",
            label,
            space,
        )
    elif format.bytes < 4 and (layout.options.guards or texture.uses & textures.QUERIED):
        texture.host_sizes = [host_name(texture, "elements")]
        layout.module.ask_host("element-count", texture.host_sizes, label, space)
        layout.diagnostics.note(
            "element-count",
            "Pad this buffer to a multiple of 4 bytes, and give its count of elements in the host "
            "values.",
            label,
            space,
        )
