"""bundle.json, as bundle.schema.json describes it."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any, Final, NamedTuple

from dxbc2wgsl.driver.bundle.answers import shared_binding, shared_interface, stage_claims
from dxbc2wgsl.driver.bundle.keys import Keys
from dxbc2wgsl.driver.linking import Built, as_json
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


class Manifest:
    """Variants repeat each other, so their parts are stored once, in lists, and given by index."""

    def __init__(self) -> None:
        self._lists: dict[str, dict[str, int]] = {name: {} for name in _LISTS}
        self.programs: dict[str, str] = {}  # the JSON of each, by its title
        self._features: set[str] = set()
        self._limits: dict[str, int] = {}
        self._tables: dict[tuple[Any, ...], int] = {}  # by the arguments that make each
        self._answered: dict[tuple[object, ...], int] = {}  # bindings and interfaces, likewise
        self._optional: dict[str, Any] = {}  # top-level keys that only some programs call for
        self._properties: tuple[object, int] = None, 0  # the last program's, and their index

    def _index(self, list_name: str, text: str) -> int:
        return self._lists[list_name].setdefault(text, len(self._lists[list_name]))

    def _choice(self, entry: str, table: tuple[Any, ...]) -> int:
        if table not in self._tables:
            self._tables[table] = self._index("caseTables", as_json(table_of(*table)))
        return self._index("choices", f'{entry.removesuffix("}")},"cases":{self._tables[table]}}}')

    def code_fields(self, built: Built, modules: list[str]) -> dict[str, Any]:
        """The part of an entry that follows from its shaders alone."""
        for name, value in built.limits.items():
            self._limits[name] = max(value, self._limits.get(name, 0))
        stages = self._stages(built, modules)
        fields: dict[str, Any] = {
            "stages": {each.stage: next(stages) for each in built.pipeline},
            "bindGroupLayouts": self._layouts(built.layouts),
            "features": built.features,
            "limits": built.limits,
        }
        if built.passes:
            fields["plan"] = self._index("plans", built.passes.plan)
            fields["compute"] = dict(zip(built.passes.layouts, stages, strict=True))
            for name, layouts in built.passes.layouts.items():
                fields["compute"][name].entry["bindGroupLayouts"] = self._layouts(layouts)
            self._optional["vertexFormats"] = VERTEX_FORMATS
        return fields

    def _stages(self, built: Built, paths: list[str]) -> Iterator[_Stage]:
        claims = [
            stage_claims(f"{STAGES[each.source_stage]}:", each.interface, *each.bindings)
            for each in built.modules
        ]
        for module, path, own in zip(built.modules, paths, claims, strict=True):
            values, *bindings = own.won(claims)
            entry: dict[str, Any] = {"module": path, "entryPoint": module.entry_point}
            entry["interface"] = self._interface(module.interface, values, own.prefix)
            if module.choices:
                entry["choices"] = [self._choice(*each) for each in module.choices]
            yield _Stage(entry, [*zip(map(sys.intern, module.bindings), bindings, strict=True)])

    def _interface(self, text: str, won: tuple[Keys, ...], prefix: str) -> int:
        if (key := (text, won, prefix)) not in self._answered:
            answered = shared_interface(text).answered(won, prefix)
            self._answered[key] = self._index("interfaces", as_json(answered))
        return self._answered[key]

    def _entry(self, stage: _Stage, defaults: Mapping[str, Default], index: int) -> dict[str, Any]:
        """`index` is that of the defaults."""
        bindings = []
        for text, won in stage.bindings:
            if (key := (text, won, index)) not in self._answered:
                answered = shared_binding(text).answered(won, defaults)
                self._answered[key] = self._index("bindings", as_json(answered))
            bindings.append(self._answered[key])
        return stage.entry | {"bindings": bindings}

    def _layouts(self, groups: list[str]) -> list[int]:
        return [self._index("bindGroupLayouts", each) for each in groups]

    def add(self, unit: Unit, code_fields: Mapping[str, Any]) -> None:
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
            entry["defaults"] = self._index("defaults", as_json(program.defaults))
        if program.render_state:
            entry["renderState"] = self._index("renderStates", as_json(program.render_state))
        if "properties" in program.render_state:
            self._optional["stateEnums"] = STATE_ENUMS
        if program.properties:
            if program.properties is not self._properties[0]:  # a shader's variants share them
                index = self._index("properties", as_json(program.properties))
                self._properties = program.properties, index
            entry["properties"] = self._properties[1]
        # Few of a game's files tell its colour space, so the first that does speaks for the rest.
        space = program.color_space
        if space and space != self._optional.setdefault("colorSpace", space):
            entry["colorSpace"] = space
        features = sorted({*code_fields["features"], *state_features(program.render_state)})
        self._features.update(features)
        entry |= {**code_fields, "features": features}
        defaults = program.defaults, entry.get("defaults", -1)
        for key in ("stages", "compute") if "plan" in entry else ("stages",):
            entry[key] = {name: self._entry(each, *defaults) for name, each in entry[key].items()}
        self.programs[unit.title] = as_json(entry)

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
