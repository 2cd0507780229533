"""The files that a translated shader becomes."""

import os

from dxbc2wgsl import Shader

SOURCE_MAP_VERSION = 1
LAYOUT_VERSION = 1


def json_bytes(document: object) -> bytes:
    import json  # which a plain `translate` starts faster without

    return f"{json.dumps(document, indent=2)}\n".encode()


def layout_bytes(groups: object) -> bytes:
    return json_bytes({"version": LAYOUT_VERSION, "bindGroupLayouts": groups})


def shader_files(shader: Shader, wgsl: str, reflect: bool, source_map: bool) -> dict[str, bytes]:
    stem, contents = os.path.splitext(wgsl)[0], by_suffix(shader, reflect, source_map)
    return {wgsl: contents.pop(".wgsl")} | {stem + suffix: e for suffix, e in contents.items()}


def by_suffix(shader: Shader, reflect: bool, source_map: bool) -> dict[str, bytes]:
    files = {".wgsl": shader.wgsl.encode()}
    if reflect:
        text = shader.reflection.to_json().rstrip("\n")
        files[".reflect.json"] = f"{text}\n".encode()
    if source_map:
        lines = [
            {"line": line, "offset": source.offset, "disassembly": source.disassembly}
            for line, source in sorted(shader.source_map.items())
        ]
        document = {"version": SOURCE_MAP_VERSION, "lines": lines}
        files[".map.json"] = json_bytes(document)
    return files
