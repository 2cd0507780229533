"""Whether each program passes, given --strict and the baseline; and the summary for people."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from dxbc2wgsl import Error, ShaderWarning
from dxbc2wgsl.driver.units import Report, Verdict

from .common import block, counted, printable

Finding = Error | ShaderWarning

_SHOWN_FAILURES = 10  # under one code
_SHOWN_CONFIG_LINES = 40


class Case:
    def __init__(self, verdict: Verdict, strict: bool) -> None:
        self.verdict = verdict
        self.faults: list[Finding] = [verdict.error] if verdict.error else []  # even known ones
        self.harmless = verdict.warnings
        self.known: Collection[str] = ()  # the codes that the baseline excuses
        if strict and not verdict.error:
            from dxbc2wgsl.diagnostics.codes import ADVISORY

            self.faults += [each for each in verdict.warnings if each.code not in ADVISORY]
            self.harmless = [each for each in verdict.warnings if each.code in ADVISORY]

    @property
    def new_faults(self) -> list[Finding]:
        return [fault for fault in self.faults if fault.code not in self.known]

    @property
    def status(self) -> str:
        return "failed" if self.new_faults else "known" if self.faults else "passed"


class Results:
    def __init__(self, report: Report, strict: bool, validator: str | None) -> None:
        self.report, self.validator = report, validator
        self.cases = [Case(verdict, strict) for verdict in report.verdicts]
        self.noun = "program" if any(each.stages > 1 for each in report.verdicts) else "shader"

    @property
    def counts(self) -> Counter[str]:
        return Counter(each.status for each in self.cases)

    @property
    def ok(self) -> bool:
        return bool(self.cases) and not self.counts["failed"]

    def failure_counts(self) -> str:
        failed, known = self.counts["failed"], self.counts["known"]
        return f"{failed} failed" + (f", {counted(known, 'known failure')}" if known else "")

    def summary(self, verbose: bool, quiet: bool) -> Iterator[str]:
        """The causes, commonest first. The command adds its own totals."""
        cases = self.cases
        if not quiet:
            warnings = ((each, warning) for each in cases for warning in each.harmless)
            yield from self._by_cause("Warnings", warnings, None if verbose else 1)
            yield from (f"warning: {printable(str(each))}" for each in self.report.warnings)
            yield from _suggestion(self.report.suggested_config.splitlines(), verbose)
            known = ((each, f) for each in cases for f in each.faults if f.code in each.known)
            yield from self._by_cause("Known failures", known, None if verbose else 0)
        new = ((each, fault) for each in cases for fault in each.new_faults)
        yield from self._by_cause("Failures", new, None if verbose else _SHOWN_FAILURES)
        mended = sum(bool(each.known) and each.status == "passed" for each in cases)
        if mended and not quiet:
            yield f"{counted(mended, self.noun)} in the baseline passed. Use --update-baseline."

    def _by_cause(
        self, title: str, found: Iterable[tuple[Case, Finding]], most: int | None
    ) -> Iterator[str]:
        causes: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
        for case, finding in found:
            causes[finding.code].setdefault(case.verdict.name, finding)
        yield from [f"{title}:"] if causes else ()
        for code, named in sorted(causes.items(), key=lambda item: (-len(item[1]), item[0])):
            yield f"  {code}: {counted(len(named), self.noun)}"
            for name, finding in list(named.items())[:most]:
                yield "    - " + block(f"{printable(name)}: {finding}").replace("\n", "\n    ")
            if most and len(named) > most:
                yield f"    - and {len(named) - most} more (-v lists them)"
        yield from [""] if causes else ()


def _suggestion(lines: list[str], verbose: bool) -> Iterator[str]:
    if lines:
        yield "Where these values are right, they settle the warnings in a dxbc2wgsl.toml:\n"
        yield from lines if verbose else lines[:_SHOWN_CONFIG_LINES]
        if not verbose and len(lines) > _SHOWN_CONFIG_LINES:
            yield f"# and {len(lines) - _SHOWN_CONFIG_LINES} more lines, which --verbose gives"
        yield ""
