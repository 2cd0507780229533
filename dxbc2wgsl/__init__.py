"""Translates compiled Direct3D shaders (DXBC, shader model 4.0 to 5.1) into WGSL.

These names, with `dxbc2wgsl.gpu.dispatch` and `dxbc2wgsl.gpu.draw`, are the whole public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dxbc2wgsl.compiler.translation import translate
from dxbc2wgsl.diagnostics import (
    Error,
    MalformedError,
    OptionsError,
    RunError,
    ShaderWarning,
    UnsupportedError,
    ValidationError,
)
from dxbc2wgsl.engines.inputs import InputFile, extract, find_files
from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.ir import nodes
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.config import Config
from dxbc2wgsl.reflection.shader import Shader

__version__ = "0.1.0"
COMPILED = not nodes.__file__.endswith((".py", ".pyc"))

# fmt: off
__all__ = [
    "COMPILED", "Attribute", "Binding", "BuildReport", "Cache", "Config", "EmbeddedProgram",
    "EmbeddedShader", "Error", "HostNote", "HostValue", "InputFile", "LinkedPair", "MalformedError",
    "Member", "Options", "OptionsError", "Reflection", "RunError", "SamplerState", "Selection",
    "Shader", "ShaderWarning", "SourceLocation", "UnsupportedError", "ValidationError",
    "__version__", "bind_group_layouts", "build", "extract", "find_files", "inspect", "link",
    "plan_bindings", "translate", "translate_many", "unmatched_keys", "validate",
]
# fmt: on

if TYPE_CHECKING:
    from dxbc2wgsl.compiler.inspection import inspect
    from dxbc2wgsl.compiler.linker import LinkedPair, bind_group_layouts, link, plan_bindings
    from dxbc2wgsl.compiler.unmatched import unmatched_keys
    from dxbc2wgsl.driver.api import BuildReport, build, translate_many
    from dxbc2wgsl.driver.cache import Cache
    from dxbc2wgsl.driver.selection import Selection
    from dxbc2wgsl.engines.programs import EmbeddedProgram
    from dxbc2wgsl.gpu.validate.validation import validate
    from dxbc2wgsl.options.samplers import SamplerState
    from dxbc2wgsl.reflection.records import (
        Attribute,
        Binding,
        HostNote,
        HostValue,
        Member,
        Reflection,
    )
    from dxbc2wgsl.reflection.source_map import SourceLocation
else:
    # The same names, each imported at its first use, since translating one blob needs none of them.
    _LATE = {
        "compiler.inspection": "inspect",
        "compiler.linker": "LinkedPair bind_group_layouts link plan_bindings",
        "compiler.unmatched": "unmatched_keys",
        "driver.api": "BuildReport build translate_many",
        "driver.cache": "Cache",
        "driver.selection": "Selection",
        "engines.programs": "EmbeddedProgram",
        "gpu.validate.validation": "validate",
        "options.samplers": "SamplerState",
        "reflection.records": "Attribute Binding HostNote HostValue Member Reflection",
        "reflection.source_map": "SourceLocation",
    }

    def __getattr__(name):
        if name == "gpu":
            return import_module(".gpu", __name__)
        for module, names in _LATE.items():
            if name in names.split():
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
