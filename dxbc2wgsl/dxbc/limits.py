"""How large a shader may be. Each limit is well above real use, and keeps hostile input cheap."""

from collections.abc import Callable
from typing import Final

from dxbc2wgsl.diagnostics import UnsupportedError

BLOB_BYTES: Final = 64 << 20
HEADER_BYTES: Final = 64 << 20  # of a C header, which is read whole
PIPE_BYTES: Final = 4 << 30  # a pipe is copied to a temporary file, and may never end
CHUNKS: Final = 256
INSTRUCTIONS: Final = 600_000  # as stored, and again after inlining; more would pass 1 GB
OLD_INSTRUCTIONS: Final = 65_536  # of shader models 1 to 3; Direct3D 9 allows 32,768
NESTING: Final = 8192  # of if, loop and switch; Direct3D allows 64
CALL_DEPTH: Final = 64  # Direct3D allows 32
SWITCH_CASES: Final = 16_000  # in one switch; WGSL promises 1,023, and Tint takes 16,383
INDEX_DEPTH: Final = 8  # of a register in the index of a register

TEMPS: Final = 65_536  # Direct3D allows 4,096, indexable ones included
INDEXABLE_TEMP_ROWS: Final = 16_384
CONSTANT_BUFFER_ROWS: Final = 16_384  # Direct3D allows 4,096
IMMEDIATE_CONSTANT_ROWS: Final = 16_384  # Direct3D allows 4,096
GROUP_SHARED_BYTES: Final = 1 << 20  # Direct3D allows 32,768
SIGNATURE_ELEMENTS: Final = 1024

NAME_BYTES: Final = 1024
REFLECTION_ENTRIES: Final = 65_536  # resources, buffers and variables, with structures expanded
TYPE_DEPTH: Final = 32


# Takes a number of steps from a file's budget, and raises once that is spent.
Work = Callable[[int], None]


def unmetered(steps: int) -> None:
    """A `Work` with no budget, for work that is linear in the size of the user's own file."""


def exceeded(what: str, limit: int, offset: int | None) -> UnsupportedError:
    """The refusal for a shader with more than `limit` of `what`."""
    return UnsupportedError(
        "limit-exceeded",
        f"the limit is {limit:,} {what}, and this file has more; if it is not corrupt, "
        "make the shader smaller",
        offset,
    )
