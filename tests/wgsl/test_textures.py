"""Every texture instruction on every kind of resource is an error, or passes both validators."""

import contextlib

import pytest

from dxbc2wgsl import MalformedError, Options, SamplerState, translate, validate
from dxbc2wgsl.dxbc.opcodes import OPCODES, TEXTURE
from tests.support.assembler import assemble
from tests.support.texturing import LOAD, LOAD_UAV, STORE, declare, shader_with

UAV_DIMENSIONS = [
    "buffer",
    "texture1d",
    "texture1darray",
    "texture2d",
    "texture2darray",
    "texture3d",
]
DIMENSIONS = [
    *UAV_DIMENSIONS,
    "texturecube",
    "texturecubearray",
    "texture2dms(4)",
    "texture2dmsarray(4)",
]
# Constants are where the validators are strictest.
OPERANDS = ["r0.xyzw", "l(0, 0, 0, 0)", "l(0xffffffff, 0x7f800000, 0x7f7fffff, 0xff7fffff)"]
STATE = SamplerState(
    address=("border", "mirror-once", "border"), border_color=(3e38, -1, 0, 3), lod_bias=15
)
EMULATING = {
    "samplers": {"s0": STATE},
    "unfilterable_textures": ["t0"],
    "guards": False,
    "exact": True,
    "array_sizes": {"t0": 2},
}


def instructions(operand):
    for row in OPCODES:
        if row.family == TEXTURE and not row.name.endswith("_s") or row.name.endswith("_cl_s"):
            resource = "u1" if "uav" in row.name else "t0"
            texts = {"r": f"{resource}.xyzw", "s": "s0.x"}
            written = [texts.get(row.destinations[0], "r1.xyzw"), "null"][: len(row.destinations)]
            listed = ", ".join(written + [texts.get(letter, operand) for letter in row.sources])
            yield f"{row.name} {listed}"
            if operand == OPERANDS[0]:
                yield f"{row.name}_aoffimmi(-8,7,1) {listed}"
    yield "bufinfo r1.x, t0"
    yield f"imm_atomic_cmp_exch r1.x, u1, {operand}, {operand}, {operand}"


@pytest.mark.parametrize("dimension", DIMENSIONS)
@pytest.mark.parametrize(
    "reading, options",
    [("float", {}), ("float", EMULATING), ("sint", EMULATING)],
    ids=["plain", "emulating", "integer"],
)
def test_whatever_translates_is_valid(dimension, reading, options):
    declarations = declare(dimension, "t0", reading)
    if dimension in UAV_DIMENSIONS:
        declarations += declare(dimension, "u1", reading)
    accepted = []
    for operand in OPERANDS:
        for instruction in instructions(operand):
            with contextlib.suppress(MalformedError):
                shader_with(declarations, instruction, **options)
                accepted.append(instruction)
    assert len(accepted) >= 2 * len(OPERANDS)
    validate(shader_with(declarations, *accepted, **options), "both")


def test_a_load_from_the_top_level_does_not_count_the_levels():
    declaration = declare("texture2d", "t0")
    assert "textureNumLevels" in shader_with(declaration, LOAD).wgsl
    assert "textureNumLevels" not in shader_with(declaration, "mov r0.w, l(0)\n" + LOAD).wgsl


@pytest.mark.parametrize("dimension", ["buffer", "texture2darray"])
def test_guards_can_be_dropped(dimension):
    arguments = declare(dimension, "t0") + declare(dimension, "u1"), LOAD, LOAD_UAV, STORE
    assert " >= " in shader_with(*arguments).wgsl
    assert " >= " not in shader_with(*arguments, guards=False).wgsl


@pytest.mark.parametrize("dimension", ["buffer", "texture2d"])
@pytest.mark.parametrize("format", ["r32float", "r16float"])
def test_barriers_may_depend_on_what_every_thread_reads_alike(dimension, format):
    reads = ["ld r0.x, l(1, 1, 1, 1), t0.xxxx", "ld_uav_typed r0.x, l(0, 0, 0, 0), u1.xxxx"]
    if dimension == "buffer":
        reads += ["bufinfo r0.x, t0", "bufinfo r0.x, u1"]
    else:
        reads += ["resinfo r0.x, l(1), t0.xxxx", "resinfo r0.x, l(0), u1.xxxx"]
        reads += ["sample_l r0.x, l(0, 0, 0, 0), t0.xxxx, s0, l(0)"]
    store = "store_uav_typed u1.xyzw, vThreadID.xxxx, r0.xxxx"
    lines = [
        "cs_5_0",
        declare(dimension, "t0") + declare(dimension, "u1") + "dcl_sampler s0, mode_default",
        "dcl_input vThreadID.x\ndcl_temps 1\ndcl_thread_group 8, 1, 1",
        *(f"{read}\nif_nz r0.x\n{store}\nsync_ugroup_t\nendif" for read in reads),
        "ret",
    ]
    shader = translate(assemble("\n".join(lines)), Options(formats={"u1": format}))
    assert shader.wgsl.count("storageBarrier") == len(reads)
    validate(shader, "both")
