"""A stand-in for the device hangs, or drops work, as a real GPU can."""

import os
import signal
import sys

import numpy as np
import pytest

from dxbc2wgsl import OptionsError, RunError, gpu
from dxbc2wgsl.gpu.device import wgpu_client
from dxbc2wgsl.gpu.device.child import Child, ChildDiedError, ChildTimedOutError, _Process
from tests.support.assembler import assemble
from tests.support.command import storing

WHITE = assemble("ps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0, 1.0, 1.0, 1.0)\nret")
# The real server. Its first process has the fault, and leaves a file to tell the next.
SERVER = """
import os, sys, threading, wgpu.backends.wgpu_native as native
from dxbc2wgsl.gpu.device import wgpu_executor as executor, wgpu_server
if not os.path.exists(sys.argv[2]):
    os.mkdir(sys.argv[2])
    exec(sys.argv[1])
wgpu_server.serve()
"""
FAULTS = {
    "executor.execute = lambda work: threading.Event().wait()": "timed-out",
    "executor.Run.encode = lambda *_: None": "device-lost",
    "native.GPUQueue.read_buffer = lambda _, buffer: bytes(buffer.size)": "device-lost",
}


def dispatch(**arguments):
    return gpu.dispatch(storing(255), {"u0": np.uint32([0])}, **arguments)["u0"][0]


def draw(**arguments):
    targets = {"o0": np.zeros((1, 1, 4), np.uint8)}
    return gpu.draw(None, WHITE, targets=targets, **arguments)["o0"][0, 0, 0]


@pytest.mark.parametrize("call", [dispatch, draw])
@pytest.mark.parametrize("fault", FAULTS, ids=["hangs", "drops work", "drops reads"])
def test_unfinished_work_is_an_error_and_the_next_call_works(call, fault, tmp_path, monkeypatch):
    device = Child(lambda: [sys.executable, "-c", SERVER, fault, str(tmp_path / "started")])
    monkeypatch.setattr(wgpu_client, "WGPU", device)
    with pytest.raises(RunError) as caught:
        call(timeout=0.05 if FAULTS[fault] == "timed-out" else None)
    assert caught.value.code == FAULTS[fault]
    assert call(timeout=float("inf")) == 255
    device.stop()


def test_the_limit_holds_though_the_pipes_outlast_the_kill():
    script = "read _; read _; sleep 600 & printf '@dxbc2wgsl 9\\n%9d' $!; wait"
    device = Child(lambda: ["sh", "-c", script])
    holder = int(device.ask(b"", 60))
    try:
        with pytest.raises(ChildTimedOutError):
            device.ask(b"", 0.05)
    finally:
        os.kill(holder, signal.SIGKILL)


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "5", True])
def test_a_timeout_is_a_positive_number(timeout):
    with pytest.raises(OptionsError, match="timeout must be"):
        dispatch(timeout=timeout)


def test_a_child_that_dies_before_its_first_request_keeps_its_last_words():
    process = _Process([sys.executable, "-c", "raise SystemExit('cannot start')"])
    process.popen.wait()
    with pytest.raises(ChildDiedError, match="cannot start"):
        process.exchange(b"", None)
    process.stop()
