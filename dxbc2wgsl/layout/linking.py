"""Chooses the varyings of a pair: those that the pixel shader reads, and those it discards by."""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32, SignatureElement
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.errors import UnsupportedError
from dxbc2wgsl.ir import ports, system_values
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.nodes import Lane, named
from dxbc2wgsl.ir.ports import InputRow, Port, Varying, slots_of
from dxbc2wgsl.ir.routing import INDICES, ask_for_index, has_clip_feature, slots_with
from dxbc2wgsl.ir.types import type_for_uses
from dxbc2wgsl.ir.varyings import DEFAULT_LOCATIONS, element_name, is_varying

_STAGE_NAMES: Final = ["pixel", "vertex", "geometry", "hull", "domain", "compute"]
_MODE_NAMES: Final = [
    "",
    "flat",
    "smooth",
    "centroid",
    "linear",
    "linear_centroid",
    "sample",
    "linear_sample",
]


def check_stages(vertex: Program, pixel: Program) -> None:
    if vertex.stage != dxbc.VERTEX or pixel.stage != dxbc.PIXEL:
        raise UnsupportedError(
            "cannot-link",
            f"linking takes a vertex shader and then a pixel shader, and these are a "
            f"{_STAGE_NAMES[vertex.stage]} and a {_STAGE_NAMES[pixel.stage]} shader",
        )


def link_varyings(vertex: Program, fragment: Function) -> list[Varying]:
    """Call it after the pixel shader's passes and before its layout."""
    varyings: list[Varying] = []
    for row in fragment.ports.rows:
        varyings += _read_from(row, vertex, fragment)
    tests = _tests(vertex, fragment)
    if len(varyings) + len(tests) > _room(vertex, fragment):
        varyings = _packed(varyings)
    varyings += tests
    for location, varying in enumerate(varyings):
        varying.port.location = location
    fragment.ports.varyings = varyings
    return varyings


def _read_from(row: InputRow, vertex: Program, fragment: Function) -> list[Varying]:
    """One varying for each semantic of the register that is read."""
    elements = [
        element
        for element in fragment.program.inputs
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
        used = row.used_mask() & mask
        lanes = [row.lanes[at] if used >> at & 1 else None for at in range(4) if mask >> at & 1]
        if element.system_value in INDICES and not slots_with(vertex.outputs, element.system_value):
            _read_as_zero(lanes)
            fragment.ports.reads_first_layer |= bool(used)
            continue
        _check_match(element, vertex, fragment, row)
        if used:
            port = _port(element_name(element), row.mode, lanes)
            port.elements = [element]
            varyings.append(Varying(port, slots_of(row.register, mask), system_values.NONE))
            varyings[-1].lanes = lanes
    return varyings


def _read_as_zero(lanes: list[Lane | None]) -> None:
    for lane in lanes:
        if lane is not None:
            lane.value = named("d3d_first_layer()", U32, 1)
            lane.component = 0


def _port(name: str, mode: int, lanes: list[Lane | None]) -> Port:
    wanted = 0
    for lane in lanes:
        if lane is not None:
            wanted |= lane.wanted
    port = Port(name, type_for_uses(wanted) if mode == ports.FLAT else F32, len(lanes))
    port.mode = mode
    return port


def _check_match(
    wanted: SignatureElement, vertex: Program, fragment: Function, row: InputRow
) -> None:
    """Direct3D connects registers, whatever they hold. Its debug layer asks what we ask."""
    problem = "the vertex shader does not write it"
    for given in vertex.outputs:
        if given.name.lower() == wanted.name.lower() and given.index == wanted.index:
            starts_alike = given.mask & -given.mask == wanted.mask & -wanted.mask
            if given.register == wanted.register and starts_alike:
                return
            problem = f"the vertex shader writes it to {_place('o', given)}"
    raise fragment.diagnostics.refuse(
        "cannot-link",
        f"the pixel shader reads {wanted.name + str(wanted.index)!a} from {_place('v', wanted)}, "
        f"and {problem}: give both the same semantics in the same order, SV_Position included",
        row.declaration.offset,
    )


def _place(letter: str, element: SignatureElement) -> str:
    components = "".join(["xyzw"[at] for at in range(4) if element.mask >> at & 1])
    return f"{letter}{element.register}.{components}"


def _tests(vertex: Program, fragment: Function) -> list[Varying]:
    tests = _distances(vertex, system_values.CULL_DISTANCE, "not_culled")
    if not has_clip_feature(fragment.options):
        clips = _distances(vertex, system_values.CLIP_DISTANCE, "clip_distances")
        if clips and fragment.options.sample_count != 1:
            fragment.diagnostics.warn(
                "approximate-clipping",
                "without the feature clip-distances, SV_ClipDistance discards whole pixels and "
                "not samples: set sample_count to 1 if the render target has one",
            )
        tests += clips
    for system_value in INDICES:
        slots = slots_with(vertex.outputs, system_value)
        if slots:
            port = Port("destination", U32, 1)
            port.mode = ports.FLAT
            port.pieces = ask_for_index(fragment, system_value)
            fragment.ports.is_routed = True
            tests.append(Varying(port, slots[:1], system_value))
    return tests


def _distances(vertex: Program, system_value: int, name: str) -> list[Varying]:
    slots = slots_with(vertex.outputs, system_value)
    varyings = []
    for start in range(0, len(slots), 4):
        part = slots[start : start + 4]
        port = Port(name, F32, len(part))
        port.mode = ports.PERSPECTIVE
        varyings.append(Varying(port, part, system_value))
    return varyings


def _room(vertex: Program, fragment: Function) -> int:
    """Locations within WebGPU's default limit, or the target's if that is lower."""
    options = fragment.options
    limit = min(options.limits.get("maxInterStageShaderVariables", 32), DEFAULT_LOCATIONS)
    clips = slots_with(vertex.outputs, system_values.CLIP_DISTANCE)
    by_vertex = (len(clips) + 3) // 4 if has_clip_feature(options) else 0
    by_fragment = len(fragment.ports.builtins) + fragment.ports.is_per_sample
    for builtin in fragment.ports.builtins:
        if builtin.row.number in (system_values.POSITION, system_values.SAMPLE_INDEX):
            by_fragment -= 1
    return limit - max(by_vertex, by_fragment)


def _packed(varyings: list[Varying]) -> list[Varying]:
    """Only the components that are read, four to a location for each interpolation mode."""
    packed: list[Varying] = []
    for mode in range(len(_MODE_NAMES)):
        components = [
            (varying, at)
            for varying in varyings
            for at, lane in enumerate(varying.lanes)
            if varying.port.mode == mode and lane is not None
        ]
        for start in range(0, len(components), 4):
            part = components[start : start + 4]
            lanes = [varying.lanes[at] for varying, at in part]
            port = _port(f"{_MODE_NAMES[mode]}{start // 4}", mode, lanes)
            for varying, _ in part:
                if varying.port.elements[0] not in port.elements:
                    port.elements.append(varying.port.elements[0])
            slots = [varying.slots[at] for varying, at in part]
            packed.append(Varying(port, slots, system_values.NONE))
            packed[-1].lanes = lanes
    return packed
