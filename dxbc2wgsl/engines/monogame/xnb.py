"""XNA's and MonoGame's content files (.xnb). An effect is one kind, and a model may hold some."""

import re
from collections.abc import Iterator
from typing import Any, Final

from dxbc2wgsl.dxbc.container.identification import OLD_EFFECT, XNA_EFFECT
from dxbc2wgsl.engines.monogame import effects, layouts
from dxbc2wgsl.engines.programs import Entry
from dxbc2wgsl.files import lzx, refusals
from dxbc2wgsl.files.unpacking import Budget

WHAT: Final = "an XNB file"
_EFFECT_READER: Final = re.compile(r"\.EffectReader(,|$)")  # and not SoundEffectReader
_EFFECT: Final = re.compile(b"|".join(map(re.escape, (b"MGFX", b"KNIF", XNA_EFFECT, OLD_EFFECT))))
_READERS: Final = {b"MGFX": effects.read, b"KNIF": effects.read_kni}
_LENGTH_BYTES: Final = 4


def read(data: bytes, budget: Budget) -> Iterator[Entry]:
    with refusals.reading(WHAT):
        file = layouts.XNB.parse(data)
        if file.size > len(data):
            raise ValueError(f"its header promises {file.size:,} bytes")
        if (unpacked := _unpacked(file, budget)) is None:
            return
        body = budget.parse(layouts.XNB_BODY, unpacked)
        if not any(_EFFECT_READER.search(reader.name) for reader in body.readers):
            return
        # Only its own reader knows where an object ends, so effects are found by their magic.
        objects, match = body.objects, _EFFECT.search(body.objects, _LENGTH_BYTES)
        if match is None:
            raise refusals.other_platform(WHAT)
        while match:
            effect = layouts.XNB_EFFECT.parse(objects[match.start() - _LENGTH_BYTES :])
            budget.spend(len(objects), len(objects))
            yield from _READERS.get(match[0], read_old_effect)(effect, budget)
            match = _EFFECT.search(objects, match.start() + max(len(effect), 1))


def read_old_effect(data: bytes, budget: Budget) -> Iterator[Entry]:
    from dxbc2wgsl.engines.xna import effects  # a game with only DXBC never needs this

    return effects.read(data, budget)


def _unpacked(file: Any, budget: Budget) -> bytes | None:
    """Unpacks the file's body. LZX is slow, so returns None if its first frame names no effect."""
    packing = file.flags & layouts.XNB_NAMED
    if packing == layouts.XNB_LZ4 or file.method == layouts.NAMED_LZ4:
        return budget.lz4(file.body, file.plain_size)
    if file.method == layouts.NAMED_BROTLI:
        return budget.brotli(file.body, file.plain_size)
    if packing == layouts.XNB_LZX:
        frames = lzx.frames(file.body, file.plain_size, budget.work)
        if b".EffectReader" not in (first := next(frames, b"")):
            return None
        budget.spend(file.plain_size, len(file.body))
        return b"".join([first, *frames])
    if packing:
        raise refusals.other_compression(WHAT, f"KNI's method {file.method}", "an XNB decompressor")
    return bytes(file.body)
