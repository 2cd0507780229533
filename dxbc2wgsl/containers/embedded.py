"""A shader as a file holds it: the blob, and what the engine knows that the blob does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dxbc2wgsl import deferred
from dxbc2wgsl.datatypes import Array, DataType, Matrix, Member, Numeric, Struct, numeric
from dxbc2wgsl.errors import Error, ShaderWarning
from dxbc2wgsl.frozen import Frozen


class Table:
    """An engine's stand-in for a reflection chunk. Its reader fills it, and nothing changes it."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # by register, such as "t0"
        self.buffers: dict[str, Struct] = {}  # constant buffers, by register
        # Registers whose buffer the engine binds at a greater size than it was compiled for.
        self.enlarged: list[str] = []
        # By register or by name, each as states.sampler gives it.
        self.samplers: dict[str, Mapping[str, Any]] = {}

    @cached_property
    def digest(self) -> bytes:
        """Equal for tables that say the same."""
        parts = [sorted(each.items()) for each in (self.names, self._plain(), self.samplers)]
        return deferred.hashlib.sha256(ascii((parts, self.enlarged)).encode()).digest()

    def __reduce__(self) -> tuple[Any, ...]:
        """Classes that mypyc has compiled cannot be unpickled, so types travel as tuples."""
        return _unpickled, (self.names, self._plain(), self.enlarged, self.samplers)

    def _plain(self) -> dict[str, Any]:
        return {register: _described(each) for register, each in self.buffers.items()}


def _unpickled(names: Any, buffers: dict[str, Any], enlarged: Any, samplers: Any) -> Table:
    table = Table()
    table.names, table.enlarged, table.samplers = names, enlarged, samplers
    table.buffers = {key: _rebuilt(*each) for key, each in buffers.items()}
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


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class EmbeddedShader(Frozen):
    """Whatever takes a blob takes one of these too, and then uses the engine's names.

    `name` is that of the C array which held it, or empty. `offset` counts bytes from the start of
    that array, or else of the file. A shader that was compressed has the engine's name, and -1.
    """

    blob: bytes = field(repr=False)
    name: str
    offset: int
    aliases: tuple[str, ...] = ()  # the other arrays that hold the same bytes
    warnings: tuple[ShaderWarning, ...] = ()  # of damage to the file beside this shader
    programs: tuple[str, ...] = field(default=(), compare=False)  # those that use it
    symbols: tuple[str, ...] = field(default=(), compare=False)  # its function or variable
    table: Table | None = field(default=None, compare=False, repr=False)


# A shader or an error, after what follows `#` in `FILE#NAME`. That is empty for the whole file.
Labelled = tuple[str, EmbeddedShader | Error]


def digest(shader: EmbeddedShader) -> bytes:
    """Equal for shaders with the same blob and the same table."""
    of_table = shader.table.digest if shader.table else b""
    return deferred.hashlib.sha256(shader.blob).digest() + of_table
