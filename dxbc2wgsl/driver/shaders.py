"""The units of a run that takes each shader by itself."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.units import ALONE, Origin, Unit
from dxbc2wgsl.engines.inputs import InputFile


def in_file(file: InputFile) -> Iterator[Unit]:
    """Each shader once for each name that the file gives it. A file's only one needs no name."""
    found = file.shaders()
    first = list(itertools.islice(found, 2))
    for label, shader in itertools.chain(first, found):
        if isinstance(shader, Error):
            yield Unit({ALONE: Origin(file, label)}, error=shader)
            continue
        plain = label if len(first) > 1 or shader.aliases else ""
        for name in [shader.label] if shader.label else [plain, *shader.aliases]:
            aliases = (label, *shader.programs, *[""] * (len(first) == 1))
            yield Unit({ALONE: Origin(file, name)}, {ALONE: shader}, aliases=aliases)


def selected_shaders(batch: Batch, name: Callable[[Origin], str] = str) -> Iterator[Unit]:
    """Units are named before they are selected, so that selecting some does not rename others."""
    found = (unit for file in batch.files for unit in batch.count_file(in_file(file)))
    for unit in batch.selected(each._replace(title=name(each.origins[ALONE])) for each in found):
        if shader := unit.shaders.get(ALONE):
            file, own = unit.origins[ALONE]
            # A shader that several programs use takes the options of the first.
            user = next(iter(shader.programs), own or shader.name)
            unit = unit._replace(options=batch.options_for(Origin(file, user)))
            batch.try_keys(shader, unit.options)
        yield unit
