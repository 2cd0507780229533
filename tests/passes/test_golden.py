"""Each pass on a short shader. golden/PASS.diff is the IR, with the lines that the pass changed.

After a change that is meant, `python -m tests.passes.test_golden` writes those files again.
"""

from difflib import ndiff
from pathlib import Path

import pytest

from dxbc2wgsl import Options, SamplerState
from dxbc2wgsl.ir.printer import format_entry_point
from dxbc2wgsl.passes.pipeline import PASSES
from tests.support.fixtures import load
from tests.support.ir import COMPUTE, PIXEL, blob_of, run_passes

GOLDEN = Path(__file__).with_name("golden")
TEXTURED = f"""{PIXEL}
    dcl_sampler s0, mode_default; dcl_sampler s1, mode_comparison
    dcl_resource_texture2d (float,float,float,float) t0
    dcl_resource_texture1d (float,float,float,float) t1
"""
SAMPLE = "sample o0.xy, v0.xyxx, t0.xyzw, s0"
COUNT = "mov r0.xy, l(0,0,0,0); loop; uge r1.x, r0.x, v1.x; breakc_nz r1.x; {}; endloop"
ADD = "iadd r0.y, r0.y, v1.y"
STEP = "iadd r0.x, r0.x, l(1)"
KEEP = "; mov o1.x, r0.y"


def listed(body, header=PIXEL, **options):
    return blob_of(body, header), Options(**options)


def compiled(name):
    return load(name), Options()


CASES = {
    "inputs": listed("add o0.x, v0.x, cb0[1].y"),
    "outputs": listed("mov o0.xy, v0.yxxx"),
    "interpolation": listed("eval_snapped o0.x, v0.x, l(1,2,0,0)"),
    "early-depth": compiled("stages/early_write_ps"),
    "gather-offsets": listed("gather4_po o0.xyzw, v0.xyxx, v1.xyxx, t0.xyzw, s0.x", TEXTURED),
    "lod-clamp": compiled("textures/tiled"),
    "lod-queries": listed("lod o0.xy, v0.xyxx, t0.xyzw, s0", TEXTURED),
    "sampler-state": listed(SAMPLE, TEXTURED, samplers={"s0": SamplerState(lod_bias=1)}),
    "comparisons": listed(
        "sample_c_lz o0.x, v0.xyxx, t0.xxxx, s1, v0.z", TEXTURED, formats={"t0": "depth16unorm"}
    ),
    "channels": listed(SAMPLE, TEXTURED, depth_textures=["t0"]),
    "1d-textures": listed("sample o0.x, v0.xxxx, t1.xyzw, s0", TEXTURED),
    "derivatives": listed(f"if_nz v0.z; {SAMPLE}; endif", TEXTURED),
    "idioms": listed("dp3 r0.x, v0.xyzx, v0.xyzx; rsq r0.x, r0.x; mul o0.xyz, r0.xxxx, v0.xyzx"),
    "division": listed("udiv o1.x, null, v1.x, l(3)"),
    "opaque-constants": listed("div o0.x, l(1.0), l(0.0)"),
    "dce": listed("not r0.x, v1.x; ineg o1.x, v1.y"),
    "structures": compiled("hosts/structured"),
    "elements": compiled("choices/listed_ps"),
    "blends": compiled("idioms/two_bones"),
    "unpack": listed("add r0.xy, v0.xyxx, l(1.0,2.0,0,0); sqrt o0.x, r0.x; exp o0.y, r0.y"),
    "ranges": listed("and r0.x, v1.x, l(7); mov x0[r0.x + 0].x, v1.y; mov o1.x, x0[v1.z + 0].x"),
    "speculation": listed(
        "ult r1.x, vThreadIDInGroup.x, cb0[0].x; ld_raw r0.x, cb0[1].x, t0.xxxx;"
        "movc r2.x, r1.x, r0.x, l(5); store_raw u0.x, l(0), r2.x",
        COMPUTE,
    ),
    "infer": listed("lt r0.x, v0.x, v0.y; movc o0.x, r0.x, v0.z, l(1.0)"),
    "uniformity": listed(
        "ld_structured r0.x, l(0), l(0), g0.xxxx; if_nz r0.x; sync_g_t; endif", COMPUTE
    ),
    "counters": listed(COUNT.format(f"{ADD}; {STEP}") + KEEP),
    "steps": listed(COUNT.format("iadd r0.xy, r0.xyxx, l(1,2,0,0)") + KEEP),
    "out-of-ssa": listed(
        "mov r0.xy, v0.xyxx; if_nz v1.x; exp r0.xy, r0.xyxx; endif; mov o0.xy, r0.xyxx"
    ),
    "share": listed(
        "mov r0.xy, v0.xyxx; mov r0.z, cb0[0].x; mul r1.xyz, r0.xyzx, v0.wwww;"
        "mad o0.xyz, v0.wwww, r0.xyzx, r1.xyzx; mad o0.w, v0.x, l(1.0), v0.y"
    ),
    "inline": listed("exp r0.x, v0.x; add r0.y, r0.x, v0.y; mul o0.x, r0.y, r0.y"),
    "coalesce": listed(COUNT.format(f"loop; {ADD}; breakc_nz r0.y; endloop; {STEP}") + KEEP),
}
# These only refuse or warn, which test_texture_diagnostics.py and tests/test_codes.py cover.
LEAVE_THE_IR = {"unsupported", "precision"}


def change_by(name):
    order = ["lift", *PASSES]
    before, after = (
        format_entry_point(run_passes(CASES[name][0], each, CASES[name][1])).splitlines(True)
        for each in (order[order.index(name) - 1], name)
    )
    assert before != after
    return "".join(line for line in ndiff(before, after) if not line.startswith("?"))


@pytest.mark.parametrize("name", [name for name in PASSES if name not in LEAVE_THE_IR])
def test_a_pass_changes_the_ir_as_recorded(name):
    assert change_by(name) == (GOLDEN / f"{name}.diff").read_text("utf-8")


if __name__ == "__main__":
    for name in CASES:
        (GOLDEN / f"{name}.diff").write_text(change_by(name), "utf-8")
