"""Translates compiled Direct3D shaders (DXBC, shader model 4.0 to 5.1) into WGSL.

These names, with `dxbc2wgsl.gpu.dispatch` and `dxbc2wgsl.gpu.draw`, are the whole public API.
"""

from typing import TYPE_CHECKING

from dxbc2wgsl import deferred
from dxbc2wgsl.compiler import translate
from dxbc2wgsl.containers.extraction import EmbeddedShader, extract
from dxbc2wgsl.containers.folders import InputFile, find_files
from dxbc2wgsl.errors import (
    Error,
    MalformedError,
    OptionsError,
    RunError,
    ShaderWarning,
    UnsupportedError,
    ValidationError,
)
from dxbc2wgsl.ir import nodes
from dxbc2wgsl.options import Options, SamplerState
from dxbc2wgsl.options.config import Config
from dxbc2wgsl.shader import Shader

__version__ = "0.1.0"
COMPILED = not nodes.__file__.endswith((".py", ".pyc"))

__all__ = [
    "COMPILED",
    "Attribute",
    "Binding",
    "BuildReport",
    "Cache",
    "Config",
    "EmbeddedProgram",
    "EmbeddedShader",
    "Error",
    "HostNote",
    "HostValue",
    "InputFile",
    "LinkedPair",
    "MalformedError",
    "Member",
    "Options",
    "OptionsError",
    "Reflection",
    "RunError",
    "SamplerState",
    "Selection",
    "Shader",
    "ShaderWarning",
    "SourceLocation",
    "UnsupportedError",
    "ValidationError",
    "__version__",
    "bind_group_layouts",
    "build",
    "extract",
    "find_files",
    "inspect",
    "link",
    "plan_bindings",
    "translate",
    "translate_many",
    "unmatched_keys",
    "validate",
]

if TYPE_CHECKING:
    from dxbc2wgsl.batch.cache import Cache
    from dxbc2wgsl.batch.stream import translate_many
    from dxbc2wgsl.bundle.builder import build
    from dxbc2wgsl.bundle.report import BuildReport
    from dxbc2wgsl.containers.programs import EmbeddedProgram
    from dxbc2wgsl.containers.selection import Selection
    from dxbc2wgsl.gpu.validate.validation import validate
    from dxbc2wgsl.inspection import inspect
    from dxbc2wgsl.linker import LinkedPair, bind_group_layouts, link, plan_bindings
    from dxbc2wgsl.reflection import Attribute, Binding, HostNote, HostValue, Member, Reflection
    from dxbc2wgsl.reflection.source_map import SourceLocation
    from dxbc2wgsl.unmatched import unmatched_keys
else:

    def __dir__():
        return __all__

    __getattr__ = deferred.exporter(__name__, [*__all__, "gpu"])
