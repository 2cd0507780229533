"""Sizes and offsets are those that FXC reports for the same declarations."""

import pytest

from dxbc2wgsl.datatypes import (
    Array,
    Matrix,
    Member,
    Struct,
    constant_at,
    flatten,
    hlsl_size,
    scalar_type,
    vector_type,
)

LIGHT = Struct(
    "Light",
    [Member("position", vector_type("float", 3), 0), Member("cone", vector_type("float", 2), 16)],
)


@pytest.mark.parametrize(
    ("type", "in_constants", "in_structures"),
    [
        (scalar_type("double"), 8, 8),
        (Array(scalar_type("float"), 3), 36, 12),
        (Matrix("float", 2, 3), 40, 24),
        (Matrix("float", 2, 3, is_row_major=True), 28, 24),
        (Array(Matrix("float", 3, 3), 2), 92, 72),
    ],
)
def test_hlsl_pads_all_but_the_last_vector_of_a_constant(type, in_constants, in_structures):
    assert (hlsl_size(type, 16), hlsl_size(type, 4)) == (in_constants, in_structures)


def test_a_byte_is_traced_through_an_array_of_structs():
    variables = [Member("count", scalar_type("uint"), 0), Member("lights", Array(LIGHT, 4), 16)]
    found = constant_at(variables, 16 + 2 * 32 + 20)
    assert (found.name, found.offset, found.type.name) == ("lights_2_cone", 96, "float2")
    assert constant_at(variables[1:], 12) is None


def test_leaves_come_in_order_under_their_paths():
    paths = [path for path, _ in flatten(Array(LIGHT, 2), "lights")]
    assert paths == ["lights_0_position", "lights_0_cone", "lights_1_position", "lights_1_cone"]
