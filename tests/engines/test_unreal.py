import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

from dxbc2wgsl import find_files, translate
from tests.support.engines.reading import WHITE, draw, failure, programs
from tests.support.engines.sprite import PIXEL, VERTEX
from tests.support.engines.unreal import archive, code, global_cache, name_of, oodle

CODES = code(VERTEX, [""]), code(PIXEL, ["Material", "NeverDeclared"])
CACHED = {"TSpriteVS<A|B>": CODES[0], "FSprite::PS": CODES[1]}


@pytest.mark.parametrize(
    ("data", "names"),
    [
        (archive(*CODES), [name_of(each) for each in CODES]),
        (archive(*CODES, pack=bytes), [name_of(each) for each in CODES]),
        (archive(*CODES, pack=oodle), [name_of(each) for each in CODES]),
        (archive(*CODES, pack=zlib.compress), [name_of(each) for each in CODES]),
        (global_cache(**CACHED), list(CACHED)),
    ],
    ids=["LZ4 archive", "plain archive", "Oodle archive", "zlib archive", "zlib cache"],
)
def test_a_constant_buffer_set_by_name_reaches_the_shader(data, names):
    found = programs(data)
    assert list(found) == names
    vertex, pixel = found[names[0]].stages["vertex"], found[names[1]].stages["pixel"]
    material = np.arange(24, dtype=np.float32)
    given = {"$Globals": np.eye(4, dtype=np.float32), "Material": material, "t0": WHITE}
    assert draw(vertex, pixel, given) == [20, 21, 22, 23]


def test_a_shader_is_listed_under_each_map_and_keeps_its_own_name():
    vertex, pixel = map(name_of, CODES)
    found = programs(archive(*CODES, maps=[(0, 1), (1,)]))
    assert list(found) == [f"{'a0' * 8}/{vertex}", f"{'a0' * 8}/{pixel}", f"{'a1' * 8}/{pixel}"]
    [file] = find_files(["file"])
    assert file.program(pixel).stages["pixel"].blob == PIXEL and len(list(file.shaders())) == 2


def test_a_resource_is_named_after_its_uniform_buffer_and_its_place_there():
    lists = {"textures": [0, 2, 0x01000300, 0xFFFFFFFF], "samplers": [1, 0x00002D00, 0xFFFFFFFF]}
    [found] = programs(archive(code(PIXEL, ["View", "Material"], **lists))).values()
    names = {
        each.register: each.name for each in translate(found.stages["pixel"]).reflection.bindings
    }
    assert names == {"b0": "View", "t0": "Material_3", "s0": "View_45"}


def test_oodle_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ooz", None)
    assert 'pip install "dxbc2wgsl[oodle]"' in failure(archive(*CODES, pack=oodle)).message


@pytest.mark.parametrize("mishap", ["raise RuntimeError", "import os; os._exit(9)"])
def test_a_stream_that_oodle_fails_or_dies_on_costs_only_itself(monkeypatch, mishap):
    stand_in = f"def decompress(data, size):\n if size == 9: {mishap}\n return data[2:]"
    Path("ooz.py").write_text(stand_in)
    monkeypatch.syspath_prepend(Path.cwd())
    found = programs(archive(CODES[0], bytes(9), CODES[1], pack=oodle))
    assert [getattr(e, "code", None) for e in found.values()] == [None, "bad-engine-file", None]


@pytest.mark.parametrize("data", [bytes(999), global_cache(FNone=b"parameters")], ids=["5", "4"])
def test_a_cache_with_no_code_names_its_archive_and_fails_no_folder(data):
    error = failure(data, "GlobalShaderCache-PCD3D_SM5.bin")
    assert "ShaderArchive-Global-PCD3D_SM5" in error.message
    assert [list(file.programs()) for file in find_files(["."])] == [[]]


def test_plain_code_with_no_records_has_no_names():
    [found] = programs(global_cache(is_packed=False, Old=bytes(24) + PIXEL)).values()
    assert translate(found.stages["pixel"]).reflection.bindings[0].name is None


def test_one_damaged_shader_does_not_cost_the_others():
    found = programs(archive(CODES[0][:200], CODES[1]))
    assert [getattr(each, "code", None) for each in found.values()] == ["truncated", None]


@pytest.mark.parametrize(
    ("data", "code_"),
    [
        (archive(b"\x03\x02\x23\x07" * 9), "other-platform"),
        (global_cache(Other=b"#version 150"), "other-platform"),
        (b"\1" + archive(*CODES)[1:], "engine-version"),
        (archive(*CODES)[:-1], "bad-engine-file"),
        (global_cache(Cut=CODES[0])[:-1], "bad-engine-file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, code_):
    assert failure(data, "shaders.ushaderbytecode").code == code_


@pytest.mark.parametrize(
    "data", [bytes(999) + b"\xe1\x12\x6f\x5a\x0b" + bytes(199), b"-==--==--==--==-\5"]
)
def test_a_package_that_may_hide_shaders_is_no_file_to_skip(data):
    assert failure(data, "game.pak").code == "unsupported-compression"
