"""Rewrites a `Program` so that structured control flow and fixed bindings can express it.

What comes out has balanced control flow. It has no label or call, no case that runs on into the
next, no `this` register and no dynamically chosen resource. Each new instruction has the offset of
the one that it stands for. Its thread group fits the target's limits.
"""
