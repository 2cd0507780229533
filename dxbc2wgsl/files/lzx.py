"""LZX with a 64 KiB window, in XNA's frames. Microsoft describes the method in [MS-PATCH]."""

import struct
from collections.abc import Iterator
from itertools import accumulate
from typing import Final

from dxbc2wgsl.dxbc.limits import Work

_FRAME: Final = 1 << 15
_VERBATIM, _ALIGNED, _STORED = 1, 2, 3
_LITERALS: Final = 256
_SLOTS: Final = 32
_LENGTHS: Final = 249
_EXTRA_BITS: Final = [max(slot // 2 - 1, 0) for slot in range(_SLOTS)]
_BASES: Final = [0, *accumulate(1 << bits for bits in _EXTRA_BITS)]
_DAMAGED: Final = "its LZX data does not unpack"


def frames(packed: bytes, size: int, work: Work) -> Iterator[bytes]:
    """Gives `size` bytes in all, unpacking only as far as is asked. Damage raises ValueError."""
    decoder, at = _Decoder(work), 0
    while len(decoder.output) < size:
        whole = _FRAME
        if packed[at : at + 1] == b"\xff":
            whole, at = int.from_bytes(packed[at + 1 : at + 3], "big"), at + 3
        start, at = at + 2, at + 2 + int.from_bytes(packed[at : at + 2], "big")
        if not (start < at <= len(packed) and whole):
            raise ValueError(_DAMAGED)
        yield decoder.frame(packed[start:at], min(whole, size - len(decoder.output)))


class _Tree:
    """A canonical Huffman code, as the symbol and the length for each run of `bits` bits."""

    def __init__(self, lengths: list[int]) -> None:
        self.bits = max(lengths)
        self.table: list[tuple[int, int]] = []
        for length, symbol in sorted((n, symbol) for symbol, n in enumerate(lengths) if n):
            self.table += [(symbol, length)] * (1 << self.bits - length)
            if len(self.table) > 1 << self.bits:
                raise ValueError(_DAMAGED)


class _Bits:
    """Reads bits, starting from the top of each little-endian 16-bit word."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        even = data.ljust(len(data) + len(data) % 2 + 4, b"\0")
        self._swapped = bytearray(len(even))
        self._swapped[::2], self._swapped[1::2] = even[1::2], even[::2]
        self.at = 0

    def take(self, count: int) -> int:
        byte = self.at >> 3
        if byte > len(self.data):
            raise ValueError(_DAMAGED)
        ahead = int.from_bytes(self._swapped[byte : byte + 4], "big")
        self.at += count
        return ahead >> 32 + 8 * byte - self.at & (1 << count) - 1

    def symbol(self, tree: _Tree) -> int:
        code = self.take(tree.bits)
        if code >= len(tree.table):
            raise ValueError(_DAMAGED)
        symbol, length = tree.table[code]
        self.at += length - tree.bits
        return symbol

    def raw(self, count: int) -> bytes:
        """Reads whole bytes. The position must be at a byte boundary, with no word partly read."""
        start = self.at // 8
        if start + count > len(self.data):
            raise ValueError(_DAMAGED)
        self.at += 8 * count
        return self.data[start : start + count]


class _Decoder:
    def __init__(self, work: Work) -> None:
        self.output = bytearray()
        self._work = work
        self._bits = _Bits(b"")
        self._recent = [1, 1, 1]  # the last three match distances
        self._main_lengths = [0] * (_LITERALS + 8 * _SLOTS)
        self._long_lengths = [0] * _LENGTHS
        self._main = self._long = self._aligned = _Tree([0])
        self._kind = self._left = self._padding = 0

    def frame(self, packed: bytes, size: int) -> bytes:
        start, self._bits = len(self.output), _Bits(packed)
        if not start and self._bits.take(1) and (self._bits.take(16) | self._bits.take(16)):
            raise ValueError("its LZX data is filtered as x86 code, which XNA never does")
        while (room := start + size - len(self.output)) > 0:
            if not self._left:
                self._end_stored_block()
                self._begin_block()
            count = min(self._left, room)
            self._left -= count
            if self._kind == _STORED:
                self.output += self._bits.raw(count)
            else:
                self._expand(len(self.output) + count)
        if not self._left:
            self._end_stored_block()
        return bytes(self.output[start:])

    def _end_stored_block(self) -> None:
        """After a stored block, words are counted from its end, even if that is an odd byte.

        One of odd length is followed by a byte of padding, perhaps in the next frame.
        """
        if self._kind == _STORED and (rest := self._bits.data[self._bits.at // 8 :]):
            self._bits, self._kind = _Bits(rest[self._padding :]), 0

    def _begin_block(self) -> None:
        bits = self._bits
        self._kind, self._left = bits.take(3), bits.take(16) << 8 | bits.take(8)
        self._work(512)
        if self._kind == _STORED:
            bits.take(16 - bits.at % 16)
            self._recent = list(struct.unpack("<3I", bits.raw(12)))
            self._padding = self._left % 2
            return
        if self._kind == _ALIGNED:
            self._aligned = _Tree([bits.take(3) for _ in range(8)])
        elif self._kind != _VERBATIM:
            raise ValueError(_DAMAGED)
        self._read_lengths(self._main_lengths, 0, _LITERALS)
        self._read_lengths(self._main_lengths, _LITERALS, len(self._main_lengths))
        self._read_lengths(self._long_lengths, 0, _LENGTHS)
        self._main, self._long = _Tree(self._main_lengths), _Tree(self._long_lengths)

    def _read_lengths(self, lengths: list[int], at: int, end: int) -> None:
        """Reads code lengths, each stored as its difference from the last block's, or in a run."""
        bits = self._bits
        tree = _Tree([bits.take(4) for _ in range(20)])
        while at < end:
            symbol, count, length = bits.symbol(tree), 1, 0
            if symbol in (17, 18):
                count = 4 + bits.take(4) if symbol == 17 else 20 + bits.take(5)
            else:
                if symbol == 19:
                    count, symbol = 4 + bits.take(1), bits.symbol(tree)
                length = (lengths[at] - symbol) % 17
            count = min(count, len(lengths) - at)
            lengths[at : at + count] = [length] * count
            at += count

    def _expand(self, end: int) -> None:
        bits, output, recent = self._bits, self.output, self._recent
        while len(output) < end:
            symbol = bits.symbol(self._main)
            if symbol < _LITERALS:
                output.append(symbol)
                continue
            slot, length = divmod(symbol - _LITERALS, 8)
            length += 2 + (bits.symbol(self._long) if length == 7 else 0)
            if slot < len(recent):
                recent[0], recent[slot] = recent[slot], recent[0]
            else:
                recent[:] = self._distance(slot), *recent[:2]
            if not 0 < recent[0] <= len(output) or len(output) + length > end:
                raise ValueError(_DAMAGED)
            start = len(output) - recent[0]
            output += (output[start : start + length] * (length // recent[0] + 1))[:length]

    def _distance(self, slot: int) -> int:
        bits, extra = self._bits, _EXTRA_BITS[slot]
        if self._kind == _ALIGNED and extra >= 3:
            return _BASES[slot] - 2 + (bits.take(extra - 3) << 3) + bits.symbol(self._aligned)
        return _BASES[slot] - 2 + bits.take(extra)
