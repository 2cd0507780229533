"""Proof that a device carried out a whole plan.

A driver may drop work, as when it resets a GPU that another process has hung, and report nothing.
The targets then read back as they were uploaded. So a last pass inverts some random bytes, which
are read after every result. They are random so that stale memory cannot pass for them.
"""

import os
from typing import Final

from dxbc2wgsl.gpu.device.plan import BUFFER_STORAGE, Pass, Plan
from dxbc2wgsl.webgpu.pipelines import VISIBILITY

_CODE: Final = """
@group(0) @binding(0) var<storage, read_write> mark: vec4u;
@compute @workgroup_size(1) fn main() { mark = ~mark; }
"""
_ENTRY: Final = {"binding": 0, "visibility": VISIBILITY["compute"], "buffer": {"type": "storage"}}


def add_mark(plan: Plan) -> bytes:
    """Returns what the last of the plan's reads must hold."""
    mark = os.urandom(16)
    buffer = plan.add_buffer("completion mark", BUFFER_STORAGE, mark)
    pipeline = {"groups": [{"entries": [_ENTRY]}], "compute": {"code": _CODE, "entryPoint": "main"}}
    plan.passes.append(Pass(pipeline, [[{"binding": 0, "buffer": buffer}]], (1, 1, 1)))
    plan.reads.append(("buffer", buffer))
    return bytes(byte ^ 0xFF for byte in mark)
