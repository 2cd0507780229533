"""A decoded shader. The decoder guarantees that each instruction has the operands its row lists."""

from typing import Final

from dxbc2wgsl.datatypes import Member, SignatureElement
from dxbc2wgsl.dxbc.opcode_row import Opcode
from dxbc2wgsl.errors import ShaderWarning

PIXEL: Final = 0
VERTEX: Final = 1
GEOMETRY: Final = 2
HULL: Final = 3
DOMAIN: Final = 4
COMPUTE: Final = 5

# A set of stages has a bit for each.
PS: Final = 1 << PIXEL
GS: Final = 1 << GEOMETRY
HS: Final = 1 << HULL
DS: Final = 1 << DOMAIN
CS: Final = 1 << COMPUTE
ALL: Final = 63

# Operand.kind, numbered as in the token stream.
TEMP: Final = 0
INPUT: Final = 1
OUTPUT: Final = 2
INDEXABLE_TEMP: Final = 3
IMMEDIATE32: Final = 4
IMMEDIATE64: Final = 5
SAMPLER: Final = 6
RESOURCE: Final = 7
CONSTANT_BUFFER: Final = 8
IMMEDIATE_CONSTANT_BUFFER: Final = 9
LABEL: Final = 10
PRIMITIVE_ID: Final = 11
OUTPUT_DEPTH: Final = 12
NULL: Final = 13
RASTERIZER: Final = 14
OUTPUT_COVERAGE: Final = 15
STREAM: Final = 16
FUNCTION_BODY: Final = 17
INTERFACE: Final = 19
OUTPUT_CONTROL_POINT_ID: Final = 22
FORK_INSTANCE_ID: Final = 23
JOIN_INSTANCE_ID: Final = 24
INPUT_CONTROL_POINT: Final = 25
OUTPUT_CONTROL_POINT: Final = 26
PATCH_CONSTANT: Final = 27
DOMAIN_POINT: Final = 28
THIS: Final = 29
UAV: Final = 30
GROUP_SHARED: Final = 31
THREAD_ID: Final = 32
GROUP_ID: Final = 33
THREAD_ID_IN_GROUP: Final = 34
INPUT_COVERAGE: Final = 35
THREAD_INDEX_IN_GROUP: Final = 36
GEOMETRY_INSTANCE_ID: Final = 37
OUTPUT_DEPTH_GREATER_EQUAL: Final = 38
OUTPUT_DEPTH_LESS_EQUAL: Final = 39
CYCLE_COUNTER: Final = 40
OUTPUT_STENCIL_REF: Final = 41
INNER_COVERAGE: Final = 42

# The letter of each kind of register that a host binds.
BOUND_LETTERS: Final = {CONSTANT_BUFFER: "b", RESOURCE: "t", SAMPLER: "s", UAV: "u"}

# Bits of Operand.modifier.
NEGATE: Final = 1
ABSOLUTE: Final = 2

# Bits of Instruction.token.
SATURATE: Final = 1 << 13
TEST_NONZERO: Final = 1 << 18
PRECISE: Final = 15 << 19
SYNC_THREADS: Final = 1 << 11
SYNC_GROUPSHARED: Final = 1 << 12
SYNC_UAVS: Final = 3 << 13

MULTISAMPLED_ARRAY: Final = 9  # as the dimension in the token of a declaration


class Operand:
    """Shared between instructions and between shaders, so never changed once made."""

    def __init__(
        self,
        token: int,
        kind: int,
        mask: int,
        swizzle: list[int],
        indices: list[int],
        relative: "list[Operand | None] | None",
        values: list[int],
        extension: int,
    ) -> None:
        self.token = token
        self.kind = kind
        self.mask = mask  # as a destination; 1 for a one-component operand, 0 for none
        # As a source, always four entries: one selected component is repeated, and an operand with
        # a mask reads 0, 1, 2, 3. For an immediate they index `values`.
        self.swizzle = swizzle
        self.indices = indices  # the immediate part of each index, unsigned
        self.relative = relative  # None if no index has a register part, else one entry an index
        self.values = values  # an immediate's 32-bit words: 1 or 4, and for doubles 2 or 4
        self.extension = extension  # the extended token, or 0
        self.modifier = extension >> 6 & 3
        self.pool_key = -1  # the decoder's own: all of the above in one number, where they fit


class Instruction:
    """Its empty lists are shared, so none of its lists is ever changed."""

    def __init__(
        self,
        opcode: Opcode,
        token: int,
        operands: list[Operand],
        words: list[int],
        extensions: list[int],
        offset: int,
    ) -> None:
        self.opcode = opcode
        self.token = token
        self.operands = operands
        self.words = words  # those that are no operand: a declaration's numbers, custom data
        self.extensions = extensions  # extended opcode tokens
        self.offset = offset  # in bytes, from the start of the blob

    def texel_offset(self) -> tuple[int, int, int]:
        for token in self.extensions:
            if token & 63 == 1:
                return _signed4(token >> 9), _signed4(token >> 13), _signed4(token >> 17)
        return 0, 0, 0


def _signed4(bits: int) -> int:
    return (bits & 7) - (bits & 8)


class BufferDefinition:
    """A constant buffer's variables, or a structured buffer's one element."""

    def __init__(self, name: str, kind: int, size: int, variables: list[Member]) -> None:
        self.name = name
        self.kind = kind  # D3D_CBUFFER_TYPE
        self.size = size
        self.variables = variables


class ResourceDefinition:
    def __init__(
        self, name: str, kind: int, register: int, count: int, space: int, channels: int
    ) -> None:
        self.name = name
        self.kind = kind  # D3D_SHADER_INPUT_TYPE
        self.register = register
        self.count = count
        self.space = space
        self.channels = channels  # of a texel, in the HLSL type
        self.letter = "bttsututuuuu"[kind] if kind < 12 else "?"  # its class of register


class Program:
    def __init__(self, stage: int, major: int, minor: int) -> None:
        self.stage = stage
        self.major = major
        self.minor = minor
        self.instructions: list[Instruction] = []  # declarations too, in the order stored
        self.inputs: list[SignatureElement] = []
        self.outputs: list[SignatureElement] = []
        self.patch_constants: list[SignatureElement] = []
        # From the reflection chunk: empty when there is none.
        self.resources: list[ResourceDefinition] = []
        self.buffers: list[BufferDefinition] = []
        # From the interface chunk: each function table's class, where it is named.
        self.table_classes: dict[int, str] = {}
        self.warnings: list[ShaderWarning] = []

    def has_ranges(self) -> bool:
        """Shader model 5.1 binds resources in ranges, each in a space."""
        return self.major == 5 and self.minor == 1
