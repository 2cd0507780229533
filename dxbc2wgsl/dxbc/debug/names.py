"""Names what a program's instructions write, and its own arrays, after the HLSL's variables."""

import re
from typing import Final

from dxbc2wgsl.diagnostics import MalformedError
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.container.chunks import Chunk
from dxbc2wgsl.dxbc.debug import row_formats
from dxbc2wgsl.dxbc.debug.streams import LONGEST_NAME, DamagedError, Streams, whole
from dxbc2wgsl.dxbc.debug.symbols import Part, Symbols, place_of_component
from dxbc2wgsl.dxbc.debug.types import Types
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.program import Program

TYPE_STREAM: Final = 2
_MODULES_STREAM: Final = 3
# The largest stream that is read, so that time stays in proportion to the shader.
_BYTES: Final = 256 << 10
_BYTES_AN_INSTRUCTION: Final = 1024
_REGISTER: Final = r"(cb|[tsu])\d+(_space\d+)?"


def add_source_names(program: Program, chunk: Chunk) -> None:
    """Direct3D never reads the chunk, so one that is damaged only leaves things unnamed."""
    try:
        streams = Streams(chunk, _BYTES + _BYTES_AN_INSTRUCTION * len(program.code))
        module = whole(streams.read(_MODULES_STREAM)).take(row_formats.FIRST_MODULE)
        symbols = Symbols(streams.read(module.number("stream"))[: module.number("symbols_size")])
        namer = _Namer(symbols, Types(streams.read(TYPE_STREAM)))
        program.source_names, program.array_names = namer.writes(program), namer.arrays(program)
    except (DamagedError, MalformedError):
        return


class _Namer:
    def __init__(self, symbols: Symbols, types: Types) -> None:
        self._symbols = symbols
        self._types = types
        self._paths: dict[Part, list[str]] = {}
        # FXC forgets to end a stay that starts with a move of a register to itself.
        self._after_idle_moves: set[int] = set()

    def writes(self, program: Program) -> dict[int, str]:
        names: dict[int, str] = {}
        # In straight-line code: the instruction that computed each component, and where it put it.
        makers: dict[int, tuple[Instruction, int]] = {}
        for at in range(len(program.code) - 1):
            instruction = program.code[at]
            if instruction.opcode.family == opcodes.FLOW:
                makers.clear()
                continue
            written = _written(instruction)
            position = program.code[at + 1].offset - program.code_start
            name = _common_name([self._path_in(each, position) for each in written])
            if name:
                names[instruction.offset] = name
            made = [(instruction, each) for each in written]
            if written and _is_copy(instruction):
                read = _copied(instruction)
                if read == written:
                    self._after_idle_moves.add(position)
                made = [makers.get(each, made[place]) for place, each in enumerate(read)]
                for maker, _ in made:
                    if name and all((maker, each) in made for each in _written(maker)):
                        names.setdefault(maker.offset, name)
            for place, each in enumerate(written):
                makers[each] = made[place]
        return names

    def arrays(self, program: Program) -> dict[tuple[int, int], str]:
        """An array never takes the name that a binding has, or would have, in reflection."""
        arrays = self._symbols.arrays
        for kind, parts in self._symbols.unnumbered.items():
            declared = sorted([each.number for each in program.declarations if each.kind == kind])
            free = [number for number in declared if (kind, number) not in arrays]
            if len(free) == len(parts):
                arrays |= {(kind, number): [parts[at]] for at, number in enumerate(free)}
        names: dict[tuple[int, int], str] = {}
        for each in program.declarations:
            if each.kind == dxbc.INDEXABLE_TEMP or each.kind == dxbc.GROUP_SHARED:
                parts = arrays.get((each.kind, each.number), [])
                name = _common_name([_before_any_index(self._path_of(part)) for part in parts])
                is_taken = any(name.casefold() == e.name.casefold() for e in program.resources)
                if name and not is_taken and not re.fullmatch(_REGISTER, name):
                    names[each.kind, each.number] = name
        return names

    def _path_in(self, component: int, position: int) -> list[str]:
        stay = self._symbols.stay_in(component, position)
        if stay is None or stay.start in self._after_idle_moves:
            return []
        return self._path_of(stay.part)

    def _path_of(self, part: Part) -> list[str]:
        if part not in self._paths:
            self._paths[part] = self._types.path_to(part)
        return self._paths[part]


def _common_name(paths: list[list[str]]) -> str:
    """Of the smallest variable, member or element that holds them all. Empty if none does."""
    shared = paths[0] if paths else []
    for path in paths:
        while path[: len(shared)] != shared:
            shared = shared[:-1]
    return "_".join(shared)[:LONGEST_NAME]


def _before_any_index(path: list[str]) -> list[str]:
    for at, step in enumerate(path):
        if at and step.isdecimal():
            return path[:at]
    return path


def _written(instruction: Instruction) -> list[int]:
    return [
        place_of_component(operand.kind, operand.number, component)
        for operand in instruction.operands[: len(instruction.opcode.destinations)]
        if (operand.kind == dxbc.TEMP or operand.kind == dxbc.OUTPUT) and operand.relative is None
        for component in range(4)
        if operand.mask >> component & 1
    ]


def _copied(move: Instruction) -> list[int]:
    """The component that it reads, for each that it writes."""
    mask, source = move.operands[0].mask, move.operands[1]
    read = [source.swizzle[component] for component in range(4) if mask >> component & 1]
    return [place_of_component(source.kind, source.number, component) for component in read]


def _is_copy(instruction: Instruction) -> bool:
    """Whether it only moves a temp. That makes no value, so its name is for the one it moves."""
    if instruction.opcode.name not in ("mov", "dmov") or instruction.saturates():
        return False
    return instruction.operands[1].kind == dxbc.TEMP and not instruction.operands[1].modifier
