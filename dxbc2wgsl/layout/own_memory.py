"""Fits the shader's own arrays to the target: groupshared memory, indexable temps and the table."""

from typing import Final

from dxbc2wgsl.datatypes import Array, Member, Struct
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir.memory import Field, Memory, access_of
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.resources import AFTER_EVERY_REGISTER, GROUPSHARED, Resource
from dxbc2wgsl.layout.variables import Layout
from dxbc2wgsl.webgpu.limits import LIMIT_RANGES, PRIVATE_BYTES

WORKGROUP_LIMIT: Final = "maxComputeWorkgroupStorageSize"
BROADCAST_BYTES: Final = 16


def bytes_of(memory: Memory, length: int) -> int:
    return (4 * memory.stride * length + 15) & ~15


def place_groupshared(layout: Layout, arrays: list[Memory]) -> None:
    """Keeps the largest arrays that fit in workgroup memory, and moves the rest to a buffer.

    If a variable for broadcasts would take the total over a limit, an array lends them a word.
    """
    limit = layout.options.limits.get(WORKGROUP_LIMIT)
    total = 0
    for memory in sorted(arrays, key=lambda each: -bytes_of(each, each.length)):
        size = bytes_of(memory, memory.length)
        memory.is_in_storage = limit is not None and total + size > limit
        total += 0 if memory.is_in_storage else size
    ceilings = [*LIMIT_RANGES[WORKGROUP_LIMIT], limit or 0]
    if layout.has_broadcasts and total and any(0 <= n - total < BROADCAST_BYTES for n in ceilings):
        layout.lender = next(memory for memory in arrays if not memory.is_in_storage)
        layout.lender.lends_word = True


def bind_spills(layout: Layout) -> None:
    struct, stride = Struct(layout.names.claim("Groupshared"), []), 0
    for memory, type in layout.spills:
        size = bytes_of(memory, memory.length)
        struct.members.append(Member(memory.wgsl_name, type, stride, size))
        stride += size
    layout.structs.append(struct)
    resource = Resource(spaces.READ_WRITE, AFTER_EVERY_REGISTER)
    resource.label = GROUPSHARED
    type = Array(struct, 0)
    bound = layout.bind_buffer(resource, "groupshared", "d3d_groupshared", type, "storage", stride)
    bound.stride = stride
    layout.diagnostics.note(
        "groupshared-buffer",
        f"Bind a storage buffer of {stride} bytes for each group that is dispatched.",
        GROUPSHARED,
    )


def place_private(layout: Layout, accesses: dict[Memory, list[Value]]) -> None:
    """Fits the private arrays to WGSL's limit, or warns that they do not fit.

    FXC gives every row four components, so unused ones are dropped first. Then the table may move
    to a buffer.
    """
    arrays = [
        each
        for each in accesses
        if each.address_space is spaces.PRIVATE or each.is_variable_table()
    ]
    if _private_bytes(arrays) <= PRIVATE_BYTES:
        return
    for memory in arrays:
        used = max(access_of(use).word + access_of(use).count for use in accesses[memory])
        if used < min(memory.stride, 3):  # three components take as much room as four
            rows = range(0, len(memory.contents), memory.stride)
            memory.contents = [bits for at in rows for bits in memory.contents[at : at + used]]
            memory.stride, memory.fields = used, [Field("", 0, used)]
    if _private_bytes(arrays) > PRIVATE_BYTES and layout.options.target is not None:
        for memory in arrays:  # a host that gave no target does not expect this binding
            memory.is_in_storage = memory.address_space is spaces.TABLE
    size = _private_bytes(arrays)
    if size > PRIVATE_BYTES:
        has_table = any(
            each.address_space is spaces.TABLE and not each.is_in_storage for each in arrays
        )
        way_out = ": set `target`, which moves its table to a buffer" if has_table else ""
        warn_of_limit(layout, f"{size:,} bytes of private arrays", PRIVATE_BYTES, way_out)


def _private_bytes(arrays: list[Memory]) -> int:
    kept = [memory for memory in arrays if not memory.is_in_storage]
    return sum(4 * (4 if each.stride == 3 else each.stride) * each.length for each in kept)


def warn_of_limit(layout: Layout, what: str, limit: int, way_out: str = "") -> None:
    layout.diagnostics.warn(
        "wgsl-limit",
        f"the shader has {what}, and WGSL promises {limit:,}, so Safari may reject it{way_out}",
    )
