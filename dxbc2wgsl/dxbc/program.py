"""A decoded shader: its code, its typed declarations, and what its other chunks say."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from dxbc2wgsl.datatypes import Member, SignatureElement
from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.dxbc.container.chunks import Chunk
from dxbc2wgsl.dxbc.instructions import STAGE_NAMES, Instruction
from dxbc2wgsl.dxbc.operands import NO_WORDS

# BufferDefinition.kind, which is a D3D_CBUFFER_TYPE.
CONSTANTS: Final = 0
TEXTURE_BUFFER: Final = 1
INTERFACE_POINTERS: Final = 2
STRUCTURE: Final = 3

# Most programs share these, so replace one rather than change it.
_NO_THREADS: Final = [0, 0, 0]
_NO_NAMES: Final[dict[int, str]] = {}
_NO_ARRAY_NAMES: Final[dict[tuple[int, int], str]] = {}


@mypyc_attr(acyclic=True)
class RegisterDeclaration:
    """An input, an output, or a run of those that may be indexed dynamically."""

    def __init__(self, kind: int, register: int, mask: int, offset: int) -> None:
        self.kind = kind
        self.register = register  # 0 for one that has no number, such as vThreadID
        self.mask = mask
        self.offset = offset
        self.count = 1
        self.interpolation = 0  # D3D10_SB_INTERPOLATION_MODE
        self.system_value = 0  # D3D_NAME


@mypyc_attr(acyclic=True)
class ResourceDeclaration:
    """Anything that operands name by number: a bound resource, or an array of the shader's own."""

    def __init__(self, kind: int, number: int, offset: int) -> None:
        self.kind = kind
        self.number = number  # the register or, in shader model 5.1, the range
        self.offset = offset
        self.first = self.last = number  # registers
        self.space = 0
        self.is_coherent = False
        self.is_rasterizer_ordered = False
        self.is_comparison = False  # of a sampler
        # These are for a texture or a typed buffer. Nothing else has a dimension.
        self.dimension = ""
        self.reading = ""  # unorm, snorm, sint, uint, float, mixed or double
        self.doubles = 0  # in a texel
        # These are for the other kinds of memory.
        self.is_raw = False
        self.stride = 1  # words in an element
        self.length = 0  # elements; 0 if the host decides
        self.contents = NO_WORDS  # of the immediate constant buffer


class FunctionTable:
    def __init__(self, number: int, bodies: list[int], offset: int) -> None:
        self.number = number
        self.bodies = bodies
        self.offset = offset


class InterfaceDeclaration:
    def __init__(self, first: int, count: int, tables: list[int], offset: int) -> None:
        self.first = first  # slot
        self.count = count
        self.tables = tables  # one for each class that it may hold
        self.offset = offset


@mypyc_attr(acyclic=True)
class BufferDefinition:
    """A constant buffer's variables, or a structured buffer's one element."""

    def __init__(self, name: str, kind: int, size: int, variables: list[Member]) -> None:
        self.name = name
        self.kind = kind
        self.size = size
        self.variables = variables
        self.is_given = False  # by an engine's table or the user, and not by the reflection chunk
        self.is_whole = False  # the engine binds exactly `size` bytes


@mypyc_attr(acyclic=True)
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


@mypyc_attr(acyclic=True)
class Program:
    def __init__(self, stage: int, major: int, minor: int) -> None:
        self.stage = stage
        self.major = major
        self.minor = minor
        self.stage_name = STAGE_NAMES[stage]
        self.instructions: list[Instruction] = []  # for listings: declarations too, as stored
        self.code: list[Instruction] = []
        # From the declarations.
        self.input_registers: list[RegisterDeclaration] = []
        self.output_registers: list[RegisterDeclaration] = []
        self.index_ranges = vec[RegisterDeclaration]()
        self.declarations: list[ResourceDeclaration] = []
        self.function_tables = vec[FunctionTable]()
        self.interfaces = vec[InterfaceDeclaration]()
        self.temps = 0
        self.thread_group = _NO_THREADS
        self.allows_refactoring = False
        self.tests_depth_early = False
        # From the rewrites, for each interface whose class instances the host chooses: its label,
        # the names of each element's host words, and its length. With no names, they are an array.
        self.instance_words: tuple[tuple[str, list[list[str]], int], ...] = ()
        # From the signatures.
        self.inputs: list[SignatureElement] = []
        self.outputs: list[SignatureElement] = []
        self.patch_constants: list[SignatureElement] = []
        # From the reflection chunk: empty when there is none.
        self.resources: list[ResourceDefinition] = []
        self.buffers: list[BufferDefinition] = []
        # From the interface chunk: each function table's class, where it is named.
        self.table_classes: dict[int, str] = {}
        self.debug_chunk: Chunk | None = None
        self.code_start = 0  # the code chunk's offset, from which the debug chunk counts
        # From the debug chunk: the HLSL variable that an instruction writes, by its offset, and
        # that of an indexable temp or a groupshared array, by its kind and number.
        self.source_names = _NO_NAMES
        self.array_names = _NO_ARRAY_NAMES
        self.warnings: list[ShaderWarning] = []

    def has_ranges(self) -> bool:
        """Shader model 5.1 binds resources in ranges, each in a space."""
        return self.major == 5 and self.minor == 1

    def definition_of(self, letter: str, register: int, space: int) -> ResourceDefinition | None:
        """What the reflection chunk says of a register, or of the array that it is part of."""
        around = None
        for each in self.resources:
            if each.register == register and each.letter == letter and each.space == space:
                return each
            if around is None and 0 < register - each.register < each.count:
                around = each if each.letter == letter and each.space == space else None
        return around
