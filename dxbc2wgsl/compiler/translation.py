"""`translate`: reads a blob, and takes it through the steps that its stage needs."""

from typing import Final

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.compiler.steps import analyze, describe, finish_alone
from dxbc2wgsl.diagnostics import UnsupportedError
from dxbc2wgsl.files.embedded import Blob
from dxbc2wgsl.ir.description import STAGES
from dxbc2wgsl.options import DEFAULTS, Options
from dxbc2wgsl.reflection.shader import Shader

WRITES_UAV: Final = "uav-in-vertex-shader"  # on this refusal, the shader is moved to compute


def translate(blob: Blob, options: Options | None = None) -> Shader:
    """Translates one DXBC container. Raises a subclass of `Error` if it cannot."""
    return without_collector(_translate, blob, options or DEFAULTS)


def _translate(blob: Blob, options: Options) -> Shader:
    description = describe(blob, options)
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
