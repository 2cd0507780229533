"""Makes programs of shaders whose files do not say what goes with what."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Final

from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.driver.units import Unit
from dxbc2wgsl.dxbc.container.chunks import read_chunks
from dxbc2wgsl.dxbc.container.identification import is_old_shader
from dxbc2wgsl.dxbc.signatures import read_signature
from dxbc2wgsl.engines.programs import EmbeddedProgram
from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.options.keys import MIDDLE_STAGES, STAGES

Signature = frozenset[tuple[str, int, int, int]]  # semantic, index, register, first component

_WORDS: Final = {
    "vertex": "vertex vert vsh vso vs",
    "hull": "hull hs",
    "domain": "domain ds",
    "geometry": "geometry geom gs",
    "pixel": "fragment pixel frag fsh psh pso fs ps",
}
# A pixel shader gets these from the rasterizer, whatever the stage before it writes.
_GENERATED: Final = re.compile(
    "sv_(position|isfrontface|primitiveid|sampleindex|coverage|(rendertarget|viewport)arrayindex)"
)
_GUESSED: Final = ShaderWarning(
    "guessed-pair",
    "their names differ, so these were paired only because each fits the other and nothing else: "
    "confirm it under [programs] in the config",
)
_UNPAIRED: Final = ShaderWarning(
    "unpaired-shader",
    "no partner was found by name and signature, so this is a program of one stage: name its "
    "partner under [programs] in the config",
)


def _marker(words: str) -> re.Pattern[str]:
    """Matches one of the words where it stands alone, as in `sky_vs`, `VSMain` or `BlurVS`."""
    each = words.split()
    within = "|".join(word.capitalize() + f"|{word.upper()}" * (len(word) == 2) for word in each)
    return re.compile(f"(?:(?<![A-Za-z])(?i:{'|'.join(each)})|{within})(?![a-z])")


_MARKERS: Final = {stage: _marker(words) for stage, words in _WORDS.items()}
_ANY_MARKER: Final = _marker(" ".join(_WORDS.values()))


class _Candidate:
    """A single shader of a graphics stage, with all that pairing goes by."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        [(self.stage, self.shader)] = unit.shaders.items()
        self.is_paired = False
        self.without_own_stage = self._without(_MARKERS[self.stage])
        self.without_any_stage = self._without(_ANY_MARKER)
        # Its file, if that holds several shaders, and else its folder. Or its shader map there.
        origin = unit.origins[self.stage]
        path = "/".join(origin.file.mirrored)
        shader_map = "".join(re.findall("^[0-9a-f]{16}/", origin.name))
        self.neighbourhood = (path, shader_map) if origin.name else ("", posixpath.dirname(path))
        self.inputs: Signature = frozenset()
        self.outputs: Signature = frozenset()
        with suppress(Error):  # translating reports it
            if is_old_shader(self.shader.blob):
                self.inputs, self.outputs = _by_semantic(describe(self.shader))
                return
            for chunk in read_chunks(self.shader.blob):
                if chunk.tag in ("ISGN", "ISG1", "OSGN", "OSG1", "OSG5"):
                    signature = frozenset(
                        (each.name.lower(), each.index, each.register, each.mask & -each.mask)
                        for each in read_signature(chunk)
                    )
                    if chunk.tag.startswith("O"):
                        self.outputs = signature
                    else:
                        self.inputs = frozenset(e for e in signature if not _GENERATED.match(e[0]))

    def _without(self, marker: re.Pattern[str]) -> str:
        return re.sub(r"[\W_]+", "", marker.sub("", self.unit.title)).casefold()


def _by_semantic(shader: Description) -> list[Signature]:
    """Direct3D 9 links without registers, but model 3 only with its own kind."""
    kind = int(shader.model >= "3")
    return [
        frozenset((each.name, each.index, -1, kind) for each in elements if not each.system_value)
        for elements in (shader.inputs(), shader.outputs())
    ]


def pair(units: list[Unit], warns_of_lone: bool) -> Iterator[Unit]:
    """Each of these lone shaders is in at least one of the results."""
    shaders = [_Candidate(each) for each in units]
    # A name such as `vs_pixel_art` holds another stage's word too, so both ways are tried.
    # Listings are kept apart at first, as `fxc /Fc` writes one beside each blob.
    blobs = [each for each in shaders if not each.shader.lines]
    for some in [shaders] if len(blobs) == len(shaders) else [blobs, shaders]:
        for key in ("without_own_stage", "without_any_stage"):
            for group in _groups(some, attrgetter(key)):
                yield from _by_name(group) if len(group) > 1 else ()
        for group in _groups(some, attrgetter("neighbourhood")):
            yield from _by_signature(group)
    for each in shaders:
        if not each.is_paired:
            program = each.unit.program and replace(each.unit.program, warnings=(_UNPAIRED,))
            yield each.unit._replace(program=program) if warns_of_lone else each.unit


def _groups(
    shaders: list[_Candidate], key: Callable[[_Candidate], Hashable]
) -> list[list[_Candidate]]:
    groups = defaultdict(list)
    for each in shaders:
        if not each.is_paired:
            groups[key(each)].append(each)
    return list(groups.values())


def _of_stage(group: list[_Candidate], stage: str) -> list[_Candidate]:
    """Copies of one blob count once."""
    return list({each.shader.blob: each for each in group if each.stage == stage}.values())


def _by_name(group: list[_Candidate]) -> list[Unit]:
    between = [_of_stage(group, stage) for stage in MIDDLE_STAGES]
    if any(len(each) > 1 for each in between):
        return []
    middle = [each for found in between for each in found]
    vertices = _of_stage(group, "vertex")
    programs = []
    for pixel in (each for each in group if each.stage == "pixel"):
        chains = [chain for each in vertices if _fits(chain := [each, *middle, pixel])]
        if len(chains) == 1:
            programs.append(_joined(_without_stage(pixel.unit.title), chains[0], ()))
    return programs


def _without_stage(title: str) -> str:
    """Of `ps_pixel_art`, only the shorter word is taken for the stage's."""
    marker = _MARKERS["pixel"]
    word = min(marker.findall(title), key=len, default="")
    title = marker.sub(lambda match: "" if match[0] == word else match[0], title)
    title = re.sub(r"(?<![^\W_])[_.\- ]|[_.\- ](?![^\W_])", "", title)
    return "/".join(filter(None, title.split("/"))) or "main"


def _fits(chain: Sequence[_Candidate]) -> bool:
    return all(later.inputs <= each.outputs for each, later in zip(chain, chain[1:], strict=False))


def _by_signature(group: list[_Candidate]) -> list[Unit]:
    """Compares distinct signatures, of which even a large archive has few."""
    writers = {each[0].outputs: each for each in _alike(group, "vertex")}
    readers = {each[0].inputs: each for each in _alike(group, "pixel")}
    programs = []
    for outputs, vertices in writers.items():
        pixels = [each for inputs, found in readers.items() if inputs <= outputs for each in found]
        if len(vertices) == len(pixels) == 1 and sum(pixels[0].inputs <= e for e in writers) == 1:
            programs.append(_joined(pixels[0].unit.title, [*vertices, *pixels], (_GUESSED,)))
    return programs


def _alike(group: list[_Candidate], stage: str) -> list[list[_Candidate]]:
    shaders = [each for each in group if each.stage == stage]
    return _groups(shaders, lambda each: each.outputs if stage == "vertex" else each.inputs)


def _joined(title: str, chain: list[_Candidate], warnings: tuple[ShaderWarning, ...]) -> Unit:
    for each in chain:
        each.is_paired = True
    return together(title, [each.unit for each in chain], warnings)


def together(title: str, parts: Sequence[Unit], warnings: tuple[ShaderWarning, ...] = ()) -> Unit:
    by_stage = {stage: part for stage in STAGES for part in parts if stage in part.shaders}
    shaders = {stage: part.shaders[stage] for stage, part in by_stage.items()}
    defaults = {k: v for part in parts if part.program for k, v in part.program.defaults.items()}
    program = EmbeddedProgram(name=title, stages=shaders, defaults=defaults, warnings=warnings)
    origins = {stage: part.origins[stage] for stage, part in by_stage.items()}
    return Unit(origins, shaders, title, program)
