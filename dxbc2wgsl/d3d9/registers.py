"""Reads a statement's sources and writes its result, with all of Direct3D 9's modifiers."""

import struct
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.d3d9 import tokens
from dxbc2wgsl.d3d9.code import (
    BOOLEANS,
    FLOATS,
    INTEGERS,
    ONE,
    OPCODES,
    XYZW,
    ZERO,
    Code,
    W,
    X,
    Z,
    bits_of,
    buffer_row,
    index,
    integer,
    literal,
    masked,
    negated,
    operand,
    real,
    swizzled,
)
from dxbc2wgsl.d3d9.interface import Interface
from dxbc2wgsl.d3d9.tokens import (
    REGISTER_BITS,
    Statement,
    Tokens,
    file_of,
    mask_of,
    modifier_of,
    number_of,
    register,
    relative_of,
    shift_of,
    swizzle_of,
)
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import NO_OPERAND, Operand
from dxbc2wgsl.dxbc.opcodes import Opcode

_FLOAT_REGISTERS: Final = 256  # that a relative address can reach, unless the shader names more
_SHORTEST_TABLE: Final = 3
# Most operands name one of the first registers of a few files. Each of those has a slot in a table.
_IN_FILE: Final = 8
_SLOTTED: Final = [
    tokens.TEMP,
    tokens.INPUT,
    tokens.TEXTURE,
    tokens.RASTERIZER,
    tokens.OUTPUT,
    tokens.TARGET,
]
_FIRST_SLOTS: Final = vec[i64](
    [_IN_FILE * _SLOTTED.index(file) if file in _SLOTTED else -1 for file in range(32)]
)
_SLOTS: Final = _IN_FILE * len(_SLOTTED)
_BUFFERS: Final = {tokens.CONSTANT: FLOATS, tokens.INTEGER: INTEGERS, tokens.BOOLEAN: BOOLEANS}
_ONLY_READ: Final[i64] = sum(1 << file for file in [*_BUFFERS, tokens.INPUT, tokens.MISCELLANEOUS])
# The source modifiers that DXBC has too. The others need arithmetic.
_SHARED_MODIFIERS: Final = {
    0: 0,
    tokens.NEGATE: dxbc.NEGATE,
    tokens.ABSOLUTE: dxbc.ABSOLUTE,
    tokens.ABSOLUTE + 1: dxbc.ABSOLUTE | dxbc.NEGATE,
    tokens.NOT: 0,  # the code that tests the value inverts its test instead
}
_MODIFIERS: Final = vec[i64]([_SHARED_MODIFIERS.get(each, -1) for each in range(16)])
_NO_STATEMENT: Final = Statement("nop", 0, 0)


@mypyc_attr(acyclic=True)
class Registers:
    def __init__(self, shader: Tokens, code: Code, interface: Interface) -> None:
        self.code = code
        self.interface = interface
        self.is_pixel = shader.is_pixel
        self.major = shader.major
        # Up to ps_1_3, a texture instruction leaves its result in t#.
        self.has_texture_temps = shader.is_pixel and shader.major == 1 and shader.minor < 4
        self._clamps_constants = shader.is_pixel and shader.major == 1
        self.statement = _NO_STATEMENT
        self.is_first_of_pair = False
        self.indexed: set[int] = set()  # the c# to which a relative address is added
        self._slots = vec[Operand]([NO_OPERAND] * _SLOTS)
        self._places: dict[int, Operand] = {}  # for the registers that have no slot
        self._own: dict[int, Operand] = {}  # the c# that a `def` or the preshader sets
        self._runs: list[tuple[int, int, int]] | None = None
        self._held: list[tuple[Operand, Operand]] = []

    def define(self, statement: Statement) -> None:
        """Records the constant that a `def`, `defi` or `defb` statement gives."""
        key, words = statement.destination & REGISTER_BITS, statement.words
        if file_of(key) not in _BUFFERS:
            raise self.code.malformed("bad-operand", "only a constant can be defined")
        if len(words) == 1:
            words = words * 4
        if self._clamps_constants:
            numbers = struct.unpack("<4f", struct.pack("<4I", *words))
            words = [bits_of(max(-1.0, min(1.0, each))) for each in numbers]
        self._replace(key, literal(words))

    def computed(self, file: i64, number: i64) -> Operand:
        """The temp that stands for a constant which the preshader gives."""
        key = register(file, number)
        if key not in self._places or self._places[key].kind != dxbc.TEMP:
            self._replace(key, self.code.temp())
        return self._places[key]

    def clamp_computed(self) -> None:
        for place in self._own.values() if self._clamps_constants else []:
            self._clamp(place, place)

    def _replace(self, key: i64, place: Operand) -> None:
        self._places[key] = place
        if file_of(key) == tokens.CONSTANT:
            self._own[number_of(key)] = place

    def place(self, parameter: i64) -> Operand:
        """An operand for all four lanes of the register that a parameter names."""
        key, number = parameter & REGISTER_BITS, number_of(parameter)
        first = _FIRST_SLOTS[file_of(key)]
        if first >= 0 and number < _IN_FILE:
            if self._slots[first + number] is NO_OPERAND:
                self._slots[first + number] = self._new_place(key)
            return self._slots[first + number]
        if file_of(key) == tokens.CONSTANT and not self._clamps_constants:
            return self._own.get(number) or self.code.row(FLOATS, number)
        place = self._places.get(key)
        if place is None:
            place = self._places[key] = self._new_place(key)
        return place

    def _new_place(self, key: i64) -> Operand:
        code, file = self.code, file_of(key)
        if file in (tokens.TEMP, tokens.LOOP, tokens.PREDICATE):
            return code.temp()
        if file == tokens.TEXTURE and (self.has_texture_temps or not self.is_pixel):
            return code.temp()
        if file in (tokens.INPUT, tokens.TEXTURE) or (
            file == tokens.MISCELLANEOUS and self.is_pixel
        ):
            return self.input(key)
        if file in (tokens.RASTERIZER, tokens.COLOR, tokens.OUTPUT, tokens.TARGET, tokens.DEPTH):
            return self.interface.output(key)
        if file not in _BUFFERS:
            raise code.malformed("bad-operand", "it names a register that holds no value")
        row = code.row(_BUFFERS[file], number_of(key))
        if file == tokens.BOOLEAN:
            return swizzled(row, X)
        if not self._clamps_constants:
            return row
        clamped, into = code.temp(), code.into
        code.into = code.opening
        self._clamp(clamped, row)
        code.into = into
        return clamped

    def _clamp(self, temp: Operand, source: Operand) -> None:
        self.code.emit("max", masked(temp, 15), source, negated(ONE))
        self.code.emit("min", masked(temp, 15), temp, ONE)

    def input(self, key: i64) -> Operand:
        code, into = self.code, self.code.into
        code.into = code.opening
        source = self.interface.read(key)
        code.into = into
        return source

    def source(self, at: i64) -> Operand:
        return self.read(self.statement.source(at))

    def read(self, parameter: i64) -> Operand:
        base = self._indexed(parameter) if relative_of(parameter) else self.place(parameter)
        modifier = _MODIFIERS[modifier_of(parameter)]
        if modifier < 0:
            return self._modified(swizzled(base, swizzle_of(parameter)), modifier_of(parameter))
        return swizzled(base, swizzle_of(parameter), modifier)

    def _modified(self, source: Operand, modifier: i64) -> Operand:
        """Applies a ps_1_x modifier. Bias, signed and double are negated by the next number up."""
        code = self.code
        if modifier == tokens.COMPLEMENT:
            return code.value("add", 15, ONE, negated(source))
        if modifier in (tokens.BY_Z, tokens.BY_W):
            divisor = swizzled(source, Z if modifier == tokens.BY_Z else W)
            return code.value("mul", 15, source, code.scalar("safe_rcp", divisor))
        if modifier in (tokens.BIAS, tokens.BIAS + 1):
            result = code.value("add", 15, source, real(-0.5))
        elif modifier in (tokens.SIGNED, tokens.SIGNED + 1):
            result = code.value("mad", 15, source, real(2.0), real(-1.0))
        elif modifier in (tokens.DOUBLE, tokens.DOUBLE + 1):
            result = code.value("mul", 15, source, real(2.0))
        else:
            raise code.malformed("bad-operand", f"there is no source modifier {modifier}")
        is_positive = modifier in (tokens.BIAS, tokens.SIGNED, tokens.DOUBLE)
        return result if is_positive else negated(result)

    def _address(self, parameter: i64) -> Operand:
        if relative_of(parameter) == tokens.BY_LOOP:
            return index(self.place(register(tokens.LOOP, 0)), 0)
        return index(self.place(register(tokens.ADDRESS, 0)), relative_of(parameter) - 1)

    def _reaches(self, parameter: i64, number: i64) -> Operand:
        """A test of whether the parameter's relative address leads to that register."""
        distance = integer(number - number_of(parameter))
        return self.code.scalar("ieq", self._address(parameter), distance)

    def _indexed(self, parameter: i64) -> Operand:
        if file_of(parameter) == tokens.CONSTANT:
            return self._indexed_constant(parameter)
        if file_of(parameter) != tokens.INPUT:
            raise self.code.malformed("bad-operand", "this register takes no relative address")
        result = ZERO
        for key in self.interface.declared(tokens.INPUT):
            test = self._reaches(parameter, number_of(key))
            result = self.code.value("movc", 15, test, self.place(key), result)
        return result

    def _indexed_constant(self, parameter: i64) -> Operand:
        """Reads c# at a relative address. The shader's own constants still win over the host's."""
        code, number, address = self.code, number_of(parameter), self._address(parameter)
        self.indexed.add(number)
        code.rows[FLOATS] = max(code.rows[FLOATS], _FLOAT_REGISTERS, number + 1)
        result = buffer_row(FLOATS, number, address)
        for first, count, row in self._own_runs():
            if row < 0:
                test, own = self._reaches(parameter, first), self._own[first]
            else:
                within = code.scalar("iadd", address, integer(number - first))
                test = code.scalar("ult", within, integer(count))
                own = operand(dxbc.IMMEDIATE_CONSTANT_BUFFER, row, index(within, 0))
            result = code.value("movc", 15, test, own, result)
        return result

    def _own_runs(self) -> list[tuple[int, int, int]]:
        """The runs of the shader's own c#: first register, length, and row in the table or -1."""
        if self._runs is None:
            self._runs = []
            defined = {at for at, place in self._own.items() if place.is_immediate()}
            end = 0
            for first in sorted(self._own):
                if first < end:
                    continue
                end = first
                while end in defined:
                    end += 1
                if end - first < _SHORTEST_TABLE:
                    self._runs.append((first, 1, -1))
                    end = first + 1
                else:
                    words = [word for at in range(first, end) for word in self._own[at].values]
                    self._runs.append((first, end - first, self.code.add_table(words)))
        return self._runs

    def mask(self) -> i64:
        """The write mask of the statement's destination."""
        return mask_of(self.statement.destination)

    def result(
        self, name: str, a: Operand, b: Operand = NO_OPERAND, c: Operand = NO_OPERAND
    ) -> None:
        """Emits the statement's last instruction, and writes its result with all modifiers."""
        self.result_of(OPCODES[name], a, b, c)

    def result_of(self, opcode: Opcode, a: Operand, b: Operand, c: Operand) -> None:
        code, statement = self.code, self.statement
        parameter, mask = statement.destination, self.mask()
        if shift_of(parameter):
            scale = real(2.0 ** shift_of(parameter))
            opcode, a, b, c = (
                OPCODES["mul"],
                code.value(opcode.name, mask, a, b, c),
                scale,
                NO_OPERAND,
            )
        is_direct = not (statement.predicate or relative_of(parameter) or self.is_first_of_pair)
        if is_direct:
            target = self._destination(parameter)
        else:
            target = masked(code.temp() if self.is_first_of_pair else code.scratch(), mask)
        instruction = code.add(opcode, target, a, b, c)
        if parameter & tokens.SATURATE and file_of(parameter) != tokens.PREDICATE:
            instruction.saturate()
        if not is_direct:
            self._write(parameter, swizzled(target, XYZW))
        if self._held and not self.is_first_of_pair:
            self.finish_pair()

    def _destination(self, parameter: i64) -> Operand:
        file = file_of(parameter)
        is_texture = file == tokens.TEXTURE and self.is_pixel and not self.has_texture_temps
        if is_texture or _ONLY_READ >> file & 1:
            raise self.code.malformed("bad-operand", "it writes a register that is only read")
        return masked(self.place(parameter), mask_of(parameter))

    def _write(self, parameter: i64, value: Operand) -> None:
        code, predicate = self.code, self.statement.predicate
        keys = [parameter & REGISTER_BITS]
        if relative_of(parameter):
            if file_of(parameter) != tokens.OUTPUT:
                raise code.malformed("bad-operand", "this register takes no relative address")
            keys = self.interface.declared(tokens.OUTPUT)
        for key in keys:
            target = self._destination(key | mask_of(parameter) << 16)
            old, new = self.place(key), value
            if predicate and modifier_of(predicate) == tokens.NOT:
                new = code.value("movc", target.mask, self.read(predicate), old, new)
            elif predicate:
                new = code.value("movc", target.mask, self.read(predicate), new, old)
            if relative_of(parameter):
                code.emit("movc", target, self._reaches(parameter, number_of(key)), new, old)
            elif self.is_first_of_pair and not predicate:
                self._held.append((target, new))
            else:
                code.emit("mov", target, new)

    def finish_pair(self) -> None:
        """Writes the held result of a `+` pair's first statement, now that both have read."""
        for target, value in self._held:
            self.code.emit("mov", target, value)
        self._held.clear()
