"""Computes once what would be written out more than once, so that it gets a name.

That may be a value which FXC computed twice, the product inside a fused sum, a vector or a matrix
that is put together from others, or a cast between i32 and u32. It needs types and the code out of
SSA, and keeps the use counts right. Only the construction of a vector is ever moved out of its
branch.

    a = dot (x, y, z), n; b = fmul (x, y, z), k
    ->  v = copy (x, y, z); a = dot v, n; b = fmul v, k
"""

from __future__ import annotations

from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    NO_SOURCES,
    Lanes,
    Sources,
    is_constant,
    is_one_vector,
    is_splat,
    repeat,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.memory import Access, access_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Value, lane_of
from dxbc2wgsl.ir.numbering import Numbering
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.ir.simplify import unfuse, widen
from dxbc2wgsl.ir.textures import TextureAccess
from dxbc2wgsl.ir.types import BOOL, CONCRETE, EITHER_SIGN, NOTHING, SAME
from dxbc2wgsl.passes.identities import may_be_idle, simplify_sum_or_product


def share_repeats(entry: EntryPoint) -> None:
    sharing = _Sharing(entry)
    for block in entry.blocks:
        sharing.visit(block)
    sharing.finish()


@mypyc_attr(acyclic=True)
class _Sharing:
    """Visits the values in program order, and shares each expression that it has seen before.

    `_seen` maps an expression to its value or, until it has a value of its own, to its last user.
    """

    def __init__(self, entry: EntryPoint) -> None:
        self._entry = entry
        self._ir = entry.ir
        self._may_round = not (entry.module.is_exact or entry.is_precise)
        self._seen = Numbering(entry.ir)
        self._replaced = Replacements(entry.ir)
        self._depth: i64 = 0
        # For each block: the first block of its branch, and the opener of the enclosing construct.
        self._starts = vec[i64]([0] * len(entry.blocks))
        self._openers = vec[i64]([0] * len(entry.blocks))
        self._open = vec[i64]([0] * len(entry.blocks))  # for each depth, the start of its branch
        self._before: dict[Value, list[Value]] | None = None  # new values, by what they precede
        self._is_changed = False
        self._has_moved = False  # a value has been replaced after some of its users were visited

    def visit(self, block: Block) -> None:
        depth = self._depth = block.depth
        if block.index:
            before = self._entry.blocks[block.index - 1]
            last, is_first = before.values[-1].op, before.depth < depth
            opener = before.index if is_first else self._openers[self._open[depth]]
            if is_first or last is ops.ELSE or last is ops.CASE:
                self._open[depth] = block.index
            self._starts[block.index], self._openers[block.index] = self._open[depth], opener
        for value in block.values:
            if self._is_plain(value):
                continue
            if not self._replaced.is_empty():
                self._follow(value)
            if lanes := self._equal_to(value):
                self._replace(value, lanes)
            else:
                self._share_parts(value)

    def _is_plain(self, value: Value) -> bool:
        """Whether the value plainly has nothing to share, as is true of most float arithmetic."""
        op, sources = value.op, value.sources
        if not op.takes_only_floats or not op.is_by_component:
            return len(sources) == 0 and op is not ops.LENGTH
        is_unique = False
        for at, lanes in enumerate(sources):
            source = self._ir.value(lanes)
            if not is_one_vector(lanes) or (source.op is ops.CONSTANT and may_be_idle(lanes)):
                return False
            if source.block == NO_BLOCK and source.op.form != ops.LEAF:  # it has been replaced
                return False
            is_unique = is_unique or (at < 2 and source.uses == 1 and source.op is not ops.PHI)
        return is_unique and op is not ops.COMPOSE

    def _is_in_scope(self, value: Value) -> bool:
        if value.block == NO_BLOCK:
            return False
        depth = self._entry.blocks[value.block].depth
        return depth <= self._depth and self._starts[value.block] == self._open[depth]

    def _follow(self, user: Value) -> None:
        sources = user.sources
        for at in range(len(sources)):
            sources[at] = self._current(sources[at])

    def _current(self, lanes: Lanes) -> Lanes:
        while (new := self._replaced.current(lanes)) != lanes:
            self._count(lanes, -1)
            self._count(new, 1)
            lanes = new
        return lanes

    def _equal_to(self, value: Value) -> Lanes:
        op, tag = value.op, value.type
        if op.is_sum or op is ops.FMUL:
            if self._may_round and (lanes := self._simplified(value)):
                return lanes
            if value.op is ops.FMUL:
                return self._product(value)
        elif op is ops.IMUL:
            return self._product(value)
        elif op is ops.COMPOSE:
            lanes = value.sources[0]
            return lanes if is_one_vector(lanes) else self._operand(lanes, F32, value)
        elif op.form == ops.MEMORY:
            access = access_of(value)
            if op is not ops.LENGTH and access.memory.address_space is not spaces.TABLE:
                return NO_LANES
            tag = self._seen.tag(access.memory, access.word, access.count, value.wanted)
        elif op.form != ops.ARITHMETIC or op.effect != ops.PURE:
            return NO_LANES
        elif op is ops.FNEG or op is ops.BLEND or op is ops.COLUMN:
            # A negation is shorter than a name, and blends and their columns have names already.
            return NO_LANES
        if not self._may_recur(value.sources):
            return NO_LANES
        earlier = self._earlier(value.op, value.sources, tag, value)
        return NO_LANES if earlier is None else earlier.lanes

    def _simplified(self, value: Value) -> Lanes:
        sources = value.sources
        if is_constant(sources[0]) or is_constant(sources[1]) or is_constant(sources[-1]):
            return simplify_sum_or_product(self._ir, value)
        return NO_LANES

    def _may_recur(self, sources: Sources) -> bool:
        """Whether another value could have these sources. It cannot if one is used only once."""
        for lanes in sources:
            if _is_used_once(self._ir.value(lanes)):
                return False
        return True

    def _earlier(self, op: Operation, sources: Sources, tag: i64, value: Value) -> Value | None:
        """Returns the expression's earlier value if it is in scope, or else records `value`."""
        lanes = self._seen.exchange(op, sources, tag, lane_of(value))
        if not lanes or not self._is_in_scope(self._ir.value(lanes)):
            return None
        self._seen.add(op, sources, tag, lanes)
        return self._ir.value(lanes)

    def _replace(self, value: Value, lanes: Lanes) -> None:
        if is_one_vector(lanes):
            self._replaced.add(value, lanes)
            self._remove(value)
            target = self._ir.value(lanes)
            if target.op.form == ops.LEAF:  # or it would seem to be used once, at its next use
                target.uses += value.uses
        else:  # its uses may take different parts, so it stays as a copy that names them all
            self._rewrite(value, ops.COPY, sources_of(lanes))

    def _remove(self, value: Value) -> None:
        for lanes in value.sources:
            self._count(lanes, -1)
        value.block, self._is_changed = NO_BLOCK, True

    def _count(self, lanes: Lanes, change: i32) -> None:
        while lanes:
            value, lanes = self._ir.take_run(lanes)
            value.uses += change

    def _rewrite(self, value: Value, op: Operation, sources: Sources) -> None:
        """Gives the value a new operation and sources, and updates the use counts."""
        for lanes in sources:
            self._count(lanes, 1)
        for lanes in value.sources:
            self._count(lanes, -1)
        value.op, value.sources = op, sources

    def _insert(self, op: Operation, sources: Sources, width: i64, type: i64, at: Value) -> Value:
        value = self._ir.add(op, NO_SOURCES, width)
        value.type, value.block, value.origin = type, at.block, at.origin
        self._rewrite(value, op, sources)
        if self._before is None:
            self._before, self._is_changed = {}, True
        self._before.setdefault(at, []).append(value)
        at.follows_new = True
        return value

    def _product(self, value: Value) -> Lanes:
        """Returns an earlier product of the value's first two sources, if one is in scope.

        If that product is inside a fused sum, it is split out first.
        """
        ir, a, b = self._ir, value.sources[0], value.sources[1]
        if _is_used_once(ir.value(a)) or _is_used_once(ir.value(b)):
            return NO_LANES
        if is_constant(a) and is_constant(b):
            return NO_LANES
        is_scalar = is_splat(a) and is_splat(b)
        if is_scalar:
            a, b = ir.first(a), ir.first(b)
        key = sources_of(a, b) if ir.first(a) < ir.first(b) else sources_of(b, a)
        op, type = ops.FMUL if value.type == F32 else ops.IMUL, value.type
        earlier = self._earlier(op, key, type, value)
        if earlier is None:
            return NO_LANES
        if earlier.op is not op:
            fused, factors = earlier, sources_of(a, b) if is_scalar else earlier.sources[:2]
            earlier = self._insert(op, factors, width_of(a), type, fused)
            self._add_product(fused, widen(earlier.lanes, fused.width))
            self._seen.add(op, key, type, lane_of(earlier))
        return repeat(lane_of(earlier), value.width) if is_scalar else earlier.lanes

    def _add_product(self, fused: Value, product: Lanes) -> None:
        sum, terms = unfuse(self._ir, fused, product)
        self._rewrite(fused, sum, terms)

    def _share_parts(self, value: Value) -> None:
        op = value.op
        is_fused = (op.is_fused and self._may_round) or op is ops.IMAD
        if is_fused and (product := self._product(value)):
            self._add_product(value, product)
        elif op is ops.COMPOSE or op is ops.COPY or op is ops.LOOP or op is ops.BLEND:
            return
        if value.is_inlined:  # a column of a blend, whose whole matrix is written once
            return
        for at in range(_count_operands(value)):
            lanes = value.sources[at]
            is_vector = is_one_vector(lanes)
            if is_vector and (op.takes_only_floats or not self._may_be_cast(lanes)):
                continue
            type = self._type_read(value, at)
            if not type or (is_vector and not _is_cast(self._ir.value(lanes), type)):
                continue
            if named := self._operand(lanes, type, value):
                self._substitute(value, lanes, type, named)
        if op is ops.MATRIX_TIMES or op is ops.TIMES_MATRIX:
            self._share_matrix(value)

    def _may_be_cast(self, lanes: Lanes) -> bool:
        value = self._ir.value(lanes)
        is_integer = value.type & (F32 | BOOL) == 0
        return is_integer and value.op is not ops.CONSTANT and not _is_used_once(value)

    def _type_read(self, user: Value, at: i64) -> i64:
        """Returns the type that a source is read as, or 0 if the layout or the printer decides."""
        op, detail = user.op, user.detail
        if op is ops.RETURN:
            return self._entry.interface.outputs[at].type & F32
        if isinstance(detail, TextureAccess):
            return detail.types[at] & CONCRETE
        rule = op.sources[at]
        if rule == SAME:
            return user.type
        if rule == EITHER_SIGN and isinstance(detail, Access) and detail.checks_element:
            return U32
        if op is ops.IS_ZERO:  # it is printed as a comparison with 0, which needs no cast
            return NOTHING
        return rule & CONCRETE

    def _operand(self, lanes: Lanes, type: i64, user: Value) -> Lanes:
        """Returns a shared value for the operand, if it has been read as this type before."""
        if _is_used_once(self._ir.value(lanes)):
            return NO_LANES
        key = sources_of(lanes)
        found = self._seen.exchange(ops.COPY, key, type, lane_of(user))
        first = self._ir.value(found)
        at = None if first.block == NO_BLOCK else self._place_for(lanes, first)
        if at is None:
            return NO_LANES
        named, is_named = first, first.op is ops.COPY or first.op is ops.COMPOSE
        if not is_named or at is not first:
            named = self._insert(ops.COPY, sources_of(lanes), width_of(lanes), type, at)
            if is_named:
                self._replace(first, named.lanes)
                self._has_moved = True
            else:
                self._substitute(first, lanes, type, named.lanes)
        self._seen.add(ops.COPY, key, type, lane_of(named))
        return named.lanes

    def _place_for(self, lanes: Lanes, first: Value) -> Value | None:
        """Finds where a shared operand is in scope both at its first use and here.

        Returns the value to insert it before, or None if there is no such place.
        """
        at = first
        while not self._is_in_scope(at) or self._opens_loop(at.block):
            opener = self._entry.blocks[self._openers[at.block]]
            if any(each.block > opener.index for each in self._ir.values_in(sources_of(lanes))):
                return at if self._is_in_scope(at) else None
            at = opener.values[-1]
        return at

    def _opens_loop(self, block: i64) -> bool:
        """Whether the block is a loop's opening test, which must stay first to be its condition."""
        blocks = self._entry.blocks
        if not block or blocks[block].values[-1].op is not ops.BREAK:
            return False
        return blocks[block - 1].values[-1].op is ops.LOOP

    def _substitute(self, user: Value, lanes: Lanes, type: i64, named: Lanes) -> None:
        sources = vec[Lanes](user.sources)
        for at in range(_count_operands(user)):
            if self._ir.are_equal(sources[at], lanes) and self._type_read(user, at) == type:
                sources[at] = named
        self._rewrite(user, user.op, sources)

    def _share_matrix(self, product: Value) -> None:
        """Shares a repeated matrix of computed columns. Declared matrices have names already."""
        columns = product.sources[1:]
        first = self._ir.op(columns[0])
        if first.form == ops.LEAF or first is ops.PART or first is ops.COLUMN:
            return
        earlier = self._earlier(ops.MATRIX, columns, U32, product)
        if earlier is None:
            return
        if earlier.op is not ops.MATRIX:
            user, earlier = earlier, self._insert(ops.MATRIX, columns, 1, U32, earlier)
            self._rewrite(user, user.op, sources_of(user.sources[0], lane_of(earlier)))
            self._seen.add(ops.MATRIX, columns, U32, lane_of(earlier))
        self._rewrite(product, product.op, sources_of(product.sources[0], lane_of(earlier)))

    def _join_scalars(self, copy: Value) -> None:
        """`(select(a, v.x, c), select(b, v.y, c))` becomes `select((a, b), v.xy, c)`."""
        ir, joined = self._ir, vec[Lanes]([NO_LANES] * 3)
        scalars = ir.values_in(copy.sources)
        for each in scalars:
            if each.op is not ops.SELECT or not each.width == each.uses == 1:
                return
            if each.type != copy.type or self._starts[each.block] != self._starts[copy.block]:
                return
            for at in range(3):
                joined[at] = ir.extend(joined[at], each.sources[at])
        if len(scalars) == copy.width > 1 and is_splat(joined[2]):
            self._rewrite(copy, ops.SELECT, joined)
            for each in scalars:
                ir.note_folded(each, copy.lanes)
                self._remove(each)
                copy.origin = each.origin

    def finish(self) -> None:
        if not self._is_changed:
            return
        before = self._before or {}
        for block in self._entry.blocks:
            for phi in block.phis:
                self._follow(phi)
                phi.initial = self._current(phi.initial)
            if self._has_moved:
                for value in _kept(block.values, before):
                    self._follow(value)
        for values in before.values():
            for value in values:
                is_copy = value.op is ops.COPY and value.block != NO_BLOCK
                if is_copy and self._ir.op(value.sources[0]) is ops.SELECT:
                    self._join_scalars(value)
        for block in self._entry.blocks:
            for value in block.values:
                if value.follows_new or value.block == NO_BLOCK:
                    block.values = _kept(block.values, before)
                    break


def _is_used_once(value: Value) -> bool:
    """A phi's uses are not all counted."""
    return value.uses == 1 and value.op is not ops.PHI


def _count_operands(value: Value) -> i64:
    """Counts a value's sources, leaving out a matrix's columns, which are written as one."""
    if value.op is ops.MATRIX_TIMES or value.op is ops.TIMES_MATRIX:
        return 1
    return len(value.sources)


def _is_cast(value: Value, type: i64) -> bool:
    """Whether reading the value as `type` needs a test against 0 or a cast between i32 and u32.

    Some values have no type until the layout gives them one.
    """
    return value.type != BOOL if type == BOOL else value.type | type == I32 | U32


def _kept(values: list[Value], before: dict[Value, list[Value]]) -> list[Value]:
    kept: list[Value] = []
    for value in values:
        if value.follows_new:
            kept += _kept(before[value], before)
        if value.block != NO_BLOCK:
            kept.append(value)
    return kept
