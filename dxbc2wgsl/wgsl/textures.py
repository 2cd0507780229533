"""Writes the values that use a texture or a typed buffer."""

from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.nodes import Value
from dxbc2wgsl.ir.textures import Sampler, TextureAccess, texture_access_of
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.texel_buffers import buffer_accessor, buffer_query
from dxbc2wgsl.wgsl.texel_packing import fit_to_format
from dxbc2wgsl.wgsl.texture_loads import load_accessor


def texture_expression(printer: Printer, value: Value) -> str:
    """A call, or something that binds as tightly as one."""
    access = texture_access_of(value)
    texture = access.texture
    kind = access.kind
    types = value.op.sources
    sources = [printer.operand(lanes, types[at]) for at, lanes in enumerate(value.sources)]
    if kind is textures.STORE and not texture.is_in_buffer:
        assert texture.format is not None
        sources[-1] = fit_to_format(printer, texture.format, sources[-1])
    arguments = ", ".join(sources)
    if access.sampler is not None:
        return _lookup(access, access.sampler, arguments)
    if texture.is_in_buffer:
        if kind.use == textures.QUERIED:
            return buffer_query(texture, kind)
        return f"{buffer_accessor(printer, access)}({arguments})"
    if kind is textures.LAYERS and texture.layer_names:
        return f"{len(texture.layer_names)}u"
    if kind.use == textures.LOADED:
        is_whole = len(value.sources) == len(types)
        if printer.function.options.guards or texture.layer_names:
            return f"{load_accessor(printer, texture, is_whole)}({arguments})"
        arguments += "" if is_whole else ", 0"
    return f"{kind.name}({texture.wgsl_name}{', ' if arguments else ''}{arguments})"


def _lookup(access: TextureAccess, sampler: Sampler, arguments: str) -> str:
    kind = access.kind
    texture = access.texture
    name = texture.depth_name if kind.use == textures.COMPARED else texture.wgsl_name
    if kind is textures.GATHER:
        name = f"{access.channel}, {name}"
    if access.offset:
        listed = ", ".join([str(texels) for texels in access.offset])
        arguments += f", vec{len(access.offset)}i({listed})"
    return f"{kind.name}({name}, {sampler.names[access.sampler_type()]}, {arguments})"
