"""The terminal: what is read from it and written to it. Users' text never acts on it."""

import itertools
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO

import click

import dxbc2wgsl

if TYPE_CHECKING:
    from click._termui_impl import ProgressBar

FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, readable=False)
FILE_OR_FOLDER = click.Path(exists=True, allow_dash=True, readable=False)


def printable(text: str) -> str:
    """Escapes line breaks, terminal codes and undecodable bytes as Python would."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text.replace("##[", "##\\x5b")  # CI runners obey this mark anywhere in a line


def block(text: str) -> str:
    """A message for a terminal. No line after the first can pass for another message."""
    return "\n  | ".join(map(printable, text.split("\n")))


def say(text: str) -> None:
    with suppress(OSError):  # with nowhere left to complain, the exit code still tells
        erase_progress = "\r\x1b[K" if sys.stderr.isatty() else ""
        click.echo(erase_progress + block(text), err=True)


def progress_bar(files: int, wanted: bool) -> "ProgressBar[int]":
    hidden = not (wanted and files > 1 and sys.stderr.isatty())
    return click.progressbar(length=files, hidden=hidden, show_pos=True, file=sys.stderr)


def say_warnings(name: str, warnings: Iterable[dxbc2wgsl.ShaderWarning]) -> None:
    for warning in warnings:
        say(f"warning: {printable(name)}: {warning}")


def say_run_warnings(warnings: Iterable[dxbc2wgsl.ShaderWarning]) -> None:
    for warning in warnings:
        say(f"warning: {printable(str(warning))}")


def write_stdout(data: bytes) -> None:
    try:
        rest = memoryview(data)
        while rest:  # an unbuffered stream may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        raise OSError(error.errno, error.strerror, "standard output") from None


def print_lines(lines: Iterable[str]) -> None:
    """For people to read, so in the terminal's encoding."""
    text = "".join(f"{line}\n" for line in lines)
    write_stdout(text.encode(sys.stdout.encoding, "backslashreplace"))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def open_source(path: str) -> BinaryIO | str:
    """What `dxbc2wgsl.extract` takes."""
    return sys.stdin.buffer if path == "-" else path


def read_one_shader(path: str, quiet: bool = False) -> bytes:
    first, *others = itertools.islice(dxbc2wgsl.extract(open_source(path)), 2)
    if others:
        raise click.UsageError(
            f"{path} holds several shaders, and this command takes one. "
            "`dxbc2wgsl extract FILE -o FOLDER` writes each to a file."
        )
    if not quiet:
        say_warnings(path, first.warnings)
    return first.blob
