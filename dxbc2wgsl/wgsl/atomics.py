"""One atomic operation on a u32, with the ones that WGSL lacks built on compare-exchange.

The exchange of a helper pixel, such as one that was discarded, may never succeed. So in a pixel
shader each loop that retries one has an end. A pixel that knows it was discarded also reports
success, or the shader's own loop around a compare-exchange would not end.
"""

from typing import Final

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import Access
from dxbc2wgsl.ir.module import EntryPoint
from dxbc2wgsl.ir.textures import TextureAccess
from dxbc2wgsl.wgsl.operands import Printer

SPURIOUS_FAILURES: Final = 64  # how often to retry an exchange that fails though the word matches


def atomic_name(function: str) -> str:
    """Returns the name of WGSL's built-in for an atomic function.

    The functions that WGSL lacks have an underscore in their names, and keep those names.
    """
    return function if is_retried(function) else "atomic" + function.capitalize()


def is_retried(function: str) -> bool:
    return "_" in function


def exchanges_after_discard(entry: EntryPoint) -> bool:
    if entry.target_stage != "fragment":
        return False
    varyings = entry.interface.varyings
    if not (entry.has(ops.DISCARD) or (varyings and any(each.port.test for each in varyings))):
        return False
    for value in entry.accesses:
        access = value.detail
        if isinstance(access, Access | TextureAccess) and access.function == "compare_exchange":
            return True
    return False


def atomic_statements(printer: Printer, function: str, pointer: str) -> list[str]:
    """The body of a function of `value` (and `expected`) that returns the word as it was."""
    if not is_retried(function):
        return [f"return {atomic_name(function)}({pointer}, value);"]
    is_bounded = printer.layout.stage == "fragment"
    loop = f"for (var tries = 0; tries < {SPURIOUS_FAILURES};) {{" if is_bounded else "loop {"
    count = ["  tries += i32(old.old_value == expected);"] if is_bounded else []
    if function == "compare_exchange":
        return [
            *(["if d3d_is_discarded { return expected; }"] if printer.tracks_discard else []),
            loop,
            f"  let old = atomicCompareExchangeWeak({pointer}, expected, value);",
            "  if old.exchanged || old.old_value != expected { return old.old_value; }",
            *count,
            "}",
            "return expected;",
        ]
    choose = function.removeprefix("signed_")
    return [
        f"var expected = atomicLoad({pointer});",
        loop,
        f"  let old = atomicCompareExchangeWeak({pointer}, expected, "
        f"u32({choose}(i32(expected), i32(value))));",
        "  if old.exchanged { break; }",
        *count,
        "  expected = old.old_value;",
        "}",
        "return expected;",
    ]
