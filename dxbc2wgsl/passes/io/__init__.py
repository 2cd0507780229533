"""Lowers inputs and outputs to those of a WebGPU vertex, fragment or compute stage."""
