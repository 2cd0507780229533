"""The parts of a PDB file that lead to variables' names, declared with construct.

After a change, run `python -m dxbc2wgsl.dxbc.container.derive_rows`.
"""

from construct import Bytes, Int16ul, Int32ul, Padding, Struct

# The file is a set of streams, each scattered over blocks of one size.
SUPERBLOCK = Struct(
    "magic" / Bytes(32),
    "block_size" / Int32ul,
    Padding(8),
    "directory_size" / Int32ul,
    Padding(4),
    "directory_map" / Int32ul,  # the block that lists the directory's blocks
)
TYPES_HEADER = Struct(Padding(4), "size" / Int32ul, "first_index" / Int32ul)
FIRST_MODULE = Struct(Padding(64 + 34), "stream" / Int16ul, "symbols_size" / Int32ul)
# Types and symbols are both records. The size counts from the kind.
RECORD = Struct("size" / Int16ul, "kind" / Int16ul)

# Symbols. The name of a local or a static variable follows its row.
LOCAL = Struct("type" / Int32ul, "flags" / Int16ul)
STATIC = Struct("type" / Int32ul, "register_kind" / Int16ul, "register" / Int16ul, Padding(8))
UNNUMBERED_STATIC = Struct("type" / Int32ul, Padding(16), "register_kind" / Int16ul)
# A range of code over which part of the preceding local is in a register. Any GAP rows follow, and
# then a PLACE.
RANGE = Struct(
    "register_kind" / Int16ul,  # an Operand.kind
    "flags" / Int16ul,
    "offset" / Int16ul,  # of the part, in the variable
    "size" / Int16ul,
    "start" / Int32ul,  # in bytes, from the start of the code chunk
    "section" / Int16ul,
    "length" / Int16ul,
)
GAP = Struct("start" / Int16ul, "length" / Int16ul)  # counted from the range's start
PLACE = Struct("place" / Int32ul)  # the number of an indexable temp, or a byte among registers

# Types.
SYNONYM = Struct("type" / Int32ul)
ARRAY = Struct("type" / Int32ul, Padding(4), "stride" / Int32ul)  # and its size, as a NUMBER
STRUCTURE = Struct(Padding(4), "fields" / Int32ul)
# Depending on its kind, a field continues with its offset as a NUMBER, its name, or both. It is
# padded to a whole word.
FIELD = Struct("kind" / Int16ul, Padding(2), "type" / Int32ul)
NUMBER = Struct("small" / Int16ul)  # or else a tag, which gives the type of the number that follows
