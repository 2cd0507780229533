"""The byte layouts of the container and its chunks, declared with construct.

These are the only definition of the layouts. After a change, run
`python -m dxbc2wgsl.dxbc.container.derive_rows`.
Offsets in a chunk count from the start of its payload.
"""

from construct import Array, Bytes, Const, If, Int8ul, Int16ul, Int32ul, Padding, Struct, this

CONTAINER_HEADER = Struct(
    "magic" / Const(b"DXBC"),
    "checksum" / Bytes(16),
    "version" / Const(1, Int32ul),
    "size" / Int32ul,
    "chunk_count" / Int32ul,
    "chunk_offsets" / Array(this.chunk_count, Int32ul),
)
CHUNK = Struct("tag" / Bytes(4), "size" / Int32ul, "payload" / Bytes(this.size))
PROGRAM_HEADER = Struct("model" / Int16ul, "stage" / Int16ul, "words" / Int32ul)

SIGNATURE_HEADER = Struct("count" / Int32ul, "elements_offset" / Int32ul)


def signature_element(tag: bytes) -> Struct:
    has_precision = tag in (b"ISG1", b"OSG1", b"PSG1")
    return Struct(
        "stream" / If(has_precision or tag == b"OSG5", Int32ul),
        "name_offset" / Int32ul,
        "index" / Int32ul,
        "system_value" / Int32ul,
        "component_type" / Int32ul,
        "register" / Int32ul,
        "mask" / Int8ul,
        "used_mask" / Int8ul,
        Padding(2),
        "min_precision" / If(has_precision, Int32ul),
    )


# RDEF. Its rows grew with the shader model: they take the parameter `model=0x400` to `0x501`.
REFLECTION_HEADER = Struct(
    "buffer_count" / Int32ul,
    "buffers_offset" / Int32ul,
    "resource_count" / Int32ul,
    "resources_offset" / Int32ul,
    "model" / Int16ul,
    "stage" / Int16ul,
    "flags" / Int32ul,
    "creator_offset" / Int32ul,
)
RESOURCE = Struct(
    "name_offset" / Int32ul,
    "kind" / Int32ul,
    "return_type" / Int32ul,
    "dimension" / Int32ul,
    "samples" / Int32ul,
    "register" / Int32ul,
    "count" / Int32ul,
    "flags" / Int32ul,
    "space" / If(this._params.model >= 0x501, Int32ul),
    "range_id" / If(this._params.model >= 0x501, Int32ul),
)
BUFFER = Struct(
    "name_offset" / Int32ul,
    "variable_count" / Int32ul,
    "variables_offset" / Int32ul,
    "size" / Int32ul,
    "flags" / Int32ul,
    "kind" / Int32ul,
)
VARIABLE = Struct(
    "name_offset" / Int32ul,
    "offset" / Int32ul,
    "size" / Int32ul,
    "flags" / Int32ul,
    "type_offset" / Int32ul,
    "default_offset" / Int32ul,
    If(this._params.model >= 0x500, Padding(16)),  # the textures and samplers of a class
)
TYPE = Struct(
    "shape" / Int16ul,
    "scalar" / Int16ul,
    "rows" / Int16ul,
    "columns" / Int16ul,
    "elements" / Int16ul,
    "field_count" / Int16ul,
    "fields_offset" / Int32ul,
    If(this._params.model >= 0x500, Padding(16)),  # a class's base and interfaces
    "name_offset" / If(this._params.model >= 0x500, Int32ul),
)
FIELD = Struct("name_offset" / Int32ul, "type_offset" / Int32ul, "offset" / Int32ul)

# IFCE
INTERFACE_HEADER = Struct(
    "instance_count" / Int32ul,
    "class_count" / Int32ul,
    "slot_row_count" / Int32ul,
    "slot_count" / Int32ul,
    "instances_offset" / Int32ul,
    "classes_offset" / Int32ul,
    "slots_offset" / Int32ul,
)
CLASS = Struct(
    "name_offset" / Int32ul,
    "id" / Int16ul,
    "constant_stride" / Int16ul,
    "textures" / Int16ul,
    "samplers" / Int16ul,
)
SLOT = Struct(
    "span" / Int32ul,
    "count" / Int32ul,
    "class_ids_offset" / Int32ul,  # to `count` 16-bit numbers
    "table_ids_offset" / Int32ul,  # to `count` 32-bit numbers
)
