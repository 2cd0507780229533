"""Lowers `store_output` to the results of a vertex or a fragment stage, which `return` takes.

It needs the stores just ahead of each `return`, and leaves the ports in `interface.results`.

    store_output [o0] a; store_output [o1] b; return
    ->  return a, b
"""

from typing import Final

from librt.vecs import vec

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.diagnostics import OptionsError, Setting
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.interface import (
    OUTPUT_REGISTERS,
    Output,
    Port,
    StageRegister,
    components_of,
    components_with,
    registers_of,
)
from dxbc2wgsl.ir.lanes import NO_LANES, ZERO, Lanes, repeat
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Arena, Value
from dxbc2wgsl.options import Options
from dxbc2wgsl.passes.io.formats import fit_results, target_type
from dxbc2wgsl.passes.io.varyings import register_port

INDICES: Final = [system_values.TARGET_INDEX, system_values.VIEWPORT_INDEX]


def lower_outputs(entry: EntryPoint) -> None:
    interface = entry.interface
    if entry.target_stage == "vertex":
        _add_vertex_results(entry)
    elif interface.stores:
        _add_fragment_results(entry)
    else:
        return
    interface.outputs = [output for port in interface.results for output in port.outputs]
    for block in entry.blocks:
        if block.values[-1].op is ops.RETURN:
            _return_stores(entry.ir, block.values, interface.outputs)
    if entry.target_stage == "fragment" and (
        entry.options.target_types or any(port.builtin for port in interface.results)
    ):
        fit_results(entry)


def _return_stores(ir: Arena, values: list[Value], outputs: list[Output]) -> None:
    ending = values.pop()
    # The extra register at the end stays 0, and holds the component that UNWRITTEN names.
    stored = vec[Lanes]([repeat(ZERO, 4)] * (OUTPUT_REGISTERS + 1))
    while values and values[-1].op is ops.STORE_OUTPUT:
        store = values.pop()
        assert isinstance(store.detail, StageRegister)
        stored[store.detail.register] = store.sources[0]
    ending.sources = vec[Lanes]([NO_LANES] * len(outputs))
    for at, output in enumerate(outputs):
        for word in output.components:
            ending.sources[at] = ir.extend(ending.sources[at], ir.lane(stored[word >> 2], word & 3))
    values.append(ending)


def has_clip_feature(options: Options) -> bool:
    return options.features is None or "clip-distances" in options.features


def ask_for_index(entry: EntryPoint, system_value: int) -> None:
    """WebGPU cannot send a primitive to a layer or a viewport.

    So the host draws once for each and says which is bound, and the shaders drop the primitives
    that belong to another.
    """
    if system_value == system_values.VIEWPORT_INDEX:
        entry.module.ask_host("viewport-index", ["viewport_index"])
        message = "draw once for each viewport, with its index in the host values"
    else:
        entry.module.ask_host("render-target-index", ["target_index", "target_count"])
        message = "draw once for each layer, with its index and their count in the host values"
    entry.diagnostics.note("draw-for-each-index", message)


def _add(entry: EntryPoint, port: Port, components: list[int]) -> None:
    port.outputs = [Output(components, port.type)]
    entry.interface.results.append(port)


def _add_vertex_results(entry: EntryPoint) -> None:
    signature = entry.interface.output_signature
    _add_position(entry)
    _add_distances(entry)
    if entry.interface.varyings is None:
        others = [each for each in signature if each.system_value != system_values.POSITION]
        for register in registers_of(others):
            _add(entry, register_port(signature, register), components_of(register, 15))
        return
    for varying in entry.interface.varyings:
        _add(entry, varying.new_port(), varying.components)


def _add_position(entry: EntryPoint) -> None:
    signature = entry.interface.output_signature
    port = Port("position", F32, 4)
    port.builtin = "position"
    position = components_with(signature, system_values.POSITION)
    if not position:
        entry.interface.results.append(port)
        entry.diagnostics.warn(
            "no-position",
            "the shader writes no SV_Position, so it draws nothing: it was written for stream "
            "output, or for a geometry or hull shader, so link it with those",
        )
        return
    _add(entry, port, components_of(position[0] >> 2, 15))
    # With no pixel shader to discard for it, a vertex shader moves vertices out of view.
    for system_value in INDICES if entry.interface.varyings is None else []:
        index = components_with(signature, system_value)
        if index:
            ask_for_index(entry, system_value)
            port.routes += (system_value,)
            port.outputs = [*port.outputs, Output(index[:1], U32)]
            entry.diagnostics.warn(
                "needs-link",
                "until this shader is linked with its pixel shader, all vertices of a primitive "
                "must have the same SV_RenderTargetArrayIndex and SV_ViewportArrayIndex",
            )


def _add_distances(entry: EntryPoint) -> None:
    clips = components_with(entry.interface.output_signature, system_values.CLIP_DISTANCE)
    culls = components_with(entry.interface.output_signature, system_values.CULL_DISTANCE)
    is_linked = entry.interface.varyings is not None
    if culls and not is_linked:
        entry.diagnostics.warn(
            "needs-link",
            "SV_CullDistance culls nothing until this shader is linked with its pixel shader",
        )
    if clips and has_clip_feature(entry.options):
        port = Port("clip_distances", F32, len(clips))
        port.builtin = "clip_distances"
        entry.interface.results.append(port)
        port.outputs = [Output([component], F32) for component in clips]
        entry.module.require_feature("clip-distances")
    elif clips and not is_linked:
        raise entry.diagnostics.refuse(
            "missing-feature",
            "without the feature clip-distances, the pixel shader has to apply SV_ClipDistance: "
            "link the two shaders, or add the feature to the `features` option",
        )


def _add_fragment_results(entry: EntryPoint) -> None:
    for output in entry.interface.stores:
        if output.system_value is not None:
            port = Port(output.system_value.name, output.system_value.type, 1)
            port.builtin = output.system_value.builtin
            _add(entry, port, components_of(output.register, 1))
            if port.builtin == "sample_mask":
                entry.diagnostics.note(
                    "alpha-to-coverage",
                    "Leave alphaToCoverageEnabled off. Direct3D ignores it for a shader that "
                    "writes SV_Coverage, and WebGPU rejects the pipeline.",
                )
        elif output.element is not None:
            type = target_type(entry, output.register, output.element)
            _add_target(entry, output.register, type).elements = [output.element]
    _choose_blend_sources(entry)


def _choose_blend_sources(entry: EntryPoint) -> None:
    targets = [port for port in entry.interface.results if not port.builtin]
    can_blend = all(port.type == F32 and port.location < 2 for port in targets)
    is_unknown = entry.options.dual_source_blending is None and can_blend and len(targets) == 2
    if is_unknown and entry.options.leaves_choices:
        entry.interface.blend_sources = tuple(targets)
    elif is_unknown:
        entry.diagnostics.warn(
            "guessed-targets",
            "o0 and o1 are taken to be two render targets: set dual_source_blending to say "
            "whether they are two sources for one",
            assumed=Setting("dual_source_blending", False),
        )
    elif entry.options.dual_source_blending and targets:
        if not can_blend:
            raise OptionsError(
                "bad-option",
                "dual_source_blending is for a pixel shader whose only targets are o0 and o1, both "
                "of floats; leave it off for this one",
            )
        if len(targets) == 1:  # WGSL requires both blend sources
            targets.append(_add_target(entry, 1 - targets[0].location, F32))
        for port in targets:
            port.blend_source, port.location = port.location, 0
        entry.module.require_feature("dual-source-blending")


def _add_target(entry: EntryPoint, register: int, type: int) -> Port:
    port = Port(f"target{register}", type, 4)
    port.location = register
    _add(entry, port, components_of(register, 15))
    return port
