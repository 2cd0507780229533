"""A ComputeShader object: a program for each variant of each kernel."""

from collections.abc import Iterator
from typing import Any, Final

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.engines.programs import EmbeddedProgram
from dxbc2wgsl.engines.unity import defaults
from dxbc2wgsl.engines.unity.tables import Fields, TableBuilder, member
from dxbc2wgsl.files.embedded import EmbeddedShader, Table
from dxbc2wgsl.files.unpacking import Budget

_DIRECT3D: Final = (2, 18)  # Unity's numbers for Direct3D 11 and 12, which hold the same code


def has_code(shader: Fields) -> bool:
    """Whether the shader has a kernel for any platform."""
    return any(platform["kernels"] for platform in shader["variants"])


def programs(shader: Fields, budget: Budget) -> Iterator[EmbeddedProgram]:
    platforms = [each for each in shader["variants"] if each["targetRenderer"] in _DIRECT3D]
    renderer = min((each["targetRenderer"] for each in platforms), default=None)
    for platform in (each for each in platforms if each["targetRenderer"] == renderer):
        for kernel in platform["kernels"]:
            budget.work(len(shader["m_Name"]) // limits.NAME_BYTES)
            name = f"{shader['m_Name']}/{_name(kernel)}"
            for words, variant in _variants(kernel):
                blob, keywords = bytes(variant["code"]), tuple(sorted(words.split()))
                if blob:  # a variant that failed to compile has no code
                    table = _table(variant, platform["constantBuffers"], budget)
                    yield EmbeddedProgram(
                        name="+".join((name, *keywords)),
                        stages={"compute": EmbeddedShader(blob, "", 0, table=table)},
                        keywords=keywords,
                        defaults=defaults.constants([table]),
                        texel_sizes=defaults.texel_sizes([table]),
                        has_global_name=True,
                    )


def _name(fields: Fields) -> str:
    name: Any = fields["name"]
    return str(name if isinstance(name, str) else name["name"])  # a struct until 5.6


def _variants(kernel: Fields) -> list[tuple[str, Fields]]:
    """Lists a kernel's variants, as pairs of space-separated keywords and the variant."""
    if "uniqueVariants" in kernel:
        return [(words, kernel["uniqueVariants"][at]) for words, at in kernel["variantIndices"]]
    return list(kernel.get("variantMap", [("", kernel)]))


def _table(variant: Fields, buffers: list[Fields], budget: Budget) -> Table:
    builder = TableBuilder(budget, is_depth_reversed=True)
    # Variants may lay out a buffer of one name differently, and then each says which is its own.
    own = [buffers[at] for at in variant.get("cbVariantIndices", ())]
    budget.work(8 + len(buffers) + len(own))
    for buffer in {_name(each): each for each in (*reversed(buffers), *own)}.values():
        members = [
            member(
                _name(each),
                each["type"],
                each["rowCount"],
                each["colCount"],
                each["rowCount"] > 1,
                each["arraySize"],
                each["offset"],
            )
            for each in buffer["params"]
        ]
        builder.add_buffer(_name(buffer), buffer["byteSize"], members)
    for letter, field in (("b", "cbs"), ("t", "inBuffers"), ("u", "outBuffers")):
        for each in variant[field]:
            builder.bind(letter, each["bindPoint"], _name(each))
    for each in variant["textures"]:
        builder.bind_texture(each["bindPoint"], _name(each), each.get("samplerBindPoint", -1))
    for each in variant["builtinSamplers"]:
        builder.bind_inline_sampler(each["bindPoint"], each["sampler"])
    return builder.finish()
