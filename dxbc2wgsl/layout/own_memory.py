"""Fits the shader's own arrays to the target: groupshared memory, indexable temps and the table."""

from typing import Final

from dxbc2wgsl.datatypes import Array, Member, Struct
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir.memory import Field, access_of
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.resources import GROUPSHARED
from dxbc2wgsl.layout.declared import (
    DeclaredMemory,
    our_resource,
)
from dxbc2wgsl.layout.variables import Layout
from dxbc2wgsl.webgpu.limits import LIMIT_RANGES, PRIVATE_BYTES

WORKGROUP_LIMIT: Final = "maxComputeWorkgroupStorageSize"
BROADCAST_BYTES: Final = 16


_Accesses = dict[DeclaredMemory, list[Value]]


def bytes_of(declared: DeclaredMemory, length: int) -> int:
    return (4 * declared.stride * length + 15) & ~15


def _size(declared: DeclaredMemory) -> int:
    return bytes_of(declared, declared.memory.length)


def place_groupshared(layout: Layout, accesses: _Accesses) -> None:
    """Keeps the largest arrays that fit in workgroup memory, and moves the rest to a buffer.

    If a variable for broadcasts would take the total over a limit, an array lends them a word.
    """
    arrays = [each for each in accesses if each.memory.address_space is spaces.WORKGROUP]
    if not arrays:
        return
    limit = layout.options.limits.get(WORKGROUP_LIMIT)
    total = 0
    for array in sorted(arrays, key=_size, reverse=True):
        size = _size(array)
        array.is_in_storage = limit is not None and total + size > limit
        total += 0 if array.is_in_storage else size
    ceilings = [*LIMIT_RANGES[WORKGROUP_LIMIT], limit or 0]
    if layout.has_broadcasts and total and any(0 <= n - total < BROADCAST_BYTES for n in ceilings):
        layout.lender = next(array for array in arrays if not array.is_in_storage)
        layout.lender.lends_word = True


def bind_spills(layout: Layout) -> None:
    struct, stride = Struct(layout.names.claim("Groupshared"), []), 0
    for array, type in layout.spills:
        size = _size(array)
        struct.members.append(Member(array.name, type, stride, size))
        stride += size
    layout.structs.append(struct)
    spilled = our_resource(spaces.READ_WRITE, GROUPSHARED)
    type = Array(struct, 0)
    bound = layout.bind_buffer(spilled, "groupshared", "d3d_groupshared", type, "storage", stride)
    bound.stride = stride
    layout.diagnostics.note(
        "groupshared-buffer",
        f"Bind a storage buffer of {stride} bytes for each group that is dispatched.",
        GROUPSHARED,
    )


def place_private(layout: Layout, accesses: _Accesses) -> None:
    """Fits the private arrays to WGSL's limit, or warns that they do not fit.

    FXC gives every row four components, so unused ones are dropped first. Then the table may move
    to a buffer.
    """
    arrays = [
        each
        for each in accesses
        if each.memory.address_space is spaces.PRIVATE or each.memory.is_variable_table()
    ]
    if _private_bytes(arrays) <= PRIVATE_BYTES:
        return
    for array in arrays:
        used = max(access_of(use).word + access_of(use).count for use in accesses[array])
        if used < min(array.stride, 3):  # three components take as much room as four
            rows = range(0, len(array.contents), array.stride)
            array.contents = [bits for at in rows for bits in array.contents[at : at + used]]
            array.stride = used
            array.divide([Field("", 0, used)])
    if _private_bytes(arrays) > PRIVATE_BYTES and layout.options.target is not None:
        for array in arrays:  # a host that gave no target does not expect this binding
            array.is_in_storage = array.memory.address_space is spaces.TABLE
    size = _private_bytes(arrays)
    if size > PRIVATE_BYTES:
        has_table = any(
            each.memory.address_space is spaces.TABLE and not each.is_in_storage for each in arrays
        )
        way_out = ": set `target`, which moves its table to a buffer" if has_table else ""
        warn_of_limit(layout, f"{size:,} bytes of private arrays", PRIVATE_BYTES, way_out)


def _private_bytes(arrays: list[DeclaredMemory]) -> int:
    kept = [each for each in arrays if not each.is_in_storage]
    return sum(4 * (4 if each.stride == 3 else each.stride) * each.memory.length for each in kept)


def warn_of_limit(layout: Layout, what: str, limit: int, way_out: str = "") -> None:
    layout.diagnostics.warn(
        "wgsl-limit",
        f"the shader has {what}, and WGSL promises {limit:,}, so Safari may reject it{way_out}",
    )
