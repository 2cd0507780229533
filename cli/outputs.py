"""The files that a translated shader becomes."""

import json
import os

from dxbc2wgsl import Shader

SOURCE_MAP_VERSION = 1
LAYOUT_VERSION = 1


def json_bytes(document: object) -> bytes:
    return f"{json.dumps(document, indent=2)}\n".encode()


def layout_bytes(groups: object) -> bytes:
    return json_bytes({"version": LAYOUT_VERSION, "bindGroupLayouts": groups})


def shader_files(shader: Shader, wgsl: str, reflect: bool, source_map: bool) -> dict[str, bytes]:
    stem = os.path.splitext(wgsl)[0]
    files = {wgsl: shader.wgsl.encode()}
    if reflect:
        text = shader.reflection.to_json().rstrip("\n")
        files[f"{stem}.reflect.json"] = f"{text}\n".encode()
    if source_map:
        lines = [
            {"line": line, "offset": source.offset, "disassembly": source.disassembly}
            for line, source in sorted(shader.source_map.items())
        ]
        document = {"version": SOURCE_MAP_VERSION, "lines": lines}
        files[f"{stem}.map.json"] = json_bytes(document)
    return files
