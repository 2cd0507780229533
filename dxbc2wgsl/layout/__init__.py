"""Decides names, types and binding numbers for all that the host can see."""
