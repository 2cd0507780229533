"""What the manifest says so that no host has to work it out."""

import jsonschema

from tests.driver.test_build import PASS, SCHEMA, build
from tests.support.engines import unity
from tests.support.engines.reading import manifest


def test_a_material_finds_its_properties_its_enums_and_its_colour_space():
    def game(name, *spaces):
        settings = [(unity.PLAYER_SETTINGS, {"m_ActiveColorSpace": each}) for each in spaces]
        return unity.assets(unity.shader(name=name), *settings)

    build({"a": game("Test/Sprite"), "b": game("Linear", 1), "c": game("Gamma", 0)})
    bundle = manifest()
    jsonschema.validate(bundle, SCHEMA)
    spaces = {name.split("/")[0]: it.get("colorSpace") for name, it in bundle["programs"].items()}
    assert bundle["colorSpace"] == "linear"
    assert spaces == {"Test": None, "Linear": None, "Gamma": "gamma"}
    properties = bundle["properties"][bundle["programs"][PASS]["properties"]]
    assert properties["Tint"] == {"type": "color", "label": "Tint (RGB)", "flags": ["HDR"]}
    assert bundle["stateEnums"]["srcFactor"][5] == "src-alpha"
