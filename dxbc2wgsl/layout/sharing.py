"""Fits a stage's buffers into the bindings that the target has.

If there are too many constant buffers, some become storage buffers. If there are then too many
storage buffers, some read-only ones share a binding, and the host gives the range of each.
"""

from typing import Final

from dxbc2wgsl.datatypes import U32, Array, vector_of
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.resources import SHARED_BUFFER, Resource
from dxbc2wgsl.layout.constant_buffers import redeclare_as_rows
from dxbc2wgsl.layout.declared import DeclaredBuffer, our_resource
from dxbc2wgsl.layout.sampled_textures import host_name
from dxbc2wgsl.layout.variables import BoundVariable, Layout
from dxbc2wgsl.webgpu.limits import NO_LIMIT, stage_limit

_SHARABLE: Final = (
    "constant-buffer raw-buffer structured-buffer typed-buffer buffer-texture".split()
)
_READ_ONLY: Final = "read-only-storage"


def fit_buffers(layout: Layout) -> None:
    room = stage_limit(layout.options.limits, "StorageBuffers", layout.stage)
    room -= layout.module.other_storage_buffers
    _move_constants(layout, bool(layout.module.host_members))
    if len(_storage(layout)) > room:
        _move_constants(layout, True)  # the ranges are host values
        storage = _storage(layout)
        sharable = _never_written(layout, storage)
        count = len(storage) - room + 1
        if count <= len(sharable):  # otherwise nothing helps, and the shader is refused
            _share(layout, sharable[-count:])


def _resource(bound: BoundVariable) -> Resource:
    assert bound.resource is not None
    return bound.resource


def _storage(layout: Layout) -> list[BoundVariable]:
    return [each for each in layout.bindings if each.buffer_type.endswith("storage")]


def _never_written(layout: Layout, storage: list[BoundVariable]) -> list[BoundVariable]:
    """Returns the buffers that could share a binding, with those that share best last."""
    written = {
        value.detail.resource
        for entry in layout.module.entry_points
        for value in entry.accesses
        if value.detail is not None and value.op.effect == ops.WRITES
    }
    return sorted(
        [
            each
            for each in storage
            if each.kind in _SHARABLE
            and not (each.resource in written or _resource(each).is_coherent)
        ],
        key=_order,
    )


def _order(bound: BoundVariable) -> tuple[int, int, int]:
    resource = _resource(bound)
    return "ubt".find(resource.address_space.prefix), resource.space, resource.register


def _move_constants(layout: Layout, has_host_values: bool) -> None:
    limits = layout.options.limits
    room = limits.get("maxUniformBuffersPerShaderStage", NO_LIMIT) - has_host_values
    room -= layout.module.other_uniform_buffers
    largest = limits.get("maxUniformBufferBindingSize", NO_LIMIT)
    uniform = [each for each in layout.bindings if each.buffer_type == "uniform"]
    for bound in sorted(uniform, key=_order):
        if room > 0 and (bound.size or 0) <= largest:
            room -= 1
        else:
            bound.buffer_type = _READ_ONLY


def _share(layout: Layout, parts: list[BoundVariable]) -> None:
    for part in parts:
        declared, resource = part.declared, _resource(part)
        assert declared is not None
        layout.bindings.remove(part)
        if isinstance(declared, DeclaredBuffer):
            redeclare_as_rows(layout, declared, part)
        declared.element_bytes = 16 if resource.address_space is spaces.UNIFORM else part.size or 0
        declared.host_range = [host_name(resource, word) for word in ("offset", "size")]
        layout.module.ask_host("buffer-range", declared.host_range, resource.label, resource.space)
    shared = our_resource(spaces.READ_ONLY, SHARED_BUFFER)
    words = Array(vector_of(U32, 1), 0)
    layout.bind_buffer(shared, "shared-buffer", "d3d_shared", words, _READ_ONLY, 4).parts = parts
    layout.diagnostics.note(
        "shared-buffer",
        "Put each of its parts in one storage buffer, at a multiple of 4 bytes, and give their "
        "ranges in the host values.",
        SHARED_BUFFER,
    )
