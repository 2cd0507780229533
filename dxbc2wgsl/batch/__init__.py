"""Translates many shaders at once."""
