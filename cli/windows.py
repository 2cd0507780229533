"""Does two things that Windows leaves to the program: wildcards, and escape sequences."""

import glob
import os
import sys
from collections.abc import Sequence

_TAKE_PATTERNS = ("--only", "--exclude")
_STANDARD_ERROR, _ESCAPE_SEQUENCES = -12, 4  # STD_ERROR_HANDLE, ENABLE_VIRTUAL_TERMINAL_PROCESSING


def expanded(arguments: Sequence[str]) -> list[str]:
    """Expands wildcards and `~`. click's way would also expand --only, and `[1]` in a name."""
    result: list[str] = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if before in _TAKE_PATTERNS or argument.startswith("-") or os.path.lexists(argument):
            result.append(argument)
        else:
            path = os.path.expanduser(argument)
            is_pattern = "*" in path or "?" in path
            found = glob.glob(path.replace("[", "[[]"), recursive=True) if is_pattern else []
            result += sorted(found) or [path]
    return result


def allow_escape_sequences() -> None:
    """The old console prints them as text until it is asked. Progress is drawn with them."""
    if sys.platform == "win32" and sys.stderr.isatty():
        from ctypes import byref, windll, wintypes

        mode, console = wintypes.DWORD(), windll.kernel32.GetStdHandle(_STANDARD_ERROR)
        if windll.kernel32.GetConsoleMode(console, byref(mode)):
            windll.kernel32.SetConsoleMode(console, mode.value | _ESCAPE_SEQUENCES)
