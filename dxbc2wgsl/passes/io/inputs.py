"""Lowers `load_input` to attributes, varyings and builtins, converted to Direct3D's values.

It needs the loads at the start of the first block. Each becomes an external value, in no block,
which `interface.rows` or `interface.builtins` lists.

    p = load_input [SV_Position]; f(p.w)
    ->  w = rcp position.w; f(w)
"""

from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.interface import BuiltinInput, InputRow, StageRegister
from dxbc2wgsl.ir.lanes import Lane, Lanes, sources_of
from dxbc2wgsl.ir.module import EntryPoint, HostValueKind
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block
from dxbc2wgsl.ir.replacements import Replacements


def lower_inputs(entry: EntryPoint) -> None:
    ir, interface = entry.ir, entry.interface
    for value in interface.loads:
        value.op, value.block = ops.EXTERNAL, NO_BLOCK
        source = value.detail
        assert isinstance(source, StageRegister)
        if source.system_value is not None:
            interface.builtins.append(BuiltinInput(source.system_value, value.lanes, source))
            continue
        row = next((each for each in interface.rows if each.register == source.register), None)
        if row is None:
            row = InputRow(source, source.mode)
            interface.rows.append(row)
        row.lanes = ir.blend(row.lanes, value.lanes, source.mask)
        row.mask |= source.mask
    entry.blocks[0].values = entry.blocks[0].values[len(interface.loads) :]
    if interface.builtins:
        builder, converted = Builder(entry), Replacements(ir)
        builder.block = Block(0, 0)
        for builtin in list(interface.builtins):
            _convert(builder, builtin, converted)
        if not converted.is_empty():
            converted.apply_everywhere(entry.blocks)
            entry.blocks[0].values[:0] = builder.block.values


def pixel_builtin(entry: EntryPoint, system_value: int) -> Lanes:
    """Returns a builtin as WebGPU gives it, and adds it if the shader does not declare it."""
    if not entry.interface.builtin_lanes(system_value):
        row = system_values.row_of(system_values.PIXEL_INPUT, system_value)
        lanes = entry.module.leaf(ops.EXTERNAL, row.type, row.width).lanes
        entry.interface.builtins.append(BuiltinInput(row, lanes, None))
    return entry.interface.builtin_lanes(system_value)


def _convert(builder: Builder, builtin: BuiltinInput, converted: Replacements) -> None:
    options, number, declared = builder.entry.options, builtin.row.number, builtin.declared
    assert declared is not None
    builder.origin = declared.origin
    if number == system_values.POSITION:
        _convert_position(builder, builtin.lanes, declared, converted)
    elif number == system_values.VERTEX_ID and options.base_vertex:
        converted.add_part(builtin.lanes, _less_base(builder, builtin.lanes, "base-vertex"))
    elif number == system_values.INSTANCE_ID and options.base_instance:
        converted.add_part(builtin.lanes, _less_base(builder, builtin.lanes, "base-instance"))


def _less_base(builder: Builder, number: Lane, kind: HostValueKind) -> Lane:
    name = kind.replace("-", "_")
    builder.module.ask_host(kind, [name])
    return builder.emit(ops.ISUB, sources_of(number, builder.module.host_words[name]), 1)


def _convert_position(
    builder: Builder, position: Lanes, declared: StageRegister, converted: Replacements
) -> None:
    ir = builder.ir
    if declared.mask & 8:
        w = ir.lane(position, 3)
        converted.add_part(w, builder.emit(ops.RCP, sources_of(w), 1))
    samples = builder.entry.options.sample_count
    at_sample = declared.mode >= io.PERSPECTIVE_SAMPLE
    is_unknown = samples != 4 and not builder.entry.leaves_sample_count()
    if not builder.entry.interface.is_per_sample or samples == 1 or (at_sample and is_unknown):
        return
    # When a shader runs for each sample, WebGPU may give the sample's position or the pixel's.
    point = builder.emit(ops.PIXEL_CENTER, sources_of(ir.part(position, 0, 2)), 2)
    if at_sample:
        index = pixel_builtin(builder.entry, system_values.SAMPLE_INDEX)
        offset = builder.emit(ops.SAMPLEPOS, sources_of(index, builder.sample_count(4)), 2)
        point = builder.emit(ops.FADD, sources_of(point, offset), 2)
    converted.add_part(ir.first(position), point)
