"""Reads Unreal's shader archives and caches."""
