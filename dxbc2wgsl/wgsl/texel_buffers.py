"""Functions that reach texels in a storage buffer: a typed buffer, or a texture held in one."""

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.textures import TextureAccess
from dxbc2wgsl.layout.declared import DeclaredTexture
from dxbc2wgsl.webgpu.formats import Format
from dxbc2wgsl.wgsl.arrays import bound_length, element_of
from dxbc2wgsl.wgsl.atomics import SPURIOUS_FAILURES, atomic_name, atomic_statements
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.texel_accessors import (
    default_channels,
    define_accessor,
    host_sizes,
    known_accessor,
    missing_texel,
)
from dxbc2wgsl.wgsl.texel_packing import pack, unpack
from dxbc2wgsl.wgsl.types import type_name


def buffer_query(declared: DeclaredTexture, op: Operation) -> str:
    sizes = host_sizes(declared)
    if op is ops.QUERY_ELEMENTS:
        return sizes[0] if sizes else bound_length(declared)
    if op is ops.QUERY_LAYERS:
        return sizes[2]
    axes = declared.texture.dimension.size_axes
    return f"vec{axes}u({', '.join(sizes[:axes])})"


def verb_of(access: TextureAccess) -> str:
    if access.function:
        return atomic_name(access.function)
    return "load" if access.use == textures.LOADED else "store"


def buffer_accessor(printer: Printer, declared: DeclaredTexture, access: TextureAccess) -> str:
    texture = declared.texture
    format = declared.format
    assert format is not None
    use = access.use
    verb = verb_of(access)
    known = known_accessor(printer, declared, verb)
    if known is not None:
        return known
    texel = type_name(texture.type, 4)
    index = "i" if texture.dimension.is_buffer else "j"
    if use == textures.LOADED:
        signature, missing = f") -> {texel}", " " + missing_texel(declared)
        body = _load(printer, declared, format, index)
    elif use == textures.STORED:
        signature, missing = f", value: {texel})", ""
        body = _store(printer, declared, format, index)
    else:
        expected = ", expected: u32" if access.function == "compare_exchange" else ""
        signature, missing = f", value: u32{expected}) -> u32", " 0u"
        body = atomic_statements(printer, access.function, f"&{declared.name}[{index}]")
    if not texture.dimension.is_buffer:
        body = [f"let j = {_texel_index(declared)};", *body]
    if printer.layout.options.guards:
        body = [f"if {_is_outside(declared)} {{ return{missing}; }}", *body]
    return define_accessor(printer, declared, verb, signature, body)


def _is_outside(declared: DeclaredTexture) -> str:
    texture = declared.texture
    if texture.dimension.is_buffer:
        return "i >= " + buffer_query(declared, ops.QUERY_ELEMENTS)
    test = f"any(i >= {buffer_query(declared, ops.QUERY_SIZE)})"
    return f"{test} || layer >= {host_sizes(declared)[2]}" if texture.dimension.is_array else test


def _texel_index(declared: DeclaredTexture) -> str:
    width, height, _ = host_sizes(declared)
    dimension, multiple = declared.texture.dimension, declared.row_multiple
    if multiple > 1:
        width = f"(({width} + {multiple - 1}u) / {multiple}u * {multiple}u)"
    if dimension.is_array or dimension.axes == 3:
        return f"i.x + {width} * (i.y + {height} * {'layer' if dimension.is_array else 'i.z'})"
    return f"i.x + {width} * i.y"


def _place(declared: DeclaredTexture, format: Format, index: str) -> tuple[str, str]:
    """The word that holds an element smaller than itself, and the element's first bit."""
    share = 4 // format.bytes
    word = element_of(declared, f"{index} / {share}u")
    return word, f"({index} % {share}u * {8 * format.bytes}u)"


def _load(printer: Printer, declared: DeclaredTexture, format: Format, index: str) -> list[str]:
    texture = declared.texture
    element, shift = element_of(declared, index), ""
    if format.bytes < 4:
        element, shift = _place(declared, format, index)
    if declared.has_atomic_words:
        element = f"atomicLoad(&{element})"
    lines = []
    if not format.is_whole_words:
        lines = [f"let value = {element}{' >> ' if shift else ''}{shift};"]
        channels = unpack(printer, format, "value")
    elif format.channels == 3:
        channels = f"{element}[0], {element}[1], {element}[2]"
    elif declared.has_atomic_words and texture.type != U32:
        channels = f"bitcast<{type_name(texture.type, 1)}>({element})"
    else:
        channels = element
    if format.channels < 4:
        listed = ", ".join([channels, *default_channels(texture)[format.channels :]])
        channels = f"{type_name(texture.type, 4)}({listed})"
    return [*lines, f"return {channels};"]


def _store(printer: Printer, declared: DeclaredTexture, format: Format, index: str) -> list[str]:
    lines: list[str] = []
    words = "value" if format.channels == 4 else "value." + "xyz"[: format.channels]
    if not format.is_whole_words:
        fields, words = pack(printer, format, words, "bits")
        lines = [f"let bits = {fields};"]
    elif format.channels == 3:
        words = "array(value.x, value.y, value.z)"
    elif declared.has_atomic_words and declared.texture.type != U32:
        words = f"bitcast<u32>({words})"
    if format.bytes < 4:
        return lines + _store_part(declared, format, index, words)
    element = f"{declared.name}[{index}]"
    if declared.has_atomic_words:
        return [*lines, f"atomicStore(&{element}, {words});"]
    return [*lines, f"{element} = {words};"]


def _store_part(declared: DeclaredTexture, format: Format, index: str, element: str) -> list[str]:
    """Returns statements that store an element smaller than a word, which other threads share.

    If another thread stores the same element meanwhile, its store counts as the later. Clearing and
    then setting the bits could mix two such stores, so that is only the fallback for when the
    exchange keeps failing spuriously.
    """
    word, shift = _place(declared, format, index)
    return [
        f"let kept = ~({hex((1 << 8 * format.bytes) - 1)}u << {shift});",
        f"let part = ({element}) << {shift};",
        f"var expected = atomicLoad(&{word});",
        f"for (var tries = 0; tries < {SPURIOUS_FAILURES};) {{",
        f"  let old = atomicCompareExchangeWeak(&{word}, expected, (expected & kept) | part);",
        "  if old.exchanged || (old.old_value | kept) != (expected | kept) { return; }",
        "  tries += i32(old.old_value == expected);",
        "  expected = old.old_value;",
        "}",
        f"atomicAnd(&{word}, kept);",
        f"atomicOr(&{word}, part);",
    ]
