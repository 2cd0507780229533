"""Writes a header's text from a manifest and its modules."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import resources
from typing import Final

from dxbc2wgsl.driver.bundle.members import Json
from dxbc2wgsl.driver.header import spelling
from dxbc2wgsl.driver.header.bindings import binding_fields, host_value_fields, layout_pointer
from dxbc2wgsl.driver.header.file import MARK
from dxbc2wgsl.driver.header.plans import plan_pointer
from dxbc2wgsl.driver.header.source import Source
from dxbc2wgsl.driver.header.spelling import Names, braces, comment, enum
from dxbc2wgsl.driver.header.states import state_pointer
from dxbc2wgsl.driver.header.structs import Structs, size_of
from dxbc2wgsl.webgpu.pipelines import VISIBILITY
from dxbc2wgsl.webgpu.vertex_formats import VERTEX_FORMATS

_SCALARS: Final = {"f32": "D2W_FLOAT", "i32": "D2W_INT", "u32": "D2W_UINT"}
_WITH_STRUCTS: Final = ("constant-buffer", "structured-buffer")
_ASSERTIONS: Final = """\
#define D2W_AT(type, field, at) static_assert(offsetof(type, field) == at, "Direct3D's offset")
#define D2W_SIZE(type, bytes) static_assert(sizeof(type) == bytes, "Direct3D's size")"""


def header_text(name: str, manifest: Json, modules: Iterable[tuple[str, str]]) -> str:
    """`name` starts its identifiers. Each module comes as its path in the manifest and its WGSL."""
    return "\n".join(_Header(name, manifest, modules).lines()) + "\n"


def _shared_part() -> str:
    """Several headers may be included together, and the first of them gives it."""
    formats = (
        braces(
            f'"{name}"',
            enum("VertexFormat", name) if each["isNative"] else "(WGPUVertexFormat)0",
            each["bytes"],
            _SCALARS[each["type"]],
            braces(*each["words"]),
        )
        for name, each in VERTEX_FORMATS.items()
    )
    text = resources.files(__package__).joinpath("host.h").read_text("utf-8")
    text = text.replace("/* VERTEX FORMATS */\n", "".join(f"    {each},\n" for each in formats))
    digest = f"{zlib.crc32(text.encode()):#010x}"
    return (
        f"#ifndef D2W_TYPES\n#define D2W_TYPES {digest}\n\n{text}\n{_ASSERTIONS}\n\n"
        f"#elif D2W_TYPES != {digest}\n"
        '#error "These headers are of different releases of dxbc2wgsl. Build them again."\n#endif'
    )


class _Header:
    def __init__(self, name: str, manifest: Json, modules: Iterable[tuple[str, str]]) -> None:
        self._manifest = manifest
        self._names = Names()
        self._prefix = Names().add(name.strip("_") or "shaders").strip("_")
        self._source = source = Source(self._prefix)
        self._structs = Structs(self._names)
        self._modules = {
            path: source.one(
                "D2WModule",
                source.text(path.rpartition("/")[2]),
                source.counted("char *", spelling.pieces(wgsl)),
            )
            for path, wgsl in modules
        }
        # Variants repeat each other, and so each part of the manifest is spelled once.
        self._binding = cache(self._binding_at)
        self._group = cache(self._group_at)
        self._state = cache(self._state_at)
        self._plan = cache(self._plan_at)

    def lines(self) -> Iterator[str]:
        programs, source, prefix = self._manifest["programs"], self._source, self._prefix
        own = ("programs", "program_count", "needs", "find_program")
        every, count, needs, find = (self._names.add(prefix, each) for each in own)
        # A name that C takes as it is must not lose it to one that had to be changed.
        by_claim = sorted(programs, key=lambda title: not title.isidentifier())
        names = {title: self._names.add(prefix, title) for title in by_claim}
        definitions = [self._program(each, names[each], programs[each]) for each in programs]
        all_needs = braces(*self._needs(self._manifest))
        types = list(self._types(names))
        macros = sorted(self._structs.fields)  # any may be a macro where the header is included
        # Two headers of one name then clash, where a plain guard would hide the second.
        guard = f"D2W_HEADER_{prefix}_{zlib.crc32(' '.join(self._modules).encode()):08x}"

        yield f"/* {MARK} */"
        yield f"#ifndef {guard}\n#define {guard}\n"
        yield _shared_part()
        yield "\n/* Structs with the bytes of the programs' buffers */\n"
        yield from (f'#pragma push_macro("{each}")\n#undef {each}' for each in macros)
        yield "#pragma pack(push, 4)"
        yield from self._structs.lines
        yield "\n#pragma pack(pop)"
        yield from (f'#pragma pop_macro("{each}")' for each in macros)
        yield from ("", *types, "\n/* What the programs are made of */\n", *source.lines)
        yield from ("\n/* The programs */", *definitions)
        pointers = "".join(f"    &{names[each]},\n" for each in programs)
        yield f"\nstatic const D2WProgram *const {every}[] = {{\n{pointers}}};"
        yield f"enum {{ {count} = {len(programs)} }};"
        yield "\n/* What a device must have for all of them. */"
        yield f"static const D2WNeeds {needs} = {all_needs};"
        yield (
            f"\nstatic inline const D2WProgram *{find}(const char *name) {{\n"
            f"    (void)&{needs}; /* so that no compiler calls it unused */\n"
            f"    for (size_t at = 0; at < {count}; at++) {{\n"
            f"        if (strcmp({every}[at]->name, name) == 0) {{ return {every}[at]; }}\n"
            "    }\n    return NULL;\n}\n\n#endif"
        )

    def _program(self, title: str, name: str, program: Json) -> str:
        source, stages, passes = self._source, program["stages"], program.get("compute", {})
        texel_sizes = tuple(program.get("texelSizes", {}).items())
        pipelines = [self._pipeline(stages, program["bindGroupLayouts"], texel_sizes)]
        for each in passes.values():
            pipelines += [self._pipeline({"compute": each}, each["bindGroupLayouts"], texel_sizes)]
        vertex = passes.get("vertex") or stages.get("vertex")
        inputs = self._manifest["interfaces"][vertex["interface"]]["inputs"] if vertex else ()
        aliases = program.get("attributeAliases", {})
        state = program.get("renderState"), stages.get("fragment", {}).get("interface")
        tags = (braces(*map(source.text, each)) for each in program.get("tags", {}).items())
        fields = braces(
            source.text(title),
            source.counted("D2WPipeline", pipelines),
            source.counted("D2WInput", (self._input(each, aliases) for each in inputs)),
            "NULL" if "compute" in stages else self._state(*state),
            source.one("D2WNeeds", *self._needs(program)),
            self._plan(program["plan"], tuple(passes)) if passes else "NULL",
            source.counted("D2WTag", tags),
            program.get("maxInstances", 0),
        )
        return f"\n{comment(title)}\nstatic const D2WProgram {name} = {fields};"

    def _pipeline(
        self, stages: Json, groups: list[int], texel_sizes: tuple[tuple[str, str], ...]
    ) -> str:
        source, rows = self._source, []
        for kind, stage in stages.items():
            interface = self._manifest["interfaces"][stage["interface"]]
            bindings = [self._manifest["bindings"][at] for at in stage["bindings"]]
            texts = (self._binding(at, texel_sizes) for at in stage["bindings"])
            array = source.array("D2WBinding", texts)
            values = (
                host_value_fields(source, e, bindings, array) for e in interface["hostValues"]
            )
            rows.append(
                braces(
                    VISIBILITY[kind],
                    self._modules[stage["module"]],
                    source.text(stage["entryPoint"]),
                    *(array, len(bindings)),
                    source.counted("D2WHostValue", values),
                    source.counted("D2WNote", map(self._note, interface["hostNotes"])),
                    braces(*interface["workgroupSize"] or (0, 0, 0)),
                )
            )
        layouts = source.counted("D2WGroup", map(self._group, groups), ", ")
        return braces(source.counted("D2WStage", rows), layouts)

    def _binding_at(self, index: int, texel_sizes: tuple[tuple[str, str], ...]) -> str:
        return binding_fields(self._source, self._manifest["bindings"][index], dict(texel_sizes))

    def _group_at(self, index: int) -> str:
        entries = self._manifest["bindGroupLayouts"][index]["entries"]
        pointers = (layout_pointer(self._source, each) for each in entries)
        return braces(self._source.counted("D2WLayout *", pointers, ", "))

    def _state_at(self, index: int | None, interface: int | None) -> str:
        state = {} if index is None else self._manifest["renderStates"][index]
        fragment = None if interface is None else self._manifest["interfaces"][interface]
        return state_pointer(self._source, state, fragment)

    def _plan_at(self, index: int, passes: tuple[str, ...]) -> str:
        return plan_pointer(self._source, self._manifest["plans"][index], passes)

    def _note(self, note: Json) -> str:
        return braces(self._source.text(note["code"]), self._source.text(note["message"]))

    def _input(self, input: Json, aliases: Mapping[str, str]) -> str:
        semantic = input["semantic"].upper()
        alias = aliases.get(f"{semantic}{input['index']}", "")
        name = alias.rstrip("0123456789")
        return braces(
            self._source.text(semantic),
            input["index"],
            input["location"],
            _SCALARS[input["type"]],
            input["components"],
            self._source.text(name or None),
            int(alias.removeprefix(name) or 0),
        )

    def _needs(self, owner: Json) -> tuple[str, str]:
        features = (enum("FeatureName", each) for each in owner["features"])
        limits = (
            braces(f'"{k}"', f"offsetof(WGPULimits, {k})", f"sizeof(((WGPULimits *)0)->{k})", value)
            for k, value in owner["limits"].items()
        )
        source = self._source
        return source.counted("WGPUFeatureName", features), source.counted("D2WLimit", limits)

    def _types(self, names: Mapping[str, str]) -> Iterator[str]:
        """Makes the structs, and gives their other names.

        Each has one for every stage that uses it. It has its buffer's name alone only if that
        means the same bytes in all the programs, which in a game's variants it seldom does.
        """
        uses = list(self._buffers(names))
        layouts: dict[str, set[str]] = {}
        for _, name, _, layout in uses:
            layouts.setdefault(name, set()).add(layout)
        tags: dict[str, str] = {}
        aliases: dict[tuple[str, ...], str] = {}
        for owner, name, binding, layout in uses:
            own = [(self._prefix, name)] * (len(layouts[name]) == 1) + [(*owner, name)]
            if layout not in tags:
                tags[layout] = aliases[own[0]] = self._structs.of_binding(binding, *own[0])
            for parts in own:
                if parts not in aliases:
                    aliases[parts] = self._names.add(*parts)
                    # GCC's time grows with the square of the typedefs that one type has.
                    yield f"#define {aliases[parts]} {tags[layout]}"

    def _buffers(
        self, names: Mapping[str, str]
    ) -> Iterator[tuple[tuple[str, str], str, Json, str]]:
        """Each with its program and stage, its name, and a text that stands for its layout."""
        manifest = self._manifest

        @cache
        def buffers_at(index: int) -> list[tuple[str, Json, str]]:
            binding = manifest["bindings"][index]
            return [
                (_name_of(each), each, _layout_of(each))
                for each in binding["parts"] or [binding]
                if each["kind"] in _WITH_STRUCTS and size_of(each)
            ]

        for title, program in manifest["programs"].items():
            for stage in (*program["stages"].values(), *program.get("compute", {}).values()):
                owner = names[title], manifest["interfaces"][stage["interface"]]["prefix"]
                for index in stage["bindings"]:
                    yield from ((owner, *each) for each in buffers_at(index))


def _name_of(binding: Json) -> str:
    register = binding["register"] + f"_space{binding['space']}" * (binding["space"] > 0)
    return f"{binding['name'] or register}{'_element' * (binding['kind'] == 'structured-buffer')}"


def _layout_of(binding: Json) -> str:
    return str((size_of(binding), [each | {"defaultWords": 0} for each in binding["members"]]))
