"""Lists what a draw may change in a bundle's module, which is written for the commonest case.

DXBC does not say what will be bound, nor into what it will draw. So the code that depends on such a
fact stands in declarations of its own, and a choice names them. A host that knows the fact replaces
them with one of the cases that cases.py makes. docs/host.md gives the rules.
"""

from typing import Any, Final

from dxbc2wgsl.datatypes import F32, Struct
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.interface import ASSUMED_COVERAGE
from dxbc2wgsl.ir.memory import access_of
from dxbc2wgsl.ir.resources import DEPTH_BUFFER
from dxbc2wgsl.ir.textures import TextureAccess
from dxbc2wgsl.layout.declared import DeclaredBuffer, DeclaredMemory, DeclaredTexture
from dxbc2wgsl.layout.uniforms import end_of
from dxbc2wgsl.layout.variables import BoundVariable
from dxbc2wgsl.wgsl.accessors import accessor, raw_store
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.places import Words
from dxbc2wgsl.wgsl.raw_vectors import load_placeholder, suits_vectors
from dxbc2wgsl.wgsl.spellings import FUNCTIONS
from dxbc2wgsl.wgsl.texel_accessors import known_accessor
from dxbc2wgsl.wgsl.texel_buffers import verb_of
from dxbc2wgsl.wgsl.types import declare_struct, function_text, type_name

_RED, _ALPHA = 1, 8  # bits of Texture.channels_read
_REST: Final = "// What lies past the declared rows, where a draw binds more.\n"


def _add(printer: Printer, on: str, table: tuple[Any, ...] = (), **entry: Any) -> None:
    choice = {"on": on, **entry}, (on, *table)
    if choice not in printer.layout.choices:
        printer.layout.choices += (choice,)


def _identity(printer: Printer, wish: str, type: str) -> str:
    """Returns the name of a function that returns its argument until a draw replaces it."""
    name = printer.accessors.get(wish)
    if name is None:
        name = printer.accessors[wish] = printer.names.claim(wish)
        head = f"fn {name}(value: {type}) -> {type}"
        printer.functions[name] = function_text(head, ["return value;"])
    return name


def open_lookup(printer: Printer, access: TextureAccess, sources: list[str]) -> None:
    """Adds the choices for a sample or a gather. It may change the printed `sources`."""
    texture, sampler = access.texture, access.sampler
    assert sampler is not None
    declared, sampler_name = printer.layout.of_texture(texture), printer.layout.sampler_name(access)
    if access.use == textures.COMPARED:
        if declared.is_open:
            name = _identity(printer, f"reference_{declared.depth_name}_{sampler_name}", "f32")
            sources[-1] = f"{name}({sources[-1]})"
            binding, names = declared.depth_name, {"reference": name}
            _add(printer, "comparison", binding=binding, sampler=sampler_name, names=names)
    elif texture.type == F32 and (declared.is_filterable or sampler.state is None):
        # A host finds the calls by their first arguments, so all must take as many after those.
        has_offset = (access.op, texture, sampler) in printer.layout.shifted_lookups
        if has_offset and not access.offset:
            sources.append(f"vec{texture.dimension.size_axes}i()")
        channel = access.channel if access.op is ops.GATHER else None
        table = FUNCTIONS[access.op.name], texture.dimension.view, has_offset, channel
        _add(printer, "filter", table, binding=declared.name, sampler=sampler_name)


def with_channels(printer: Printer, declared: DeclaredTexture, texel: str) -> str:
    """Wraps a loaded texel, or Direct3D 9's sample, in a function that a draw can make a swizzle.

    Only the first channel is in the same place in every format.
    """
    texture = declared.texture
    if not (texture.channels_read & ~_RED or texture.pads_with_one) or texture.is_compared:
        return texel
    name = _identity(printer, f"channels_{declared.name}", type_name(texture.type, 4))
    table = texture.type, texture.channels_read & _ALPHA != 0, texture.pads_with_one
    _add(printer, "channels", table, binding=declared.name, names={"channels": name})
    return f"{name}({texel})"


def rest_function(printer: Printer, buffer: DeclaredBuffer) -> str:
    """Declares the function that reads past the declared rows of a struct, and returns its name.

    A buffer that is declared as an array of rows needs only another length.
    """
    name = printer.accessors[f"{buffer.name} rest"] = printer.names.claim(buffer.name + "_rest")
    head = f"fn {name}(i: u32) -> {type_name(buffer.stray_type, 4)}"
    printer.functions[name] = _REST + function_text(head, [f"return {zero(buffer.stray_type, 4)};"])
    return name


def list_choices(printer: Printer, blend_struct: str) -> None:
    """Adds the choices that are known only once the entry points are written.

    `blend_struct` declares the results as two sources for one target, if a draw may ask for that.
    """
    layout = printer.layout
    for bound in layout.bindings:
        declared = bound.declared
        if isinstance(declared, DeclaredBuffer) and declared.length_name:
            _add_rows(printer, declared)
        elif isinstance(declared, DeclaredTexture) and declared.texture.label == DEPTH_BUFFER:
            _add_depth_buffer(printer, declared)
        elif isinstance(declared, DeclaredTexture) and declared.is_open and declared.format:
            _add_format(printer, declared, bound)
        elif isinstance(declared, DeclaredMemory) and bound.kind == "raw-buffer":
            _add_size(printer, declared, bound)
    if "d3d_sample_count" in printer.functions:
        _add(printer, "sample-count")
    if "d3d_depth_test" in printer.functions:
        _add(printer, "depth-compare")
    if blend_struct:
        _add(printer, "blend-sources", (blend_struct,))


def _add_rows(printer: Printer, buffer: DeclaredBuffer) -> None:
    names = {"length": buffer.length_name}
    table: tuple[Any, ...] = ()
    if rest := printer.accessors.get(f"{buffer.name} rest"):
        struct = buffer.type
        assert isinstance(struct, Struct)
        names["rest"] = rest
        table = declare_struct(struct), (end_of(struct.members[-1]) + 3) // 4, buffer.stray_type
    _add(printer, "rows", table, binding=buffer.name, names=names)


def _add_size(printer: Printer, declared: DeclaredMemory, bound: BoundVariable) -> None:
    accesses = [
        value
        for entry in printer.layout.module.entry_points
        for value in entry.accesses
        if value.detail is not None and value.detail.resource is declared.memory
    ]
    if declared.fields[0].is_atomic or not suits_vectors(printer.ir, accesses):
        return
    names: dict[str, str] = {}
    loads = set()
    for value in accesses:
        access = access_of(value)
        if value.op is ops.STORE:
            names["store"] = raw_store(printer, Words(declared, access))
        else:
            loads.add((access.count, value.type))
            name = accessor(printer, Words(declared, access), value.type)
            names[load_placeholder(access.count, value.type)] = name
    table = declared.fields[0].type, bound.buffer_type, tuple(sorted(loads)), "store" in names
    _add(printer, "size", table, binding=declared.name, names=names)


def _add_depth_buffer(printer: Printer, declared: DeclaredTexture) -> None:
    if "d3d_stored_depth" in printer.functions:
        _add(printer, "depth-format", binding=declared.name)
    # Until a draw chooses multisampling, the sample index is passed as the mip level.
    if load := known_accessor(printer, declared, "load_level"):
        entry = printer.layout.module.entry_points[0]
        if entry.interface.assumes_coverage:
            printer.functions[ASSUMED_COVERAGE] = f"const {ASSUMED_COVERAGE} = 1u;"
        table, names = (True, entry.interface.assumes_coverage), {"load": load, "main": entry.name}
        _add(printer, "sample-count", table, binding=declared.name, names=names)


def _add_format(printer: Printer, declared: DeclaredTexture, bound: BoundVariable) -> None:
    texture = declared.texture
    axes = ["elements"] if texture.dimension.is_buffer else ["width", "height", "depth"]
    names = dict(zip(axes, declared.host_sizes, strict=False))
    uses = set()
    for access in printer.layout.texture_accesses:
        if access.texture is texture and access.use != textures.QUERIED:
            uses.add((access.op.name, access.function))
            names[verb_of(access)] = known_accessor(printer, declared, verb_of(access)) or ""
    table = (
        texture.is_uav,
        texture.dimension.name,
        texture.reading,
        declared.uses,
        texture.is_coherent,
        bool(declared.host_sizes),
        tuple(sorted(uses)),
        printer.layout.stage,
        printer.layout.options.guards,
        printer.tracks_discard,
    )
    default = f"{'buffer' if declared.is_in_buffer else 'texture'} {bound.format}"
    _add(printer, "format", table, binding=declared.name, default=default, names=names)
