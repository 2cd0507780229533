"""Lifts a short listing and runs passes on it, verifying the IR after each."""

import re
from textwrap import dedent

from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.ir.printer import format_entry_point
from dxbc2wgsl.ir.verifier import verify
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.resolution import resolve_reads
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.options import DEFAULTS
from dxbc2wgsl.passes.pipeline import PASSES, run_pass
from tests.support.assembler import assemble

# v0 holds floats and v1 bits. Results go to o0 as floats, or to o1 as bits.
PIXEL = """
    ps_5_0; dcl_globalFlags refactoringAllowed; dcl_constantbuffer CB0[4], dynamicIndexed
    dcl_input_ps linear v0.xyzw; dcl_input_ps constant v1.xyzw : uint
    dcl_temps 4; dcl_indexableTemp x0[8], 4
"""
COMPUTE = """
    cs_5_0; dcl_globalFlags refactoringAllowed; dcl_constantbuffer CB0[4], dynamicIndexed
    dcl_resource_raw t0; dcl_uav_raw u0; dcl_tgsm_structured g0, 4, 64
    dcl_input vThreadIDInGroup.xy; dcl_input vThreadGroupID.x
    dcl_temps 4; dcl_thread_group 64, 2, 1
"""
_OUTPUTS = {"o0": "dcl_output o0.{}", "o1": "dcl_output o1.{} : uint"}


def blob_of(body, header=PIXEL):
    """Semicolons also separate instructions. The output components written are declared."""
    declarations = []
    for register, declaration in _OUTPUTS.items():
        masks = "".join(re.findall(rf"{register}\.(\w+)", body))
        if masks:
            declarations.append(declaration.format("".join(c for c in "xyzw" if c in masks)))
    return assemble(";".join([header, *declarations, body, "ret"]).replace(";", "\n"))


def run_passes(blob, after, options=None):
    entry = describe(blob, options).lift(options or DEFAULTS)
    verify(entry)
    names = [*PASSES, "layout"][: ["lift", *PASSES, "layout"].index(after)]
    for done, name in enumerate(names, 1):
        if name == "layout":
            layout = lay_out_resources(entry.module)
            lay_out_interface(layout, entry)
            resolve_reads(layout)
        else:
            run_pass(entry, PASSES[name])
        verify(entry, names[:done])
    return entry


def build(body, after, header=PIXEL, options=None):
    return run_passes(blob_of(body, header), after, options)


def values(function, name):
    """Those of one operation, in program order."""
    everything = [value for block in function.blocks for value in block.phis + block.values]
    return [value for value in everything if value.op.name == name]


def assert_ir(function, expected):
    assert format_entry_point(function) == dedent(expected).strip() + "\n"
