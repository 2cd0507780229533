"""The parts of a PDB file that lead to variables' names, declared with construct.

The names in capitals are those of Microsoft's cvinfo.h.
"""

from construct import (
    Aligned,
    Array,
    Const,
    CString,
    FocusedSeq,
    GreedyRange,
    If,
    Int16ul,
    Int32sl,
    Int32ul,
    OneOf,
    Padding,
    PrefixedArray,
    Select,
    Struct,
    Switch,
    this,
)

_MOST_STREAMS = 4096  # FXC writes about 16, and one for each included file

# The file is a set of streams, each scattered over blocks of one size.
SUPERBLOCK = Struct(
    Const(b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0"),
    "block_size" / OneOf(Int32ul, (512, 1024, 2048, 4096)),
    Padding(8),
    "directory_size" / Int32ul,
    Padding(4),
    "directory_map" / Int32ul,  # the block that lists the directory's blocks
)
# The directory. The numbers of each stream's blocks follow, and an absent stream's size is -1.
STREAM_SIZES = PrefixedArray(OneOf(Int32ul, range(_MOST_STREAMS)), Int32sl)
BLOCK_NUMBERS = Array(this._params.count, Int32ul)

TYPE_STREAM = 2
TYPES_HEADER = Struct(Padding(4), "size" / Int32ul, "first_index" / Int32ul)
MODULES_STREAM = 3
FIRST_MODULE = Struct(Padding(64 + 34), "stream" / Int16ul, "symbols_size" / Int32ul)
SYMBOLS_START = 4

# Types and symbols are both records. The size counts from the kind.
RECORD = Struct("size" / Int16ul, "kind" / Int16ul)

S_LOCAL = 0x113E
LOCAL = Struct("type" / Int32ul, "flags" / Int16ul)  # and the name
S_DEFRANGE_HLSL = 0x1150  # where a part of the last local is, over a range of the code
RANGE = Struct(
    "register_kind" / Int16ul,  # an Operand.kind
    "flags" / Int16ul,
    "offset" / Int16ul,  # of the part, in the variable
    "size" / Int16ul,
    "start" / Int32ul,  # in bytes, from the start of the code chunk
    "section" / Int16ul,
    "length" / Int16ul,
)  # then any gaps, and the place
GAP = Struct("start" / Int16ul, "length" / Int16ul)  # counted from the range's start
PLACE = Struct("place" / Int32ul)  # the number of an indexable temp, or a byte among registers
# Static and groupshared variables. The name follows.
STATICS = {
    0x1152: Struct(  # S_LDATA_HLSL
        "type" / Int32ul, "register_kind" / Int16ul, "register" / Int16ul, Padding(8)
    ),
    0x1165: Struct(  # S_LDATA_HLSL32_EX, of shader model 5.1
        "type" / Int32ul, Padding(16), "register_kind" / Int16ul
    ),
}

# A small number is itself, and a larger one follows a tag that gives its type.
_NUMBER = Select(
    OneOf(Int16ul, range(0x8000)),
    FocusedSeq("number", Const(0x8002, Int16ul), "number" / Int16ul),
    FocusedSeq("number", Const(0x8004, Int16ul), "number" / Int32ul),
)
_NAME = CString("utf8")

SYNONYMS = (0x150A, 0x1518)  # LF_ALIAS and LF_MODIFIER_EX
SYNONYM = Struct("type" / Int32ul)
LF_STRIDED_ARRAY = 0x1516
ARRAY = Struct("type" / Int32ul, Padding(4), "stride" / Int32ul, "size" / _NUMBER)
STRUCTURES = (0x1504, 0x1505)  # LF_CLASS and LF_STRUCTURE
STRUCTURE = Struct(Padding(4), "fields" / Int32ul)
LF_FIELDLIST = 0x1203
LF_BCLASS = 0x1400
LF_MEMBER = 0x150D
_METHODS_AND_STATICS = (0x150E, 0x150F, 0x1511)  # LF_STMEMBER, LF_METHOD and LF_ONEMETHOD
FIELDS = GreedyRange(
    Aligned(
        4,
        Struct(
            "kind" / OneOf(Int16ul, (LF_BCLASS, LF_MEMBER, *_METHODS_AND_STATICS)),
            Padding(2),
            "type" / Int32ul,
            "offset" / Switch(this.kind, {LF_BCLASS: _NUMBER, LF_MEMBER: _NUMBER}),
            "name" / If(this.kind != LF_BCLASS, _NAME),
        ),
    )
)
