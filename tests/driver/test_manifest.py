"""What the manifest says so that no host has to work it out."""

import math
import struct

import jsonschema
import pytest

from dxbc2wgsl.driver.bundle import keys
from dxbc2wgsl.driver.bundle.members import components, default_words, with_shape
from tests.driver.test_build import GAME, PASS, SCHEMA, bindings, build
from tests.support.engines import unity
from tests.support.engines.reading import manifest
from tests.support.fixtures import load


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


def member(type, size=64, row_major=False, alignment=16, elements=0, stride=0):
    fields = {"type": type, "size": size, "elements": elements, "stride": stride}
    return with_shape(fields | {"rowMajor": row_major, "members": []}, alignment)


@pytest.mark.parametrize(
    ("given", "scalar", "offsets"),
    [
        (member("min16uint3"), "uint", [0, 4, 8]),
        (member("float2x3"), "float", [0, 16, 32, 4, 20, 36]),
        (member("int2x3", row_major=True), "int", [0, 4, 8, 16, 20, 24]),
        (member("double2x3", row_major=True), "double", [0, 8, 16, 32, 40, 48]),
        (member("bool3x2", alignment=4), "bool", [0, 12, 4, 16, 8, 20]),
        (member("floating"), None, []),
    ],
    ids=lambda each: each["type"] if isinstance(each, dict) else "",
)
def test_a_member_says_where_its_components_are(given, scalar, offsets):
    assert (given["scalar"], components(given)) == (scalar, offsets)


def test_a_default_is_words_that_fit_the_member():
    assert default_words(member("int2", elements=2, stride=16), [-1, 2.9, 3, 4, 5]) == [
        *(2**32 - 1, 2, 0, 0, 3, 4)
    ]
    assert default_words(member("bool3"), [0.5, 0, 0]) == [1]
    words = default_words(member("float2x2"), [1e39, -math.inf, 2])
    assert struct.pack("<5I", *words) == struct.pack("<5f", math.inf, -math.inf, 0, 0, 2)


def test_each_variant_has_its_own_defaults_as_values():
    bumped = unity.assets(unity.shader(name="Bumped", texture="bump"))
    odd = unity.assets(unity.shader(name="Odd", texture="unknown"))
    build({"a": GAME, "b": bumped, "c": odd})
    found = [bindings(name) for name in (PASS, "Bumped/0/FORWARD", "Odd/0/FORWARD")]
    colors = [each["Picture"]["defaultColor"] for each in found]
    assert colors == [[1, 1, 1, 1], [1, 0.5, 1, 0.5], [0.5] * 4]
    [tint] = [each for each in found[0]["$Globals"]["members"] if each["name"] == "Tint"]
    assert struct.pack("<4I", *tint["defaultWords"]) == struct.pack("<4f", 1, 0.5, 0.25, 1)
    sampler = found[0]["samplerPicture"]["defaultSampler"]
    assert (sampler["minFilter"], sampler["lodMaxClamp"]) == ("linear", 32)
    assert "compare" not in sampler


def test_a_name_wins_over_a_register():
    build({"named.dxbc": load("hosts/named")})
    found = bindings("named", "compute")
    assert found["first"]["keys"] == ["cs:first", "cs:t0.space0", "first", "t0.space0"]
    assert found["t0"]["keys"] == ["cs:t0", "cs:t1.space0", "cs:t1", "t0", "t1.space0", "t1"]


def test_a_name_that_two_stages_claim_goes_to_the_stronger():
    def claims(kind, name, register, *constants):
        members = [{"name": each} for each in constants]
        fields = {"kind": kind, "name": name, "register": register, "space": 1, "members": members}
        return [keys.claim_of_binding(fields)]

    vertex = [claims("constant-buffer", None, "b0", "sky")]
    pixel = [claims("texture", "sky", "t0"), claims("sampler", "sky", "s0")]
    stages = [keys.StageClaims("vs:", vertex), keys.StageClaims("ps:", pixel)]
    [texture], [sampler] = stages[1].won(keys.lost_names(stages)[1])
    assert texture == ("ps:sky", "ps:t0.space1", "t0.space1")
    assert sampler == ("ps:s0.space1", "s0.space1")
