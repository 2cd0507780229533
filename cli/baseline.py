"""The failures that a team has accepted: for each shader, the codes that it may fail with."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import click

from .outputs import json_bytes
from .verdicts import Verdict

BASELINE_VERSION = 1


class Baseline:
    """Names are relative to the file, so it works in any checkout and from any folder."""

    def __init__(self, path: str, may_be_absent: bool) -> None:
        self._folder = os.path.dirname(os.path.abspath(path))
        self._known = {} if may_be_absent and not os.path.exists(path) else _read(path)
        self._spellings = {os.path.normcase(file): file for file in map(_file_of, self._known)}

    def _key(self, verdict: Verdict, label: str | None) -> str:
        try:
            path = os.path.relpath(verdict.path, self._folder)
        except ValueError:  # on another drive
            path = os.path.abspath(verdict.path)
        path = "-" if verdict.path == "-" else Path(path).as_posix()
        path = self._spellings.get(os.path.normcase(path), path)  # Windows ignores case
        return path if label is None else f"{path}#{label}"

    def codes_for(self, verdict: Verdict) -> list[str]:
        """An entry for a shader's first name also excuses the same bytes under another."""
        own, first = self._key(verdict, verdict.label), self._key(verdict, verdict.first_label)
        return self._known.get(own) or self._known.get(first, [])

    def update(self, verdicts: Sequence[Verdict]) -> bytes:
        """Accepts these failures, keeps those of other files that exist, and returns the text."""
        checked = {_place(verdict.path) for verdict in verdicts}
        for key in list(self._known):
            files = [os.path.join(self._folder, name) for name in (key, _file_of(key))]
            if not any(os.path.isfile(f) and _place(f) not in checked for f in files):
                del self._known[key]
        for verdict in verdicts:
            if verdict.faults:
                key = self._key(verdict, verdict.label)
                codes = {fault.code for fault in verdict.faults}
                self._known[key] = sorted(codes.union(self._known.get(key, ())))
        return json_bytes({"version": BASELINE_VERSION, "known": dict(sorted(self._known.items()))})


def _file_of(key: str) -> str:
    return key.rpartition("#")[0] or key


def _place(path: str) -> str:
    return os.path.normcase(os.path.abspath(path))


def _read(path: str) -> dict[str, list[str]]:
    try:
        document = json.loads(Path(path).read_bytes())
    except FileNotFoundError:
        raise _wrong(path, "does not exist. Add --update-baseline to create it") from None
    except (ValueError, RecursionError) as error:
        raise _wrong(path, f"is not JSON: {error}") from None
    known = document.get("known") if isinstance(document, dict) else None
    if not isinstance(known, dict) or not all(isinstance(codes, list) for codes in known.values()):
        raise _wrong(path, 'is not a baseline, whose "known" gives a list of codes for each shader')
    if document.get("version") != BASELINE_VERSION:
        raise _wrong(path, f"is not of version {BASELINE_VERSION}, which this release reads")
    return known


def _wrong(path: str, problem: str) -> click.BadParameter:
    return click.BadParameter(f"{path} {problem}.", param_hint="--baseline")
