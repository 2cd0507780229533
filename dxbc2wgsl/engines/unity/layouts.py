"""The byte layouts of Unity's serialized files and compiled shaders."""

from typing import Any, Final

from construct import (
    Bytes,
    CString,
    Flag,
    GreedyBytes,
    If,
    Int8ul,
    Int16ul,
    Int32sl,
    Int32ub,
    Int32ul,
    Int64sl,
    Int64ub,
    Padding,
    PrefixedArray,
    Struct,
    Tell,
    this,
)

from dxbc2wgsl.engines.unity.fields import BYTES, STRING, STRINGS, Rows

# A serialized file has no magic. The engine's version follows this, as text.
FILE_HEADER = Struct(
    "metadata_size" / Int32ub,
    "size" / Int32ub,
    "format" / Int32ub,
    "data_offset" / Int32ub,
    "is_big_endian" / Flag,
    Padding(3),
    "wide"
    / If(
        this.format >= 22,
        Struct("metadata_size" / Int32ub, "size" / Int64ub, "data_offset" / Int64ub, Padding(8)),
    ),
)

OLDEST_FORMAT: Final = 14  # the format that Unity 5.0 wrote
MONO_BEHAVIOUR: Final = 114


def tree_node(format: int) -> list[Any]:
    return [
        "version" / Int16ul,
        "level" / Int8ul,
        "kind" / Int8ul,
        "type" / Int32ul,  # this and "name" are offsets into the tree's "names"
        "name" / Int32ul,
        "size" / Int32sl,
        "number" / Int32sl,
        "flags" / Int32ul,
        *["hash" / Int64sl] * (format >= 19),
    ]


def listed_object(format: int) -> list[Any]:
    return [
        "number" / Int64sl,
        "offset" / (Int64sl if format >= 22 else Int32ul),
        "size" / Int32ul,
        "type" / Int32sl,  # an index into the types, or a class ID before format 16
        *["classes" / Int32ul] * (format <= 16),
        *["is_stripped" / Int32ul] * (format == 15),
    ]


def listing(format: int) -> Any:
    """The metadata after FILE_HEADER. The list of objects follows it, aligned to four bytes."""
    node_size = Struct(*tree_node(format)).sizeof()
    tree = Struct(
        Padding(8 if format >= 23 else 0),
        "count" / Int32ul,
        "names_size" / Int32ul,
        "nodes" / Bytes(this.count * node_size),
        "names" / Bytes(this.names_size),
    )
    has_trees = this._._.has_type_trees
    one_type = Struct(
        "class_id" / Int32sl,
        Padding((format >= 16) + 2 * (format >= 17)),
        If(this.class_id == MONO_BEHAVIOUR if format >= 16 else this.class_id < 0, Padding(16)),
        Padding(16),
        If(has_trees & (format >= 23), Padding(16)),
        "tree_size" / If(has_trees & (format >= 23), Int32ul),
        "tree" / If(lambda it: it._._.has_type_trees and it.tree_size != 0, tree),
        "dependencies" / If(has_trees & (format >= 21), _list(Int32ul)),
    )
    return Struct(
        "version" / CString("utf8"),
        "platform" / Int32ul,
        "has_type_trees" / Flag,
        "types" / _list(one_type),
        "count" / Int32ul,
        "end" / Tell,
    )


# A compiled variant starts with the date on which its layout last changed.
UNITY_5_3: Final = 201509030
UNITY_5_4: Final = 201510240
UNITY_2017_3: Final = 201708220
UNITY_2018_2: Final = 201802150
UNITY_2019: Final = 201806140
UNITY_2021_2: Final = 202012090

TEXTURE, CONSTANT_BUFFER, BUFFER, UAV, SAMPLER = range(5)


def _list(item: Any) -> Any:
    return PrefixedArray(Int32ul, item)


def directory(has_segments: bool) -> Any:
    """The list of entries at the start of the first segment of a platform's data."""
    return Rows("offset" / Int32ul, "size" / Int32ul, *["segment" / Int32ul] * has_segments)


def variant(date: int) -> Any:
    return Struct(
        "date" / Int32ul,
        "type" / Int32ul,
        "statistics" / Int32ul[4 if date > UNITY_5_4 else 3],
        "keywords" / STRINGS,
        "local_keywords" / If(date == UNITY_2019, STRINGS),
        "code" / BYTES,
        "channel_mask" / Int32ul,
        "channels" / Rows("source" / Int32ul, "target" / Int32sl),
        "parameters" / GreedyBytes,  # parsed separately, since many variants share them
    )


SEPARATE_PARAMETERS = Struct("date" / Int32ul, "parameters" / GreedyBytes)


def parameters(date: int) -> Any:
    members = Rows(
        "name" / STRING,
        "type" / Int32ul,
        "rows" / Int32ul,
        "columns" / Int32ul,
        "is_matrix" / Int32ul,
        "count" / Int32ul,
        "offset" / Int32ul,
    )
    struct = Struct(
        "name" / STRING,
        "offset" / Int32ul,
        "count" / Int32ul,
        "stride" / Int32ul,
        "members" / members,
    )
    buffer = Struct(
        "name" / STRING,
        "size" / Int32ul,
        "members" / members,
        "structs" / If(date >= UNITY_2017_3, _list(struct)),
    )
    binding = Struct(
        "name" / STRING,
        "kind" / Int32ul,
        "register" / Int32sl,
        "extra" / Int32sl,
        "dimension" / If((this.kind == TEXTURE) & (date >= UNITY_2017_3), Int32ul),
    )
    return Struct("buffers" / _list(buffer), "bindings" / _list(binding))
