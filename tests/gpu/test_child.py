import multiprocessing
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dxbc2wgsl.gpu.device.child import Child, ChildDiedError

SERVER = """
import os, sys, time
from dxbc2wgsl.gpu.device.child import receive, send
while (request := receive(sys.stdin.buffer)) is not None:
    sys.stdout.buffer.write(b"a driver's chatter")
    if request == b"abort":
        print("last words", file=sys.stderr, flush=True)
        os._exit(7)
    if request == b"hang":
        time.sleep(600)
    send(sys.stdout.buffer, b"%d" % os.getpid() if request == b"pid" else request)
"""


@pytest.fixture
def child():
    made = Child(lambda: [sys.executable, "-c", SERVER])
    yield made
    made.stop()


def test_one_process_answers_every_request_whatever_its_bytes(child):
    first = child.ask(b"pid", 60)
    for request in (b"", b"\n@dxbc2wgsl 3\nabc", bytes(range(256)) * 4096):
        assert child.ask(request, 60) == request
    assert child.ask(b"pid", 60) == first


def test_a_process_is_retired_once_it_has_answered_enough(child):
    processes = []
    for _ in range(4):
        child.retire_after(3)
        processes.append(child.ask(b"pid", 60))
    assert processes[0] == processes[2] != processes[3]


def test_a_crash_costs_one_request(child):
    with pytest.raises(ChildDiedError, match="status 7:\nlast words"):
        child.ask(b"abort", 60)
    assert child.ask(b"next", 60) == b"next"


def test_a_hang_costs_one_request(child):
    with pytest.raises(ChildDiedError, match="no answer in 0.2 seconds"):
        child.ask(b"hang", 0.2)
    assert child.ask(b"next", 60) == b"next"


def test_threads_get_their_own_replies(child):
    requests = [b"%d" % n * 1000 for n in range(200)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda request: child.ask(request, 60), requests)) == requests


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform has no fork")
def test_a_forked_process_leaves_its_parents_child_alone(child):
    ours = child.ask(b"pid", 60)
    fork = multiprocessing.get_context("fork")
    forked = fork.Process(target=lambda: sys.exit(child.ask(b"pid", 60) == ours))
    forked.start()
    forked.join()
    assert forked.exitcode == 0
    assert child.ask(b"pid", 60) == ours
