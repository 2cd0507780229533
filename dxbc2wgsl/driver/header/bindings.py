"""Bindings, their layouts and their host values as C data. host.h gives the order of the fields."""

from collections.abc import Mapping
from typing import Final

from dxbc2wgsl.driver.bundle.members import Json
from dxbc2wgsl.driver.header.source import Source
from dxbc2wgsl.driver.header.spelling import braces, constant, enum, real
from dxbc2wgsl.driver.header.structs import extent_of, size_of

_UNUSED: Final = "binding-not-used"


def layout_pointer(source: Source, entry: Json) -> str:
    buffer, sampler = entry.get("buffer", {}), entry.get("sampler", {})
    texture, storage = entry.get("texture", {}), entry.get("storageTexture", {})
    return source.one(
        "D2WLayout",
        entry["binding"],
        entry["visibility"],
        enum("BufferBindingType", buffer.get("type", _UNUSED)),
        buffer.get("minBindingSize", 0),
        enum("SamplerBindingType", sampler.get("type", _UNUSED)),
        enum("TextureSampleType", texture.get("sampleType", _UNUSED)),
        texture.get("multisampled", False),
        enum("StorageTextureAccess", storage.get("access", _UNUSED)),
        enum("TextureFormat", storage.get("format", "undefined")),
        enum("TextureViewDimension", (texture or storage).get("viewDimension", "undefined")),
    )


def binding_fields(source: Source, binding: Json, texel_sizes: Mapping[str, str]) -> str:
    is_constant = binding["kind"] == "constant-buffer"
    color = binding.get("defaultColor", ())
    parts = (binding_fields(source, each, texel_sizes) for each in binding["parts"])
    return braces(
        source.text(binding["name"]),
        source.text(binding["wgslName"]),
        source.texts(binding["keys"]),
        constant(binding["kind"]),
        binding["group"],
        binding["binding"],
        layout_pointer(source, binding["layout"]),
        binding["size"] or 0,
        size_of(binding) if is_constant else 0,
        binding["stride"] or 0,
        binding["layer"] or 0,
        source.text(binding["format"]),
        _members(source, binding["members"], size_of(binding), texel_sizes if is_constant else {}),
        source.counted("D2WBinding", parts),
        source.words(binding["data"]),
        _sampler(source, binding["defaultSampler"]) if "defaultSampler" in binding else "NULL",
        source.array("float", map(real, color), ", "),
    )


def _members(source: Source, members: list[Json], room: int, texel_sizes: Mapping[str, str]) -> str:
    """One that a damaged file has put past the end is left out, so that no host writes there."""
    rows = [
        braces(
            source.text(each["name"]),
            constant(each["scalar"] or "struct"),
            *(each[key] for key in ("offset", "size", "elements", "stride", "rows", "columns")),
            *(each[key] for key in ("rowStride", "columnStride")),
            _members(source, each["members"], room, {}),
            source.words(each.get("defaultWords", ())),
            source.text(texel_sizes.get(each["name"])),
        )
        for each in members
        if each["offset"] + extent_of(each) <= room
    ]
    return source.counted("D2WMember", rows)


def _sampler(source: Source, state: Json) -> str:
    return source.one(
        "D2WSampler",
        *(enum("AddressMode", state[f"addressMode{axis}"]) for axis in "UVW"),
        *(enum("FilterMode", state[each]) for each in ("magFilter", "minFilter")),
        enum("MipmapFilterMode", state["mipmapFilter"]),
        *(real(state[each]) for each in ("lodMinClamp", "lodMaxClamp")),
        enum("CompareFunction", state.get("compare") or "undefined"),
        state["maxAnisotropy"],
    )


def host_value_fields(source: Source, value: Json, bindings: list[Json], array: str) -> str:
    """`array` is the name that the stage's `bindings` have in C."""
    places = (
        (f"{array} + {at}", part)
        for at, binding in enumerate(bindings)
        for part, each in (enumerate(binding["parts"]) if binding["parts"] else [(-1, binding)])
        if value["register"] and each["kind"] != "counter"
        if (each["register"], each["space"]) == (value["register"], value["space"])
    )
    return braces(
        constant(value["kind"]),
        value["offset"],
        value["words"],
        *next(places, ("NULL", -1)),
        source.texts(value.get("keys", ())),
    )
