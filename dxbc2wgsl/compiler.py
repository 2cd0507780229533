"""The steps from a blob to WGSL, in order."""

import gc
from collections.abc import Callable
from typing import Final, TypeVar

from dxbc2wgsl import deferred
from dxbc2wgsl.containers.embedded import EmbeddedShader
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.disassembler import diagnostics_for
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.errors import UnsupportedError
from dxbc2wgsl.ir.interface import Varying
from dxbc2wgsl.ir.module import EntryPoint, Module
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.requirements import check_requirements
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.layout.variables import Layout, Summary
from dxbc2wgsl.lift.lifter import lift
from dxbc2wgsl.options import Options
from dxbc2wgsl.passes.pipeline import run_passes
from dxbc2wgsl.rewrite import rewrite
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.webgpu.pipelines import Stage
from dxbc2wgsl.wgsl.comments import header
from dxbc2wgsl.wgsl.module import emit

Blob = bytes | bytearray | memoryview | EmbeddedShader

_Result = TypeVar("_Result")
_DEFAULTS: Final = Options()
_STAGES: Final[dict[int, Stage]] = {
    dxbc.PIXEL: "fragment",
    dxbc.VERTEX: "vertex",
    dxbc.COMPUTE: "compute",
}
WRITES_UAV: Final = "uav-in-vertex-shader"  # on this refusal, the shader is moved to compute


def translate(blob: Blob, options: Options | None = None) -> Shader:
    """Translates one DXBC container. Raises a subclass of `Error` if it cannot."""
    return without_collector(_translate, as_shader(blob), options)


def _translate(source: EmbeddedShader, options: Options | None) -> Shader:
    program = read_named(source, options)
    if program.stage not in _STAGES:
        return deferred.translate_stage(program, source, options or _DEFAULTS)
    try:
        entry = analyze(program, options)
    except UnsupportedError as error:
        if error.code != WRITES_UAV:
            raise
        deferred.warn_of_plan(program, error.message)
        return deferred.translate_stage(program, source, options or _DEFAULTS)
    layout = lay_out_resources(entry.module)
    number_bindings([layout])
    return finish(layout, program, source)


def without_collector(work: Callable[..., _Result], *arguments: object) -> _Result:
    """Python's cycle collector would spend a fifth of the time walking IR that is still in use.

    Of several threads, only the one that stopped the collector starts it again.
    """
    was_running = gc.isenabled()
    if was_running:
        gc.disable()
    try:
        return work(*arguments)
    finally:
        if was_running:
            gc.enable()


def as_shader(blob: Blob) -> EmbeddedShader:
    if isinstance(blob, EmbeddedShader):
        return blob
    return EmbeddedShader(blob if isinstance(blob, bytes) else memoryview(blob).tobytes(), "", 0)


def read_named(source: EmbeddedShader, options: Options | None) -> Program:
    """Decodes a blob, with the names that its engine, the options and its debug chunk have."""
    program, options = read_program(source.blob), options or _DEFAULTS
    if source.table or options.names or options.constant_layouts or options.names_from:
        deferred.add_names(program, source.table, options)
    if program.debug_chunk is not None:
        deferred.add_source_names(program, program.debug_chunk)
    return program


def to_ir(program: Program, options: Options | None) -> EntryPoint:
    """Rewrites and lifts a program into a module of its own."""
    if program.stage not in _STAGES:
        return deferred.lift_stage(program, options or _DEFAULTS)
    module = Module(options or _DEFAULTS, diagnostics_for(program))
    return lift(
        rewrite(program, module.options, module.diagnostics), module, _STAGES[program.stage]
    )


def analyze(
    program: Program, options: Options | None, varyings: list[Varying] | None = None
) -> EntryPoint:
    """A linked vertex shader is given the `varyings` that its partner takes."""
    entry = to_ir(program, options)
    entry.interface.varyings = varyings
    run_passes(entry)
    return entry


def finish(layout: Layout, program: Program, source: EmbeddedShader) -> Shader:
    signatures = [lay_out_interface(layout, entry) for entry in layout.module.entry_points]
    limits = check_requirements(layout, signatures)
    wgsl = emit(layout, signatures)
    layout.module.release()
    summary = Summary(
        layout, signatures[0], limits, f"{program.major}.{program.minor}", program.thread_group
    )
    warnings = tuple(layout.diagnostics.warnings)
    name = signatures[0].name
    text, first_line = wgsl.text, wgsl.first_line
    if source.programs or source.symbols:
        comments = header(list(source.programs), list(source.symbols)) + "\n\n"
        text, first_line = comments + text, first_line + comments.count("\n")
    return Shader(
        text, layout.stage, name, warnings, summary, source.blob, first_line, wgsl.origins
    )
