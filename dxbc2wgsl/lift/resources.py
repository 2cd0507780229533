"""Finds the resource that an operand names, and makes it when it is first used."""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import Numeric, flatten
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Operand
from dxbc2wgsl.dxbc.program import (
    CONSTANTS,
    STRUCTURE,
    TEXTURE_BUFFER,
    BufferDefinition,
    Program,
    ResourceDeclaration,
)
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir.memory import MOST_ROWS, ConstantBuffer, Field, Memory
from dxbc2wgsl.ir.module import Module
from dxbc2wgsl.ir.resources import Resource
from dxbc2wgsl.ir.textures import DIMENSIONS, Sampler, Texture
from dxbc2wgsl.options.keys import look_up

_SPACES: Final = {
    **{kind: spaces.BOUND[letter] for kind, letter in dxbc.BOUND_LETTERS.items()},
    dxbc.GROUP_SHARED: spaces.WORKGROUP,
    dxbc.INDEXABLE_TEMP: spaces.PRIVATE,
    dxbc.IMMEDIATE_CONSTANT_BUFFER: spaces.TABLE,
}


@mypyc_attr(acyclic=True)
class Resources:
    def __init__(self, program: Program, module: Module) -> None:
        self._program = program
        self._module = module
        self._has_ranges = program.has_ranges()
        self._declared: dict[int, ResourceDeclaration] = {}
        self._made: dict[int, Resource] = {}
        # Most operands name the same resource as the one before, so remembering it saves a lookup.
        self._last: Resource | None = None
        self._last_key: i64 = 0
        for declaration in program.declarations:
            key = declaration.number << 6 | declaration.kind
            if self._declared.setdefault(key, declaration) is not declaration:
                message = "this register cannot be declared twice"
                raise module.diagnostics.malformed("bad-declaration", message, declaration.offset)

    def find(self, operand: Operand, origin: i64) -> Resource:
        """The resource that an operand names. The rewrites have removed every dynamic choice."""
        kind, number = operand.kind, operand.number
        if kind == dxbc.IMMEDIATE_CONSTANT_BUFFER:
            number = 0
        is_ranged = self._has_ranges and kind in dxbc.BOUND_LETTERS
        register = operand.numbers[1] if is_ranged else number
        key = number << 6 | kind
        last = self._last
        if last is not None and self._last_key == key and last.register == register:
            return last
        identity: int = key
        if is_ranged:
            identity += int(register) << 38
        resource = self._made.get(identity)
        if resource is None:
            declaration = self._declared.get(key)
            if declaration is None or not declaration.first <= register <= declaration.last:
                message = "it names a resource that was not declared"
                raise self._module.diagnostics.malformed("undeclared-register", message, origin)
            resource = self._made[identity] = self._make(declaration, register)
            self._module.add_resource(resource)
        self._last, self._last_key = resource, key
        return resource

    def _make(self, declaration: ResourceDeclaration, register: int) -> Resource:
        where = _SPACES[declaration.kind]
        resource = _resource(declaration, where, register)
        resource.space = declaration.space
        resource.stage = self._program.stage_name
        resource.origin = declaration.offset
        resource.is_coherent = declaration.is_coherent
        resource.is_rasterizer_ordered = declaration.is_rasterizer_ordered
        if self._program.major < 4 and isinstance(resource, Texture):
            resource.pads_with_one = True
        definition = self._program.definition_of(where.prefix, declaration.first, declaration.space)
        buffer: BufferDefinition | None = None
        if definition is not None:
            resource.name = definition.name
            if definition.count != 1:
                resource.array_name = definition.name
                resource.name = f"{definition.name}[{register - definition.register}]"
            if isinstance(resource, Texture) and not resource.declared_channels:
                resource.declared_channels = definition.channels
            if not declaration.is_raw:
                kind = TEXTURE_BUFFER if declaration.dimension else STRUCTURE
                kind = CONSTANTS if where is spaces.UNIFORM else kind
                buffer = self._buffer(definition.name, kind)
                resource.variables = None if buffer is None else buffer.variables
        elif self._program.array_names:
            resource.name = self._program.array_names.get((declaration.kind, register))
        if isinstance(resource, Sampler) and self._module.options.samplers:
            resource.state = look_up(self._module.options.samplers, resource.keys())
        elif isinstance(resource, ConstantBuffer):
            resource.has_given_layout = buffer is not None and buffer.is_given
            self._choose_length(resource, buffer.size if buffer and buffer.is_whole else None)
        elif isinstance(resource, Memory):
            resource.fields = _named_fields(resource) or _anonymous_fields(resource.stride)
        return resource

    def _buffer(self, name: str, kind: int) -> BufferDefinition | None:
        for buffer in self._program.buffers:
            if buffer.kind == kind and name in (buffer.name, buffer.name.removesuffix("[0]")):
                return buffer
        return None

    def _choose_length(self, buffer: ConstantBuffer, engine_size: int | None) -> None:
        options = self._module.options
        sizes = options.constant_buffer_sizes
        size = look_up(sizes, buffer.keys()) if sizes else None
        size = size or engine_size
        if size is not None:
            buffer.is_sized_by_caller = True
            buffer.length = max(buffer.length, (size + 15) // 16)
        elif options.leaves_choices:
            buffer.length = buffer.length or MOST_ROWS
            buffer.is_open = True
        if not buffer.length:
            buffer.length = MOST_ROWS
            self._module.diagnostics.warn(
                "constant-buffer-size-assumed",
                f"{buffer.label} declares no size, so it is given {16 * MOST_ROWS} bytes",
                buffer.origin,
                buffer.setting("constant_buffer_sizes", 16 * MOST_ROWS),
            )


def _resource(
    declaration: ResourceDeclaration, where: spaces.AddressSpace, register: int
) -> Resource:
    if where is spaces.SAMPLER:
        return Sampler(register)
    if declaration.dimension:
        dimension, reading = DIMENSIONS[declaration.dimension], declaration.reading
        is_words = reading in ("mixed", "double")
        texture = Texture(where, register, dimension, "uint" if is_words else reading)
        texture.declared_channels = 2 * declaration.doubles
        texture.is_untyped = (
            reading == "mixed" and dimension.is_buffer and where is spaces.READ_ONLY
        )
        return texture
    memory = ConstantBuffer(register) if where is spaces.UNIFORM else Memory(where, register)
    memory.is_raw, memory.contents = declaration.is_raw, declaration.contents
    memory.stride, memory.length = declaration.stride, declaration.length
    if where is spaces.TABLE:
        memory.label = where.prefix
    return memory


def _anonymous_fields(stride: int) -> list[Field]:
    return [Field(f"at{4 * word}", word, min(4, stride - word)) for word in range(0, stride, 4)]


def _named_fields(memory: Memory) -> list[Field]:
    """A field for each vector in the element's type, or none if those do not cover every word."""
    if memory.variables is None or len(memory.variables) != 1:
        return []
    fields: list[Field] = []
    word = 0
    for path, leaf in flatten(memory.variables[0].type):
        if not (isinstance(leaf, Numeric) and leaf.vectors and 0 < leaf.words <= 4):
            return []
        if word + leaf.vectors * leaf.words > memory.stride:
            return []
        for vector in range(leaf.vectors):
            name = f"{path or 'vector'}_{vector}" if leaf.vectors > 1 else path
            fields.append(Field(name, word, leaf.words, leaf.type))
            if leaf.vectors > 1:
                fields[-1].column, fields[-1].columns = vector, leaf.vectors
                fields[-1].matrix_name = path
            word += leaf.words
    return fields if word == memory.stride else []
