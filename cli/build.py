"""`dxbc2wgsl build`"""

import os
import sys
import time
from collections import defaultdict
from typing import Any

import click

import dxbc2wgsl
from dxbc2wgsl import BuildReport, Error

from .caching import cache_flag, opened_cache
from .common import FILE_OR_FOLDER, counted, printable, say, say_run_warnings
from .flags import (
    OptionFlags,
    exclude_flag,
    jobs_flag,
    only_flag,
    option_flags,
    quiet_flag,
    validator_flag,
)
from .results import nothing_found, skipped_note

_SHOWN = 10  # names under one cause
_SHOWN_CONFIG_LINES = 40
_SECONDS_BETWEEN_LOG_LINES = 10.0


@click.command()
@click.argument("paths", metavar="INPUT...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False),
    metavar="FOLDER",
    help="Where to write bundle.json and its modules.",
)
@only_flag
@exclude_flag
@click.option("--validate", is_flag=True, help="Make a real pipeline of every program.")
@validator_flag
@click.option("-v", "--verbose", is_flag=True, help="List every program and every config line.")
@cache_flag
@jobs_flag
@quiet_flag
@option_flags
def build(
    paths: tuple[str, ...],
    output: str,
    only: tuple[str, ...],
    exclude: tuple[str, ...],
    validate: bool,
    validator: Any,
    verbose: bool,
    use_cache: bool,
    jobs: int | None,
    quiet: bool,
    flags: OptionFlags,
) -> None:
    """Build a game's files or a folder of blobs into a bundle.

    A bundle is WGSL modules and a manifest of programs, each linked and under the engine's name.
    """
    if not output:
        raise click.UsageError("-o is empty. Is a variable unset?")
    if not all(os.path.isfile(path) or os.path.isdir(path) for path in paths):
        raise click.UsageError("Programs are named after their files, so inputs must be files.")
    files = dxbc2wgsl.find_files(paths, output)
    for file in files:
        flags.config_for(file.path)  # a wrong config stops the run before it writes anything
    with opened_cache(use_cache) as cache:
        report = dxbc2wgsl.build(
            files,
            output,
            flags,
            only=only,
            exclude=exclude,
            validator=validator or ("wgpu" if validate else None),
            workers=jobs,
            progress=None if quiet else _Progress(),
            cache=cache,
        )
    _say_failures(report, verbose)
    if not (report.programs or report.failures):
        raise nothing_found(paths, report.excluded)
    if not quiet:
        _say_warnings(report, verbose)
        _say_counts(report)
    if report.failures:
        raise click.exceptions.Exit(1)


class _Progress:
    """One line that is rewritten on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._pause = 0.1 if self._is_terminal else _SECONDS_BETWEEN_LOG_LINES
        self._due = 0.0 if self._is_terminal else time.monotonic() + self._pause

    def __call__(self, report: BuildReport) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._pause
        file = f"file {min(report.files_read + 1, report.files)} of {report.files}"
        text = f"Building {file}: {report.programs} built, {len(report.failures)} failed"
        say(text, end_line=not self._is_terminal)


def _say_names(names: list[str], verbose: bool) -> None:
    for name in names if verbose else names[:_SHOWN]:
        say(f"    {printable(name)}")
    if not verbose and len(names) > _SHOWN:
        say(f"    and {len(names) - _SHOWN} more, which --verbose lists")


def _say_failures(report: BuildReport, verbose: bool) -> None:
    causes: dict[tuple[str, str], list[tuple[str, Error]]] = defaultdict(list)
    for name, error in report.failures:
        causes[error.code, error.message].append((name, error))
    for (name, error), *others in causes.values():
        say(f"error: {printable(name)}: {error}")
        if others:
            say(f"  Likewise {len(others)} more:")
            _say_names([name for name, _ in others], verbose)


def _say_warnings(report: BuildReport, verbose: bool) -> None:
    for code, (warning, names) in report.warnings.items():
        say(f"warning: [{code}] in {counted(len(names), 'program')}: {warning.message}")
        _say_names(names if verbose or code == "unpaired-shader" else names[:1], verbose)
    say_run_warnings(report.unmatched_keys)
    lines = report.suggested_config.splitlines()
    if lines:
        say("Where these values are right, they settle the warnings in a dxbc2wgsl.toml here:")
        for line in ["", *(lines if verbose else lines[:_SHOWN_CONFIG_LINES])]:
            say(line)
        if not verbose and len(lines) > _SHOWN_CONFIG_LINES:
            say(f"# and {len(lines) - _SHOWN_CONFIG_LINES} more lines, which --verbose gives")
        say("")


def _say_counts(report: BuildReport) -> None:
    counts = [f"{counted(report.programs, 'program')} built", f"{len(report.failures)} failed"]
    counts += [f"{len(report.unpaired)} unpaired"] * bool(report.unpaired)
    counts += [f"{report.excluded} left out"] * bool(report.excluded)
    outcome = "Nothing was written."
    if report.manifest:
        modules = f"{counted(report.modules, 'module')}, {report.written} written"
        outcome = f"{printable(str(report.manifest))}: {modules}, {report.removed} stale removed."
    say(f"{', '.join(counts)}. {outcome}{skipped_note(report.skipped)}")
