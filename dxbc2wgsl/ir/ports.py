"""What enters and leaves a shader: first as registers, then as WGSL variables."""

from typing import Final

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.dxbc.program import RegisterDeclaration
from dxbc2wgsl.ir.nodes import Lane
from dxbc2wgsl.ir.system_values import SystemValue

# Interpolation modes, as declarations number them.
UNINTERPOLATED: Final = 0
FLAT: Final = 1
PERSPECTIVE: Final = 2
PERSPECTIVE_CENTROID: Final = 3
LINEAR: Final = 4
LINEAR_CENTROID: Final = 5
PERSPECTIVE_SAMPLE: Final = 6
# As in @interpolate. Both stages must spell a mode alike.
INTERPOLATIONS: Final = [
    "",
    "flat",
    "",
    "perspective, centroid",
    "linear",
    "linear, centroid",
    "perspective, sample",
    "linear, sample",
]

NO_LOCATION: Final = -1


class InputRow:
    """A v# register under one interpolation mode, without the builtins that are packed into it."""

    def __init__(
        self, register: int, mode: int, zero: Lane, declaration: RegisterDeclaration
    ) -> None:
        self.register = register
        self.mode = mode
        self.mask = 0  # the components whose lanes are external
        self.lanes = [zero, zero, zero, zero]
        self.declaration = declaration

    def used_mask(self) -> int:
        """Known once the passes have run."""
        used = 0
        for component in range(4):
            if self.mask >> component & 1 and self.lanes[component].wanted:
                used |= 1 << component
        return used


class BuiltinInput:
    def __init__(
        self, row: SystemValue, lanes: list[Lane], origin: RegisterDeclaration | None
    ) -> None:
        self.row = row
        self.lanes = lanes
        self.origin = origin


class Port:
    """A parameter or a result of the entry point."""

    def __init__(self, name: str, type: int, width: int) -> None:
        self.name = name  # any text, until the layout makes it an identifier
        self.type = type
        self.width = width
        self.builtin = ""
        self.location = NO_LOCATION
        self.mode = UNINTERPOLATED
        self.blend_source = -1
        self.elements: list[SignatureElement] = []  # what the signature calls its contents
        # A result that is not simply one source of `return`: text around each of several.
        self.pieces: list[str] | None = None


class Varying:
    """A variable on which a linked pair has agreed."""

    def __init__(self, port: Port, slots: list[int], test: int) -> None:
        self.port = port
        self.slots = slots  # the output component, 4 * register + component, in each of its own
        self.test = test  # the system value for which the pixel shader discards by it, or 0
        self.lanes: list[Lane | None] = []  # of the pixel shader, where it reads them


class Ports:
    def __init__(self) -> None:
        self.rows: list[InputRow] = []
        self.builtins: list[BuiltinInput] = []
        self.results: list[Port] = []  # these take `Function.outputs` in order
        self.varyings: list[Varying] | None = None  # None unless linked
        self.is_per_sample = False
        self.is_routed = False  # it tests a render-target or viewport index
        self.reads_first_layer = False  # an index that the linked vertex shader never writes


def element_at(
    signature: list[SignatureElement], register: int, mask: int
) -> SignatureElement | None:
    for element in signature:
        if element.register == register and element.mask & mask:
            return element
    return None


def slots_of(register: int, mask: int) -> list[int]:
    if mask == 15:
        first = 4 * register
        return [first, first + 1, first + 2, first + 3]
    return [4 * register + component for component in range(4) if mask >> component & 1]
