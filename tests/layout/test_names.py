import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dxbc2wgsl.layout.names import Names, is_reserved


@pytest.mark.parametrize(
    ("wish", "name"),
    [
        ("albedo", "albedo"),
        ("textureCount", "textureCount"),
        ("$Globals", "Globals"),
        ("shadows[2]", "shadows_2"),
        ("target", "target_"),
        ("min", "_min"),
        *[(name, "_" + name) for name in ("vec3f", "mat4x3f", "pack4x8unorm", "unpack2x16float")],
        *[(name, "_" + name) for name in ("texture_2d", "textureLoad", "atomicAdd", "r32uint")],
        *[(name, "_" + name) for name in ("rg32float", "rgba8unorm", "bgra8unorm")],
        ("v12", "_v12"),
        ("d3d_frc", "_d3d_frc"),
        ("__hidden", "hidden"),
        ("_", "n"),
        ("2d", "n2d"),
        ("a*/\nb", "a_b"),
    ],
)
def test_a_name_is_kept_or_mended(wish, name):
    assert Names().claim(wish) == name


def test_a_member_may_share_its_name_with_a_builtin():
    assert Names(are_members=True).claim("min") == "min"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text() | st.sampled_from(["a", "a_2", "a", "é", "vec3f", "host", "if"])))
def test_any_texts_become_distinct_legal_identifiers(wishes):
    scope = Names()
    names = [scope.claim(wish) for wish in wishes]
    assert len(set(names)) == len(names)
    for name in names:
        assert re.fullmatch(r"(?!__|_$)[A-Za-z_][A-Za-z0-9_]*", name) and not is_reserved(name)
