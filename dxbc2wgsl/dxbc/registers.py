"""One row for each kind of register: how it is written, indexed and used, and by which stages."""

from typing import Final

from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc.instructions import ALL, CS, DS, GS, HS, PS

# Register.use
READ: Final = 1
WRITE: Final = 2


class Register:
    def __init__(self, kind: int, prefix: str, indices: str, use: int, stages: int) -> None:
        self.kind = kind
        self.prefix = prefix
        self.indices = indices  # a letter each: `n` is a plain number, `r` may add a register
        self.use = use  # 0 if it holds no value, as a sampler does not
        self.stages = stages


REGISTERS: Final = {
    register.kind: register
    for register in [
        Register(p.TEMP, "r", "n", READ | WRITE, ALL),
        Register(p.INPUT, "v", "r", READ, ALL & ~CS),
        Register(p.OUTPUT, "o", "r", WRITE, ALL & ~CS),
        Register(p.INDEXABLE_TEMP, "x", "nr", READ | WRITE, ALL),
        Register(p.IMMEDIATE32, "l", "", READ, ALL),
        Register(p.IMMEDIATE64, "d", "", 0, ALL),
        Register(p.SAMPLER, "s", "r", 0, ALL),
        Register(p.RESOURCE, "t", "r", 0, ALL),
        Register(p.CONSTANT_BUFFER, "cb", "rr", READ, ALL),
        Register(p.IMMEDIATE_CONSTANT_BUFFER, "icb", "r", READ, ALL),
        Register(p.LABEL, "label", "n", 0, ALL),
        Register(p.PRIMITIVE_ID, "vPrim", "", READ, GS | HS | DS),
        Register(p.OUTPUT_DEPTH, "oDepth", "", WRITE, PS),
        Register(p.NULL, "null", "", WRITE, ALL),
        Register(p.RASTERIZER, "rasterizer", "", 0, ALL),
        Register(p.OUTPUT_COVERAGE, "oMask", "", WRITE, PS),
        Register(p.STREAM, "m", "n", 0, GS),
        Register(p.FUNCTION_BODY, "fb", "n", 0, ALL),
        Register(p.INTERFACE, "fp", "nr", 0, ALL),
        Register(p.OUTPUT_CONTROL_POINT_ID, "vOutputControlPointID", "", READ, HS),
        Register(p.FORK_INSTANCE_ID, "vForkInstanceID", "", READ, HS),
        Register(p.JOIN_INSTANCE_ID, "vJoinInstanceID", "", READ, HS),
        Register(p.INPUT_CONTROL_POINT, "vicp", "rr", READ, HS | DS),
        Register(p.OUTPUT_CONTROL_POINT, "vocp", "rr", READ, HS),
        Register(p.PATCH_CONSTANT, "vpc", "r", READ, HS | DS),
        Register(p.DOMAIN_POINT, "vDomain", "", READ, DS),
        Register(p.THIS, "this", "r", READ, ALL),
        Register(p.UAV, "u", "n", 0, ALL),
        Register(p.GROUP_SHARED, "g", "n", 0, CS),
        Register(p.THREAD_ID, "vThreadID", "", READ, CS),
        Register(p.GROUP_ID, "vThreadGroupID", "", READ, CS),
        Register(p.THREAD_ID_IN_GROUP, "vThreadIDInGroup", "", READ, CS),
        Register(p.INPUT_COVERAGE, "vCoverage", "", READ, PS),
        Register(p.THREAD_INDEX_IN_GROUP, "vThreadIDInGroupFlattened", "", READ, CS),
        Register(p.GEOMETRY_INSTANCE_ID, "vGSInstanceID", "", READ, GS),
        Register(p.OUTPUT_DEPTH_GREATER_EQUAL, "oDepthGE", "", WRITE, PS),
        Register(p.OUTPUT_DEPTH_LESS_EQUAL, "oDepthLE", "", WRITE, PS),
        Register(p.CYCLE_COUNTER, "vCycleCounter", "", READ, ALL),
        Register(p.OUTPUT_STENCIL_REF, "oStencilRef", "", WRITE, PS),
        Register(p.INNER_COVERAGE, "vInnerCoverage", "", READ, PS),
        Register(p.INSTANCE_WORD, "instance", "nnn", 0, 0),
    ]
}

# Shader model 5.1 declares these in ranges, and names a range before the register within it.
RANGED: Final = (p.SAMPLER, p.RESOURCE, p.CONSTANT_BUFFER, p.UAV)


def index_letters(kind: int, stage: int, ranged: bool, declaring: bool) -> str | None:
    """`Register.indices` in this setting, or None if the stage has no such register."""
    register = REGISTERS.get(kind)
    if register is None or not register.stages >> stage & 1:
        return None
    letters = register.indices
    if kind == p.INPUT and stage in (p.GEOMETRY, p.HULL):
        letters = "rr"
    elif ranged and kind in RANGED:
        letters = "nrr" if declaring or kind == p.CONSTANT_BUFFER else "nr"
    return "n" * len(letters) if declaring else letters
