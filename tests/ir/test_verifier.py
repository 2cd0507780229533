"""Each case breaks sound IR in one way."""

import pytest

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import Lane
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
        self[user].sources[0][0] = Lane(self[value], component)

    def set(self, name, **fields):
        for field, value in fields.items():
            setattr(self[name], field, value)


BREAKAGES = {
    "outputs": [
        ("only terminator", lambda p: p.then.values.pop()),
        ("claims another block", lambda p: p.set("fadd", block=0)),
        ("not its place", lambda p: setattr(p.then, "index", 5)),
        ("depth", lambda p: setattr(p.latch, "depth", 1)),
        ("predecessors", lambda p: p.join.predecessors.pop()),
        ("predecessors", lambda p: p.join.predecessors.append(0)),
        ("edge is wrong", lambda p: p.join.predecessors.reverse()),
        ("wrong block's phis", lambda p: setattr(p.then, "target", p.header.index)),
        ("join is not after its end", lambda p: setattr(p.otherwise, "join", p.join.index)),
        ("no if is open", lambda p: p.set("endloop", op=ops.END_IF)),
        ("a source an edge", lambda p: p.join.phis[0].sources.pop()),
        ("no value", lambda p: p.join.phis[0].sources[0].clear()),
        ("wrong width", lambda p: p["fadd"].sources[0].pop()),
        ("wrong width", lambda p: p["store"].sources[1].append(p["store"].sources[1][0])),
        ("condition has the wrong width", lambda p: p["if"].sources.clear()),
        ("outputs' widths", lambda p: p["return"].sources[0].pop()),
        ("too many sources", lambda p: p["not"].sources.append(p["not"].sources[0])),
        ("missing component", lambda p: p.use("fadd", "fmul", 2)),
        ("not in scope", lambda p: p.use("not", "fmul")),  # defined later
        ("not in scope", lambda p: p.use("iadd", "fadd")),  # in the other branch
        ("not in scope", lambda p: p.use("xor", "iadd")),  # inside the loop
        ("not in scope", lambda p: p.use("xor", "phi")),  # the loop's, but outside its branch
        ("not in scope", lambda p: p.join.phis[-1].sources.reverse()),
    ],
    "dce": [
        ("dead", lambda p: p["xor"].sources.__setitem__(0, p["xor"].sources[1])),
        ("counts 2", lambda p: p.set("not", uses=2)),
    ],
    "infer": [
        ("no type", lambda p: p.set("phi", type=0)),
        ("cannot have", lambda p: p.set("iadd", type=F32)),
        ("not its operation's", lambda p: p.set("fadd", type=U32)),
    ],
    "layout": [
        ("no type", lambda p: p.set("load", type=0)),
        ("no variable", lambda p: setattr(p["ddx"].sources[0][0].value, "op", ops.EXTERNAL)),
    ],
    "inline": [
        ("no value", lambda p: p["phi"].initial.clear()),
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
