"""A Shader object: subshaders, their passes, and a program for each variant of a pass."""

from collections.abc import Iterator, Mapping
from typing import Any, Final, NamedTuple

from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.engines.programs import EmbeddedProgram
from dxbc2wgsl.engines.unity import compiled, defaults, properties, shaderlab
from dxbc2wgsl.engines.unity.render_state import RenderState
from dxbc2wgsl.engines.unity.tables import Fields, TableBuilder, instances_held
from dxbc2wgsl.engines.unity.variants import Variant, combine
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.embedded import EmbeddedShader, Table
from dxbc2wgsl.files.unpacking import Budget

_DIRECT3D_11: Final = 4  # Unity's number for the platform
_STAGES: Final = {
    "progVertex": "vertex",
    "progHull": "hull",
    "progDomain": "domain",
    "progGeometry": "geometry",
    "progFragment": "pixel",
}
_EVERY_TIER: Final = 3
_STEREO: Final = "STEREO_INSTANCING_ON"  # each object is then two instances, one for each eye
_GUESSED: Final = ShaderWarning(
    "guessed-variant",
    "the game left out one stage's variant for these keywords, so the nearest was taken, as Unity "
    "would. Leave the program out with --exclude if the game never draws it",
)


class _Listed(NamedTuple):
    """A variant as its pass lists it."""

    entry: int
    parameters: int | None  # the entry that holds them, if they have one of their own
    tier: int


def name_of(shader: Fields) -> str:
    return str(shader.get("m_ParsedForm", shader)["m_Name"])


def has_code(shader: Fields) -> bool:
    """Whether the shader has code for any platform. One that only borrows passes has none."""
    if "m_ParsedForm" not in shader:
        return "SubProgram " in shader["m_Script"]
    return any(
        stage.get("m_SubPrograms") or any(stage.get("m_PlayerSubPrograms", ()))
        for subshader in shader["m_ParsedForm"]["m_SubShaders"]
        for each in subshader["m_Passes"]
        for stage in (each[field] for field in _STAGES)
    )


def programs(
    shader: Fields, year: int, color_space: str, budget: Budget
) -> Iterator[EmbeddedProgram]:
    """Reads the variants now, removing their lists from `shader`, and makes programs lazily."""
    if "m_ParsedForm" in shader:
        form, (segments, has_segments) = shader["m_ParsedForm"], _segments(shader)
    elif "m_SubProgramBlob" in shader:
        if not shader["decompressedSize"]:
            return iter(())
        form = shaderlab.parsed_form(shader["m_Script"], budget)
        segments = [(bytes(shader["m_SubProgramBlob"]), shader["decompressedSize"])]
        has_segments = False
    else:
        raise refusals.other_version("a shader of Unity 5.2 or older", "those of 5.3 to Unity 6")
    passes = [each for subshader in form["m_SubShaders"] for each in subshader["m_Passes"]]
    listed = []
    for stage in (one.setdefault(field, {}) for one in passes for field in _STAGES):
        stage["listed"] = _take_listed(stage)
        listed += stage["listed"]
    if not (segments and listed):
        return iter(())
    variants, parameters = compiled.CompiledVariants(segments, has_segments, year, budget).read(
        {each.entry for each in listed},
        {each.parameters for each in listed if each.parameters is not None},
    )
    # Unity reversed its depth in 5.5, which is also when it began to store the parsed form.
    return _Shader(
        form, variants, parameters, "m_ParsedForm" in shader, color_space, budget
    ).programs()


def _segments(shader: Fields) -> tuple[list[tuple[bytes, int]], bool]:
    if _DIRECT3D_11 not in shader["platforms"]:
        return [], False
    at = shader["platforms"].index(_DIRECT3D_11)
    columns = [shader[key][at] for key in ("offsets", "compressedLengths", "decompressedLengths")]
    has_segments = isinstance(columns[0], list)
    data = bytes(shader["compressedBlob"])
    rows = list(zip(*columns, strict=True)) if has_segments else [tuple(columns)]
    if sum(packed for _, packed, _ in rows) > len(data):
        raise ValueError("its segments are longer than its data")
    return [(data[start : start + packed], size) for start, packed, size in rows], has_segments


def _take_listed(stage: dict[str, Any]) -> list[_Listed]:
    """Removes a stage's lists of variants, and returns the variants for Direct3D 11.

    The lists are most of a shader's objects, and would slow the garbage collector. Those made from
    ShaderLab text hold only Direct3D 11's variants, and give no program type.
    """
    found = [(each, None) for each in stage.pop("m_SubPrograms", ())]
    later = stage.pop("m_PlayerSubPrograms", ()), stage.pop("m_ParameterBlobIndices", ())
    for variants, parameters in zip(*later, strict=True):
        found += zip(variants, parameters, strict=True)
    types = compiled.DIRECT3D_11_TYPES
    return [
        _Listed(each["m_BlobIndex"], parameters, each.get("m_ShaderHardwareTier", _EVERY_TIER))
        for each, parameters in found
        if each.get("m_GpuProgramType", types[0]) in types
    ]


def _tables(variant: Variant) -> list[Table]:
    return [each.table for each in variant.stages.values() if each.table]


class _Shader:
    def __init__(
        self,
        form: Fields,
        variants: Mapping[int, compiled.Compiled],
        parameters: Mapping[int, bytes],
        is_depth_reversed: bool,
        color_space: str,
        budget: Budget,
    ) -> None:
        self._form = form
        self._budget = budget
        self._variants = variants
        self._parameters = parameters
        self._is_depth_reversed = is_depth_reversed
        self._color_space = color_space
        stored = {each["m_Name"]: each for each in form["m_PropInfo"]["m_Props"]}
        self._defaults = {name: properties.default(each) for name, each in stored.items()}
        self._properties = {name: properties.described(each) for name, each in stored.items()}

    def programs(self) -> Iterator[EmbeddedProgram]:
        for number, subshader in enumerate(self._form["m_SubShaders"]):
            first_places: dict[str, int] = {}
            for place, each in enumerate(subshader["m_Passes"]):
                name = each["m_State"]["m_Name"]
                if not name or first_places.setdefault(name, place) < place:
                    name = f"{name}.{place}" if name else str(place)
                tags = dict([*subshader["m_Tags"]["tags"], *each["m_State"]["m_Tags"]["tags"]])
                path = f"{self._form['m_Name']}/{number}/{name}"
                self._budget.work(len(subshader["m_Tags"]["tags"]) + len(path) // 64)
                yield from self._pass(path, each, tags)

    def _pass(self, name: str, fields: Fields, tags: dict[str, str]) -> Iterator[EmbeddedProgram]:
        stages = [variants for field in _STAGES if (variants := self._stage(fields, field))]
        if not stages:  # a GrabPass or a UsePass has no code of its own
            return
        reader = RenderState(self._defaults, self._is_depth_reversed)
        state = reader.read(fields["m_State"])
        tables = {table for variants in stages for each in variants for table in _tables(each)}
        values, texel_sizes = (
            defaults.constants(tables) | self._defaults,
            defaults.texel_sizes(tables),
        )
        for variant in combine(stages, self._budget):
            keywords = tuple(sorted(variant.keywords))
            eyes = 2 if _STEREO in keywords else 1
            yield EmbeddedProgram(
                name="+".join((name, *keywords)),
                stages=variant.stages,
                keywords=keywords,
                tags=tags,
                defaults=values,
                properties=self._properties,
                color_space=self._color_space,
                texel_sizes=texel_sizes,
                max_instances=eyes * instances_held(_tables(variant)),
                render_state=state,
                vertex_channels=variant.channels,
                warnings=(*reader.warnings, *[_GUESSED] * variant.is_guessed),
                has_global_name=True,
            )

    def _stage(self, fields: Fields, field: str) -> list[Variant]:
        stage = fields[field]
        tables: dict[bytes, Table] = {}
        variants = []
        for listed in dict.fromkeys(stage["listed"]):
            found = self._variants[listed.entry]
            self._budget.work(1 + len(found.keywords) // 16)
            if not found.blob:
                continue
            own = listed.parameters
            stored = found.parameters if own is None else self._parameters[own]
            if stored not in tables:
                tables[stored] = self._table(stored, found, field, fields)
            # The tier and the feature level tell apart variants with the same keywords, so they are
            # treated as keywords.
            keywords = {*found.keywords}
            if listed.tier < _EVERY_TIER:
                keywords.add(f"UNITY_HARDWARE_TIER{listed.tier + 1}")
            if found.type in compiled.LEVEL_9_TYPES:
                keywords.add("SHADER_API_D3D11_9X")
            shader = EmbeddedShader(found.blob, "", 0, table=tables[stored])
            variants.append(Variant(frozenset(keywords), {_STAGES[field]: shader}, found.channels))
        return variants

    def _table(
        self, stored: bytes, found: compiled.Compiled, field: str, one_pass: Fields
    ) -> Table:
        stage, date = one_pass[field], found.date
        builder = TableBuilder(self._budget, self._is_depth_reversed)
        self._budget.work(8 + len(stored) // 32 + len(one_pass.get("m_NameIndices", ())) // 64)
        if "m_CommonParameters" in stage:
            names = {number: name for name, number in one_pass["m_NameIndices"]}
            builder.add_common(stage["m_CommonParameters"], names)
        builder.add_stored(compiled.parameters_layout(date).parse(stored), date)
        builder.bind_others(found.blob if _STAGES[field] == "pixel" else None)
        return builder.finish()
