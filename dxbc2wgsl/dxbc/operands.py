"""Reads operands from the token stream, sharing the common ones through a fixed-size pool."""

from __future__ import annotations

from typing import Final

from librt.strings import read_i64_le, read_u32_le
from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.container.rows import word
from dxbc2wgsl.dxbc.grammar import READABLE, OperandRule
from dxbc2wgsl.dxbc.instructions import IMMEDIATE32, IMMEDIATE64, NO_OPERAND, Operand
from dxbc2wgsl.dxbc.registers import REGISTERS

NO_WORDS: Final[list[int]] = []

# The low two bits of an operand's token.
ONE_COMPONENT: Final = 1
FOUR_COMPONENTS: Final = 2

# The next two, for four components.
MASKED: Final = 0
SWIZZLED: Final = 1

_XYZW: Final = 0b11100100
_XYXY: Final = 0b01000100
_SCALAR_LITERAL: Final = 0x4001
_UNPOOLED: Final = 511 << 22  # the bits of a token that say that an index is more than a number
# An operand's first two words, for a register with one small number and no modifier.
_PLAIN: Final = 1 << 20
_PLAIN_BITS: Final = -1 << 45 | 0xFFF << 20
_INDEX: Final = OperandRule(READABLE & ~(1 << IMMEDIATE32), False, False)

# A direct-mapped cache, keyed by all of an operand's bits. It needs no lock, because an entry is
# replaced in one step and its key is checked before it is used.
_POOL_SIZE: Final = 6151  # a prime far from any power of two, so that keys spread evenly
_pool: Final = vec[Operand]([NO_OPERAND] * _POOL_SIZE)


@mypyc_attr(acyclic=True)
class OperandReader:
    """A cursor within one instruction."""

    def __init__(self, blob: bytes, shapes: vec[i64]) -> None:
        self.blob = blob
        self.shapes = shapes  # from `grammar.index_shapes`
        self.at: i64 = 0
        self.end: i64 = 0

    def take(self) -> i64:
        at = self.at
        if at >= self.end:
            raise MalformedError(
                "bad-instruction", "the instruction is too short for its operands", at
            )
        self.at = at + 4
        number: int = read_u32_le(self.blob, at)
        return number

    def operand(self, rule: OperandRule, depth: i64) -> Operand:
        start = self.at
        if start + 8 <= self.end and (key := read_i64_le(self.blob, start)) & _PLAIN_BITS == _PLAIN:
            self.at = start + 8
        else:
            key = self._key()
        place = (key + rule.number) % _POOL_SIZE
        pooled = _pool[place]
        # Equal bits pass the same checks, if the rule and the stage's shape for them are the same.
        checked_as = rule.number << 8 | self.shapes[pooled.kind]
        if key < 0 or pooled.pool_key != key or pooled.checked_as != checked_as:
            self.at = start
            pooled = self._read(rule, depth)
            if key >= 0:
                pooled.pool_key = key
                pooled.checked_as = rule.number << 8 | self.shapes[pooled.kind]
                _pool[place] = pooled
        return pooled

    def _key(self) -> i64:
        """Steps over the next operand and returns its bits as a key, or -1 if they do not fit."""
        blob, at = self.blob, self.at
        if at >= self.end:
            return -1
        token = word(blob, at)
        is_literal = IMMEDIATE32 <= token >> 12 & 255 <= IMMEDIATE64
        end = at + 4 * (1 + (token >> 31) + (token >> 20 & 3) + is_literal)
        if token & _UNPOOLED or end > self.end or (is_literal and token != _SCALAR_LITERAL):
            return -1
        self.at = end
        if is_literal:
            return token | word(blob, at + 4) << 22
        key = token & 0x3FFFFF | token >> 31 << 61
        shift: i64 = 22
        while (at := at + 4) < end:
            number = word(blob, at)
            if number >> 13 or shift > 48:
                return -1
            key, shift = key | number << shift, shift + 13
        return key

    def _read(self, rule: OperandRule, depth: i64) -> Operand:
        start = self.at
        token = self.take()
        kind = token >> 12 & 255
        if kind > 62 or not rule.kinds >> kind & 1:
            raise _bad(kind, "cannot be this operand", start)
        shape: i64 = self.shapes[kind]
        count = token >> 20 & 3
        if shape == 255:
            raise _bad(kind, "does not exist in this stage", start)
        if shape & 3 != count:
            raise _bad(kind, f"takes {shape & 3} indices here, not {count}", start)
        if rule.is_written and token & 3 == FOUR_COMPONENTS and token >> 2 & 3 != MASKED:
            raise _bad(kind, "has a swizzle where a write mask belongs", start)
        extension: i64 = 0
        if token >> 31:
            extension = self.take()
            if extension & 0x8000003F != 1 or extension >> 6 & 255 > 3:
                raise _bad(kind, "has an unknown modifier", start + 4)
            if extension >> 6 & 3 and not rule.takes_modifier:
                raise _bad(kind, "cannot be negated or made absolute here", start + 4)
        if IMMEDIATE32 <= kind <= IMMEDIATE64:
            return self._immediate(token, extension, start)
        if token & _UNPOOLED:
            return self.indexed(token, extension, shape, depth, start)
        indices = vec[i64]([0] * count)
        for at in range(count):
            indices[at] = self.take()
        return _register(token, indices, None, extension, start)

    def _immediate(self, token: i64, extension: i64, start: i64) -> Operand:
        kind = token >> 12 & 255
        if token & 3 == FOUR_COMPONENTS:
            values = vec[i64]([self.take(), self.take(), self.take(), self.take()])
            return Operand(token, kind, 0, _XYZW, values, None, extension)
        if token & 3 != ONE_COMPONENT:
            raise _bad(kind, "must have one or four components", start)
        if kind == IMMEDIATE64:
            return Operand(
                token, kind, 0, _XYXY, vec[i64]([self.take(), self.take()]), None, extension
            )
        return Operand(token, kind, 1, 0, vec[i64]([self.take()]), None, extension)

    def indexed(self, token: i64, extension: i64, shape: i64, depth: i64, start: i64) -> Operand:
        """An operand with an index that is more than a 32-bit number."""
        kind = token >> 12 & 255
        indices = vec[i64](capacity=3)
        relative: list[Operand | None] = []
        any_relative = False
        position: i64 = 0
        while position < shape & 3:
            form = token >> 22 + 3 * position & 7  # 0 is a number, 2 a register, 3 their sum
            if form > 4 or form == 1 or form == 4:
                raise _bad(kind, "has an index of a form that no shader model uses", start)
            indices = append(indices, 0) if form == 2 else append(indices, self.take())
            if form == 0:
                relative.append(None)
            elif not shape >> 2 + position & 1:
                raise _bad(kind, f"cannot take a register in index {position} here", start)
            elif depth == limits.INDEX_DEPTH:
                raise limits.exceeded("levels of index within an index", limits.INDEX_DEPTH, start)
            else:
                relative.append(self.operand(_INDEX, depth + 1))
                any_relative = True
            position += 1
        return _register(token, indices, relative if any_relative else None, extension, start)


def _register(
    token: i64,
    indices: vec[i64],
    relative: list[Operand | None] | None,
    extension: i64,
    start: i64,
) -> Operand:
    kind = token >> 12 & 255
    components, mode = token & 3, token >> 2 & 3
    mask: i64 = 0
    swizzle: i64 = 0
    if components < FOUR_COMPONENTS:
        if kind < 4:  # r, v, o and x
            raise _bad(kind, "must have four components", start)
        mask = components
    elif components == 3 or mode == 3:
        raise _bad(kind, "selects its components in an unknown way", start)
    elif mode == MASKED:
        mask, swizzle = token >> 4 & 15, _XYZW
    elif mode == SWIZZLED:
        swizzle = token >> 4 & 255
    else:
        swizzle = (token >> 4 & 3) * 0b01010101
    return Operand(token, kind, mask, swizzle, indices, relative, extension)


def _bad(kind: int, problem: str, offset: int) -> MalformedError:
    register = REGISTERS.get(kind)
    if register is None:
        return MalformedError("bad-operand", f"there is no register of kind {kind}", offset)
    if kind in (IMMEDIATE32, IMMEDIATE64):
        return MalformedError("bad-operand", f"a literal {problem}", offset)
    return MalformedError("bad-operand", f"a `{register.prefix}` register {problem}", offset)
