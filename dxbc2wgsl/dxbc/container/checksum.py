"""The container's checksum: MD5's rounds, with a final block of its own in place of MD5's."""

from __future__ import annotations

from typing import Final

from librt.strings import BytesWriter, read_u32_le, write_u32_le
from mypy_extensions import i64, u32

_SUMMED_FROM: Final = 20  # past the magic and the checksum itself
_LOW: Final = 0xFFFFFFFF
_ZEROS: Final = bytes(64)
_State = tuple[u32, u32, u32, u32]
_FIRST_STATE: Final[_State] = 0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476
_IS_COMPILED: Final = not __file__.endswith((".py", ".pyc"))


def checksum(container: bytes) -> bytes:
    """What bytes 4 to 20 of the container should hold."""
    whole = _end_of_whole_blocks(container)
    tail = _last_blocks(container, whole)
    state = _absorb(_FIRST_STATE, container, _SUMMED_FROM, whole)
    return _as_bytes(_absorb(state, tail, 0, len(tail)))


def has_checksum(container: bytes, stored: bytes) -> bool:
    if _IS_COMPILED:
        return checksum(container) == stored
    # Interpreted, the rounds would take a seventh of a translation. hashlib cannot give the
    # checksum, since it goes on with MD5's own final block. But if the stored checksum is right,
    # going on from it with that one block ends where hashlib does.
    import hashlib

    whole = _end_of_whole_blocks(container)
    blocks = container[_SUMMED_FROM:whole] + _last_blocks(container, whole)
    final = b"\x80" + _ZEROS[:55] + (8 * len(blocks)).to_bytes(8, "little")
    a, b, c, d = [read_u32_le(stored, at) for at in range(0, 16, 4)]
    ending = _as_bytes(_absorb((a, b, c, d), final, 0, len(final)))
    return ending == hashlib.md5(blocks, usedforsecurity=False).digest()


def _end_of_whole_blocks(container: bytes) -> i64:
    return len(container) - (len(container) - _SUMMED_FROM) % 64


def _last_blocks(container: bytes, whole: i64) -> bytes:
    """Pads the bytes from `whole` on. The last block opens and closes with forms of the length."""
    bits = (len(container) - _SUMMED_FROM) * 8 & _LOW
    tail, is_one_block = BytesWriter(), len(container) - whole < 56
    if is_one_block:
        write_u32_le(tail, bits)
    tail.write(container[whole:])
    tail.append(0x80)
    if not is_one_block:
        tail.write(_ZEROS[len(tail) :])
        write_u32_le(tail, bits)
    tail.write(_ZEROS[len(tail) % 64 : 60])
    write_u32_le(tail, bits >> 2 | 1)
    return tail.getvalue()


def _as_bytes(state: _State) -> bytes:
    words = BytesWriter()
    write_u32_le(words, state[0])
    write_u32_le(words, state[1])
    write_u32_le(words, state[2])
    write_u32_le(words, state[3])
    return words.getvalue()


def _absorb(state: _State, data: bytes, at: i64, end: i64) -> _State:
    """RFC 1321, section 3.4. Unrolled, so that compiled it runs in machine registers.

    In pure Python, bits above the low 32 are only masked off before a rotation.
    """
    while at < end:
        w0, w1 = read_u32_le(data, at), read_u32_le(data, at + 4)
        w2, w3 = read_u32_le(data, at + 8), read_u32_le(data, at + 12)
        w4, w5 = read_u32_le(data, at + 16), read_u32_le(data, at + 20)
        w6, w7 = read_u32_le(data, at + 24), read_u32_le(data, at + 28)
        w8, w9 = read_u32_le(data, at + 32), read_u32_le(data, at + 36)
        w10, w11 = read_u32_le(data, at + 40), read_u32_le(data, at + 44)
        w12, w13 = read_u32_le(data, at + 48), read_u32_le(data, at + 52)
        w14, w15 = read_u32_le(data, at + 56), read_u32_le(data, at + 60)
        a, b, c, d = state

        a = b + ((t := a + w0 + 0xD76AA478 + (d ^ b & (c ^ d)) & _LOW) << 7 | t >> 25)
        d = a + ((t := d + w1 + 0xE8C7B756 + (c ^ a & (b ^ c)) & _LOW) << 12 | t >> 20)
        c = d + ((t := c + w2 + 0x242070DB + (b ^ d & (a ^ b)) & _LOW) << 17 | t >> 15)
        b = c + ((t := b + w3 + 0xC1BDCEEE + (a ^ c & (d ^ a)) & _LOW) << 22 | t >> 10)
        a = b + ((t := a + w4 + 0xF57C0FAF + (d ^ b & (c ^ d)) & _LOW) << 7 | t >> 25)
        d = a + ((t := d + w5 + 0x4787C62A + (c ^ a & (b ^ c)) & _LOW) << 12 | t >> 20)
        c = d + ((t := c + w6 + 0xA8304613 + (b ^ d & (a ^ b)) & _LOW) << 17 | t >> 15)
        b = c + ((t := b + w7 + 0xFD469501 + (a ^ c & (d ^ a)) & _LOW) << 22 | t >> 10)
        a = b + ((t := a + w8 + 0x698098D8 + (d ^ b & (c ^ d)) & _LOW) << 7 | t >> 25)
        d = a + ((t := d + w9 + 0x8B44F7AF + (c ^ a & (b ^ c)) & _LOW) << 12 | t >> 20)
        c = d + ((t := c + w10 + 0xFFFF5BB1 + (b ^ d & (a ^ b)) & _LOW) << 17 | t >> 15)
        b = c + ((t := b + w11 + 0x895CD7BE + (a ^ c & (d ^ a)) & _LOW) << 22 | t >> 10)
        a = b + ((t := a + w12 + 0x6B901122 + (d ^ b & (c ^ d)) & _LOW) << 7 | t >> 25)
        d = a + ((t := d + w13 + 0xFD987193 + (c ^ a & (b ^ c)) & _LOW) << 12 | t >> 20)
        c = d + ((t := c + w14 + 0xA679438E + (b ^ d & (a ^ b)) & _LOW) << 17 | t >> 15)
        b = c + ((t := b + w15 + 0x49B40821 + (a ^ c & (d ^ a)) & _LOW) << 22 | t >> 10)

        a = b + ((t := a + w1 + 0xF61E2562 + (c ^ d & (b ^ c)) & _LOW) << 5 | t >> 27)
        d = a + ((t := d + w6 + 0xC040B340 + (b ^ c & (a ^ b)) & _LOW) << 9 | t >> 23)
        c = d + ((t := c + w11 + 0x265E5A51 + (a ^ b & (d ^ a)) & _LOW) << 14 | t >> 18)
        b = c + ((t := b + w0 + 0xE9B6C7AA + (d ^ a & (c ^ d)) & _LOW) << 20 | t >> 12)
        a = b + ((t := a + w5 + 0xD62F105D + (c ^ d & (b ^ c)) & _LOW) << 5 | t >> 27)
        d = a + ((t := d + w10 + 0x02441453 + (b ^ c & (a ^ b)) & _LOW) << 9 | t >> 23)
        c = d + ((t := c + w15 + 0xD8A1E681 + (a ^ b & (d ^ a)) & _LOW) << 14 | t >> 18)
        b = c + ((t := b + w4 + 0xE7D3FBC8 + (d ^ a & (c ^ d)) & _LOW) << 20 | t >> 12)
        a = b + ((t := a + w9 + 0x21E1CDE6 + (c ^ d & (b ^ c)) & _LOW) << 5 | t >> 27)
        d = a + ((t := d + w14 + 0xC33707D6 + (b ^ c & (a ^ b)) & _LOW) << 9 | t >> 23)
        c = d + ((t := c + w3 + 0xF4D50D87 + (a ^ b & (d ^ a)) & _LOW) << 14 | t >> 18)
        b = c + ((t := b + w8 + 0x455A14ED + (d ^ a & (c ^ d)) & _LOW) << 20 | t >> 12)
        a = b + ((t := a + w13 + 0xA9E3E905 + (c ^ d & (b ^ c)) & _LOW) << 5 | t >> 27)
        d = a + ((t := d + w2 + 0xFCEFA3F8 + (b ^ c & (a ^ b)) & _LOW) << 9 | t >> 23)
        c = d + ((t := c + w7 + 0x676F02D9 + (a ^ b & (d ^ a)) & _LOW) << 14 | t >> 18)
        b = c + ((t := b + w12 + 0x8D2A4C8A + (d ^ a & (c ^ d)) & _LOW) << 20 | t >> 12)

        a = b + ((t := a + w5 + 0xFFFA3942 + (b ^ c ^ d) & _LOW) << 4 | t >> 28)
        d = a + ((t := d + w8 + 0x8771F681 + (a ^ b ^ c) & _LOW) << 11 | t >> 21)
        c = d + ((t := c + w11 + 0x6D9D6122 + (d ^ a ^ b) & _LOW) << 16 | t >> 16)
        b = c + ((t := b + w14 + 0xFDE5380C + (c ^ d ^ a) & _LOW) << 23 | t >> 9)
        a = b + ((t := a + w1 + 0xA4BEEA44 + (b ^ c ^ d) & _LOW) << 4 | t >> 28)
        d = a + ((t := d + w4 + 0x4BDECFA9 + (a ^ b ^ c) & _LOW) << 11 | t >> 21)
        c = d + ((t := c + w7 + 0xF6BB4B60 + (d ^ a ^ b) & _LOW) << 16 | t >> 16)
        b = c + ((t := b + w10 + 0xBEBFBC70 + (c ^ d ^ a) & _LOW) << 23 | t >> 9)
        a = b + ((t := a + w13 + 0x289B7EC6 + (b ^ c ^ d) & _LOW) << 4 | t >> 28)
        d = a + ((t := d + w0 + 0xEAA127FA + (a ^ b ^ c) & _LOW) << 11 | t >> 21)
        c = d + ((t := c + w3 + 0xD4EF3085 + (d ^ a ^ b) & _LOW) << 16 | t >> 16)
        b = c + ((t := b + w6 + 0x04881D05 + (c ^ d ^ a) & _LOW) << 23 | t >> 9)
        a = b + ((t := a + w9 + 0xD9D4D039 + (b ^ c ^ d) & _LOW) << 4 | t >> 28)
        d = a + ((t := d + w12 + 0xE6DB99E5 + (a ^ b ^ c) & _LOW) << 11 | t >> 21)
        c = d + ((t := c + w15 + 0x1FA27CF8 + (d ^ a ^ b) & _LOW) << 16 | t >> 16)
        b = c + ((t := b + w2 + 0xC4AC5665 + (c ^ d ^ a) & _LOW) << 23 | t >> 9)

        a = b + ((t := a + w0 + 0xF4292244 + (c ^ (b | ~d)) & _LOW) << 6 | t >> 26)
        d = a + ((t := d + w7 + 0x432AFF97 + (b ^ (a | ~c)) & _LOW) << 10 | t >> 22)
        c = d + ((t := c + w14 + 0xAB9423A7 + (a ^ (d | ~b)) & _LOW) << 15 | t >> 17)
        b = c + ((t := b + w5 + 0xFC93A039 + (d ^ (c | ~a)) & _LOW) << 21 | t >> 11)
        a = b + ((t := a + w12 + 0x655B59C3 + (c ^ (b | ~d)) & _LOW) << 6 | t >> 26)
        d = a + ((t := d + w3 + 0x8F0CCC92 + (b ^ (a | ~c)) & _LOW) << 10 | t >> 22)
        c = d + ((t := c + w10 + 0xFFEFF47D + (a ^ (d | ~b)) & _LOW) << 15 | t >> 17)
        b = c + ((t := b + w1 + 0x85845DD1 + (d ^ (c | ~a)) & _LOW) << 21 | t >> 11)
        a = b + ((t := a + w8 + 0x6FA87E4F + (c ^ (b | ~d)) & _LOW) << 6 | t >> 26)
        d = a + ((t := d + w15 + 0xFE2CE6E0 + (b ^ (a | ~c)) & _LOW) << 10 | t >> 22)
        c = d + ((t := c + w6 + 0xA3014314 + (a ^ (d | ~b)) & _LOW) << 15 | t >> 17)
        b = c + ((t := b + w13 + 0x4E0811A1 + (d ^ (c | ~a)) & _LOW) << 21 | t >> 11)
        a = b + ((t := a + w4 + 0xF7537E82 + (c ^ (b | ~d)) & _LOW) << 6 | t >> 26)
        d = a + ((t := d + w11 + 0xBD3AF235 + (b ^ (a | ~c)) & _LOW) << 10 | t >> 22)
        c = d + ((t := c + w2 + 0x2AD7D2BB + (a ^ (d | ~b)) & _LOW) << 15 | t >> 17)
        b = c + ((t := b + w9 + 0xEB86D391 + (d ^ (c | ~a)) & _LOW) << 21 | t >> 11)

        state = state[0] + a & _LOW, state[1] + b & _LOW, state[2] + c & _LOW, state[3] + d & _LOW
        at += 64
    return state
