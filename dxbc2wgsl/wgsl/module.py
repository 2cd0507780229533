"""Puts a module together: directives, declarations, helper functions and the entry points."""

from typing import Final

from librt.strings import StringWriter
from mypy_extensions import mypyc_attr

from dxbc2wgsl.datatypes import Array
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.layout.declared import DeclaredBuffer
from dxbc2wgsl.layout.variables import BoundVariable, Layout, Signature
from dxbc2wgsl.wgsl.arrays import GROUP, instances_function, part_function, table_declaration
from dxbc2wgsl.wgsl.atomics import exchanges_after_discard
from dxbc2wgsl.wgsl.broadcasts import broadcast_function
from dxbc2wgsl.wgsl.comments import row_legend
from dxbc2wgsl.wgsl.interface import blend_struct, open_entry_point, output_struct
from dxbc2wgsl.wgsl.line_breaks import break_lines
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.statements import Body
from dxbc2wgsl.wgsl.types import declare_struct, spell_type

_EXTENSIONS: Final = ("clip-distances", "dual-source-blending", "primitive-index")
_ADDRESS_SPACES: Final = {
    "uniform": "<uniform> ",
    "read-only-storage": "<storage> ",
    "storage": "<storage, read_write> ",
}
_UNTRACED: Final[list[list[int]]] = []
_SAMPLE_TYPES: Final = {"uint": "u32", "sint": "i32"}


@mypyc_attr(acyclic=True)
class Emitted:
    def __init__(self, text: str, origins: list[list[int]]) -> None:
        self.text = text
        self.origins = origins  # when tracing, each line's instructions, the outermost first


def emit(layout: Layout, signatures: list[Signature]) -> Emitted:
    """Writes the module as WGSL. `signatures` has one signature for each entry point."""
    printer = Printer(layout)
    lines, module = printer.lines, layout.module
    printer.tracks_discard = any(exchanges_after_discard(entry) for entry in module.entry_points)
    sections = [declare_struct(struct) for struct in layout.structs]
    for at, entry in enumerate(module.entry_points):
        signature = signatures[at]
        if signature.struct:
            sections.append(output_struct(entry, signature))
        if lines.written:
            lines.add("")
        open_entry_point(printer, entry, signature)
        Body(printer, entry, signature).write()
        lines.subject = 0
        lines.close()

    if printer.leaves_choices and signatures:
        from dxbc2wgsl.wgsl.choices import list_choices

        list_choices(printer, blend_struct(module.entry_points[0], signatures[0]))
    directives = [
        f"enable {each.replace('-', '_')};" for each in module.features if each in _EXTENSIONS
    ]
    if any(_may_branch_around_derivatives(entry) for entry in module.entry_points):
        directives.append("diagnostic(off, derivative_uniformity);")
    if directives:
        sections.insert(0, "\n".join(directives))
    variables = _variables(layout)
    if variables:
        sections.append("\n".join(variables))
    for memory in layout.tables:
        sections.append(table_declaration(memory))
    for bound in layout.bindings:
        for part in bound.parts:
            sections.append(part_function(bound, part))
    for kind, _, words, label, _ in module.host_values:
        if kind == "class-instance" and any(each.name == label for each in module.host_members):
            sections.append(instances_function(label or "", words))
    for function in printer.functions.values():
        sections.append(break_lines(function))
    text = StringWriter()
    for section in sections:
        text.write(section)
        text.write("\n\n")
    if module.ir.folded is not None:
        from dxbc2wgsl.wgsl.trace import write_traced

        origins = write_traced(layout, signatures, lines.written, text)
        return Emitted(text.getvalue(), origins)
    for line in lines.written:
        line.write(text)
    return Emitted(text.getvalue(), _UNTRACED)


def _may_branch_around_derivatives(entry: EntryPoint) -> bool:
    return len(entry.blocks) > 1 and entry.operations.meets(ops.NEED_QUAD)


def _variables(layout: Layout) -> list[str]:
    variables: list[str] = []
    for bound in layout.bindings:
        declared = bound.declared
        if isinstance(declared, DeclaredBuffer):
            if declared.buffer.has_given_layout and not declared.type:
                variables += row_legend(declared.buffer.variables or [])
            if declared.length_name:
                variables.append(f"const {declared.length_name} = {declared.buffer.length}u;")
        variables.append(declare_binding(bound))
    for array, type in layout.arrays:
        space = "workgroup" if array.memory.address_space is spaces.WORKGROUP else "private"
        remark = " // the last stays 0, and takes indices out of range" if array.has_spare else ""
        variables.append(f"var<{space}> {array.name}: {spell_type(type)};{remark}")
    if layout.spills:
        variables.append(f"var<private> {GROUP}: u32;")
    return [*variables, broadcast_function(layout.lender)] if layout.has_broadcasts else variables


def declare_binding(bound: BoundVariable) -> str:
    group, number = bound.group, bound.binding
    is_usual = group < 2 and number < _USUAL_NUMBERS
    place = _PLACES[group * _USUAL_NUMBERS + number] if is_usual else _spell_place(group, number)
    space = _ADDRESS_SPACES[bound.buffer_type] if bound.buffer_type else " "
    return f"{place}{space}{bound.wgsl_name}: {_bound_type(bound)};"


def _spell_place(group: int, binding: int) -> str:
    return f"@group({group}) @binding({binding}) var"


_USUAL_NUMBERS: Final = 48  # those of constant buffers, samplers and the first textures
_PLACES: Final = [_spell_place(group, at) for group in range(2) for at in range(_USUAL_NUMBERS)]


def _bound_type(bound: BoundVariable) -> str:
    buffer = bound.declared
    if isinstance(buffer, DeclaredBuffer) and buffer.length_name and isinstance(bound.type, Array):
        return f"array<{spell_type(bound.type.element)}, {buffer.length_name}>"
    if bound.type is not None:
        return spell_type(bound.type)
    if bound.dimension is None:
        return "sampler_comparison" if bound.sampler_type == "comparison" else "sampler"
    view = bound.dimension.view.replace("-", "_")
    if bound.access:
        access = bound.access.removesuffix("-only").replace("-", "_")
        return f"texture_storage_{view}<{bound.format}, {access}>"
    if bound.sample_type == "depth":
        return f"texture_depth_{view}"
    shape = "multisampled_2d" if bound.dimension.is_multisampled else view
    return f"texture_{shape}<{_SAMPLE_TYPES.get(bound.sample_type, 'f32')}>"
