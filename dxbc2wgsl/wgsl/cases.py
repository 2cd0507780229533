"""The cases of each choice that choices.py lists, as bundle.schema.json describes them.

Many modules share a table of cases, so its texts have `${name}` in place of a module's own names.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, Final, NamedTuple

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.diagnostics.collecting import Diagnostics
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import textures
from dxbc2wgsl.ir.interface import ASSUMED_COVERAGE
from dxbc2wgsl.ir.module import EntryPoint, Module
from dxbc2wgsl.ir.textures import DIMENSIONS, Texture, TextureAccess, texel_type
from dxbc2wgsl.layout.storage_textures import bind_in_buffer, bind_in_texture, storage_access
from dxbc2wgsl.layout.variables import Layout
from dxbc2wgsl.options import Options
from dxbc2wgsl.passes.textures.comparisons import MARGINS, MOST_STEPS
from dxbc2wgsl.webgpu.formats import Format, all_formats, storage_feature
from dxbc2wgsl.webgpu.pipelines import Stage
from dxbc2wgsl.wgsl import filtering, library, raw_vectors
from dxbc2wgsl.wgsl.module import declare_binding
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.texel_buffers import buffer_accessor
from dxbc2wgsl.wgsl.textures import load_accessor, store_accessor
from dxbc2wgsl.wgsl.types import function_text, type_name

Cases = Iterator[tuple[str, dict[str, Any]]]

_PLACE: Final = "@group(${group}) @binding(${binding})"
_STAND_IN: Final = "RESOURCE"  # the name under which a resource's accessors are generated
_COPIED_ROW_BYTES: Final = 256  # WebGPU copies texture rows to a buffer at multiples of this pitch
_DEPTH_TESTS: Final = {
    "never": "false",
    "equal": "depth == stored",
    "less-equal": "depth <= stored",
    "greater": "depth > stored",
    "not-equal": "depth != stored",
    "greater-equal": "depth >= stored",
    "always": "true",
}


def table_of(on: str, *arguments: Any) -> dict[str, Any]:
    """Returns the table of cases for one kind of choice.

    Cases share most of their helpers, so each declaration is stored once.
    """
    texts: dict[str, int] = {}
    cases = dict(_MAKERS[on](*arguments))
    for case in cases.values():
        case["declare"] = [texts.setdefault(each, len(texts)) for each in case["declare"]]
    return {"declarations": list(texts), "cases": cases}


def _returning(head: str, expression: str) -> dict[str, Any]:
    """A case that declares one function, and the helpers that it calls."""
    helpers: dict[str, str] = {}
    expression = re.sub(r"\bd3d_(\w+)", lambda m: library.require(m[1], 1, helpers), expression)
    return {"declare": [function_text(f"fn {head}", [f"return {expression};"]), *helpers.values()]}


def _unorm_depths() -> list[tuple[str, int]]:
    depths = (each for each in all_formats() if each.reading == "depth")
    return [(each.name, each.unorm_steps()) for each in depths if each.unorm_steps()]


def _comparison() -> Cases:
    """Yields cases that round a comparison's reference, as passes/textures/comparisons.py does."""
    head, clamped = "${reference}(value: f32) -> f32", "d3d_exact_saturate(value)"
    for name, steps in _unorm_depths():
        if steps > MOST_STEPS:
            yield name, _returning(head, clamped)
            continue
        margins = {name: 0.0} | {f"{name} {function}": each for function, each in MARGINS.items()}
        for key, margin in margins.items():
            yield key, _returning(head, f"(round({clamped} * {steps}.0) + {margin}) / {steps}.0")


def _depth_format() -> Cases:
    for name, steps in _unorm_depths():
        rounded = f"round(d3d_exact_saturate(depth) * {steps}.0)"
        yield name, _returning("d3d_stored_depth(depth: f32) -> f32", rounded)


def _depth_compare() -> Cases:
    for function, test in _DEPTH_TESTS.items():
        yield function, _returning("d3d_depth_test(depth: f32, stored: f32) -> bool", test)


def _sample_count(is_depth_buffer: bool = False, assumes_coverage: bool = False) -> Cases:
    if not is_depth_buffer:
        yield "4", _returning("d3d_sample_count() -> u32", "4u")
        return
    case = _returning("${load}(i: vec2u, j: u32) -> vec4f", "textureLoad(${name}, i, j)")
    case["declare"].append(_PLACE + " var ${name}: texture_multisampled_2d<f32>;")
    texture = {"sampleType": "unfilterable-float", "viewDimension": "2d", "multisampled": True}
    if assumes_coverage:
        parameter = f"@builtin(sample_mask) {ASSUMED_COVERAGE}: u32"
        case["replace"] = {"fn ${main}(": f"fn ${{main}}({parameter}, "}
    yield "4", case | {"layout": {"texture": texture}}


def _blend_sources(struct: str) -> Cases:
    yield (
        "2",
        {"declare": [struct], "enable": "dual_source_blending", "feature": "dual-source-blending"},
    )


def _channels(type: int, reads_alpha: bool, pads_with_one: bool) -> Cases:
    texel = type_name(type, 4)
    swizzles = {"no-alpha": "value.xyz, 1"} if reads_alpha else {}
    if pads_with_one:
        swizzles = {"r": "value.x, 1, 1, 1", "rg": "value.xy, 1, 1"}
    elif type == F32:
        swizzles["depth"] = "value.x, 0, 0, 1"
    elif type == U32:
        swizzles["stencil"] = "0, value.x, 0, 1"
    for key, lanes in swizzles.items():
        yield key, _returning(f"${{channels}}(value: {texel}) -> {texel}", f"{texel}({lanes})")


def _rows(struct: str = "", first: int = 0, type: int = 0) -> Cases:
    """Yields the case for a constant buffer that is bound with more rows than it declares.

    A `struct` ends before the row `first`, and gains a member for the rows from there on.
    """
    declarations = ["const ${length} = ${rows}u;"]
    if struct:
        row, count = type_name(type, 4), f"${{length}} - {first}u"
        body = [
            f"if i - {first}u < {count} {{ return ${{name}}.d3d_rest[i - {first}u]; }}",
            f"return {zero(type, 4)};",
        ]
        declarations += [
            f"{struct.removesuffix('}')}  d3d_rest: array<{row}, {count}>,\n}}",
            function_text(f"fn ${{rest}}(i: u32) -> {row}", body),
        ]
    yield "more", {"declare": declarations}


class _Uses(NamedTuple):
    """All that the accessors of a UAV texture or a typed buffer depend on, but for its format."""

    is_uav: bool
    dimension: str
    reading: str
    uses: int
    is_coherent: bool
    has_host_sizes: bool
    accesses: tuple[tuple[str, str], ...]  # each operation, with the function of an atomic
    stage: Stage
    guards: bool
    tracks_discard: bool


def _format(*arguments: Any) -> Cases:
    uses = _Uses(*arguments)
    is_buffer, is_updated = uses.dimension == "buffer", uses.uses & textures.UPDATED != 0
    sizes = (1, 2, 4, 8, 16) if uses.is_uav else (1, 2, 4, 8, 12, 16)
    for format in all_formats():
        if texel_type(format.reading) != texel_type(uses.reading) or format.bytes not in sizes:
            continue
        if is_updated and not (format.is_whole_words and format.channels == 1):
            continue
        holders = ["buffer"] if is_buffer else [] if is_updated else ["texture"]
        if uses.has_host_sizes and not is_buffer:
            holders += ["buffer", "copy"]
        for holder in holders:
            if case := _held_in(holder, format, uses):
                yield f"{holder} {format.name}", case


def _held_in(holder: str, format: Format, uses: _Uses) -> dict[str, Any] | None:
    """Returns one format's case, by laying out and printing a module of only this resource."""
    module = Module(Options(guards=uses.guards), Diagnostics([], str))
    EntryPoint(module, "main", "", uses.stage)
    address_space = spaces.READ_WRITE if uses.is_uav else spaces.READ_ONLY
    texture = Texture(address_space, 0, DIMENSIONS[uses.dimension], uses.reading)
    texture.is_coherent = uses.is_coherent
    module.add_resource(texture)
    layout = Layout(module)
    declared = layout.of_texture(texture)
    declared.name, declared.format, declared.uses = _STAND_IN, format, uses.uses
    case: dict[str, Any] = {}
    if holder == "texture":
        access = storage_access(layout, declared)
        feature = storage_feature(format, access)
        if feature is None:
            return None
        bound = bind_in_texture(layout, declared, format, access)
        case |= {"feature": feature} if feature else {}
    else:
        bound = bind_in_buffer(layout, declared, format)
        declared.row_multiple = _COPIED_ROW_BYTES // format.bytes if holder == "copy" else 1
        case["stride"] = format.bytes
    axes = ["elements"] if texture.dimension.is_buffer else ["width", "height", "depth"]
    declared.host_sizes = [f"{axis}_{_STAND_IN}" for axis in axes if uses.has_host_sizes]
    printer = Printer(layout)
    printer.tracks_discard = uses.tracks_discard
    for name, function in uses.accesses:
        each = TextureAccess(ops.BY_NAME[name], texture, None)
        each.function = function
        if declared.is_in_buffer:
            buffer_accessor(printer, declared, each)
        elif each.use == textures.LOADED:
            load_accessor(printer, declared, False)
        else:
            store_accessor(printer, declared)
    variable = _PLACE + declare_binding(bound).removeprefix("@group(0) @binding(0)")
    texts = [_with_placeholders(each) for each in (variable, *printer.functions.values())]
    return {"declare": texts, "layout": bound.entry(), **case}


def _with_placeholders(text: str) -> str:
    return re.sub(rf"\b(?:(\w+)_)?{_STAND_IN}\b", lambda m: f"${{{m[1] or 'name'}}}", text)


_MAKERS: Final[dict[str, Callable[..., Cases]]] = {
    "blend-sources": _blend_sources,
    "channels": _channels,
    "comparison": _comparison,
    "depth-compare": _depth_compare,
    "depth-format": _depth_format,
    "filter": filtering.cases,
    "format": _format,
    "rows": _rows,
    "sample-count": _sample_count,
    "size": raw_vectors.cases,
}
