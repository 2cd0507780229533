"""A Direct3D 9 sampler is a texture too, so each s# becomes the t# and the s# of that number."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from dxbc2wgsl.d3d9 import tokens
from dxbc2wgsl.d3d9.code import ONE, OPCODES, Code, W, X, Y, Z, masked, operand, swizzled
from dxbc2wgsl.d3d9.constant_table import Constant
from dxbc2wgsl.d3d9.tokens import Statement, number_of
from dxbc2wgsl.datatypes import Array
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Operand
from dxbc2wgsl.dxbc.operands import NO_WORDS
from dxbc2wgsl.dxbc.program import ResourceDefinition
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.keys import is_listed, look_up, resource_keys
from dxbc2wgsl.webgpu.formats import find_format

_SAMPLERS: Final = 16
_SHAPES: Final = {2: "2d", 3: "cube", 4: "3d"}  # by D3DSAMPLER_TEXTURE_TYPE
_DIMENSIONS: Final = {"2d": 3, "3d": 5, "cube": 6}  # as DXBC declares them
_FLOATS: Final = 0x5555
_TEXTURE_INPUT: Final = 2  # this and _SAMPLER_INPUT are D3D_SHADER_INPUT_TYPE values
_SAMPLER_INPUT: Final = 3


def sampler_names(constants: list[Constant]) -> dict[int, str]:
    """The name of each sampler register, as an effect's parameters spell it."""
    return {
        number: _name_at(each, number)
        for each in constants
        if each.file == "s"
        for number in range(each.register, each.register + min(each.rows, _SAMPLERS))
    }


def _name_at(constant: Constant, number: int) -> str:
    is_array = isinstance(constant.type, Array)
    return f"{constant.name}[{number - constant.register}]" if is_array else constant.name


def _both_names(name: str, texture: str) -> tuple[str, str]:
    """Distinct names for a texture and its sampler. `texture` is an effect's name for it, or "".

    A name that is missing is made from the other, with a suffix.
    """
    name, plus, own = name.partition("+")  # FXC joins the names of a SamplerState and a Texture2D
    if plus or (texture and name and texture != name):
        return own or texture, name
    stem, bracket, rest = (name or texture).partition("[")
    if stem.endswith(("Sampler", "sampler")):
        short = stem[: -len("sampler")].removesuffix("Texture")
        return f"{short}Texture{bracket}{rest}", stem + bracket + rest
    if stem == "s" or (stem.startswith("s") and stem[1:].isdecimal()):
        return f"{stem}Texture{bracket}{rest}", stem + bracket + rest
    return stem + bracket + rest, f"{stem}Sampler{bracket}{rest}"


def _describes_textures(options: Options) -> bool:
    """Whether `Samplers._apply_options` could change anything. Its keys are slow to make."""
    if options.texture_shapes or options.formats:
        return True
    return bool(options.depth_textures or options.projected_textures)


@mypyc_attr(acyclic=True)
class Unit:
    """What is known of the texture at one sampler."""

    def __init__(self, number: int, shape: str) -> None:
        self.texture = operand(dxbc.RESOURCE, number)
        self.sampler = operand(dxbc.SAMPLER, number)
        self.shape = shape
        self.is_depth = False
        self.missing = 0  # a mask of green and blue, each set if the format lacks it
        self.divisor = 0  # up to ps_1_3, the lane that projects its coordinates, if any


@mypyc_attr(acyclic=True)
class Samplers:
    def __init__(
        self,
        code: Code,
        constants: list[Constant],
        options: Options,
        names: dict[str, str],
        stored: dict[str, Any],
    ) -> None:
        self._code = code
        self._options = options
        self._given_names = names
        self._stored = stored
        self._constants = constants
        self._declared: dict[int, str] = {}
        self._units: dict[int, Unit] = {}

    def declare(self, statement: Statement) -> None:
        self._declared[number_of(statement.destination)] = _SHAPES.get(
            statement.usage >> 27 & 15, "2d"
        )

    def unit(self, parameter: int, usual_shape: str = "2d") -> Unit:
        number = number_of(parameter)
        if number not in self._units:
            if number >= _SAMPLERS:
                raise self._code.malformed("bad-operand", f"there is no sampler {number}")
            self._units[number] = self._new_unit(number, usual_shape)
        return self._units[number]

    def _new_unit(self, number: int, usual_shape: str) -> Unit:
        code = self._code
        name = texture = hint = ""
        for each in self._constants:
            if each.file == "s" and 0 <= number - each.register < each.rows:
                name, hint = _name_at(each, number), each.shape
        if self._given_names:
            name = name or self._given_names.get(f"s{number}", "")
            texture = self._given_names.get(f"t{number}", "")
        if name or texture:
            texture, name = _both_names(name, texture)
            code.program.resources += [
                ResourceDefinition(texture, _TEXTURE_INPUT, number, 1, 0, 4),
                ResourceDefinition(name, _SAMPLER_INPUT, number, 1, 0, 0),
            ]
        unit = Unit(number, self._declared.get(number) or hint or usual_shape)
        if _describes_textures(self._options):
            self._apply_options(unit, number, texture)
        if "projected" in self._stored:
            unit.divisor = dict(self._stored["projected"]).get(number, unit.divisor)
        code.declare(OPCODES["dcl_sampler"], unit.sampler, NO_WORDS, int(unit.is_depth))
        code.declare(OPCODES["dcl_resource"], unit.texture, [_FLOATS], _DIMENSIONS[unit.shape])
        return unit

    def _apply_options(self, unit: Unit, number: int, texture: str) -> None:
        options, stage, label = self._options, self._code.program.stage_name, f"t{number}"
        keys = resource_keys(stage, label, 0, texture)
        if renamed := look_up(options.names, keys):
            keys = resource_keys(stage, label, 0, renamed)
        if number not in self._declared:
            unit.shape = look_up(options.texture_shapes, keys) or unit.shape
        unit.is_depth = unit.shape == "2d" and is_listed(options.depth_textures, keys)
        unit.divisor = 3 if is_listed(options.projected_textures, keys) else 0
        format = find_format(look_up(options.formats, keys) or "")
        if format and not format.swizzle:
            unit.missing = 6 & -1 << format.channels

    def project(self, unit: Unit, coordinates: Operand, lane: int) -> Operand:
        if unit.shape == "cube":  # dividing a direction does not change it
            return coordinates
        mask = 7 if unit.is_depth or unit.shape == "3d" else 3
        return self._code.value("div", mask, coordinates, swizzled(coordinates, lane * Y))

    def sample(self, unit: Unit, name: str, coordinates: Operand, more: list[Operand]) -> Operand:
        """Emits a sample. `more` has the bias, the level or the gradients that it takes."""
        code, result = self._code, self._code.scratch()
        if unit.is_depth:
            name = "sample_c" if name in ("sample", "sample_b") else "sample_c_lz"
            more = [swizzled(coordinates, Z)]
        lookup = code.emit(name, masked(result, 15), coordinates, unit.texture, unit.sampler)
        for each in more:
            lookup.add(each)
        if unit.is_depth:
            return swizzled(result, X)
        if unit.missing:
            code.emit("mov", masked(result, unit.missing), ONE)
        return result

    def load(self, statement: Statement, sources: list[Operand]) -> Operand:
        """texld, texldl and texldd of models 2 and 3. `sources` leave out the sampler."""
        sampler, coordinates = statement.second, sources[0]
        if tokens.file_of(sampler) != tokens.SAMPLER:
            raise self._code.malformed("bad-operand", "its second source must be a sampler")
        unit, name, more = self.unit(sampler), "sample", sources[1:]
        if statement.name == "texldd":
            name = "sample_d"
        elif statement.name == "texldl":
            name, more = "sample_l", [swizzled(coordinates, W)]
        elif statement.controls & 2:
            name, more = "sample_b", [swizzled(coordinates, W)]
        elif statement.controls & 1:
            coordinates = self.project(unit, coordinates, 3)
        return swizzled(self.sample(unit, name, coordinates, more), tokens.swizzle_of(sampler))
