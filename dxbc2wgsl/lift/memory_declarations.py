"""Makes a Memory from its declaration."""

from typing import Final

from dxbc2wgsl.datatypes import Numeric, flatten
from dxbc2wgsl.dxbc.program import BufferDefinition, Instruction, ResourceDefinition
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.memory import ConstantBuffer, Field, Memory
from dxbc2wgsl.options.keys import look_up, resource_keys

_TYPED: Final = ("dcl_resource", "dcl_uav_typed", "dcl_sampler")
_GLOBALLY_COHERENT: Final = 1 << 16
_RASTERIZER_ORDERED: Final = 1 << 17
_MOST_ROWS: Final = 4096
# D3D_CBUFFER_TYPE
_CONSTANT_BUFFER: Final = 0
TEXTURE_BUFFER: Final = 1
_STRUCTURE: Final = 3


def is_memory(declaration: Instruction) -> bool:
    return declaration.opcode.name not in _TYPED


def declare_memory(
    function: Function,
    letter: str,
    register: int,
    space: int,
    declaration: Instruction,
    definition: ResourceDefinition | None,
) -> Memory:
    if letter == "b":
        return _constant_buffer(function, register, space, declaration, definition)
    memory = Memory(letter, register, space, declaration)
    words = declaration.words
    if letter == "icb":
        memory.label = letter
        memory.stride, memory.length, memory.contents = 4, len(words) // 4, words
    elif letter == "x":
        memory.stride, memory.length = words[2], words[1]
    elif declaration.opcode.name.endswith("_raw"):
        memory.is_raw = True
        memory.length = words[0] // 4 if letter == "g" else 0
    else:
        memory.stride = words[0] // 4
        memory.length = words[1] if letter == "g" else 0
        memory.buffer = buffer_named(function, definition, _STRUCTURE)
    if letter == "u":
        if declaration.token & _RASTERIZER_ORDERED:
            raise function.diagnostics.refuse(
                "rasterizer-ordered-view",
                "WebGPU cannot order overlapping pixels' accesses: use a plain UAV with atomics",
                declaration,
            )
        memory.is_coherent = bool(declaration.token & _GLOBALLY_COHERENT)
    memory.fields = _named_fields(memory) or _anonymous_fields(memory.stride)
    return memory


def _constant_buffer(
    function: Function,
    register: int,
    space: int,
    declaration: Instruction,
    definition: ResourceDefinition | None,
) -> ConstantBuffer:
    buffer = ConstantBuffer(register, space, declaration)
    buffer.buffer = buffer_named(function, definition, _CONSTANT_BUFFER)
    buffer.length = (
        declaration.words[0] if declaration.words else declaration.operands[0].indices[1]
    )
    sizes = function.options.constant_buffer_sizes
    if sizes:
        name = None if definition is None else definition.name
        size = look_up(sizes, resource_keys(function.stage, buffer.label, space, name))
        if size is not None:
            buffer.is_sized_by_caller = True
            buffer.length = max(buffer.length, (size + 15) // 16)
    if not buffer.length:
        buffer.length = _MOST_ROWS
        function.diagnostics.warn(
            "constant-buffer-size-assumed",
            f"{buffer.label} declares no size, so it is given {16 * _MOST_ROWS} bytes: "
            "set constant_buffer_sizes to bind less",
            declaration,
        )
    return buffer


def buffer_named(
    function: Function, definition: ResourceDefinition | None, kind: int
) -> BufferDefinition | None:
    if definition is not None:
        first_element = definition.name + "[0]"
        for buffer in function.program.buffers:
            if buffer.kind == kind and buffer.name in (definition.name, first_element):
                return buffer
    return None


def _anonymous_fields(stride: int) -> list[Field]:
    return [Field(f"at{4 * word}", word, min(4, stride - word)) for word in range(0, stride, 4)]


def _named_fields(memory: Memory) -> list[Field]:
    """One for each vector of the element's type, or none unless they account for every word."""
    if memory.buffer is None or len(memory.buffer.variables) != 1:
        return []
    fields: list[Field] = []
    word = 0
    for path, leaf in flatten(memory.buffer.variables[0].type):
        if not (isinstance(leaf, Numeric) and leaf.vectors and 0 < leaf.words <= 4):
            return []
        if word + leaf.vectors * leaf.words > memory.stride:
            return []
        for vector in range(leaf.vectors):
            name = f"{path or 'vector'}_{vector}" if leaf.vectors > 1 else path
            fields.append(Field(name, word, leaf.words, leaf.type))
            word += leaf.words
    return fields if word == memory.stride else []
