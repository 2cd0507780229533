"""`dxbc2wgsl inspect`"""

from typing import Any

import click

import dxbc2wgsl

from .common import printable, say_run_warnings, write_stdout
from .flags import OptionFlags, option_flags, unmatched_keys
from .references import REFERENCE, STAGE_LETTERS, Reference

# The last two are other names for dce and inline.
_STEPS = """
    rewrite lift unsupported inputs outputs interpolation early-depth gather-offsets lod-clamp
    lod-queries sampler-state comparisons channels 1d-textures derivatives idioms division
    precision opaque-constants dce elements blends unpack ranges speculation infer uniformity
    counters out-of-ssa inline coalesce layout prune schedule
""".split()


@click.command()
@click.argument("file", metavar="FILE[#NAME]", type=REFERENCE)
@click.option(
    "--view",
    type=click.Choice(["summary", "disassembly", "ir", "cfg", "html"]),
    help="What to show: by default the summary. The cfg is in Graphviz's language, and "
    "html is a page with the disassembly beside the WGSL.",
)
@click.option(
    "--after",
    type=click.Choice(_STEPS),
    metavar="STEP",
    help=f"Show the ir or cfg after one of {', '.join(_STEPS[:-2])}. Alone, it implies --view ir.",
)
@option_flags
def inspect(file: Reference, view: Any, after: Any, flags: OptionFlags) -> None:
    """Show a shader's summary, disassembly, IR or control flow, or a page with its WGSL."""
    view = view or ("ir" if after else "summary")
    if after and view not in ("ir", "cfg"):
        raise click.UsageError("--after goes with --view ir or --view cfg.")
    stages = file.program().stages
    if view == "html" and len(stages) > 1:
        names = " or ".join(f"{file}:{STAGE_LETTERS[stage]}" for stage in stages)
        raise click.UsageError(f"A page shows one stage. Name {printable(names)}.")
    # The other views show the blob as it is, and should not fail for a mistake in a config.
    is_translated = view in ("ir", "cfg", "html")
    options = flags.options_for(str(file)) if is_translated else dxbc2wgsl.Options()
    say_run_warnings(unmatched_keys([(shader, options) for shader in stages.values()]))
    lines: list[str] = []
    for stage, shader in stages.items():
        if len(stages) > 1:
            heading = f"// {file}:{STAGE_LETTERS[stage]}" if file.name else f"// {stage}"
            lines += ["", heading] if lines else [heading]
        lines += dxbc2wgsl.inspect(shader, view, after or "lift", options).splitlines()
    write_stdout("".join(f"{printable(line)}\n" for line in lines).encode())
