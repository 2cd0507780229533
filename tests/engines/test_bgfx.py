import pytest

from dxbc2wgsl import translate
from tests.support.assembler import assemble
from tests.support.assembler_containers import container
from tests.support.engines.bgfx import header, shader
from tests.support.engines.reading import draw_by_name, failure, programs
from tests.support.engines.sprite import NAMED_PIXEL, PIXEL, VERTEX

TINT = [0.25, 0.5, 0.75, 1]
GLSL, DXIL = b"FSH\x0b" + bytes(14) + b"void main() {}", shader(container([(b"DXIL", bytes(24))]))


def test_a_constant_set_by_name_reaches_the_shader():
    vertex = programs(shader(VERTEX))[""].stages["vertex"]
    assert draw_by_name(vertex, programs(shader(PIXEL))[""].stages["pixel"], TINT) == TINT


def test_a_header_gives_only_the_arrays_for_direct3d_11():
    found = programs(header(fs_glsl=GLSL, fs_dxil=DXIL, fs_dx11=shader(PIXEL), vs=shader(VERTEX)))
    assert list(found) == ["fs_dx11", "vs"]
    assert (
        draw_by_name(found["vs"].stages["vertex"], found["fs_dx11"].stages["pixel"], TINT) == TINT
    )


@pytest.mark.parametrize("version", range(3, 12))
def test_every_version_names_the_uniforms(version):
    found = programs(shader(PIXEL if version > 3 else NAMED_PIXEL, version))[""]
    buffer, sampler, texture = translate(found.stages["pixel"]).reflection.bindings
    assert ("Tint", 80) in [(each.name, each.offset) for each in buffer.members]
    assert (sampler.name, texture.name) == ("PictureSampler", "Picture")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (GLSL, "other-platform"),
        (header(fs_glsl=GLSL), "other-platform"),
        (DXIL, "dxil"),
        (shader(PIXEL, 12), "engine-version"),
        (shader(PIXEL)[:-1], "bad-engine-file"),
        (b"VSH\nis a shell\n", "not-a-shader"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, code):
    assert failure(data).code == code


def test_uniforms_keep_their_names_in_any_register():
    code = """ps_5_0
    dcl_constantbuffer cb0[1], immediateIndexed
    dcl_constantbuffer cb2[7], immediateIndexed
    dcl_output o0.xyzw
    add o0, cb0[0], cb2[5]
    ret"""
    [found] = programs(shader(assemble(code))).values()
    own, uniforms = translate(found.stages["pixel"]).reflection.bindings
    assert (own.name, uniforms.register, uniforms.members[0].name) == (None, "b2", "Tint")
