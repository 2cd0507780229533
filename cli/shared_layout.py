"""The one layout that serves every shader of a run with --shared-bindings."""

from __future__ import annotations

import dxbc2wgsl
from dxbc2wgsl import OptionsError, Shader, ShaderWarning

from .common import say_run_warnings
from .outputs import layout_bytes
from .protection import Protection

SHARED_LAYOUT = "shared.layout.json"


class SharedLayout:
    def __init__(self) -> None:
        self._distinct: dict[str, dxbc2wgsl.Reflection] = {}

    def add(self, shader: Shader) -> None:
        self._distinct.setdefault(str(shader.reflection.bind_group_layouts()), shader.reflection)

    def write(self, path: str, protection: Protection) -> None:
        """A compute shader may reuse the others' numbers, so those of both kinds get two files."""
        graphics = [each for each in self._distinct.values() if each.stage != "compute"]
        compute = [each for each in self._distinct.values() if each.stage == "compute"]
        files = {path: graphics or compute}
        if graphics and compute:
            files[path.removesuffix("layout.json") + "compute.layout.json"] = compute
        for each, reflections in files.items():
            try:
                protection.write({each: layout_bytes(dxbc2wgsl.bind_group_layouts(reflections))})
            except OptionsError as error:
                message = f"{each} was not written: {error.message}"
                say_run_warnings([ShaderWarning("no-shared-layout", message)])
