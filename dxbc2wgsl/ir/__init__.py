"""The intermediate representation, which a front end builds and everything later works on.

These rules hold between passes, and verifier.py checks them.

Values
    A value is one operation. Its result has up to four components of 32 bits, and it means what it
    means in Direct3D. Values are numbered in the order in which they were made, and a module's
    `Arena` holds them all. A value has no type until one is inferred, unless its operation fixes
    it. Constants never have one: each use spells the bits as it needs them.

Lanes
    A lane is one component of a value, or a constant. An operand is one to four lanes, which may
    come from different values, so a move or a swizzle makes no value. Both are plain integers, and
    only lanes.py knows how they are packed. To change an operand, put another in its place.

Blocks
    Blocks lie in program order, and each ends in one terminator. Terminators nest as `if`, `loop`
    and `switch` do in WGSL, so there is no other kind of edge.

Evaluation
    A block's values run in order. An operation's `effect` says whether it may move or be dropped.

Scope
    A value is used only later in its block, or in later blocks before the construct around it
    closes. Whatever else crosses the end of a construct, or goes round a loop, goes through a phi.
    A loop's phis stay in scope after the loop. Inputs and the fixed rows of constant buffers are
    leaves, which are in no block and in scope everywhere.

Uses
    A value does not know its users. Dead code elimination counts them, and a pass that replaces
    values has the pipeline count again.
"""
