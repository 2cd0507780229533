"""The properties that a shader offers its materials, as bundle.schema.json describes them."""

from typing import Any, Final

from dxbc2wgsl.engines.programs import Default
from dxbc2wgsl.engines.unity.tables import Fields

# In the order of Unity's enums. The first flag is the lowest bit.
TYPES: Final = ("color", "vector", "float", "range", "texture", "int")
FLAGS: Final = (
    *("HideInInspector", "PerRendererData", "NoScaleOffset", "Normal", "HDR", "Gamma"),
    *("NonModifiableTextureData", "MainTexture", "MainColor"),
)
DIMENSIONS: Final = {2: "2d", 3: "3d", 4: "cube", 5: "2d-array", 6: "cube-array"}


def default(property: Fields) -> Default:
    type = TYPES[property["m_Type"]]
    if type == "texture":
        return str(property["m_DefTexture"]["m_DefaultName"])
    count = 4 if type in ("color", "vector") else 1
    return tuple(float(property[f"m_DefValue[{at}]"]) for at in range(count))


def described(property: Fields) -> dict[str, Any]:
    type = TYPES[property["m_Type"]]
    fields = {
        "type": type,
        "label": property["m_Description"],
        "flags": [flag for bit, flag in enumerate(FLAGS) if property["m_Flags"] >> bit & 1],
        "attributes": list(property["m_Attributes"]),
        "range": type == "range" and [property["m_DefValue[1]"], property["m_DefValue[2]"]],
        "dimension": type == "texture" and DIMENSIONS.get(property["m_DefTexture"]["m_TexDim"]),
    }
    return {key: value for key, value in fields.items() if value}
