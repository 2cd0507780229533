"""The caller's side of the process in which wgpu runs. wgpu aborts on a lost device."""

import pickle
import sys
from typing import Any, Final

from dxbc2wgsl.gpu.device.child import Child

# The child finds its modules where this process does.
_START: Final = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from dxbc2wgsl.gpu.device.wgpu_server import serve; serve()"
)

# The time limit for requests that run none of the caller's shaders, such as opening a device.
START_SECONDS = 120.0

WGPU: Final = Child(lambda: [sys.executable, "-c", _START, *map(str, sys.path)])


def ask(operation: str, argument: object, timeout: float | None) -> dict[str, Any]:
    """The reply has a "status", and a "value" if that is "ok" or else a "message"."""
    reply: dict[str, Any] = pickle.loads(WGPU.ask(pickle.dumps((operation, argument)), timeout))
    if reply["status"] == "lost":
        WGPU.stop()
    return reply
