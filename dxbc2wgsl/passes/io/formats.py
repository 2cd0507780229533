"""Fits attributes and render targets to the formats that the options give.

Direct3D passes their bits on whatever the shader declares, and WebGPU wants the two to agree.
"""

from typing import Final

from dxbc2wgsl.datatypes import F32, I32, U32, SignatureElement
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.interface import Port
from dxbc2wgsl.ir.lanes import Lanes, bits_of, constant, is_constant
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.simplify import ONES, apply
from dxbc2wgsl.ir.textures import texel_type
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import semantic_keys
from dxbc2wgsl.webgpu.formats import find_format

_TYPES: Final = {"f32": F32, "i32": I32, "u32": U32}


def _type_named(name: str) -> int:
    format = find_format(name)
    return _TYPES[name] if format is None else texel_type(format.reading)


def attribute_type(options: Options, element: SignatureElement) -> int:
    types = options.attribute_types
    for key, name in types.items() if types else ():
        if key.upper() in semantic_keys(element.name, element.index):
            return _type_named(name)
    return element.type


def target_type(entry: EntryPoint, register: int, element: SignatureElement) -> int:
    types = entry.options.target_types
    name = types.get(f"o{register}") if types else None
    type = element.type if name is None else _type_named(name)
    if (type == F32) != (element.type == F32):
        entry.diagnostics.warn(
            "mismatched-target",
            f"Direct3D does not define what o{register} writes to a target of {name}, as one holds "
            "floats and the other integers. The bits are passed on",
        )
    return type


def fit_results(entry: EntryPoint) -> None:
    """Fits a pixel shader's results to their targets, as Direct3D does.

    An integer is clamped to its format's range. NaN becomes 0 in depth and in normalised formats.
    """
    builder = Builder(entry)
    for block in entry.blocks:
        if block.values[-1].op is ops.RETURN:
            builder.block, ending = block, block.values.pop()
            builder.origin = ending.origin
            for at, port in enumerate(entry.interface.results):
                ending.sources[at] = _fit(builder, port, ending.sources[at])
            block.values.append(ending)


def _fit(builder: Builder, port: Port, lanes: Lanes) -> Lanes:
    if port.builtin:
        return _without_nan(builder, lanes) if port.builtin == "frag_depth" else lanes
    format = find_format(builder.entry.options.target_types.get(f"o{port.location}", ""))
    if format is None or format.is_whole_words or not format.shifts:
        return _without_nan(builder, lanes) if format and format.reading == "unorm" else lanes
    bits = format.bits + format.bits[:1] * (4 - format.channels)
    if format.reading == "uint":
        return apply(
            builder, ops.UMIN, lanes, builder.ir.gather([constant((1 << n) - 1) for n in bits])
        )
    if format.reading == "sint":
        limit = 1 << bits[0] - 1
        lanes = apply(builder, ops.IMAX, lanes, constant(-limit & ONES))
        return apply(builder, ops.IMIN, lanes, constant(limit - 1))
    return _without_nan(builder, lanes) if format.reading.endswith("norm") else lanes


def _without_nan(builder: Builder, lanes: Lanes) -> Lanes:
    if is_constant(lanes) and all(
        bits_of(lane) & 0x7FFFFFFF <= 0x7F800000 for lane in builder.ir.each(lanes)
    ):
        return lanes
    return apply(builder, ops.ZERO_NAN, lanes)
