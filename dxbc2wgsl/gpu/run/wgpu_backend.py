"""The backend behind `gpu.dispatch` and `gpu.draw`."""

import functools
import re
from typing import Any, Final

from dxbc2wgsl.diagnostics import RunError
from dxbc2wgsl.gpu.device import wgpu_client
from dxbc2wgsl.gpu.device.child import ChildDiedError, ChildTimedOutError
from dxbc2wgsl.gpu.device.work import Capabilities, Pass, Work
from dxbc2wgsl.gpu.run.backend import Backend

_LOOP: Final = r"(?m)^ *(loop \{|for \(|while )"
_LOST: Final = "the GPU device was lost. The next call starts a new device"


def _value(reply: dict[str, Any]) -> Any:
    match reply["status"]:
        case "ok":
            return reply["value"]
        case "unavailable":
            raise RunError("no-adapter", reply["message"])
        case "lost":
            raise RunError("device-lost", f"{_LOST}.\n{reply['message']}")
    raise RunError("device-error", f"wgpu refused the work:\n{reply['message'].strip()}")


def _open_device() -> Capabilities:
    offered: Capabilities = _value(wgpu_client.ask("open", None, wgpu_client.START_SECONDS))
    return offered


def _code_of(work: Pass) -> list[str]:
    stages = [work.pipeline.get(name) for name in ("compute", "vertex", "fragment")]
    return [stage["code"] for stage in stages if stage]


def _execute_in_time(work: Work) -> list[bytes]:
    try:
        contents: list[bytes] = _value(wgpu_client.ask("execute", work, work.timeout))
    except ChildTimedOutError:
        cause = "The shader has no loop, so it is only slow. To wait for it"
        if any(re.search(_LOOP, code) for each in work.passes for code in _code_of(each)):
            cause = "One of its loops may never end. If it is only slow"
        raise RunError(
            "timed-out",
            f"the work did not finish in {work.timeout:g} seconds, which include the driver's time "
            f"to compile it. {cause}, raise `timeout` or --timeout",
        ) from None
    return contents


class WgpuBackend(Backend):
    @functools.cached_property
    def capabilities(self) -> Capabilities:
        try:
            return _open_device()
        except ChildDiedError as death:
            raise RunError("no-adapter", f"no GPU device could be opened: wgpu {death}") from None

    def execute(self, work: Work) -> list[bytes]:
        try:
            _open_device()  # so that starting a new process is not counted against the work's time
            return _execute_in_time(work)
        except ChildDiedError as death:
            raise RunError("device-lost", f"{_LOST}. wgpu {death}") from None

    def abandon_device(self) -> None:
        wgpu_client.WGPU.retire_after(0)


BACKEND: Final = WgpuBackend()
dispatch: Final = BACKEND.dispatch
draw: Final = BACKEND.draw
