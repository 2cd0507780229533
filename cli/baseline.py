"""The failures that a team has accepted: for each program, the codes that it may fail with."""

import json
import os
from pathlib import Path
from typing import Any

import click

from dxbc2wgsl.driver.outputs import json_bytes
from dxbc2wgsl.driver.units import Origin

from .results import Results

BASELINE_VERSION = 1


class Baseline:
    """Names are relative to the file, so it works in any checkout and from any folder."""

    def __init__(self, path: str, may_be_absent: bool) -> None:
        self._folder = os.path.dirname(os.path.abspath(path))
        document = {} if may_be_absent and not os.path.exists(path) else _read(path)
        self._known: dict[str, list[str]] = document.get("known", {})
        self.is_linked = bool(document.get("linked"))  # otherwise it lists single shaders
        self._spellings = {
            os.path.normcase(file): file for key in self._known for file in _prefixes(key)
        }

    def _key(self, origin: Origin, name: str) -> str:
        path = origin.file.path
        try:
            path = path if path == "-" else Path(os.path.relpath(path, self._folder)).as_posix()
        except ValueError:  # on another drive
            path = Path(os.path.abspath(path)).as_posix()
        path = self._spellings.get(os.path.normcase(path), path)  # Windows ignores case
        return f"{path}#{name}" if name else path

    def excuse(self, results: Results) -> None:
        """A code is excused only if every file of the program lists it, as programs share files."""
        for case in results.cases:
            listed = []
            for origin in case.verdict.origins:
                keys = (self._key(origin, name) for name in (origin.name, *case.verdict.aliases))
                listed.append({code for key in keys for code in self._known.get(key, ())})
            case.known = set.intersection(*listed)

    def update(self, results: Results, is_linked: bool) -> bytes:
        """Accepts these failures, keeps the entries of all that was not run, and gives the text."""
        found: dict[str, set[str]] = {}
        for case in results.cases:
            for origin in case.verdict.origins:
                codes = found.setdefault(self._key(origin, origin.name), set())
                codes.update(fault.code for fault in case.faults)
        files = {origin.file for case in results.cases for origin in case.verdict.origins}
        whole = {self._key(Origin(file, ""), "") for file in files - results.report.partly_taken}
        kept = {
            key: codes
            for key, codes in self._known.items()
            if key not in found and any(self._is_unseen(each, whole) for each in _prefixes(key))
        }
        self.is_linked = is_linked and (self.is_linked or not kept)
        self._known = kept | {key: sorted(codes) for key, codes in found.items() if codes}
        known = dict(sorted(self._known.items()))
        return json_bytes({"version": BASELINE_VERSION, "linked": self.is_linked, "known": known})

    def _is_unseen(self, path: str, seen: set[str]) -> bool:
        return path not in seen and os.path.isfile(os.path.join(self._folder, path))


def _prefixes(key: str) -> list[str]:
    """The starts of `FILE#NAME` that could be FILE, since either part may hold a `#`."""
    return [key, *(key[:at] for at, char in enumerate(key) if char == "#")]


def _read(path: str) -> dict[str, Any]:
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
    return dict(document)


def _wrong(path: str, problem: str) -> click.BadParameter:
    return click.BadParameter(f"{path} {problem}.", param_hint="--baseline")
