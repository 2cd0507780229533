"""Finds the HLSL functions that FXC has expanded into instructions."""
