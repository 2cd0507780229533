"""A build step: from a folder of shaders, as an engine stores them, to one JSON bundle.

    python examples/asset_pipeline.py SHADERS bundle.json

For each shader the bundle has what `createShaderModule` and `createBindGroupLayout` need. Options
come from SHADERS/dxbc2wgsl.toml if there is one. Any failure leaves the last bundle as it was.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import dxbc2wgsl

SUFFIXES = {".dxbc", ".cso", ".fxo", ".mgfxo", ".bin"}


def gather(folder: Path, failures: list[str]) -> Iterator[tuple[str, bytes, dxbc2wgsl.Options]]:
    config_path = folder / "dxbc2wgsl.toml"
    config = dxbc2wgsl.Config.load(config_path) if config_path.exists() else dxbc2wgsl.Config()
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in SUFFIXES and path.is_file():
            name = path.relative_to(folder).as_posix()
            try:
                shaders = list(dxbc2wgsl.extract(path))
            except dxbc2wgsl.Error as error:
                failures.append(f"{name!r}: {error}")
                continue
            for index, shader in enumerate(shaders):
                key = f"{name}#{index}" if len(shaders) > 1 else name
                for warning in shader.warnings:
                    print(f"warning: {key!r}: {warning}", file=sys.stderr)
                yield key, shader.blob, config.options_for(path)


def build(folder: Path, failures: list[str]) -> dict[str, object]:
    inputs = list(gather(folder, failures))
    results = dxbc2wgsl.translate_many((blob, options) for _, blob, options in inputs)
    bundle: dict[str, object] = {}
    for (name, _, _), result in zip(inputs, results, strict=True):
        if isinstance(result, dxbc2wgsl.Error):
            failures.append(f"{name!r}: {result}")
            continue
        for warning in result.warnings:
            print(f"warning: {name!r}: {warning}", file=sys.stderr)
        bundle[name] = {
            "code": result.wgsl,
            "bindGroupLayouts": result.reflection.bind_group_layouts(),
            "reflection": json.loads(result.reflection.to_json()),
        }
    return bundle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shaders", type=Path)
    parser.add_argument("bundle", type=Path)
    arguments = parser.parse_args()

    failures: list[str] = []
    try:
        bundle = build(arguments.shaders, failures)
        if failures or not bundle:
            sys.exit("\n".join(f"error: {text}" for text in failures or ["no shader was found"]))
        draft = arguments.bundle.with_name(f"{arguments.bundle.name}.part")
        draft.write_text(json.dumps(bundle))
        draft.replace(arguments.bundle)
    except (dxbc2wgsl.Error, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"Bundled {len(bundle)} shaders.")


# On Windows and macOS every worker imports this file, and must not start a build of its own.
if __name__ == "__main__":
    main()
