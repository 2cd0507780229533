"""bundle.json, as bundle.schema.json describes it."""

from collections.abc import Iterator, Mapping
from typing import Any, Final

from dxbc2wgsl.driver.linking import Built, as_json
from dxbc2wgsl.driver.units import Unit
from dxbc2wgsl.engines.unity.defaults import TEXTURES
from dxbc2wgsl.engines.unity.render_state import STATE_ENUMS
from dxbc2wgsl.webgpu.pipelines import state_features
from dxbc2wgsl.wgsl.cases import table_of

NAME: Final = "bundle.json"
FORMAT: Final = "dxbc2wgsl-bundle"
# Keys may be added within a version. It changes when one is removed or gets another meaning.
VERSION: Final = 1

_LISTS: Final = """
    bindings interfaces bindGroupLayouts renderStates defaults properties plans choices caseTables
""".split()


class Manifest:
    """Variants repeat each other, so their parts are stored once, in lists, and given by index."""

    def __init__(self) -> None:
        self._lists: dict[str, dict[str, int]] = {name: {} for name in _LISTS}
        self.programs: dict[str, str] = {}  # the JSON of each, by its title
        self._features: set[str] = set()
        self._limits: dict[str, int] = {}
        self._tables: dict[tuple[Any, ...], int] = {}  # by the arguments that make each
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
        entries = [
            {
                "module": module,
                "entryPoint": each.entry_point,
                "interface": self._index("interfaces", each.interface),
                "bindings": [self._index("bindings", binding) for binding in each.bindings],
            }
            | ({"choices": [self._choice(*one) for one in each.choices]} if each.choices else {})
            for each, module in zip(built.modules, modules, strict=True)
        ]
        count = len(built.pipeline)
        fields: dict[str, Any] = {
            "stages": {built.pipeline[at].stage: entries[at] for at in range(count)},
            "bindGroupLayouts": self._layouts(built.layouts),
            "features": built.features,
            "limits": built.limits,
        }
        if built.passes:
            fields["plan"] = self._index("plans", built.passes.plan)
            fields["compute"] = {
                name: {**entry, "bindGroupLayouts": self._layouts(layouts)}
                for (name, layouts), entry in zip(
                    built.passes.layouts.items(), entries[count:], strict=True
                )
            }
        return fields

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
        self.programs[unit.title] = as_json({**entry, **code_fields, "features": features})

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
