"""A pixel shader's input finds an output by the key that its front end chooses."""

import pytest

from dxbc2wgsl.datatypes import F32, SignatureElement
from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.ir.interface import UNWRITTEN
from dxbc2wgsl.layout.linking import Junction


def element(name, register, mask):
    return SignatureElement(name, 0, 0, F32, register, mask)


OUTPUTS = [element("COLOR", 1, 0b1111), element("TEXCOORD", 2, 0b1100)]


@pytest.mark.parametrize(
    ("key", "wanted", "components", "problem"),
    [
        ("register", element("color", 1, 0b0011), [4, 5], ""),
        ("register", element("TEXCOORD", 1, 0b0011), [4, 5], "writes it to o2.zw"),
        ("semantic", element("TEXCOORD", 1, 0b0111), [10, 11, UNWRITTEN], ""),
        ("semantic", element("FOG", 1, 0b0001), [UNWRITTEN], "does not write it"),
    ],
)
def test_an_input_meets_an_output(key, wanted, components, problem):
    pixel = Description("pixel")
    pixel.links_by = key
    junction = Junction("vertex", OUTPUTS, pixel)
    assert junction.components(wanted, wanted.mask) == components
    message = junction.mismatch(wanted)
    assert problem in message and bool(problem) == bool(message)
