"""The bindings of UAV textures and of typed buffers."""

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.ir.types import type_name
from dxbc2wgsl.layout.sampled_textures import (
    ask_for_extents,
    host_name,
    note_one_row,
    require_feature,
)
from dxbc2wgsl.layout.slots import BindingKind, Layout, Slot
from dxbc2wgsl.layout.storage_formats import choose_format, storage_feature
from dxbc2wgsl.webgpu.formats import Format


def lay_out_storage(layout: Layout, texture: Texture) -> None:
    function = layout.function
    format = texture.format = choose_format(function, texture)
    access = "read-only"
    if texture.uses & textures.STORED:
        access = "read-write" if texture.uses & textures.LOADED else "write-only"
    elif texture.uses == textures.QUERIED and function.stage != "vertex":
        access = "write-only"  # which more formats allow
    feature = None
    if not (texture.dimension.is_buffer or texture.uses & textures.UPDATED):
        feature = storage_feature(function, format, access)
    if feature is None:
        slot = _in_buffer(layout, texture, format)
    else:
        slot = _in_texture(layout, texture, format, access)
        if feature:
            require_feature(function, feature)
    if texture.is_untyped:  # to the host, bytes with a stride and no format
        slot.kind = "structured-buffer"
    else:
        slot.dimension = texture.dimension.name
        slot.format = format.name
    layout.slots.append(slot)
    if texture.is_coherent:
        function.diagnostics.warn(
            "globally-coherent",
            f"{texture.title()} is globallycoherent, but WebGPU orders its accesses only within a "
            "thread group: pass data between groups with atomics, or in separate dispatches",
            texture.origin,
        )


def _in_texture(layout: Layout, texture: Texture, format: Format, access: str) -> Slot:
    view = texture.dimension.view
    if texture.dimension.axes == 1:
        note_one_row(layout.function, texture)
    mode = access.removesuffix("-only").replace("-", "_")
    wgsl_type = f"texture_storage_{view.replace('-', '_')}<{format.name}, {mode}>"
    entry = {"storageTexture": {"access": access, "format": format.name, "viewDimension": view}}
    return Slot(texture, "storage-texture", texture.wgsl_name, "", wgsl_type, entry)


def _in_buffer(layout: Layout, texture: Texture, format: Format) -> Slot:
    is_written = texture.uses & (textures.STORED | textures.UPDATED) != 0
    # A UAV that is only read is still writable elsewhere, perhaps in the same pass.
    is_writable = is_written or (texture.is_uav and layout.function.stage != "vertex")
    texture.is_in_buffer = True
    texture.has_atomic_words = (
        texture.uses & textures.UPDATED != 0
        or (is_written and format.bytes < 4)  # elements share a word
        or (is_writable and texture.is_coherent and format.bytes <= 4)
    )
    _ask_for_sizes(layout, texture, format)
    words = max(format.bytes // 4, 1)
    scalar = texture.type if format.is_whole_words else U32
    element = f"array<{type_name(scalar, 1)}, 3>" if words == 3 else type_name(scalar, words)
    kind: BindingKind = "typed-buffer" if texture.dimension.is_buffer else "buffer-texture"
    buffer_type = "storage" if is_writable else "read-only-storage"
    slot = Slot(
        texture,
        kind,
        texture.wgsl_name,
        "<storage, read_write>" if is_writable else "<storage>",
        f"array<{'atomic<u32>' if texture.has_atomic_words else element}>",
        {"buffer": {"type": buffer_type, "minBindingSize": 4 * words}},
    )
    slot.size = 4 * words
    slot.stride = format.bytes
    return slot


def _ask_for_sizes(layout: Layout, texture: Texture, format: Format) -> None:
    function = layout.function
    label, space = texture.label, texture.space
    if not texture.dimension.is_buffer:
        ask_for_extents(function, texture)
        function.diagnostics.note(
            "buffer-texture",
            f"WebGPU has no such storage texture. Bind a buffer of {format.name} texels with no "
            "padding between rows or slices, and give its size in the host values.",
            label,
            space,
        )
    elif format.bytes < 4 and (function.options.guards or texture.uses & textures.QUERIED):
        lanes = function.host_value("element-count", [host_name(texture, "elements")], label, space)
        texture.host_sizes = [lanes[0].value.text]
        function.diagnostics.note(
            "element-count",
            "Pad this buffer to a multiple of 4 bytes, and give its count of elements in the host "
            "values.",
            label,
            space,
        )
