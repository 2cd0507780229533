"""Packs LZX in XNA's frames. Every code has one length, so it is simple and packs poorly."""

import struct

FRAME = 1 << 15
VERBATIM, ALIGNED, STORED = 1, 2, 3
EXTRA = [max(slot // 2 - 1, 0) for slot in range(32)]
BASES = [sum(1 << bits for bits in EXTRA[:slot]) for slot in range(32)]


class Writer:
    def __init__(self, data):
        self.data, self.at = data, 0
        self.frames, self.bytes, self.bits = [], b"", "0"
        self.recent, self.seen, self.has_trees = [1, 1, 1], {}, False

    def put(self, number, count):
        self.bits += format(number, f"0{count}b") if count else ""

    def flush(self):
        bits, self.bits = self.bits + "0" * (-len(self.bits) % 16), ""
        words = [int(bits[at : at + 16], 2) for at in range(0, len(bits), 16)]
        self.bytes += struct.pack(f"<{len(words)}H", *words)

    def advance(self, count):
        self.at += count
        if self.at % FRAME == 0 or self.at == len(self.data):
            self.flush()
            head = struct.pack(">BH", 255, self.at % FRAME) if self.at % FRAME else b""
            self.frames.append(head + struct.pack(">H", len(self.bytes)) + self.bytes)
            self.bytes = b""

    def lengths(self, lengths):
        """The first block gives them, and later ones differ from it by 0."""
        for symbol in range(20):
            self.put(4 if symbol < 12 else 5, 4)
        for length in lengths:
            symbol = 0 if self.has_trees else -length % 17
            self.put(*((symbol, 4) if symbol < 12 else (symbol + 12, 5)))

    def block(self, kind, size):
        end = min(self.at + size, len(self.data))
        self.put(kind << 24 | end - self.at, 27)
        if kind == STORED:
            return self.stored(end)
        for _ in range(8 if kind == ALIGNED else 0):
            self.put(3, 3)
        for lengths in ([9] * 256, [9] * 256, [7] * 7 + [8] * 242):
            self.lengths(lengths)
        self.has_trees = True
        while self.at < end:
            self.advance(self.symbol(min(end - self.at, FRAME - self.at % FRAME, 257)))

    def stored(self, end):
        self.put(0, 1)
        self.flush()
        self.bytes += struct.pack("<3I", *self.recent)
        padding = bytes((end - self.at) % 2)
        while self.at < end:
            count = min(end - self.at, FRAME - self.at % FRAME)
            self.bytes += self.data[self.at : self.at + count]
            self.bytes += padding if self.at + count == end else b""
            self.advance(count)

    def symbol(self, most):
        data, at = self.data, self.at
        start, self.seen[data[at : at + 3]] = self.seen.get(data[at : at + 3], -FRAME * 2), at
        length = 0
        while at - start < 65533 and length < most and data[start + length] == data[at + length]:
            length += 1
        if length < 2:
            self.put(data[at], 9)
            return 1
        distance = at - start
        if distance in self.recent:
            slot = self.recent.index(distance)
            self.recent[0], self.recent[slot] = distance, self.recent[0]
        else:
            slot = max(each for each in range(32) if BASES[each] <= distance + 2)
            self.recent = [distance, *self.recent[:2]]
        self.put(256 + 8 * slot + min(length - 2, 7), 9)
        if length >= 9:
            self.put(*((length - 9, 7) if length < 16 else (length - 2, 8)))
        self.put(distance + 2 - BASES[slot], EXTRA[slot])  # an aligned code of 3 bits is the same
        return length


def pack(data, blocks=((VERBATIM, 1 << 20),)):
    """The blocks, each a kind and a size, are repeated until the data ends."""
    writer, number = Writer(data), 0
    while writer.at < len(data):
        writer.block(*blocks[number % len(blocks)])
        number += 1
    return b"".join(writer.frames)


def as_xnb(plain, blocks=((VERBATIM, 1 << 20),)):
    """Packs an XNB file that is not packed yet."""
    body = pack(plain[10:], blocks)
    return plain[:5] + struct.pack("<BII", 0x80, 14 + len(body), len(plain) - 10) + body
