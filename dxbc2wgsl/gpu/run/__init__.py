"""Turns shaders and NumPy arrays into a plan for a device."""
