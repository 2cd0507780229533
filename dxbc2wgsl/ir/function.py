"""One shader in the IR."""

from typing import Literal

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.errors import Diagnostics
from dxbc2wgsl.ir.nodes import Block, Lane, Value, named
from dxbc2wgsl.ir.ports import Ports
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.options import Options
from dxbc2wgsl.webgpu.pipelines import Stage

HostValueKind = Literal[
    "base-vertex",  # the draw's firstVertex or baseVertex
    "base-instance",  # the draw's firstInstance
    "render-target-index",  # the layer that is bound, and the number of layers
    "viewport-index",  # the viewport that is set
    "texture-size",  # width, height, and depth or layers, of a texture or a "buffer-texture"
    "element-count",  # of a typed buffer whose elements are smaller than a word
    "class-instance",  # function table, constant buffer, first row, first texture, first sampler
]


class Output:
    """One source of every `return`: register lanes, read as one type."""

    def __init__(self, slots: list[int], type: int) -> None:
        self.slots = slots  # in the lifter's register file
        self.type = type  # I32 and U32 keep bits as they are


class Function:
    def __init__(
        self, program: Program, stage: Stage, options: Options, diagnostics: Diagnostics
    ) -> None:
        self.program = program
        self.stage: Stage = stage
        self.options = options
        self.diagnostics = diagnostics
        self.features: list[str] = []  # the optional ones of WebGPU that it needs
        self.blocks: list[Block] = []  # in program order
        self.resources: list[Resource] = []  # in the order first named by an instruction
        self.inputs: dict[int, list[Lane]] = {}  # four lanes each, by `input_key`
        self.outputs: list[Output] = []
        self.ports = Ports()
        self.workgroup_size = program.thread_group
        self.is_precise = False
        self.has_barriers = False
        self.has_broadcasts = False
        self.takes_derivatives = False
        # Kind, byte offset, words, register and space.
        self.host_values: list[tuple[HostValueKind, int, int, str | None, int]] = []
        self.host_words: list[str] = []  # members of the `host` uniform, each a u32
        # Live values of the MEMORY and TEXTURE forms, in program order. Set by pruning.
        self.accesses: list[Value] = []

    def host_value(
        self, kind: HostValueKind, names: list[str], register: str | None = None, space: int = 0
    ) -> list[Lane]:
        """Asks the host for one word for each name. Asking again reads the same words."""
        if names[0] not in self.host_words:
            offset = 4 * len(self.host_words)
            self.host_values.append((kind, offset, len(names), register, space))
            self.host_words += names
        return [Lane(named("host." + name, U32, 1), 0) for name in names]


def input_key(kind: int, register: int) -> int:
    """`kind` is an Operand.kind. Inputs such as vThreadID have register 0."""
    return register << 8 | kind
