"""`dxbc2wgsl inspect`"""

from dataclasses import replace
from typing import Any

import click

import dxbc2wgsl
from dxbc2wgsl.compiler.inspection import STEPS
from dxbc2wgsl.driver.units import Origin
from dxbc2wgsl.options.keys import STAGES

from .common import printable, write_stdout
from .flags import GroupedHelp, OptionFlags, option_flags
from .references import REFERENCE, read_program, say_unmatched_keys


@click.command(cls=GroupedHelp)
@click.argument("file", metavar="FILE[#NAME]", type=REFERENCE)
@click.option(
    "--view",
    type=click.Choice(["summary", "disassembly", "ir", "cfg", "html"]),
    help="What to show: by default the summary. The cfg is in Graphviz's language, and "
    "html is a page with the disassembly beside the WGSL.",
)
@click.option(
    "--after",
    type=click.Choice(STEPS),
    metavar="STEP",
    help=f"Show the ir or cfg after one of {', '.join(STEPS)}. Alone, it implies --view ir.",
)
@option_flags
def inspect(file: Origin, view: Any, after: Any, flags: OptionFlags) -> None:
    """Show a shader's summary, disassembly, IR or control flow."""
    view = view or ("ir" if after else "summary")
    if after and view not in ("ir", "cfg"):
        raise click.UsageError("--after goes with --view ir or --view cfg.")
    stages = read_program(file).stages
    if view == "html" and len(stages) > 1:
        names = " or ".join(f"{file}:{STAGES[stage]}" for stage in stages)
        raise click.UsageError(f"A page shows one stage. Name {printable(names)}.")
    # The other views show the blob as it is, and should not fail for a mistake in a config.
    is_translated = view in ("ir", "cfg", "html")
    options = flags.options_for(str(file)) if is_translated else dxbc2wgsl.Options()
    say_unmatched_keys([(shader, options) for shader in stages.values()])
    lines: list[str] = []
    for stage, shader in stages.items():
        if len(stages) > 1:
            heading = f"// {file}:{STAGES[stage]}" if file.name else f"// {stage}"
            lines += ["", heading] if lines else [heading]
        titled = replace(shader, label=file.shown())
        lines += dxbc2wgsl.inspect(titled, view, after or "lift", options).splitlines()
    write_stdout("".join(f"{printable(line)}\n" for line in lines).encode())
