"""Moves derivatives of inputs ahead of the branches at which a quad's pixels may diverge.

Direct3D defines the derivatives of an input in any control flow, though not those of a computed
value (section 16.8.2 of its specification). WGSL defines neither, and NVIDIA's driver gives 0. The
whole sample moves where it can, since explicit gradients may choose another mip level, and a
comparison cannot take them. It needs the inputs lowered.

    if c { a = sample t0, uv }
    ->  a = sample t0, uv; if c { }
"""

from collections.abc import Callable

from librt.vecs import extend, vec

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.lanes import Lanes, Sources, repeat, sources_of, width_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Arena, Block, Value
from dxbc2wgsl.ir.textures import texture_access_of
from dxbc2wgsl.passes.uniformity import blocks_that_part_pixels


def hoist_derivatives(entry: EntryPoint) -> None:
    ir, blocks = entry.ir, entry.blocks
    if not entry.operations.meets(ops.NEED_QUAD):
        return
    # A value that converts a builtin, such as the position's w, has the origin of the builtin's
    # declaration.
    declared = [each.declared.origin for each in entry.interface.builtins if each.declared]

    def is_input(value: Value) -> bool:
        return value.block == NO_BLOCK or (value.block == 0 and value.origin in declared)

    chosen = {
        value
        for block in blocks[1:]
        for value in block.values
        if ops.NEED_QUAD.has(value.op) and _comes_from(ir, is_input, value, value.sources[:1])
    }
    if not chosen:  # most shaders stop here, and are spared the uniformity analysis
        return
    parted = blocks_that_part_pixels(entry)
    builder = Builder(entry)
    whole = [blocks[0]]  # for each open scope, the last block on the way here with a whole quad
    for block in blocks:
        if parted[block.index]:
            builder.block = block
            _hoist(builder, whole[-1], chosen)
        else:
            whole[-1] = block
        op = block.values[-1].op
        if block.join != NO_BLOCK:
            whole.append(whole[-1])
        elif op is ops.ELSE or op is ops.CASE:
            whole[-1] = whole[-2]
        elif op is ops.END_IF or op is ops.END_LOOP or op is ops.END_SWITCH:
            whole.pop()


def _hoist(builder: Builder, whole: Block, chosen: set[Value]) -> None:
    def is_known(value: Value) -> bool:
        return value.block <= whole.index

    block = builder.block
    values, block.values = block.values, []
    for value in values:
        if value in chosen:
            builder.origin = value.origin
            if _comes_from(builder.ir, is_known, value, value.sources):
                _move(builder.ir, value, whole)
            elif value.op is not ops.COMPARE:
                _give_gradients(builder, value, whole)
            else:
                builder.warn(
                    "approximate-sampling",
                    "WGSL cannot give gradients to a comparison, so where neighbouring pixels "
                    "branch apart it may use the wrong mip level: bind a texture with one level",
                )
        block.values.append(value)
    block.values = [value for value in block.values if value.block == block.index]


def _comes_from(ir: Arena, accepts: Callable[[Value], bool], user: Value, sources: Sources) -> bool:
    """Whether `accepts` holds for every source.

    Pure values from the user's own instruction, such as its modifiers, pass if their sources do.
    """
    for value in ir.values_in(sources):
        op = value.op
        is_own = value.origin == user.origin and op.effect == ops.PURE and op is not ops.PHI
        if not (accepts(value) or (is_own and _comes_from(ir, accepts, user, value.sources))):
            return False
    return True


def _move(ir: Arena, value: Value, whole: Block) -> None:
    for source in ir.values_in(value.sources):
        if source.block > whole.index:
            _move(ir, source, whole)
    value.block = whole.index
    whole.values.insert(len(whole.values) - 1, value)


def _give_gradients(builder: Builder, sample: Value, whole: Block) -> None:
    sources, width = list(sample.sources), width_of(sample.sources[0])
    gradients = [
        builder.emit(op, sources_of(sources[0]), width) for op in (ops.DDX_COARSE, ops.DDY_COARSE)
    ]
    for gradient in gradients:
        _move(builder.ir, builder.ir.value(gradient), whole)
    if sample.op is ops.SAMPLE_BIAS:  # each level of bias doubles the footprint
        scale = repeat(builder.emit(ops.EXP2, sources_of(sources.pop()), 1), width)
        gradients = [builder.emit(ops.FMUL, sources_of(each, scale), width) for each in gradients]
    access = texture_access_of(sample)
    sample.op = access.op = ops.SAMPLE_GRADIENT
    access.types = extend(access.types[: len(sources)], sample.op.sources)
    sample.sources = vec[Lanes](sources + gradients)
    builder.entry.operations.add(sample.op)
