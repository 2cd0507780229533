"""The byte layouts of Effects 10 and 11. Names, types and values are offsets into the heap."""

from typing import Any

from construct import (
    Array,
    Bytes,
    Computed,
    Float32l,
    GreedyBytes,
    If,
    IfThenElse,
    Int32sl,
    Int32ul,
    Padding,
    Pointer,
    Prefixed,
    PrefixedArray,
    Struct,
    Switch,
    this,
)

FX_4_0, FX_4_1, FX_5_0 = 0xFEFF1001, 0xFEFF1011, 0xFEFF2001
NUMERIC, OBJECT, STRUCT = 1, 2, 3
# Kinds of object.
STRING = 1
STATE_BLOCKS = (2, 3, 4, 21)
SAMPLER = 21
SHADERS_4, STREAM_OUT_4, SHADERS_5 = (5, 6, 7), 8, (25, 26, 27, 28, 29, 30)

# These records lie in the heap.
FIELD = Struct("name" / Int32ul, "semantic" / Int32ul, "offset" / Int32ul, "type" / Int32ul)
TYPE = Struct(
    "name" / Int32ul,
    "form" / Int32ul,
    "elements" / Int32ul,
    "size" / Int32ul,
    "stride" / Int32ul,
    "packed_size" / Int32ul,
    # An object's kind, a numeric type's bit fields, or a struct's number of fields.
    "kind" / If(this.form <= STRUCT, Int32ul),
)
STRUCT_TYPE = Struct("type" / TYPE, "fields" / Array(this.type.kind, FIELD))
BLOB = Prefixed(Int32ul, GreedyBytes)
SCALARS: dict[int, Any] = {1: Float32l, 2: Int32sl, 3: Int32ul, 4: Int32ul}
CONSTANTS = PrefixedArray(Int32ul, Struct("type" / Int32ul, "value" / Switch(this.type, SCALARS)))
ELEMENT = Struct("array" / Int32ul, "index" / Int32ul)
SHADER_4 = Struct("blob" / Int32ul, "stream_output" / Computed(()))
STREAM_OUT_SHADER_4 = Struct("blob" / Int32ul, "stream_output" / Int32ul[1])
SHADER_5 = Struct(
    "blob" / Int32ul, "stream_output" / Int32ul[4], Padding(4), "drawn" / Int32sl, Padding(8)
)

# These records follow the heap. A value's length depends on its type, which is in the heap.
_TYPE_OF = Pointer(this._root.heap_start + this.type, TYPE)
ANNOTATIONS = PrefixedArray(
    Int32ul,
    Struct(
        "name" / Int32ul,
        "type" / Int32ul,
        "declared" / _TYPE_OF,
        "values"
        / Array(
            lambda it: max(it.declared.elements if it.declared.form == OBJECT else 1, 1), Int32ul
        ),
    ),
)
ASSIGNMENT = Struct("state" / Int32ul, "index" / Int32ul, "form" / Int32ul, "value" / Int32ul)
_VALUES: dict[int, Any] = {
    STRING: Int32ul,
    **dict.fromkeys(STATE_BLOCKS, PrefixedArray(Int32ul, ASSIGNMENT)),
    **dict.fromkeys(SHADERS_4, SHADER_4),
    STREAM_OUT_4: STREAM_OUT_SHADER_4,
    **dict.fromkeys(SHADERS_5, SHADER_5),
}


def _buffer(is_shared: bool) -> Any:
    variable = Struct(
        "name" / Int32ul,
        "type" / Int32ul,
        "semantic" / Int32ul,
        "offset" / Int32ul,
        "default" / Int32ul,
        "flags" / Int32ul,
        "annotations" / If(not is_shared, ANNOTATIONS),
    )
    return Struct(
        "name" / Int32ul,
        "size" / Int32ul,
        "flags" / Int32ul,
        "count" / Int32ul,
        "register" / Int32sl,
        "annotations" / If(not is_shared, ANNOTATIONS),
        "variables" / Array(this.count, variable),
    )


_DECLARATION = ("name" / Int32ul, "type" / Int32ul, "semantic" / Int32ul, "register" / Int32sl)
_OBJECT = Struct(
    *_DECLARATION,
    "declared" / _TYPE_OF,
    "values"
    / Array(
        lambda it: max(it.declared.elements, 1) if it.declared.kind in _VALUES else 0,
        Switch(this.declared.kind, _VALUES),
    ),
    "annotations" / ANNOTATIONS,
)


def _named_list(item: Any) -> Any:
    """A group of techniques, a technique of passes, or a pass of assignments."""
    return Struct(
        "name" / Int32ul,
        "count" / Int32ul,
        "annotations" / ANNOTATIONS,
        "parts" / Array(this.count, item),
    )


_TECHNIQUE = _named_list(_named_list(ASSIGNMENT))
_IS_5 = this.version == FX_5_0
EFFECT = Struct(
    "version" / Int32ul,
    "buffer_count" / Int32ul,
    "variable_count" / Int32ul,
    "object_count" / Int32ul,
    # An fx_4 child effect declares what it takes from its pool.
    "shared_buffer_count" / Int32ul,
    "shared_variable_count" / Int32ul,
    "shared_object_count" / Int32ul,
    "technique_count" / Int32ul,
    "heap_size" / Int32ul,
    "counts_by_kind" / Int32ul[10],
    "group_count" / If(_IS_5, Int32ul),
    "uav_count" / If(_IS_5, Int32ul),
    "interface_count" / If(_IS_5, Int32ul),
    "element_counts" / If(_IS_5, Int32ul[2]),
    "heap_start" / IfThenElse(_IS_5, Computed(24 * 4), Computed(19 * 4)),
    "heap" / Bytes(this.heap_size),
    "buffers" / Array(this.buffer_count, _buffer(is_shared=False)),
    "objects" / Array(this.object_count, _OBJECT),
    "shared_buffers" / Array(this.shared_buffer_count, _buffer(is_shared=True)),
    "shared_objects" / Array(this.shared_object_count, Struct(*_DECLARATION)),
    "interfaces" / If(_IS_5, Array(this.interface_count, Struct(Padding(16), ANNOTATIONS))),
    "groups" / If(_IS_5, Array(this.group_count, _named_list(_TECHNIQUE))),
    "techniques" / If(this.version != FX_5_0, Array(this.technique_count, _TECHNIQUE)),
)
