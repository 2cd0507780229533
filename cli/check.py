"""`dxbc2wgsl check`"""

import dataclasses
import os
from contextlib import closing

import click

from dxbc2wgsl import find_files

from . import reports
from .baseline import Baseline
from .caching import cache_flag, opened_cache
from .common import FILE_OR_FOLDER, print_lines, write_stdout
from .files import write_files
from .flags import OptionFlags, exclude_flag, jobs_flag, option_flags, validator_flag
from .protection import Protection
from .results import Translation, nothing_found
from .verdicts import Verdict

_REPORT = click.Path(dir_okay=False, allow_dash=True, readable=False)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE_OR_FOLDER)
@validator_flag
@click.option("--strict", is_flag=True, help="Warnings fail too.")
@click.option(
    "--baseline",
    "baseline_path",
    type=click.Path(dir_okay=False),
    help="Fail only for what this file does not list.",
)
@click.option("--update-baseline", is_flag=True, help="Accept today's failures into the baseline.")
@click.option("--json", "json_path", type=_REPORT, help="Write a JSON report (- for stdout).")
@click.option("--junit", "junit_path", type=_REPORT, help="Write JUnit XML (- for stdout).")
@click.option("--github", is_flag=True, help="Print GitHub Actions annotations.")
@click.option("-v", "--verbose", is_flag=True, help="List every shader under each cause.")
@exclude_flag
@cache_flag
@jobs_flag
@option_flags
def check(
    paths: tuple[str, ...],
    validator: str | None,
    strict: bool,
    baseline_path: str | None,
    update_baseline: bool,
    json_path: str | None,
    junit_path: str | None,
    github: bool,
    verbose: bool,
    exclude: tuple[str, ...],
    use_cache: bool,
    jobs: int | None,
    flags: OptionFlags,
) -> None:
    """Translate and validate, then sum up by cause."""
    if update_baseline and not baseline_path:
        raise click.UsageError("--update-baseline needs --baseline FILE.")
    places = [json_path, junit_path, baseline_path, "-" if github else None]
    places_used = [_resolved(place) for place in places if place]
    if len(set(places_used)) < len(places_used):
        raise click.UsageError("Each report, and the baseline, needs a place of its own.")
    validator = validator or "wgpu"
    translation = Translation(find_files(paths), flags, validator, jobs, exclude, quiet=False)
    protection = Protection(translation.inputs())
    for place in places:
        if place and place != "-":
            protection.check(place)
    baseline = Baseline(baseline_path, may_be_absent=update_baseline) if baseline_path else None

    with opened_cache(use_cache) as cache, closing(translation.results(cache)) as results:
        verdicts = [each for pair in results for each in Verdict.for_each_name(*pair, strict)]

    files = {}
    if baseline and baseline_path:
        if update_baseline and verdicts:
            files[baseline_path] = baseline.update(verdicts)
        verdicts = [dataclasses.replace(v, known=baseline.codes_for(v)) for v in verdicts]
    report = reports.Report(verdicts, validator, translation.skipped, translation.warnings)
    if json_path:
        files[json_path] = reports.as_json(report)
    if junit_path:
        files[junit_path] = reports.as_junit(report)
    _deliver(report, files, github, verbose)

    if not verdicts:
        raise nothing_found(paths, translation.excluded)
    if not report.ok:
        raise click.exceptions.Exit(1)


def _resolved(place: str) -> str:
    """Two streams may lead to one terminal, but two links must not lead to one file."""
    is_stream = os.path.exists(place) and not os.path.isfile(place)
    return os.path.normcase(os.path.abspath(place) if is_stream else os.path.realpath(place))


def _deliver(report: reports.Report, files: dict[str, bytes], github: bool, verbose: bool) -> None:
    """A place that cannot be written does not cost the others."""
    try:
        write_files({path: data for path, data in files.items() if path != "-"})
    finally:
        if github:
            print_lines(reports.as_github(report))
        if "-" in files:
            click.echo("\n".join(reports.summary(report, verbose)), err=True)
            write_stdout(files["-"])
        else:
            print_lines(reports.summary(report, verbose))
