"""A program on its way into a bundle, and the name that it will have there."""

import re
from collections.abc import Mapping
from typing import Final, NamedTuple

from dxbc2wgsl.containers.embedded import digest
from dxbc2wgsl.containers.folders import InputFile
from dxbc2wgsl.containers.programs import EmbeddedProgram

# A suffix, after any that only say how the file was built or packed.
_SUFFIXES: Final = re.compile(r"(?<=[^/.])(?:\.(?:dx11|bin))?\.\w+(?:\.gz)?$")


class Origin(NamedTuple):
    file: InputFile
    name: str  # within the file

    def __str__(self) -> str:
        return self.file.reference(self.name)


class Candidate(NamedTuple):
    title: str  # its key in the manifest, unless another has that
    program: EmbeddedProgram
    origins: Mapping[str, Origin]  # of each stage
    digests: Mapping[str, bytes]  # likewise

    @staticmethod
    def of(origin: Origin, program: EmbeddedProgram) -> "Candidate":
        digests = {stage: digest(each) for stage, each in program.stages.items()}
        return Candidate(_title(origin, program), program, dict.fromkeys(digests, origin), digests)

    def references(self) -> list[str]:
        """How messages name it: as the other commands take it."""
        return list(dict.fromkeys(map(str, self.origins.values())))


def _title(origin: Origin, program: EmbeddedProgram) -> str:
    """The engine's name, after the file's unless the engine finds it without one."""
    *members, name = origin.name.split("#", program.member.count("#") + bool(program.member))
    if not program.name and program.member:
        members, name = [*members, name], ""
    if program.has_global_name:
        return name
    paths = ("/".join(origin.file.mirrored), *members)
    return "/".join(filter(None, (*(_SUFFIXES.sub("", path) for path in paths), name)))
