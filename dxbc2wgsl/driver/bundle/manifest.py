"""bundle.json, as bundle.schema.json describes it."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any, Final, NamedTuple

from dxbc2wgsl.driver.bundle.answers import shared_binding, shared_interface, stage_claims
from dxbc2wgsl.driver.bundle.keys import Keys, StageClaims, lost_names
from dxbc2wgsl.driver.linking import Built, Module, as_json
from dxbc2wgsl.driver.units import Unit
from dxbc2wgsl.engines.programs import Default
from dxbc2wgsl.engines.unity.defaults import TEXTURES
from dxbc2wgsl.engines.unity.render_state import STATE_ENUMS
from dxbc2wgsl.options.keys import STAGES
from dxbc2wgsl.webgpu.pipelines import state_features
from dxbc2wgsl.webgpu.vertex_formats import VERTEX_FORMATS
from dxbc2wgsl.wgsl.cases import table_of

NAME: Final = "bundle.json"
FORMAT: Final = "dxbc2wgsl-bundle"
# Keys may be added within a version. It changes when one is removed or gets another meaning.
VERSION: Final = 1

_LISTS: Final = """
    bindings interfaces bindGroupLayouts renderStates defaults properties plans choices caseTables
""".split()


class _Stage(NamedTuple):
    """Its bindings wait for a program, whose defaults go into them."""

    entry: dict[str, Any]
    bindings: list[tuple[str, tuple[Keys, ...]]]  # the JSON of each, and the keys that it has won
    texts: dict[int, str]  # its whole JSON, by the index of the defaults


class Code(NamedTuple):
    """The part of a program's entry that follows from its shaders alone."""

    fields: dict[str, Any]
    stages: dict[str, dict[str, _Stage]]  # by the entry's key, and then by name


class Manifest:
    """Variants repeat each other, so their parts are stored once, in lists, and given by index."""

    def __init__(self) -> None:
        self._lists: dict[str, dict[str, int]] = {name: {} for name in _LISTS}
        self.programs: dict[str, str] = {}  # the JSON of each, by its title
        self._features: set[str] = set()
        self._limits: dict[str, int] = {}
        self._tables: dict[tuple[Any, ...], int] = {}  # by the arguments that make each
        self._answered: dict[tuple[object, ...], int] = {}  # bindings and interfaces, likewise
        self._stages: dict[tuple[object, ...], _Stage] = {}  # likewise
        self._optional: dict[str, Any] = {}  # top-level keys that only some programs call for
        self._latest: dict[str, tuple[object, int]] = {}  # by list: a value, and its index

    def _index(self, list_name: str, text: str) -> int:
        return self._lists[list_name].setdefault(text, len(self._lists[list_name]))

    def _shared(self, list_name: str, value: object) -> int:
        """For what the variants of a pass, which come in a row, have as one object."""
        if self._latest.get(list_name, (None,))[0] is not value:
            self._latest[list_name] = value, self._index(list_name, as_json(value))
        return self._latest[list_name][1]

    def _choice(self, entry: str, table: tuple[Any, ...]) -> int:
        if table not in self._tables:
            self._tables[table] = self._index("caseTables", as_json(table_of(*table)))
        return self._index("choices", f'{entry.removesuffix("}")},"cases":{self._tables[table]}}}')

    def code_of(self, built: Built, paths: list[str]) -> Code:
        """`paths` are those of its modules."""
        for name, value in built.limits.items():
            self._limits[name] = max(value, self._limits.get(name, 0))
        claims = [
            stage_claims(f"{STAGES[each.source_stage]}:", each.interface, *each.bindings)
            for each in built.modules
        ]
        parts = zip(built.modules, paths, claims, lost_names(claims), strict=True)
        stages = {"stages": {each.stage: self._stage(*next(parts)) for each in built.pipeline}}
        fields: dict[str, Any] = {"bindGroupLayouts": self._layouts(built.layouts)}
        fields |= {"features": built.features, "limits": built.limits}
        if built.passes:
            fields["plan"] = self._index("plans", built.passes.plan)
            stages["compute"] = {
                name: self._stage(*part, self._layouts(layouts))
                for (name, layouts), part in zip(built.passes.layouts.items(), parts, strict=True)
            }
            self._optional["vertexFormats"] = VERTEX_FORMATS
        return Code(fields, stages)

    def _stage(
        self,
        module: Module,
        path: str,
        claims: StageClaims,
        lost: frozenset[str],
        layouts: tuple[int, ...] | None = None,
    ) -> _Stage:
        """Only a pass of a plan has `layouts` of its own."""
        choices = tuple([self._choice(*each) for each in module.choices])
        if (key := (path, claims, lost, choices, layouts)) not in self._stages:
            values, *bindings = claims.won(lost)
            entry: dict[str, Any] = {"module": path, "entryPoint": module.entry_point}
            entry["interface"] = self._interface(module.interface, values, claims.prefix)
            entry |= {"choices": choices} if choices else {}
            entry |= {} if layouts is None else {"bindGroupLayouts": layouts}
            texts = map(sys.intern, module.bindings)
            self._stages[key] = _Stage(entry, [*zip(texts, bindings, strict=True)], {})
        return self._stages[key]

    def _interface(self, text: str, won: tuple[Keys, ...], prefix: str) -> int:
        if (key := (text, won, prefix)) not in self._answered:
            answered = shared_interface(text).answered(won, prefix)
            self._answered[key] = self._index("interfaces", as_json(answered))
        return self._answered[key]

    def _entry(self, stage: _Stage, defaults: Mapping[str, Default], index: int) -> str:
        """`index` is that of the defaults."""
        if index in stage.texts:
            return stage.texts[index]
        bindings = []
        for text, won in stage.bindings:
            if (key := (text, won, index)) not in self._answered:
                answered = shared_binding(text).answered(won, defaults)
                self._answered[key] = self._index("bindings", as_json(answered))
            bindings.append(self._answered[key])
        return stage.texts.setdefault(index, as_json(stage.entry | {"bindings": bindings}))

    def _layouts(self, groups: list[str]) -> tuple[int, ...]:
        return tuple([self._index("bindGroupLayouts", each) for each in groups])

    def add(self, unit: Unit, code: Code) -> None:
        program = unit.program
        assert program
        sources = (
            "/".join(each.file.mirrored) + (f"#{each.name}" if each.name else "")
            for each in unit.origins.values()
        )
        stored = {
            "sources": list(dict.fromkeys(sources)),
            "keywords": program.keywords,
            "tags": program.tags,
            "vertexChannels": program.vertex_channels,
            "attributeAliases": program.attribute_aliases,
            "texelSizes": program.texel_sizes,
            "maxInstances": program.max_instances,
        }
        entry: dict[str, Any] = {key: value for key, value in stored.items() if value}
        if program.defaults:
            entry["defaults"] = self._shared("defaults", program.defaults)
        if program.render_state:
            entry["renderState"] = self._shared("renderStates", program.render_state)
        if "properties" in program.render_state:
            self._optional["stateEnums"] = STATE_ENUMS
        if program.properties:
            entry["properties"] = self._shared("properties", program.properties)
        # Few of a game's files tell its colour space, so the first that does speaks for the rest.
        space = program.color_space
        if space and space != self._optional.setdefault("colorSpace", space):
            entry["colorSpace"] = space
        features = sorted({*code.fields["features"], *state_features(program.render_state)})
        self._features.update(features)
        pieces = [as_json(entry | code.fields | {"features": features}).removesuffix("}")]
        defaults = program.defaults, entry.get("defaults", -1)
        for key, stages in code.stages.items():
            texts = [f'"{name}":{self._entry(each, *defaults)}' for name, each in stages.items()]
            pieces.append(f'"{key}":{{{",".join(texts)}}}')
        self.programs[unit.title] = ",".join(pieces) + "}"

    def encoded(self) -> bytes:
        return "".join(self._pieces()).encode()

    def _pieces(self) -> Iterator[str]:
        """An item to a line: indenting every number would triple the size."""
        head = {
            "format": FORMAT,
            "version": VERSION,
            "features": sorted(self._features),
            "limits": dict(sorted(self._limits.items())),
            "defaultTextures": TEXTURES,
        }
        yield as_json(head | self._optional).removesuffix("}")
        programs = (f"{as_json(title)}:{text}" for title, text in self.programs.items())
        yield ',\n"programs":{\n' + ",\n".join(programs) + "\n}"
        for name, texts in self._lists.items():
            yield f',\n"{name}":[\n' + ",\n".join(texts) + "\n]"
        yield "}\n"
