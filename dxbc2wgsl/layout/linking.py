"""Chooses the varyings of a pair: those that the pixel shader reads, and those it discards by."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32, SignatureElement
from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.interface import (
    InputRow,
    Port,
    Varying,
    components_of,
    components_with,
    element_at,
    is_varying,
    used_mask,
)
from dxbc2wgsl.ir.lanes import NO_LANES, Lane
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, lane_of
from dxbc2wgsl.ir.types import NOTHING, type_for_uses
from dxbc2wgsl.passes.io.outputs import INDICES, ask_for_index, has_clip_feature
from dxbc2wgsl.passes.io.varyings import DEFAULT_LOCATIONS, element_name

_MODE_NAMES: Final = "none flat smooth centroid linear linear_centroid sample linear_sample".split()


def link_varyings(outputs: list[SignatureElement], fragment: EntryPoint) -> list[Varying]:
    """`outputs` is the vertex shader's signature. The pixel shader has yet to be laid out."""
    varyings: list[Varying] = []
    for row in fragment.interface.rows:
        varyings += _read_from(row, outputs, fragment)
    tests = _tests(outputs, fragment)
    if len(varyings) + len(tests) > _room(outputs, fragment):
        varyings = _packed(fragment.ir, varyings)
    varyings += tests
    for location, varying in enumerate(varyings):
        varying.port.location = location
    fragment.interface.varyings = varyings
    return varyings


def _read_from(
    row: InputRow, outputs: list[SignatureElement], fragment: EntryPoint
) -> list[Varying]:
    """One varying for each semantic of the register that is read."""
    elements = [
        element
        for element in fragment.interface.input_signature
        if element.register == row.register and is_varying(element)
    ]
    unclaimed = row.mask
    for element in elements:
        unclaimed &= ~element.mask
    varyings = []
    claimed = 0
    for element in elements:
        mask = (element.mask | unclaimed) & ~claimed
        claimed |= mask
        if not mask & row.mask:
            continue
        used = used_mask(fragment.ir, row.lanes) & mask
        lanes = [
            fragment.ir.lane(row.lanes, at) if used >> at & 1 else NO_LANES
            for at in range(4)
            if mask >> at & 1
        ]
        if element.system_value in INDICES and not components_with(outputs, element.system_value):
            _read_as_zero(fragment, lanes)
            continue
        _check_match(element, outputs, fragment, row)
        if used:
            port = _port(fragment.ir, element_name(element), row.mode, lanes)
            port.elements = [element]
            varyings.append(Varying(port, components_of(row.register, mask), lanes))
    return varyings


def _read_as_zero(fragment: EntryPoint, lanes: list[Lane]) -> None:
    for lane in lanes:
        if lane:
            zero = fragment.module.leaf(ops.FIRST_LAYER, U32, 1)
            fragment.module.variables.add_part(lane, lane_of(zero))
            fragment.note(ops.FIRST_LAYER)


def _port(ir: Arena, name: str, mode: int, lanes: list[Lane]) -> Port:
    wanted = 0
    for lane in lanes:
        wanted |= ir.wanted(lane) if lane else NOTHING
    port = Port(name, type_for_uses(wanted) if mode == io.FLAT else F32, len(lanes))
    port.mode = mode
    return port


def _check_match(
    wanted: SignatureElement, outputs: list[SignatureElement], fragment: EntryPoint, row: InputRow
) -> None:
    """Direct3D connects registers whatever they hold, and only its debug layer makes this check."""
    problem = "the vertex shader does not write it"
    for given in outputs:
        if given.name.lower() == wanted.name.lower() and given.index == wanted.index:
            starts_alike = given.mask & -given.mask == wanted.mask & -wanted.mask
            if given.register == wanted.register and starts_alike:
                return
            problem = f"the vertex shader writes it to {_place('o', given)}"
    held = element_at(outputs, wanted.register, wanted.mask)
    fragment.diagnostics.warn(
        "mismatched-varying",
        f"the pixel shader reads {_semantic(wanted)} from {_place('v', wanted)}, and {problem}. "
        f"Stages meet by register, so it gets {_semantic(held) if held else 0}: check that the two "
        "shaders belong together",
        row.declared.origin,
    )


def _semantic(element: SignatureElement) -> str:
    return ascii(element.name + str(element.index))


def _place(letter: str, element: SignatureElement) -> str:
    components = "".join(["xyzw"[at] for at in range(4) if element.mask >> at & 1])
    return f"{letter}{element.register}.{components}"


def _tests(outputs: list[SignatureElement], fragment: EntryPoint) -> list[Varying]:
    tests = _distances(outputs, system_values.CULL_DISTANCE, "not_culled")
    if not has_clip_feature(fragment.options):
        clips = _distances(outputs, system_values.CLIP_DISTANCE, "clip_distances")
        if clips and fragment.options.sample_count != 1:
            fragment.diagnostics.warn(
                "approximate-clipping",
                "without the feature clip-distances, SV_ClipDistance discards whole pixels and "
                "not samples: set sample_count to 1 if the render target has one",
                assumed=Setting("sample_count", 1),
            )
        tests += clips
    for system_value in INDICES:
        written = components_with(outputs, system_value)
        if written:
            port = Port("destination", U32, 1)
            port.mode = io.FLAT
            port.test = system_value
            ask_for_index(fragment, system_value)
            tests.append(Varying(port, written[:1], []))
    return tests


def _distances(outputs: list[SignatureElement], system_value: int, name: str) -> list[Varying]:
    written = components_with(outputs, system_value)
    varyings = []
    for start in range(0, len(written), 4):
        part = written[start : start + 4]
        port = Port(name, F32, len(part))
        port.mode = io.PERSPECTIVE
        port.test = system_value
        varyings.append(Varying(port, part, []))
    return varyings


def _room(outputs: list[SignatureElement], fragment: EntryPoint) -> int:
    """Locations within WebGPU's default limit, or the target's if that is lower."""
    options = fragment.options
    limit = min(options.limits.get("maxInterStageShaderVariables", 32), DEFAULT_LOCATIONS)
    clips = components_with(outputs, system_values.CLIP_DISTANCE)
    by_vertex = (len(clips) + 3) // 4 if has_clip_feature(options) else 0
    by_fragment = len(fragment.interface.builtins) + fragment.interface.is_per_sample
    for builtin in fragment.interface.builtins:
        if builtin.row.number in (system_values.POSITION, system_values.SAMPLE_INDEX):
            by_fragment -= 1
    return limit - max(by_vertex, by_fragment)


def _packed(ir: Arena, varyings: list[Varying]) -> list[Varying]:
    """Only the components that are read, four to a location for each interpolation mode."""
    packed: list[Varying] = []
    for mode in range(len(_MODE_NAMES)):
        components = [
            (varying, at)
            for varying in varyings
            for at, lane in enumerate(varying.lanes)
            if varying.port.mode == mode and lane
        ]
        for start in range(0, len(components), 4):
            part = components[start : start + 4]
            lanes = [varying.lanes[at] for varying, at in part]
            port = _port(ir, f"{_MODE_NAMES[mode]}{start // 4}", mode, lanes)
            for varying, _ in part:
                if varying.port.elements[0] not in port.elements:
                    port.elements.append(varying.port.elements[0])
            written = [varying.components[at] for varying, at in part]
            packed.append(Varying(port, written, lanes))
    return packed
