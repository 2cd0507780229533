"""`dxbc2wgsl inspect`"""

from typing import Any

import click

import dxbc2wgsl

from .common import FILE, printable, read_one_shader, write_stdout


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--view",
    type=click.Choice(["summary", "disassembly", "ir", "cfg"]),
    help="What to show: by default the summary. The cfg is in Graphviz's language.",
)
@click.option(
    "--after",
    type=click.Choice(
        [
            "lift",
            "unsupported",
            "prune",
            "ranges",
            "speculation",
            "infer",
            "uniformity",
            "schedule",
            "coalesce",
        ]
    ),
    help="The pass after which to show the ir or cfg. Alone, it implies --view ir.",
)
def inspect(file: str, view: Any, after: Any) -> None:
    """Show a shader's summary, disassembly, IR or control flow."""
    view = view or ("ir" if after else "summary")
    if after and view not in ("ir", "cfg"):
        raise click.UsageError("--after goes with --view ir or --view cfg.")
    blob = read_one_shader(file)
    text = dxbc2wgsl.inspect(blob, view, after or "lift")
    write_stdout("".join(f"{printable(line)}\n" for line in text.splitlines()).encode())
