"""One row for each operation: its name, its types and its effect. wgsl/spellings.py spells them.

Operations mean what they mean in Direct3D. A signature is `result:sources`, with a letter each:

    f float     i signed     u unsigned     b condition (as a source, whether any bit is set)
    x any bits, only moved   n integer of either sign   m conditions or integers
    e integer of either sign, whatever the result is    t a texel
    l what memory or a register holds

The sources marked x, n or m have the type that is inferred for the result.
"""

from typing import Final, TypeVar

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir.types import (
    BOOL,
    EITHER_SIGN,
    INTEGER,
    LOADED,
    LOGIC,
    MOVED,
    NOTHING,
    SAME,
    STORED,
    TEXEL,
)

_Row = TypeVar("_Row")

# Operation.effect
PURE: Final = 0
READS: Final = 1  # may not move past a write
ANCHORED: Final = 2  # may not move at all, as a derivative may not, but is removed if unused
WRITES: Final = 3  # stays even if unused

# Operation.form
ARITHMETIC: Final = 0
MEMORY: Final = 1  # its detail is an Access
TEXTURE: Final = 2  # its detail is a TextureAccess, which has the types of its sources
STATEMENT: Final = 3
TERMINATOR: Final = 4
LEAF: Final = 5  # in no block
JOIN: Final = 6
INTERFACE: Final = 7  # an input or an output, until a pass lowers it
CALL: Final = 8  # its detail is a Callee

_FIXED: Final = {"f": F32, "i": I32, "u": U32, "b": BOOL, "t": TEXEL}
_RESULTS: Final = {**_FIXED, "x": MOVED, "n": INTEGER, "m": LOGIC, "l": LOADED, "": NOTHING}
_SOURCES: Final = {**_FIXED, "x": SAME, "n": SAME, "m": SAME, "l": STORED, "e": EITHER_SIGN}
_WORD_BITS: Final = 62
BY_NAME: Final[dict[str, "Operation"]] = {}


class Operation:
    def __init__(
        self, name: str, signature: str, form: i64 = ARITHMETIC, effect: i64 = PURE
    ) -> None:
        result, _, sources = signature.partition(":")
        self.name = name
        self.number: i64 = len(BY_NAME)
        # Where an `OperationSet` has it.
        self.word: i64 = self.number // _WORD_BITS
        self.bit: i64 = 1 << self.number % _WORD_BITS
        self.result: i64 = _RESULTS[result]
        self.sources = vec[i64]([_SOURCES[letter] for letter in sources])  # a value may have fewer
        self.takes_only_floats = form == ARITHMETIC and not sources.strip("f")
        self.form = form
        self.effect = effect
        self.is_emulated = False
        self.is_by_component = True  # it works component by component, on sources of its width
        self.is_comparison = False
        self.commutes = False
        self.is_sum = False  # it adds or subtracts floats
        self.is_fused = False  # it is a sum of the product of its first two sources and its third
        self.ends_in_term = False  # a further term reads best after it, as in `a + b + c`
        self.opposite = ""  # the comparison that is true exactly when this one is false
        BY_NAME[name] = self


def _emulated(name: str, signature: str) -> Operation:
    """Arithmetic that WGSL lacks, or defines otherwise, so that a function of ours does it."""
    op = Operation(name, signature)
    op.is_emulated = True
    return op


def _on_vectors(name: str, signature: str) -> Operation:
    op = Operation(name, signature)
    op.is_by_component = False
    return op


def _comparison(name: str, signature: str, opposite: str = "") -> Operation:
    op = Operation(name, signature)
    op.is_comparison, op.opposite = True, opposite
    return op


FADD: Final = Operation("fadd", "f:ff")
FSUB: Final = Operation("fsub", "f:ff")
FMUL: Final = Operation("fmul", "f:ff")
FDIV: Final = Operation("fdiv", "f:ff")
FMIN: Final = Operation("fmin", "f:ff")
FMAX: Final = Operation("fmax", "f:ff")
DOT: Final = _on_vectors("dot", "f:ff")
FMAD: Final = Operation("fmad", "f:fff")  # a * b + c
FMSUB: Final = Operation("fmsub", "f:fff")  # a * b - c
FNMAD: Final = Operation("fnmad", "f:fff")  # -(a * b) + c
MIX: Final = Operation("mix", "f:fff")
# These take a vector, then the two to four columns of a matrix.
MATRIX_TIMES: Final = _on_vectors("matrix_times", "f:fffff")  # the columns, weighted and summed
TIMES_MATRIX: Final = _on_vectors("times_matrix", "f:fffff")  # a dot product with each column
# A weighted sum of matrices: a weight and then the columns, for each. Only COLUMN reads it.
MOST_BLENDED: Final = 8
BLEND: Final = _on_vectors("blend", "u:" + "fffff" * MOST_BLENDED)
COLUMN: Final = _on_vectors("column", "f:uu")  # of a BLEND, at a constant index
FNEG: Final = Operation("fneg", "f:f")
FABS: Final = Operation("fabs", "f:f")
SATURATE: Final = Operation("saturate", "f:f")
RCP: Final = Operation("rcp", "f:f")
RSQ: Final = Operation("rsq", "f:f")
SQRT: Final = Operation("sqrt", "f:f")
EXP2: Final = Operation("exp2", "f:f")
LOG2: Final = Operation("log2", "f:f")
ROUND: Final = Operation("round", "f:f")
FLOOR: Final = Operation("floor", "f:f")
CEIL: Final = Operation("ceil", "f:f")
TRUNC: Final = Operation("trunc", "f:f")
COMPOSE: Final = Operation("compose", "f:f")  # lanes of several values, as one vector
COPY: Final = Operation("copy", "x:x")  # an operand as one value of the type that its users read
MATRIX: Final = _on_vectors("matrix", "u:ffff")  # a product takes it in place of its columns
FRACT: Final = _emulated("fract", "f:f")
SIN: Final = _emulated("sin", "f:f")
COS: Final = _emulated("cos", "f:f")
DDX: Final = Operation("ddx", "f:f", effect=ANCHORED)
DDY: Final = Operation("ddy", "f:f", effect=ANCHORED)
DDX_COARSE: Final = Operation("ddx_coarse", "f:f", effect=ANCHORED)
DDY_COARSE: Final = Operation("ddy_coarse", "f:f", effect=ANCHORED)
DDX_FINE: Final = Operation("ddx_fine", "f:f", effect=ANCHORED)
DDY_FINE: Final = Operation("ddy_fine", "f:f", effect=ANCHORED)

# Direct3D's rules for denormals and NaN, spelled out.
FLUSH: Final = _emulated("flush", "f:f")
EXACT_SATURATE: Final = _emulated("exact_saturate", "f:f")
EXACT_EXP: Final = _emulated("exact_exp", "f:f")
EXACT_LOG: Final = _emulated("exact_log", "f:f")
EXACT_MIN: Final = _emulated("exact_min", "f:ff")
EXACT_MAX: Final = _emulated("exact_max", "f:ff")
EXACT_NE: Final = _emulated("exact_ne", "b:ff")
IS_NAN: Final = _emulated("is_nan", "b:f")
ZERO_NAN: Final = _emulated("zero_nan", "f:f")

# Float comparisons have no opposites, since all of these are false for NaN.
FEQ: Final = _comparison("feq", "b:ff")
FLT: Final = _comparison("flt", "b:ff")
FGE: Final = _comparison("fge", "b:ff")
FNE: Final = Operation("fne", "b:ff")
IEQ: Final = _comparison("ieq", "b:ee", "ine")
INE: Final = _comparison("ine", "b:ee", "ieq")
ILT: Final = _comparison("ilt", "b:ii", "ige")
IGE: Final = _comparison("ige", "b:ii", "ilt")
ULT: Final = _comparison("ult", "b:uu", "uge")
UGE: Final = _comparison("uge", "b:uu", "ult")
IS_ZERO: Final = Operation("is_zero", "b:b")
IS_NONZERO: Final = Operation("is_nonzero", "b:u")
SELECT: Final = Operation("select", "x:xxb")  # if false, if true, condition

IADD: Final = Operation("iadd", "n:nn")
ISUB: Final = Operation("isub", "n:nn")
IMUL: Final = Operation("imul", "n:nn")
IMAD: Final = Operation("imad", "n:nnn")
IMSUB: Final = Operation("imsub", "n:nnn")
INEG: Final = Operation("ineg", "n:n")
IMIN: Final = Operation("imin", "i:ii")
IMAX: Final = Operation("imax", "i:ii")
UMIN: Final = Operation("umin", "u:uu")
UMAX: Final = Operation("umax", "u:uu")
UADD: Final = Operation("uadd", "u:uu")
USUB: Final = Operation("usub", "u:uu")
DIVIDE: Final = Operation("divide", "u:uu")  # by a constant other than 0, as is REMAINDER
REMAINDER: Final = Operation("remainder", "u:uu")
UDIV: Final = _emulated("udiv", "u:uu")
UMOD: Final = _emulated("umod", "u:uu")

AND: Final = Operation("and", "m:mm")
OR: Final = Operation("or", "m:mm")
XOR: Final = Operation("xor", "m:mm")
NOT: Final = Operation("not", "m:m")
ISHL: Final = Operation("ishl", "n:nu")
ISHR: Final = Operation("ishr", "i:iu")
USHR: Final = Operation("ushr", "u:uu")
COUNT_BITS: Final = Operation("count_bits", "u:u")
REVERSE_BITS: Final = Operation("reverse_bits", "u:u")
FIRSTBIT_HI: Final = _emulated("firstbit_hi", "u:u")
FIRSTBIT_LO: Final = Operation("firstbit_lo", "u:u")
# Bit fields take a width and an offset first. In the last three, those are scalar constants.
UBFE: Final = _emulated("ubfe", "u:uuu")
IBFE: Final = _emulated("ibfe", "i:uui")
BFI: Final = _emulated("bfi", "u:uuuu")
EXTRACT: Final = Operation("extract", "u:uuu")
IEXTRACT: Final = Operation("iextract", "i:uui")
INSERT: Final = Operation("insert", "u:uuuu")

ITOF: Final = Operation("itof", "f:i")
UTOF: Final = Operation("utof", "f:u")

# Direct3D has no instruction for these. passes/idioms/ finds them in what FXC made of them.
NORMALIZE: Final = _on_vectors("normalize", "f:f")
MAGNITUDE: Final = _on_vectors("magnitude", "f:f")
DISTANCE: Final = _on_vectors("distance", "f:ff")
CROSS: Final = _on_vectors("cross", "f:ff")
REFLECT: Final = _on_vectors("reflect", "f:ff")
REFRACT: Final = _on_vectors("refract", "f:fff")
REFRACT.is_emulated = True
ANY: Final = _on_vectors("any", "b:b")
ALL: Final = _on_vectors("all", "b:b")
POW: Final = Operation("pow", "f:ff")
EXP: Final = Operation("exp", "f:f")
LOG: Final = Operation("log", "f:f")
SINH: Final = Operation("sinh", "f:f")
COSH: Final = Operation("cosh", "f:f")
TANH: Final = Operation("tanh", "f:f")
TAN: Final = _emulated("tan", "f:f")
ACOS: Final = _emulated("acos", "f:f")  # this and the next three are FXC's own polynomials
ASIN: Final = _emulated("asin", "f:f")
ATAN: Final = _emulated("atan", "f:f")
ATAN2: Final = _emulated("atan2", "f:ff")
# Direct3D 9's versions, which give the largest float in place of infinity. The root, the logarithm
# and the power take the absolute value first.
SAFE_RCP: Final = _emulated("safe_rcp", "f:f")
SAFE_RSQ: Final = _emulated("safe_rsq", "f:f")
SAFE_EXP: Final = _emulated("safe_exp", "f:f")
SAFE_LOG: Final = _emulated("safe_log", "f:f")
SAFE_POW: Final = _emulated("safe_pow", "f:ff")
DEGREES: Final = Operation("degrees", "f:f")
RADIANS: Final = Operation("radians", "f:f")
LERP: Final = _emulated("lerp", "f:fff")  # a + t * (b - a)
SMOOTHSTEP: Final = Operation("smoothstep", "f:fff")  # between constants, the lower first
SMOOTHSTEP_ANY: Final = _emulated("smoothstep_any", "f:fff")
FCLAMP: Final = Operation("fclamp", "f:fff")  # between constants, the lower first
ICLAMP: Final = Operation("iclamp", "i:iii")
UCLAMP: Final = Operation("uclamp", "u:uuu")
FSIGN: Final = Operation("fsign", "f:f")
ISIGN: Final = Operation("isign", "i:i")
SIGN_AS_INTEGER: Final = Operation("sign_as_integer", "i:f")
IABS: Final = Operation("iabs", "i:i")
SIGNED_FRACT: Final = Operation("signed_fract", "f:f")
FMOD: Final = _emulated("fmod", "f:ff")
MOD: Final = _emulated("mod", "f:ff")  # the operator %, which FXC expands in another way
IDIV: Final = _emulated("idiv", "i:ii")
IMOD: Final = _emulated("imod", "i:ii")
SIGNED_DIVIDE: Final = Operation("signed_divide", "i:ii")  # by a constant other than 0
HIGHEST_BIT: Final = Operation("highest_bit", "u:u")
BOOL_TO_FLOAT: Final = Operation("bool_to_float", "f:b")
BOOL_TO_INT: Final = Operation("bool_to_int", "n:b")
FWIDTH: Final = Operation("fwidth", "f:f", effect=ANCHORED)
FWIDTH_COARSE: Final = Operation("fwidth_coarse", "f:f", effect=ANCHORED)
DERIVATIVES: Final = [DDX, DDY, DDX_COARSE, DDY_COARSE, DDX_FINE, DDY_FINE, FWIDTH, FWIDTH_COARSE]

SUMS: Final = [FADD, FSUB, FMAD, FMSUB, FNMAD]
for _op in SUMS:
    _op.is_sum, _op.is_fused = True, len(_op.sources) == 3
for _op in [FMIN, FMAX, IMIN, IMAX, UMIN, UMAX, AND, OR, XOR, FADD, IADD, INE]:
    _op.commutes = True

# These operations are only looked up by name, so they need no constants.
for _signature, _names in [
    ("u:uu", "umul_hi carry borrow"),
    ("i:ii", "imul_hi"),
    ("u:uuu", "msad"),
    ("u:i", "firstbit_shi"),
    ("i:f", "ftoi"),
    ("u:f", "ftou f32tof16"),
    ("f:u", "f16tof32"),
    # A double is two words, and a float beside one travels as bits, which keeps its denormals.
    ("u:u", "dabs dneg dsaturate drcp dtof ftod dtou utod"),
    ("u:uu", "dadd dmul ddiv dmin dmax"),
    ("u:uuu", "dfma"),
    ("b:uu", "deq dne dlt dge"),
    ("i:u", "dtoi"),
    ("u:i", "itod"),
]:
    for _name in _names.split():
        _emulated(_name, _signature)

# Pieces of texture addressing and of rasterizing. wgsl/helpers/ says what each computes.
ROUND_LAYER: Final = Operation("round_layer", "i:f")
PIXEL_CENTER: Final = Operation("pixel_center", "f:f")
MIP_SIZE: Final = _emulated("mip_size", "u:uu")
LOD: Final = _emulated("lod", "f:ff")
SLOPE_ON_FACE: Final = _emulated("slope_on_face", "f:ff")
SHARE_INSIDE: Final = _emulated("share_inside", "f:ff")
IS_INSIDE: Final = _emulated("is_inside", "b:ff")
CLAMP_LOD: Final = _emulated("clamp_lod", "f:fu")
NEAREST_LEVEL: Final = _emulated("nearest_level", "u:fu")
MOVE_GATHER: Final = _emulated("move_gather", "f:fif")
SAMPLEPOS: Final = _emulated("samplepos", "f:uu")
DEPTH_TEST: Final = _emulated("depth_test", "b:ff")
STORED_DEPTH: Final = _emulated("stored_depth", "f:f")
SNAPPED_OFFSET: Final = _emulated("snapped_offset", "f:i")

# These take coordinates, then a layer if the texture has layers, then the sources listed.
SAMPLE: Final = Operation("sample", "f:", TEXTURE, ANCHORED)
SAMPLE_BIAS: Final = Operation("sample_bias", "f:f", TEXTURE, ANCHORED)
SAMPLE_LEVEL: Final = Operation("sample_level", "f:f", TEXTURE, ANCHORED)
SAMPLE_GRADIENT: Final = Operation("sample_gradient", "f:ff", TEXTURE, ANCHORED)
COMPARE: Final = Operation("compare", "f:f", TEXTURE, ANCHORED)
COMPARE_TOP: Final = Operation("compare_top", "f:f", TEXTURE, ANCHORED)  # at level 0
GATHER: Final = Operation("gather", "t:", TEXTURE, ANCHORED)
GATHER_COMPARE: Final = Operation("gather_compare", "f:f", TEXTURE, ANCHORED)
QUERY_LOD: Final = Operation("query_lod", "f:", TEXTURE, ANCHORED)  # clamped, then unclamped
LOAD_TEXEL: Final = Operation("load_texel", "t:u", TEXTURE)  # a sample index, or a nonzero level
LOAD_UAV_TEXEL: Final = Operation("load_uav_texel", "t:", TEXTURE, READS)
STORE_TEXEL: Final = Operation("store_texel", ":t", TEXTURE, WRITES)
ATOMIC_TEXEL: Final = Operation("atomic_texel", "u:uu", TEXTURE, WRITES)  # value, expected
# These queries take no sources.
QUERY_SIZE: Final = Operation("query_size", "u:", TEXTURE)  # of level 0
QUERY_LAYERS: Final = Operation("query_layers", "u:", TEXTURE)
QUERY_LEVELS: Final = Operation("query_levels", "u:", TEXTURE)
QUERY_SAMPLES: Final = Operation("query_samples", "u:", TEXTURE)
QUERY_ELEMENTS: Final = Operation("query_elements", "u:", TEXTURE)

# The first source is the element, and the last, if the access has no fixed word, the word in it.
LOAD: Final = Operation("load", "l:uu", MEMORY, READS)
STORE: Final = Operation("store", ":ulu", MEMORY, WRITES)
ATOMIC: Final = Operation("atomic", "u:uuuu", MEMORY, WRITES)
COUNT: Final = Operation("count", "u:", MEMORY, WRITES)  # steps a hidden counter
LENGTH: Final = Operation("length", "u:", MEMORY)
# ELEMENT reads an element of a read-only array, at up to four indices. PART reads a vector of it.
ELEMENT: Final = Operation("element", "l:eeee", MEMORY)
PART: Final = Operation("part", "l:u", MEMORY)

LOAD_INPUT: Final = Operation("load_input", "l:", INTERFACE)
# An input at an offset from the pixel's centre, and at the centroid.
INTERPOLATE: Final = Operation("interpolate", "l:f", INTERFACE)
INTERPOLATE_CENTROID: Final = Operation("interpolate_centroid", "l:", INTERFACE)
STORE_OUTPUT: Final = Operation("store_output", ":l", INTERFACE, WRITES)
# A stage that runs in compute makes these calls for its inputs and outputs: see lift/records.py.
CALL_READ: Final = Operation("call_read", "u:uu", CALL, READS)
CALL_TEST: Final = Operation("call_test", "b:uu", CALL, READS)
CALL_WRITE: Final = Operation("call_write", ":uu", CALL, WRITES)

CONSTANT: Final = Operation("constant", ":", LEAF)
# An input or a row of a constant buffer, until the layout replaces its lanes with a REFERENCE's.
EXTERNAL: Final = Operation("external", "l:", LEAF)
REFERENCE: Final = Operation("reference", "l:", LEAF)
FIRST_LAYER: Final = Operation("first_layer", "u:", LEAF)  # 0, but not as a constant expression
SAMPLE_COUNT: Final = Operation("sample_count", "u:", LEAF)  # the target's, which the draw chooses
PHI: Final = Operation("phi", "x:", JOIN)

OPAQUE: Final = Operation("opaque", "x:x", STATEMENT, ANCHORED)  # see passes/opaque_constants.py
BROADCAST: Final = Operation("broadcast", "u:u", effect=WRITES)  # see passes/uniformity.py
DISCARD: Final = Operation("discard", ":b", STATEMENT, WRITES)
BARRIER: Final = Operation("barrier", ":", STATEMENT, WRITES)
ABORT: Final = Operation("abort", ":", STATEMENT, WRITES)

IF: Final = Operation("if", ":b", TERMINATOR, WRITES)
ELSE: Final = Operation("else", ":", TERMINATOR, WRITES)
END_IF: Final = Operation("endif", ":", TERMINATOR, WRITES)
LOOP: Final = Operation("loop", ":x", TERMINATOR, WRITES)  # the step of its Counter, if any
END_LOOP: Final = Operation("endloop", ":", TERMINATOR, WRITES)
SWITCH: Final = Operation("switch", ":e", TERMINATOR, WRITES)
CASE: Final = Operation("case", ":", TERMINATOR, WRITES)
END_SWITCH: Final = Operation("endswitch", ":", TERMINATOR, WRITES)
BREAK: Final = Operation("break", ":b", TERMINATOR, WRITES)  # the condition is optional
CONTINUE: Final = Operation("continue", ":b", TERMINATOR, WRITES)
RETURN: Final = Operation("return", ":", TERMINATOR, WRITES)  # takes the lowered outputs


for _op in [FMAD, FMUL, FADD, PHI]:
    _op.ends_in_term = True

COUNT_OF_OPERATIONS: Final = len(BY_NAME)


@mypyc_attr(acyclic=True)
class OperationSet:
    """A set of operations, with a bit for each."""

    def __init__(self, operations: list[Operation]) -> None:
        self._words = vec[i64]([0] * (1 + COUNT_OF_OPERATIONS // _WORD_BITS))
        for op in operations:
            self.add(op)

    def add(self, op: Operation) -> None:
        self._words[op.word] |= op.bit

    def has(self, op: Operation) -> bool:
        return self._words[op.word] & op.bit != 0

    def meets(self, other: "OperationSet") -> bool:
        shared: i64 = 0
        for at, word in enumerate(self._words):
            shared |= word & other._words[at]
        return shared != 0


def of_form(form: i64) -> list[Operation]:
    return [op for op in BY_NAME.values() if op.form == form]


# All that take derivatives.
NEED_QUAD: Final = OperationSet([SAMPLE, SAMPLE_BIAS, COMPARE, *DERIVATIVES])


def by_number(rows: dict[Operation, _Row]) -> list[_Row | None]:
    """The table as a list indexed by `Operation.number`. Compiled, that is five times as fast."""
    return [rows.get(op) for op in BY_NAME.values()]
