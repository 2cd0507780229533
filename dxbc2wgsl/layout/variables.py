"""What the layout decides of variables and signatures, before it becomes text or reflection."""

from typing import Any, Final, Literal, cast

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import DataType, Matrix, Struct
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir.interface import Port
from dxbc2wgsl.ir.memory import ConstantBuffer, Memory
from dxbc2wgsl.ir.module import EntryPoint, Module
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import COMPARED, Dimension, Sampler, Texture, TextureAccess
from dxbc2wgsl.layout.declared import (
    DeclaredBuffer,
    DeclaredMemory,
    DeclaredResource,
    DeclaredSampler,
    DeclaredTexture,
    declare,
)
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.webgpu.pipelines import Stage

BindingKind = Literal[
    "constant-buffer",
    "raw-buffer",
    "structured-buffer",
    "typed-buffer",  # a storage buffer of tightly packed elements of `format`
    "texture",
    "storage-texture",
    "buffer-texture",  # a UAV texture held in a storage buffer: packed texels, x fastest, then y, z
    "sampler",
    "counter",  # one u32, the hidden counter of `register`
    "shared-buffer",  # a read-only storage buffer that holds each of `parts`
    "groupshared",  # a storage buffer of `stride` bytes for each group that is dispatched
    "table",  # a read-only storage buffer that holds `data`
    "host-values",  # a uniform buffer that the host fills as `Reflection.host_values` says
    "plan",  # a buffer that the plan of a linked pipeline names, or the values of one of its steps
]

# What a draw may change in a module: its entry in a manifest, and the arguments from which
# wgsl/cases.py makes its table of cases.
Choice = tuple[dict[str, Any], tuple[Any, ...]]


@mypyc_attr(acyclic=True)
class BoundVariable:
    """A variable that the host binds. The fields that it shares with `Binding` mean the same."""

    def __init__(
        self, declared: DeclaredResource | None, kind: BindingKind, wgsl_name: str
    ) -> None:
        self.declared = declared  # None for host values
        self.resource = None if declared is None else declared.resource
        self.kind: BindingKind = kind
        self.wgsl_name = wgsl_name
        self.type: DataType | None = None  # of a buffer
        self.buffer_type = ""  # GPUBufferBindingType
        self.sampler_type = ""  # GPUSamplerBindingType
        self.sample_type = ""  # GPUTextureSampleType
        self.access = ""  # GPUStorageTextureAccess
        self.role = ""  # tells a register's further bindings from its first: "counter", "depth"
        self.dimension: Dimension | None = None
        self.format: str | None = None
        self.size: int | None = None
        self.stride: int | None = None
        self.layer: int | None = None
        self.parts = _NO_PARTS
        self.group = 0
        self.binding = 0

    def entry(self) -> dict[str, Any]:
        """Its GPUBindGroupLayoutEntry, without `binding` and `visibility`."""
        if self.buffer_type:
            return {"buffer": {"type": self.buffer_type, "minBindingSize": self.size}}
        if self.dimension is None:
            return {"sampler": {"type": self.sampler_type}}
        view = {"viewDimension": self.dimension.view}
        if self.access:
            return {"storageTexture": {"access": self.access, "format": self.format, **view}}
        samples = {"multisampled": self.dimension.is_multisampled}
        return {"texture": {"sampleType": self.sample_type, **view, **samples}}


_NO_PARTS: Final[list[BoundVariable]] = []  # most variables share this, so never append to it
_NO_TYPES: Final = vec[i64]()


class Alias:
    """A name for a part of a constant buffer that is not a member, such as part of a row."""

    def __init__(self, name: str, buffer: DeclaredBuffer, word: int, width: int, type: int) -> None:
        self.name = name
        self.buffer = buffer
        self.word = word
        self.width = width
        self.type = type
        self.matrix: Matrix | None = None  # set if the alias names a whole matrix


@mypyc_attr(acyclic=True)
class Layout:
    """The names, types and bindings chosen for a module.

    Bindings depend on the stage, so all entry points of the module must run in the same one.
    """

    def __init__(self, module: Module) -> None:
        self.module = module
        self.options = module.options
        self.diagnostics = module.diagnostics
        self.stage: Stage = module.entry_points[0].target_stage
        self.source_stage = module.entry_points[0].source_stage or self.stage
        self.names = Names()
        for entry in module.entry_points:
            assert entry.target_stage == self.stage
            self.names.claim_legal(entry.name)
        self.variables = Replacements(module.ir)  # what each external value reads
        self._read_types = _NO_TYPES  # by value number, once a read has one
        self.declared = [declare(resource) for resource in module.resources]
        self.bindings: list[BoundVariable] = []
        self.structs: list[Struct] = []
        self.shared_structs: dict[object, Struct] = {}  # by their sizes and members
        self.arrays: list[tuple[DeclaredMemory, DataType]] = []  # groupshared and private
        self.tables: tuple[DeclaredMemory, ...] = ()  # declared with their contents
        self.aliases: list[Alias] = []
        self.has_broadcasts = False
        self.lender: DeclaredMemory | None = None  # the array that lends broadcasts a word
        self.spills: list[tuple[DeclaredMemory, DataType]] = []  # groupshared, but in storage
        self.workgroup_bytes = 0
        self.texture_accesses: list[TextureAccess] = []
        # This holds the operation, texture and sampler of each lookup that has an offset.
        self.shifted_lookups: set[object] = set()
        self.choices: tuple[Choice, ...] = ()  # added as the module is written

    def type_of(self, value: Value) -> i64:
        """The type that was chosen for a read of memory, or else the value's own."""
        if value.number < len(self._read_types) and (type := self._read_types[value.number]):
            return type
        return value.type

    def choose_type(self, read: Value, type: i64) -> None:
        if not len(self._read_types):
            self._read_types = vec[i64]([0] * len(self.module.ir.values))
        self._read_types[read.number] = type

    def of_memory(self, memory: Memory) -> DeclaredMemory:
        return cast(DeclaredMemory, self.declared[memory.number])

    def of_buffer(self, buffer: ConstantBuffer) -> DeclaredBuffer:
        return cast(DeclaredBuffer, self.declared[buffer.number])

    def of_texture(self, texture: Texture) -> DeclaredTexture:
        return cast(DeclaredTexture, self.declared[texture.number])

    def of_sampler(self, sampler: Sampler) -> DeclaredSampler:
        return cast(DeclaredSampler, self.declared[sampler.number])

    def sampler_type(self, access: TextureAccess) -> str:
        """The GPUSamplerBindingType that it needs. Its texture must have been laid out."""
        if access.use == COMPARED:
            return "comparison"
        return "filtering" if self.of_texture(access.texture).is_filterable else "non-filtering"

    def sampler_name(self, access: TextureAccess) -> str:
        assert access.sampler is not None
        return self.of_sampler(access.sampler).names[self.sampler_type(access)]

    def name_resource(self, declared: DeclaredResource) -> str:
        resource = declared.resource
        if resource.name:
            declared.name = self.names.claim(resource.name)
        else:
            prefix = "c" if resource.address_space is spaces.UNIFORM else ""
            declared.name = self.names.claim_legal(prefix + identifier_of(resource))
        return declared.name

    def bind(
        self, declared: DeclaredResource | None, kind: BindingKind, name: str
    ) -> BoundVariable:
        bound = BoundVariable(declared, kind, name)
        self.bindings.append(bound)
        return bound

    def bind_buffer(
        self,
        declared: DeclaredResource | None,
        kind: BindingKind,
        name: str,
        type: DataType,
        buffer_type: str,
        size: int,
    ) -> BoundVariable:
        bound = self.bind(declared, kind, name)
        bound.type, bound.buffer_type, bound.size = type, buffer_type, size
        return bound


def identifier_of(resource: Resource) -> str:
    """Its register and space, spelled so that WGSL takes them."""
    label = resource.label.replace("-", "_")
    return f"{label}_space{resource.space}" if resource.space else label


@mypyc_attr(acyclic=True)
class Signature:
    def __init__(self, entry: EntryPoint) -> None:
        self.name = entry.name
        self.workgroup_size = entry.workgroup_size
        self.declared_size = entry.declared_size
        self.parameters: list[Port] = []
        self.results = entry.interface.results
        self.result_names: list[str] = []  # as members of `struct`, if there is one
        self.is_called = False  # true for a stage in compute, which our own entry point calls
        self.struct = ""  # the type of the results, if there are several
        self.variable = ""  # the variable of that type in which the results are collected
        self.sample_index = ""  # a parameter added only to make the shader run for each sample
        self.builtins: dict[str, str] = {}  # the parameters that our own code reads, by builtin


@mypyc_attr(acyclic=True)
class Summary:
    """What an entry point's reflection is built from. It does not grow with the instructions."""

    def __init__(
        self,
        layout: Layout,
        signature: Signature,
        limits: dict[str, int],
        shader_model: str,
    ) -> None:
        self.thread_group = signature.declared_size
        self.stage: Stage = layout.stage
        self.source_stage = layout.source_stage
        self.signature = signature
        self.shader_model = shader_model
        self.bindings = layout.bindings
        self.host_values = layout.module.host_values
        self.features = layout.module.features
        self.host_notes = layout.diagnostics.host_notes
        self.limits = limits
        self.choices = layout.choices
