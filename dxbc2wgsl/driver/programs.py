"""The units of a run that links: the config's programs, the engines', and loose pairs."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Final

from dxbc2wgsl.compiler.linker import share_bindings
from dxbc2wgsl.diagnostics import Error, OptionsError
from dxbc2wgsl.driver import pairing
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.cache import Cache, Reading
from dxbc2wgsl.driver.cache.keys import key_of
from dxbc2wgsl.driver.jobs import Job
from dxbc2wgsl.driver.units import ALONE, Origin, Unit, program_unit
from dxbc2wgsl.engines.inputs import InputFile
from dxbc2wgsl.engines.names import Index, UniqueNames
from dxbc2wgsl.files.embedded import digest
from dxbc2wgsl.files.folders import real_place
from dxbc2wgsl.options import BundleOptions, Options, for_pipeline
from dxbc2wgsl.webgpu.pipelines import state_features

# Workers read small files, if there are many. A large one is read by the driver itself, so that
# its first programs are translated while the rest is read.
_SMALL_FILE: Final = 1 << 16
_MANY_FILES: Final = 64


def selected_programs(batch: Batch, warns_of_lone: bool) -> Iterator[Unit]:
    # They are named before they are selected, so that selecting some does not rename others.
    units = _entitled(_with_options(batch, each) for each in _paired(batch, warns_of_lone))
    for _, variants in itertools.groupby(batch.selected(units), _family):
        for unit in _numbered_alike(variants):
            for stage, shader in unit.shaders.items():
                batch.try_keys(shader, batch.options_used[str(unit.origins[stage])])
            yield unit


def _paired(batch: Batch, warns_of_lone: bool) -> Iterator[Unit]:
    """Only loose shaders are held in memory, until their partners are known."""
    listed = list(_from_config(batch))
    yield from listed
    claimed = {place for unit in listed for place in _places(unit)}
    loose = []
    for unit in (each for units in _read(batch) for each in batch.count_file(units)):
        if not (unit.program and unit.program.is_loose):
            yield _completed(unit)
        elif not (claimed and claimed.issuperset(_places(unit))):
            if "compute" in unit.shaders:
                yield unit
            elif any(batch.selection.excludes(*each) for each in unit.origins.values()):
                batch.leave_out(unit)
            else:
                loose.append(unit)
    yield from pairing.pair(loose, warns_of_lone)


def _completed(unit: Unit) -> Unit:
    if not (unit.program and (vertex := unit.program.implied_vertex)):
        return unit
    origins = {"vertex": unit.origins["pixel"], **unit.origins}
    return unit._replace(origins=origins, shaders={"vertex": vertex, **unit.shaders})


def _places(unit: Unit) -> Iterator[tuple[str, bytes, str]]:
    """A shader has many names, so it is known by its bytes, unless the file repeats those."""
    for stage, shader in unit.shaders.items():
        file, name = unit.origins[stage]
        yield file.path, digest(shader), name if shader.aliases else ""


def _read(batch: Batch) -> Iterator[Iterable[Unit]]:
    """The units of each file. Take all of one before the next."""
    many = batch.files if len(batch.files) >= _MANY_FILES else []
    small = [f for f in many if os.path.isfile(f.path) and os.path.getsize(f.path) <= _SMALL_FILE]
    results = batch.run_on_files(Job(_read_whole, (file, bool(batch.cache))) for file in small)
    sent = set(small)
    for file in batch.files:
        if file not in sent:
            yield _read_here(file, batch.cache, batch.digests)
        elif isinstance(result := next(results), Error):
            yield [program_unit(file, "", result)]
        else:
            units, batch.digests[file.path] = result
            yield units


def _read_here(
    file: InputFile, cache: Cache | None, digests: dict[str, bytes | None]
) -> Iterator[Unit]:
    reading = cache and Reading(cache.store, file)
    found = reading.items(file.programs) if reading else file.programs()
    yield from (program_unit(file, *each) for each in found)
    digests[file.path] = reading.digest() if reading else None


def _read_whole(file: InputFile, wants_digest: bool) -> tuple[list[Unit], bytes | None]:
    reading = Reading(None, file) if wants_digest else None
    units = [program_unit(file, *each) for each in file.programs()]
    return units, reading.digest() if reading else None


def _from_config(batch: Batch) -> Iterator[Unit]:
    """A program is built if one of its files is among the inputs, or is missing."""
    listed = batch.config.programs
    inputs = {real_place(file.path): file for file in batch.files if listed}
    indices: dict[str, Index] = {}  # many programs may name one large file
    for title, references in listed.items():
        parsed = {stage: InputFile.parse(each) for stage, each in references.items()}
        origins = {s: Origin(inputs.get(real_place(f.path), f), n) for s, (f, n) in parsed.items()}
        places = [real_place(each.file.path) for each in origins.values()]
        if inputs.keys().isdisjoint(places) and all(map(os.path.exists, places)):
            continue
        parts = []
        for stage, origin in origins.items():
            try:
                parts.append(_listed_stage(title, stage, origin, indices))
            except Error as error:
                if batch.selection.takes(*origin, title):
                    yield Unit({ALONE: origin}, error=error)
                break
        else:
            yield pairing.together(title, parts)


def _listed_stage(title: str, stage: str, origin: Origin, indices: dict[str, Index]) -> Unit:
    path = origin.file.path
    try:
        if origin.name and path not in indices:
            indices[path] = Index(io.BytesIO(Path(path).read_bytes()), origin.file.place())
        program = indices[path].get(origin.name) if origin.name else origin.file.program()
    except OSError as error:
        raise Error("unreadable-file", f"{error.strerror}, for the program {title!r}") from None
    if stage not in program.stages:
        held = " and a ".join(program.stages)
        message = f"the program {title!r} takes this as its {stage} shader, and it is a {held} one"
        raise OptionsError("cannot-link", message)
    return Unit({stage: origin}, {stage: program.stages[stage]}, title, program)


def _with_options(batch: Batch, unit: Unit) -> Unit:
    if not unit.program:
        return unit
    by_origin = {each: batch.options_for(each) for each in set(unit.origins.values())}
    try:
        options = for_pipeline({stage: by_origin[each] for stage, each in unit.origins.items()})
    except Error as error:
        return unit._replace(error=error)
    state = unit.program.render_state
    is_dual = "dual-source-blending" in state_features(state) or None  # else the draw may choose it
    return unit._replace(options=_for_the_runtime(options, is_dual))


@lru_cache(64)
def _for_the_runtime(options: Options, is_dual_source: bool | None) -> Options:
    """Fills in what the user left open, and the runtime or the stored blend state settles."""
    settled = {"host_texture_sizes": True, "dual_source_blending": is_dual_source}
    filled: dict[str, Any] = {
        name: settled.get(name) if each is None else each for name, each in vars(options).items()
    }
    return BundleOptions(**filled)


def _entitled(units: Iterable[Unit]) -> Iterator[Unit]:
    """Exact repeats share a title, as a game ships a shader in each of the files that use it."""
    names = UniqueNames()
    titles: dict[bytes, str] = {}
    stored: tuple[object, ...] = ()
    for unit in units:
        if program := unit.program:
            own = program.render_state, program.defaults, program.tags, program.vertex_channels
            if own != stored:  # these are long, and a pass's variants share them
                stored, stored_key = own, key_of(ascii(own))
            code = [digest(each) for each in unit.shaders.values()], program.stream_output
            key = key_of(
                unit.title,
                unit.options,
                ascii((code, program.drawn_stream, program.color_space, stored_key)),
            )
            if key not in titles:
                titles[key] = names.claim(unit.title)
            unit = unit._replace(title=titles[key])
        yield unit


def _family(unit: Unit) -> object:
    options = unit.options
    return unit.title.partition("+")[0], options.binding_scheme, options.bindings


def _numbered_alike(variants: Iterator[Unit]) -> Iterable[Unit]:
    """With dense bindings, a name keeps its number whichever of a pass's keywords are set."""
    first = next(variants)
    if first.options.binding_scheme != "dense":
        return itertools.chain([first], variants)
    units = [first, *variants]
    shaders = dict.fromkeys(
        (each, unit.options) for unit in units for each in unit.shaders.values()
    )
    with suppress(Error):  # each program then fails, or does with numbers of its own
        if len(units) > 1:
            bindings = share_bindings(shaders, first.options)
            numbered = {e: replace(e, bindings=bindings) for e in {each.options for each in units}}
            return [unit._replace(options=numbered[unit.options]) for unit in units]
    return units
