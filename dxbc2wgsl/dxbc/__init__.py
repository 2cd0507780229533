"""Bytes to a Program."""
