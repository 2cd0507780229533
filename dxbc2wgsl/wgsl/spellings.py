"""How WGSL spells each operation. An unlisted emulated one calls the helper of the same name."""

from typing import Final

from librt.vecs import vec

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.wgsl.templates import LESS_THAN, Template

_PATTERNS: Final = {
    "fadd iadd uadd": "{0} + {1}",
    "fsub isub usub": "{0} - {1}",
    "fmul imul": "{0} * {1}",
    "fdiv divide signed_divide": "{0} / {1}",
    "remainder": "{0} % {1}",
    "fmad imad": "{0} * {1} + {2}",
    "fmsub imsub": "{0} * {1} - {2}",
    "fnmad": "{2} - {0} * {1}",
    "fneg ineg": "-{0}",
    "rcp": "1.0 / {0}",
    "compose copy": "{0}",
    "itof utof bool_to_float bool_to_int": "#({0})",
    "feq ieq": "{0} == {1}",
    "fne": "!({0} == {1})",
    "ine": "{0} != {1}",
    "flt ilt ult": "{0} < {1}",
    "fge ige uge": "{0} >= {1}",
    "is_nonzero": "{0} != #(0u)",
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "not": "~{0}",
    "ishl": "{0} << {1}",
    "ishr ushr": "{0} >> {1}",
    "extract iextract": "extractBits({2}, {1}, {0})",
    "insert": "insertBits({3}, {2}, {1}, {0})",
    "fract": "$frc({0})",
    "sin": "sin($wrap_angle({0}))",
    "cos": "cos($wrap_angle({0}))",
    "tan": "tan($wrap_angle({0}))",
    "sign_as_integer": "#(sign({0}))",
    "signed_fract": "modf({0}).fract",
    "smoothstep_any": "$smoothstep({0}, {1}, {2})",
    "round_layer": "i32(round({0}))",
    "pixel_center": "floor({0}) + 0.5",
    "broadcast": "d3d_broadcast({0})",
}
# Calls that take the sources in order, where WGSL's name is not the operation's.
FUNCTIONS: Final = {
    **dict.fromkeys(["fmin", "imin", "umin"], "min"),
    **dict.fromkeys(["fmax", "imax", "umax"], "max"),
    **{f"dd{axis}": f"dpd{axis}" for axis in "xy"},
    **{f"dd{axis}_{how}": f"dpd{axis}{how.title()}" for axis in "xy" for how in ("coarse", "fine")},
    **dict.fromkeys(["fclamp", "iclamp", "uclamp"], "clamp"),
    **dict.fromkeys(["fabs", "iabs"], "abs"),
    **dict.fromkeys(["fsign", "isign"], "sign"),
    "magnitude": "length",
    "fwidth_coarse": "fwidthCoarse",
    "highest_bit": "firstLeadingBit",
    "rsq": "inverseSqrt",
    "count_bits": "countOneBits",
    "reverse_bits": "reverseBits",
    "firstbit_lo": "firstTrailingBit",
    "sample": "textureSample",
    "sample_bias": "textureSampleBias",
    "sample_level": "textureSampleLevel",
    "sample_gradient": "textureSampleGrad",
    "compare": "textureSampleCompare",
    "compare_top": "textureSampleCompareLevel",
    "gather": "textureGather",
    "gather_compare": "textureGatherCompare",
    **dict.fromkeys(["load_texel", "load_uav_texel"], "textureLoad"),
    "store_texel": "textureStore",
    "query_size": "textureDimensions",
    "query_layers": "textureNumLayers",
    "query_levels": "textureNumLevels",
    "query_samples": "textureNumSamples",
}
_BY_NAME: Final = {name: pattern for names, pattern in _PATTERNS.items() for name in names.split()}
# expressions.py has code for these, and uses a pattern only for some of their cases.
_SPECIAL: Final = """
    select matrix_times times_matrix blend column matrix copy compose mix lerp and or not is_zero
    ineg
""".split()
_MIRRORED: Final = {"<": ">", ">=": "<=", "==": "==", "!=": "!=", "+": "+", "*": "*"}


class Spelling:
    def __init__(self, op: Operation) -> None:
        arguments = ", ".join([f"{{{at}}}" for at in range(len(op.sources))])
        function = "$" + op.name if op.is_emulated else FUNCTIONS.get(op.name, op.name)
        self.pattern = pattern = _BY_NAME.get(op.name, f"{function}({arguments})")
        self.is_special = op.name in _SPECIAL
        self.template = Template(pattern)
        self.boolean = Template("{0} != {1}") if op is ops.XOR else self.template
        self.mirrored = self.template  # the same, with its two sources the other way round
        self.compounds: list[Template] = []  # as in `x += y`, where x is the source printed first
        operator = pattern.split()[1] if " " in pattern else ""
        self.commutes = pattern in ("{0} + {1}", "{0} * {1}")
        if op.is_comparison or self.commutes:
            self.mirrored = Template(f"{{1}} {_MIRRORED[operator]} {{0}}")
        if op is ops.FMAD:
            self.mirrored = Template("{2} + {0} * {1}")
            self.compounds = [_compound("{2} + {0} * {1}")]
        elif self.commutes:
            self.compounds = [_compound(pattern), _compound(f"{{1}} {operator} {{0}}")]
        elif operator in ("+", "-", "<<", ">>", "/") and pattern[0] == "{":
            self.compounds = [_compound(pattern)]


def _compound(pattern: str) -> Template:
    template = Template(pattern)
    template.steps[1].prefix = f" {pattern.split()[1]}= "
    if len(template.steps) == 2:
        template.steps[1].limit = LESS_THAN
    return template


_spellings: Final = vec[Spelling | None]([None] * ops.COUNT_OF_OPERATIONS)


def spelling_of(op: Operation) -> Spelling:
    """Returns the operation's spelling. Each is made on first use, as a shader needs few."""
    spelling = _spellings[op.number]
    if spelling is None:
        spelling = _spellings[op.number] = Spelling(op)
    return spelling
