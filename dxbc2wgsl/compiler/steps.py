"""The steps from a blob to WGSL, in order.

A build may start the command once for each shader, so what few shaders need is imported late.
"""

from typing import Final

from dxbc2wgsl.collector import PausedCollector
from dxbc2wgsl.diagnostics import UnsupportedError
from dxbc2wgsl.dxbc.container.identification import is_old_shader
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.files.embedded import Blob, Table, as_shader
from dxbc2wgsl.ir.description import STAGES, Description
from dxbc2wgsl.ir.interface import Varying
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.requirements import check_requirements
from dxbc2wgsl.layout.resolution import resolve_reads
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.layout.variables import Layout, Summary
from dxbc2wgsl.lift.front_end import DescribedProgram
from dxbc2wgsl.options import DEFAULTS, Options
from dxbc2wgsl.passes.pipeline import run_passes
from dxbc2wgsl.reflection.making import make_shader
from dxbc2wgsl.reflection.shader import Shader
from dxbc2wgsl.wgsl.module import emit

WRITES_UAV: Final = "uav-in-vertex-shader"  # on this refusal, the shader is moved to compute


def compile_alone(blob: Blob, options: Options, is_traced: bool) -> Shader:
    """Takes a blob through the steps that its stage needs."""
    with PausedCollector():
        return _compile_alone(blob, options, is_traced)


def _compile_alone(blob: Blob, options: Options, is_traced: bool) -> Shader:
    description = describe(blob, options, is_traced)
    reason = ""
    if description.stage in STAGES:
        try:
            return finish_alone(analyze(description, options), description)
        except UnsupportedError as error:
            if error.code != WRITES_UAV:
                raise
            reason = error.message
    from dxbc2wgsl.stages.modules import Stage, warn_of_plan

    if reason:
        warn_of_plan(description, reason)
    return Stage(description, options).translate(is_alone=True)


def describe(blob: Blob, options: Options | None = None, is_traced: bool = False) -> Description:
    """Decodes a blob, with the names that its engine, the options and its debug chunk have."""
    data, table, labels = blob, None, None
    if not isinstance(data, bytes):
        shader = as_shader(data)
        data, table = shader.blob, shader.table
        labels = (shader.programs, shader.symbols) if shader.programs or shader.symbols else None
    if is_old_shader(data):
        description = _describe_old(data, table, options or DEFAULTS)
    else:
        description = DescribedProgram(_read_named(data, table, options or DEFAULTS))
    description.is_traced, description.labels = is_traced, labels
    return description


def _describe_old(blob: bytes, table: Table | None, options: Options) -> DescribedProgram:
    from dxbc2wgsl.lift.d3d9 import DescribedTokens

    description = DescribedTokens(blob, table, options)
    if options.names or options.constant_layouts:
        from dxbc2wgsl.rewrite.names import apply_given_names

        apply_given_names(description.program, options)
    return description


def _read_named(blob: bytes, table: Table | None, options: Options) -> Program:
    program = read_program(blob)
    if table or options.names or options.constant_layouts or options.names_from:
        from dxbc2wgsl.rewrite.names import add_names

        add_names(program, table, options)
    if program.debug_chunk is not None:
        from dxbc2wgsl.dxbc.debug.names import add_source_names

        add_source_names(program, program.debug_chunk)
    return program


def analyze(
    description: Description, options: Options, varyings: list[Varying] | None = None
) -> EntryPoint:
    """A linked vertex shader is given the `varyings` that its partner takes."""
    entry = description.lift(options)
    entry.interface.varyings = varyings
    try:
        run_passes(entry)
    except UnsupportedError:
        entry.module.release()
        raise
    return entry


def finish_alone(entry: EntryPoint, description: Description) -> Shader:
    """For a shader that shares its bindings with no other."""
    layout = lay_out_resources(entry.module)
    number_bindings([layout])
    return finish(layout, description)


def finish(layout: Layout, description: Description) -> Shader:
    signatures = [lay_out_interface(layout, entry) for entry in layout.module.entry_points]
    limits = check_requirements(layout, signatures)
    resolve_reads(layout)
    wgsl = emit(layout, signatures)
    layout.module.release()
    summary = Summary(layout, signatures[0], limits, description.model)
    return make_shader(wgsl, layout, summary, description)
