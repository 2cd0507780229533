"""A row of the opcode table. Rows are read for every instruction, but the table is built once."""

from typing import Final

# Opcode.support
EXACT: Final = "exact"
EMULATED: Final = "emulated"
APPROXIMATED: Final = "approximated"
REFUSED: Final = "refused"


class Opcode:
    def __init__(
        self,
        number: int,
        name: str,
        signature: str,
        family: int,
        wgsl: str = "",
        support: str = EXACT,
    ) -> None:
        self.number = number
        self.name = name
        self.destinations, _, self.sources = signature.partition(":")
        self.family = family
        self.wgsl = wgsl
        self.support = support
