"""Writes RenderDoc's captures with the declarations that read them."""

import sys
from importlib import import_module

import lz4.block

from dxbc2wgsl.engines import renderdoc

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def capture(frame, method=renderdoc.LZ4, version=0x102, block=700, size=None):
    """Blocks are small, so that a shader spans several."""
    packed = b""
    for at in range(0, len(frame) if method else 0, block):
        part = frame[at : at + block]
        if method == renderdoc.ZSTD:
            part = zstd.compress(part)
        else:
            part = lz4.block.compress(part, store_size=False, dict=frame[max(at - 65536, 0) : at])
        packed += len(part).to_bytes(4, "little") + part
    packed, name = packed or frame, b"renderdoc/internal/framecapture\0"
    sizes = {"packed_size": len(packed), "size": size or len(frame), "name_size": len(name)}
    section = renderdoc.SECTION.build(sizes | {"version": 0, "flags": method})
    header = renderdoc.HEADER.build({"version": version, "size": 64}).ljust(64, b"\0")
    return header + section + name + packed
