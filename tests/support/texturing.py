"""Small shaders around a few texture instructions."""

from dxbc2wgsl import Options, translate
from tests.support.assembler import assemble

SAMPLE = "sample r1.xyzw, r0.xyzw, t0.xyzw, s0"
COMPARE = "sample_c_lz r1.xyzw, r0.xyzw, t0.xxxx, s1, r0.w"
LOAD = "ld r1.xyzw, r0.xyzw, t0.xyzw"
LOAD_UAV = "ld_uav_typed r1.xyzw, r0.xyzw, u1.xyzw"
STORE = "store_uav_typed u1.xyzw, r0.xyzw, r0.wzyx"


def declare(dimension, register="t1", reading="float"):
    opcode = "dcl_uav_typed" if register.startswith("u") else "dcl_resource"
    return f"{opcode}_{dimension} ({','.join([reading] * 4)}) {register}\n"


def shader_with(declarations, *instructions, stage="ps", **options):
    """Each instruction may read r0, and what it leaves in r1 is added to the output."""
    lines = [
        f"{stage}_5_0",
        declarations,
        "dcl_sampler s0, mode_default",
        "dcl_sampler s1, mode_comparison",
        "dcl_input_ps linear v0.xyzw" if stage == "ps" else "dcl_input v0.xyzw",
        "dcl_output o0.xyzw" if stage == "ps" else "dcl_output_siv o0.xyzw, position",
        "dcl_temps 3",
        "mov r0.xyzw, v0.xyzw",
        *(f"{each}\nadd r2.xyzw, r2.xyzw, r1.xyzw" for each in instructions),
        "mov o0.xyzw, r2.xyzw",
        "ret",
    ]
    return translate(assemble("\n".join(lines)), Options(**options))


def codes(items):
    return [item.code for item in items]
