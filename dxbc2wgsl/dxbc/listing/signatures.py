"""Signatures for a listing whose comments have none, from the registers that it declares.

An ordinary register N is the float TEXCOORDN, or SV_TargetN. A declaration may say otherwise after
a colon, with a semantic, a type or both: `dcl_input v1.x : BLENDINDICES0 uint`.
"""

from typing import Final

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc.listing.header import COMPONENT_TYPES
from dxbc2wgsl.dxbc.opcodes import BY_NAME
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.signatures import NO_REGISTER

_DECLARATIONS: Final = range(BY_NAME["dcl_input"].number, BY_NAME["dcl_output_siv"].number + 1)
_SYSTEM_VALUES: Final = {
    1: ("SV_Position", "float"),
    2: ("SV_ClipDistance", "float"),
    3: ("SV_CullDistance", "float"),
    4: ("SV_RenderTargetArrayIndex", "uint"),
    5: ("SV_ViewportArrayIndex", "uint"),
    6: ("SV_VertexID", "uint"),
    7: ("SV_PrimitiveID", "uint"),
    8: ("SV_InstanceID", "uint"),
    9: ("SV_IsFrontFace", "uint"),
    10: ("SV_SampleIndex", "uint"),
}
_UNNUMBERED_OUTPUTS: Final = {
    p.OUTPUT_DEPTH: ("SV_Depth", "float"),
    p.OUTPUT_DEPTH_GREATER_EQUAL: ("SV_DepthGreaterEqual", "float"),
    p.OUTPUT_DEPTH_LESS_EQUAL: ("SV_DepthLessEqual", "float"),
    p.OUTPUT_COVERAGE: ("SV_Coverage", "uint"),
    p.OUTPUT_STENCIL_REF: ("SV_StencilRef", "uint"),
}


def add_element(program: Program, tokens: bytes, annotation: str, given: set[str]) -> bool:
    """Adds a declaration's signature element, if any. Returns whether its semantic was guessed.

    `given` names the signatures that came from the comments, which are left as they are.
    """
    words = memoryview(tokens).cast("I")
    if words[0] & 2047 not in _DECLARATIONS:
        return False
    token, *numbers = words[1:]
    numbers = numbers[token >> 31 :]
    kind, indices = token >> 12 & 255, token >> 20 & 3
    field = "inputs" if kind == p.INPUT else "outputs"
    elements: list[SignatureElement] = getattr(program, field)
    register, mask, value, index = NO_REGISTER, 1, 0, 0
    if field in given:
        return False
    if kind in _UNNUMBERED_OUTPUTS:
        name, scalar = _UNNUMBERED_OUTPUTS[kind]
    elif kind in (p.INPUT, p.OUTPUT) and indices:
        register, mask, value = numbers[indices - 1], token >> 4 & 15, sum(numbers[indices:])
        if value:
            name, scalar = _SYSTEM_VALUES.get(value, ("SV_Other", "float"))
            index = sum(other.system_value == value for other in elements)
        else:
            is_target = kind == p.OUTPUT and program.stage == p.PIXEL
            name, scalar = "SV_Target" if is_target else "TEXCOORD", "float"
            index = register + 32 * sum(other.register == register for other in elements)
    else:
        return False
    is_guessed = name == "TEXCOORD" and not annotation
    for part in annotation.split():
        if part in COMPONENT_TYPES:
            scalar = part
        else:
            name = part.rstrip("0123456789")
            index = int(part[len(name) :] or 0)
    elements.append(SignatureElement(name, index, value, COMPONENT_TYPES[scalar], register, mask))
    return is_guessed
