"""A process that answers requests one at a time, and is started again after it dies.

A GPU stack can abort, segfault or hang. Behind a Child, that costs one request.
"""

import atexit
import contextlib
import os
import subprocess
import tempfile
import threading
from collections.abc import Callable
from typing import IO, Final

# A message is a line of this mark and a length, then that many bytes. Drivers print on the same
# stream, so other lines are skipped.
_MARK: Final = b"@dxbc2wgsl "
_LOG_TAIL: Final = 600


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(b"\n%s%d\n" % (_MARK, len(message)))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """None once the other side has gone."""
    for line in stream:
        if line.startswith(_MARK):
            length = int(line.removeprefix(_MARK))
            message = stream.read(length)
            return message if len(message) == length else None
    return None


class ChildDiedError(Exception):
    """The text completes a sentence that starts with the child's name."""


class _Process:
    def __init__(self, command: list[str]) -> None:
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        self.popen = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self.log)
        self.timed_out = False
        self.requests = 0

    def exchange(self, request: bytes, timeout: float | None) -> bytes:
        assert self.popen.stdin and self.popen.stdout
        self.requests += 1
        self.log.seek(0)
        self.log.truncate()
        alarm = threading.Timer(timeout or 0, self._time_out)
        if timeout is not None:
            alarm.start()
        try:
            with contextlib.suppress(OSError):  # a closed pipe shows below, as no reply
                send(self.popen.stdin, request)
            reply = receive(self.popen.stdout)
            status = self.popen.wait() if reply is None else None
        finally:
            alarm.cancel()
        if reply is not None:
            return reply
        if self.timed_out:
            raise ChildDiedError(f"gave no answer in {timeout:g} seconds")
        self.log.seek(0)
        last_words = self.log.read().decode(errors="replace").strip()[-_LOG_TAIL:]
        raise ChildDiedError(f"ended with status {status}" + (last_words and f":\n{last_words}"))

    def _time_out(self) -> None:
        self.timed_out = True
        self.popen.kill()

    def stop(self) -> None:
        self.popen.kill()
        with self.log, contextlib.suppress(OSError), self.popen:
            pass  # leaving the block closes the pipes and collects the status


class Child:
    """Safe from many threads. A forked copy of this object starts a process of its own."""

    def __init__(self, command: Callable[[], list[str]]) -> None:
        self._command = command
        self._forget()
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._process: _Process | None = None

    def ask(self, request: bytes, timeout: float | None) -> bytes:
        with self._lock:
            if self._process and self._process.popen.poll() is not None:
                self.stop()
            if self._process is None:
                self._process = _Process(self._command())
            try:
                return self._process.exchange(request, timeout)
            except BaseException:  # after Ctrl-C too, or the next request would get this reply
                self.stop()
                raise

    def retire_after(self, requests: int) -> None:
        """Ends the process if it has answered this many. The next request starts another."""
        with self._lock:
            if self._process and self._process.requests >= requests:
                self.stop()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()
