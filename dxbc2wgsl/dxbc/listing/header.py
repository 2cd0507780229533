"""The comments above a listing's code, in which fxc gives the names and the signatures.

`write_header` puts what a Program knows into that form, and `read_header` takes it back out.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from dxbc2wgsl import datatypes
from dxbc2wgsl.datatypes import Array, DataType, Matrix, Member, SignatureElement, Struct
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.instructions import BOUND_LETTERS
from dxbc2wgsl.dxbc.operand_text import components
from dxbc2wgsl.dxbc.program import (
    INTERFACE_POINTERS,
    STRUCTURE,
    BufferDefinition,
    Program,
    ResourceDefinition,
)
from dxbc2wgsl.dxbc.signatures import NO_REGISTER

# Each title, and the list of a Program that its rows fill.
SIGNATURES: Final = {
    "Patch Constant signature:": "patch_constants",
    "Input signature:": "inputs",
    "Output signature:": "outputs",
}
# By D3D_NAME. A blob has 0 for the system values of a pixel shader's outputs.
_SYSTEM_VALUES: Final = """
    NONE POS CLIPDST CULLDST RTINDEX VPINDEX VERTID PRIMID INSTID FFACE SAMPLE QUADEDGE QUADINT
    TRIEDGE TRIINT LINEDET LINEDEN
""".split()
COMPONENT_TYPES: Final = {
    **dict.fromkeys(("float", "min16f", "min2_8f"), datatypes.F32),
    **dict.fromkeys(("int", "sint", "min16i"), datatypes.I32),
    **dict.fromkeys(("uint", "min16u"), datatypes.U32),
}
_BUFFERS: Final = ("cbuffer", "tbuffer", "interfaces", "Resource bind info for")  # by their kind
# The columns Type, Format and Dim for each D3D_SHADER_INPUT_TYPE. A typed resource has only Type
# here, since the other two depend on its declaration.
_BINDINGS: Final = [
    tuple(row.split())
    for row in """
    cbuffer NA NA, tbuffer NA NA, texture, sampler NA NA, UAV, texture struct r/o, UAV struct r/w,
    texture byte r/o, UAV byte r/w, UAV struct append, UAV struct consume, UAV struct r/w+cnt
    """.split(",")
]
_UNUSED: Final = 0xFFFFFFFF  # the offset of an interface that has no slot

_NUMBER: Final = r"\d{1,10}"
_ELEMENT: Final = re.compile(
    rf"(?:m([0-3]):)?(\S+) ({_NUMBER}) (N/A|[xyzw ]{{1,7}}?) ({_NUMBER}|[A-Za-z]{{5,}}) (\w+) (\w+)"
)
_BINDING: Final = re.compile(
    rf"(\S+) (cbuffer|tbuffer|texture|sampler|UAV)(?:_c)? (\S+) (\S+) (?:[A-Z]+\d+ )?"
    rf"[a-z]*({_NUMBER})(?:,space({_NUMBER}))? ({_NUMBER}|unbounded)"
)
_BUFFER: Final = re.compile(rf"({'|'.join(_BUFFERS)}) (\S+)")
_VARIABLE: Final = re.compile(
    rf"([^;]+) ([^\s;\[]+)(?:\[({_NUMBER})\])?; ?// ?Offset: ?({_NUMBER}|N/A)"
    rf"(?: Size: ?({_NUMBER}|N/A))?(?: \[typedef (\S*)\])?"
)
_NUMERIC: Final = re.compile(
    r"(row_major )?(bool|double|(?:min(?:8|10|12|16))?(?:float|u?int))([1-4])?(?:x([1-4]))?"
)
_CLASS: Final = re.compile(rf"(\S+) ({_NUMBER}) \d+ \d+ \d+")
_SLOT: Final = re.compile(r"\| (Type|Table) ID \|[^|]*\|([\d ]*)")


def write_header(program: Program) -> list[str]:
    lines: list[str] = []
    if program.buffers:
        lines += ["Buffer Definitions:", ""]
    for buffer in program.buffers:
        lines += [f"{_BUFFERS[buffer.kind % 4]} {_word(buffer.name)}", "{"]
        for each in buffer.variables:
            lines += _variable(each, 0, "  ")
        lines += ["}", ""]
    if program.resources:
        rows = [_binding(program, each) for each in program.resources]
        lines += _table(
            "Resource Bindings:", ["Name", "Type", "Format", "Dim", "Bind", "Count"], rows
        )
    has_registers = bool(program.input_registers or program.output_registers)
    for title, field in SIGNATURES.items():
        rows = [_element(each) for each in getattr(program, field)]
        if rows or (has_registers and field != "patch_constants"):
            lines += _table(title, "Name Index Mask Register SysValue Format".split(), rows)
    if program.table_classes:
        names = list(dict.fromkeys(program.table_classes.values()))
        rows = [[_word(name), str(at), "0", "0", "0"] for at, name in enumerate(names)]
        lines += _table("Available Class Types:", "Name ID Stride Texture Sampler".split(), rows)
        for table, name in program.table_classes.items():
            lines += [f"| Type ID  | |{names.index(name)}", f"| Table ID | |{table}"]
    return [f"// {line}".rstrip() for line in lines]


def _word(name: str) -> str:
    """Replaces the characters that would stop a name from being one word on one line."""
    return "".join(c if c.isprintable() and c not in " ;" else "_" for c in name) or "_"


def _table(title: str, heads: list[str], rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    rows = [heads, ["-" * width for width in widths], *rows]
    lines = (" ".join(map(str.ljust, row, widths)) for row in rows)
    return [title, "", *lines, ""]


def _variable(member: Member, base: int, indent: str) -> Iterator[str]:
    """A variable's lines. As in fxc, a field's offset counts from the start of the buffer."""
    type, count = datatypes.split_array(member.type)
    offset, alias = base + member.offset, ""
    if isinstance(type, Struct):
        yield f"{indent}struct {'' if type.name == 'struct' else _word(type.name)}"
        yield indent + "{"
        for each in type.members:
            yield from _variable(each, offset, indent + "    ")
        spelled = "}"
    elif type.name == "interface":
        spelled = f"interface {_word(type.alias)}"
    else:
        spelled = "row_major " * (isinstance(type, Matrix) and type.is_row_major) + type.name
        if member.name == "$Element" and type.alias not in ("", type.name):  # it names a struct
            alias = f" [typedef {_word(type.alias)}]"
    declared = f"{indent}{spelled} {_word(member.name)}{f'[{count}]' if count else ''};"
    size = f" Size: {member.size:5}" if member.size else ""
    yield f"{declared:36}// Offset: {'N/A' if offset >= _UNUSED else offset:>4}{size}{alias}"


def _binding(program: Program, definition: ResourceDefinition) -> list[str]:
    type, *form = _BINDINGS[definition.kind % len(_BINDINGS)]
    place = definition.letter, definition.register, definition.space
    if not form:
        form = ["float", "NA"]
        for each in program.declarations:
            if each.dimension and (BOUND_LETTERS[each.kind], each.first, each.space) == place:
                form = [each.reading, each.dimension]
        form[0] += "" if definition.channels == 1 else str(definition.channels or 4)
    register = f"{'cb' if place[0] == 'b' else place[0].strip('?')}{place[1]}"
    register += f",space{definition.space}" if definition.space else ""
    return [_word(definition.name), type, *form, register, str(definition.count or "unbounded")]


def _element(element: SignatureElement) -> list[str]:
    value, has_register = element.system_value, element.register != NO_REGISTER
    return [
        (f"m{element.stream}:" if element.stream else "") + _word(element.name),
        str(element.index),
        components(element.mask),
        str(element.register) if has_register else "special",
        _SYSTEM_VALUES[value] if value < len(_SYSTEM_VALUES) else str(value),
        datatypes.SCALAR_NAMES[element.type],
    ]


def read_header(comments: Sequence[str], program: Program) -> set[str]:
    """Fills in the program, and returns the names of the signatures found, such as "inputs".

    Any comment of another form is passed over, since people add their own.
    """
    signatures: set[str] = set()
    buffers = _Buffers(program)
    title = ""
    classes: dict[str, str] = {}  # by their number
    numbers: list[str] = []
    for comment in comments:
        line = " ".join(comment[: 2 * limits.NAME_BYTES].split())
        if line in SIGNATURES or line.startswith(("Available Class ", "Resource Bindings:")):
            title = line
            signatures.update([SIGNATURES[line]] if line in SIGNATURES else [])
        elif title in SIGNATURES and (match := _ELEMENT.match(line)):
            if match[7] in COMPONENT_TYPES:
                getattr(program, SIGNATURES[title]).append(_read_element(match))
        elif title == "Resource Bindings:" and (match := _BINDING.match(line)):
            program.resources.append(_read_binding(match))
        elif title == "Available Class Types:" and (match := _CLASS.fullmatch(line)):
            classes[match[2]] = match[1]
        elif match := _SLOT.fullmatch(line):
            if match[1] == "Table":
                pairs = zip(match[2].split(), numbers, strict=False)
                program.table_classes |= {int(t): classes[n] for t, n in pairs if n in classes}
            numbers = match[2].split()
        else:
            buffers.take(line)
    return signatures


def _read_element(match: re.Match[str]) -> SignatureElement:
    stream, name, index, letters, register, value, type = match.groups("0")
    mask = sum(1 << lane for lane, letter in enumerate("xyzw") if letter in letters) or 1
    known = _SYSTEM_VALUES.index(value) if value in _SYSTEM_VALUES else 0
    element = SignatureElement(
        name,
        int(index),
        int(value) if value.isdecimal() else known,
        COMPONENT_TYPES[type],
        int(register) if register.isdecimal() else NO_REGISTER,
        mask,
    )
    element.stream = int(stream)
    return element


def _read_binding(match: re.Match[str]) -> ResourceDefinition:
    name, type, format, dimension, register, space, count = match.groups("0")
    row = (type, format, dimension) if (type, format, dimension) in _BINDINGS else (type,)
    kind = next(at for at, each in enumerate(_BINDINGS) if each[: len(row)] == row)
    channels = int(format[-1]) if format[-1] in "234" else 1
    bound = 0 if count == "unbounded" else int(count)
    return ResourceDefinition(name, kind, int(register), bound, int(space), channels)


class _Buffers:
    """Reads the definitions of buffers, a line at a time."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._heading: BufferDefinition | None = None  # a buffer's heading, until a `{` confirms it
        self._open: list[Struct] = []  # the buffer's variables, and then each unfinished struct
        self._struct: str | None = None

    def take(self, line: str) -> None:
        if match := _BUFFER.fullmatch(line):
            self._heading = BufferDefinition(match[2], _BUFFERS.index(match[1]), 0, [])
        elif match := re.fullmatch(r"struct(?: (\S+))?", line):
            self._struct = match[1] or ""
        elif line == "{" and self._heading:
            self._program.buffers.append(self._heading)
            self._open, self._heading = [Struct("", self._heading.variables)], None
        elif line == "{" and self._open and self._struct is not None:
            if len(self._open) > limits.TYPE_DEPTH:
                raise limits.exceeded("levels of structure", limits.TYPE_DEPTH, None)
            self._open.append(Struct(self._struct or "struct", []))
            self._open[-1].alias, self._struct = self._struct, None
        elif line == "}":
            self._open = []
        elif self._open and (match := _VARIABLE.match(line)):
            self._add(*match.groups(""))

    def _add(self, spelled: str, name: str, count: str, offset: str, size: str, alias: str) -> None:
        start = _UNUSED if offset == "N/A" else int(offset)
        if spelled == "}" and len(self._open) > 1:
            type: DataType = (struct := self._open.pop())
            for each in struct.members:
                each.offset = max(each.offset - start, 0)
        else:
            type = _read_type(spelled)
            type.alias = alias or type.alias or (type.name if self._program.major > 4 else "")
        type = Array(type, int(count)) if count else type
        member = Member(name, type, start, int(size) if size.isdecimal() else 0)
        self._open[-1].members.append(member)
        if len(self._open) == 1 and start != _UNUSED:
            buffer, end = self._program.buffers[-1], start + member.size
            is_in_rows = buffer.kind not in (STRUCTURE, INTERFACE_POINTERS)
            buffer.size = max(buffer.size, end + -end % 16 if is_in_rows else end)


def _read_type(spelled: str) -> DataType:
    if spelled.startswith("interface "):
        type = datatypes.scalar_type("interface")
        type.alias = spelled.partition(" ")[2]
        return type
    if not (match := _NUMERIC.fullmatch(spelled)):  # a texture or a sampler, which takes no room
        return Struct(spelled, [])
    is_row_major, scalar, rows, columns = match.groups()
    if rows and columns:
        return Matrix(scalar, int(rows), int(columns), bool(is_row_major))
    return datatypes.vector_type(scalar, int(rows)) if rows else datatypes.scalar_type(scalar)
