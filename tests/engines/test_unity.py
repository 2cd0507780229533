import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from UnityPy.enums import ArchiveFlags, ArchiveFlagsOld
from UnityPy.files import BundleFile
from UnityPy.helpers import Tpk
from UnityPy.streams import EndianBinaryReader

from dxbc2wgsl import extract, find_files, gpu, link, translate
from dxbc2wgsl.engines.unity import files, releases
from dxbc2wgsl.files.sources import Place
from dxbc2wgsl.files.unpacking import Budget
from tests.support.assembler import assemble
from tests.support.engines import sprite, unity
from tests.support.engines.reading import (
    WHITE,
    draw,
    draw_by_name,
    failure,
    programs,
    resources,
)
from tests.support.engines.unity import Variant, assets, bundle, compute_shader, shader

TINT = [0.25, 0.5, 0.75, 1]
PASS = "Test/Sprite/0/FORWARD"
FILE = assets(shader())
versions = pytest.mark.parametrize("version", unity.DATES)


def with_variants(*variants):
    return programs(assets(shader(variants=variants)))


def vertex(*keywords):
    return Variant("progVertex", sprite.VERTEX, keywords)


def pixel(*keywords, **others):
    return Variant("progFragment", sprite.PIXEL, keywords, **others)


@versions
def test_a_constant_set_by_name_reaches_the_shader(version):
    found = programs(assets(shader(version), version=version))
    assert list(found) == [PASS, f"{PASS}+FOG"]
    assert draw_by_name(*found[PASS].stages.values(), TINT) == TINT


@versions
def test_a_constant_set_by_name_reaches_a_kernel(version):
    [(name, found)] = programs(assets(compute_shader(version), version=version)).items()
    assert name == ("Tools/Fill+A+B" if int(version.split(".")[0]) >= 2020 else "Tools/Fill")
    kernel = found.stages["compute"]
    given = resources([translate(kernel)], {"Tint": TINT}, Results=np.zeros(4, np.float32))
    assert gpu.dispatch(kernel, given)["Results"].tolist() == TINT


@versions
def test_state_defaults_tags_and_channels(version):
    found = programs(assets(shader(version), version=version))[PASS]
    assert found.defaults == {"Tint": (1, 0.5, 0.25, 1), "Picture": "white", "_SrcBlend": (5,)}
    assert found.tags == {"LIGHTMODE": "FORWARDBASE"}
    assert found.vertex_channels == {"POSITION0": "position", "TEXCOORD0": "uv0"}
    state, is_reversed = found.render_state, version[:3] not in ("5.3", "5.4")
    blend = {"srcFactor": "src-alpha", "dstFactor": "one-minus-src-alpha", "operation": "add"}
    assert state["targets"] == [{"blend": {"color": blend, "alpha": blend}, "writeMask": 7}]
    assert state.get("reversedDepth", False) == is_reversed
    depth = state["depthStencil"]
    expected = ("greater-equal", 2) if is_reversed else ("less-equal", -2)
    assert (depth["depthCompare"], depth["depthBias"]) == expected
    assert (depth["stencilBack"]["passOp"], state["stencilReference"]) == ("replace", 5)
    assert "cullMode" not in state["primitive"]
    assert state["properties"]["primitive.cullMode"] == "unity_Cull"


@versions
def test_properties_have_their_types_flags_and_limits(version):
    assert programs(assets(shader(version), version=version))[PASS].properties == {
        "Tint": {"type": "color", "label": "Tint (RGB)", "flags": ["HDR"]},
        "Picture": {
            "type": "texture",
            "label": "Picture",
            "flags": ["NoScaleOffset"],
            "dimension": "2d",
        },
        "_SrcBlend": {
            "type": "range",
            "label": "__src",
            "flags": ["Gamma"],
            "attributes": ["Enum(One, 1, Other, 5)"],
            "range": [0, 10],
        },
    }


def settings(color_space):
    return unity.PLAYER_SETTINGS, {"m_ActiveColorSpace": color_space}


def test_the_colour_space_comes_from_the_file_or_from_the_player_around_it():
    Path("Data/Resources").mkdir(parents=True)
    assert programs(FILE, "Data/Resources/extra")[PASS].color_space == ""
    Path("Data/globalgamemanagers").write_bytes(assets(settings(1)))
    assert programs(FILE, "Data/Resources/extra")[PASS].color_space == "linear"
    assert programs(bundle(assets(shader(), settings(0))), "Data/own")[PASS].color_space == "gamma"
    Path("Data/globalgamemanagers").write_bytes(b"damaged")
    assert programs(FILE, "Data/Resources/extra")[PASS].color_space == ""


@pytest.mark.parametrize("method", [unity.NONE, unity.LZMA, unity.LZ4])
@pytest.mark.parametrize("version", ["2018.4.36f1", "0.0.0"])
def test_a_bundle_gives_what_its_file_does(method, version):
    assert list(programs(bundle(FILE, method, version=version))) == list(programs(FILE))


def test_instances_beyond_the_two_that_were_compiled_are_read():
    stages = with_variants(Variant("progVertex", sprite.INSTANCED), pixel())[PASS].stages.values()
    pair = link(*stages)
    [binding] = pair.vertex.reflection.bindings
    assert (binding.size, binding.members[0].elements, pair.vertex.warnings) == (16000, 500, ())
    assert "shift" in pair.vertex.wgsl
    each = np.zeros((500, 8))
    each[499, 0] = 10  # off the screen
    given = resources([pair.vertex, pair.fragment], {"Each": each, "Tint": TINT}, Picture=WHITE)
    assert [draw(*stages, given, uv=number) for number in (498, 499)] == [TINT, [0] * 4]


def test_variants_go_together_by_the_keywords_that_both_stages_know():
    found = with_variants(
        *(vertex(*each) for each in ("", "S", "V", "SV")), pixel(), pixel("S"), pixel("P", "S")
    )
    assert {"".join(each.keywords) for each in found.values()} == {"", "V", "S", "SV", "PS", "PSV"}
    assert not any(each.warnings for each in found.values())


def test_a_variant_whose_partner_was_stripped_takes_the_nearest_with_a_warning():
    found = with_variants(vertex("A"), vertex("B"), pixel("A"), pixel("B"), pixel("A", "B"))
    assert [each.code for each in found[f"{PASS}+A+B"].warnings] == ["guessed-variant"]


def test_one_blob_with_two_tables_is_two_shaders_and_one_blob():
    data = assets(shader(variants=[pixel("A", texture="Front"), pixel("B", texture="Back")]))
    Path("file").write_bytes(data)
    [file] = find_files(["file"])
    textures = [translate(each).reflection.bindings[-1].name for _, each in file.shaders()]
    assert textures == ["Front", "Back"]
    assert [each.blob for each in extract(data)] == [sprite.PIXEL]


@pytest.mark.parametrize(
    ("bits", "name", "filter", "modes"),
    [
        (0, "sampler_point_repeat", "nearest", ("repeat", "repeat")),
        (341, "sampler_linear_clamp_compare", "linear", ("clamp-to-edge", "clamp-to-edge")),
        (
            0b111001,
            "sampler_linear_mirrorU_mirroronceV_repeatW",
            "linear",
            ("mirror-repeat", "mirror-once"),
        ),
    ],
)
def test_an_inline_sampler_has_its_state_and_a_name_from_it(bits, name, filter, modes):
    table = with_variants(pixel(inline_sampler=bits))[PASS].stages["pixel"].table
    state = table.samplers["s0"]
    assert (table.names["s0"], state["magFilter"]) == (name, filter)
    assert (state["addressModeU"], state["addressModeV"]) == modes


@pytest.mark.parametrize("listed", [(3, 1, 1), (3, 0, 1), (3, 1, -1), (2, 1, 0)])
def test_a_pixel_shaders_uav_has_its_name_however_it_is_listed(listed):
    blob = assemble("ps_5_0\ndcl_uav_raw u1\nstore_raw u1.x, l(0), l(1)\nret")
    found = with_variants(Variant("progFragment", blob, others=[("Hits", *listed)]))
    assert [each.name for each in translate(found[PASS].stages["pixel"]).reflection.bindings] == [
        "Hits"
    ]


@pytest.mark.parametrize(
    ("stamp", "layout"),
    [("2018.1.0b1", "2018.1.9f2"), ("2018.2.0a8", "2018.4.36f1"), ("2021.2.0a1", "2020.3.20f1")],
)
def test_a_file_stamped_with_a_version_whose_layout_it_lacks_is_read(stamp, layout):
    data = assets(shader(layout), compute_shader(layout), version=layout, stamp=stamp)
    assert list(programs(data)) == list(
        programs(assets(shader(layout), compute_shader(layout), version=layout))
    )


OLD = "2018.4.36f1"
HIDDEN = bundle(assets(shader(OLD), version=OLD, stamp="0.0.0"), version="0.0.0")


def test_a_hidden_version_is_asked_for_or_taken_from_a_neighbour():
    Path("game").mkdir()
    assert "--unity-version" in failure(HIDDEN, "game/a").message
    [told] = find_files(["game/a"], unity_version=OLD)
    assert PASS in dict(told.programs())
    Path("other").mkdir()
    Path("other/b").write_bytes(bundle(FILE, version=OLD))
    assert PASS in programs(HIDDEN, "other/a")
    Path("globalgamemanagers").write_bytes(assets(version=OLD))
    assert PASS in programs(HIDDEN, "game/a")


def test_names_that_repeat_are_numbered():
    assert list(programs(assets(shader(), shader())))[2:] == [f"{PASS}~2", f"{PASS}~2+FOG"]


@pytest.mark.parametrize(
    ("format", "has_trees"), [(14, False), (22, False), *((n, True) for n in (15, 16, 19, 21, 23))]
)
def test_every_format_of_file_is_read_as_unitypy_writes_it(format, has_trees):
    objects = [(unity.MONO_BEHAVIOUR, bytes(8)), compute_shader(), compute_shader("5.6.7f1")]
    assert list(programs(unity.rewritten(objects, format, has_trees))) == [
        "Tools/Fill+A+B",
        "Tools/Fill~2+A+B",
    ]


def test_one_damaged_object_does_not_cost_the_others():
    found = programs(assets((unity.SHADER, b"\xff" * 64), shader()))
    assert found.pop("object1").code == "bad-engine-file" and len(found) == 2


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (assets(shader(platform=15)), "other-platform"),
        (assets(shader("5.4.1f1", platform=15), version="5.4.1f1"), "other-platform"),
        (assets(compute_shader(renderer=17)), "other-platform"),
        (assets(shader(date=202701010)), "engine-version"),
        (assets((unity.SHADER, {"m_Script": "SubProgram "}), version="5.2.0f1"), "engine-version"),
        (FILE[:8] + b"\0\0\0\x09" + FILE[12:], "engine-version"),
        (bundle(FILE, flags=0x240) + bytes(99), "encrypted-file"),
        (bundle(FILE, unity.LZHAM), "unsupported-compression"),
        (bundle(FILE, claimed_size=2**32 - 1), "limit-exceeded"),
        (bundle(FILE)[:-30], "bad-engine-file"),
        (FILE[:8] + b"\0\0\0\x18" + bytes(36) + b"7000.1.0f1\0", "engine-version"),
        (assets((unity.SHADER, b"\xff" * 64), stamp="7000.1.0f1"), "engine-version"),
        (assets((unity.SHADER, b"\xff" * 64), stamp="2018.2.0a8"), "engine-version"),
        (bundle(FILE)[:11] + b"\x09" + bundle(FILE)[12:], "engine-version"),
        (FILE[:-30], "bad-engine-file"),
        (assets(), "not-a-shader"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, code):
    assert failure(data).code == code


def test_without_unitypy_the_error_names_the_command():
    Path("game").mkdir()
    Path("game/level0").write_bytes(FILE)
    script = (
        "import sys; sys.modules['UnityPy'] = None; import dxbc2wgsl_cli.__main__ as m; m.start()"
    )
    command = [sys.executable, "-c", script, "translate", "game", "-o", "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and 'pip install "dxbc2wgsl[unity]"' in done.stderr


@pytest.mark.parametrize("class_id", [48, 72, 129])
def test_the_built_in_trees_are_those_that_unitypy_reads(class_id):
    def plain(node):
        return node.m_Type, node.m_Name, node.m_MetaFlag, [plain(each) for each in node.m_Children]

    theirs = [version for version, has in Tpk.get_typetree().ClassInformation[class_id] if has]
    ours = releases.changes(class_id)
    assert ours == [version.as_tuple() for version in theirs]
    for version, same in zip(ours[::4], theirs[::4], strict=True):
        assert plain(releases.tree(class_id, version)) == plain(
            Tpk.get_typetree_node(class_id, same)
        )
    assert releases.common_names() == Tpk.get_common_strings()


@pytest.mark.parametrize("text", ["5.4.0", "2019.4.18f1", "6000.0.0b11", "2021.3.4f1c1", "5.6.7z2"])
def test_a_version_is_read_as_unitypy_reads_it(text):
    assert releases.engine_version(text) == Tpk.UnityVersion.from_str(text).as_tuple()


@pytest.mark.parametrize("version", ["2018.4.36f1", "2019.4.18f1", "2021.3.4f1", "6000.0.1f1"])
@pytest.mark.parametrize("flags", [0x40, 0x42, 0xC2, 0x242])
def test_a_bundle_is_read_as_unitypy_writes_it(version, flags):
    written = BundleFile(EndianBinaryReader(bundle(FILE)), None)
    written.files = {"CAB-0": EndianBinaryReader(FILE)}
    written.files["CAB-0"].flags = 4
    is_recent = version > "2020"
    written.version_engine, written.version = version, 8 if is_recent else 6
    written._uses_block_alignment = version > "2019"
    written.dataflags = (ArchiveFlags if is_recent else ArchiveFlagsOld)(0)
    assert shaders_in(written.save((flags, 2))) == shaders_in(FILE) != []


def shaders_in(data):
    return [each.name for each in files.read(data, Budget(len(data)), Place(""))]
