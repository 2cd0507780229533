"""The files that a translated shader becomes."""

from pathlib import Path

from dxbc2wgsl import Shader

SOURCE_MAP_VERSION = 1


def json_bytes(document: object) -> bytes:
    import json  # only here, to start sooner

    return f"{json.dumps(document, indent=2)}\n".encode()


def with_suffix(stem: Path, suffix: str) -> Path:
    """Unlike `Path.with_suffix`, this keeps what follows a dot in the stem."""
    return stem.with_name(stem.name + suffix)


def companions(shader: Shader, stem: Path, reflect: bool, source_map: bool) -> dict[Path, bytes]:
    """What is written beside the WGSL."""
    files = {}
    if reflect:
        text = shader.reflection.to_json().rstrip("\n")
        files[with_suffix(stem, ".reflect.json")] = f"{text}\n".encode()
    if source_map:
        lines = [
            {"line": line, "offset": source.offset, "disassembly": source.disassembly}
            for line, source in sorted(shader.source_map.items())
        ]
        document = {"version": SOURCE_MAP_VERSION, "lines": lines}
        files[with_suffix(stem, ".map.json")] = json_bytes(document)
    return files
