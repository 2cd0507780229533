"""The backend behind `gpu.dispatch` and `gpu.draw`."""

import functools
from typing import Any, Final

from dxbc2wgsl.errors import RunError
from dxbc2wgsl.gpu.device import wgpu_client
from dxbc2wgsl.gpu.device.child import ChildDiedError
from dxbc2wgsl.gpu.device.plan import Capabilities, Plan
from dxbc2wgsl.gpu.run.backend import Backend

_RETRY: Final = "The next call starts a new device"


def _ask(operation: str, argument: object) -> Any:
    try:
        reply = wgpu_client.ask(operation, argument, timeout=None)
    except ChildDiedError as death:
        raise RunError("device-lost", f"the GPU device was lost. {_RETRY}. wgpu {death}") from None
    match reply["status"]:
        case "ok":
            return reply["value"]
        case "unavailable":
            raise RunError("no-adapter", reply["message"])
        case "lost":
            message = f"the GPU device was lost. {_RETRY}.\n{reply['message']}"
            raise RunError("device-lost", message)
    raise RunError("device-error", f"wgpu refused the work:\n{reply['message'].strip()}")


class WgpuBackend(Backend):
    @functools.cached_property
    def capabilities(self) -> Capabilities:
        offered: Capabilities = _ask("capabilities", None)
        return offered

    def execute(self, plan: Plan) -> list[bytes]:
        contents: list[bytes] = _ask("execute", plan)
        return contents


BACKEND: Final = WgpuBackend()
dispatch: Final = BACKEND.dispatch
draw: Final = BACKEND.draw
