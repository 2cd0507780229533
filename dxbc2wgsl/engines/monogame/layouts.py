"""The byte layouts of MonoGame's and KNI's effects and of the content files (XNB) around them."""

from functools import cache
from typing import Any, Final, NamedTuple

from construct import (
    Array,
    Bytes,
    Check,
    Const,
    ExprAdapter,
    Flag,
    Float32l,
    FocusedSeq,
    GreedyBytes,
    If,
    Int8ul,
    Int16sl,
    Int16ub,
    Int16ul,
    Int32sl,
    Int32ul,
    LazyBound,
    Padding,
    PascalString,
    Peek,
    Prefixed,
    PrefixedArray,
    Struct,
    Switch,
    Tell,
    VarInt,
    this,
)

# .NET's variable-length integer has at most five bytes. The length is checked first because
# construct's VarInt has no limit, and takes quadratic time.
VARINT = FocusedSeq(
    "number",
    "ahead" / Peek(Bytes(5)),
    Check(lambda this: min(this.ahead or [0]) < 0x80),
    "number" / VarInt,
)
STRING = PascalString(VARINT, "utf8")

XNB_LZ4, XNB_LZX, XNB_NAMED = 0x40, 0x80, 0xC0  # with both bits, KNI names a method
NAMED_LZ4, NAMED_BROTLI = 2, 3
XNB = Struct(
    "magic" / Const(b"XNB"),
    "platform" / Int8ul,
    "version" / Int8ul,
    "flags" / Int8ul,
    "size" / Int32ul,
    "plain_size" / If(this.flags & XNB_NAMED, Int32ul),
    "method" / If(this.flags & XNB_NAMED == XNB_NAMED, Int16ub),
    "body" / GreedyBytes,
)
XNB_BODY = Struct(
    "readers" / PrefixedArray(VARINT, Struct("name" / STRING, "version" / Int32sl)),
    "shared_resources" / VARINT,
    "first_reader" / VARINT,
    "objects" / GreedyBytes,
)
XNB_EFFECT = Prefixed(Int32ul, GreedyBytes)

BLEND = Struct(
    "alpha_function" / Int8ul,
    "alpha_destination" / Int8ul,
    "alpha_source" / Int8ul,
    "factor" / Array(4, Int8ul),
    "color_function" / Int8ul,
    "color_destination" / Int8ul,
    "color_source" / Int8ul,
    "write_masks" / Array(4, Int8ul),
    "sample_mask" / Int32ul,
)
DEPTH_STENCIL = Struct(
    "back_depth_fail" / Int8ul,
    "back_fail" / Int8ul,
    "back_function" / Int8ul,
    "back_pass" / Int8ul,
    "depth_enable" / Flag,
    "depth_function" / Int8ul,
    "depth_write" / Flag,
    "reference" / Int32ul,
    "front_depth_fail" / Int8ul,
    "stencil_enable" / Flag,
    "front_fail" / Int8ul,
    "front_function" / Int8ul,
    "read_mask" / Int32ul,
    "front_pass" / Int8ul,
    "write_mask" / Int32ul,
    "two_sided" / Flag,
)
RASTERIZER = Struct(
    "cull" / Int8ul,
    "depth_bias" / Float32l,
    "fill" / Int8ul,
    "multisample" / Flag,
    "scissor" / Flag,
    "slope_bias" / Float32l,
)


class Dialect(NamedTuple):
    """MonoGame and its forks all write the same four lists, with small differences."""

    version: int  # the MGFX version; KNI's own format is derived from version 10
    parameter_count: Any
    is_kni: bool = False
    more_stages: tuple[str, ...] = ()  # the stages that a pass names besides vertex and pixel


_FORK_STAGES: Final = ("hull", "domain", "geometry")
ZIGZAG: Any = ExprAdapter(VARINT, lambda n, _: n >> 1 ^ -(n & 1), lambda n, _: n << 1 ^ n >> 31)
KNI = Dialect(10, ZIGZAG, True, ("compute",))
KNI_DIRECT3D_11: Final = 0x21
KNI_HEADER = Struct(
    "magic" / Const(b"KNIF"),
    "version" / Int16ul,
    Padding(2),
    # An effect for each backend lies at its offset, after its length.
    "backends"
    / PrefixedArray(Int16ul, Struct("id" / Int16ul, "hash" / Int32ul, "offset" / Int32ul)),
)


def dialects(version: int) -> list[Dialect]:
    """The dialects that may have written this version. Nothing in a file says which one did."""
    if version == 9:  # this version widened the parameter count, in two different ways
        return [Dialect(version, VARINT), Dialect(version, Int16ul)]
    if version < 9:
        return [Dialect(version, Int8ul)]
    forks = (*_FORK_STAGES, "compute"), _FORK_STAGES
    return [Dialect(version, Int32ul, False, stages) for stages in ((), *forks)]


@cache
def effect(dialect: Dialect) -> Any:
    """The layout of an effect. Indices are bytes before version 10, where 255 stands for -1."""
    version, parameter_count, is_kni, more_stages = dialect
    is_fork = bool(more_stages) and not is_kni

    def number(plain: Any) -> Any:
        return ZIGZAG if is_kni else plain

    count = number(Int32ul if version >= 10 else Int8ul)
    index, byte = number(Int32sl if version >= 10 else Int8ul), number(Int8ul)
    sampler_state = Struct(
        "address" / Array(3, Int8ul),
        "border_color" / If(version >= 7, Array(4, Int8ul)),
        "filter" / Int8ul,
        "max_anisotropy" / number(Int32sl),
        "max_mip_level" / number(Int32sl),
        "lod_bias" / Float32l,
    )
    sampler = Struct(
        "type" / Int8ul,
        "texture_register" / Int8ul,
        "sampler_register" / Int8ul,
        "has_state" / Flag,
        "state" / If(this.has_state, sampler_state),
        "name" / If(version >= 8, STRING),
        "parameter" / byte,
    )
    resource = Struct(
        "name" / STRING,
        "stride" / Int16ul,
        "register" / Int8ul,
        "counter_register" / Int8ul,
        "type" / Int8ul,
        "parameter" / Int8ul,
    )
    attribute = Struct("name" / STRING, "usage" / Int8ul, "index" / byte, "location" / Int16sl)
    shader = Struct(
        "stage" / (Int32ul if is_fork else Int8ul),
        "model" / If(is_kni, ZIGZAG[2]),
        "source_file" / If(version >= 11 and not is_fork, STRING),
        "entry_point" / If(version >= 11 and not is_fork, STRING),
        "code" / Prefixed(Int32ul if version >= 5 else Int16ul, GreedyBytes),
        "samplers" / PrefixedArray(byte, sampler),
        "buffers" / PrefixedArray(byte, byte),  # the position in this list is the b#
        "resources" / If(is_fork and "compute" in more_stages, PrefixedArray(Int8ul, resource)),
        "attributes" / If(version >= 8, PrefixedArray(byte, attribute)),
    )
    buffer = Struct(
        "name" / If(version >= 8, STRING),
        "instance_name" / If(is_fork, STRING),
        "size" / number(Int16ul),
        "members" / PrefixedArray(count, Struct("parameter" / count, "offset" / Int16ul)),
    )
    words = this.rows * this.columns
    parameter = Struct(
        "shape" / Int8ul,
        "type" / Int8ul,
        "name" / STRING,
        "semantic" / STRING,
        "annotations" / count,
        "rows" / Int8ul,
        "columns" / Int8ul,
        Padding(int(is_kni)),  # the columns that OpenGL keeps
        "elements" / LazyBound(lambda: parameters),
        "members" / LazyBound(lambda: parameters),
        "default"
        / If(
            lambda this: not (this.elements or this.members),
            Switch(this.type, {1: Int32sl[words], 2: Int32sl[words], 3: Float32l[words]}),
        ),
    )
    parameters: Any = PrefixedArray(parameter_count, parameter)
    one_pass = Struct(
        "name" / STRING,
        "annotations" / count,
        "stages" / Struct(*(stage / index for stage in ("vertex", "pixel", *more_stages))),
        "has_blend" / Flag,
        "blend" / If(this.has_blend, BLEND),
        "has_depth_stencil" / Flag,
        "depth_stencil" / If(this.has_depth_stencil, DEPTH_STENCIL),
        "has_rasterizer" / Flag,
        "rasterizer" / If(this.has_rasterizer, RASTERIZER),
    )
    technique = Struct(
        "name" / STRING, "annotations" / count, "passes" / PrefixedArray(count, one_pass)
    )
    header: list[Any] = [
        "magic" / Const(b"MGFX"),
        "version" / Const(version, Int8ul),
        "profile" / Int8ul,
        "hash" / If(version >= 6, Int32ul),
    ]
    return Struct(
        *[] if is_kni else header,
        Padding(int(bool(more_stages))),  # a flag that matters only to OpenGL
        "buffers" / PrefixedArray(count, buffer),
        "shaders" / PrefixedArray(count, shader),
        "parameters" / parameters,
        "techniques" / PrefixedArray(count, technique),
        "end" / Tell,
    )
