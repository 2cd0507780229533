"""Geometry shaders, tessellation and stream output, as compute passes and a plan to run them by."""
