"""`translate`: one blob to one shader. It is not compiled, so that it keeps its signature."""

from dxbc2wgsl.compiler.steps import compile_alone
from dxbc2wgsl.files.embedded import Blob, as_shader
from dxbc2wgsl.options import DEFAULTS, Options
from dxbc2wgsl.reflection.shader import Shader, mapped_by


def translate(blob: Blob, options: Options | None = None) -> Shader:
    """Translates one DXBC container. Raises a subclass of `Error` if it cannot."""
    kept = blob if isinstance(blob, bytes) else as_shader(blob)  # a caller may change a buffer
    shader = compile_alone(kept, options or DEFAULTS, False)
    return mapped_by(shader, traced, kept, options)


def traced(blob: Blob, options: Options | None) -> Shader:
    return compile_alone(blob, options or DEFAULTS, True)
