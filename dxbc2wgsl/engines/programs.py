"""What every reader gives: shaders that run together, under the engine's name for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final

from dxbc2wgsl.diagnostics import Error, MalformedError, ShaderWarning
from dxbc2wgsl.dxbc.container import row_formats
from dxbc2wgsl.dxbc.container.chunks import read_chunks
from dxbc2wgsl.dxbc.container.field_names import STAGE
from dxbc2wgsl.dxbc.container.identification import is_old_shader, without_code
from dxbc2wgsl.dxbc.instructions import BOUND_LETTERS
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.files.embedded import EmbeddedShader

_BY_NUMBER: Final = ("pixel", "vertex", "geometry", "hull", "domain", "compute")

# The numbers of a constant in the order of its buffer, without padding; or a texture's name.
Default = tuple[float, ...] | str


@dataclass(frozen=True, slots=True, kw_only=True)
class EmbeddedProgram:
    """A pass, a variant of one, a kernel, or a shader whose file does not say what it goes with."""

    name: str  # the engine's, with `+` before each keyword. It may be empty, and may repeat
    stages: Mapping[str, EmbeddedShader]  # by the keys of STAGES
    # A vertex shader of ours, which stands for the one that the engine draws this program with.
    implied_vertex: EmbeddedShader | None = None
    keywords: tuple[str, ...] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, Default] = field(default_factory=dict, repr=False)
    # A material's properties by name, each as the manifest has it. Their values are in `defaults`.
    properties: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, repr=False)
    color_space: str = ""  # the project's color space, "gamma" or "linear", if a file gives it
    # The constants that the engine fills with a texture's size, each with that texture's name.
    texel_sizes: Mapping[str, str] = field(default_factory=dict, repr=False)
    max_instances: int = 0  # how many its arrays of instance data hold; 0 if it has none
    render_state: Mapping[str, Any] = field(default_factory=dict, repr=False)
    vertex_channels: Mapping[str, str] = field(default_factory=dict)  # mesh channels, by semantic
    attribute_aliases: Mapping[str, str] = field(default_factory=dict)  # input -> mesh's semantic
    stream_output: tuple[str, ...] = ()  # an effect's declaration for each stream
    drawn_stream: int = 0
    warnings: tuple[ShaderWarning, ...] = ()
    member: str = ""  # the file in an archive, or the array in a header, that held it
    is_loose: bool = False  # the file does not say which other stages it is used with
    has_global_name: bool = False  # the engine finds it by name alone, whatever its file


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A part of a file that could not be read. The parts after it still are."""

    name: str
    error: Error
    member: str = ""


Entry = EmbeddedProgram | Unreadable


def stage_of(blob: bytes) -> str:
    """Returns a blob's stage. If it has no code, raises the error that translating it would."""
    if is_old_shader(blob):
        return "pixel" if blob[2] == 0xFF else "vertex"
    chunks = read_chunks(blob)
    for chunk in chunks:
        if chunk.tag in ("SHDR", "SHEX"):
            number = chunk.header(row_formats.PROGRAM_HEADER).number(STAGE)
            if number >= len(_BY_NUMBER):
                raise MalformedError("bad-chunk", f"no stage has the number {number}", chunk.start)
            return _BY_NUMBER[number]
    raise without_code([chunk.tag for chunk in chunks])


def declared(blob: bytes) -> dict[str, int]:
    """Each register that the blob binds, such as "b0", with its rows if it is a constant buffer."""
    try:
        declarations = read_program(blob).declarations
    except Error:  # translating reports it
        return {}
    bound = (each for each in declarations if each.kind in BOUND_LETTERS)
    return {f"{BOUND_LETTERS[each.kind]}{each.first}": each.length for each in bound}


def loose(name: str, shader: EmbeddedShader) -> Entry:
    try:
        stages, defaults = {stage_of(shader.blob): shader}, _own_defaults(shader.blob)
        return EmbeddedProgram(name=name, stages=stages, defaults=defaults, is_loose=True)
    except Error as error:
        return Unreadable(name, error)


def _own_defaults(blob: bytes) -> Mapping[str, Default]:
    if not is_old_shader(blob):
        return {}
    from dxbc2wgsl.d3d9.buffers import defaults_of
    from dxbc2wgsl.d3d9.tokens import decode

    return defaults_of([decode(blob)])
