"""Takes containers apart and puts them together, by the declared layouts."""

from dxbc2wgsl.dxbc.container import layouts
from dxbc2wgsl.dxbc.container.checksum import checksum
from dxbc2wgsl.dxbc.listing.container import container as container


def chunks_of(blob):
    offsets = layouts.CONTAINER_HEADER.parse(blob).chunk_offsets
    chunks = [layouts.CHUNK.parse(blob[offset:]) for offset in offsets]
    return [(chunk.tag, chunk.payload) for chunk in chunks]


def resigned(blob):
    """The same container with its checksum put right."""
    blob = bytes(blob)
    return blob[:4] + checksum(blob) + blob[20:]


def signature(tag, elements):
    """The payload for elements given as dicts, with `name` in place of `name_offset`."""
    layout = layouts.signature_element(tag)
    rows, names = b"", b""
    for element in elements:
        name_offset = 8 + layout.sizeof() * len(elements) + len(names)
        rows += layout.build(
            {"stream": 0, "min_precision": 0, "name_offset": name_offset} | element
        )
        names += element["name"].encode() + b"\0"
    header = layouts.SIGNATURE_HEADER.build({"count": len(elements), "elements_offset": 8})
    return header + rows + names + b"\xab" * (-len(names) % 4)
