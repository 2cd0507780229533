"""Turns dynamic reads of a constant buffer's rows into reads of its arrays' elements.

The layout can then declare the buffer as the HLSL did. If any dynamic read of a buffer matches none
of its arrays, that buffer stays an array of rows. It needs use counts.

    r = load [b0] i * 3 + 5
    ->  e = element [lights] i; r = part [position] e
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.datatypes import (
    CONSTANT_ALIGNMENT,
    F32,
    Matrix,
    Member,
    Numeric,
    constant_at,
    hlsl_size,
    rows_of,
    split_array,
)
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import simplify
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import (
    NO_LANES,
    ZERO,
    Lane,
    Lanes,
    Sources,
    constant,
    repeat,
    sources_of,
    width_of,
)
from dxbc2wgsl.ir.memory import (
    Access,
    ConstantBuffer,
    Element,
    Level,
    Memory,
    access_of,
    part_access,
)
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Block, Value
from dxbc2wgsl.ir.numbering import Numbering
from dxbc2wgsl.ir.operations import Operation
from dxbc2wgsl.ir.replacements import Replacements
from dxbc2wgsl.ir.simplify import ONES
from dxbc2wgsl.passes.elements.select_chains import Chain, find_chains
from dxbc2wgsl.passes.elements.subscripts import (
    Path,
    Subscript,
    Term,
    find_path,
    is_regular,
    path_of_register,
)
from dxbc2wgsl.webgpu.limits import NO_LIMIT

_CLOSERS: Final = {ops.ELSE, ops.CASE, ops.END_IF, ops.END_LOOP, ops.END_SWITCH}


def recover_elements(entry: EntryPoint) -> None:
    may_have_chains = entry.has(ops.OR) and entry.has(ops.SELECT)
    if not (may_have_chains or entry.has(ops.LOAD)):
        return
    buffers = [each for each in entry.module.resources if isinstance(each, ConstantBuffer)]
    chains = find_chains(entry) if may_have_chains and buffers else {}
    if chains or any(buffer.is_indexed and buffer.variables for buffer in buffers):
        reads = _Reads(entry, buffers, chains)
        if chains or reads.structs:
            replace_values(entry, [ops.LOAD, ops.OR, ops.IADD], _Recovery(entry, reads).lower)
            entry.has_stale_uses = True


def _stay_uniform(entry: EntryPoint, buffers: list[ConstantBuffer]) -> bool:
    """Whether the buffers are sure to fit the target's limits on uniform buffers.

    Past those, a buffer may have to share a binding, and it is then declared as an array of rows.
    """
    limits = entry.options.limits
    # Host values take one more binding, and a wrapper that runs a stage in compute up to two.
    is_wrapped = entry.target_stage == "compute" and entry.source_stage != "compute"
    count = len(buffers) + 1 + 2 * is_wrapped
    if count > limits.get("maxUniformBuffersPerShaderStage", NO_LIMIT):
        return False
    largest = limits.get("maxUniformBufferBindingSize", NO_LIMIT)
    return all(16 * int(buffer.length) <= largest for buffer in buffers)


class _Reads:
    """The path of each dynamic read, and the buffers in which every such read has one."""

    def __init__(
        self, entry: EntryPoint, buffers: list[ConstantBuffer], chains: dict[Value, list[Chain]]
    ) -> None:
        self._ir = entry.ir
        self.chains = chains
        self.paths: dict[Value | Chain, Path] = {}
        # FXC packs the `i - 3` of a loose mask with a loop's `i + 1`, which reads better alone.
        self.counters = {each[0].index for each in chains.values() if each[0].loose}
        self.structs: dict[Memory, list[Member]] = {}
        links = [chain for each in chains.values() for chain in each]
        chained = {chain.buffer for chain in links}
        for buffer in buffers if _stay_uniform(entry, buffers) else []:
            if buffer.variables and (buffer.is_indexed or buffer in chained):
                variables = buffer.sorted_variables()
                if is_regular(variables):
                    self.structs[buffer] = variables
        for value in entry.accesses:
            if value.op is ops.LOAD and access_of(value).memory in self.structs:
                self._add(value, access_of(value).memory, self._path_of_load(value))
        for chain in links:
            if chain.buffer in self.structs:
                self._add(chain, chain.buffer, self._path_of_chain(chain))

    def _add(self, read: Value | Chain, buffer: Memory, path: Path | None) -> None:
        if path is None:
            del self.structs[buffer]
        else:
            self.paths[read] = path

    def _path_of_load(self, load: Value) -> Path | None:
        ir, access, register = self._ir, access_of(load), load.sources[0]
        if access.row:
            if ir.op(register) is not ops.IADD or ir.source(register, 1) != constant(access.row):
                return None
            register = ir.source(register, 0)
        buffer = access.memory
        return path_of_register(ir, self.structs[buffer], buffer.length, access.row, register)

    def _path_of_chain(self, chain: Chain) -> Path | None:
        buffer, terms = chain.buffer, [Term(chain.index, chain.stride)]
        path = find_path(self.structs[buffer], buffer.length, chain.word // 4, terms, 0)
        if path is None or path.subscripts[0].constant:
            return None
        return path if path.subscripts[0].stride == chain.stride else None


class _Recovery:
    def __init__(self, entry: EntryPoint, reads: _Reads) -> None:
        self._reads = reads
        self._replaced = Replacements(entry.ir)  # an index may itself have been read from an array
        self._numbered = Numbering(entry.ir)
        self._scope_ends = _scope_ends(entry.blocks)

    def lower(self, builder: Builder, value: Value) -> Lanes:
        ir, reads = builder.ir, self._reads
        if value in reads.chains:
            if any(each.loose and each.buffer not in reads.structs for each in reads.chains[value]):
                return NO_LANES  # such a chain is short, and indexing rows would read no better
            lanes = ir.gather([self._from_chain(builder, chain) for chain in reads.chains[value]])
        elif value in reads.paths and access_of(value).memory in reads.structs:
            buffer = access_of(value).memory
            assert isinstance(buffer, ConstantBuffer)
            buffer.least_rows = buffer.length
            lanes = self._row(builder, buffer, reads.paths[value], None)
        elif (
            value.op is ops.IADD
            and value.width > 1
            and ir.first(value.sources[0]) in reads.counters
        ):
            left, right = ir.each(value.sources[0]), ir.each(value.sources[1])
            lanes = ir.gather(
                [simplify.add(builder, left[at], right[at]) for at in range(value.width)]
            )
        else:
            return NO_LANES
        self._replaced.add(value, lanes)
        return lanes

    def _find(self, builder: Builder, op: Operation, sources: Sources, tag: i64) -> Lanes:
        """Returns an equal value that was built earlier, if it is still in scope."""
        lanes = self._numbered.find(op, sources, tag)
        is_visible = (
            lanes and self._scope_ends[builder.ir.value(lanes).block] >= builder.block.index
        )
        return lanes if is_visible else NO_LANES

    def _compute(self, builder: Builder, op: Operation, left: Lane, right: Lane) -> Lane:
        sources = sources_of(left, right)
        return self._find(builder, op, sources, 0) or self._numbered.add(
            op, sources, 0, builder.emit(op, sources, 1)
        )

    def _from_chain(self, builder: Builder, chain: Chain) -> Lane:
        buffer, first = chain.buffer, chain.word // 4
        if buffer in self._reads.structs:
            path = self._reads.paths[chain]
            end = min(int(buffer.length), path.start + chain.count * chain.stride)
            buffer.least_rows = max(buffer.least_rows, end)
            return builder.ir.lane(self._row(builder, buffer, path, chain), chain.word % 4)
        index = self._replaced.current(chain.index)
        tag = self._numbered.tag(buffer, first, chain.stride, chain.count)
        row = self._find(builder, ops.LOAD, sources_of(index), tag)
        if not row:
            number = self._compute(builder, ops.UMIN, index, constant(chain.count - 1))
            number = self._compute(builder, ops.IMUL, number, constant(chain.stride))
            access = Access(buffer, 0, 4)
            access.checks_element = False
            number = simplify.add(builder, number, constant(first))
            row = builder.emit(ops.LOAD, sources_of(number), 4, access)
            is_inside = self._compute(builder, ops.ULT, index, constant(chain.count))
            row = simplify.select(builder, repeat(is_inside, 4), row, repeat(ZERO, 4))
            self._numbered.add(ops.LOAD, sources_of(index), tag, row)
        return builder.ir.lane(row, chain.word % 4)

    def _row(
        self, builder: Builder, buffer: ConstantBuffer, path: Path, chain: Chain | None
    ) -> Lanes:
        """Builds a row from one read for each variable in it. Unused reads are removed later."""
        indices = vec[Lanes]([self._index(builder, each) for each in path.subscripts])
        variables = [Member("", path.type, 0)]
        lanes = NO_LANES
        while width_of(lanes) < 4:
            word: int = 4 * path.row + width_of(lanes)
            count = _width_at(variables, word)
            if path.is_vector:
                part = self._element(builder, buffer, path, indices, chain, word, count)
            else:
                element = sources_of(self._element(builder, buffer, path, indices, chain, 0, 0))
                part = self._find(builder, ops.PART, element, word)
                if not part:
                    access = part_access(buffer, word, count, _column_at(variables, word))
                    part = builder.emit(ops.PART, element, count, access)
                    self._numbered.add(ops.PART, element, word, part)
            lanes = builder.ir.join(lanes, part)
        return lanes

    def _index(self, builder: Builder, subscript: Subscript) -> Lane:
        added = [term for term in subscript.terms if term.factor > 0]
        fixed = subscript.constant
        index = ZERO if added else constant(fixed & ONES)
        for term in added + [term for term in subscript.terms if term.factor < 0]:
            lane, factor = self._replaced.current(term.lane), abs(term.factor) // subscript.stride
            if term.mask != ONES:
                lane = self._compute(builder, ops.AND, lane, constant(term.mask))
            if term.shift:
                lane = self._compute(builder, ops.USHR, lane, constant(term.shift))
            if factor != 1:
                lane = self._compute(builder, ops.IMUL, lane, constant(factor))
            if term.factor < 0:
                index = self._compute(builder, ops.ISUB, index, lane)
            else:
                index = lane if term is added[0] else self._compute(builder, ops.IADD, index, lane)
        if not (added and fixed):
            return index
        op = ops.IADD if fixed > 0 else ops.ISUB
        return self._compute(builder, op, index, constant(abs(fixed) & ONES))

    def _element(
        self,
        builder: Builder,
        buffer: ConstantBuffer,
        path: Path,
        indices: Sources,
        chain: Chain | None,
        word: int,
        count: int,
    ) -> Lanes:
        word += 4 * path.start
        limit, is_masked = (0, False) if chain is None else (chain.count, chain.loose > 0)
        tag = self._numbered.tag(
            buffer, word, limit, is_masked, *[each.stride for each in path.subscripts]
        )
        lanes = self._find(builder, ops.ELEMENT, indices, tag)
        if lanes:
            return lanes
        levels = []
        for each in path.subscripts:
            buffer.note_index(each.variable, each.is_column)
            levels.append(Level(each.stride, min(each.length, limit or each.length)))
        element = Element(buffer, word, count, levels)
        element.array, element.limit = path.subscripts[-1].variable.name, limit
        element.is_masked = is_masked
        # With several indices or a truncated buffer, an index that is in range in the HLSL may be
        # out of range here, so the check stays even when guards are off.
        is_plain = len(levels) == 1 and path.subscripts[0].is_whole and not limit
        if is_plain and not builder.module.has_guards:
            element.checks_element = levels[0].is_checked = False
        lanes = builder.emit(ops.ELEMENT, vec[Lanes](indices), count or 1, element)
        return self._numbered.add(ops.ELEMENT, indices, tag, lanes)


def _width_at(variables: list[Member], word: int) -> int:
    """Returns the width of the vector that starts at a word. Padding counts as single words."""
    variable = constant_at(variables, 4 * word)
    if variable is None or (word - variable.offset // 4) % 4:
        return 1
    leaf = split_array(variable.type)[0]
    is_inside = 4 * word < variable.offset + hlsl_size(variable.type, CONSTANT_ALIGNMENT)
    return min(leaf.words, 4 - word % 4) or 1 if is_inside and isinstance(leaf, Numeric) else 1


def _column_at(variables: list[Member], word: int) -> int:
    """Which column of a matrix starts at a word, or -1."""
    variable = None if word % 4 else constant_at(variables, 4 * word)
    if variable is None:
        return -1
    leaf, row = split_array(variable.type)[0], word // 4 - variable.offset // 16
    is_matrix = isinstance(leaf, Matrix) and leaf.type == F32 and row < rows_of(variable.type)
    return row % rows_of(leaf) if is_matrix else -1


def _scope_ends(blocks: list[Block]) -> list[int]:
    """For each block, returns the index of the last block in which its values are in scope."""
    ends = list(range(len(blocks)))
    for block in reversed(blocks[:-1]):
        following = block.index + 1 if block.join == NO_BLOCK else block.join
        if block.values[-1].op not in _CLOSERS:
            ends[block.index] = ends[following]
    return ends
