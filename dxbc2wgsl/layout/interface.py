"""The entry point's parameters and results, with the inputs that are still read."""

from mypy_extensions import i64

from dxbc2wgsl.datatypes import U32
from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir.interface import InputRow, Port, is_varying, used_mask
from dxbc2wgsl.ir.lanes import Lanes, in_order
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Reference, Value, lane_of
from dxbc2wgsl.layout.builtins import report_builtin
from dxbc2wgsl.layout.names import Names, is_reserved
from dxbc2wgsl.layout.variables import Layout, Signature
from dxbc2wgsl.passes.io.formats import attribute_type
from dxbc2wgsl.passes.io.varyings import (
    COMMON_NAMES,
    DEFAULT_LOCATIONS,
    element_name,
    has_integers,
    register_port,
)


def lay_out_interface(layout: Layout, entry: EntryPoint) -> Signature:
    if entry.name != "main" and is_reserved(entry.name):
        message = f"entry_point cannot be {entry.name!r}, which WGSL or its output uses"
        raise OptionsError("bad-option", message)
    signature = Signature(entry)
    _add_builtins(layout, entry, signature)
    if entry.target_stage == "vertex":
        _add_attributes(layout, entry, signature)
    elif entry.interface.varyings is not None:
        for varying in entry.interface.varyings:
            value = _add(layout, signature, varying.new_port())
            for component, lane in enumerate(varying.lanes):
                if lane:
                    layout.variables.add_part(lane, lane_of(value, component))
    else:
        _add_registers(layout, entry, signature)
    if entry.target_stage == "fragment":
        _keep_sample_rate(layout, entry, signature)
    if layout.spills:
        _need_builtin(layout, signature, "workgroup_id", "group_id", 3)
        _need_builtin(layout, signature, "num_workgroups", "groups", 3)
    if layout.lender is not None:
        _need_builtin(layout, signature, "local_invocation_index", "group_index", 1)

    if len(signature.results) > 1:
        signature.struct = layout.names.claim_legal("Output")
        signature.variable = layout.names.claim_legal("out")
        members = Names(are_members=True)
        signature.result_names = [_claim(members, port) for port in signature.results]
    elif signature.results:
        signature.result_names.append(signature.results[0].name)
    return signature


def _claim(names: Names, port: Port) -> str:
    is_legal = bool(port.builtin) or port.name in COMMON_NAMES
    return names.claim_legal(port.name) if is_legal else names.claim(port.name)


def _add(layout: Layout, signature: Signature, port: Port) -> Value:
    port.name = _claim(layout.names, port)
    signature.parameters.append(port)
    return layout.module.reference(Reference(port.name), port.type, port.width)


def _resolve(layout: Layout, lanes: Lanes, mask: i64, value: Value) -> None:
    """Redirects reads of the input's lanes that are in the mask to this parameter."""
    ir, variables = layout.module.ir, layout.variables
    for component in range(4):
        if mask >> component & 1:
            # Parts of a register that were declared apart are values of their own.
            variables.add(ir.value(ir.lane(lanes, component)), in_order(value.number, 4))


def _add_builtins(layout: Layout, entry: EntryPoint, signature: Signature) -> None:
    for builtin in entry.interface.builtins:
        used = used_mask(entry.ir, builtin.lanes)
        if used:
            row = builtin.row
            port = Port(row.name, row.type, row.width)
            port.builtin = row.builtin
            _resolve(layout, builtin.lanes, used, _add(layout, signature, port))
            report_builtin(entry, builtin, used)


def _need_builtin(
    layout: Layout, signature: Signature, builtin: str, name: str, width: int
) -> None:
    port = next((each for each in signature.parameters if each.builtin == builtin), None)
    if port is None:
        port = Port(name, U32, width)
        port.builtin = builtin
        _add(layout, signature, port)
    signature.builtins[builtin] = port.name


def _add_attributes(layout: Layout, entry: EntryPoint, signature: Signature) -> None:
    """An attribute's location is its register, unless one of those is past the default limit."""
    attributes: list[Port] = []
    must_renumber = False
    for row in entry.interface.rows:
        used = used_mask(entry.ir, row.lanes)
        if used:
            element = row.declared.element
            assert element is not None
            mask = element.mask | used
            width = 4 if mask > 7 else 3 if mask > 3 else 2 if mask > 1 else 1
            port = Port(element_name(element), attribute_type(entry.options, element), width)
            port.location = row.register
            port.elements = [element]
            _resolve(layout, row.lanes, used, _add(layout, signature, port))
            attributes.append(port)
            must_renumber = must_renumber or row.register >= DEFAULT_LOCATIONS
    if must_renumber:
        for location, port in enumerate(attributes):
            port.location = location


def _add_registers(layout: Layout, entry: EntryPoint, signature: Signature) -> None:
    """Adds a parameter for each input register that an unlinked pixel shader reads."""
    placed = 0  # a bit for each register
    for row in entry.interface.rows:
        used = used_mask(entry.ir, row.lanes)
        if used:
            port = register_port(entry.interface.input_signature, row.register, row.mode)
            is_second = bool(placed >> row.register & 1)
            if is_second:
                port.location = _spare_location(entry, signature)
            placed |= 1 << row.register
            _resolve(layout, row.lanes, used, _add(layout, signature, port))
            guessed = io.FLAT if has_integers(port.elements) else io.PERSPECTIVE
            if is_second or row.mode != guessed:
                _warn_unlinked(entry, row)


def _spare_location(entry: EntryPoint, signature: Signature) -> int:
    inputs = entry.interface.input_signature
    taken = [register_port(inputs, each.register).location for each in inputs if is_varying(each)]
    taken += [port.location for port in signature.parameters]
    location = 0
    while location in taken:
        location += 1
    return location


def _warn_unlinked(entry: EntryPoint, row: InputRow) -> None:
    entry.diagnostics.warn(
        "needs-link",
        "a vertex shader that is translated apart cannot know how this input is interpolated, "
        "and WebGPU would reject the pair: link the two",
        row.declared.origin,
    )


def _keep_sample_rate(layout: Layout, entry: EntryPoint, signature: Signature) -> None:
    """Adds `sample_index` if nothing else would make WebGPU run the shader for each sample.

    In Direct3D the declaration of an input is enough for that, even if nothing reads it.
    """
    if not entry.interface.is_per_sample:
        return
    for port in signature.parameters:
        if port.builtin == "sample_index" or port.mode >= io.PERSPECTIVE_SAMPLE:
            return
    port = Port("sample_index", U32, 1)
    port.builtin = "sample_index"
    _add(layout, signature, port)
    signature.sample_index = port.name
