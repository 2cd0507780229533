"""Names what a program's instructions write, and its own arrays, after the HLSL's variables."""

import re
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.container.chunks import Chunk
from dxbc2wgsl.dxbc.container.field_names import STREAM, SYMBOLS_SIZE
from dxbc2wgsl.dxbc.debug import row_formats
from dxbc2wgsl.dxbc.debug.streams import LONGEST_NAME, DamagedError, Record, Streams
from dxbc2wgsl.dxbc.debug.symbols import Stay, Symbols, place_of_component
from dxbc2wgsl.dxbc.debug.types import Types
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.program import Program

TYPE_STREAM: Final = 2
_MODULES_STREAM: Final = 3
# The largest stream that is read, so that time stays in proportion to the shader.
_BYTES: Final = 256 << 10
_BYTES_AN_INSTRUCTION: Final = 1024
_OUTPUTS: Final = 32
_REGISTER: Final = r"(cb|[tsu])\d+(_space\d+)?"


def add_source_names(program: Program, chunk: Chunk) -> None:
    """Names things from the debug chunk. Direct3D never reads it, so damage is not an error."""
    if not program.code:
        return
    try:
        streams = Streams(chunk, _BYTES + _BYTES_AN_INSTRUCTION * len(program.code))
        module = Record(streams.read(_MODULES_STREAM)).take(row_formats.FIRST_MODULE)
        stream = streams.read(module.number(STREAM))[: module.number(SYMBOLS_SIZE)]
        code_bytes = program.code[-1].offset - program.code_start
        components = place_of_component(dxbc.TEMP, max(program.temps, _OUTPUTS), 0)
        symbols = Symbols(stream, code_bytes, components)
        namer = _Namer(symbols, Types(streams.read(TYPE_STREAM)), components)
        program.source_names, program.array_names = namer.writes(program), namer.arrays(program)
    except (DamagedError, MalformedError):
        return


class _Namer:
    def __init__(self, symbols: Symbols, types: Types, components: i64) -> None:
        self._symbols = symbols
        self._types = types
        # The positions just after moves of a register to itself. FXC never ends a variable's stay
        # that starts at one, so such a stay cannot be trusted.
        self._after_idle_moves: set[int] = set()
        # For each component: the instruction that computed what it holds, and the component that it
        # wrote. Entries from before the last control flow instruction are ignored.
        self._makers = vec[i64]([-1] * components)
        self._made_in = vec[i64]([0] * components)
        self._last_flow: i64 = -1

    def writes(self, program: Program) -> dict[int, str]:
        names: dict[int, str] = {}
        code = program.code
        for at in range(len(code) - 1):
            instruction = code[at]
            if instruction.opcode.family == opcodes.FLOW:
                self._last_flow = at
                continue
            written = _written(instruction)
            position = code[at + 1].offset - program.code_start
            name = self._name_of(written, position)
            if name:
                names[instruction.offset] = name
            if len(written) and _is_copy(instruction):
                for maker in self._copy(code, at, written, position):
                    if name:
                        names.setdefault(maker.offset, name)
            else:
                for component in written:
                    self._note(component, at, component)
        return names

    def _note(self, component: i64, maker: i64, made_in: i64) -> None:
        if component < len(self._makers):
            self._makers[component], self._made_in[component] = maker, made_in

    def _copy(
        self, code: list[Instruction], at: i64, written: vec[i64], position: i64
    ) -> list[Instruction]:
        """Follows a move. Returns the instructions all of whose results it moves."""
        read = _copied(code[at])
        if read == written:
            self._after_idle_moves.add(position)
        made: list[tuple[int, int]] = []
        for place in range(len(read)):
            source = read[place]
            if source < len(self._makers) and self._makers[source] > self._last_flow:
                made.append((self._makers[source], self._made_in[source]))
            else:
                made.append((at, written[place]))
        for place in range(len(read)):
            self._note(written[place], made[place][0], made[place][1])
        return [
            code[maker]
            for maker in {maker for maker, _ in made if maker != at}
            if all((maker, each) in made for each in _written(code[maker]))
        ]

    def _name_of(self, components: vec[i64], position: i64) -> str:
        """The name of the smallest variable, member or element that has all the components, or "".

        The components are those of registers, numbered by `place_of_component`.
        """
        self._symbols.advance(position)
        lowest: Stay | None = None
        highest: Stay | None = None
        shared: list[str] | None = None
        for component in components:
            stay = self._symbols.stay_in(component, position)
            if stay is None or (self._after_idle_moves and stay.start in self._after_idle_moves):
                return ""
            if lowest is None or highest is None:
                lowest = highest = stay
            elif stay.variable is not lowest.variable:
                shared = _shared(self._types.path_to(stay.variable, stay.offset), shared)
            elif stay.offset < lowest.offset:
                lowest = stay
            elif stay.offset > highest.offset:
                highest = stay
        if lowest is None or highest is None:
            return ""
        # Whatever holds the first and the last part of a variable holds those between.
        shared = _shared(self._types.path_to(lowest.variable, lowest.offset), shared)
        if highest is not lowest and len(shared) > 1:
            shared = _shared(self._types.path_to(highest.variable, highest.offset), shared)
        return _joined(shared)

    def arrays(self, program: Program) -> dict[tuple[int, int], str]:
        """Names indexable temps and groupshared arrays, avoiding any name of a binding."""
        arrays = self._symbols.arrays
        for kind, parts in self._symbols.unnumbered.items():
            declared = sorted([each.number for each in program.declarations if each.kind == kind])
            free = [number for number in declared if (kind, number) not in arrays]
            if len(free) == len(parts):
                arrays |= {(kind, number): [parts[at]] for at, number in enumerate(free)}
        names: dict[tuple[int, int], str] = {}
        for each in program.declarations:
            if each.kind == dxbc.INDEXABLE_TEMP or each.kind == dxbc.GROUP_SHARED:
                shared: list[str] | None = None
                for variable, offset in arrays.get((each.kind, each.number), []):
                    path = _before_any_index(self._types.path_to(variable, offset))
                    shared = _shared(path, shared)
                name = _joined(shared or [])
                is_taken = any(name.casefold() == e.name.casefold() for e in program.resources)
                if name and not is_taken and not re.fullmatch(_REGISTER, name):
                    names[each.kind, each.number] = name
        return names


def _shared(path: list[str], other: list[str] | None) -> list[str]:
    """The common prefix of two paths."""
    if other is None:
        return path
    while path[: len(other)] != other:
        other = other[:-1]
    return other


def _joined(path: list[str]) -> str:
    return path[0] if len(path) == 1 else "_".join(path)[:LONGEST_NAME]


def _written(instruction: Instruction) -> vec[i64]:
    written = vec[i64](capacity=4)
    for at in range(instruction.opcode.results):
        operand = instruction.operand(at)
        if (operand.kind == dxbc.TEMP or operand.kind == dxbc.OUTPUT) and operand.relative is None:
            first = place_of_component(operand.kind, operand.number, 0)
            for component in range(4):
                if operand.mask >> component & 1:
                    written = append(written, first + 2 * component)
    return written


def _copied(move: Instruction) -> vec[i64]:
    """The component that a move reads, for each component that it writes."""
    source = move.second
    read = [source.order >> 2 * at & 3 for at in range(4) if move.first.mask >> at & 1]
    return vec[i64]([place_of_component(source.kind, source.number, each) for each in read])


def _before_any_index(path: list[str]) -> list[str]:
    for at, step in enumerate(path):
        if at and step.isdecimal():
            return path[:at]
    return path


def _is_copy(instruction: Instruction) -> bool:
    """Whether it only moves a temp. That makes no value, so the name goes to the value moved."""
    if instruction.opcode.name not in ("mov", "dmov") or instruction.saturates():
        return False
    return instruction.second.kind == dxbc.TEMP and not instruction.second.modifier
