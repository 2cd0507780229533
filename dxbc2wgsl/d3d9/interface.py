"""A shader's inputs and outputs, which Direct3D 9 knows by their usage and not by a register.

Each varying gets a DXBC register of its own, chosen by its semantic, so that two stages which are
translated apart still meet. It keeps the lanes that it had.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.d3d9 import tokens
from dxbc2wgsl.d3d9.code import (
    DEPTH_OUTPUT,
    MOVE,
    ONE,
    OPCODES,
    Code,
    X,
    masked,
    negated,
    operand,
    swizzled,
)
from dxbc2wgsl.d3d9.tokens import Statement, Tokens, file_of, mask_of, number_of, register
from dxbc2wgsl.datatypes import F32, I32, U32, SignatureElement
from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Operand
from dxbc2wgsl.dxbc.operands import NO_WORDS
from dxbc2wgsl.dxbc.signatures import NO_REGISTER
from dxbc2wgsl.ir import interface as io
from dxbc2wgsl.ir import system_values
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import semantic_keys
from dxbc2wgsl.webgpu.formats import find_format

_INDICES: Final = 16  # a semantic is a number: its usage times this, plus its index


def _semantic(usage: str) -> i64:
    return _INDICES * tokens.USAGES.index(usage)


POSITION: Final = _semantic("POSITION")
FOG: Final = _semantic("FOG")
_POINT_SIZE: Final = _semantic("PSIZE")
_COLOR: Final = _semantic("COLOR")
_TEXCOORD: Final = _semantic("TEXCOORD")
_USUAL: Final[list[int]] = [
    *range(_TEXCOORD, _TEXCOORD + 8),
    *[_COLOR, _COLOR + 1, FOG, *map(_semantic, ["NORMAL", "TANGENT", "BINORMAL"])],
    *[_TEXCOORD + 8, _TEXCOORD + 9],
]
_LOCATIONS: Final = vec[i64]([-1] * (_INDICES * len(tokens.USAGES)))  # by semantic
for _location, _each in enumerate(_USUAL):
    _LOCATIONS[_each] = _location
_FACE_REGISTER: Final = 30
_POSITION_REGISTER: Final = 31
# Direct3D 8's vertex shaders declare nothing, and by custom have these in v0 to v15.
_CUSTOMARY: Final[list[int]] = [
    *[POSITION, *map(_semantic, ["BLENDWEIGHT", "BLENDINDICES", "NORMAL"]), _POINT_SIZE],
    *[_COLOR, _COLOR + 1, *_USUAL[:8], POSITION + 1],
]
_INTEGERS: Final = {"u32": U32, "uint": U32, "i32": I32, "sint": I32}
_TARGETS: Final = 4
_INPUT: Final = OPCODES["dcl_input"]
_PIXEL_INPUT: Final = OPCODES["dcl_input_ps"]
_OUTPUT: Final = OPCODES["dcl_output"]


@mypyc_attr(acyclic=True)
class Port:
    """The lanes of a Direct3D 9 register that hold one semantic."""

    def __init__(self, key: i64, semantic: i64, mask: i64, is_centroid: bool = False) -> None:
        self.key = key  # the register
        self.semantic = semantic
        self.mask = mask
        self.is_centroid = is_centroid


@mypyc_attr(acyclic=True)
class _Output:
    """An output register, and the temp that holds it until the shader ends."""

    def __init__(self, key: i64, temp: Operand, ports: list[Port]) -> None:
        self.key = key
        self.temp = temp
        self.ports = ports


@mypyc_attr(acyclic=True)
class Interface:
    def __init__(self, shader: Tokens, code: Code, options: Options) -> None:
        self._shader = shader
        self._code = code
        self._options = options
        self._declared: list[Port] = []
        self._outputs: list[_Output] = []  # in the order of their registers
        self._locations: dict[int, int] = {}  # of the semantics that are not usual
        self._read: i64 = 0  # a bit for each of DXBC's inputs that a pixel shader has declared

    def declare(self, statement: Statement) -> None:
        destination = statement.destination
        key, word = destination & tokens.REGISTER_BITS, statement.usage
        if self._shader.is_pixel and self._shader.major < 3:
            semantic = self._implied(key)
        elif word & 31 < len(tokens.USAGES):
            semantic = _INDICES * (word & 31) + (word >> 16 & 15)
        else:
            raise self._code.malformed("bad-declaration", f"there is no usage {word & 31}")
        is_full = sum(each.key == key for each in self._declared) == 4
        if is_full or number_of(key) >= len(_CUSTOMARY):
            raise self._code.malformed("bad-declaration", "it declares more than a shader can have")
        is_centroid = destination & tokens.CENTROID != 0
        self._declared.append(Port(key, semantic, mask_of(destination) or 15, is_centroid))

    def declared(self, file: i64) -> list[int]:
        return list({int(each.key): None for each in self._declared if file_of(each.key) == file})

    def _implied(self, key: i64) -> i64:
        """The semantic of a register that has no declared usage."""
        file, number = file_of(key), number_of(key)
        if file == tokens.RASTERIZER and number < 3:
            return POSITION if number == 0 else FOG if number == 1 else _POINT_SIZE
        if file == tokens.INPUT and not self._shader.is_pixel and number < len(_CUSTOMARY):
            return _CUSTOMARY[number]
        if file in (tokens.INPUT, tokens.COLOR) and number < 2:
            return _COLOR + number
        if file in (tokens.TEXTURE, tokens.OUTPUT) and number < 8:
            return _TEXCOORD + number
        raise self._code.malformed("bad-operand", "it names a register that no shader has")

    def _ports(self, key: i64) -> list[Port]:
        ports = [each for each in self._declared if each.key == key]
        if not ports and self._shader.major == 3:
            raise self._code.malformed("undeclared-register", "it names an undeclared register")
        return ports or [Port(key, self._implied(key), 15)]

    def _location(self, semantic: i64) -> i64:
        if _LOCATIONS[semantic] >= 0:
            return _LOCATIONS[semantic]
        if semantic not in self._locations:
            file = tokens.INPUT if self._shader.is_pixel else tokens.OUTPUT
            own = [each.semantic for each in self._declared if file_of(each.key) == file]
            taken = [*[_LOCATIONS[each] for each in own], *self._locations.values()]
            first = 3 * (semantic // _INDICES) + semantic % _INDICES
            order = [*[(first + at) % 16 for at in range(16)], *range(16, _FACE_REGISTER)]
            free = [each for each in order if each not in taken]
            if not free:
                raise self._code.malformed("bad-declaration", "it has too many varyings")
            self._locations[semantic] = free[0]
        return self._locations[semantic]

    def _is_first_read(self, number: i64) -> bool:
        before = self._read
        self._read |= 1 << number
        return self._read != before

    def read(self, key: i64) -> Operand:
        """Declares an input on its first use. The code it emits must run ahead of the body."""
        code = self._code
        if file_of(key) == tokens.MISCELLANEOUS:
            return self._face() if number_of(key) else self._pixel()
        ports = self._ports(key)
        if not self._shader.is_pixel:
            return self._attribute(ports[0].semantic, number_of(key))
        if len(ports) == 1:
            return self.varying(ports[0])
        whole = code.temp()
        for port in ports:
            code.emit("mov", masked(whole, port.mask), self.varying(port))
        return whole

    def _attribute(self, semantic: i64, number: i64) -> Operand:
        """Declares a vertex attribute. An integer one is converted to floats, as Direct3D 9 did."""
        code, element = self._code, _element(semantic, number, 15)
        if self._options.attribute_types:
            for key, name in self._options.attribute_types.items():
                if key.upper() in semantic_keys(element.name, element.index):
                    format = find_format(name)
                    element.type = _INTEGERS.get(format.reading if format else name, F32)
        _insert(code.program.inputs, element)
        source = operand(dxbc.INPUT, number)
        code.declare(_INPUT, masked(source, 15), NO_WORDS)
        if element.type == F32:
            return source
        converted = code.temp()
        code.emit("utof" if element.type == U32 else "itof", masked(converted, 15), source)
        return converted

    def varying(self, port: Port) -> Operand:
        number = self._location(port.semantic)
        source = operand(dxbc.INPUT, number)
        if self._is_first_read(number):
            mask = port.mask | port.mask >> 1 | port.mask >> 2 | port.mask >> 3  # it starts at x
            _insert(self._code.program.inputs, _element(port.semantic, number, mask))
            mode = io.PERSPECTIVE_CENTROID if port.is_centroid else io.PERSPECTIVE
            self._code.declare(_PIXEL_INPUT, masked(source, mask), NO_WORDS, mode)
        return source

    def position(self) -> Operand:
        """A pixel's SV_Position."""
        number, value = _POSITION_REGISTER, system_values.POSITION
        source = operand(dxbc.INPUT, number)
        if self._is_first_read(number):
            element = SignatureElement("SV_Position", 0, value, F32, number, 15)
            _insert(self._code.program.inputs, element)
            self._code.declare(OPCODES["dcl_input_ps_siv"], masked(source, 15), [value], io.LINEAR)
        return source

    def _pixel(self) -> Operand:
        whole = self._code.temp()
        self._code.emit("round_ni", masked(whole, 3), self.position())
        return whole

    def _face(self) -> Operand:
        code, value = self._code, system_values.IS_FRONT_FACE
        source, sign = operand(dxbc.INPUT, _FACE_REGISTER), code.temp()
        element = SignatureElement("SV_IsFrontFace", 0, value, U32, _FACE_REGISTER, 1)
        _insert(code.program.inputs, element)
        code.declare(OPCODES["dcl_input_ps_sgv"], masked(source, 1), [value], io.FLAT)
        code.emit("movc", masked(sign, 15), swizzled(source, X), ONE, negated(ONE))
        return sign

    def output(self, key: i64) -> Operand:
        """The temp that holds an output until the shader ends."""
        at = 0
        for each in self._outputs:
            if each.key == key:
                return each.temp
            at += each.key < key
        is_target = file_of(key) == tokens.TARGET and number_of(key) < _TARGETS
        if self._shader.is_pixel and not is_target and key != register(tokens.DEPTH, 0):
            raise self._code.malformed("bad-operand", "a pixel shader has no such output")
        ports = [] if self._shader.is_pixel else self._ports(key)
        self._outputs.insert(at, _Output(key, self._code.temp(), ports))
        return self._outputs[at].temp

    def vertex_position(self) -> Operand | None:
        for output in self._outputs:
            if any(port.semantic == POSITION for port in output.ports):
                return output.temp
        return None

    def store_outputs(self) -> None:
        for output in self._outputs:
            if self._shader.is_pixel:
                self._store_result(output.key, output.temp)
            for port in output.ports:
                self._store_varying(port, output.temp)

    def _store_result(self, key: i64, temp: Operand) -> None:
        code, number = self._code, number_of(key)
        if file_of(key) == tokens.DEPTH:
            result = DEPTH_OUTPUT
            _insert(code.program.outputs, SignatureElement("SV_Depth", 0, 0, F32, NO_REGISTER, 1))
        else:
            result = masked(operand(dxbc.OUTPUT, number), 15)
            _insert(code.program.outputs, SignatureElement("SV_Target", number, 0, F32, number, 15))
        code.declare(_OUTPUT, result, NO_WORDS)
        code.add(MOVE, result, temp)

    def _store_varying(self, port: Port, temp: Operand) -> None:
        code = self._code
        if port.semantic == _POINT_SIZE:
            message = "WebGPU's points are one pixel wide, so the point size is dropped"
            warning = ShaderWarning("point-size-dropped", f"{message}: draw each point as a quad")
            code.program.warnings.append(warning)
            return
        is_position = port.semantic == POSITION
        number = _POSITION_REGISTER if is_position else self._location(port.semantic)
        element = _element(port.semantic, number, 15)
        if any(each.register == number for each in code.program.outputs):
            message = f"{element.name}{element.index} is declared twice"
            raise code.malformed("bad-declaration", message)
        whole = masked(operand(dxbc.OUTPUT, number), 15)
        if is_position:
            element.name, element.system_value = "SV_Position", system_values.POSITION
            code.declare(OPCODES["dcl_output_siv"], whole, [element.system_value])
        else:
            code.declare(_OUTPUT, whole, NO_WORDS)
        _insert(code.program.outputs, element)
        store = code.add(MOVE, masked(whole, port.mask), temp)
        if self._shader.major < 3 and port.semantic - element.index in (_COLOR, FOG):
            store.saturate()


def _element(semantic: i64, register: i64, mask: i64) -> SignatureElement:
    name = tokens.USAGES[semantic // _INDICES]
    return SignatureElement(name, semantic % _INDICES, 0, F32, register, mask)


def _insert(signature: list[SignatureElement], element: SignatureElement) -> None:
    """Keeps the signature in the order of its registers."""
    at = len(signature)
    while at and signature[at - 1].register > element.register:
        at -= 1
    signature.insert(at, element)
