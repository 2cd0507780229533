"""MonoGame's and KNI's effects: techniques and passes, over shaders with no reflection chunk."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import resources
from typing import Any, Final

from construct import ConstructError

from dxbc2wgsl import datatypes
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.engines.monogame import layouts, state_blocks
from dxbc2wgsl.engines.programs import Default, EmbeddedProgram, Entry
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.embedded import EmbeddedShader, Table
from dxbc2wgsl.files.unpacking import Budget
from dxbc2wgsl.options.keys import STAGES

WHAT: Final = "a MonoGame effect"
WHAT_KNI: Final = "a KNI effect"
OLDEST, NEWEST = 4, 11
KNI_VERSIONS: Final = (11, 12)
_DIRECT3D_11: Final = 1
_MATRIX: Final = 2
_SCALARS: Final = {1: "bool", 2: "int", 3: "float"}
# XNA's vertices have POSITION0, and no SV_POSITION0.
_ALIASES: Final = {"SV_POSITION0": "POSITION0"}
SPRITE_DEFAULTS: Final[dict[str, Default]] = {
    "MatrixTransform": tuple(float(at % 5 == 0) for at in range(16))
}
_TRAILER: Final = b"MGFX"  # ends an effect, from version 10
_NO_REGISTER: Final = 255
_READ_ONLY: Final = (0, 2)  # the resource types that bind to a t#, in MonoGame's compute fork


def read(data: bytes, budget: Budget) -> Iterator[Entry]:
    """Reads the MGFX effect at the start of `data`, which other data may follow."""
    with refusals.reading(WHAT):
        version, profile = data[4], data[5]
        if not OLDEST <= version <= NEWEST:
            known = f"versions {OLDEST} to {NEWEST}"
            raise refusals.other_version(f"{WHAT} of MGFX version {version}", known)
        if profile != _DIRECT3D_11:
            raise refusals.other_platform(WHAT)
        yield from _programs(_parse(data, version, budget), 255 if version < 10 else -1, budget)


def _parse(data: bytes, version: int, budget: Budget) -> Any:
    """Parses an effect, preferring the dialect that stops at the trailer or the data's end.

    MonoGame's forks change the layout without changing the version number.
    """
    likely = []
    for dialect in layouts.dialects(version):
        with suppress(ConstructError, ValueError):
            effect = budget.parse(layouts.effect(dialect), data)
            tail = data[effect.end : effect.end + len(_TRAILER)]
            if effect.techniques and tail.rstrip(b"\0") in (b"", _TRAILER):
                return effect
            likely += [effect] if effect.techniques and version < 10 else []
    if likely:
        return likely[0]
    if version >= 10 and data.find(_TRAILER, 1) > 0:
        known = "those of MonoGame itself, of KNI and of the compute fork"
        raise refusals.other_version(f"{WHAT} in a layout of its own, unless it is damaged", known)
    raise ValueError("a record is incomplete or impossible")


def read_kni(data: bytes, budget: Budget) -> Iterator[Entry]:
    with refusals.reading(WHAT_KNI):
        if (version := data[4]) not in KNI_VERSIONS:
            raise refusals.other_version(f"{WHAT_KNI} of version {version}", "versions 11 and 12")
        backends = budget.parse(layouts.KNI_HEADER, data).backends
        offsets = [each.offset for each in backends if each.id == layouts.KNI_DIRECT3D_11]
        if not offsets:
            raise refusals.other_platform(WHAT_KNI)
        effect = budget.parse(layouts.effect(layouts.KNI), data, offsets[0] + 4)
        yield from _programs(effect, -1, budget)


def _programs(effect: Any, no_shader: int, budget: Budget) -> Iterator[Entry]:
    buffers = [_buffer(effect, number, budget) for number in range(len(effect.buffers))]
    shaders = [_shader(effect, each, buffers) for each in effect.shaders]
    defaults: dict[str, Default] = {
        each.name: words for each in effect.parameters if any(words := _default(each))
    }
    for number, technique in enumerate(effect.techniques):
        for place, each in enumerate(technique.passes):
            budget.work(len(technique.name) // limits.NAME_BYTES)
            name = technique.name or f"technique{number}"
            if each.name or len(technique.passes) > 1:
                name += f"/{each.name or place}"
            used = {stage: each.stages.get(stage, no_shader) for stage in STAGES}
            stages = {stage: shaders[at] for stage, at in used.items() if at != no_shader}
            compute = stages.pop("compute", None)
            if is_sprite := stages.keys() == {"pixel"}:
                stages["pixel"] = _shader(effect, effect.shaders[used["pixel"]], buffers, True)
            if stages:
                yield EmbeddedProgram(
                    name=name,
                    stages=stages,
                    implied_vertex=sprite_vertex() if is_sprite else None,
                    defaults=SPRITE_DEFAULTS | defaults if is_sprite else defaults,
                    render_state=state_blocks.render_state(each, is_sprite),
                    attribute_aliases=_ALIASES,
                )
            if compute:  # WebGPU needs a separate pipeline for a compute shader
                name += "/compute" if stages else ""
                yield EmbeddedProgram(name=name, stages={"compute": compute}, defaults=defaults)


@cache
def sprite_vertex() -> EmbeddedShader:
    """Our stand-in for SpriteBatch's vertex shader, compiled from sprite.hlsl in this folder."""
    blob = (resources.files("dxbc2wgsl.engines.monogame") / "sprite.dxbc").read_bytes()
    return EmbeddedShader(blob, "", 0)


def _buffer(effect: Any, number: int, budget: Budget) -> datatypes.Struct:
    buffer = effect.buffers[number]
    members = []
    for each in buffer.members:
        parameter = effect.parameters[each.parameter]
        members.append(datatypes.Member(parameter.name, _type(parameter, budget), each.offset))
    # MonoGame drops a buffer's name, and calls what it holds the effect's parameters.
    name = buffer.name or f"Parameters{number or ''}"
    return datatypes.Struct(name, members, buffer.size)


def _type(parameter: Any, budget: Budget) -> datatypes.DataType:
    budget.work(2)  # many members may refer to one parameter
    if parameter.elements:
        if parameter.elements[0].elements:  # the compiler gives any array one dimension
            raise ValueError("an array holds arrays")
        return datatypes.Array(_type(parameter.elements[0], budget), len(parameter.elements))
    if not parameter.members:
        scalar, is_matrix = _SCALARS[parameter.type], parameter.shape == _MATRIX
        return datatypes.numeric(scalar, parameter.rows, parameter.columns, is_matrix)
    fields = [(each.name, _type(each, budget)) for each in parameter.members]
    return datatypes.packed("struct", fields)


def _default(parameter: Any) -> tuple[float, ...]:
    parts = parameter.elements or parameter.members
    return (*(parameter.default or ()), *(word for part in parts for word in _default(part)))


def _shader(
    effect: Any, shader: Any, buffers: list[datatypes.Struct], is_sprite: bool = False
) -> EmbeddedShader:
    table = Table()
    for register, number in enumerate(shader.buffers):
        table.names[f"b{register}"] = buffers[number].name
        table.buffers[f"b{register}"] = buffers[number]
    for sampler in shader.samplers:
        register = sampler.sampler_register
        if register == _NO_REGISTER:  # KNI's mark for a texture that names no sampler
            register = sampler.texture_register
        if sampler.parameter >= 0:  # in KNI, a texture that only the device sets has no parameter
            texture = effect.parameters[sampler.parameter].name
            table.names[f"t{sampler.texture_register}"] = texture
            table.names.setdefault(f"s{register}", sampler.name or f"{texture}Sampler")
        if sampler.state:
            table.samplers[f"s{register}"] = state_blocks.sampler(sampler.state)
        is_clamped = is_sprite and register == 0  # SpriteBatch sets only the first sampler
        table.default_samplers[f"s{register}"] = (
            state_blocks.LINEAR_CLAMP if is_clamped else state_blocks.LINEAR_WRAP
        )
    for each in shader.resources or ():
        letter = "t" if each.type in _READ_ONLY else "u"
        table.names[f"{letter}{each.register}"] = effect.parameters[each.parameter].name
    symbols = (shader.entry_point,) if shader.entry_point else ()
    return EmbeddedShader(shader.code, "", 0, symbols=symbols, table=table)
