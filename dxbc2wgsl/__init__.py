"""Translates compiled Direct3D shaders (DXBC, shader model 4.0 to 5.1) into WGSL."""

from dxbc2wgsl.compiler import link, plan_bindings, translate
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
from dxbc2wgsl.gpu.validation import validate
from dxbc2wgsl.options import Options, SamplerState
from dxbc2wgsl.reflection import Attribute, Binding, HostNote, HostValue, Member, Reflection
from dxbc2wgsl.shader import LinkedPair, Shader, SourceLocation, bind_group_layouts
