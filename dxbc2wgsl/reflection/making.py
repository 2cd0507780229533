"""Makes the `Shader` that a caller gets. This file is compiled, and the public class is not."""

from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.layout.variables import Layout, Summary
from dxbc2wgsl.reflection.shader import Shader
from dxbc2wgsl.wgsl.comments import header
from dxbc2wgsl.wgsl.module import Emitted


def make_shader(wgsl: Emitted, layout: Layout, summary: Summary, source: Description) -> Shader:
    head = header(source.labels[0], source.labels[1]) if source.labels else ""
    source_map = None
    if source.is_traced:
        from dxbc2wgsl.reflection.source_map import locate_lines

        source_map = locate_lines(wgsl.origins, head.count("\n") + 1, source.quote)
    name, warnings = summary.signature.name, tuple(layout.diagnostics.warnings)
    return Shader(head + wgsl.text, layout.stage, name, warnings, summary, source_map)
