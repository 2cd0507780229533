"""A shader as a file holds it: the blob, and what the engine knows that the blob does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from dxbc2wgsl.datatypes import Array, DataType, Matrix, Member, Numeric, Struct, numeric
from dxbc2wgsl.diagnostics import Error, ShaderWarning


class Table:
    """An engine's stand-in for a reflection chunk. It must not change once its reader is done."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # by register, such as "t0"
        self.buffers: dict[str, Struct] = {}  # constant buffers, by register
        # Registers whose buffer the engine binds at a greater size than it was compiled for.
        self.enlarged: list[str] = []
        # Sampler states by register or by name, each as `engines.states.sampler` gives it.
        self.samplers: dict[str, Mapping[str, Any]] = {}
        # By register: what the engine starts a sampler with, if the file has no state for it.
        self.default_samplers: dict[str, Mapping[str, Any]] = {}
        # The state of a Direct3D 9 pass that its shader emulates: "alpha_test", "fog" and
        # "projected".
        self.state: dict[str, Any] = {}

    @cached_property
    def digest(self) -> bytes:
        """A hash of the table's contents."""
        tables = self.names, self._plain(), self.samplers, self.state
        parts = [sorted(each.items()) for each in tables]
        return _sha256(
            ascii((parts, self.enlarged, sorted(self.default_samplers.items()))).encode()
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        """Classes that mypyc has compiled cannot be unpickled, so types travel as tuples."""
        return _unpickled, (vars(self) | {"buffers": self._plain()},)

    def _plain(self) -> dict[str, Any]:
        return {register: _described(each) for register, each in self.buffers.items()}


def _unpickled(fields: dict[str, Any]) -> Table:
    table = Table()
    vars(table).update(fields)
    table.buffers = {key: _rebuilt(*each) for key, each in fields["buffers"].items()}
    return table


def _described(type: DataType) -> tuple[Any, ...]:
    if isinstance(type, Array):
        return "array", _described(type.element), type.count
    if isinstance(type, Struct):
        members = [(each.name, _described(each.type), each.offset) for each in type.members]
        return "struct", type.name, members, type.size
    assert isinstance(type, Numeric)
    scalar = type.name.rstrip("1234x")
    if isinstance(type, Matrix):  # engines store them column by column
        return "numeric", scalar, type.words, type.vectors, True
    return "numeric", scalar, 1, type.words, False


def _rebuilt(kind: str, *parts: Any) -> Any:
    if kind == "array":
        return Array(_rebuilt(*parts[0]), parts[1])
    if kind == "struct":
        members = [Member(name, _rebuilt(*type), offset) for name, type, offset in parts[1]]
        return Struct(parts[0], members, parts[2])
    return numeric(*parts)


@dataclass(frozen=True, slots=True)
class EmbeddedShader:
    """A blob with the names that its file gives it. It is accepted wherever a blob is.

    `name` is that of the C array which held it, or empty. `offset` counts bytes from the start of
    that array, or else of the file. A shader that was compressed has the engine's name, and an
    offset of -1.
    """

    blob: bytes = field(repr=False)
    name: str
    offset: int
    aliases: tuple[str, ...] = ()  # the other arrays that hold the same bytes
    warnings: tuple[ShaderWarning, ...] = ()  # about damage to the file near this shader
    programs: tuple[str, ...] = field(default=(), compare=False)  # the programs that use it
    symbols: tuple[str, ...] = field(default=(), compare=False)  # its function or variable
    label: str = field(default="", compare=False)  # its first program and stage, as in "Lit:vs"
    table: Table | None = field(default=None, repr=False)
    # If it was assembled from a listing: each instruction's line there, by its offset in the blob.
    lines: Mapping[int, int] | None = field(default=None, compare=False, repr=False)


Blob = bytes | bytearray | memoryview | EmbeddedShader
# A label and a shader or an error. The label is what follows `#` in `FILE#NAME`, and is empty for
# the whole file.
Labelled = tuple[str, EmbeddedShader | Error]


def as_shader(blob: Blob) -> EmbeddedShader:
    if isinstance(blob, EmbeddedShader):
        return blob
    return EmbeddedShader(blob if isinstance(blob, bytes) else memoryview(blob).tobytes(), "", 0)


def digest(shader: EmbeddedShader) -> bytes:
    """A hash of the shader's blob and table."""
    return _sha256(shader.blob) + (shader.table.digest if shader.table else b"")


@lru_cache(256)  # thousands of variants are made of the same few blobs
def _sha256(data: bytes) -> bytes:
    import hashlib  # imported late, so that translating one file starts faster

    return hashlib.sha256(data).digest()
