"""Where a build takes its options from."""

from collections.abc import Mapping
from copy import copy
from typing import NamedTuple, Protocol

from dxbc2wgsl.options import Options


class Settings(Protocol):
    """What `Config` offers."""

    @property
    def programs(self) -> Mapping[str, Mapping[str, str]]: ...

    def options_for(self, path: str, /) -> Options: ...


class Uniform(NamedTuple):
    """The same options for every file."""

    options: Options
    programs: Mapping[str, Mapping[str, str]]

    def options_for(self, path: str, /) -> Options:
        return self.options


def with_host_sizes(options: Options) -> Options:
    """The runtime supplies texture sizes, so a bundle uses them unless the user has decided."""
    if options.host_texture_sizes is not None:
        return options
    changed = copy(options)  # `replace` would check every option again, for each program
    object.__setattr__(changed, "host_texture_sizes", True)
    return changed
