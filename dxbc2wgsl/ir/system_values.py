"""One row for each system value in each place where a shader may have it."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.ir.types import BOOL

# As declarations and signatures number them.
NONE: Final = 0
POSITION: Final = 1
CLIP_DISTANCE: Final = 2
CULL_DISTANCE: Final = 3
TARGET_INDEX: Final = 4
VIEWPORT_INDEX: Final = 5
VERTEX_ID: Final = 6
PRIMITIVE_ID: Final = 7
INSTANCE_ID: Final = 8
IS_FRONT_FACE: Final = 9
SAMPLE_INDEX: Final = 10
BARYCENTRICS: Final = 23
SHADING_RATE: Final = 24
# Direct3D gives these a register of their own and no number, so the numbers are ours.
COVERAGE: Final = 64
INNER_COVERAGE: Final = 65
DEPTH: Final = 66
DEPTH_AT_LEAST: Final = 67
DEPTH_AT_MOST: Final = 68
STENCIL: Final = 69
THREAD_ID: Final = 70
GROUP_ID: Final = 71
LOCAL_ID: Final = 72
LOCAL_INDEX: Final = 73

VERTEX_INPUT: Final = 0
VERTEX_OUTPUT: Final = 1
PIXEL_INPUT: Final = 2
PIXEL_OUTPUT: Final = 3
COMPUTE_INPUT: Final = 4
PLACES: Final = ["vertex input", "vertex output", "pixel input", "pixel output", "compute input"]


class SystemValue:
    def __init__(
        self,
        semantic: str,
        place: int,
        number: int,
        builtin: str = "",
        type: int = U32,
        width: int = 1,
        name: str = "",
        support: str = "exact",
        remark: str = "",
    ) -> None:
        self.semantic = semantic
        self.place = place
        self.number = number
        self.builtin = builtin  # WebGPU's name; empty for a varying, or if it is refused
        self.type = type
        self.width = width
        self.name = name or builtin  # of its WGSL variable
        self.support = support
        self.remark = remark  # for the support table; if it is refused, what to do instead


def _refused(semantic: str, place: int, number: int, way_out: str) -> SystemValue:
    return SystemValue(semantic, place, number, support="refused", remark=way_out)


# fmt: off
SYSTEM_VALUES: Final = [
    SystemValue("SV_VertexID", VERTEX_INPUT, VERTEX_ID, "vertex_index",
                remark="see the `base_vertex` option"),
    SystemValue("SV_InstanceID", VERTEX_INPUT, INSTANCE_ID, "instance_index",
                remark="see the `base_instance` option"),

    SystemValue("SV_Position", VERTEX_OUTPUT, POSITION, "position", F32, 4,
                remark="a shader without it draws nothing"),
    SystemValue("SV_ClipDistance", VERTEX_OUTPUT, CLIP_DISTANCE, "clip_distances", F32,
                remark="without `clip-distances`, a linked pixel shader discards whole pixels"),
    SystemValue("SV_CullDistance", VERTEX_OUTPUT, CULL_DISTANCE, support="emulated",
                remark="a linked pixel shader discards"),
    SystemValue("SV_RenderTargetArrayIndex", VERTEX_OUTPUT, TARGET_INDEX, support="emulated",
                remark="the host draws once for each layer"),
    SystemValue("SV_ViewportArrayIndex", VERTEX_OUTPUT, VIEWPORT_INDEX, support="emulated",
                remark="the host draws once for each viewport"),
    _refused("SV_ShadingRate", VERTEX_OUTPUT, SHADING_RATE, "shade at the full rate"),

    SystemValue("SV_Position", PIXEL_INPUT, POSITION, "position", F32, 4,
                remark="approximated when it is declared `centroid` or read for each sample"),
    SystemValue("SV_ClipDistance", PIXEL_INPUT, CLIP_DISTANCE),
    SystemValue("SV_CullDistance", PIXEL_INPUT, CULL_DISTANCE),
    SystemValue("SV_RenderTargetArrayIndex", PIXEL_INPUT, TARGET_INDEX,
                remark="0 if a linked vertex shader does not write it"),
    SystemValue("SV_ViewportArrayIndex", PIXEL_INPUT, VIEWPORT_INDEX,
                remark="0 if a linked vertex shader does not write it"),
    SystemValue("SV_PrimitiveID", PIXEL_INPUT, PRIMITIVE_ID, "primitive_index",
                remark="without `primitive-index`, by [a plan](stages.md)"),
    SystemValue("SV_IsFrontFace", PIXEL_INPUT, IS_FRONT_FACE, "front_facing", BOOL),
    SystemValue("SV_SampleIndex", PIXEL_INPUT, SAMPLE_INDEX, "sample_index"),
    SystemValue("SV_Coverage", PIXEL_INPUT, COVERAGE, "sample_mask",
                name="coverage", support="approximated",
                remark="exact unless the shader runs for each sample"),
    _refused("SV_InnerCoverage", PIXEL_INPUT, INNER_COVERAGE,
             "test the pixel's corners against the triangle's edges in the shader"),
    _refused("SV_Barycentrics", PIXEL_INPUT, BARYCENTRICS, "pass the weights as a varying"),
    _refused("SV_ShadingRate", PIXEL_INPUT, SHADING_RATE, "shade at the full rate"),

    SystemValue("SV_Target", PIXEL_OUTPUT, NONE, remark="see the `dual_source_blending` option"),
    SystemValue("SV_Depth", PIXEL_OUTPUT, DEPTH, "frag_depth", F32,
                name="depth"),
    SystemValue("SV_DepthGreaterEqual", PIXEL_OUTPUT,
                DEPTH_AT_LEAST, "frag_depth", F32, name="depth",
                remark="as SV_Depth, so with no early depth test"),
    SystemValue("SV_DepthLessEqual", PIXEL_OUTPUT,
                DEPTH_AT_MOST, "frag_depth", F32, name="depth",
                remark="as SV_Depth, so with no early depth test"),
    SystemValue("SV_Coverage", PIXEL_OUTPUT, COVERAGE, "sample_mask",
                name="coverage"),
    _refused("SV_StencilRef", PIXEL_OUTPUT, STENCIL,
             "draw once for each value, with setStencilReference, and discard the other pixels"),

    SystemValue("SV_DispatchThreadID", COMPUTE_INPUT, THREAD_ID,
                "global_invocation_id", U32, 3, "thread_id"),
    SystemValue("SV_GroupID", COMPUTE_INPUT, GROUP_ID,
                "workgroup_id", U32, 3, "group_id"),
    SystemValue("SV_GroupThreadID", COMPUTE_INPUT, LOCAL_ID,
                "local_invocation_id", U32, 3, "local_id"),
    SystemValue("SV_GroupIndex", COMPUTE_INPUT, LOCAL_INDEX,
                "local_invocation_index", U32, 1, "local_index"),
]
# fmt: on
CYCLE_COUNTER: Final = _refused("a cycle counter", 0, 0, "time the pass with timestamp queries")

_BY_PLACE: Final = {row.number << 3 | row.place: row for row in SYSTEM_VALUES}


def find(place: int, number: int) -> SystemValue | None:
    return _BY_PLACE.get(number << 3 | place)


def row_of(place: int, number: int) -> SystemValue:
    return _BY_PLACE[number << 3 | place]
