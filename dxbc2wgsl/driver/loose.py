"""The sink of `translate`: a file of WGSL for each shader, perhaps with its JSON beside it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dxbc2wgsl.diagnostics import Error, OptionsError, ShaderWarning
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.jobs import Job, Validator, translate_alone
from dxbc2wgsl.driver.outputs import json_bytes
from dxbc2wgsl.driver.units import ALONE, Unit
from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection.shader import Shader

if TYPE_CHECKING:
    from dxbc2wgsl.reflection.records import Reflection

Files = dict[str, bytes]  # by suffix


class Translated(NamedTuple):
    warnings: Sequence[ShaderWarning]
    files: Files
    shader: Shader | None  # only where bindings are shared


def shader_files(shader: Shader, reflect: bool, source_map: bool) -> Files:
    files = {".wgsl": shader.wgsl.encode()}
    if reflect:
        files[".reflect.json"] = shader.reflection.to_json().encode()
    if source_map:
        from dxbc2wgsl.reflection.source_map import as_document

        files[".map.json"] = json_bytes(as_document(shader.source_map))
    return files


def layout_bytes(groups: object) -> bytes:
    return json_bytes({"version": 1, "bindGroupLayouts": groups})


def _translate_to_files(
    source: EmbeddedShader, options: Options, validator: Validator | None, wanted: tuple[bool, ...]
) -> Translated:
    reflect, source_map, keeps_shader = wanted
    shader = translate_alone(source, options, validator)
    files = shader_files(shader, reflect, source_map)
    return Translated(shader.warnings, files, shader if keeps_shader else None)


class Loose:
    """`deliver` takes a unit's title and its files, and says whether it changed any."""

    keeps_results = False

    def __init__(
        self,
        batch: Batch,
        deliver: Callable[[str, Files], bool] = lambda title, files: False,
        reflect: bool = False,
        source_map: bool = False,
        shared: Options | None = None,  # under which all the shaders agree on their bindings
    ) -> None:
        self._batch, self._deliver, self._shared = batch, deliver, shared
        self._wanted = reflect, source_map, shared is not None
        self.suffixes = [".wgsl", *[".reflect.json"] * reflect, *[".map.json"] * source_map]
        self._distinct: dict[str, Reflection] = {}

    def job(self, unit: Unit) -> Job | None:
        shader = unit.shaders[ALONE]
        arguments = shader, self._shared or unit.options, self._batch.validator, self._wanted
        return Job(_translate_to_files, arguments, len(shader.blob), is_pure=True)

    def take(self, unit: Unit, result: Translated | Error) -> Error | Sequence[ShaderWarning]:
        if isinstance(result, Error):
            return result
        warnings, files, shader = result
        self._batch.report.written += self._deliver(unit.title, files)
        if shader:
            reflection = shader.reflection
            self._distinct.setdefault(str(reflection.bind_group_layouts()), reflection)
        return warnings

    def shared_layouts(self, stem: str) -> dict[str, bytes]:
        """Compute shaders may reuse the graphics shaders' numbers, so each kind gets a file."""
        from dxbc2wgsl.compiler.linker import bind_group_layouts

        graphics = [each for each in self._distinct.values() if each.stage != "compute"]
        compute = [each for each in self._distinct.values() if each.stage == "compute"]
        paths = f"{stem}.layout.json", f"{stem}.compute.layout.json"
        files = {}
        for path, reflections in zip(paths, filter(None, (graphics, compute)), strict=False):
            try:
                files[path] = layout_bytes(bind_group_layouts(reflections))
            except OptionsError as error:
                message = f"{path} was not written: {error.message}"
                self._batch.report.warnings.append(ShaderWarning("no-shared-layout", message))
        return files
