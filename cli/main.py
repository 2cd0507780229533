"""The command group, and the one place where a failure becomes a message and an exit code."""

import importlib
import os
import sys
from typing import Any

import click

import dxbc2wgsl

from . import interrupts
from .common import printable, say

COMMANDS = ("preview", "build", "list", "translate", "check", "link", "inspect", "extract", "run")
FAILED, WRONG_USAGE = 1, 2


class Commands(click.Group):
    """Imports only the command that is asked for, because a build runs one process per shader."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            raise click.NoSuchCommand(cmd_name, possibilities=COMMANDS, ctx=ctx)
        command: click.Command = getattr(
            importlib.import_module(f".{cmd_name}", __package__), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(printable(error.format_message()), error.ctx) from None
        except dxbc2wgsl.Error as error:
            say(f"error: {error}")
            ctx.exit(WRONG_USAGE if error.code == "bad-config" else FAILED)
        except BrokenPipeError:  # the reader has stopped early, as `head` does
            ctx.exit(FAILED)
        except OSError as error:
            place = "" if error.filename is None else f"{error.filename}: "
            say(f"error: {place}{error.strerror or error}")
            ctx.exit(FAILED)
        except MemoryError:
            say("error: [out-of-memory]: There is not enough memory for this input.")
            ctx.exit(FAILED)
        except KeyboardInterrupt:  # only if a program calls this without our signal handlers
            say(interrupts.MESSAGE)
            ctx.exit(interrupts.INTERRUPTED)


def _print_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        build = "compiled with mypyc" if dxbc2wgsl.COMPILED else "pure Python"
        click.echo(f"dxbc2wgsl {dxbc2wgsl.__version__} ({build})")
        ctx.exit()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version, and whether this build is compiled.",
)
def commands() -> None:
    """Translate compiled Direct3D shaders (shader models 1 to 5.1) into WGSL.

    Start with `dxbc2wgsl preview GAME` to see a game's shaders, `dxbc2wgsl build GAME -o shaders`
    to draw with them, or `dxbc2wgsl translate FILE` to read one.

    Exits 0 on success, 1 when a shader or a file fails, and 2 for wrong usage.
    """


def _prepare_streams() -> None:
    """Python makes a closed stream None. Give it one that is empty, or that fails like any file."""
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115


def _with_long_output(arguments: list[str]) -> list[str]:
    """click tries `-o` as a long option first, and spends 2 ms on suggestions for that miss."""
    at = arguments.index("-o") if "-o" in arguments else 0
    is_flag = at and not arguments[at - 1].startswith("-") and "--" not in arguments
    return [*arguments[:at], "--output", *arguments[at + 1 :]] if is_flag else arguments


def main() -> None:
    interrupts.stop_on_signals()
    _prepare_streams()
    arguments = _with_long_output(sys.argv[1:])
    if sys.platform == "win32":
        from . import windows

        arguments = windows.expanded(arguments)
        windows.allow_escape_sequences()
    try:
        commands(arguments, prog_name="dxbc2wgsl")
    except OSError as error:  # from --help or --version
        say(f"error: standard output: {error.strerror}")
        sys.exit(FAILED)
    finally:
        # Python flushes again as it exits, and would complain of output that a closed pipe refused.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
