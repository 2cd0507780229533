"""Assembles a listing into a whole container, for forms that fxc never emits.

    assemble('''
        ps_5_0
        dcl_input_ps constant v1.x : BLENDINDICES0 uint
        dcl_output o0.xyzw : uint
        dcl_temps 1
        umul r0.x, r0.y, v1.x, l(0x80000001)   // comments are allowed
        mov o0.xyzw, r0.xyxy
        ret
    ''')

It is the product's assembler without its checks, so that tests can build bad programs too.
"""

from dxbc2wgsl.dxbc.listing import assembler
from dxbc2wgsl.dxbc.listing.container import container


def assemble(text, chunks=()):
    """`chunks` are further (tag, payload) pairs for the container."""
    lines = [(number, line) for number, line, _ in assembler.split_lines(text) if line]
    own, _, _ = assembler.encode(assembler.Listing([], lines))
    return container([*own, *chunks])
