"""One atomic operation on a u32, with the ones that WGSL lacks built on compare-exchange."""


def atomic_name(function: str) -> str:
    """WGSL's built-in. The functions that it lacks have an underscore, and keep their names."""
    return function if is_retried(function) else "atomic" + function.capitalize()


def is_retried(function: str) -> bool:
    return "_" in function


def atomic_statements(function: str, pointer: str) -> list[str]:
    """The body of a function of `value` (and `expected`) that returns the word as it was."""
    if function == "compare_exchange":
        return [
            "loop {",  # a weak exchange may fail though the word matches
            f"  let old = atomicCompareExchangeWeak({pointer}, expected, value);",
            "  if old.exchanged || old.old_value != expected { return old.old_value; }",
            "}",
            "return 0u;",
        ]
    if function.startswith("signed_"):
        choose = function.removeprefix("signed_")
        return [
            f"var expected = atomicLoad({pointer});",
            "loop {",
            f"  let old = atomicCompareExchangeWeak({pointer}, expected, "
            f"u32({choose}(i32(expected), i32(value))));",
            "  if old.exchanged { break; }",
            "  expected = old.old_value;",
            "}",
            "return expected;",
        ]
    return [f"return {atomic_name(function)}({pointer}, value);"]
