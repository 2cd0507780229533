"""The JavaScript runtime as it is written beside a manifest, with types for its programs."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import resources
from typing import Any, Final

FOLDER: Final = "runtime"
MARK: Final = b"Written by dxbc2wgsl build, which will overwrite it."
# Node takes a .js file for a module only where a package says so.
_PACKAGE: Final = b'{"description": "%s", "type": "module"}\n' % MARK

_VALUE_TYPES: Final = {
    "constant-buffer": "ConstantBufferValue",
    "sampler": "SamplerValue",
    "texture": "TextureValue",
    "storage-texture": "StorageTextureValue",
    "buffer-texture": "StorageTextureValue",
}

Json = Mapping[str, Any]


def is_ours(content: bytes) -> bool:
    return content.startswith((b"// " + MARK, _PACKAGE.rstrip()))


def paths() -> list[str]:
    return list(files(b'{"programs": {}}'))


def files(manifest: bytes) -> dict[str, bytes]:
    """By path. The last is the types of the manifest's programs."""
    comment = b"// " + MARK + b"\n"
    sources = sorted((resources.files("dxbc2wgsl") / "web").iterdir(), key=str)
    scripts = (each for each in sources if each.name.endswith((".js", ".d.ts")))
    return {f"{FOLDER}/{each.name}": comment + each.read_bytes() for each in scripts} | {
        f"{FOLDER}/package.json": _PACKAGE,
        "runtime.js": comment + f'export * from "./{FOLDER}/index.js";\n'.encode(),
        "runtime.d.ts": comment + "".join(_declarations(json.loads(manifest))).encode(),
    }


def _declarations(manifest: Json) -> Iterator[str]:
    """Every name is a JSON string, which is also TypeScript's, so none can become code."""
    yield f'import type * as api from "./{FOLDER}/types.js";\n'
    yield f'export * from "./{FOLDER}/types.js";\n\n'
    yield "export function loadBundle(\n  url: string | URL,\n  options?: api.LoadOptions,\n"
    yield "): Promise<api.Bundle<Programs>>;\n\nexport interface Programs {\n"
    types = _Types(manifest)
    for name, program in manifest["programs"].items():
        yield f"  {json.dumps(name)}: {types.of_program(program)};\n"
    yield "}\n\n"
    # A constant is given by its name, or by its name after the prefix of its stage.
    yield "type Constants<Prefix extends string, Members> = {\n"
    yield "  [Name in keyof Members & string as Name | `${Prefix}${Name}`]: Members[Name];\n};\n\n"
    yield from (f"type {name} = {text};\n" for text, name in types.names.items())
    yield "\nexport {};\n"  # or else every type above would be exported


class _Types:
    """Variants share most of their stages and bindings, so each distinct type is named once."""

    def __init__(self, manifest: Json) -> None:
        self._manifest = manifest
        self.names: dict[str, str] = {}  # by their texts
        self._of_stage = cache(self._stage)
        self._of_binding = cache(self._binding)

    def _named(self, text: str) -> str:
        return self.names.setdefault(text, f"T{len(self.names)}")

    def _all_of(self, types: Iterable[str]) -> str:
        """Empty if they all are."""
        names = [*dict.fromkeys(filter(None, types))]
        return self._named(" & ".join(names)) if len(names) > 1 else "".join(names)

    def of_program(self, program: Json) -> str:
        stages = *program["stages"].values(), *program.get("compute", {}).values()
        types = (self._of_stage(each["interface"], *each["bindings"]) for each in stages)
        return self._all_of(types) or "{}"

    def _stage(self, index: int, *bindings: int) -> str:
        interface = self._manifest["interfaces"][index]
        values = [key for each in interface["hostValues"] for key in each.get("keys", ())]
        types = [self._of_binding(each, interface["prefix"]) for each in bindings]
        return self._all_of([*types, self._object(dict.fromkeys(values, "ArrayLike<number>"))])

    def _binding(self, index: int, prefix: str) -> str:
        binding = self._manifest["bindings"][index]
        types = []
        for part in binding["parts"] or [binding]:
            value = "api." + _VALUE_TYPES.get(part["kind"], "BufferValue")
            types.append(self._object(dict.fromkeys(part["keys"], value)))
            if part["kind"] == "constant-buffer" and part["members"]:
                members = self._object({e["name"]: _member_type(e) for e in part["members"]})
                types.append(self._named(f"Constants<{json.dumps(prefix)}, {members}>"))
        return self._all_of(types)

    def _object(self, fields: Mapping[str, str]) -> str:
        texts = [f"{json.dumps(key)}: {type_}" for key, type_ in fields.items()]
        return self._named(f"{{ {'; '.join(texts)} }}") if texts else ""


def _member_type(member: Json) -> str:
    if member["members"]:
        fields = (f"{json.dumps(e['name'])}?: {_member_type(e)}" for e in member["members"])
        struct = f"{{ {'; '.join(fields)} }}"
        return f"readonly {struct}[] | api.Bytes" if member["elements"] else f"{struct} | api.Bytes"
    if member["elements"] or member["rows"] * member["columns"] != 1:
        return "api.Numbers"
    return "boolean | number | api.Bytes" if member["type"] == "bool" else "number | api.Bytes"
