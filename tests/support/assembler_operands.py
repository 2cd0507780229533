"""What tests use of the assembler's operands."""

from dxbc2wgsl.dxbc.listing.operands import KINDS, pack, split_operands

__all__ = ["KINDS", "pack", "split_operands"]
