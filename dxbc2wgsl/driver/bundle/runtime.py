"""The JavaScript runtime as it is written beside a manifest, with types for its programs."""

import json
from collections.abc import Iterator, Mapping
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
    # Variants are many and their values are alike, so each distinct type is written once.
    by_stages: dict[str, int] = {}
    types: dict[str, int] = {}
    for name, program in manifest["programs"].items():
        stages = {**program["stages"], **program.get("compute", {})}
        key = str([(each["interface"], each["bindings"]) for each in stages.values()])
        if key not in by_stages:
            by_stages[key] = types.setdefault(_values(manifest, stages), len(types))
        yield f"  {json.dumps(name)}: Values{by_stages[key]};\n"
    yield "}\n"
    for body, number in types.items():
        yield f"\nexport interface Values{number} {{\n{body}}}\n"


def _values(manifest: Json, stages: Json) -> str:
    table: dict[str, dict[str, None]] = {}
    for stage in stages.values():
        bindings = [manifest["bindings"][index] for index in stage["bindings"]]
        for keys, type_ in _names(bindings, manifest["interfaces"][stage["interface"]]):
            for key in keys:
                table.setdefault(key, {})[type_] = None
    return "".join(f"  {json.dumps(key)}: {_all_of([*types])};\n" for key, types in table.items())


def _all_of(types: list[str]) -> str:
    return types[0] if len(types) == 1 else " & ".join(f"({each})" for each in types)


def _names(bindings: list[Json], interface: Json) -> Iterator[tuple[list[str], str]]:
    for binding in (part for each in bindings for part in each["parts"] or [each]):
        for member in binding["members"] if binding["kind"] == "constant-buffer" else ():
            yield [member["name"], interface["prefix"] + member["name"]], _member_type(member)
        yield binding["keys"], "api." + _VALUE_TYPES.get(binding["kind"], "BufferValue")
    for value in interface["hostValues"]:
        yield value.get("keys", []), "ArrayLike<number>"


def _member_type(member: Json) -> str:
    if member["members"]:
        fields = (f"{json.dumps(e['name'])}?: {_member_type(e)}" for e in member["members"])
        struct = f"{{ {'; '.join(fields)} }}"
        return f"readonly {struct}[] | api.Bytes" if member["elements"] else f"{struct} | api.Bytes"
    if member["elements"] or member["rows"] * member["columns"] != 1:
        return "api.Numbers"
    return "boolean | number | api.Bytes" if member["type"] == "bool" else "number | api.Bytes"
