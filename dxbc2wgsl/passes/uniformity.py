"""Makes every barrier pass WGSL's uniformity analysis, which this pass mirrors.

Direct3D requires that all threads of a group take the same way at each branch that leads to a
barrier, but FXC can prove that of more conditions than WGSL can, such as a bound read from
groupshared memory. Those conditions are broadcast through a workgroup variable.
It needs use counts, keeps them right, and marks the phis that WGSL will take to be divergent.

    n = load g0; if n { barrier }
    ->  n = load g0; m = broadcast n; if m { barrier }
"""

from librt.vecs import append, vec
from mypy_extensions import i64

from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.ir.builder import Builder
from dxbc2wgsl.ir.graph import Graph
from dxbc2wgsl.ir.interface import FLAT
from dxbc2wgsl.ir.lanes import Lanes, number_of, sources_of
from dxbc2wgsl.ir.memory import Memory
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import NO_BLOCK, Arena, Barrier, Block, Value, lane_of
from dxbc2wgsl.ir.resources import Resource


def make_barriers_uniform(entry: EntryPoint) -> None:
    ir, blocks = entry.ir, entry.blocks
    if len(blocks) == 1 and entry.source_stage == "compute":  # all threads reach every barrier
        return
    flow = _Flow(entry)
    users = Graph(len(ir.values))
    waiting = [flow.node(block) for block in blocks if any(_waits(each) for each in block.values)]
    must_agree = flow.deciders.reach(vec[i64](waiting))
    kinds = (system_values.THREAD_ID, system_values.LOCAL_ID, system_values.LOCAL_INDEX)
    thread_ids = [entry.interface.builtin_lanes(kind) for kind in kinds]
    varying = flow.varying(thread_ids, must_agree)
    per_thread = vec[bool]()  # few shaders need it
    for block in blocks:
        for phi in block.phis:
            phi.is_divergent = varying[phi.number]
        if entry.source_stage != "compute" or varying[flow.node(block)]:
            _drop_fences(entry, block)
        branch = block.values[-1]
        if must_agree[branch.number] and varying[number_of(branch.sources[0])]:
            if not len(per_thread):
                _add_users(users, ir, blocks, must_agree)
                per_thread = users.reach(_nodes_of(ir, thread_ids))
            if per_thread[number_of(branch.sources[0])]:
                entry.diagnostics.warn(
                    "barrier-assumed-uniform",
                    "a barrier depends on this branch, whose condition comes from a thread id: "
                    "all threads of a group are taken to go the same way, as Direct3D requires",
                    branch.origin,
                )
            _broadcast_condition(entry, block)


def blocks_that_part_pixels(entry: EntryPoint) -> vec[bool]:
    """For each block, whether only some pixels of a quad may reach it.

    A quad lies in one primitive, so flat inputs are the same for all its pixels.
    """
    inputs = [row.lanes for row in entry.interface.rows if row.mode != FLAT]
    for builtin in entry.interface.builtins:
        if builtin.row.number not in (system_values.IS_FRONT_FACE, system_values.PRIMITIVE_ID):
            inputs.append(builtin.lanes)
    flow = _Flow(entry)
    varying = flow.varying(inputs, vec[bool]([False] * len(entry.ir.values)))
    return varying[flow.node(entry.blocks[0]) :]


def _waits(value: Value) -> bool:
    return isinstance(value.detail, Barrier) and value.detail.waits


class _Scope:
    def __init__(self, opener: Block) -> None:
        self.opener = opener
        self.ends: list[Block] = []
        self.escapes: set[ops.Operation] = set()  # the kinds of jump that leave it


class _Flow:
    """What decides whether each block is reached. Flow rejoins after a construct with no escape.

    In the graphs, a value's node is its number, and for a branch it means "which way it goes". The
    blocks' nodes come after those, and mean "whether it is reached".
    """

    def __init__(self, entry: EntryPoint) -> None:
        self._ir = entry.ir
        self._blocks = entry.blocks
        self._first_block = len(entry.ir.values)
        self.deciders = Graph(self._first_block + len(entry.blocks))
        self._users = Graph(self._first_block + len(entry.blocks))
        scopes = [_Scope(entry.blocks[0])]
        for block in entry.blocks[:-1]:
            self._follow(block, scopes)

    def node(self, block: Block) -> i64:
        return self._first_block + block.index

    def _decides(self, decider: i64, decided: i64) -> None:
        self.deciders.add(decided, decider)
        self._users.add(decider, decided)

    def _follow(self, block: Block, scopes: list[_Scope]) -> None:
        terminator, scope, following = block.values[-1], scopes[-1], self.node(block) + 1
        op, before = terminator.op, block
        if op is ops.BREAK or op is ops.CONTINUE or op is ops.RETURN:
            scope.escapes.add(op)
        elif block.join != NO_BLOCK:
            scopes.append(_Scope(block))
        else:
            scope.ends.append(block)
            before = scope.opener
        self._decides(self.node(before), following)
        if op is ops.ELSE or op is ops.CASE:
            self._decides(scope.opener.values[-1].number, following)
        elif op is ops.END_IF or op is ops.END_LOOP or op is ops.END_SWITCH:
            scopes.pop()
            if op is not ops.END_IF:
                scope.escapes.discard(ops.BREAK)
            if op is ops.END_LOOP:
                scope.escapes.discard(ops.CONTINUE)
                self._decides(self.node(block), self.node(scope.opener) + 1)
            if scope.escapes:
                for end in scope.ends:
                    self._decides(self.node(end), following)
                scopes[-1].escapes |= scope.escapes
        elif len(terminator.sources) and op is not ops.RETURN:
            self._decides(terminator.number, following)

    def varying(self, inputs: list[Lanes], agreed: vec[bool]) -> vec[bool]:
        """The nodes that depend on the inputs or on writable memory, which WGSL never trusts."""
        users, starts = self._users, _nodes_of(self._ir, inputs)
        _add_users(users, self._ir, self._blocks, agreed)
        for block in self._blocks:
            for value in block.values:
                users.add(self.node(block), value.number)
                resource = None if value.detail is None else value.detail.resource
                if resource is not None and _is_writable(resource):
                    starts = append(starts, value.number)
            # A phi varies if the terminator that chooses its edge does.
            if block.target != NO_BLOCK:
                for phi in self._blocks[block.target].phis:
                    users.add(block.values[-1].number, phi.number)
        return users.reach(starts)


def _nodes_of(ir: Arena, inputs: list[Lanes]) -> vec[i64]:
    values = ir.values_in(vec[Lanes](inputs))
    return vec[i64]([value.number for value in values if value.op is not ops.CONSTANT])


def _add_users(graph: Graph, ir: Arena, blocks: list[Block], agreed: vec[bool]) -> None:
    """Adds an edge from each value to its users, except for branches that all threads agree on."""
    for block in blocks:
        for phi in block.phis:
            _add_user(graph, ir, phi)
        for value in block.values:
            if value.op.form != ops.TERMINATOR or not agreed[value.number]:
                _add_user(graph, ir, value)


def _add_user(graph: Graph, ir: Arena, user: Value) -> None:
    for lanes in user.sources:
        while lanes:
            source, lanes = ir.take_run(lanes)
            if source.op is not ops.CONSTANT:
                graph.add(source.number, user.number)


def _is_writable(resource: Resource) -> bool:
    is_variable = isinstance(resource, Memory) and resource.is_variable_table()
    return is_variable or resource.address_space in (
        spaces.READ_WRITE,
        spaces.WORKGROUP,
        spaces.PRIVATE,
    )


def _drop_fences(entry: EntryPoint, block: Block) -> None:
    fences = [value for value in block.values if value.op is ops.BARRIER]
    if fences:
        entry.diagnostics.warn(
            "fence-dropped",
            "WGSL has no memory fence outside the uniform flow of a compute shader, so this one is "
            "left out: other threads may see the writes around it in another order",
            fences[0].origin,
        )
        block.values = [value for value in block.values if value.op is not ops.BARRIER]


def _broadcast_condition(entry: EntryPoint, block: Block) -> None:
    branch = block.values[-1]
    builder = Builder(entry)
    builder.block, builder.origin = block, branch.origin
    broadcast = builder.make(ops.BROADCAST, branch.sources, 1)
    broadcast.uses = 1
    block.values.insert(len(block.values) - 1, broadcast)
    branch.sources = sources_of(lane_of(broadcast))
