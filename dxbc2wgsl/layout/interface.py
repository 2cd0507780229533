"""The entry point's parameters and results, with the inputs that are still read."""

from typing import Final

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.ir import ports, system_values
from dxbc2wgsl.ir.function import Function
from dxbc2wgsl.ir.nodes import Lane, Value, named
from dxbc2wgsl.ir.ports import BuiltinInput, InputRow, Port, Varying, element_at
from dxbc2wgsl.ir.varyings import (
    COMMON_NAMES,
    DEFAULT_LOCATIONS,
    element_name,
    has_integers,
    is_varying,
    register_port,
)
from dxbc2wgsl.layout.builtins import report_builtin, report_early_tests
from dxbc2wgsl.layout.names import Names, is_reserved
from dxbc2wgsl.layout.slots import Layout

_ENABLES: Final = {
    "clip-distances": "enable clip_distances;",
    "dual-source-blending": "enable dual_source_blending;",
    "primitive-index": "enable primitive_index;",
}


class Interface:
    def __init__(self, results: list[Port]) -> None:
        self.parameters: list[Port] = []
        self.results = results
        self.struct = ""  # the type of the results, if there are several
        self.variable = ""  # of that type
        self.directives: list[str] = []


def lay_out_interface(layout: Layout) -> Interface:
    function = layout.function
    if layout.entry_point != "main" and is_reserved(layout.entry_point):
        message = f"entry_point cannot be {layout.entry_point!r}, which WGSL or its output uses"
        raise OptionsError("bad-option", message)
    interface = Interface(function.ports.results)
    _add_builtins(layout, interface)
    varyings = function.ports.varyings
    if function.stage == "vertex":
        _add_attributes(layout, interface)
    elif varyings is not None:
        for varying in varyings:
            _add_linked(layout, interface, varying)
    else:
        _add_registers(layout, interface)
    if function.stage == "fragment":
        _keep_sample_rate(layout, interface)
        report_early_tests(function)

    if len(interface.results) > 1:
        interface.struct = layout.names.claim_legal("Output")
        interface.variable = layout.names.claim_legal("out")
        members = Names(are_members=True)
        for port in interface.results:
            port.name = _claim(members, port)
    for feature in function.features:
        if feature in _ENABLES:
            interface.directives.append(_ENABLES[feature])
    return interface


def _claim(names: Names, port: Port) -> str:
    is_legal = bool(port.builtin) or port.name in COMMON_NAMES
    return names.claim_legal(port.name) if is_legal else names.claim(port.name)


def _add(layout: Layout, interface: Interface, port: Port) -> Value:
    port.name = _claim(layout.names, port)
    interface.parameters.append(port)
    return named(port.name, port.type, port.width)


def _resolve(lanes: list[Lane], mask: int, value: Value) -> None:
    for component in range(4):
        if mask >> component & 1:
            lanes[component].value = value
            lanes[component].component = component


def _add_builtins(layout: Layout, interface: Interface) -> None:
    for builtin in layout.function.ports.builtins:
        used = _used_mask(builtin)
        if used:
            row = builtin.row
            port = Port(row.name, row.type, row.width)
            port.builtin = row.builtin
            _resolve(builtin.lanes, used, _add(layout, interface, port))
            report_builtin(layout.function, builtin, used)


def _used_mask(builtin: BuiltinInput) -> int:
    used = 0
    for component in range(builtin.row.width):
        if builtin.lanes[component].wanted:
            used |= 1 << component
    return used


def _add_attributes(layout: Layout, interface: Interface) -> None:
    """An attribute's location is its register, unless one of those is past the default limit."""
    function = layout.function
    attributes: list[Port] = []
    must_renumber = False
    for row in function.ports.rows:
        used = row.used_mask()
        if used:
            element = element_at(function.program.inputs, row.register, row.declaration.mask)
            assert element is not None
            mask = element.mask | used
            width = 4 if mask > 7 else 3 if mask > 3 else 2 if mask > 1 else 1
            port = Port(element_name(element), element.type, width)
            port.location = row.register
            port.elements = [element]
            _resolve(row.lanes, used, _add(layout, interface, port))
            attributes.append(port)
            must_renumber = must_renumber or row.register >= DEFAULT_LOCATIONS
    if must_renumber:
        for location, port in enumerate(attributes):
            port.location = location


def _add_registers(layout: Layout, interface: Interface) -> None:
    """The inputs of a pixel shader whose partner is unknown."""
    function = layout.function
    placed = 0  # a bit for each register
    for row in function.ports.rows:
        used = row.used_mask()
        if used:
            port = register_port(function.program.inputs, row.register, row.mode)
            is_second = bool(placed >> row.register & 1)
            if is_second:
                port.location = _spare_location(function, interface)
            placed |= 1 << row.register
            _resolve(row.lanes, used, _add(layout, interface, port))
            guessed = ports.FLAT if has_integers(port.elements) else ports.PERSPECTIVE
            if is_second or row.mode != guessed:
                _warn_unlinked(function, row)


def _spare_location(function: Function, interface: Interface) -> int:
    signature = function.program.inputs
    taken = [
        register_port(signature, each.register).location for each in signature if is_varying(each)
    ]
    taken += [port.location for port in interface.parameters]
    location = 0
    while location in taken:
        location += 1
    return location


def _warn_unlinked(function: Function, row: InputRow) -> None:
    function.diagnostics.warn(
        "needs-link",
        "a vertex shader that is translated apart cannot know how this input is interpolated, "
        "and WebGPU would reject the pair: link the two",
        row.declaration.offset,
    )


def _add_linked(layout: Layout, interface: Interface, varying: Varying) -> None:
    port = varying.port
    value = _add(layout, interface, port)
    for component, lane in enumerate(varying.lanes):
        if lane is not None:
            lane.value = value
            lane.component = component
    if varying.test:
        layout.prologue.append(f"if {_rejection(varying)} {{ discard; }}")


def _rejection(varying: Varying) -> str:
    port = varying.port
    name = port.name
    if port.pieces is not None:
        return name.join(port.pieces)
    zero = "0.0" if port.width == 1 else f"vec{port.width}f()"
    if varying.test == system_values.CLIP_DISTANCE:
        return f"!all({name} >= {zero})"
    # The flag is also 0 along the edge between two culled vertices, but there it has a slope.
    return f"any(abs({name}) + fwidthFine({name}) == {zero})"


def _keep_sample_rate(layout: Layout, interface: Interface) -> None:
    """A declaration makes Direct3D run the shader for each sample, even if nothing reads it."""
    if not layout.function.ports.is_per_sample:
        return
    for port in interface.parameters:
        if port.builtin == "sample_index" or port.mode >= ports.PERSPECTIVE_SAMPLE:
            return
    port = Port("sample_index", U32, 1)
    port.builtin = "sample_index"
    layout.prologue.append(f"_ = {_add(layout, interface, port).text};")
