"""Where a resource lives, which says who may write it and whether the host binds it."""

from typing import Final


class AddressSpace:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix  # the start of its resources' labels, such as `t` in `t0`


# The host binds these.
UNIFORM: Final = AddressSpace("b")
READ_ONLY: Final = AddressSpace("t")  # textures, and buffers in storage
SAMPLER: Final = AddressSpace("s")
READ_WRITE: Final = AddressSpace("u")
BOUND: Final = {each.prefix: each for each in (UNIFORM, READ_ONLY, SAMPLER, READ_WRITE)}
# These are the shader's own.
WORKGROUP: Final = AddressSpace("g")
PRIVATE: Final = AddressSpace("x")  # one thread's arrays
TABLE: Final = AddressSpace("icb")  # constants that the code holds
