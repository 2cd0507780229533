"""Checks what each pass promises. Tests run it; translation does not.

Edges must be those that the terminators' nesting gives. Then a value that is in scope, by WGSL's
rule for braces, also dominates its use.
"""

from collections import Counter
from collections.abc import Collection
from typing import Final

from librt.vecs import vec

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lanes, Sources, component_of, width_of
from dxbc2wgsl.ir.memory import ANY_WORD, access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Arena, Block, Labels, Value
from dxbc2wgsl.ir.textures import TextureAccess
from dxbc2wgsl.ir.types import BOOL, INFERRED, INTEGER, LOADED, LOGIC, TEXEL

_CLOSERS: Final = {ops.IF: ops.END_IF, ops.LOOP: ops.END_LOOP, ops.SWITCH: ops.END_SWITCH}
_OPENERS: Final = {ops.ELSE: ops.IF, ops.CASE: ops.SWITCH} | {
    closer: opener for opener, closer in _CLOSERS.items()
}
# Other arithmetic works component by component, on sources as wide as its result.
_RESHAPING: Final = """
    extract iextract insert mip_size lod samplepos dtof ftod dtoi dtou itod utod deq dne dlt dge
""".split()


class BrokenIR(Exception):
    """A fault in a pass, never in the shader."""


def verify(entry: EntryPoint, passes: Collection[str] = ()) -> None:
    """Checks the IR after the named passes, which include "layout" once the layout is done."""
    blocks = entry.blocks
    has_left_ssa = "out-of-ssa" in passes
    _check_blocks(blocks)
    _check_edges(blocks)
    for block in blocks:
        _check_phis(block, has_left_ssa)
        for value in block.values:
            _check_operands(entry, value)
    _check_scopes(entry.ir, blocks)
    if "dce" in passes:
        _check_uses(entry.ir, blocks, has_left_ssa)
    if "infer" in passes:
        for block in blocks:
            for value in _defined(block):
                _check_type(value)
    if "inline" in passes:
        for block in blocks:
            _check_inlining(entry.ir, blocks, block)
    if "layout" in passes:
        for block in blocks:
            _check_laid_out(entry.ir, blocks, block)


def _require(holds: bool, where: Block | Value, problem: str) -> None:
    if not holds:
        place = (
            f"b{where.index}" if isinstance(where, Block) else f"b{where.block}, {where.op.name}"
        )
        raise BrokenIR(f"{place}: {problem}")


def _defined(block: Block) -> list[Value]:
    return [*block.phis, *block.values]


def _check_blocks(blocks: list[Block]) -> None:
    for index, block in enumerate(blocks):
        _require(block.index == index, block, "its index is not its place")
        forms = [value.op.form for value in block.values]
        is_closed = forms[-1:] == [ops.TERMINATOR] and forms.count(ops.TERMINATOR) == 1
        _require(is_closed, block, "it must end with its only terminator")
        is_reached = index == 0 or bool(block.predecessors)
        _require(is_reached or len(_defined(block)) == 1, block, "it is unreachable but has code")
        for value in _defined(block):
            _require(value.block == index, block, f"its {value.op.name} claims another block")
    last = blocks[-1]
    _require(last.values[-1].op is ops.RETURN and not last.depth, last, "it must return")


def _check_edges(blocks: list[Block]) -> None:
    expected: list[list[int]] = [[] for _ in blocks]
    targets = [NO_BLOCK] * len(blocks)
    openers: list[Block] = []
    for block in blocks:
        index, terminator = block.index, block.values[-1]
        op = terminator.op
        _require(block.depth == len(openers), block, "its depth disagrees with the nesting")
        _require((op in _CLOSERS) == (block.join != NO_BLOCK), block, "only an opener has a join")
        target = NO_BLOCK
        if op in _CLOSERS:
            openers.append(block)
            targets[index] = index + 1 if op is ops.LOOP else block.join
            expected[index] += [index + 1] * (op is ops.IF)
        elif op in _OPENERS:
            is_matched = bool(openers) and openers[-1].values[-1].op is _OPENERS[op]
            _require(is_matched, block, f"no {_OPENERS[op].name} is open")
            opener = openers[-1]
            target = opener.index + 1 if op is ops.END_LOOP else opener.join
            if op is ops.ELSE or op is ops.CASE:
                expected[opener.index].append(index + 1)
                labels = terminator.detail
                if not isinstance(labels, Labels) or labels.is_default:
                    targets[opener.index] = NO_BLOCK
                _require(op is ops.ELSE or not block.predecessors, block, "it falls into a case")
            else:
                _require(openers.pop().join == index + 1, opener, "its join is not after its end")
        elif op is not ops.RETURN:
            kinds = [ops.LOOP, ops.SWITCH] if op is ops.BREAK else [ops.LOOP]
            around = [opener for opener in openers if opener.values[-1].op in kinds]
            _require(bool(around), block, "nothing is open for it to leave")
            target = around[-1].join if op is ops.BREAK else around[-1].index + 1
            expected[index] += [index + 1] * len(terminator.sources)
        if target != NO_BLOCK and (index == 0 or block.predecessors):
            targets[index] = target

    predecessors: list[list[int]] = [[] for _ in blocks]
    for block, others, target in zip(blocks, expected, targets, strict=True):
        successors = sorted(others + [target] * (target != NO_BLOCK))
        _require(block.target == target, block, "it feeds the wrong block's phis")
        for successor in successors:
            predecessors[successor].append(block.index)
    for block, sources in zip(blocks, predecessors, strict=True):
        _require(sorted(block.predecessors) == sources, block, f"its predecessors are {sources}")
    for block in blocks:
        if block.target != NO_BLOCK:
            edges = list(blocks[block.target].predecessors)
            _require(
                edges[block.edge : block.edge + 1] == [block.index], block, "its edge is wrong"
            )


def _check_phis(block: Block, has_left_ssa: bool) -> None:
    for phi in block.phis:
        _require(len(phi.sources) == len(block.predecessors), phi, "it needs a source an edge")
        _require(has_left_ssa or phi.width == 1, phi, "it is grouped while still in SSA")
        for lanes in [phi.initial, *phi.sources]:
            _require(width_of(lanes) in (0, phi.width), phi, "a source has the wrong width")
        has_default = has_left_ssa and bool(phi.initial)
        _require(has_default or all(phi.sources), phi, "an edge gives it no value")


def _check_operands(entry: EntryPoint, value: Value) -> None:
    op = value.op
    widths = [width_of(lanes) for lanes in value.sources]
    if op is ops.RETURN:
        wanted = [len(output.components) for output in entry.interface.outputs]
        _require(widths == wanted, value, "its sources do not have the outputs' widths")
        return
    types = value.detail.types if isinstance(value.detail, TextureAccess) else op.sources
    _require(len(widths) <= len(types), value, "it has too many sources")
    _require(
        value.width <= 4 and all(0 < width <= 4 for width in widths), value, "a width is wrong"
    )
    is_by_component = op.is_by_component and op.name not in _RESHAPING
    if op is ops.OPAQUE or (op.form == ops.ARITHMETIC and is_by_component):
        _require(widths == [value.width] * len(op.sources), value, "a source has the wrong width")
    elif op.form == ops.TERMINATOR or op is ops.DISCARD:
        is_optional = op is ops.BREAK or op is ops.CONTINUE or op is ops.LOOP
        is_scalar = widths == [1] * len(op.sources) or (is_optional and not widths)
        _require(is_scalar, value, "its condition has the wrong width")
    elif op is ops.LOAD or op is ops.STORE:
        access = access_of(value)
        data = [access.count] * (op is ops.STORE)
        _require(
            widths == [1, *data] + [1] * (access.word == ANY_WORD),
            value,
            "a source has the wrong width",
        )


def _on_leaving(blocks: list[Block], block: Block) -> Sources:
    """What phis read at the end of a block."""
    operands: list[Lanes] = []
    if block.join != NO_BLOCK:
        operands += [phi.initial for phi in blocks[block.join].phis]
    if block.values[-1].op is ops.LOOP:
        operands += [phi.initial for phi in blocks[block.target].phis]
    if block.target != NO_BLOCK:
        operands += [phi.sources[block.edge] for phi in blocks[block.target].phis]
    return vec[Lanes](operands)


def _check_scopes(ir: Arena, blocks: list[Block]) -> None:
    visible: set[Value] = set()
    scopes: list[list[Value]] = [[]]

    def check(operands: Sources, user: Value) -> None:
        for lanes in operands:
            for lane in ir.each(lanes):
                value = ir.value(lane)
                is_known = value.op.form == ops.LEAF or value in visible
                _require(is_known, user, f"it uses a {value.op.name} that is not in scope")
                _require(
                    0 <= component_of(lane) < value.width, user, "it reads a missing component"
                )

    for block in blocks:
        is_header = block.index > 0 and blocks[block.index - 1].values[-1].op is ops.LOOP
        visible.update(block.phis)
        scopes[-2 if is_header else -1] += block.phis  # a loop's variables outlive it
        for value in block.values:
            check(value.sources, value)
            visible.add(value)
            scopes[-1].append(value)
        terminator = block.values[-1]
        check(_on_leaving(blocks, block), terminator)
        if terminator.op in _OPENERS:
            visible.difference_update(scopes.pop())
        if terminator.op in _CLOSERS or terminator.op is ops.ELSE or terminator.op is ops.CASE:
            scopes.append([])


def _check_uses(ir: Arena, blocks: list[Block], has_left_ssa: bool) -> None:
    by_values: Counter[Value] = Counter()
    by_phis: Counter[Value] = Counter()
    for block in blocks:
        by_phis.update(ir.values_in(_on_leaving(blocks, block)))
        for value in block.values:
            by_values.update(ir.values_in(value.sources))
    for block in blocks:
        for value in _defined(block):
            is_needed = value.op.effect == ops.WRITES or value in by_values or value in by_phis
            _require(is_needed, value, "it is dead")
        for value in block.values:
            uses = by_values[value] + by_phis[value] * has_left_ssa
            _require(value.uses == uses, value, f"it has {uses} uses but counts {value.uses}")


def _check_type(value: Value) -> None:
    rule = value.op.result
    if rule & INFERRED:
        allowed = [I32, U32] + [BOOL] * (rule != INTEGER) + [F32] * (rule not in (INTEGER, LOGIC))
        _require(value.type in allowed, value, "it has no type, or one that it cannot have")
    elif rule not in (LOADED, TEXEL):
        _require(value.type == rule, value, "its type is not its operation's")


def _check_laid_out(ir: Arena, blocks: list[Block], block: Block) -> None:
    """Checks that nothing is left for the emitter to decide."""
    for value in _defined(block):
        _require(value.op.form != ops.INTERFACE, value, "it was never lowered")
        _require(not value.width or value.type != 0, value, "it has no type")
    operands = [lanes for value in block.values for lanes in value.sources]
    for source in ir.values_in(vec[Lanes]([*operands, *_on_leaving(blocks, block)])):
        is_known = source.op is ops.CONSTANT or (source.op is not ops.EXTERNAL and source.type != 0)
        _require(is_known, block, "it reads an input that has no variable or no type")


def _check_inlining(ir: Arena, blocks: list[Block], block: Block) -> None:
    """An inlined value is evaluated where its user is, so no write may lie between the two."""
    reads_after: dict[Value, int] = {}  # inlined values -> writes before their first read, or -1
    writes = 0

    def take(operands: Sources, user: Value) -> int:
        epoch = -1
        for value in ir.values_in(operands):
            if value.is_inlined:
                _require(value in reads_after, user, "it inlines a value twice, or from elsewhere")
                read = reads_after.pop(value)
                _require(read in (-1, writes), user, "it moves a read past a write")
                epoch = max(epoch, read)
        return epoch

    for value in _defined(block):
        epoch = -1 if value.op is ops.PHI else take(value.sources, value)
        if value.is_inlined:
            can_move = value.op.effect <= ops.READS and value.op is not ops.PHI
            _require(can_move, value, "it needs a statement of its own")
            reads_after[value] = writes if value.op.effect == ops.READS else epoch
        if value.op.effect == ops.WRITES and value.op.form != ops.TERMINATOR:
            writes += 1
    take(_on_leaving(blocks, block), block.values[-1])
    _require(not reads_after, block, "it inlines a value that nothing in it uses")
