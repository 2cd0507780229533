"""The records of an fx_2_0 effect. Types, names and values lie in a heap ahead of the rest."""

import struct
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.files.unpacking import Budget

# Assignment.usage
DATA, BY_NAME, BY_INDEX = 0, 1, 2
# Parameter.kind, which is a D3DXPARAMETER_TYPE.
BOOL, INT, FLOAT = 1, 2, 3
SAMPLERS: Final = range(10, 15)
SHADERS: Final = (15, 16)

_OBJECT, _STRUCT = 4, 5  # D3DXPARAMETER_CLASS
_HEAP: Final = 8
_NONE: Final = 0xFFFFFFFF


@dataclass
class Parameter:
    name: str
    kind: int
    is_array: bool
    numbers: list[float] = field(default_factory=list)  # in the order that HLSL lists them
    # A key of Effect.objects for each shader, texture or string.
    objects: list[int] = field(default_factory=list)
    samplers: list[list["Assignment"]] = field(default_factory=list)


@dataclass
class Assignment:
    """Sets a state to `value`, unless `data` holds a shader, an expression or a name."""

    state: int
    index: int
    value: Parameter
    usage: int = DATA
    data: bytes = b""


class Pass(NamedTuple):
    name: str
    assignments: list[Assignment]


class Technique(NamedTuple):
    name: str
    passes: list[Pass]


class _Type(NamedTuple):
    name: str
    kind: int
    shape: int
    elements: int
    numbers: int  # how many numbers one element holds
    members: list["_Type"]


class Effect:
    def __init__(self, data: bytes, budget: Budget) -> None:
        self._data, self._budget = data, budget
        self._at = 4
        self._at = _HEAP + self._word()
        parameters, techniques, _, _ = (self._word() for _ in range(4))
        self.parameters = [self._parameter() for _ in range(parameters)]
        self.techniques = [self._technique() for _ in range(techniques)]
        objects, resources = self._word(), self._word()
        self.objects = {self._word(): self._sized() for _ in range(objects)}
        for _ in range(resources):
            assignment = self._assigned(*(self._word() for _ in range(4)))
            assignment.usage, assignment.data = self._word(), self._sized()

    def _word(self, code: str = "<I") -> int:
        self._budget.work(1)
        self._at += 4
        word: int = struct.unpack_from(code, self._data, self._at - 4)[0]
        return word

    def _sized(self) -> bytes:
        size = self._word()
        start, self._at = self._at, self._at + size + -size % 4
        if start + size > len(self._data):
            raise ValueError("a record runs past its end")
        return self._data[start : start + size]

    def _name(self) -> str:
        at = _HEAP + self._word()
        [size] = struct.unpack_from("<I", self._data, at)
        return text_of(self._data[at + 4 : at + 4 + min(size, limits.NAME_BYTES)])

    def _parameter(self) -> Parameter:
        parameter = self._value(0)
        self._word()  # flags
        self._skip_annotations(self._word())
        return parameter

    def _skip_annotations(self, count: int) -> None:
        self._at += 8 * count

    def _technique(self) -> Technique:
        name, annotations, count = self._name(), self._word(), self._word()
        self._skip_annotations(annotations)
        return Technique(name, [self._pass() for _ in range(count)])

    def _pass(self) -> Pass:
        name, annotations, count = self._name(), self._word(), self._word()
        self._skip_annotations(annotations)
        return Pass(name, self._assignments(count, 0))

    def _assignments(self, count: int, depth: int) -> list[Assignment]:
        return [Assignment(self._word(), self._word(), self._value(depth)) for _ in range(count)]

    def _assigned(self, technique: int, number: int, element: int, state: int) -> Assignment:
        if technique != _NONE:
            return self.techniques[technique].passes[number].assignments[state]
        parameter = self.parameters[number]
        return parameter.samplers[element if parameter.is_array and element != _NONE else 0][state]

    def _value(self, depth: int) -> Parameter:
        """Reads the heap offsets of a type and a value, and returns the parameter stored there."""
        type_at, value_at = self._word(), self._word()
        resume, self._at = self._at, _HEAP + type_at
        type = self._type(depth)
        parameter = Parameter(type.name, type.kind, type.elements > 0)
        self._at = _HEAP + value_at
        self._fill(parameter, type, depth)
        self._at = resume
        return parameter

    def _type(self, depth: int) -> _Type:
        if depth > limits.TYPE_DEPTH:
            raise limits.exceeded("levels of structure", limits.TYPE_DEPTH, None)
        kind, shape, name, _semantic = self._word(), self._word(), self._name(), self._word()
        elements = self._word()
        numbers = self._word() * self._word() if shape < _OBJECT else 0
        members = [self._type(depth + 1) for _ in range(self._word() if shape == _STRUCT else 0)]
        return _Type(name, kind, shape, elements, numbers, members)

    def _fill(self, parameter: Parameter, type: _Type, depth: int) -> None:
        code = "<f" if type.kind == FLOAT else "<i"
        for _ in range(type.elements or 1):
            self._budget.work(1)
            if type.kind in SAMPLERS:
                parameter.samplers.append(self._assignments(self._word(), depth + 1))
            elif type.shape == _OBJECT:
                parameter.objects.append(self._word())
            parameter.numbers += [self._word(code) for _ in range(type.numbers)]
            for member in type.members:
                self._fill(parameter, member, depth)


def text_of(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="replace")
