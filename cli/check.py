"""`dxbc2wgsl check`"""

import click

from dxbc2wgsl.driver.api import check_programs

from .batches import Run, batch_flags, linking_flags
from .common import counted, print_lines, say_lines, skipped_note
from .flags import GroupedHelp, validator_flag
from .results import Results


@click.command(cls=GroupedHelp)
@validator_flag
@linking_flags
@batch_flags
def check(run: Run, validator: str | None, verbose: bool, cache: bool) -> None:
    """Validate the programs that `build` would ship."""
    validator = validator or "wgpu"
    run.prepare(validator)
    with run.batch(cache) as batch:
        report = check_programs(batch)

    def tell(results: Results) -> None:
        warned = sum(each.status == "passed" and bool(each.harmless) for each in results.cases)
        passed = f"{results.counts['passed']} passed" + f" ({warned} with warnings)" * bool(warned)
        checked = f"Checked {counted(len(results.cases), results.noun)}"
        checked += f" with {validator.replace('both', 'wgpu and dawn')}"
        totals = f"{checked}: {passed}, {results.failure_counts()}.{skipped_note(report.skipped)}"
        lines = [*results.summary(verbose, run.quiet), *[totals] * (not run.quiet)]
        (say_lines if run.reports_to_stdout else print_lines)(lines)

    run.finish(report, True, tell)
