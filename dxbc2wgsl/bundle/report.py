"""What `build` tells its caller."""

from dataclasses import dataclass, field
from pathlib import Path

from dxbc2wgsl.errors import Error, ShaderWarning


@dataclass(kw_only=True)
class BuildReport:
    """What a build did, or has done so far. Programs are named as `FILE#NAME`."""

    manifest: Path | None = None  # None if no program was built, and so nothing was written
    files: int = 0
    files_read: int = 0
    skipped: int = 0  # files with no shader
    excluded: int = 0  # programs, and whole files
    programs: int = 0
    modules: int = 0
    written: int = 0  # modules that were new or had changed
    removed: int = 0  # stale modules
    failures: list[tuple[str, Error]] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)
    # By code: the first such warning, and every program that has one.
    warnings: dict[str, tuple[ShaderWarning, list[str]]] = field(default_factory=dict)
    unmatched_keys: list[ShaderWarning] = field(default_factory=list)
    suggested_config: str = ""  # TOML that would settle them
