"""Translates compiled Direct3D shaders (DXBC, shader model 4.0 to 5.1) into WGSL.

These names, with `dxbc2wgsl.gpu.dispatch` and `dxbc2wgsl.gpu.draw`, are the whole public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dxbc2wgsl import compiler
from dxbc2wgsl.compiler import translate
from dxbc2wgsl.config import Config
from dxbc2wgsl.dxbc.wrappers import EmbeddedShader, extract
from dxbc2wgsl.errors import (
    Error,
    MalformedError,
    OptionsError,
    RunError,
    ShaderWarning,
    UnsupportedError,
    ValidationError,
)
from dxbc2wgsl.options import Options, SamplerState
from dxbc2wgsl.shader import Shader

__version__ = "0.1.0"
COMPILED = not compiler.__file__.endswith((".py", ".pyc"))

__all__ = [
    "COMPILED",
    "Attribute",
    "Binding",
    "Config",
    "EmbeddedShader",
    "Error",
    "HostNote",
    "HostValue",
    "LinkedPair",
    "MalformedError",
    "Member",
    "Options",
    "OptionsError",
    "Reflection",
    "RunError",
    "SamplerState",
    "Shader",
    "ShaderWarning",
    "SourceLocation",
    "UnsupportedError",
    "ValidationError",
    "__version__",
    "bind_group_layouts",
    "extract",
    "inspect",
    "link",
    "plan_bindings",
    "translate",
    "translate_many",
    "validate",
]

# Imported on first use, so that translating one file starts quickly.
_DEFERRED = {
    **dict.fromkeys(
        ["Attribute", "Binding", "HostNote", "HostValue", "Member", "Reflection"],
        "dxbc2wgsl.reflection",
    ),
    **dict.fromkeys(
        ["LinkedPair", "bind_group_layouts", "link", "plan_bindings"], "dxbc2wgsl.linker"
    ),
    "SourceLocation": "dxbc2wgsl.source_map",
    "inspect": "dxbc2wgsl.inspection",
    "translate_many": "dxbc2wgsl.batch.stream",
    "validate": "dxbc2wgsl.gpu.validation",
}

if TYPE_CHECKING:
    from dxbc2wgsl.batch.stream import translate_many
    from dxbc2wgsl.gpu.validation import validate
    from dxbc2wgsl.inspection import inspect
    from dxbc2wgsl.linker import LinkedPair, bind_group_layouts, link, plan_bindings
    from dxbc2wgsl.reflection import Attribute, Binding, HostNote, HostValue, Member, Reflection
    from dxbc2wgsl.source_map import SourceLocation
else:

    def __dir__():
        return __all__

    def __getattr__(name):
        if name == "gpu":
            return import_module("dxbc2wgsl.gpu")
        if name not in _DEFERRED:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_DEFERRED[name]), name)
