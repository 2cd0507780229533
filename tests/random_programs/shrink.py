"""Cuts a failing program down to the statements that the failure needs."""

from tests.random_programs.listing import parse, unparse


def shrink(body, still_fails):
    """Drops statements, or unwraps blocks, for as long as `still_fails(text)` holds."""
    program = parse(body)

    def attempt(block, start, stop, replacement):
        removed = block[start:stop]
        block[start:stop] = replacement
        if still_fails(unparse(program)):
            return True
        block[start : start + len(replacement)] = removed
        return False

    def visit(block):
        for size in (8, 3, 1):
            for stop in range(len(block), size - 1, -size):
                attempt(block, stop - size, stop, [])
        for at in reversed(range(len(block))):
            statement = block[at]
            visit(statement.body)
            if statement.body:
                inner = [s for s in statement.body if s.name not in ("else", "case", "default")]
                attempt(block, at, at + 1, inner)

    before = None
    while before != unparse(program):
        before = unparse(program)
        visit(program)
    return before
