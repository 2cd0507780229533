"""Reads the programs of a Unity asset bundle or serialized file, such as .assets."""

from collections.abc import Iterator

from dxbc2wgsl.collector import without_collector
from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.engines.programs import Entry, Unreadable
from dxbc2wgsl.engines.unity import kernels, shaders
from dxbc2wgsl.engines.unity.headers import WHAT
from dxbc2wgsl.files import refusals
from dxbc2wgsl.files.sources import Place
from dxbc2wgsl.files.unpacking import Budget


def read(data: bytes, budget: Budget, place: Place) -> Iterator[Entry]:
    from dxbc2wgsl.engines.unity import opening, releases  # other engines' files do not need these

    releases.common_names()  # without UnityPy, the file fails once and not for each shader
    has_code = found = False
    parts = opening.serialized_files(data, budget, place)
    with refusals.reading(WHAT):
        objects = [each for part in parts for each in part.shaders()]
    color_space = opening.color_space(parts, place) if objects else ""
    for stored in objects:
        name = f"object{stored.number}"  # used until the shader's own name has been read
        try:
            with refusals.reading("a Unity shader"):
                fields = without_collector(stored.read)
                name = shaders.name_of(fields)
                has_code |= (kernels if stored.is_compute else shaders).has_code(fields)
                if stored.is_compute:
                    programs = kernels.programs(fields, budget)
                else:
                    year = stored.file.version.major
                    programs = without_collector(
                        shaders.programs, fields, year, color_space, budget
                    )
                for program in programs:
                    found = True
                    yield program
        except Error as error:
            if error.code == "limit-exceeded":
                raise
            found = True
            if error.code == "bad-engine-file" and stored.file.is_unfamiliar():
                what = f"a shader of Unity {stored.file.stamp}, in a layout of its own"
                error = refusals.other_version(what, "those of the releases from 5.3 to Unity 6")
            yield Unreadable(name, error)
    if has_code and not found:
        raise refusals.other_platform(WHAT)
