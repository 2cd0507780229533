"""Finds the keys of the options that name nothing in any shader of a run.

One set of options serves many shaders, so a key that one of them lacks is no fault. Keys are held
against declarations, so that a shader counts even if it is refused or never reads the resource.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final

from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.files.embedded import Blob
from dxbc2wgsl.ir.description import Declared, Description
from dxbc2wgsl.ir.resources import DEPTH_BUFFER, GROUPSHARED, SHARED_BUFFER, TABLE
from dxbc2wgsl.layout.bindings import HOST_VALUES_KEY
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.checks import nearest
from dxbc2wgsl.options.keys import resource_keys, semantic_keys

Key = tuple[str, str]  # an option, and a key of it

# The options that take keys, and the classes of register that each can name.
_LETTERS: Final = {
    "bindings": "btsu",
    "names": "btsu",
    "constant_layouts": "b",
    "formats": "tu",
    "depth_textures": "t",
    "unfilterable_textures": "t",
    "projected_textures": "t",
    "texture_shapes": "t",
    "constant_buffer_sizes": "b",
    "array_sizes": "btsu",
    "samplers": "s",
    "class_instances": "",
    "attribute_types": "",
    "target_types": "",
}
_NAMING: Final = ("names", "constant_layouts")
_FURTHER_BINDINGS: Final = {"t": [".depth"], "s": [".comparison", ".nearest"], "u": [".counter"]}


def unmatched_keys(
    blobs: Iterable[Blob | tuple[Blob, Options]], options: Options | None = None
) -> list[ShaderWarning]:
    """A warning for each key that names nothing in any blob that it applies to.

    A blob paired with options uses those instead of `options`.
    """
    tracker = KeyTracker()
    for item in blobs:
        tracker.add(*(item if isinstance(item, tuple) else (item, options)))
    return tracker.warnings()


class KeyTracker:
    """Decodes a blob only while some key of its options is still unmatched."""

    def __init__(self) -> None:
        self._matched: set[Key] = set()
        self._tried: set[Key] = set()
        # By option: what a key may have been meant as, and the key to suggest for that.
        self._hints: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def add(self, blob: Blob, options: Options | None) -> None:
        given = {(name, key) for name in _LETTERS for key in getattr(options, name, ())}
        wanted = given - self._matched
        if not wanted:
            return
        try:
            shader = describe(blob, options)
            # These options replace names, and may be keyed by the old ones.
            is_renaming = any(option in _NAMING for option, _ in wanted)
            unchanged = describe(blob) if is_renaming else shader
        except Error:  # translating it gives the error
            return
        self._tried |= wanted
        # An array may have no end, so only the elements that some key could mean are spelled out.
        numbers = {int(digits) for _, key in wanted for digits in re.findall("[0-9]{1,10}", key)}
        for option in {option for option, _ in wanted}:
            keys = set(_keys(shader, option, numbers))
            if option in _NAMING:
                keys.update(_keys(unchanged, option, numbers))
            fold = str.upper if option == "attribute_types" else str
            self._matched |= {key for key in wanted if key[0] == option and fold(key[1]) in keys}
            hints = {key: key for key in keys if not re.match(".s:[^:]", key)}  # for any stage
            self._hints[option] |= _buffers_by_variable(shader, keys) | hints

    def warnings(self) -> list[ShaderWarning]:
        return [self._warning(*key) for key in sorted(self._tried - self._matched)]

    def _warning(self, option: str, key: str) -> ShaderWarning:
        hints = self._hints[option]
        near = nearest(key, sorted(hints), 0)
        advice = f"The nearest is {hints[near]!r}" if near else "None has what this option is for"
        message = f"{option}: {key!r} matches nothing in any shader, so it is ignored. {advice}."
        return ShaderWarning("unmatched-key", message)


def _buffers_by_variable(shader: Description, keys: set[str]) -> dict[str, str]:
    buffers = {each.name: each.variables for each in shader.resources() if each.name in keys}
    return {variable: name for name, variables in buffers.items() if name for variable in variables}


def _keys(shader: Description, option: str, numbers: set[int]) -> Iterator[str]:
    stage = shader.stage
    for declaration in shader.resources():
        if declaration.address_space.prefix in _LETTERS[option]:
            yield from _resource_keys(stage, declaration, option, numbers)
    if option == "bindings":
        for label in (HOST_VALUES_KEY, SHARED_BUFFER, GROUPSHARED, TABLE):
            yield from resource_keys(stage, label, 0, None)[1::2]
    if option in ("bindings", "formats") and shader.tests_depth_early():
        yield from resource_keys(stage, DEPTH_BUFFER, 0, None)
    if option == "attribute_types" and stage == "vertex":
        yield from (key for each in shader.inputs() for key in semantic_keys(each.name, each.index))
    if option == "target_types" and stage == "pixel":
        yield from (f"o{each.register}" for each in shader.outputs())
    if option == "class_instances":
        yield from _interface_keys(shader, numbers)
    if shader.interfaces():  # class instances may use registers that the shader does not declare
        for letter in _LETTERS[option].removesuffix("u"):
            for register in [""] if option == "array_sizes" else numbers:
                yield from resource_keys(stage, f"{letter}{register}", 0, None)


def _resource_keys(
    stage: str, declaration: Declared, option: str, numbers: set[int]
) -> Iterator[str]:
    first, space = declaration.first, declaration.space
    whole = resource_keys(stage, declaration.label(first), space, declaration.name)
    has_layers = declaration.dimension == "2d-multisampled-array"
    if option == "array_sizes" and not has_layers:
        yield from whole if declaration.last > first else ()
        return
    if _LETTERS[option] in ("t", "tu") and not declaration.dimension:
        return  # a raw or structured buffer has no format
    suffixes = [""]
    if option == "bindings":
        suffixes += _FURTHER_BINDINGS.get(declaration.address_space.prefix, [])
        suffixes += [f".layer{number}" for number in numbers if number and has_layers]
    else:
        yield from whole  # an array's name stands for each element, but no two share a binding
    start = first if declaration.array_start is None else declaration.array_start
    for register in {first, *numbers, *(start + number for number in numbers)}:
        if first <= register <= declaration.last:
            name = declaration.name_at(register)
            keys = resource_keys(stage, declaration.label(register), space, name)
            yield from (key + suffix for key in keys for suffix in suffixes)


def _interface_keys(shader: Description, numbers: set[int]) -> Iterator[str]:
    for label, name, length in shader.interfaces():
        for suffix in ["", *(f"[{number}]" for number in numbers if number < length)]:
            yield from resource_keys(shader.stage, label + suffix, 0, name and name + suffix)
