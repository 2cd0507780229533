"""The token stream of shader models 1 to 3.

A parameter is kept as the integer that the blob stores. Its relative address, if it has one, is put
above the low 32 bits.
"""

from typing import Final, TypeVar

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.rows import word
from dxbc2wgsl.dxbc.operands import NO_WORDS

_Row = TypeVar("_Row")

# Register files, as `file_of` gives them. File 3 means a different thing in each stage.
TEMP: Final = 0
INPUT: Final = 1
CONSTANT: Final = 2
ADDRESS: Final = 3  # in a vertex shader
TEXTURE: Final = 3  # in a pixel shader
RASTERIZER: Final = 4  # oPos, oFog and oPts
COLOR: Final = 5
OUTPUT: Final = 6  # oT# below model 3
INTEGER: Final = 7
TARGET: Final = 8
DEPTH: Final = 9
SAMPLER: Final = 10
BOOLEAN: Final = 14
LOOP: Final = 15
MISCELLANEOUS: Final = 17  # vPos and vFace
LABEL: Final = 18
PREDICATE: Final = 19

# Source modifiers.
NEGATE: Final = 1
BIAS: Final = 2
SIGNED: Final = 4
COMPLEMENT: Final = 6
DOUBLE: Final = 7
BY_Z: Final = 9
BY_W: Final = 10
ABSOLUTE: Final = 11
NOT: Final = 13

# Bits of a destination.
SATURATE: Final = 1 << 20
PARTIAL: Final = 1 << 21
CENTROID: Final = 1 << 22

BY_LOOP: Final = 5  # as `relative_of` gives it. 1 to 4 are the lanes of a0
XYZW: Final = 0xE4
REGISTER_BITS: Final = 0x70001FFF
_RELATIVE: Final = 1 << 13
_PREDICATED: Final = 1 << 28
_PAIRED: Final = 1 << 30
_COMMENT: Final = 0xFFFE
_END: Final = 0xFFFF
_SLOTS: Final = 128  # in a table by opcode. Opcodes differ in their low seven bits

USAGES: Final = """
    POSITION BLENDWEIGHT BLENDINDICES NORMAL PSIZE TEXCOORD TANGENT BINORMAL TESSFACTOR POSITIONT
    COLOR FOG DEPTH SAMPLE
""".split()

# Each opcode's number, name and parameters: `d` is a destination, `s` a source and `w` a word.
_TABLE: Final = """
    0 nop -, 1 mov ds, 2 add dss, 3 sub dss, 4 mad dsss, 5 mul dss, 6 rcp ds, 7 rsq ds, 8 dp3 dss,
    9 dp4 dss, 10 min dss, 11 max dss, 12 slt dss, 13 sge dss, 14 exp ds, 15 log ds, 16 lit ds,
    17 dst dss, 18 lrp dsss, 19 frc ds, 20 m4x4 dss, 21 m4x3 dss, 22 m3x4 dss, 23 m3x3 dss,
    24 m3x2 dss, 25 call s, 26 callnz ss, 27 loop ss, 28 ret -, 29 endloop -, 30 label s, 31 dcl wd,
    32 pow dss, 33 crs dss, 34 sgn ds, 35 abs ds, 36 nrm ds, 37 sincos ds, 38 rep s, 39 endrep -,
    40 if s, 41 ifc ss, 42 else -, 43 endif -, 44 break -, 45 breakc ss, 46 mova ds, 47 defb dw,
    48 defi dwwww, 64 texcoord d, 65 texkill d, 66 tex d, 67 texbem ds, 68 texbeml ds,
    69 texreg2ar ds, 70 texreg2gb ds, 71 texm3x2pad ds, 72 texm3x2tex ds, 73 texm3x3pad ds,
    74 texm3x3tex ds, 76 texm3x3spec dss, 77 texm3x3vspec ds, 78 expp ds, 79 logp ds, 80 cnd dsss,
    81 def dwwww, 82 texreg2rgb ds, 83 texdp3tex ds, 84 texm3x2depth ds, 85 texdp3 ds,
    86 texm3x3 ds, 87 texdepth d, 88 cmp dsss, 89 bem dss, 90 dp2add dsss, 91 dsx ds, 92 dsy ds,
    93 texldd dssss, 94 setp dss, 95 texldl dss, 96 breakp s, 65533 phase -
"""


@mypyc_attr(acyclic=True)
class Form:
    def __init__(self, row: str) -> None:
        opcode, name, parameters = row.split()
        self.opcode: i64 = int(opcode)
        self.name = name
        self.is_declaration = parameters == "wd"
        self.has_destination = "d" in parameters
        self.sources: i64 = parameters.count("s")
        self.words: i64 = 0 if self.is_declaration else parameters.count("w")


def _with_rows(forms: vec[Form | None], rows: str) -> vec[Form | None]:
    changed = vec[Form | None](forms)
    for row in rows.split(","):
        form = Form(row)
        changed[form.opcode % _SLOTS] = form
    return changed


_FORMS: Final = _with_rows(vec[Form | None]([None] * _SLOTS), _TABLE)
# From ps_1_4 on, these two opcodes name their coordinates.
_FORMS_1_4: Final = _with_rows(_FORMS, "64 texcrd ds, 66 texld ds")
_FORMS_2: Final = _with_rows(_FORMS, "66 texld dss")


def by_slot(rows: dict[str, _Row]) -> list[_Row | None]:
    """A table by name, as a list that `Statement.slot` indexes."""
    return [None if form is None else rows.get(form.name) for form in _FORMS]


@mypyc_attr(acyclic=True)
class Statement:
    """An instruction of Direct3D 9. Those of DXBC, which it turns into, are `Instruction`s."""

    def __init__(self, name: str, token: i64, offset: i64) -> None:
        self.name = name
        self.slot = token & _SLOTS - 1
        self.controls = token >> 16 & 255  # a comparison, or how `texld` samples
        self.is_paired = token & _PAIRED != 0  # with the one before it, as `+` marks
        self.offset = offset
        self.destination: i64 = 0
        self.predicate: i64 = 0
        self.usage: i64 = -1  # the word of a `dcl`
        self.words = NO_WORDS  # of a constant that it defines
        # The sources. A list of them would double the cost of decoding.
        self.count: i64 = 0
        self.first: i64 = 0
        self.second: i64 = 0
        self.third: i64 = 0
        self.fourth: i64 = 0

    def is_declaration(self) -> bool:
        return self.usage >= 0 or len(self.words) > 0

    def add(self, source: i64) -> None:
        if self.count == 0:
            self.first = source
        elif self.count == 1:
            self.second = source
        elif self.count == 2:
            self.third = source
        else:
            self.fourth = source
        self.count += 1

    def source(self, at: i64) -> i64:
        if at < 2:
            return self.second if at else self.first
        return self.third if at == 2 else self.fourth


@mypyc_attr(acyclic=True)
class Tokens:
    """A decoded shader."""

    def __init__(self, blob: bytes) -> None:
        self.blob = blob
        self.is_pixel = blob[2] == 0xFF
        self.major: i64 = blob[1]
        self.minor = min(blob[0], 1) if self.major > 1 else blob[0]  # 2_x and the software models
        self.statements: list[Statement] = []
        self.comments: dict[bytes, tuple[int, int]] = {}  # each comment's payload range, by tag
        self.end: i64 = 0  # the offset of the end token

    def profile(self) -> str:
        minor = "x" if self.major > 1 and self.minor else str(self.minor)
        return f"{'ps' if self.is_pixel else 'vs'}_{self.major}_{minor}"


def file_of(parameter: i64) -> i64:
    return parameter >> 28 & 7 | parameter >> 8 & 24


def number_of(parameter: i64) -> i64:
    return parameter & 0x7FF


def mask_of(destination: i64) -> i64:
    return destination >> 16 & 15


def shift_of(destination: i64) -> i64:
    """The power of two that scales the result."""
    return (destination >> 24 & 7) - (destination >> 24 & 8)


def swizzle_of(source: i64) -> i64:
    return source >> 16 & 255


def modifier_of(source: i64) -> i64:
    return source >> 24 & 15


def relative_of(parameter: i64) -> i64:
    return parameter >> 32


def register(file: i64, number: i64) -> i64:
    """The bits of a parameter that name this register."""
    return (file & 7) << 28 | (file & 24) << 8 | number


def decode(blob: bytes) -> Tokens:
    """Decodes a blob that starts with a version token. Bytes after its end token are ignored."""
    shader = Tokens(blob)
    if len(blob) > limits.BLOB_BYTES:
        raise limits.exceeded("bytes in a blob", limits.BLOB_BYTES, 0)
    forms = _FORMS_2 if shader.major > 1 else _FORMS_1_4 if shader.minor == 4 else _FORMS
    at = read_comments(blob, 4, len(blob), shader.comments)
    while (token := _take(blob, at)) != _END:
        if token & 0xFFFF == _COMMENT:
            at = read_comments(blob, at, len(blob), shader.comments)
            continue
        form = forms[token & _SLOTS - 1]
        if form is None or form.opcode != token & 0xFFFF or token >> 31:
            raise MalformedError("bad-instruction", f"there is no opcode {token & 0xFFFF}", at)
        if len(shader.statements) == limits.OLD_INSTRUCTIONS:
            raise limits.exceeded("instructions", limits.OLD_INSTRUCTIONS, at)
        at = _read_statement(shader, form, token, at)
    shader.end = at
    return shader


def read_comments(blob: bytes, at: i64, end: i64, found: dict[bytes, tuple[int, int]]) -> i64:
    """Adds the run of comments that starts there, and gives the offset after it."""
    while at + 4 <= end and (token := word(blob, at)) & 0xFFFF == _COMMENT:
        following = at + 4 + 4 * (token >> 16 & 0x7FFF)
        if following > end:
            raise MalformedError("truncated", "the shader ends inside a comment", at)
        if following >= at + 8:
            found.setdefault(blob[at + 4 : at + 8], (at + 8, following))
        at = following
    return at


def _take(blob: bytes, at: i64) -> i64:
    if at + 4 > len(blob):
        raise MalformedError("truncated", "the shader ends before its end token", len(blob))
    return word(blob, at)


def _read_statement(shader: Tokens, form: Form, token: i64, start: i64) -> i64:
    blob, at = shader.blob, start + 4
    statement = Statement(form.name, token, start)
    shader.statements.append(statement)
    if form.is_declaration:
        statement.usage = _take(blob, at)
        at += 4
    if form.has_destination:
        statement.destination = _parameter(shader, at)
        at += _size(shader, statement.destination)
    if token & _PREDICATED:
        statement.predicate = _parameter(shader, at)
        at += _size(shader, statement.predicate)
    for _ in range(form.sources):
        source = _parameter(shader, at)
        statement.add(source)
        at += _size(shader, source)
    if form.words:
        statement.words = [_take(blob, at + 4 * each) for each in range(form.words)]
        at += 4 * form.words
    if shader.major == 1:  # model 1 stores no instruction lengths
        return at
    # Model 2 gives `sincos` and `sgn` two more operands, of no use to us.
    end = start + 4 + 4 * (token >> 24 & 15)
    if end < at or (end > at and form.name not in ("sincos", "sgn")):
        raise MalformedError("bad-instruction", f"{form.name}: it has the wrong length", start)
    return end


def _parameter(shader: Tokens, at: i64) -> i64:
    token = _take(shader.blob, at)
    if not token & _RELATIVE:
        return token | 1 << 31
    address = _take(shader.blob, at + 4) if shader.major > 1 else register(ADDRESS, 0)
    if file_of(address) == LOOP:
        return token | BY_LOOP << 32
    if file_of(address) != ADDRESS or shader.is_pixel:
        raise MalformedError("bad-operand", "only a0 and aL can be added to a register", at)
    return token | 1 + (swizzle_of(address) & 3) << 32


def _size(shader: Tokens, parameter: i64) -> i64:
    return 8 if parameter >> 32 and shader.major > 1 else 4
