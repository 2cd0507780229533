"""The forms in which `check` tells its verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from dxbc2wgsl import Error, ShaderWarning

from .common import block, counted, printable
from .outputs import json_bytes
from .results import skipped_note
from .verdicts import Verdict

REPORT_VERSION = 1

Finding = Error | ShaderWarning
Case = tuple[Verdict, Finding]


@dataclass(frozen=True)
class Report:
    verdicts: Sequence[Verdict]
    validator: str
    skipped: int  # files that hold no shader
    warnings: Sequence[ShaderWarning]  # about the whole run. They fail nothing

    @property
    def counts(self) -> Counter[str]:
        return Counter(verdict.status for verdict in self.verdicts)

    @property
    def ok(self) -> bool:
        return bool(self.verdicts) and not self.counts["failed"]


def summary(report: Report, verbose: bool) -> Iterator[str]:
    """Lines for people: the causes, commonest first, and then the totals."""
    verdicts = report.verdicts
    warnings = ((v, warning) for v in verdicts for warning in _harmless(v))
    yield from _by_cause("Warnings", warnings, None if verbose else 1)
    known = ((v, fault) for v in verdicts for fault in v.faults if fault.code in v.known)
    yield from _by_cause("Known failures", known, None if verbose else 0)
    new = ((v, fault) for v in verdicts for fault in v.new_faults)
    yield from _by_cause("Failures", new, None if verbose else 3)

    yield from (f"warning: {printable(str(warning))}" for warning in report.warnings)
    if mended := sum(bool(v.known) and v.status == "passed" for v in verdicts):
        yield f"{counted(mended, 'shader')} in the baseline passed. Use --update-baseline."
    counts = report.counts
    warned = sum(v.status == "passed" and bool(v.warnings) for v in verdicts)
    totals = f"{counts['passed']} passed" + (f" ({warned} with warnings)" if warned else "")
    totals += f", {counts['failed']} failed"
    totals += f", {counted(counts['known'], 'known failure')}" if counts["known"] else ""
    validators = report.validator.replace("both", "wgpu and dawn")
    checked = f"Checked {counted(len(verdicts), 'shader')} with {validators}"
    yield f"{checked}: {totals}.{skipped_note(report.skipped)}"


def _harmless(verdict: Verdict) -> Sequence[ShaderWarning]:
    return () if verdict.strict else verdict.warnings


def _by_cause(title: str, cases: Iterable[Case], most: int | None) -> Iterator[str]:
    causes: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
    for verdict, finding in cases:
        causes[finding.code].setdefault(verdict.name, finding)
    if causes:
        yield f"{title}:"
    for code, shaders in sorted(causes.items(), key=lambda item: (-len(item[1]), item[0])):
        yield f"  {code}: {counted(len(shaders), 'shader')}"
        for name, finding in list(shaders.items())[:most]:
            yield "    - " + block(f"{printable(name)}: {finding}").replace("\n", "\n    ")
        if most and len(shaders) > most:
            yield f"    - and {len(shaders) - most} more (-v lists them)"
    if causes:
        yield ""


def as_json(report: Report) -> bytes:
    counts = report.counts
    shaders = [
        {
            "name": verdict.name,
            "path": verdict.path,
            "status": verdict.status,
            "error": verdict.error and _finding(verdict.error),
            "warnings": [_finding(warning) for warning in verdict.warnings],
        }
        for verdict in report.verdicts
    ]
    totals = {status: counts[status] for status in ("passed", "failed", "known")}
    return json_bytes(
        {
            "version": REPORT_VERSION,
            "ok": report.ok,
            "validator": report.validator,
            "summary": {"shaders": len(shaders), **totals, "skippedFiles": report.skipped},
            "shaders": shaders,
            "warnings": [_finding(warning) for warning in report.warnings],
        }
    )


def _finding(finding: Finding) -> dict[str, object]:
    return {name: getattr(finding, name) for name in ("code", "message", "offset", "disassembly")}


def as_junit(report: Report) -> bytes:
    counts = report.counts
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="dxbc2wgsl",
        tests=str(len(report.verdicts) or 1),
        failures=str(counts["failed"] if report.verdicts else 1),
        errors="0",
        skipped=str(counts["known"]),
    )
    if not report.verdicts:
        case = ElementTree.SubElement(suite, "testcase", classname="dxbc2wgsl", name="inputs")
        ElementTree.SubElement(case, "failure", type="no-shaders", message="No shader was found.")
    for verdict in report.verdicts:
        name, file = printable(verdict.name), printable(verdict.path)
        case = ElementTree.SubElement(
            suite, "testcase", classname="dxbc2wgsl", name=name, file=file
        )
        if faults := verdict.new_faults:
            message = printable(faults[0].message.partition("\n")[0])
            failure = ElementTree.SubElement(case, "failure", type=faults[0].code, message=message)
            failure.text = _text(faults)
        elif verdict.faults:
            message = f"In the baseline: {verdict.faults[0].code}"
            ElementTree.SubElement(case, "skipped", message=message)
        if warnings := _harmless(verdict):
            ElementTree.SubElement(case, "system-out").text = _text(warnings)
    if report.warnings:
        ElementTree.SubElement(suite, "system-out").text = _text(report.warnings)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _text(findings: Iterable[Finding]) -> str:
    """With no character that XML forbids."""
    return "\n".join(printable(line) for item in findings for line in str(item).split("\n"))


def as_github(report: Report) -> Iterator[str]:
    """Workflow commands, which GitHub Actions shows as annotations."""
    for verdict in report.verdicts:
        for fault in verdict.new_faults:
            yield _annotation("error", verdict, fault)
        for warning in _harmless(verdict):
            yield _annotation("warning", verdict, warning)
    for warning in report.warnings:
        yield f"::warning title={warning.code}::{_escaped(_text([warning]))}"


def _escaped(message: str) -> str:
    return message.replace("%", "%25").replace("\n", "%0A")


def _annotation(level: str, verdict: Verdict, finding: Finding) -> str:
    file = printable(Path(verdict.path).as_posix())
    file = file.replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    message = f"{printable(verdict.name)}: {_text([finding])}"
    return f"::{level} file={file},title={finding.code}::{_escaped(message)}"
