"""`translate`: reads a blob, and takes it through the steps that its stage needs."""

from typing import Final

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.compiler.steps import analyze, describe, finish_alone
from dxbc2wgsl.diagnostics import UnsupportedError
from dxbc2wgsl.files.embedded import Blob, as_shader
from dxbc2wgsl.ir.description import STAGES
from dxbc2wgsl.options import DEFAULTS, Options
from dxbc2wgsl.reflection.shader import Shader, mapped_by

WRITES_UAV: Final = "uav-in-vertex-shader"  # on this refusal, the shader is moved to compute


def translate(blob: Blob, options: Options | None = None) -> Shader:
    """Translates one DXBC container. Raises a subclass of `Error` if it cannot."""
    kept = blob if isinstance(blob, bytes) else as_shader(blob)  # a caller may change a buffer
    shader = without_collector(_translate, kept, options or DEFAULTS, False)
    return mapped_by(shader, traced, kept, options)


def traced(blob: Blob, options: Options | None) -> Shader:
    return without_collector(_translate, blob, options or DEFAULTS, True)


def _translate(blob: Blob, options: Options, is_traced: bool) -> Shader:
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
