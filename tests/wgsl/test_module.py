"""The layout and the emitter only read the code, of whatever entry points a module has."""

import re

import wgpu

from dxbc2wgsl import Options
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import NO_SOURCES, ZERO, constant, sources_of
from dxbc2wgsl.ir.memory import Access
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.printer import format_entry_point
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.resolution import resolve_reads
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.passes.pipeline import run_passes as run_passes_on
from dxbc2wgsl.wgsl.module import emit
from tests.support.fixtures import FOLDER
from tests.support.ir import COMPUTE, build, run_passes


def laid_out(module):
    layout = lay_out_resources(module)
    number_bindings([layout])
    return layout, [lay_out_interface(layout, entry) for entry in module.entry_points]


def test_laying_out_and_emitting_leave_the_code_alone(subtests):
    paths = [FOLDER / "tint.dxbc", FOLDER / "mesh.dxbc", *sorted(FOLDER.glob("b*/*.dxbc"))]
    assert len(paths) > 5
    for path in paths:
        with subtests.test(path.name):
            entry = run_passes(path.read_bytes(), "coalesce", Options())
            lowered = format_entry_point(entry)
            layout, signatures = laid_out(entry.module)
            assert format_entry_point(entry) == lowered
            resolve_reads(layout)
            before = format_entry_point(entry)
            text = emit(layout, signatures).text
            assert format_entry_point(entry) == before
            assert emit(layout, signatures).text == text


def test_a_generated_entry_point_shares_a_module_with_a_lifted_one():
    lifted = build("store_raw u0.x, l(0), vThreadGroupID.x", "coalesce", COMPUTE)
    (buffer,) = lifted.module.resources
    clear = EntryPoint(lifted.module, "clear", "", "compute")
    clear.workgroup_size = [1, 1, 1]
    builder = Builder(clear)
    builder.emit(ops.STORE, sources_of(constant(3), ZERO), 0, Access(buffer, 0, 1))
    builder.append(ops.RETURN, NO_SOURCES, 0)
    run_passes_on(clear)

    layout, signatures = laid_out(lifted.module)
    resolve_reads(layout)
    text = emit(layout, signatures).text
    assert re.findall(r"^fn (\w+)", text, re.MULTILINE) == ["main", "clear"]
    assert text.count("@binding") == 1 and "u0[3u] = 0u;" in text
    device = wgpu.utils.get_default_device()
    module = device.create_shader_module(code=text)
    device.create_compute_pipeline(
        layout="auto", compute={"module": module, "entry_point": "clear"}
    )
