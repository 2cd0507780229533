"""The shared methods do what those of a dataclass would."""

import pytest

from dxbc2wgsl import EmbeddedShader, Options, SamplerState, ShaderWarning


def test_equal_fields_make_equal_values_of_one_class():
    assert len({ShaderWarning("a", "b"), ShaderWarning("a", "b"), ShaderWarning("a", "b", 1)}) == 2
    assert Options(formats={"u0": "r32float"}) == Options(formats={"u0": "r32float"}) != Options()
    assert SamplerState() != Options() and ShaderWarning("a", "b") != ("a", "b", None, None)
    with pytest.raises(TypeError):
        hash(Options())  # it holds tables


def test_fields_can_stay_out_of_comparisons_and_of_the_text():
    shader = EmbeddedShader(b"blob", "name", 4, programs=("Lit",))
    assert shader == EmbeddedShader(b"blob", "name", 4) != EmbeddedShader(b"other", "name", 4)
    assert repr(shader) == (
        "EmbeddedShader(name='name', offset=4, aliases=(), warnings=(), programs=('Lit',), "
        "symbols=())"
    )
