"""A Shader object's compiled variants for Direct3D 11, which its passes refer to by number."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Final, NamedTuple

from dxbc2wgsl.dxbc.container.chunks import MAGIC
from dxbc2wgsl.engines.unity import layouts
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.unpacking import Budget

# Unity's program types. Those for feature level 9 hold ordinary DXBC as well.
LEVEL_9_TYPES: Final = (13, 14)
DIRECT3D_11_TYPES: Final = range(15, 23)

_LONGEST_PREFIX: Final = 64  # before the DXBC come 5, 6 or 38 bytes of Unity's own
_UV_CHANNELS: Final = [(f"TEXCOORD{number}", f"uv{number}") for number in range(8)]
_POSITION, _NORMAL, _TANGENT, _COLOR, _WEIGHTS, _INDICES = (
    (f"{name.upper()}0", name)
    for name in ("position", "normal", "tangent", "color", "blendWeight", "blendIndices")
)
_CHANNELS: Final = (_POSITION, _NORMAL, _TANGENT, _COLOR, *_UV_CHANNELS, _WEIGHTS, _INDICES)
_CHANNELS_BEFORE_2018: Final = (_POSITION, _NORMAL, _COLOR, *_UV_CHANNELS[:4], _TANGENT)


class Compiled(NamedTuple):
    date: int
    type: int
    keywords: tuple[str, ...]
    blob: bytes
    channels: Mapping[str, str]  # the mesh's vertex channels, by semantic
    parameters: bytes


_directory_layout = cache(layouts.directory)


@cache
def _variant_layout(date: int) -> Any:
    if not layouts.UNITY_5_3 <= date <= layouts.UNITY_2021_2:
        what = f"a Unity shader in the format of {date}"
        raise refusals.other_version(what, "those of Unity 5.3 to Unity 6")
    return layouts.variant(date).compile()


@cache
def parameters_layout(date: int) -> Any:
    _variant_layout(date)
    return layouts.parameters(date).compile()


class CompiledVariants:
    """Unpacks one segment at a time: together they can be a hundred times the file's size."""

    def __init__(
        self, segments: Sequence[tuple[bytes, int]], has_segments: bool, year: int, budget: Budget
    ) -> None:
        """Each of `segments` is its LZ4 data and its unpacked size."""
        self._segments = segments
        self._budget = budget
        self._channels = _CHANNELS if year >= 2018 else _CHANNELS_BEFORE_2018
        self._open = 0, budget.lz4(*segments[0])
        self._directory = _directory_layout(has_segments).parse(self._open[1])
        budget.work(len(self._directory) // 4)
        self._repeats: dict[Any, Any] = {}

    def read(
        self, variants: set[int], parameters: set[int]
    ) -> tuple[dict[int, Compiled], dict[int, bytes]]:
        """Reads the entries with these numbers: whole variants, and those with only parameters."""
        compiled, tables = {}, {}
        for number in sorted(variants | parameters, key=self._segment_of):
            data = self._entry(number)
            if number in variants:
                compiled[number] = self._variant(data)
            else:
                tables[number] = layouts.SEPARATE_PARAMETERS.parse(data).parameters
        return compiled, tables

    def _segment_of(self, number: int) -> int:
        return getattr(self._directory[number], "segment", 0)

    def _entry(self, number: int) -> bytes:
        entry, segment = self._directory[number], self._segment_of(number)
        if self._open[0] != segment:
            self._open = segment, self._budget.lz4(*self._segments[segment])
        data = self._open[1][entry.offset : entry.offset + entry.size]
        self._budget.spend(len(data), len(data))  # false entries could overlap
        self._budget.work(4)
        return data

    def _variant(self, data: bytes) -> Compiled:
        date = int.from_bytes(data[:4], "little")
        stored = _variant_layout(date).parse(data)
        code, channels, parameters = stored["code"], stored["channels"], stored["parameters"]
        keywords = (*stored["keywords"], *(stored["local_keywords"] or ()))
        self._budget.work((len(keywords) + len(channels)) // 4)
        start = code.find(MAGIC, 0, _LONGEST_PREFIX)
        sources = tuple([each.source for each in channels])
        if sources not in self._repeats:
            known = (source for source in sources if source < len(self._channels))
            self._repeats[sources] = dict(self._channels[source] for source in known)
        # A variant that failed to compile is stored with no code.
        if start < 0 and len(code) > _LONGEST_PREFIX:
            raise ValueError("a variant for Direct3D 11 holds no DXBC")
        blob = code[start:] if start >= 0 else b""
        return Compiled(
            date,
            stored["type"],
            keywords,
            self._repeats.setdefault(blob, blob),
            self._repeats[sources],
            self._repeats.setdefault(parameters, parameters),
        )
