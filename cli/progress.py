"""One line on a terminal that counts the files done. Anywhere else, nothing."""

import sys
import time

_SECONDS_BETWEEN_UPDATES = 0.1


class Progress:
    def __init__(self, total: int, wanted: bool) -> None:
        self._total = total
        self._shown = wanted and total > 1 and sys.stderr.isatty()
        self._due = 0.0

    def update(self, done: int) -> None:
        if self._shown and time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            _overwrite(f"{done}/{self._total} files")

    def close(self) -> None:
        if self._shown:
            _overwrite("")


def _overwrite(text: str) -> None:
    # Spaces, because an older Windows console would print the code that erases a line.
    print(f"\r{text:24}\r", end="", file=sys.stderr, flush=True)
