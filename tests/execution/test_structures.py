"""Memory declared with matrices, structs and vectors holds the words that Direct3D's does."""

import numpy as np
import pytest

import dxbc2wgsl
from dxbc2wgsl import Options
from tests.support.arithmetic import bits
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.kernels import assert_words, kernel, run_kernel

FEW_BINDINGS = Options(limits={"maxStorageBuffersPerShaderStage": 2})


@pytest.mark.parametrize(
    ("name", "options"),
    [("instances", None), ("instances_stripped", None), ("instances", FEW_BINDINGS)],
    ids=["named", "stripped", "sharing a binding"],
)
def test_matrices_and_vectors_with_the_last_element_out_of_range(backend, name, options):
    generator = np.random.default_rng(1)
    camera, instances, matrices = (
        generator.integers(-9, 9, shape).astype(np.float32)
        for shape in [(9, 4), (4, 28), (4, 4, 4)]
    )
    stored = instances.copy()
    stored[:, 27] = np.arange(1, 5, dtype=np.uint32).view(np.float32)
    resources = {"b0": camera, "t0": stored[:3], "t1": matrices[:3]}
    resources["u0"] = np.zeros((4, 5, 4), np.float32)
    shader = load(f"buffers/{name}")
    results = backend.dispatch(
        shader=shader, resources=resources, groups=(1, 1, 1), options=options
    )

    instances[3] = matrices[3] = 0
    vectors = np.add.outer(np.arange(4), [1, 2, 3, 4])
    scale, shift = camera[8, 0], camera[8, 1:]
    expected = [
        [
            each[:16].reshape(4, 4) @ v + each[16:20],
            [*v[:2] @ each[20:24].reshape(2, 2), (i + 1) % 4, 0],
            v @ matrices[i],
            camera[:4] @ v @ camera[4:8],
            [*instances[3 - i, 24:27] * scale + shift + vectors[i ^ 1, :3] * shift, 0],
        ]
        for i, (each, v) in enumerate(zip(instances, vectors, strict=True))
    ]
    np.testing.assert_array_equal(results["u0"], expected)


def test_they_are_declared_as_such():
    wgsl = dxbc2wgsl.translate(load("buffers/instances")).wgsl
    for text in [
        "world: mat4x4f",
        "turn: mat2x2f",
        "array<mat4x4f>",
        "array<vec3f, 4>",
        "let shift",
    ]:
        assert text in wgsl
    assert "mat4x4f(" not in wgsl.partition("fn main")[2]
    assert "array<f32, 4>" not in wgsl


def test_rows_that_a_product_takes_are_a_matrix_without_any_names():
    shader = dxbc2wgsl.translate(load("buffers/instances_stripped"))
    assert "m0: mat4x4f,\n  m4: mat4x4f," in shader.wgsl
    assert shader.reflection.bindings[0].size == 144


def test_vectors_are_padded_only_if_the_shader_then_needs_no_more_than_the_default():
    def declaration(length):
        body = "store_structured g0.xyz, r0.x, l(0), r0.yzwy\n"
        body += "ld_structured r1.xyz, r0.y, l(0), g0.xyzx\nout r1.xyzx"
        listing, _ = kernel(body, 1, f"dcl_tgsm_structured g0, 12, {length}")
        return dxbc2wgsl.translate(assemble(listing)).wgsl.partition("g0: array<")[2][:5]

    assert [declaration(1023), declaration(1024)] == ["vec3u", "array"]


def test_one_choice_of_a_count_and_a_sum_keeps_the_type_of_each(backend):
    body = """
        utof r1.y, r0.y
        iadd r1.x, r0.x, l(1)
        movc r2.xy, r0.zzzz, r1.xyxx, l(7, 2.0, 0, 0)
        add r2.y, r2.y, r2.y
        itof r2.x, r2.x
        out r2.xyxy
    """
    outputs = run_kernel(backend, body, [[0, 3, 1, 0], [0, 3, 0, 0], [-3, 0, 4, 0]])
    assert_words(outputs[:, 0, :2], bits([[1.0, 6.0], [7.0, 4.0], [-2.0, 0.0]]))
    assert "bitcast" not in dxbc2wgsl.translate(assemble(kernel(body)[0])).wgsl


def test_a_component_chosen_through_the_identity_matrix(backend):
    rows = "{ 1.0, 0, 0, 0 }, { 0, 1.0, 0, 0 }, { 0, 0, 1.0, 0 }, { 0, 0, 0, 1.0 }"
    declarations = f"dcl_immediateConstantBuffer {{ {rows} }}"
    body = """
        dp4 r1.x, l(5.0, 6.0, 7.0, 8.0), icb[r0.x + 0].xyzw
        dp2 r1.y, l(5.0, 6.0, 0, 0), icb[r0.x + 1].zwzz
        out r1.xyxy
    """
    outputs = run_kernel(backend, body, [[i] * 4 for i in range(-1, 5)], declarations=declarations)
    expected = [[0, 0], [5, 0], [6, 5], [7, 6], [8, 0], [0, 0]]
    assert_words(outputs[:, 0, :2], np.array(expected, np.float32))
    assert "icb" not in dxbc2wgsl.translate(assemble(kernel(body, 1, declarations)[0])).wgsl
