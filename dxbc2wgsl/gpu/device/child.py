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
from concurrent.futures import Future
from typing import IO, Final

# A message is a line of this mark and a length, then that many bytes. Drivers print on the same
# stream, so other lines are skipped.
_MARK: Final = b"@dxbc2wgsl "
_LOG_TAIL: Final = 600
_SECONDS_TO_DIE: Final = 2.0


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


class ChildTimedOutError(ChildDiedError):
    """The child was killed for giving no answer."""


class _Process:
    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self.log = tempfile.TemporaryFile()  # noqa: SIM115
            self.popen = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self.log)
        except OSError as error:
            raise ChildDiedError(f"could not be run: {error}") from None
        self.requests = 0
        self._talker: threading.Thread | None = None

    def exchange(self, request: bytes, timeout: float | None) -> bytes:
        if self.requests:  # a new process may already have said why it could not start
            self.log.seek(0)
            self.log.truncate()
        self.requests += 1
        # A thread does the reading, since a process that is stuck in a driver may outlast a kill
        # and keep its pipes open.
        reply: Future[bytes | None] = Future()
        self._talker = threading.Thread(target=self._talk, args=(request, reply), daemon=True)
        self._talker.start()
        try:
            message = reply.result(timeout)
        except TimeoutError:
            raise ChildTimedOutError(f"gave no answer in {timeout:g} seconds") from None
        if message is not None:
            return message
        self.log.seek(0)
        last_words = self.log.read().decode(errors="replace").strip()[-_LOG_TAIL:]
        status = self.popen.returncode
        raise ChildDiedError(f"ended with status {status}" + (last_words and f":\n{last_words}"))

    def _talk(self, request: bytes, reply: Future[bytes | None]) -> None:
        assert self.popen.stdin and self.popen.stdout
        try:
            with contextlib.suppress(OSError):  # a closed pipe shows below, as no reply
                send(self.popen.stdin, request)
            message = receive(self.popen.stdout)
            if message is None:
                self.popen.wait()
            reply.set_result(message)
        except Exception as error:
            reply.set_exception(error)

    def stop(self) -> None:
        self.popen.kill()
        self.log.close()
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self.popen.wait(_SECONDS_TO_DIE)
            if self._talker and self._talker.is_alive():
                self._talker.join(_SECONDS_TO_DIE)
            if not (self._talker and self._talker.is_alive()):  # or closing would wait for it
                with self.popen:
                    pass  # leaving the block closes the pipes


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
