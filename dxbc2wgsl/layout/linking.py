"""Makes one stage's outputs meet the next one's inputs, and chooses the varyings of a pair.

A pair's varyings are the inputs that the pixel shader reads, and any value that it must test to
discard pixels, such as a clip distance.
"""

from typing import Final

from dxbc2wgsl.datatypes import F32, U32, SignatureElement
from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.ir.interface import (
    UNWRITTEN,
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
from dxbc2wgsl.ir.nodes import COMPONENTS, Arena, lane_of
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.ir.types import NOTHING, type_for_uses
from dxbc2wgsl.passes.io.outputs import INDICES, ask_for_index, has_clip_feature
from dxbc2wgsl.passes.io.varyings import DEFAULT_LOCATIONS, element_name

_MODE_NAMES: Final = "none flat smooth centroid linear linear_centroid sample linear_sample".split()


class Junction:
    """Where two stages meet. They link by register or semantic, as the later's `links_by` says."""

    def __init__(
        self, producer: str, outputs: list[SignatureElement], consumer: Description
    ) -> None:
        self.outputs = outputs
        self._producer = producer
        self._consumer = consumer

    def source(self, wanted: SignatureElement) -> SignatureElement | None:
        if self._consumer.links_by == "register":
            return element_at(self.outputs, wanted.register, wanted.mask)
        return self._namesake(wanted)

    def components(self, wanted: SignatureElement, mask: int) -> list[int]:
        """For each component of the input that is in the mask, the output that feeds it."""
        if self._consumer.links_by == "register":
            return components_of(wanted.register, mask)
        given = self.source(wanted)
        written = components_of(given.register, given.mask) if given else []
        places = [each - COMPONENTS[wanted.mask][0] for each in COMPONENTS[mask]]
        return [written[at] if 0 <= at < len(written) else UNWRITTEN for at in places]

    def mismatch(self, wanted: SignatureElement) -> str:
        """Describes a mismatch, if any. Direct3D links anyway, so this is only a warning."""
        held, namesake = self.source(wanted), self._namesake(wanted)
        if namesake and self.components(wanted, wanted.mask)[0] == _first_component(namesake):
            return ""
        problem = f"writes it to {_place('o', namesake)}" if namesake else "does not write it"
        return (
            f"the {self._consumer.stage} shader reads {_semantic(wanted)} from "
            f"{_place('v', wanted)}, and the {self._producer} shader {problem}. Stages meet by "
            f"{self._consumer.links_by}, so it gets {_semantic(held) if held else 0}: check that "
            "the two shaders belong together"
        )

    def _namesake(self, wanted: SignatureElement) -> SignatureElement | None:
        """Returns the output that has the input's semantic, if any.

        A geometry shader may write it once for each stream, so one in the input's place is
        preferred.
        """
        found = None
        for given in self.outputs:
            is_alike = given.index == wanted.index and given.name.lower() == wanted.name.lower()
            if is_alike and (found is None or _first_component(found) != _first_component(wanted)):
                found = given
        return found


def _first_component(element: SignatureElement) -> int:
    return components_of(element.register, element.mask)[0]


def link_varyings(junction: Junction, fragment: EntryPoint) -> list[Varying]:
    """Chooses and numbers the pair's varyings. Call this before the pixel shader is laid out."""
    outputs = junction.outputs
    varyings: list[Varying] = []
    for row in fragment.interface.rows:
        varyings += _read_from(row, junction, fragment)
    tests = _tests(outputs, fragment)
    if len(varyings) + len(tests) > _room(outputs, fragment):
        varyings = _packed(fragment.ir, varyings)
    varyings += tests
    for location, varying in enumerate(varyings):
        varying.port.location = location
    fragment.interface.varyings = varyings
    return varyings


def _read_from(row: InputRow, junction: Junction, fragment: EntryPoint) -> list[Varying]:
    """One varying for each semantic of the register that is read."""
    outputs = junction.outputs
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
        if problem := junction.mismatch(element):
            fragment.diagnostics.warn("mismatched-varying", problem, row.declared.origin)
        if used:
            port = _port(fragment.ir, element_name(element), row.mode, lanes)
            port.elements = [element]
            varyings.append(Varying(port, junction.components(element, mask), lanes))
    return varyings


def _read_as_zero(fragment: EntryPoint, lanes: list[Lane]) -> None:
    zeros = Replacements(fragment.ir)
    for lane in lanes:
        if lane:
            zero = fragment.module.leaf(ops.FIRST_LAYER, U32, 1)
            zeros.add_part(lane, lane_of(zero))
            fragment.operations.add(ops.FIRST_LAYER)
    zeros.apply_everywhere(fragment.blocks)


def _port(ir: Arena, name: str, mode: int, lanes: list[Lane]) -> Port:
    wanted = 0
    for lane in lanes:
        wanted |= ir.wanted(lane) if lane else NOTHING
    port = Port(name, type_for_uses(wanted) if mode == io.FLAT else F32, len(lanes))
    port.mode = mode
    return port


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
    """How many varyings fit in WebGPU's default limit, or in the target's if that is lower."""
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
    """Packs the components that are read four to a location, by interpolation mode."""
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
                    port.elements = [*port.elements, varying.port.elements[0]]
            written = [varying.components[at] for varying, at in part]
            packed.append(Varying(port, written, lanes))
    return packed
