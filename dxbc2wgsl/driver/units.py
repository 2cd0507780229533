"""What goes through the driver, and what became of it."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.engines.inputs import InputFile
from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.options import DEFAULTS, Options

if TYPE_CHECKING:
    from dxbc2wgsl.engines.programs import EmbeddedProgram

ALONE: Final = ""  # stands for the stage of a shader that is taken by itself
# A file's suffix, together with a `.dx11` or `.bin` before it and a `.gz` after it.
_SUFFIXES: Final = r"(?<=[^/.])(?:\.(?:dx11|bin))?\.\w+(?:\.gz)?$"


class Origin(NamedTuple):
    """Where a shader or a program came from, which users write as `FILE#NAME`."""

    file: InputFile
    name: str

    def __str__(self) -> str:
        return self.file.reference(self.name)

    def shown(self) -> str:
        return f"<stdin>{str(self)[1:]}" if self.file.path == "-" else str(self)

    def title(self, members: int = 0) -> str:
        """Its name after its file's. The name starts with this many members of archives."""
        *inner, name = (self.name + "#" * (members - self.name.count("#"))).split("#", members)
        paths = (re.sub(_SUFFIXES, "", path) for path in ("/".join(self.file.mirrored), *inner))
        return "/".join(filter(None, (*paths, name)))


class Unit(NamedTuple):
    """Shaders that are translated together, or the error that a part of a file gave."""

    origins: Mapping[str, Origin]  # by stage
    shaders: Mapping[str, EmbeddedShader] = {}  # likewise
    title: str = ""  # what its output is called
    program: "EmbeddedProgram | None" = None  # what the engine says of them
    options: Options = DEFAULTS
    error: Error | None = None
    aliases: tuple[str, ...] = ()  # other names that a baseline may know it by


def program_unit(file: InputFile, name: str, program: "EmbeddedProgram | Error") -> Unit:
    origin = Origin(file, name)
    if isinstance(program, Error):
        return Unit({ALONE: origin}, error=program)
    members = program.member.count("#") + bool(program.member)
    title = name.split("#", members)[-1] if program.has_global_name else origin.title(members)
    return Unit(dict.fromkeys(program.stages, origin), program.stages, title, program)


class Verdict(NamedTuple):
    origins: tuple[Origin, ...]
    stages: int
    error: Error | None
    warnings: Sequence[ShaderWarning]
    aliases: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return " ".join(each.shown() for each in self.origins)


class Report:
    """What a run did, or has done so far."""

    def __init__(self, files: int = 0) -> None:
        self.verdicts: list[Verdict] = []  # in the order of the inputs
        self.warnings: list[ShaderWarning] = []  # about the whole run
        self.suggested_config = ""
        self.files = files
        self.files_read = self.failed = 0
        self.skipped = 0  # files with no shader
        self.excluded = 0  # units, and whole files
        self.partly_taken: set[InputFile] = set()  # the files of such units
        self.programs = self.modules = 0  # in the bundle
        self.written = self.removed = 0  # modules that changed, and stale ones
