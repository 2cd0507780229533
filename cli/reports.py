"""The verdicts of a run, for other programs to read."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from dxbc2wgsl.driver.outputs import json_bytes
from dxbc2wgsl.driver.units import Verdict

from .common import printable
from .results import Finding, Results

REPORT_VERSION = 1


def _path(verdict: Verdict) -> str:
    """A program that comes from several files is reported under its last stage's."""
    return verdict.origins[-1].file.path


def as_json(results: Results) -> bytes:
    counts = results.counts
    shaders = [
        {
            "name": each.verdict.name,
            "path": _path(each.verdict),
            "status": each.status,
            "error": each.verdict.error and _finding(each.verdict.error),
            "warnings": [_finding(warning) for warning in each.verdict.warnings],
        }
        for each in results.cases
    ]
    totals = {status: counts[status] for status in ("passed", "failed", "known")}
    return json_bytes(
        {
            "version": REPORT_VERSION,
            "ok": results.ok,
            "validator": results.validator,
            "summary": {"shaders": len(shaders), **totals, "skippedFiles": results.report.skipped},
            "shaders": shaders,
            "warnings": [_finding(warning) for warning in results.report.warnings],
        }
    )


def _finding(finding: Finding) -> dict[str, object]:
    return {name: getattr(finding, name) for name in ("code", "message", "offset", "disassembly")}


def as_junit(results: Results) -> bytes:
    counts = results.counts
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="dxbc2wgsl",
        tests=str(len(results.cases) or 1),
        failures=str(counts["failed"] if results.cases else 1),
        errors="0",
        skipped=str(counts["known"]),
    )
    if not results.cases:
        case = ElementTree.SubElement(suite, "testcase", classname="dxbc2wgsl", name="inputs")
        ElementTree.SubElement(case, "failure", type="no-shaders", message="No shader was found.")
    for each in results.cases:
        name, file = printable(each.verdict.name), printable(_path(each.verdict))
        case = ElementTree.SubElement(
            suite, "testcase", classname="dxbc2wgsl", name=name, file=file
        )
        if faults := each.new_faults:
            message = printable(faults[0].message.partition("\n")[0])
            failure = ElementTree.SubElement(case, "failure", type=faults[0].code, message=message)
            failure.text = _text(faults)
        elif each.faults:
            message = f"In the baseline: {each.faults[0].code}"
            ElementTree.SubElement(case, "skipped", message=message)
        if warnings := each.harmless:
            ElementTree.SubElement(case, "system-out").text = _text(warnings)
    if results.report.warnings:
        ElementTree.SubElement(suite, "system-out").text = _text(results.report.warnings)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _text(findings: Iterable[Finding]) -> str:
    """Joins the messages, and escapes the characters that XML forbids."""
    return "\n".join(printable(line) for item in findings for line in str(item).split("\n"))


def as_github(results: Results) -> Iterator[str]:
    """Workflow commands, which GitHub Actions shows as annotations."""
    for each in results.cases:
        for fault in each.new_faults:
            yield _annotation("error", each.verdict, fault)
        for warning in each.harmless:
            yield _annotation("warning", each.verdict, warning)
    for warning in results.report.warnings:
        yield f"::warning title={warning.code}::{_escaped(_text([warning]))}"


def _escaped(message: str) -> str:
    return message.replace("%", "%25").replace("\n", "%0A")


def _annotation(level: str, verdict: Verdict, finding: Finding) -> str:
    file = printable(Path(_path(verdict)).as_posix())
    file = file.replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    message = f"{printable(verdict.name)}: {_text([finding])}"
    return f"::{level} file={file},title={finding.code}::{_escaped(message)}"
