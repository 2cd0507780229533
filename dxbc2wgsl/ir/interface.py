"""What enters and leaves an entry point.

The lifter describes both in Direct3D's registers, with `load_input` and `store_output`. The passes
in passes/io/ lower those to the builtins, rows and ports of a WebGPU stage.
"""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import SignatureElement
from dxbc2wgsl.ir.lanes import NO_LANES, ZERO, Lane, Lanes, Swizzle, repeat, spell_swizzle, width_of
from dxbc2wgsl.ir.nodes import COMPONENTS, Arena, Detail, Value
from dxbc2wgsl.ir.system_values import (
    CLIP_DISTANCE,
    NONE,
    PRIMITIVE_ID,
    TARGET_INDEX,
    VIEWPORT_INDEX,
    SystemValue,
)

# Outputs are numbered o0 to o31, then these three.
DEPTH_REGISTER: Final = 32
COVERAGE_REGISTER: Final = 33
STENCIL_REGISTER: Final = 34
OUTPUT_REGISTERS: Final = 35

# Interpolation modes, as declarations number them.
UNINTERPOLATED: Final = 0
FLAT: Final = 1
PERSPECTIVE: Final = 2
PERSPECTIVE_CENTROID: Final = 3
LINEAR: Final = 4
LINEAR_CENTROID: Final = 5
PERSPECTIVE_SAMPLE: Final = 6

# When earlier stages run in compute, these reach the pixel shader by their system value, whatever
# register the last stage wrote them to.
HANDED_BY_NAME: Final = (TARGET_INDEX, VIEWPORT_INDEX, PRIMITIVE_ID)
UNWRITTEN: Final = 4 * OUTPUT_REGISTERS  # the number of an imaginary output component that reads 0
NO_LOCATION: Final = -1
# The name of a WGSL constant that holds the coverage mask for one sample. If a draw has four
# samples, a `sample_mask` parameter of the same name shadows it.
ASSUMED_COVERAGE: Final = "d3d_coverage"


@mypyc_attr(acyclic=True)
class StageRegister(Detail):
    """An input or output register, or the components of one that were declared together."""

    def __init__(self, letter: str, register: i64, mask: i64, origin: i64) -> None:
        super().__init__(None)
        self.letter = letter  # v or o
        self.register = register
        self.mask = mask
        self.origin = origin
        self.mode: i64 = UNINTERPOLATED
        # It has one of these: a system value, or an element that passes between stages.
        self.system_value: SystemValue | None = None
        self.element: SignatureElement | None = None

    def describe(self) -> str:
        return self.system_value.semantic if self.system_value else f"{self.letter}{self.register}"


class Interpolation(Detail):
    def __init__(self, register: int, swizzle: Swizzle) -> None:
        super().__init__(None)
        self.register = register
        self.swizzle = swizzle

    def describe(self) -> str:
        return f"v{self.register}{spell_swizzle(self.swizzle)}"


@mypyc_attr(acyclic=True)
class InputRow:
    """A v# register under one interpolation mode, without the builtins that are packed into it."""

    def __init__(self, declared: StageRegister, mode: int) -> None:
        self.declared = declared  # the first of the register's declared parts
        self.register = declared.register
        self.mode = mode
        self.mask: i64 = 0  # the components whose lanes are external
        self.lanes: Lanes = repeat(ZERO, 4)


@mypyc_attr(acyclic=True)
class BuiltinInput:
    def __init__(self, row: SystemValue, lanes: Lanes, declared: StageRegister | None) -> None:
        self.row = row
        self.lanes = lanes
        self.declared = declared  # None if only a pass asked for it


@mypyc_attr(acyclic=True)
class Output:
    """One source of every lowered `return`."""

    def __init__(self, components: list[int], type: i64) -> None:
        self.components = components  # each is 4 * register + component
        self.type = type  # I32 and U32 keep bits as they are


# Ports and interfaces share these, so replace one rather than change it.
_NO_ELEMENTS: Final[list[SignatureElement]] = []
_NO_OUTPUTS: Final[list[Output]] = []


@mypyc_attr(acyclic=True)
class Port:
    """A parameter or a result of the entry point."""

    def __init__(self, name: str, type: i64, width: i64) -> None:
        self.name = name  # any text, until the layout makes it an identifier
        self.type = type
        self.width = width
        self.builtin = ""
        self.location = NO_LOCATION
        self.mode: i64 = UNINTERPOLATED
        self.blend_source = -1
        self.elements = _NO_ELEMENTS  # what the signature calls its contents
        self.outputs = _NO_OUTPUTS  # what a result is made of
        # If not 0, the system value that the port carries for a linked pixel shader to test and
        # discard by, such as a clip distance.
        self.test = 0
        # For the position: the layer and viewport indices, as system values, that move a vertex out
        # of view when they are not the ones being drawn.
        self.routes: tuple[int, ...] = ()


class Varying:
    """A variable that passes from a vertex shader to the pixel shader that it is linked with."""

    def __init__(self, port: Port, components: list[int], lanes: list[Lane]) -> None:
        self.port = port
        self.components = components  # the vertex shader's output components that fill it
        self.lanes = lanes  # the pixel shader's input lanes that read it, if any do

    def new_port(self) -> Port:
        """Each of the two stages names and fills a port of its own."""
        shared = self.port
        port = Port(shared.name, shared.type, shared.width)
        port.location, port.mode = shared.location, shared.mode
        port.elements, port.test = shared.elements, shared.test
        return port


@mypyc_attr(acyclic=True)
class Interface:
    def __init__(self) -> None:
        self.input_signature = _NO_ELEMENTS
        self.output_signature = _NO_ELEMENTS
        self.loads: list[Value] = []  # each `load_input`
        self.stores: list[StageRegister] = []  # a `store_output` of each precedes every `return`
        # The first system value that it uses and WebGPU lacks, with its origin.
        self.lacking: tuple[SystemValue, int] | None = None
        self.blend_sources: tuple[Port, ...] = ()  # two targets that a draw may blend into one
        self.assumes_coverage = False  # it reads ASSUMED_COVERAGE
        self.is_per_sample = False
        # For a vertex shader that runs in compute: its attributes, which the plan's pass fetches.
        self.fetched: dict[SignatureElement, Lanes] | None = None
        self.varyings: list[Varying] | None = None  # None unless linked
        # These are filled in when the inputs and outputs are lowered.
        self.rows: list[InputRow] = []
        self.builtins: list[BuiltinInput] = []
        self.results: list[Port] = []
        self.outputs = _NO_OUTPUTS  # those of the results, in order

    def note_use(self, row: SystemValue, origin: int) -> None:
        if row.support == "refused" and self.lacking is None:
            self.lacking = row, origin

    def builtin_lanes(self, system_value: int) -> Lanes:
        for builtin in self.builtins:
            if builtin.row.number == system_value:
                return builtin.lanes
        return NO_LANES


def used_mask(ir: Arena, lanes: Lanes) -> i64:
    """A mask of the input's lanes that are read. It is only valid after type inference."""
    used: i64 = 0
    for at in range(width_of(lanes)):
        if ir.wanted(ir.lane(lanes, at)):
            used |= 1 << at
    return used


def element_at(
    signature: list[SignatureElement], register: int, mask: int
) -> SignatureElement | None:
    for element in signature:
        if element.register == register and element.mask & mask:
            return element
    return None


def components_of(register: int, mask: int) -> list[int]:
    return [4 * register + component for component in COMPONENTS[mask]]


def components_with(signature: list[SignatureElement], system_value: int) -> list[int]:
    components: list[int] = []
    for element in signature:
        if element.system_value == system_value:
            components += components_of(element.register, element.mask)
    return components


def is_varying(element: SignatureElement) -> bool:
    """Whether it passes between stages as data, and so has a location."""
    number = element.system_value
    return number == NONE or CLIP_DISTANCE <= number <= VIEWPORT_INDEX


def is_handed(element: SignatureElement) -> bool:
    """Whether a pixel shader gets it as an ordinary varying when earlier stages run in compute."""
    return is_varying(element) or element.system_value == PRIMITIVE_ID


def as_plain(element: SignatureElement) -> SignatureElement:
    name, type = element.name, element.type
    return SignatureElement(name, element.index, NONE, type, element.register, element.mask)


def registers_of(signature: list[SignatureElement]) -> list[int]:
    """The numbered registers that the elements lie in, in order."""
    mask: i64 = 0
    for each in signature:
        if each.register < DEPTH_REGISTER:
            mask |= 1 << each.register
    registers: list[int] = []
    register = 0
    while mask >> register:
        if mask >> register & 1:
            registers.append(register)
        register += 1
    return registers


def record_size(signature: list[SignatureElement]) -> int:
    """The number of registers in a vertex as it passes between stages that run in compute."""
    return max(registers_of(signature), default=0) + 1
