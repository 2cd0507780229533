"""Writes Unity's files: shader data with the declarations that read it, and objects with the type
trees that UnityPy has for each version."""

import lzma
from typing import NamedTuple

import construct as c
import lz4.block
from UnityPy.files import SerializedFile
from UnityPy.helpers.Tpk import get_typetree_node
from UnityPy.helpers.TypeTreeHelper import write_typetree
from UnityPy.helpers.UnityVersion import UnityVersion
from UnityPy.streams import EndianBinaryReader, EndianBinaryWriter

from dxbc2wgsl.engines.unity import layouts
from tests.support.engines import sprite

SHADER, COMPUTE_SHADER, MONO_BEHAVIOUR, PLAYER_SETTINGS = 48, 72, 114, 129
DATES = {
    "5.3.8f1": 201509030,
    "5.4.1f1": 201510240,
    "5.6.7f1": 201609010,
    "2018.1.9f2": 201708220,
    "2018.4.36f1": 201802150,
    "2019.4.18f1": 201806140,
    "2020.3.20f1": 201806140,
    "2021.3.4f1": 202012090,
    "2022.3.20f1": 202012090,
    "6000.2.2f1": 202012090,
}
LATEST = "6000.2.2f1"
TYPES = {"progVertex": 15, "progFragment": 17, "progGeometry": 19}
OPENGL = 6


class Variant(NamedTuple):
    stage: str
    blob: bytes
    keywords: tuple = ()
    texture: str = "Picture"
    inline_sampler: int | None = None
    others: tuple = ()  # the name, kind, register and extra word of more bindings
    vectors: tuple = ()  # the name and offset of each constant after those of sprite.hlsl


PLAIN = (
    Variant("progVertex", sprite.VERTEX),
    Variant("progFragment", sprite.PIXEL),
    Variant("progFragment", sprite.FOG, ("FOG",)),
)


def _year(version):
    return int(version.split(".")[0])


def _parameters(variant, date, is_split):
    """Later versions leave the matrix, and a buffer's register, to m_CommonParameters."""

    def member(name, offset, rows=1):
        shape = {"rows": rows, "columns": 4, "is_matrix": int(rows > 1)}
        return shape | {"name": name, "type": 0, "count": int(date == 201509030), "offset": offset}

    def buffer(name, size, members=(), structs=()):
        return {"name": name, "size": size, "members": list(members), "structs": list(structs)}

    def binding(name, kind, register, extra=0):
        return {"name": name, "kind": kind, "register": register, "extra": extra, "dimension": 4}

    members = [member(name, sprite.OFFSETS[name]) for name in ("Tint", "Fog")]
    members += [member(*each) for each in variant.vectors]
    members += [] if is_split else [member("Transform", 0, rows=4)]
    size = sprite.BUFFER_SIZE + 16 * len(variant.vectors)
    buffers = [buffer("", 0), buffer("$Globals", size, members)]
    bindings = [] if is_split else [binding("$Globals", layouts.CONSTANT_BUFFER, 0)]
    if variant.blob == sprite.INSTANCED:
        each = {"name": "Each", "offset": 0, "count": 2, "stride": 32}
        each["members"] = [member("shift", 0)]
        buffers.append(buffer("UnityInstancing_Sprites", 64, structs=[each]))
        bindings.append(binding("UnityInstancing_Sprites", layouts.CONSTANT_BUFFER, 1))
    if variant.stage == "progFragment":
        sampler = 0 if variant.inline_sampler is None else -1
        extra = sampler if date >= layouts.UNITY_2018_2 else sampler << 8 | 2
        bindings.append(binding(variant.texture, layouts.TEXTURE, 0, extra))
        if variant.inline_sampler is not None:
            bindings.append(binding("", layouts.SAMPLER, 0, variant.inline_sampler))
    bindings += [binding(*each) for each in variant.others]
    return layouts.parameters(date).build({"buffers": buffers, "bindings": bindings})


def _entry(variant, version, date, parameters):
    prefix = bytes(5) if version.startswith("5.3") else b"\1" + bytes(5)
    channels = (0, 4 if _year(version) >= 2018 else 3)
    return layouts.variant(date).build(
        {
            "date": date,
            "type": TYPES[variant.stage],
            "statistics": [0] * (4 if date > layouts.UNITY_5_4 else 3),
            "keywords": [] if date == layouts.UNITY_2019 else variant.keywords,
            "local_keywords": variant.keywords,
            "code": (b"\2" + bytes(37) if _year(version) >= 2020 else prefix) + variant.blob,
            "channel_mask": 0,
            "channels": [{"source": each, "target": 0} for each in channels],
            "parameters": parameters,
        }
    )


def _segments(entries, has_segments):
    """With segments, the directory is in the first and the entries are in a second."""
    layout = layouts.directory(has_segments)
    at = 0 if has_segments else 4 + 8 * len(entries)
    rows = []
    for each in entries:
        rows.append({"offset": at, "size": len(each), "segment": 1})
        at += len(each)
    parts = [layout.build(rows), b"".join(entries)]
    return parts if has_segments else [b"".join(parts)]


def _pack(data):
    return lz4.block.compress(data, store_size=False)


def _value(number, name="<noninit>"):
    return {"val": float(number), "name": name}


_FACE = {"comp": _value(8)}
STATE = {
    "m_Name": "FORWARD",
    "m_Tags": {"tags": [("LIGHTMODE", "FORWARDBASE")]},
    "rtBlend0": {
        "srcBlend": _value(0, "_SrcBlend"),
        "destBlend": _value(10),
        "srcBlendAlpha": _value(0, "_SrcBlend"),
        "destBlendAlpha": _value(10),
        "colMask": _value(14),
    },
    "zClip": _value(1),
    "zTest": _value(4),
    "zWrite": _value(0),
    "culling": _value(0, "unity_Cull"),
    "offsetFactor": _value(-1),
    "offsetUnits": _value(-2),
    "stencilOp": {"comp": _value(3), "pass": _value(2)},
    "stencilOpFront": _FACE,
    "stencilOpBack": _FACE,
    "stencilRef": _value(5),
    "stencilReadMask": _value(255),
    "stencilWriteMask": _value(255),
}
SCRIPT = """Shader "%s" {
Properties {
[HDR] Tint ("Tint (RGB)", Color) = (1.000000,0.500000,0.250000,1.000000)
[NoScaleOffset]  Picture ("Picture", 2D) = "white" { }
[Gamma] [Enum(One, 1, Other, 5)]  _SrcBlend ("__src", Range(0.000000,10.000000)) = 5.000000
}
SubShader {
 Pass {
  Name "FORWARD"
  Tags { "LIGHTMODE"="FORWARDBASE" }
  ZWrite Off
  Cull [unity_Cull]
  Stencil {
   Ref 5
   Comp Equal
   Pass Replace
  }
  Blend [_SrcBlend] OneMinusSrcAlpha
  ColorMask RGB
  Offset -1.000000, -2.000000
%s }
}
}"""
_PROPERTIES = [
    {"m_Name": "Tint", "m_Description": "Tint (RGB)", "m_Flags": 16}
    | {f"m_DefValue[{at}]": n for at, n in enumerate((1, 0.5, 0.25, 1))},
    {"m_Name": "_SrcBlend", "m_Type": 3, "m_DefValue[0]": 5.0, "m_DefValue[2]": 10.0}
    | {"m_Description": "__src", "m_Flags": 32, "m_Attributes": ["Enum(One, 1, Other, 5)"]},
]
_COMMON = {
    "m_ConstantBuffers": [
        {"m_NameIndex": 0, "m_Size": 112, "m_MatrixParams": [{"m_NameIndex": 1, "m_RowCount": 4}]}
    ],
    "m_ConstantBufferBindings": [{"m_NameIndex": 0, "m_Index": 0}],
}


def shader(
    version=LATEST,
    variants=PLAIN,
    name="Test/Sprite",
    platform=4,
    date=None,
    state=STATE,
    texture="white",
):
    """A Shader object with one pass. `texture` is the default of its texture property."""
    date, year = date or DATES[version], _year(version)
    stored = [_parameters(each, date, year >= 2021) for each in variants]
    entries = [
        _entry(each, version, date, b"" if year >= 2022 else parameters)
        for each, parameters in zip(variants, stored, strict=True)
    ]
    if year >= 2022:
        layout = layouts.SEPARATE_PARAMETERS
        entries += [layout.build({"date": date, "parameters": each}) for each in stored]
    segments = _segments(entries, year >= 2019)
    packed = [_pack(each) for each in segments]
    numbers = {stage: [] for stage in TYPES}
    for number, each in enumerate(variants):
        numbers[each.stage].append(number)

    if date <= layouts.UNITY_5_4:
        api = "d3d11" if platform == 4 else "glcore"
        programs = "".join(
            f'Program "{stage[4].lower()}p" {{\n'
            + "".join(f'SubProgram "{api} " {{\nGpuProgramIndex {n}\n}}\n' for n in listed)
            + "}\n"
            for stage, listed in numbers.items()
        )
        blob = {"decompressedSize": len(segments[0]), "m_SubProgramBlob": packed[0]}
        return SHADER, blob | {"m_Script": SCRIPT % (name, programs)}

    one_pass = {"m_State": state, "m_NameIndices": [("$Globals", 0), ("Transform", 1)]}
    for stage, listed in numbers.items():
        kind = {"m_GpuProgramType": TYPES[stage] if platform == 4 else OPENGL}
        rows = [kind | {"m_BlobIndex": n, "m_ShaderHardwareTier": 3} for n in listed]
        other = {"m_GpuProgramType": OPENGL, "m_BlobIndex": 99}
        one_pass[stage] = {"m_SubPrograms": [*rows, other] if rows else []}
        if year >= 2022:
            own = [n + len(variants) for n in listed]
            one_pass[stage] = {
                "m_PlayerSubPrograms": [[], rows],
                "m_ParameterBlobIndices": [[], own],
            }
        if year >= 2021:
            one_pass[stage]["m_CommonParameters"] = _COMMON
    sizes = [len(each) for each in packed]
    columns = {
        "offsets": [sum(sizes[:at]) for at in range(len(sizes))],
        "compressedLengths": sizes,
        "decompressedLengths": [len(each) for each in segments],
    }
    picture = {"m_Name": "Picture", "m_Type": 4, "m_Description": "Picture", "m_Flags": 4}
    picture["m_DefTexture"] = {"m_DefaultName": texture, "m_TexDim": 2}
    form = {"m_Name": name, "m_PropInfo": {"m_Props": [*_PROPERTIES, picture]}}
    return SHADER, {
        "m_ParsedForm": form | {"m_SubShaders": [{"m_Passes": [one_pass]}]},
        "platforms": [platform],
        "compressedBlob": b"".join(packed),
        **{key: [column if year >= 2019 else column[0]] for key, column in columns.items()},
    }


def compute_shader(version=LATEST, renderer=2):
    def named(name):
        return {"name": {"name": name} if DATES[version] <= layouts.UNITY_5_4 else name}

    tint = named("Tint") | {"offset": sprite.OFFSETS["Tint"], "rowCount": 1, "colCount": 4}
    code = {"cbs": [named("$Globals")], "outBuffers": [named("Results")], "code": sprite.COMPUTE}
    code["cbVariantIndices"] = [0]
    variants = {"variantMap": [("B A", code)], "uniqueVariants": [code]}
    kernel = named("Fill") | code | variants | {"variantIndices": [("B A", 0)]}
    buffer = named("$Globals") | {"byteSize": sprite.BUFFER_SIZE, "params": [tint]}
    platform = {"targetRenderer": renderer, "kernels": [kernel], "constantBuffers": [buffer]}
    return COMPUTE_SHADER, {"m_Name": "Tools", "variants": [platform]}


def _filled(node, value):
    """The value, with zeros for the fields that it lacks and without those that the type does."""
    children = node.m_Children
    if node.m_Type == "string":
        return value or ""
    if node.m_Type == "pair":
        return [_filled(child, part) for child, part in zip(children, value, strict=True)]
    if children and children[0].m_Type == "Array":
        return [_filled(children[0].m_Children[1], each) for each in value or ()]
    if children:
        return {child.m_Name: _filled(child, (value or {}).get(child.m_Name)) for child in children}
    return value or 0


_FORMAT = 17
_TYPE = c.Sequence(c.Int32ul, c.Const(b"\0\xff\xff" + bytes(16)), c.GreedyBytes)
_METADATA = c.Struct(
    "version" / c.CString("ascii"),
    "platform" / c.Const(19, c.Int32ul),
    "has_type_trees" / c.Flag,
    "types" / c.PrefixedArray(c.Int32ul, _TYPE),
    "count" / c.Int32ul,
)
_OBJECT = c.Sequence(c.Int64ul, c.Int32ul, c.Int32ul, c.Int32ul)


def _stored_tree(root):
    pending = [(root, 0)]
    while pending:
        node, node_level = pending.pop()
        node.m_Level, node.m_TypeFlags = node_level, 0
        pending += [(child, node_level + 1) for child in node.m_Children]
    writer = EndianBinaryWriter(endian="<")
    root.dump_blob(writer, _FORMAT)
    return writer.bytes


def tree_of(kind, version=LATEST):
    return get_typetree_node(kind, UnityVersion.from_str(version))


def assets(*objects, version=LATEST, trees=None, stamp=None):
    """A serialized file. As a player has it, it has no type trees; else one for each object."""
    stored = list(map(_stored_tree, trees)) if trees else [b""] * len(objects)
    types = [
        [kind, None, bytes(16 if kind == MONO_BEHAVIOUR else 0) + tree]
        for (kind, _), tree in zip(objects, stored, strict=True)
    ]
    listing = {"version": stamp or version, "has_type_trees": bool(trees), "types": types}
    metadata = _METADATA.build(listing | {"count": len(objects)})
    metadata += bytes(-len(metadata) % 4 if objects else 0)
    data = b""
    for number, (kind, fields) in enumerate(objects):
        node = tree_of(kind, version)
        writer = EndianBinaryWriter(endian="<")
        if isinstance(fields, bytes):
            writer.write(fields)
        else:
            write_typetree(_filled(node, fields), node, writer)
        metadata += _OBJECT.build([number + 1, len(data), writer.Length, number])
        data += writer.bytes + bytes(-writer.Length % 8)
    metadata += bytes(9)  # no scripts, no other files and no note
    metadata += bytes(-(20 + len(metadata)) % 16)
    start = 20 + len(metadata)
    header = {"metadata_size": len(metadata), "size": start + len(data), "data_offset": start}
    header["is_big_endian"] = False
    return layouts.FILE_HEADER.build(header | {"format": _FORMAT, "wide": None}) + metadata + data


def rewritten(objects, format, has_trees):
    """In another format, by UnityPy's own writer."""
    trees = [tree_of(kind) for kind, _ in objects] if has_trees else None
    file = SerializedFile(EndianBinaryReader(assets(*objects, trees=trees)))
    file.header.version, file.ref_types = format, []
    for each in file.types:
        each.type_dependencies, each.type_tree_content_hash = (1, 2), bytes(16)
        if format < 16 and each.class_id == MONO_BEHAVIOUR:
            each.class_id = -1
        for node in each.node.traverse() if has_trees else ():
            node.m_RefTypeHash = 0
    for each in file.objects.values():
        each.is_stripped = 0
        if format < 16:
            each.type_id = each.serialized_type.class_id
    return file.save()


_BLOCKS = c.Sequence(
    c.Bytes(16),
    c.PrefixedArray(c.Int32ub, c.Sequence(c.Int32ub, c.Int32ub, c.Int16ub)),
    c.PrefixedArray(c.Int32ub, c.Sequence(c.Int64ub, c.Int64ub, c.Int32ub, c.CString("ascii"))),
)
_BUNDLE = c.Sequence(
    c.Const(b"UnityFS\0"),
    c.Const(6, c.Int32ub),
    c.Const(b"5.x.x\0"),
    c.CString("ascii"),
    c.Int64ub,
    c.Int32ub[3],
)
NONE, LZMA, LZ4, LZHAM = 0, 1, 2, 4


def bundle(file, method=LZ4, flags=0x40, claimed_size=None, version="2018.4.36f1"):
    plain = file + b"a texture"
    packed = _pack(plain) if method == LZ4 else plain
    if method == LZMA:
        alone = lzma.compress(plain, lzma.FORMAT_ALONE)
        packed = alone[:5] + alone[13:]
    nodes = [[0, len(file), 4, "CAB-0"], [len(file), 9, 0, "CAB-0.resS"]]
    blocks = _BLOCKS.build([bytes(16), [[claimed_size or len(plain), len(packed), method]], nodes])
    header = [None, None, None, version, 0, [len(blocks), len(blocks), flags]]
    header[4] = len(_BUNDLE.build(header) + blocks + packed)
    return _BUNDLE.build(header) + blocks + packed
