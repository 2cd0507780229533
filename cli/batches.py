"""What `translate`, `check` and `build` share: their flags, the verdict on a run, its reports."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

import dxbc2wgsl
from dxbc2wgsl import InputFile, find_files
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.loose import Loose
from dxbc2wgsl.driver.outputs import write_files
from dxbc2wgsl.driver.selection import Selection
from dxbc2wgsl.driver.shaders import selected_shaders
from dxbc2wgsl.driver.units import Report

from . import flags
from .common import Progress, nothing_found, print_lines, say_verdict, write_stdout
from .flags import Command, OptionFlags
from .results import Results

if TYPE_CHECKING:
    from .baseline import Baseline

_REPORT = click.Path(dir_okay=False, allow_dash=True, readable=False)
_FLAGS = flags.together(
    flags.paths_argument,
    flags.selection_flags,
    click.option("--strict", is_flag=True, help="Fail for warnings too."),
    click.option("--baseline", type=_REPORT, help="Fail only for what this file does not list."),
    click.option("--update-baseline", is_flag=True, help="Add today's failures to the baseline."),
    click.option("--json", type=_REPORT, help="Write a JSON report (- for stdout)."),
    click.option("--junit", type=_REPORT, help="Write JUnit XML (- for stdout)."),
    click.option("--github", is_flag=True, help="Print GitHub Actions annotations."),
    click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="Worker processes (default: one for each core).",
    ),
    flags.quiet_flag,
    flags.option_flags,
)
linking_flags = flags.together(
    click.option(
        "-v", "--verbose", is_flag=True, help="List every program and suggested config line."
    ),
    click.option(
        "--cache/--no-cache",
        default=True,
        help="Reuse the work of earlier runs. This is on by default.",
    ),
)


def batch_flags(command: Command) -> Command:
    """Adds the shared flags to a command, which receives them as `run: Run`."""

    @functools.wraps(command)
    def with_run(**arguments: Any) -> None:
        command(run=Run(arguments), **arguments)

    return _FLAGS(with_run)


def _resolved(place: str) -> str:
    """Follows links to files, which would overwrite each other, but not links to a terminal."""
    is_stream = os.path.exists(place) and not os.path.isfile(place)
    return os.path.normcase(os.path.abspath(place) if is_stream else os.path.realpath(place))


class Run:
    """Takes the shared flags out of a command's arguments."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self.paths: tuple[str, ...] = arguments.pop("paths")
        self.quiet: bool = arguments.pop("quiet")
        self._flags: OptionFlags = arguments.pop("flags")
        self._selection = Selection(arguments.pop("only"), arguments.pop("exclude"))
        self._strict, self._jobs = arguments.pop("strict"), arguments.pop("jobs")
        self._json, self._junit = arguments.pop("json"), arguments.pop("junit")
        self._github, self._updates = arguments.pop("github"), arguments.pop("update_baseline")
        self._baseline_path = arguments.pop("baseline")
        places = self._json, self._junit, self._baseline_path, "-" * self._github
        self.places: list[str] = [each for each in places if each]
        self.reports_to_stdout = "-" in (self._json, self._junit)
        if self._updates and not self._baseline_path:
            raise click.UsageError("--update-baseline needs --baseline FILE.")
        if self._baseline_path == "-":
            raise click.UsageError("--baseline takes a file.")
        if len({*map(_resolved, self.places)}) < len(self.places):
            raise click.UsageError("Each report, and the baseline, needs a place of its own.")

    def prepare(self, validator: Any, output: str | None = None) -> None:
        """Finds the inputs. A wrong config, baseline or report stops the run here."""
        self._validator = validator
        self.files = find_files(self.paths, output, unity_version=flags.unity_version())
        for file in self.files:
            if not self._selection.excludes(file):
                self._flags.nearest(file.path)
        # A folder may hold old outputs, so only what should hold a shader counts as an input.
        self.protection = self._flags.protection(file.path for file in self.files if file.expected)
        for place in self.places:
            if place != "-":
                self.protection.check(place)
        self._baseline: Baseline | None = None
        if self._baseline_path:
            from .baseline import Baseline

            self._baseline = Baseline(self._baseline_path, may_be_absent=self._updates)

    @contextmanager
    def batch(
        self, use_cache: bool = False, says_each: bool = False, files: list[InputFile] | None = None
    ) -> Iterator[Batch]:
        with closing(Progress(not self.quiet)) as progress, ExitStack() as on_exit:

            def update(report: Report) -> None:
                for verdict in report.verdicts[-1:] if says_each else ():
                    say_verdict(verdict, self.quiet)
                progress(report)

            cache = on_exit.enter_context(dxbc2wgsl.Cache()) if use_cache else None
            settings = self._selection, self._validator, None, self._jobs, cache, update
            yield on_exit.enter_context(
                Batch(self.files if files is None else files, self._flags, *settings)
            )

    def finish(self, report: Report, is_linked: bool, tell: Callable[[Results], None]) -> None:
        """Writes the reports and exits. `tell` prints what is for people."""
        baseline, files = self._baseline, {}
        order = {file: number for number, file in enumerate(self.files)}  # pairs finish last
        report.verdicts.sort(key=lambda each: order.get(each.origins[0].file, -1))
        results = Results(report, self._strict, self._validator)
        if baseline:
            if self._updates and report.verdicts:
                files[self._baseline_path] = baseline.update(results, is_linked)
            baseline.excuse(results)
            if is_linked and not baseline.is_linked:
                self._judge_alone(results, baseline)
        if self.places:
            from . import reports

            files |= {self._json: reports.as_json(results)} if self._json else {}
            files |= {self._junit: reports.as_junit(results)} if self._junit else {}
        try:
            write_files({path: data for path, data in files.items() if path != "-"})
        finally:  # the other reports are still printed if a file cannot be written
            if self._github:
                print_lines(reports.as_github(results))
            if report.verdicts:
                tell(results)
            if "-" in files:
                write_stdout(files["-"])
        if not report.verdicts:
            raise nothing_found(self.paths, report.excluded)
        if not results.ok:
            raise click.exceptions.Exit(1)

    def _judge_alone(self, results: Results, baseline: Baseline) -> None:
        """A baseline that `translate` wrote lists single shaders, and knows nothing of programs.

        So the shaders of each failed program are tried alone, and only their failures count.
        """
        failed = [each for each in results.cases if each.status == "failed"]
        files = {origin.file for each in failed for origin in each.verdict.origins}
        again = [file for file in self.files if file in files]
        with self.batch(files=again) as batch:
            report = batch.run(selected_shaders(batch), Loose(batch))
        alone = Results(report, self._strict, self._validator)
        baseline.excuse(alone)
        new = {each.verdict.name: each for each in alone.cases if each.status == "failed"}
        for each in failed:
            each.known = [fault.code for fault in each.faults]
        results.cases = [new.pop(each.verdict.name, each) for each in results.cases]
        results.cases += new.values()
