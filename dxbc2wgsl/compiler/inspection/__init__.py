"""Views of a shader for people to read. Their form may change between releases."""

from typing import Final, Literal

from dxbc2wgsl.compiler.inspection.page import side_by_side
from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.compiler.translation import translate
from dxbc2wgsl.files.embedded import Blob, as_shader
from dxbc2wgsl.ir.printer import format_entry_point, format_graph
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.resolution import resolve_reads
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.options import Options
from dxbc2wgsl.options import checks as check
from dxbc2wgsl.passes.pipeline import PASSES, run_passes

STEPS: Final = ["rewrite", "lift", *PASSES, "layout"]


def inspect(
    blob: Blob,
    view: Literal["summary", "disassembly", "ir", "cfg", "html"] = "summary",
    after: str = "lift",
    options: Options | None = None,
) -> str:
    """Describes one DXBC container. `after` is the last step to run for "ir" and "cfg".

    After "rewrite" there is no IR yet, so the rewritten program is disassembled.

    The summary and the disassembly work for every stage, and for shaders that do not translate.
    """
    check.one_of("view", view, ("summary", "disassembly", "ir", "cfg", "html"))
    check.one_of("after", after, STEPS)
    options = options or Options()
    source = as_shader(blob)
    description = describe(source, options)
    if view == "html":
        return side_by_side(description, translate(source, options), source.label or source.name)
    if view == "summary":
        return description.summary()
    if view == "disassembly" or after == "rewrite":
        return description.disassembly(options if after == "rewrite" else None)
    entry = description.lift(options)
    run_passes(entry, min(STEPS.index(after) - 1, len(PASSES)))
    if after == "layout":
        layout = lay_out_resources(entry.module)
        lay_out_interface(layout, entry)
        resolve_reads(layout)
    return format_entry_point(entry) if view == "ir" else format_graph(entry)
