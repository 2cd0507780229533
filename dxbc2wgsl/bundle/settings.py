"""Where a build takes its options from."""

from collections.abc import Mapping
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
