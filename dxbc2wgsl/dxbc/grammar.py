"""What may follow each opcode, worked out once from the opcode and register tables."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.opcodes import Opcode
from dxbc2wgsl.dxbc.registers import READ, REGISTERS, WRITE, index_letters

KINDS: Final = 43


def _kinds(*kinds: int) -> int:
    return sum(1 << kind for kind in kinds)


READABLE: Final = _kinds(*(kind for kind, row in REGISTERS.items() if row.use & READ))
_WRITABLE: Final = _kinds(*(kind for kind, row in REGISTERS.items() if row.use & WRITE))
_PRIVATE: Final = _kinds(p.TEMP, p.INDEXABLE_TEMP, p.NULL)
_CONSTANT: Final = _kinds(p.IMMEDIATE32, p.CONSTANT_BUFFER, p.IMMEDIATE_CONSTANT_BUFFER, p.THIS)

# The kinds of register that a resource or label operand may be. The first row whose prefix matches
# the opcode's name applies.
_NAMED: Final = [
    ("dcl_constantbuffer", _kinds(p.CONSTANT_BUFFER)),
    ("dcl_uav", _kinds(p.UAV)),
    ("dcl_tgsm", _kinds(p.GROUP_SHARED)),
    ("dcl_stream", _kinds(p.STREAM)),
    ("emit", _kinds(p.STREAM)),
    ("cut", _kinds(p.STREAM)),
    ("call", _kinds(p.LABEL)),
    ("label", _kinds(p.LABEL, p.FUNCTION_BODY)),
    ("fcall", _kinds(p.INTERFACE)),
    ("resinfo", _kinds(p.RESOURCE, p.UAV)),
    ("bufinfo", _kinds(p.RESOURCE, p.UAV)),
    ("samplepos", _kinds(p.RESOURCE, p.RASTERIZER)),
    ("sampleinfo", _kinds(p.RESOURCE, p.RASTERIZER)),
    ("ld_uav", _kinds(p.UAV)),
    ("ld_raw", _kinds(p.RESOURCE, p.UAV, p.GROUP_SHARED)),
    ("ld_structured", _kinds(p.RESOURCE, p.UAV, p.GROUP_SHARED)),
    ("store_uav", _kinds(p.UAV)),
    ("store", _kinds(p.UAV, p.GROUP_SHARED)),
    ("imm_atomic_alloc", _kinds(p.UAV)),
    ("imm_atomic_consume", _kinds(p.UAV)),
    ("imm_atomic", _kinds(p.UAV, p.GROUP_SHARED)),
    ("atomic", _kinds(p.UAV, p.GROUP_SHARED)),
    ("", _kinds(p.RESOURCE)),
]

# Opcodes whose first source must be one particular kind of register.
_FIRST_SOURCE: Final = {
    "case": _kinds(p.IMMEDIATE32),
    "eval_snapped": _kinds(p.INPUT),
    "eval_sample_index": _kinds(p.INPUT),
    "eval_centroid": _kinds(p.INPUT),
}


class OperandRule:
    """What one operand of an opcode may be."""

    def __init__(self, kinds: i64, is_written: bool, takes_modifier: bool) -> None:
        self.number = kinds << 2 | is_written << 1 | takes_modifier  # the same for equal rules
        self.kinds = kinds  # a bit for each Operand.kind
        self.is_written = is_written
        self.takes_modifier = takes_modifier


class Form:
    def __init__(self, opcode: Opcode) -> None:
        self.opcode = opcode
        self.is_declaration = opcode.family == opcodes.DECLARATION
        self.has_leading_word = opcode.name in ("customdata", "fcall")  # ahead of any operand
        # fxc ends these with a word that it never sets.
        self.has_spare_word = opcode.name.startswith("sample") and opcode.name.endswith(
            ("pos", "_s")
        )
        rules = [_rule(opcode, letter, True) for letter in opcode.destinations]
        rules += [_rule(opcode, letter, False) for letter in opcode.sources]
        if opcode.name in _FIRST_SOURCE:
            rules[opcode.results] = OperandRule(_FIRST_SOURCE[opcode.name], False, True)
        self.rules = vec[OperandRule](rules)


def _rule(opcode: Opcode, letter: str, is_written: bool) -> OperandRule:
    name = opcode.name
    if letter == "s":
        return OperandRule(_kinds(p.SAMPLER), False, False)
    if letter in "rl":
        kinds = next(kinds for prefix, kinds in _NAMED if name.startswith(prefix))
        return OperandRule(kinds, is_written and name.startswith("store"), False)
    if opcode.family == opcodes.DECLARATION:
        if name.startswith("dcl_input_ps"):
            kinds = _kinds(p.INPUT)
        elif name.endswith(("_sgv", "_siv")):
            kinds = _kinds(p.OUTPUT) if "output" in name else _kinds(p.INPUT, p.PATCH_CONSTANT)
        elif name == "dcl_indexrange":
            kinds = _kinds(
                p.INPUT, p.OUTPUT, p.INPUT_CONTROL_POINT, p.OUTPUT_CONTROL_POINT, p.PATCH_CONSTANT
            )
        else:
            kinds = (_WRITABLE if name == "dcl_output" else READABLE) & ~(_PRIVATE | _CONSTANT)
        return OperandRule(kinds, True, False)
    if is_written:
        return OperandRule(_WRITABLE, True, False)
    return OperandRule(READABLE | _kinds(p.IMMEDIATE64) if letter == "d" else READABLE, False, True)


def _forms() -> vec[Form | None]:
    forms = vec[Form | None]([None] * 2048)
    for opcode in opcodes.OPCODES:
        forms[opcode.number] = Form(opcode)
    return forms


FORMS: Final = _forms()  # by the 11 bits of an opcode's number

# Each is filled on its first use.
_shapes: Final = vec[vec[i64]]([vec[i64]() for _ in range(4 * len(p.STAGE_NAMES))])


def index_shapes(stage: i64, ranged: bool, declaring: bool) -> vec[i64]:
    """For each kind of register: its count of indices and, from bit 2, which may be relative.

    It is 255 for a register that the stage lacks.
    """
    key = stage << 2 | ranged << 1 | declaring
    if not len(_shapes[key]):
        letters = [index_letters(kind, stage, ranged, declaring) for kind in range(KINDS)]
        _shapes[key] = vec[i64]([_shape(each) for each in letters])
    return _shapes[key]


def _shape(letters: str | None) -> int:
    if letters is None:
        return 255
    return len(letters) | sum(4 << at for at, letter in enumerate(letters) if letter == "r")
