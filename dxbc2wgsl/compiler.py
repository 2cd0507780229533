"""`translate`: reads a blob, and takes it through the steps that its stage needs."""

from typing import Final

from dxbc2wgsl import deferred
from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.containers.embedded import EmbeddedShader
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.errors import UnsupportedError
from dxbc2wgsl.options import Options
from dxbc2wgsl.shader import Shader
from dxbc2wgsl.steps import DEFAULTS, STAGES, analyze, finish_alone

Blob = bytes | bytearray | memoryview | EmbeddedShader

WRITES_UAV: Final = "uav-in-vertex-shader"  # on this refusal, the shader is moved to compute


def translate(blob: Blob, options: Options | None = None) -> Shader:
    """Translates one DXBC container. Raises a subclass of `Error` if it cannot."""
    return without_collector(_translate, as_shader(blob), options)


def _translate(source: EmbeddedShader, options: Options | None) -> Shader:
    program = read_named(source, options)
    if program.stage not in STAGES:
        return deferred.translate_stage(program, source, options or DEFAULTS)
    try:
        entry = analyze(program, options)
    except UnsupportedError as error:
        if error.code != WRITES_UAV:
            raise
        deferred.warn_of_plan(program, error.message)
        return deferred.translate_stage(program, source, options or DEFAULTS)
    return finish_alone(entry, program, source)


def as_shader(blob: Blob) -> EmbeddedShader:
    if isinstance(blob, EmbeddedShader):
        return blob
    return EmbeddedShader(blob if isinstance(blob, bytes) else memoryview(blob).tobytes(), "", 0)


def read_named(source: EmbeddedShader, options: Options | None) -> Program:
    """Decodes a blob, with the names that its engine, the options and its debug chunk have."""
    program, options = read_program(source.blob), options or DEFAULTS
    if source.table or options.names or options.constant_layouts or options.names_from:
        deferred.add_names(program, source.table, options)
    if program.debug_chunk is not None:
        deferred.add_source_names(program, program.debug_chunk)
    return program
