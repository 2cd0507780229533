"""The files that a translated shader becomes."""

from pathlib import Path

from dxbc2wgsl import Shader

SOURCE_MAP_VERSION = 1


def json_bytes(document: object) -> bytes:
    import json  # only here, to start sooner

    return f"{json.dumps(document, indent=2)}\n".encode()


def shader_files(shader: Shader, wgsl: Path, reflect: bool, source_map: bool) -> dict[Path, bytes]:
    files = {wgsl: shader.wgsl.encode()}
    if reflect:
        text = shader.reflection.to_json().rstrip("\n")
        files[wgsl.with_suffix(".reflect.json")] = f"{text}\n".encode()
    if source_map:
        lines = [
            {"line": line, "offset": source.offset, "disassembly": source.disassembly}
            for line, source in sorted(shader.source_map.items())
        ]
        document = {"version": SOURCE_MAP_VERSION, "lines": lines}
        files[wgsl.with_suffix(".map.json")] = json_bytes(document)
    return files
