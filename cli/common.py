"""The terminal: what is read from it and written to it. Users' text never acts on it."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import click

import dxbc2wgsl

FILE_OR_FOLDER = click.Path(exists=True, allow_dash=True, readable=False)


def printable(text: str) -> str:
    """Escapes line breaks, terminal codes and undecodable bytes as Python would."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text.replace("##[", "##\\x5b")  # CI runners obey this mark anywhere in a line


def block(text: str) -> str:
    """A message for a terminal. No line after the first can pass for another message."""
    return "\n  | ".join(map(printable, text.split("\n")))


def say(text: str, end_line: bool = True) -> None:
    with suppress(OSError):  # with nowhere left to complain, the exit code still tells
        erase_progress = "\r\x1b[K" if sys.stderr.isatty() else ""
        click.echo(erase_progress + block(text), err=True, nl=end_line)


@contextmanager
def progress_bar(files: int, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function of how many are done. Even a hidden bar would add to the start-up time."""
    if wanted and files > 1 and sys.stderr.isatty():
        with click.progressbar(length=files, show_pos=True, file=sys.stderr) as bar:
            yield lambda done: bar.update(done - bar.pos)
    else:
        yield lambda _: None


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
        # Windows calls a pipe that nobody reads an invalid argument.
        number = errno.EPIPE if error.errno == errno.EINVAL else error.errno or errno.EIO
        raise OSError(number, os.strerror(number), "standard output") from None


def print_lines(lines: Iterable[str]) -> None:
    """For people to read, so in the terminal's encoding."""
    text = "".join(f"{line}\n" for line in lines)
    write_stdout(text.encode(sys.stdout.encoding, "backslashreplace"))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
