"""Uses WGSL's own integer division where the divisor is a constant other than 0."""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.builder import Builder, replace_values
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.nodes import Lane, Value

_PLAIN: Final = {ops.UDIV: ops.DIVIDE, ops.UMOD: ops.REMAINDER, ops.IDIV: ops.SIGNED_DIVIDE}


def lower_constant_division(entry: EntryPoint) -> None:
    replace_values(entry, _PLAIN, _divide)


def _divide(builder: Builder, value: Value) -> list[Lane] | None:
    """Component by component: NVIDIA's driver can misplace the results of a vector's division."""
    dividends, divisors = value.sources
    if not any(lane.bits for lane in divisors):
        return None
    plain = _PLAIN[value.op]
    return [
        builder.emit(plain if divisor.bits else value.op, [[dividend], [divisor]], 1)[0]
        for dividend, divisor in zip(dividends, divisors, strict=True)
    ]
