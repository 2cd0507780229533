"""The `dxbc2wgsl` command. Nothing here is importable API."""
