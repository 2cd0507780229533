"""Points the code at what the layout has declared. Laying out leaves the code alone until then.

It needs the resources and every entry point's interface laid out. It leaves every value with a
type, and no read of an external value.

    a: ? = load [t0] i; b = fmul a, cb0[0].x
    ->  a: f32 = load [t0] i; b = fmul a, parameters.factor
"""

from dxbc2wgsl.layout.variables import Layout


def resolve_reads(layout: Layout) -> None:
    for entry in layout.module.entry_points:
        for value in entry.accesses:
            value.type = layout.type_of(value)
        layout.variables.apply_everywhere(entry.blocks)
