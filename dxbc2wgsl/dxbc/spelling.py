"""How fxc's listings spell the numbers in tokens. Each list is indexed by that number."""

from typing import Final

STAGES: Final = ["ps", "vs", "gs", "hs", "ds", "cs"]
DIMENSIONS: Final = """
    unknown buffer texture1d texture2d texture2dms texture3d texturecube texture1darray
    texture2darray texture2dmsarray texturecubearray raw_buffer structured_buffer
""".split()
RETURN_TYPES: Final = """
    0 unorm snorm sint uint float mixed double <continued> <unused>
""".split()
INTERPOLATIONS: Final = (
    "undefined, constant, linear, linear centroid, linear noperspective, "
    "linear noperspective centroid, linear sample, linear noperspective sample"
).split(", ")
SYSTEM_VALUES: Final = """
    undefined position clip_distance cull_distance rendertarget_array_index viewport_array_index
    vertex_id primitive_id instance_id is_front_face sampleIndex finalQuadUeq0EdgeTessFactor
    finalQuadVeq0EdgeTessFactor finalQuadUeq1EdgeTessFactor finalQuadVeq1EdgeTessFactor
    finalQuadUInsideTessFactor finalQuadVInsideTessFactor finalTriUeq0EdgeTessFactor
    finalTriVeq0EdgeTessFactor finalTriWeq0EdgeTessFactor finalTriInsideTessFactor
    finalLineDetailTessFactor finalLineDensityTessFactor barycentrics shading_rate cull_primitive
""".split()
SAMPLER_MODES: Final = ["mode_default", "mode_comparison", "mode_mono"]
PRECISIONS: Final = ["def32", "min16f", "min2_8f", "3", "min16i", "min16u", "6", "7"]

# From bit 11 of the token.
GLOBAL_FLAGS: Final = """
    refactoringAllowed enableDoublePrecisionFloatOps forceEarlyDepthStencil
    enableRawAndStructuredBuffers skipOptimization enableMinimumPrecision enable11_1DoubleExtensions
    enable11_1ShaderExtensions allResourcesBound
""".split()

# Suffixes of a name, in the order written, with their bits in the token. Bit 13 of `sync` is also
# the saturate bit, and fxc prints it as both.
SYNC_FLAGS: Final = {"_uglobal": 1 << 14, "_sat_ugroup": 1 << 13, "_g": 1 << 12, "_t": 1 << 11}
UAV_FLAGS: Final = {"_glc": 1 << 16, "_opc": 1 << 23, "_rov": 1 << 17}

# By bits 11 and 12 of the token.
RESULT_SUFFIXES: Final = {"resinfo": ["", "_rcpfloat", "_uint", "_3"], "sampleinfo": ["", "_uint"]}

# Declarations whose one argument is a choice held from bit 11 of the token.
CHOICES: Final = {
    "dcl_outputtopology": """
        undefined pointlist linelist linestrip trianglelist trianglestrip 6 7 8 9 linelist_adj
        linestrip_adj trianglelist_adj trianglestrip_adj
    """.split(),
    "dcl_inputprimitive": """
        undefined point line triangle 4 5 lineadj triangleadj
    """.split()
    + [f"patch{points}" for points in range(1, 33)],
    "dcl_input_control_point_count": [str(count) for count in range(64)],
    "dcl_output_control_point_count": [str(count) for count in range(64)],
    "dcl_tessellator_domain": ["undefined", "domain_isoline", "domain_tri", "domain_quad"],
    "dcl_tessellator_partitioning": """
        undefined partitioning_integer partitioning_pow2 partitioning_fractional_odd
        partitioning_fractional_even
    """.split(),
    "dcl_tessellator_output_primitive": """
        undefined output_point output_line output_triangle_cw output_triangle_ccw
    """.split(),
}

# Instructions whose name ends in _z or _nz.
CONDITIONAL: Final = {"if", "breakc", "continuec", "retc", "callc", "discard"}


def spell(names: list[str], number: int) -> str:
    """The name of a number, or its digits if it has no name, as in a corrupt blob."""
    return names[number] if number < len(names) else str(number)
