"""How each resource is declared in WGSL. The IR's own resources say only what the shader does."""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import F32, DataType, Matrix
from dxbc2wgsl.ir.address_spaces import AddressSpace
from dxbc2wgsl.ir.memory import ConstantBuffer, Element, Field, Memory, index_of_field
from dxbc2wgsl.ir.resources import AFTER_EVERY_REGISTER, Resource
from dxbc2wgsl.ir.textures import Sampler, Texture
from dxbc2wgsl.webgpu.formats import Format

NO_ROWS: Final = range(0)
_NO_NAMES: Final[list[str]] = []  # many resources share this, so never append to it


@mypyc_attr(acyclic=True)
class DeclaredResource:
    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self.name = ""  # it stays empty for a resource that is not declared
        self.host_range = _NO_NAMES  # if it shares a buffer: its offset and size in HOST
        self.element_bytes = 0  # in a shared buffer, the size of one of its elements


@mypyc_attr(acyclic=True)
class DeclaredField(Field):
    def __init__(self, field: Field) -> None:
        super().__init__(field.name, field.word, field.width, field.declared_type)
        self.column, self.columns, self.matrix_name = field.column, field.columns, field.matrix_name
        self.type: i64 = 0
        self.is_array = False  # else a scalar or a vector
        self.is_atomic = False
        self.member = ""  # its name in the element's struct; empty if it is the only field
        self.matrix: Matrix | None = None  # set if `member` is a matrix and the field is its column

    def path(self) -> str:
        """From the element to the field."""
        member = "." + self.member if self.member else ""
        return member if self.matrix is None else f"{member}[{self.column}]"


@mypyc_attr(acyclic=True)
class DeclaredMemory(DeclaredResource):
    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self.memory = memory
        # Where the host never sees the memory, its elements may be padded or trimmed.
        self.stride = memory.stride
        self.contents = memory.contents
        self._parts = memory.fields
        self.fields = [DeclaredField(field) for field in memory.fields]
        self.type: DataType | None = None  # a structured element, or a constant buffer's struct
        self.counter_name = ""
        self.length_name = ""  # a constant that holds the length, where a draw may change that
        self.has_spare = False  # an extra last element, always 0, for indices out of range
        self.is_in_storage = False  # groupshared memory or a table that the host has to bind
        self.lends_word = False  # groupshared memory whose first word a broadcast borrows

    def divide(self, fields: list[Field]) -> None:
        """Divides an element into other fields than those of the HLSL."""
        self._parts, self.fields = fields, [DeclaredField(field) for field in fields]

    def field_at(self, word: i64) -> DeclaredField:
        return self.fields[index_of_field(self._parts, word)]

    def is_unit_table(self) -> bool:
        """FXC reads `v[i]` as the dot product of `v` and row `i` of the identity matrix."""
        return self.stride == 4 and self.memory.is_identity() and self.fields[0].type == F32


@mypyc_attr(acyclic=True)
class DeclaredBuffer(DeclaredMemory):
    """A constant buffer."""

    def __init__(self, buffer: ConstantBuffer) -> None:
        super().__init__(buffer)
        self.buffer = buffer
        self.least_rows = buffer.least_rows
        self.is_overrun = False  # it is open, and an index may pass its end
        # The rest is for one that has a struct.
        self.stray_rows = NO_ROWS  # the rows that an index may read if it overruns its array
        self.stray_type = 0
        self.stray_reads = 0  # how many reads may overrun in that way
        self.is_flat = False  # the variable is an array of rows, and the struct only describes them
        self._read: dict[tuple[int, int], set[int]] = {}

    def words_read(self, element: Element) -> set[int]:
        """The words that the shader reads from any element of that element's array."""
        return self._read.setdefault((element.word, element.levels[-1].stride), set())


@mypyc_attr(acyclic=True)
class DeclaredTexture(DeclaredResource):
    def __init__(self, texture: Texture) -> None:
        super().__init__(texture)
        self.texture = texture
        self.uses = 0  # the bits of its accesses' `use`
        self.format: Format | None = None
        self.is_open = False  # the draw chooses its format, and `format` is at most a default
        self.row_multiple = 1  # in a buffer, each row is padded to a multiple of this many texels
        self.is_filterable = False
        self.depth_name = ""  # the name of the binding that comparisons use
        self.layer_names = _NO_NAMES  # the binding for each layer of a multisampled array
        self.is_in_buffer = False
        self.has_atomic_words = False
        self.host_sizes = _NO_NAMES  # the host words that hold its extents, if any do


@mypyc_attr(acyclic=True)
class DeclaredSampler(DeclaredResource):
    def __init__(self, sampler: Sampler) -> None:
        super().__init__(sampler)
        self.sampler = sampler
        self.names: dict[str, str] = {}  # its binding for each GPUSamplerBindingType


def declare(resource: Resource) -> DeclaredResource:
    """A declaration of the right class, with nothing decided yet."""
    if isinstance(resource, Texture):
        return DeclaredTexture(resource)
    if isinstance(resource, Sampler):
        return DeclaredSampler(resource)
    if isinstance(resource, ConstantBuffer):
        return DeclaredBuffer(resource)
    assert isinstance(resource, Memory)
    return DeclaredMemory(resource)


def our_resource(address_space: AddressSpace, label: str) -> DeclaredResource:
    """One that the layout adds, and that no register stands for."""
    resource = Resource(address_space, AFTER_EVERY_REGISTER)
    resource.label = label
    return DeclaredResource(resource)
