"""Unpacks Oodle streams with pyooz, in a process of its own, which runs this file.

pyooz is native code that trusts its input, so a damaged stream can crash it or never end.
"""

import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Final

Stream = tuple[memoryview, int]  # the packed bytes, and their plain size

_BATCH_BYTES: Final = 64 << 20
_SECONDS: Final = 30  # for a batch, which takes a fraction of one
_MOST_CRASHES: Final = 8


def is_installed() -> bool:
    return find_spec("ooz") is not None


def unpack(streams: Sequence[Stream]) -> Iterator[bytes | None]:
    """Gives None for a damaged stream. Raises a ValueError once many have crashed pyooz."""
    at = crashes = 0
    while at < len(streams):
        end, room = at, _BATCH_BYTES
        while end < len(streams) and room > 0:
            end, room = end + 1, room - streams[end][1]
        request = pickle.dumps((sys.path, [(bytes(code), size) for code, size in streams[at:end]]))
        try:
            command = [sys.executable, "-I", __file__]
            done = subprocess.run(command, input=request, capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise ValueError("its Oodle data does not unpack") from None
        answer = memoryview(done.stdout)
        while at < end and answer and len(answer) > (size := answer[0] and streams[at][1]):
            yield bytes(answer[1 : 1 + size]) if answer[0] else None
            answer, at = answer[1 + size :], at + 1
        if at < end:
            if (crashes := crashes + 1) > _MOST_CRASHES:
                raise ValueError("its Oodle data does not unpack")
            yield None
            at += 1


def _serve() -> None:
    """Answers each stream with a byte that says whether its plain bytes follow."""
    sys.path[:], streams = pickle.load(sys.stdin.buffer)
    decompress = import_module("ooz").decompress
    for packed, size in streams:
        try:
            sys.stdout.buffer.write(b"\1" + decompress(packed, size))
        except RuntimeError:
            sys.stdout.buffer.write(b"\0")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
