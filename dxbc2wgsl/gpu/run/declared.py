"""Sizes that are needed before a shader can be translated, so that no reflection can give them."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from dxbc2wgsl.dxbc import program as p
from dxbc2wgsl.dxbc.program import MULTISAMPLED_ARRAY
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.gpu.run.resources import Resources, as_mips, own_key
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import is_listed, look_up, resource_keys

_UNBOUNDED: Final = 0xFFFFFFFF
_LETTERS: Final = {p.SAMPLER: "s", p.RESOURCE: "t", p.CONSTANT_BUFFER: "b", p.UAV: "u"}
_DEFINITION_LETTERS: Final = "bttsututuuuu"  # by D3D_SHADER_INPUT_TYPE


@dataclass(frozen=True)
class _Range:
    letter: str
    first: int
    last: int
    space: int
    name: str | None
    is_layered: bool  # a multisampled array


@functools.lru_cache(maxsize=64)
def _ranges(blob: bytes) -> list[_Range]:
    program = read_program(blob)
    names = {
        (_DEFINITION_LETTERS[each.kind : each.kind + 1], each.register, each.space): each.name
        for each in program.resources
    }
    found = []
    for instruction in program.instructions:
        opcode, operands = instruction.opcode.name, instruction.operands
        if not (opcode.startswith("dcl_") and operands and operands[0].kind in _LETTERS):
            continue
        letter, indices = _LETTERS[operands[0].kind], operands[0].indices
        if len(indices) == 3:  # shader model 5.1
            first, last, space = indices[1], indices[2], instruction.words[-1]
        else:
            first, last, space = indices[0], indices[0], 0
        is_typed = opcode == "dcl_resource"
        is_layered = is_typed and instruction.token >> 11 & 31 == MULTISAMPLED_ARRAY
        name = names.get((letter, first, space))
        found.append(_Range(letter, first, last, space, name, is_layered))
    return found


def array_sizes(
    stage: str, blob: bytes, resources: Resources, options: Options
) -> Iterator[tuple[str, int]]:
    """The length of each unbounded range and the layers of each multisampled array."""
    for each in _ranges(blob):
        keys = resource_keys(stage, f"{each.letter}{each.first}", each.space, each.name)
        if look_up(options.array_sizes, keys) is not None:
            continue
        if each.last == _UNBOUNDED:
            size = next(n for n in itertools.count() if not _is_given(stage, each, n, resources))
            yield own_key(keys), size or 1  # with none given, binding the first reports it missing
        elif each.is_layered and (key := next((key for key in keys if key in resources), None)):
            yield own_key(keys), len(as_mips(key, resources[key], "2d-multisampled-array")[0])


def _is_given(stage: str, array: _Range, index: int, resources: Resources) -> bool:
    name = array.name and f"{array.name}[{index}]"
    register = f"{array.letter}{array.first + index}"
    return is_listed(resources, resource_keys(stage, register, array.space, name))
