"""Turns what WGSL has no form for into plain, structured DXBC before it is lifted.

What comes out has no label or call, no case that runs on into the next, no `this` register and no
dynamically chosen resource. Each new instruction has the offset of the one that it stands for.
"""

from dxbc2wgsl.lift.rewrite.driver import rewrite

__all__ = ["rewrite"]
