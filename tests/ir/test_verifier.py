"""Each case breaks sound IR in one way."""

from operator import setitem

import pytest
from librt.vecs import vec
from mypy_extensions import i64

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import NO_LANES, repeat
from dxbc2wgsl.ir.nodes import lane_of
from dxbc2wgsl.ir.verifier import BrokenIR, verify
from dxbc2wgsl.passes.pipeline import PASSES
from tests.support.ir import build, values

BODY = """
    mov r0.x, x0[v1.x + 0].x; not r1.x, r0.x; mov x0[0].x, v1.y
    deriv_rtx r1.y, v0.x; mul r2.xy, r1.yyyy, v0.xyxx
    if_nz v1.z
      add r2.xy, r2.xyxx, r2.yxxx
    else
      loop; breakc_nz v1.w; iadd r1.z, r1.z, l(1); endloop
    endif
    mov o1.xy, r2.xyxx; xor o1.z, r1.x, r1.z
"""


class Parts:
    """The function's first value of each operation, by name, and its blocks."""

    def __init__(self, function):
        self.function = function
        self.entry, self.then, self.otherwise, self.header, self.latch, _, self.join = (
            function.blocks
        )

    def __getitem__(self, name):
        return values(self.function, name)[0]

    def use(self, user, value, component=0):
        sources = self[user].sources
        sources[0] = self.function.ir.with_lane(sources[0], 0, lane_of(self[value], component))

    def edit(self, owner, field, change):
        """A `vec` has a fixed length, so this changes a list and stores that."""
        items = list(getattr(owner, field))
        change(items)
        setattr(owner, field, vec[i64](items))

    def resize(self, user, at, width):
        sources = self[user].sources
        sources[at] = repeat(self.function.ir.first(sources[at]), width)

    def set(self, name, **fields):
        for field, value in fields.items():
            setattr(self[name], field, value)


BREAKAGES = {
    "outputs": [
        ("only terminator", lambda p: p.then.values.pop()),
        ("claims another block", lambda p: p.set("fadd", block=0)),
        ("not its place", lambda p: setattr(p.then, "index", 5)),
        ("depth", lambda p: setattr(p.latch, "depth", 1)),
        ("predecessors", lambda p: p.edit(p.join, "predecessors", list.pop)),
        ("predecessors", lambda p: p.edit(p.join, "predecessors", lambda it: it.append(0))),
        ("edge is wrong", lambda p: p.edit(p.join, "predecessors", list.reverse)),
        ("wrong block's phis", lambda p: setattr(p.then, "target", p.header.index)),
        ("join is not after its end", lambda p: setattr(p.otherwise, "join", p.join.index)),
        ("no if is open", lambda p: p.set("endloop", op=ops.END_IF)),
        ("a source an edge", lambda p: p.edit(p.join.phis[0], "sources", list.pop)),
        ("no value", lambda p: setitem(p.join.phis[0].sources, 0, NO_LANES)),
        ("wrong width", lambda p: p.resize("fadd", 0, 1)),
        ("wrong width", lambda p: p.resize("store", 1, 2)),
        ("condition has the wrong width", lambda p: p.edit(p["if"], "sources", list.clear)),
        ("outputs' widths", lambda p: p.resize("return", 0, 2)),
        ("too many sources", lambda p: p.edit(p["not"], "sources", lambda it: it.append(it[0]))),
        ("missing component", lambda p: p.use("fadd", "fmul", 2)),
        ("not in scope", lambda p: p.use("not", "fmul")),  # defined later
        ("not in scope", lambda p: p.use("iadd", "fadd")),  # in the other branch
        ("not in scope", lambda p: p.use("xor", "iadd")),  # inside the loop
        ("not in scope", lambda p: p.use("xor", "phi")),  # the loop's, but outside its branch
        ("not in scope", lambda p: p.edit(p.join.phis[-1], "sources", list.reverse)),
    ],
    "dce": [
        ("dead", lambda p: setitem(p["xor"].sources, 0, p["xor"].sources[1])),
        ("counts 2", lambda p: p.set("not", uses=2)),
    ],
    "infer": [
        ("no type", lambda p: p.set("phi", type=0)),
        ("cannot have", lambda p: p.set("iadd", type=F32)),
        ("not its operation's", lambda p: p.set("fadd", type=U32)),
    ],
    "layout": [
        ("no type", lambda p: p.set("load", type=0)),
        (
            "no variable",
            lambda p: setattr(p.function.ir.value(p["ddx"].sources[0]), "op", ops.EXTERNAL),
        ),
    ],
    "inline": [
        ("no value", lambda p: p.set("phi", initial=NO_LANES)),
        ("statement of its own", lambda p: p.set("ddx", is_inlined=True)),
        ("nothing in it uses", lambda p: p.set("not", is_inlined=True)),
        ("statement of its own", lambda p: p.set("phi", is_inlined=True)),
    ],
}


def verify_after(function, after):
    verify(function, [*PASSES, "layout"][: ["lift", *PASSES, "layout"].index(after)])


@pytest.mark.parametrize(
    ("after", "problem", "breakage"),
    [(after, *case) for after, cases in BREAKAGES.items() for case in cases],
)
def test_broken_ir_is_caught(after, problem, breakage):
    function = build(BODY, after)
    breakage(Parts(function))
    with pytest.raises(BrokenIR, match=problem):
        verify_after(function, after)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("not r0.x, x0[1].x; mov x0[1].x, v1.x; mov o1.x, r0.x", "past a write"),
        ("not r0.x, v1.x; iadd o1.x, r0.x, r0.x", "twice"),
    ],
)
def test_inlining_that_changes_or_repeats_a_value_is_caught(body, problem):
    function = build(body, "inline")
    values(function, "not")[0].is_inlined = True
    with pytest.raises(BrokenIR, match=problem):
        verify_after(function, "inline")
