"""Uses WGSL's own integer division where the divisor is a constant other than 0.

It runs after the idioms, which find the signed divisions. The rest keep Direct3D's result for 0.

    udiv x.xy, (3, n)
    ->  divide x.x, 3; udiv x.y, n
"""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.lanes import NO_LANES, Lanes, bits_of, sources_of
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Value

_PLAIN: Final = {ops.UDIV: ops.DIVIDE, ops.UMOD: ops.REMAINDER, ops.IDIV: ops.SIGNED_DIVIDE}
DIVISIONS: Final = list(_PLAIN)


def lower_constant_division(entry: EntryPoint) -> None:
    replace_values(entry, DIVISIONS, _divide)


def _divide(builder: Builder, value: Value) -> Lanes:
    """Divides each component separately, as NVIDIA's driver can misplace a vector's quotients."""
    ir, quotients = builder.ir, NO_LANES
    dividends, divisors = value.sources
    if any(bits_of(lane) for lane in ir.each(divisors)):
        for at, divisor in enumerate(ir.each(divisors)):
            op = _PLAIN[value.op] if bits_of(divisor) else value.op
            quotient = builder.emit(op, sources_of(ir.lane(dividends, at), divisor), 1)
            quotients = ir.extend(quotients, quotient)
    return quotients
