"""Decodes the bytes of a DXBC blob into a `Program`."""
