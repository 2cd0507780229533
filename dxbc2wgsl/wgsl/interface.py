"""The entry point's signature, its opening lines and its `return` statements."""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.interface import Port
from dxbc2wgsl.ir.lanes import Sources
from dxbc2wgsl.ir.module import HOST, EntryPoint
from dxbc2wgsl.layout.variables import Alias, Signature
from dxbc2wgsl.webgpu.pipelines import INTERPOLATIONS
from dxbc2wgsl.wgsl.arrays import GROUP
from dxbc2wgsl.wgsl.broadcasts import IS_FIRST
from dxbc2wgsl.wgsl.elements import fixed_words
from dxbc2wgsl.wgsl.line_breaks import LINE_LENGTH
from dxbc2wgsl.wgsl.matrices import name_shared_matrices
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.templates import LESS_THAN, SUM
from dxbc2wgsl.wgsl.types import spell_type, struct_text, type_name

_NOWHERE: Final = "vec4f(2.0, 2.0, 2.0, 1.0)"  # outside the clip volume
_VIEWPORTS: Final = 16  # Direct3D's count; a viewport that was never set is in range, but empty
_LOCATIONS: Final = [f"@location({location}) " for location in range(256)]
_INTERPOLATIONS: Final = [f"@interpolate({mode}) " if mode else "" for mode in INTERPOLATIONS]


def output_struct(entry: EntryPoint, signature: Signature) -> str:
    names = signature.result_names
    members = [
        _declaration(port, names[at], entry.is_precise) for at, port in enumerate(signature.results)
    ]
    return struct_text(signature.struct, members)


def blend_struct(entry: EntryPoint, signature: Signature) -> str:
    """The struct of results for dual-source blending, where a draw may choose that."""
    ports = entry.interface.blend_sources
    for port in ports:
        port.blend_source = port.location
    struct = output_struct(entry, signature) if ports else ""
    for port in ports:
        port.blend_source = -1
    return struct


def open_entry_point(printer: Printer, entry: EntryPoint, signature: Signature) -> None:
    lines = printer.lines
    is_invariant = entry.is_precise and entry.target_stage == "vertex"
    ending = ") {"
    if signature.struct:
        ending = f") -> {signature.struct} {{"
    elif signature.results:
        port = signature.results[0]
        ending = f") -> {_attributes(port, is_invariant)}{_type(port)} {{"
    if signature.is_called:
        lines.add(f"// The {entry.source_stage} shader.")
    elif entry.target_stage == "compute":
        x, y, z = signature.workgroup_size
        size = f"{x}, {y}, {z}" if z > 1 else f"{x}, {y}" if y > 1 else str(x)
        lines.add(f"@compute @workgroup_size({size})")
    else:
        lines.add("@" + entry.target_stage)
    parameters = [_declaration(port, port.name, False) for port in signature.parameters]
    header = f"fn {signature.name}({', '.join(parameters)}{ending}"
    if len(header) > LINE_LENGTH and parameters:
        lines.open(f"fn {signature.name}(")
        for parameter in parameters:
            lines.add(parameter + ",")
        lines.reopen(ending)
    else:
        lines.open(header)
    _write_prologue(printer, entry, signature)


def _write_prologue(printer: Printer, entry: EntryPoint, signature: Signature) -> None:
    lines = printer.lines
    if printer.layout.spills:
        at, count = signature.builtins["workgroup_id"], signature.builtins["num_workgroups"]
        lines.add(f"{GROUP} = {at}.x + {count}.x * ({at}.y + {count}.y * {at}.z);")
    if printer.layout.lender is not None:
        lines.add(f"{IS_FIRST} = {signature.builtins['local_invocation_index']} == 0u;")
    for alias in printer.layout.aliases:
        lines.let(_aliased(alias), alias.name)
    name_shared_matrices(printer, entry)
    for port in signature.parameters:
        if port.test:
            lines.add(f"if {_rejection(printer, port)} {{ {printer.discard()} }}")
    if signature.sample_index:
        lines.add(f"_ = {signature.sample_index};")
    if signature.struct:
        lines.add(f"var {signature.variable}: {signature.struct};")
    # These come first among the helpers, as they belong to the interface.
    if signature.results and signature.results[0].routes:
        printer.helper("is_elsewhere", 1)
    if entry.has(ops.FIRST_LAYER):
        printer.helper("first_layer", 1)


def _aliased(alias: Alias) -> str:
    buffer = alias.buffer
    if alias.matrix is None:
        return fixed_words(buffer, alias.word, alias.width, alias.type)
    words = range(alias.word, alias.word + 4 * alias.matrix.vectors, 4)
    columns = [fixed_words(buffer, word, alias.width, alias.type) for word in words]
    return f"{spell_type(alias.matrix)}({', '.join(columns)})"


def _rejection(printer: Printer, port: Port) -> str:
    name, nothing = port.name, zero(F32, port.width)
    if port.test == system_values.CLIP_DISTANCE:
        return f"!all({name} >= {nothing})"
    if port.test == system_values.CULL_DISTANCE:
        # The flag is also 0 along the edge between two culled vertices, but there it has a slope.
        return f"any(abs({name}) + fwidthFine({name}) == {nothing})"
    return _is_elsewhere(printer, port.test, name)


def _is_elsewhere(printer: Printer, system_value: int, index: str) -> str:
    """Whether a primitive belongs to another layer or viewport than the one that is bound."""
    bound = f"{HOST}.target_index, {HOST}.target_count"
    if system_value == system_values.VIEWPORT_INDEX:
        bound = f"{HOST}.viewport_index, {_VIEWPORTS}u"
    return f"{printer.helper('is_elsewhere', 1)}({index}, {bound})"


def _declaration(port: Port, name: str, is_invariant: bool) -> str:
    return f"{_attributes(port, is_invariant)}{name}: {_type(port)}"


def _attributes(port: Port, is_invariant: bool) -> str:
    if port.builtin:
        builtin = "@builtin(" + port.builtin + ") "
        return "@invariant " + builtin if is_invariant and port.builtin == "position" else builtin
    if port.blend_source >= 0:
        return f"@location(0) @blend_src({port.blend_source}) "
    return _LOCATIONS[port.location] + _INTERPOLATIONS[port.mode]


def _type(port: Port) -> str:
    if port.builtin == "clip_distances":
        return f"array<f32, {port.width}>"
    return type_name(port.type, port.width)


def return_statements(printer: Printer, signature: Signature, sources: Sources) -> list[str]:
    variable = signature.variable
    lines = []
    taken = 0
    for at, port in enumerate(signature.results):
        text = _result(printer, port, sources, taken)
        taken += len(port.outputs)
        if not variable:
            return ["return " + text + ";"]
        lines.append(f"{variable}.{signature.result_names[at]} = {text};")
    lines.append("return " + variable + ";" if variable else "return;")
    return lines


def _result(printer: Printer, port: Port, sources: Sources, first: i64) -> str:
    if not port.outputs or first >= len(sources):
        return _NOWHERE
    is_culling = port.test == system_values.CULL_DISTANCE
    if not (is_culling or port.routes or port.builtin == "clip_distances"):
        return printer.operand(sources[first], port.type, LESS_THAN)
    parts = [
        printer.operand(sources[first + at], each.type, SUM) for at, each in enumerate(port.outputs)
    ]
    if is_culling:  # 1 at a vertex that is not culled, and otherwise 0
        return f"{_type(port)}({parts[0]} >= {_type(port)}())"
    if port.routes:
        tests = [
            _is_elsewhere(printer, route, parts[1 + at]) for at, route in enumerate(port.routes)
        ]
        return f"select({parts[0]}, {_NOWHERE}, {' || '.join(tests)})"
    return f"{_type(port)}({', '.join(parts)})"
