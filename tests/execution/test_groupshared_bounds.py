"""Out of range, groupshared memory reads 0 and drops writes, with a spare element or without."""

import numpy as np
import pytest

import dxbc2wgsl
from tests.support.assembler import assemble
from tests.support.kernels import GROUP_SIZE, assert_words, kernel, run_kernel

FORMS = {
    "raw": (
        "dcl_tgsm_raw g0, {bytes}",
        "ishl r0.x, r0.x, l(4)",
        "store_raw g0.xyzw, {index}, r1.xyzw",
        "ld_raw {to}, {index}, g0.xyzw",
    ),
    "vectors": (
        "dcl_tgsm_structured g0, 16, {length}",
        "",
        "store_structured g0.xyzw, {index}, l(0), r1.xyzw",
        "ld_structured {to}, {index}, l(0), g0.xyzw",
    ),
    "words": (
        "dcl_tgsm_structured g0, 16, {length}",
        "",
        "store_structured g0.xy, {index}, l(0), r1.xyxx\n"
        "store_structured g0.xy, {index}, l(8), r1.zwzz",
        "ld_structured {to}, {index}, l(0), g0.xyzw",
    ),
    "atomics": (
        "dcl_tgsm_structured g0, 16, {length}",
        "",
        "store_structured g0.xyzw, {index}, l(0), r1.xyzw\n"
        "sync_g_t\natomic_or g0, r0.xyxx, l(0x100)",
        "ld_structured {to}, {index}, l(0), g0.xyzw",
    ),
}


def limited(limit):
    return dxbc2wgsl.Options(limits={"maxComputeWorkgroupStorageSize": limit} if limit else {})


def program(form, length):
    declaration, scale, store, load = FORMS[form]
    steps = [scale, store, "sync_g_t", load, "out r2.xyzw"]
    body = "\n".join(steps).format(index="r0.x", to="r2.xyzw")
    return body, declaration.format(length=length, bytes=16 * length)


@pytest.mark.parametrize("limit", [None, 320], ids=["spare", "full"])
@pytest.mark.parametrize("form", FORMS)
def test_groupshared_memory_out_of_range(backend, form, limit):
    length = 20
    indices = np.array([0, *range(length - 7, length + 5), 0x10000, 0xFFFFFFF, 0xFFFFFFFF])
    rows = np.zeros((GROUP_SIZE, 2, 4), np.int64)
    rows[:, 0, 0] = indices
    rows[:, 1] = 0x100 + np.arange(4 * GROUP_SIZE).reshape(-1, 4)
    body, declarations = program(form, length)
    found = run_kernel(backend, body, rows, declarations=declarations, options=limited(limit))
    assert_words(found[:, 0], rows[:, 1] * (indices < length)[:, None])


@pytest.mark.parametrize(
    ("length", "limit", "declared"), [(1023, None, 1024), (1024, None, 1024), (64, 1024, 64)]
)
def test_a_spare_element_never_crosses_a_limit(length, limit, declared):
    body, declarations = program("vectors", length)
    shader = dxbc2wgsl.translate(assemble(kernel(body, 2, declarations)[0]), limited(limit))
    assert f"array<vec4u, {declared}>" in shader.wgsl
    assert not shader.reflection.limits
