"""The limits that WGSL itself has."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dxbc2wgsl import Options, UnsupportedError, translate, validate
from tests.support.assembler import assemble
from tests.support.kernels import kernel, run_kernel

DEFAULT = Options(target="default")


def translated(body, declarations="", options=None):
    return translate(assemble(kernel(body, 1, declarations)[0]), options)


def codes(shader):
    return [warning.code for warning in shader.warnings]


def table(length):
    rows = ", ".join(f"{{{3 * n + 1}, {n}, 7, 9}}" for n in range(length))
    return f"dcl_immediateConstantBuffer {{ {rows} }}"


def lookup(swizzle):
    return f"mov r1.xyzw, icb[r0.x + 0].{swizzle}\nout r1.xyzw"


@pytest.mark.parametrize(
    ("length", "swizzle", "options"),
    [(513, "xyxy", None), (2048, "xxxx", None), (3000, "xxxx", DEFAULT), (3000, "xyzw", DEFAULT)],
)
def test_a_long_table_stays_within_the_limits(request, backend, length, swizzle, options):
    if options is None and request.node.callspec.params.get("backend") == "wgpu":
        length, swizzle = 513, "xxxx"  # lavapipe takes minutes to compile a longer private table
    indices = np.array([0, 1, length // 2, length - 1, length, 0xFFFFFFFF])
    rows = np.repeat(indices[:, None], 4, axis=1)
    results = run_kernel(
        backend, lookup(swizzle), rows, declarations=table(length), options=options
    )
    whole = np.column_stack([3 * indices + 1, indices, 0 * indices + 7, 0 * indices + 9])
    expected = whole[:, ["xyzw".index(each) for each in swizzle]] * (indices < length)[:, None]
    assert_array_equal(results[:, 0], expected)
    shader = translated(lookup(swizzle), table(length), options)
    assert "wgsl-limit" not in codes(shader)
    assert ("table" in [each.kind for each in shader.reflection.bindings]) == bool(options)


def test_a_table_past_the_limit_warns_without_a_target_and_has_no_long_constructor():
    shader = translated(lookup("xxxx"), table(2049))
    assert codes(shader) == ["wgsl-limit"]
    assert max(map(int, re.findall(r", (\d+)>\(", shader.wgsl))) <= 2047
    validate(shader, "both")


def test_an_indexable_temp_drops_the_components_that_it_never_uses(backend):
    body, array = (
        "mov x0[r0.x + 0].x, r0.y\nmov r1.x, x0[r0.z + 0].x\nout r1.xxxx",
        "dcl_indexableTemp x0[600], 4",
    )
    results = run_kernel(backend, body, [[599, 5, 599, 0], [600, 5, 600, 0]], declarations=array)
    assert results[:, 0, 0].tolist() == [5, 0]
    assert "array<u32, 600>" in translated(body, array).wgsl
    assert codes(translated(body.replace(".x, r0.y", ".w, r0.y"), array)) == ["wgsl-limit"]


def test_a_switch_with_too_many_labels_is_split(backend):
    shared = "".join(f"case l({n})\n" for n in range(1100))
    body = f"""
        switch r0.x
          case l(5000)
          default
          mov r1.x, l(1)
          break
          {shared} mov r1.x, l(2)
          break
          case l(4000)
          mov r1.x, l(3)
          break
        endswitch
        out r1.xxxx
    """
    rows = np.repeat(np.array([0, 1021, 1022, 1099, 1100, 4000, 5000])[:, None], 4, axis=1)
    assert run_kernel(backend, body, rows)[:, 0, 0].tolist() == [2, 2, 2, 2, 1, 3, 1]
    switches = translated(body).wgsl.split("switch ")[1:]
    assert max(len(re.findall(r"\d+[ui],| \{", each)) for each in switches) < 1040


def test_a_constant_buffer_with_too_many_members_is_an_array():
    reads = "".join(f"iadd r1.x, r1.x, cb0[{n}].x\n" for n in range(1100))
    shader = translated(reads + "out r1.xxxx", "dcl_constantbuffer cb0[1100], immediateIndexed")
    assert "struct" not in shader.wgsl
    assert not shader.warnings
    validate(shader, "both")


def test_too_many_variables_warn():
    sums = "".join(f"iadd r{n}.xyzw, r{n}.xyzw, r{n - 1}.xyzw\n" for n in range(1, 520))
    body = f"loop\n{sums}breakc_nz r519.x\nendloop\nout r519.xyzw"
    assert codes(translated(body, "dcl_temps 520")) == ["wgsl-limit"]


def test_the_bytes_of_the_targets_are_counted():
    pixel = assemble("ps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0, 1.0, 1.0, 1.0)\nret")
    formats = {
        "o0": "R8_UNORM",
        "o1": "R32G32B32A32_FLOAT",
        "o2": "rgba8unorm",
        "o3": "R11G11B10_FLOAT",
    }
    reflection = translate(pixel, Options(target_types=formats)).reflection
    assert reflection.limits == {"maxColorAttachmentBytesPerSample": 4 + 16 + 8 + 8}
    assert reflection.features == ("rg11b10ufloat-renderable",)
    with pytest.raises(UnsupportedError, match="maxColorAttachmentBytesPerSample of 36"):
        translate(pixel, Options(target="default", target_types=formats))
