"""Prints messages and progress. Users' text is escaped, so it cannot control the terminal."""

import errno
import os
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

import click

from dxbc2wgsl import Error, ShaderWarning
from dxbc2wgsl.driver.units import Report, Verdict

from .interrupts import ERASE_LINE

FILE_OR_FOLDER = click.Path(exists=True, allow_dash=True, readable=False)
SECONDS_BETWEEN_LOG_LINES = 5.0


def printable(text: str) -> str:
    """Escapes line breaks, terminal codes and undecodable bytes as Python would."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text.replace("##[", "##\\x5b")  # CI runners obey this mark anywhere in a line


def block(text: str) -> str:
    """A message for a terminal. No line after the first can pass for another message."""
    return "\n  | ".join(map(printable, text.split("\n")))


def say(text: str, end_line: bool = True) -> None:
    with suppress(OSError):  # if standard error is broken, only the exit code can report a failure
        erase_progress = ERASE_LINE if sys.stderr.isatty() else ""
        click.echo(erase_progress + block(text), err=True, nl=end_line)


class Progress:
    """One line that is rewritten on a terminal, and a line now and then in a log."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._pause = 0.1 if self._is_terminal else SECONDS_BETWEEN_LOG_LINES
        self._due = time.monotonic() + (0 if self._is_terminal else self._pause)
        self._is_wanted = is_wanted

    def __call__(self, report: Report) -> None:
        if self._is_wanted and time.monotonic() >= self._due:
            self._due = time.monotonic() + self._pause
            file = f"File {min(report.files_read + 1, report.files)} of {report.files}"
            say(
                f"{file}: {len(report.verdicts)} done, {report.failed} failed",
                not self._is_terminal,
            )

    def close(self) -> None:
        say("", end_line=False)


def say_lines(lines: Iterable[str]) -> None:
    """For text that is already safe for a terminal."""
    with suppress(OSError):
        click.echo("".join(f"{line}\n" for line in lines), err=True, nl=False)


def say_verdict(verdict: Verdict, quiet: bool) -> None:
    if not quiet:
        say_warnings(verdict.name, verdict.warnings)
    if verdict.error:
        say(f"error: {printable(verdict.name)}: {verdict.error}")


def say_warnings(name: str, warnings: Iterable[ShaderWarning]) -> None:
    for warning in warnings:
        say(f"warning: {printable(name)}: {warning}")


def say_run_warnings(warnings: Iterable[ShaderWarning]) -> None:
    for warning in warnings:
        say(f"warning: {printable(str(warning))}")


def write_stdout(data: bytes) -> None:
    try:
        rest = memoryview(data)
        while rest:  # an unbuffered stream may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        # Windows calls a pipe that nobody reads an invalid argument.
        number = errno.EPIPE if error.errno == errno.EINVAL else error.errno or errno.EIO
        raise OSError(number, os.strerror(number), "standard output") from None


def print_lines(lines: Iterable[str]) -> None:
    """Uses the terminal's encoding, because these lines are for people to read."""
    text = "".join(f"{line}\n" for line in lines)
    write_stdout(text.encode(sys.stdout.encoding, "backslashreplace"))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def skipped_note(skipped: int) -> str:
    return f" Skipped {counted(skipped, 'file')} with no shader." if skipped else ""


def nothing_found(paths: Sequence[str], excluded: int = 0) -> Error:
    but = ", but for those that --only or --exclude leaves out" if excluded else ""
    return Error("no-shaders", f"No shader was found in {', '.join(map(printable, paths))}{but}.")
