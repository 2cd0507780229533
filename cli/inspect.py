"""`dxbc2wgsl inspect`"""

from typing import Any

import click

import dxbc2wgsl

from .common import FILE, printable, read_one_shader, say_run_warnings, write_stdout
from .flags import OptionFlags, option_flags, unmatched_keys

# The last two are other names for dce and inline.
_STEPS = """
    rewrite lift unsupported inputs outputs interpolation early-depth gather-offsets lod-clamp
    lod-queries sampler-state comparisons channels 1d-textures derivatives division precision
    opaque-constants dce ranges speculation infer uniformity out-of-ssa inline coalesce layout
    prune schedule
""".split()


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--view",
    type=click.Choice(["summary", "disassembly", "ir", "cfg"]),
    help="What to show: by default the summary. The cfg is in Graphviz's language.",
)
@click.option(
    "--after",
    type=click.Choice(_STEPS),
    metavar="STEP",
    help=f"Show the ir or cfg after one of {', '.join(_STEPS[:-2])}. Alone, it implies --view ir.",
)
@option_flags
def inspect(file: str, view: Any, after: Any, flags: OptionFlags) -> None:
    """Show a shader's summary, disassembly, IR or control flow."""
    view = view or ("ir" if after else "summary")
    if after and view not in ("ir", "cfg"):
        raise click.UsageError("--after goes with --view ir or --view cfg.")
    blob = read_one_shader(file)
    # The other views show the blob as it is, and should not fail for a mistake in a config.
    options = flags.options_for(file) if view in ("ir", "cfg") else dxbc2wgsl.Options()
    say_run_warnings(unmatched_keys([(blob, options)]))
    text = dxbc2wgsl.inspect(blob, view, after or "lift", options)
    write_stdout("".join(f"{printable(line)}\n" for line in text.splitlines()).encode())
