"""A shader's inputs and outputs, which Direct3D 9 knows by their usage and not by a register.

Each varying gets a DXBC register of its own, chosen by its semantic, so that two stages which are
translated apart still meet. It keeps the lanes that it had.
"""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.d3d9 import tokens
from dxbc2wgsl.d3d9.code import DEPTH_OUTPUT, ONE, Code, X, masked, negated, operand, swizzled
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

Semantic = tuple[str, int]

POSITION: Final = ("POSITION", 0)
FOG: Final = ("FOG", 0)
_POINT_SIZE: Final = ("PSIZE", 0)
_USUAL: Final = [
    *[("TEXCOORD", index) for index in range(8)],
    *[("COLOR", 0), ("COLOR", 1), FOG, ("NORMAL", 0), ("TANGENT", 0), ("BINORMAL", 0)],
    *[("TEXCOORD", 8), ("TEXCOORD", 9)],
]
_LOCATIONS: Final = {semantic: location for location, semantic in enumerate(_USUAL)}
_FACE_REGISTER: Final = 30
_POSITION_REGISTER: Final = 31
# Direct3D 8's vertex shaders declare nothing, and by custom have these in v0 to v15.
_CUSTOMARY: Final = [
    *[POSITION, ("BLENDWEIGHT", 0), ("BLENDINDICES", 0), ("NORMAL", 0), _POINT_SIZE],
    *[("COLOR", 0), ("COLOR", 1), *_USUAL[:8], ("POSITION", 1)],
]
_INTEGERS: Final = {"u32": U32, "uint": U32, "i32": I32, "sint": I32}
_TARGETS: Final = 4


@mypyc_attr(acyclic=True)
class Port:
    """The lanes of a Direct3D 9 register that hold one semantic."""

    def __init__(self, semantic: Semantic, mask: int, is_centroid: bool = False) -> None:
        self.semantic = semantic
        self.mask = mask
        self.is_centroid = is_centroid


@mypyc_attr(acyclic=True)
class Interface:
    def __init__(self, shader: Tokens, code: Code, options: Options) -> None:
        self._shader = shader
        self._code = code
        self._options = options
        self.ports: dict[int, list[Port]] = {}  # those that are declared, by their register
        self.written: dict[int, Operand] = {}  # the temp that stands for each output register
        self._locations: dict[Semantic, int] = {}
        self._varyings: dict[Semantic, Operand] = {}
        self._position: Operand | None = None

    def declare(self, statement: Statement) -> None:
        destination, usage = statement.destination, statement.words[0]
        if self._shader.is_pixel and self._shader.major < 3:
            semantic = self._implied(destination)
        elif usage & 31 < len(tokens.USAGES):
            semantic = tokens.USAGES[usage & 31], usage >> 16 & 15
        else:
            raise self._code.malformed("bad-declaration", f"there is no usage {usage & 31}")
        port = Port(semantic, mask_of(destination) or 15, destination & tokens.CENTROID != 0)
        ports = self.ports.setdefault(destination & tokens.REGISTER_BITS, [])
        if len(ports) == 4 or number_of(destination) >= len(_CUSTOMARY):
            raise self._code.malformed("bad-declaration", "it declares more than a shader can have")
        ports.append(port)

    def declared(self, file: i64) -> list[int]:
        return [key for key in self.ports if file_of(key) == file]

    def _implied(self, key: i64) -> Semantic:
        """The semantic of a register that has no declared usage."""
        file, number = file_of(key), number_of(key)
        if file == tokens.RASTERIZER and number < 3:
            return [POSITION, FOG, _POINT_SIZE][number]
        if file == tokens.INPUT and not self._shader.is_pixel and number < len(_CUSTOMARY):
            return _CUSTOMARY[number]
        if file in (tokens.INPUT, tokens.COLOR) and number < 2:
            return "COLOR", number
        if file in (tokens.TEXTURE, tokens.OUTPUT) and number < 8:
            return "TEXCOORD", number
        raise self._code.malformed("bad-operand", "it names a register that no shader has")

    def _ports(self, key: i64) -> list[Port]:
        if key in self.ports:
            return self.ports[key]
        if self._shader.major == 3:
            raise self._code.malformed("undeclared-register", "it names an undeclared register")
        return [Port(self._implied(key), 15)]

    def _location(self, semantic: Semantic) -> i64:
        if semantic in _LOCATIONS:
            return _LOCATIONS[semantic]
        if semantic not in self._locations:
            file = tokens.INPUT if self._shader.is_pixel else tokens.OUTPUT
            own = [port.semantic for key in self.declared(file) for port in self.ports[key]]
            taken = [*[_LOCATIONS.get(each) for each in own], *self._locations.values()]
            first = 3 * tokens.USAGES.index(semantic[0]) + semantic[1]
            order = [*[(first + at) % 16 for at in range(16)], *range(16, _FACE_REGISTER)]
            free = [each for each in order if each not in taken]
            if not free:
                raise self._code.malformed("bad-declaration", "it has too many varyings")
            self._locations[semantic] = free[0]
        return self._locations[semantic]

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

    def _attribute(self, semantic: Semantic, number: i64) -> Operand:
        """Declares a vertex attribute. An integer one is converted to floats, as Direct3D 9 did."""
        code, type = self._code, F32
        types = self._options.attribute_types
        for key, name in types.items() if types else ():
            if key.upper() in semantic_keys(semantic[0], semantic[1]):
                format = find_format(name)
                type = _INTEGERS.get(format.reading if format else name, F32)
        _insert(
            code.program.inputs, SignatureElement(semantic[0], semantic[1], 0, type, number, 15)
        )
        source = operand(dxbc.INPUT, number)
        code.declare("dcl_input", masked(source, 15), NO_WORDS)
        if type == F32:
            return source
        converted = code.temp()
        code.emit("utof" if type == U32 else "itof", masked(converted, 15), source)
        return converted

    def varying(self, port: Port) -> Operand:
        if port.semantic not in self._varyings:
            name, index = port.semantic
            number, mask = self._location(port.semantic), (1 << port.mask.bit_length()) - 1
            _insert(self._code.program.inputs, SignatureElement(name, index, 0, F32, number, mask))
            source = self._varyings[port.semantic] = operand(dxbc.INPUT, number)
            mode = io.PERSPECTIVE_CENTROID if port.is_centroid else io.PERSPECTIVE
            self._code.declare("dcl_input_ps", masked(source, mask), NO_WORDS, mode)
        return self._varyings[port.semantic]

    def position(self) -> Operand:
        """A pixel's SV_Position."""
        if self._position is None:
            number, value = _POSITION_REGISTER, system_values.POSITION
            self._position = operand(dxbc.INPUT, number)
            element = SignatureElement("SV_Position", 0, value, F32, number, 15)
            _insert(self._code.program.inputs, element)
            self._code.declare("dcl_input_ps_siv", masked(self._position, 15), [value], io.LINEAR)
        return self._position

    def _pixel(self) -> Operand:
        whole = self._code.temp()
        self._code.emit("round_ni", masked(whole, 3), self.position())
        return whole

    def _face(self) -> Operand:
        code, value = self._code, system_values.IS_FRONT_FACE
        source, sign = operand(dxbc.INPUT, _FACE_REGISTER), code.temp()
        element = SignatureElement("SV_IsFrontFace", 0, value, U32, _FACE_REGISTER, 1)
        _insert(code.program.inputs, element)
        code.declare("dcl_input_ps_sgv", masked(source, 1), [value], io.FLAT)
        code.emit("movc", masked(sign, 15), swizzled(source, X), ONE, negated(ONE))
        return sign

    def output(self, key: i64) -> Operand:
        """The temp that holds an output until the shader ends."""
        if key not in self.written:
            file, number = file_of(key), number_of(key)
            if not self._shader.is_pixel:
                self._ports(key)
            elif (file != tokens.TARGET or number >= _TARGETS) and key != register(tokens.DEPTH, 0):
                raise self._code.malformed("bad-operand", "a pixel shader has no such output")
            self.written[key] = self._code.temp()
        return self.written[key]

    def vertex_position(self) -> Operand | None:
        for key, temp in self.written.items():
            if any(port.semantic == POSITION for port in self._ports(key)):
                return temp
        return None

    def store_outputs(self) -> None:
        for key in sorted(self.written):
            if self._shader.is_pixel:
                self._store_result(key)
            else:
                for port in self._ports(key):
                    self._store_varying(port, self.written[key])

    def _store_result(self, key: i64) -> None:
        code, number = self._code, number_of(key)
        if file_of(key) == tokens.DEPTH:
            result = DEPTH_OUTPUT
            _insert(code.program.outputs, SignatureElement("SV_Depth", 0, 0, F32, NO_REGISTER, 1))
        else:
            result = masked(operand(dxbc.OUTPUT, number), 15)
            _insert(code.program.outputs, SignatureElement("SV_Target", number, 0, F32, number, 15))
        code.declare("dcl_output", result, NO_WORDS)
        code.emit("mov", result, self.written[key])

    def _store_varying(self, port: Port, temp: Operand) -> None:
        code, (name, index) = self._code, port.semantic
        if port.semantic == _POINT_SIZE:
            message = "WebGPU's points are one pixel wide, so the point size is dropped"
            warning = ShaderWarning("point-size-dropped", f"{message}: draw each point as a quad")
            code.program.warnings.append(warning)
            return
        is_position = port.semantic == POSITION
        number = _POSITION_REGISTER if is_position else self._location(port.semantic)
        if any(each.register == number for each in code.program.outputs):
            raise code.malformed("bad-declaration", f"{name}{index} is declared twice")
        whole = masked(operand(dxbc.OUTPUT, number), 15)
        if is_position:
            name, value = "SV_Position", system_values.POSITION
            code.declare("dcl_output_siv", whole, [value])
        else:
            value = system_values.NONE
            code.declare("dcl_output", whole, NO_WORDS)
        _insert(code.program.outputs, SignatureElement(name, index, value, F32, number, 15))
        store = code.emit("mov", masked(whole, port.mask), temp)
        if self._shader.major < 3 and name in ("COLOR", "FOG"):
            store.saturate()


def _insert(signature: list[SignatureElement], element: SignatureElement) -> None:
    """Keeps the signature in the order of its registers."""
    at = len(signature)
    while at and signature[at - 1].register > element.register:
        at -= 1
    signature.insert(at, element)
