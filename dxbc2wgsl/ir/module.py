"""A module in the IR: entry points, and the resources and constants that they share."""

from __future__ import annotations

from typing import Final, Literal

from mypy_extensions import i32, i64

from dxbc2wgsl.datatypes import U32, Array, DataType, Member, vector_of
from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.interface import Interface
from dxbc2wgsl.ir.lanes import NO_SOURCES, Lane, Lanes
from dxbc2wgsl.ir.memory import ConstantBuffer, Row
from dxbc2wgsl.ir.nodes import Arena, Block, Reference, Value, lane_of
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.options import Options
from dxbc2wgsl.webgpu.pipelines import Stage

HOST: Final = "host"  # the variable that holds the host values
INSTANCE_WORDS: Final = 5
# Most modules share these, so replace one rather than change it.
_NO_THREADS: Final = [0, 0, 0]
_NO_NAMES: Final[dict[int, str]] = {}

HostValueKind = Literal[
    "base-vertex",  # the draw's firstVertex or baseVertex
    "base-instance",  # the draw's firstInstance
    "render-target-index",  # the layer that is bound, and the number of layers
    "viewport-index",  # the viewport that is set
    "texture-size",  # width, height, and depth or layers, of a texture or a "buffer-texture"
    "element-count",  # of a typed buffer whose elements are smaller than a word
    "buffer-range",  # the offset and the size, in bytes, of one part of a "shared-buffer"
    "class-instance",  # function table, constant buffer, first row, first texture, first sampler
]


class Module:
    def __init__(self, options: Options, diagnostics: Diagnostics, instructions: i64 = 0) -> None:
        self.options = options
        self.diagnostics = diagnostics
        self.entry_points: list[EntryPoint] = []
        self.resources: list[Resource] = []  # in the order of their first use
        self.features: tuple[str, ...] = ()  # the optional WebGPU features that it needs
        # Each host value's kind, byte offset, word count, register and space.
        self.host_values: list[tuple[HostValueKind, int, int, str | None, int]] = []
        self.host_words: dict[str, Lane] = {}
        self.host_members: list[Member] = []  # the members of the HOST variable
        self._host_bytes = 0
        # Bindings that the code around a stage in compute will add.
        self.other_uniform_buffers = 0
        self.other_storage_buffers = 0
        # From a debug chunk: the HLSL variable that an instruction writes, by its origin.
        self.source_names = _NO_NAMES
        self.ir = Arena(instructions)
        # Compiled, these are read several times as fast as the options are.
        self.is_exact = options.exact
        self.has_guards = options.guards

    def add_resource(self, resource: Resource) -> None:
        resource.number = len(self.resources)
        self.resources.append(resource)

    def leaf(self, op: Operation, type: i64, width: i64) -> Value:
        value = self.ir.add(op, NO_SOURCES, width)
        value.type = type
        return value

    def reference(self, target: Reference, type: i64, width: i64) -> Value:
        value = self.leaf(ops.REFERENCE, type, width)
        value.detail = target
        return value

    def fixed_row(self, buffer: ConstantBuffer, number: i64) -> Lanes:
        lanes = buffer.row(number)
        if not lanes:
            value = self.leaf(ops.EXTERNAL, 0, 4)
            value.detail = Row(buffer, number)
            lanes = value.lanes
            buffer.add_row(number, lanes)
        return lanes

    def ask_host(
        self, kind: HostValueKind, names: list[str], register: str | None = None, space: int = 0
    ) -> None:
        """Requests a host value with one word for each name. Asking again changes nothing."""
        if names[0] not in self.host_words:
            self.host_values.append((kind, self._host_bytes, len(names), register, space))
            for name in names:
                self._add_host_member(name, vector_of(U32, 1), 4)
                self.host_words[name] = lane_of(self.reference(Reference(f"{HOST}.{name}"), U32, 1))

    def ask_for_instances(self, label: str, count: int) -> None:
        """Requests an array of `count` class instances, read by a `Callee` named `label`."""
        if all(member.name != label for member in self.host_members):
            self._host_bytes += -self._host_bytes % 16
            words = INSTANCE_WORDS * count
            self.host_values.append(("class-instance", self._host_bytes, words, label, 0))
            rows = (words + 3) // 4
            self._add_host_member(label, Array(vector_of(U32, 4), rows), 16 * rows)

    def _add_host_member(self, name: str, type: DataType, size: int) -> None:
        self.host_members.append(Member(name, type, self._host_bytes))
        self._host_bytes += size

    def require_feature(self, feature: str) -> None:
        if feature not in self.features:
            self.features += (feature,)

    def release(self) -> None:
        """Breaks the IR's one reference cycle, so that it is freed without Python's collector."""
        self.entry_points = []


class EntryPoint:
    """Code that is written for one of Direct3D's stages, and is to run in one of WebGPU's."""

    def __init__(self, module: Module, name: str, source_stage: str, target_stage: Stage) -> None:
        self.module = module
        self.ir = module.ir
        self.options = module.options
        self.diagnostics = module.diagnostics
        self.name = name
        self.source_stage = source_stage  # "pixel", "vertex", ...; empty for generated code
        self.target_stage: Stage = target_stage
        self.blocks = [Block(0, 0)]  # in program order
        self.interface = Interface()
        self.workgroup_size = _NO_THREADS
        self.declared_size = _NO_THREADS  # larger than the workgroup if the group was split
        self.tests_depth_early = False
        self.clamps_lod = False  # some sample has a LOD clamp
        self.is_precise = False
        self.first_precise: i64 = 0  # the origin of the first `precise` instruction, or 0
        # Which operations have ever been added, so that a pass can see that it has nothing to do.
        self.operations = ops.OperationSet([])
        self.dead_code_rounds: i32 = 0
        self.has_stale_uses = False  # a pass has replaced values since their uses were counted
        self.accesses: list[Value] = []  # live MEMORY and TEXTURE values, in program order
        self.products: list[Value] = []  # live matrix products, in program order
        module.entry_points.append(self)  # last, or mypyc would test each field at every read

    def leaves_sample_count(self) -> bool:
        """Whether the render target's sample count is left for the draw to choose."""
        return self.options.sample_count is None and self.options.leaves_choices

    def has(self, op: Operation) -> bool:
        return self.operations.has(op)
