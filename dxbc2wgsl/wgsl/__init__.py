"""Prints the IR and its layout as WGSL text."""
