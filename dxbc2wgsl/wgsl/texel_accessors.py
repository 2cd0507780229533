"""What the functions generated for one texture or typed buffer share.

Their locals take only names that layout/names.py keeps from resources.
"""

from dxbc2wgsl.datatypes import F32
from dxbc2wgsl.ir.module import HOST
from dxbc2wgsl.ir.textures import Texture
from dxbc2wgsl.layout.declared import DeclaredTexture
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.types import type_name


def known_accessor(printer: Printer, declared: DeclaredTexture, verb: str) -> str | None:
    return printer.accessors.get(f"{verb} {declared.name}")


def define_accessor(
    printer: Printer, declared: DeclaredTexture, verb: str, signature: str, body: list[str]
) -> str:
    """Declares a function for the texture, and returns its name.

    `signature` is all that follows the address parameters, including the closing parenthesis.
    """
    dimension = declared.texture.dimension
    address = "i: u32" if dimension.is_buffer else f"i: vec{dimension.size_axes}u"
    if dimension.is_array:
        address += ", layer: u32"
    name = printer.names.claim(f"{verb}_{declared.name}")
    printer.accessors[f"{verb} {declared.name}"] = name
    printer.functions[name] = "\n  ".join([f"fn {name}({address}{signature} {{", *body]) + "\n}"
    return name


def host_sizes(declared: DeclaredTexture) -> list[str]:
    return [f"{HOST}.{word}" for word in declared.host_sizes]


def default_channels(texture: Texture) -> list[str]:
    """What each channel reads as where the format lacks it."""
    if texture.type == F32:
        return ["0.0", "0.0", "0.0", "1.0"]
    return ["0", "0", "0", "0x3f800000" if texture.declared_type == F32 else "1"]


def missing_texel(declared: DeclaredTexture) -> str:
    """What a load out of range gives: zero, but for the 1 of an alpha that the format lacks."""
    texture = declared.texture
    has_alpha = declared.format is None or declared.format.channels == 4
    channels = "" if has_alpha else ", ".join(default_channels(texture))
    return f"{type_name(texture.type, 4)}({channels})"
