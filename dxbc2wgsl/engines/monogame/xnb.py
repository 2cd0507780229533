"""MonoGame's content files (.xnb), of which effects are one kind and models may hold some."""

import re
from collections.abc import Iterator
from typing import Any, Final

from dxbc2wgsl.dxbc.container import identification
from dxbc2wgsl.engines.monogame import effects, layouts
from dxbc2wgsl.engines.programs import Entry
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.unpacking import Budget

WHAT: Final = "an XNB file"
_EFFECT_READER: Final = re.compile(r"\.EffectReader(,|$)")  # and not SoundEffectReader
_EFFECT: Final = re.compile(rb"MGFX|KNIF")
_LENGTH_BYTES: Final = 4


def read(data: bytes, budget: Budget) -> Iterator[Entry]:
    with refusals.reading(WHAT):
        file = layouts.XNB.parse(data)
        if file.size > len(data):
            raise ValueError(f"its header promises {file.size:,} bytes")
        body = budget.parse(layouts.XNB_BODY, _unpacked(file, budget))
        if not any(_EFFECT_READER.search(reader.name) for reader in body.readers):
            return
        # Only its own reader knows where an object ends, so effects are found by their magic.
        objects, match = body.objects, _EFFECT.search(body.objects, _LENGTH_BYTES)
        if match is None:
            raise identification.direct3d_9("an effect of XNA itself, with shader models 1 to 3")
        while match:
            effect = layouts.XNB_EFFECT.parse(objects[match.start() - _LENGTH_BYTES :])
            budget.spend(len(objects), len(objects))
            yield from (effects.read if match[0] == b"MGFX" else effects.read_kni)(effect, budget)
            match = _EFFECT.search(objects, match.start() + max(len(effect), 1))


def _unpacked(file: Any, budget: Budget) -> bytes:
    packing = file.flags & layouts.XNB_NAMED
    if packing == layouts.XNB_LZ4 or file.method == layouts.NAMED_LZ4:
        return budget.lz4(file.body, file.plain_size)
    if file.method == layouts.NAMED_BROTLI:
        return budget.brotli(file.body, file.plain_size)
    if packing:
        method = "LZX" if packing == layouts.XNB_LZX else f"KNI's method {file.method}"
        raise refusals.other_compression(WHAT, method, "an XNB decompressor")
    return bytes(file.body)
