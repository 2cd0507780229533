"""`dxbc2wgsl preview`"""

import os
import shutil
import signal
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from dxbc2wgsl.driver import signals
from dxbc2wgsl.driver.jobs import Job
from dxbc2wgsl.driver.preview.server import Server
from dxbc2wgsl.driver.preview.site import write_site

from .batches import Run, batch_flags, linking_flags
from .common import counted, print_lines, printable, say_lines, skipped_note
from .flags import GroupedHelp
from .results import Results


@click.command(cls=GroupedHelp)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False),
    metavar="FOLDER",
    help="Write the page as a static site, and do not serve it.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to serve on (default: a free one).",
)
@click.option(
    "--open/--no-open",
    "opens",
    default=True,
    help="Open the page in a browser, or only print its address.",
)
@linking_flags
@batch_flags
def preview(
    run: Run, output: str | None, port: int, opens: bool, verbose: bool, cache: bool
) -> None:
    """Show the shaders of a game's files in a browser.

    Builds a bundle, and serves a page for it on 127.0.0.1 until Ctrl-C.
    """
    if output == "":
        raise click.UsageError("-o is empty. Is a variable unset?")
    if not all(os.path.isfile(path) or os.path.isdir(path) for path in run.paths):
        raise click.UsageError("Programs are named after their files, so inputs must be files.")
    run.prepare(None, output)

    def write(place: str, left: dict[str, Job] | None = None) -> None:
        title = ", ".join(os.path.basename(os.path.abspath(each)) for each in run.paths)
        with run.batch(cache) as batch:
            report = write_site(batch, place, title, left)

        def tell(results: Results) -> None:
            totals = f"{counted(report.programs, 'program')} built, {results.failure_counts()}."
            if output and report.programs:
                totals += f" Serve {printable(output)} with any web server."
            totals += skipped_note(report.skipped)
            say_lines([*results.summary(verbose, run.quiet), *[totals] * (not run.quiet)])

        # A page that is served shows the failures itself, so they need not end the command.
        with suppress(*[click.exceptions.Exit] * bool(report.programs and not output)):
            run.finish(report, True, tell)

    if output:
        return write(output)
    # The port is taken first, so that one which is in use does not cost a build.
    with _temporary_folder() as folder, Server(folder, port) as server:
        write(folder, server.on_demand)
        print_lines([f"Serving {server.url} until Ctrl-C."])
        if opens:  # a browser in the terminal would block until it is closed
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()


@contextmanager
def _temporary_folder() -> Iterator[str]:
    """A signal ends the program from its handler, so the folder is removed there too."""
    with tempfile.TemporaryDirectory(prefix="dxbc2wgsl-") as folder:
        handlers = {n: each for n in signals.SIGNALS if callable(each := signal.getsignal(n))}

        def stop(number: Any, frame: Any) -> None:
            shutil.rmtree(folder, ignore_errors=True)
            handlers[number](number, frame)

        for number in handlers:
            signal.signal(number, stop)
        try:
            yield folder
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
