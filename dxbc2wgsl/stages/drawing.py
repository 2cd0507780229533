"""The render pipeline: a vertex shader of ours that hands records to the pixel shader."""

from dataclasses import replace
from functools import lru_cache
from typing import Final, NamedTuple

from dxbc2wgsl.datatypes import F32, U32, SignatureElement
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values as sv
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.ir.interface import (
    HANDED_BY_NAME,
    StageRegister,
    as_plain,
    components_of,
    components_with,
    element_at,
    is_handed,
)
from dxbc2wgsl.ir.lanes import NO_SOURCES, ZERO, Lanes, constant, repeat, sources_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Callee, lane_of
from dxbc2wgsl.layout.bindings import number_bindings
from dxbc2wgsl.layout.interface import lay_out_interface
from dxbc2wgsl.layout.linking import Junction, link_varyings
from dxbc2wgsl.layout.resources import lay_out_resources
from dxbc2wgsl.options import Options
from dxbc2wgsl.passes.pipeline import run_passes
from dxbc2wgsl.reflection.shader import Shader
from dxbc2wgsl.stages.matching import cannot_link, check_reads, check_stage
from dxbc2wgsl.stages.modules import finish, new_entry_point
from dxbc2wgsl.wgsl.wrappers import WRAPPERS, Wrapper

_REJECTIONS: Final = {
    sv.CULL_DISTANCE: "is_culled",
    sv.TARGET_INDEX: "is_in_other_layer",
    sv.VIEWPORT_INDEX: "is_in_other_viewport",
}
_NOWHERE: Final = (0x40000000, 0x40000000, 0x40000000, 0x3F800000)  # (2, 2, 2, 1) is out of view
_NUMBER: Final = -1  # in place of a word of the record: the primitive's number


class Drawn(NamedTuple):
    """All that the render pipeline takes from the stages before it."""

    stage: str  # the last of them
    outputs: tuple[tuple[str, int, int, int, int, int], ...]  # as `SignatureElement` takes them


class Drawing(NamedTuple):
    vertex: Shader
    fragment: Shader
    is_indexed: bool
    written: set[int]  # the system values that the last stage gives
    wrapper: Wrapper


def link_drawing(drawn: Drawn, pixel: Description | None, options: Options) -> Drawing:
    """With no pixel shader, only depth is drawn."""
    last, outputs = drawn.stage, [SignatureElement(*each) for each in drawn.outputs]
    shader = pixel or Description("pixel")
    check_stage("pixel", shader)
    handed = _Handed(last, outputs, shader)
    fragment = shader.lift_with_plain_inputs(options)
    run_passes(fragment)
    written = {each.system_value for each in outputs}
    if pixel and sv.POSITION not in written:
        message = f"the {last} shader writes no SV_Position, so nothing is drawn"
        fragment.diagnostics.warn("no-position", message)
    vertex = new_entry_point(_without_base_vertex(options), is_drawn=True)
    vertex.interface.output_signature = handed.signature
    vertex.interface.varyings = link_varyings(
        Junction("vertex", handed.signature, shader), fragment
    )
    _write_vertex_shader(vertex, handed, outputs)
    run_passes(vertex)

    layouts = [lay_out_resources(each.module) for each in (vertex, fragment)]
    number_bindings(layouts)
    signatures = [lay_out_interface(layouts[0], vertex), lay_out_interface(layouts[1], fragment)]
    vertex.diagnostics.host_notes = ()  # the plan says how to draw
    is_indexed = _NUMBER not in handed.words.values() and written.isdisjoint(_REJECTIONS)
    wrapper = WRAPPERS["draw_indexed" if is_indexed else "draw_listed"]
    taken = frozenset(each.binding for each in layouts[1].bindings if not each.group)
    return Drawing(
        finish(layouts[0], signatures[0], wrapper, taken=taken),
        finish(layouts[1], signatures[1], None, None, shader),
        is_indexed,
        written,
        wrapper,
    )


@lru_cache(64)
def _without_base_vertex(options: Options) -> Options:
    return replace(options, base_vertex=False)


class _Handed:
    """The outputs of our vertex shader, and the word of the record behind each component."""

    def __init__(self, last: str, outputs: list[SignatureElement], pixel: Description) -> None:
        self.signature: list[SignatureElement] = []
        self.words: dict[int, int] = {}
        self._junction = Junction(last, outputs, pixel)
        inputs, read = [each for each in pixel.inputs() if is_handed(each)], pixel.reads()
        by_register = [each for each in inputs if each.system_value not in HANDED_BY_NAME]
        check_reads(self._junction, pixel, by_register, read)
        for element in inputs:
            if any(e.register == element.register and e.mask & element.mask for e in read):
                self._add(as_plain(element), self._source(element, last, outputs))
        # The pixel shader's registers are kept, so what only the rasterizer reads comes after them.
        self.position = max((each.register + 1 for each in self.signature), default=0)
        position = components_with(outputs, sv.POSITION)
        element = SignatureElement("SV_Position", 0, sv.POSITION, F32, self.position, 15)
        self._add(element, components_of(position[0] // 4, 15) if position else [])
        clips = components_with(outputs, sv.CLIP_DISTANCE)[:8]
        for index, start in enumerate(range(0, len(clips), 4)):
            words, register = clips[start : start + 4], self.position + 1 + index
            mask = (1 << len(words)) - 1
            self._add(SignatureElement("", index, sv.CLIP_DISTANCE, F32, register, mask), words)

    def _add(self, element: SignatureElement, words: list[int]) -> None:
        self.signature.append(element)
        self.words |= zip(components_of(element.register, element.mask), words, strict=False)

    def _source(
        self, element: SignatureElement, last: str, outputs: list[SignatureElement]
    ) -> list[int]:
        if element.system_value not in HANDED_BY_NAME:
            words = self._junction.components(element, element.mask)
            return [word for word in words if element_at(outputs, word // 4, 15)]
        words = components_with(outputs, element.system_value)
        if element.system_value != sv.PRIMITIVE_ID or words:
            return words  # a layer or viewport that is not written reads as 0
        if last == "geometry":
            raise cannot_link(
                "the pixel shader reads SV_PrimitiveID, which a geometry shader has to pass on, "
                "and this one does not: link the shaders that the program uses together"
            )
        return [_NUMBER]


def _write_vertex_shader(
    entry: EntryPoint, handed: _Handed, outputs: list[SignatureElement]
) -> None:
    builder, ir = Builder(entry), entry.ir
    declared = StageRegister("v", 0, 1, 0)
    declared.system_value = sv.row_of(sv.VERTEX_INPUT, sv.VERTEX_ID)
    index = builder.append(ops.LOAD_INPUT, NO_SOURCES, 1)
    index.detail, index.type = declared, U32
    entry.interface.loads.append(index)

    def call(op: ops.Operation, name: str, number: int, width: int) -> Lanes:
        return builder.emit(op, sources_of(lane_of(index), constant(number)), width, Callee(name))

    lanes = {
        _NUMBER: builder.emit(ops.CALL_READ, sources_of(lane_of(index)), 1, Callee("primitive_id"))
    }
    for register in sorted({word // 4 for word in handed.words.values() if word != _NUMBER}):
        lanes |= enumerate(ir.each(call(ops.CALL_READ, "drawn", register, 4)), 4 * register)
    stored = {
        register: ir.gather(
            [
                lanes[handed.words[word]] if word in handed.words else ZERO
                for word in components_of(register, 15)
            ]
        )
        for register in sorted({each.register for each in handed.signature})
    }
    for system_value, name in _REJECTIONS.items():
        for word in components_with(outputs, system_value):
            nowhere = ir.gather([constant(bits) for bits in _NOWHERE])
            is_rejected = repeat(call(ops.CALL_TEST, name, word, 1), 4)
            sources = sources_of(stored[handed.position], nowhere, is_rejected)
            stored[handed.position] = builder.emit(ops.SELECT, sources, 4)
    for register, values in stored.items():
        entry.interface.stores.append(StageRegister("o", register, 15, 0))
        builder.emit(ops.STORE_OUTPUT, sources_of(values), 0, entry.interface.stores[-1])
    builder.append(ops.RETURN, NO_SOURCES, 0)
