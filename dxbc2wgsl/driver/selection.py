"""Decides which programs and shaders `--only` and `--exclude` select."""

import fnmatch
import re
from collections.abc import Callable, Collection

from dxbc2wgsl.driver.units import Origin, Unit
from dxbc2wgsl.engines.inputs import InputFile
from dxbc2wgsl.options import checks as check


def _matcher(patterns: list[str]) -> Callable[[str], object]:
    """A name may hold brackets, so each pattern also stands for itself."""
    globs = (f"{fnmatch.translate(each)}|{re.escape(each)}\\Z" for each in patterns)
    return re.compile("|".join(globs), re.IGNORECASE).match if patterns else lambda name: None


class _Patterns:
    def __init__(self, where: str, patterns: Collection[str]) -> None:
        self.patterns = list(check.names(where, patterns))
        for pattern in self.patterns:
            check.instance(where, pattern, str, "a list of names")
        # Only a pattern that spells out a path is tried on the folders above the inputs.
        paths = (each.replace("\\", "/").removeprefix("./").rstrip("/") for each in self.patterns)
        self._of_names = _matcher(self.patterns)
        self._of_paths = _matcher([each for each in paths if not each.startswith("*")])

    def match(self, file: InputFile, name: str) -> bool:
        below = "/".join(file.mirrored)
        forms = [*_parts(below), *_parts(name), f"{file.mirrored[-1]}#{name}"]
        path = file.path.replace("\\", "/").removeprefix("./")
        return any(map(self._of_names, filter(None, forms))) or any(
            map(self._of_paths, _prefixes(f"{path}#{name}" if name else path))
        )


def _prefixes(name: str) -> list[str]:
    """For `Lit/0+FOG+DAY`, gives the whole name, `Lit` and `Lit/0`."""
    start = name.rfind("#") + 1
    keywords = name.find("+", start)
    stop = len(name) if keywords < 0 else keywords + 1
    return [name, *(name[: match.start()] for match in re.finditer("[/#+:]", name[:stop]))]


def _parts(name: str) -> list[str]:
    return [*_prefixes(name), *_prefixes(name.rpartition("#")[2]), *re.split("[/#+]", name)]


class Selection:
    """Patterns are globs, and ignore case. One matches a name if it matches the whole of it, its
    start up to a `/`, one part between slashes or one keyword; or the same of its file's path."""

    def __init__(self, only: Collection[str] = (), exclude: Collection[str] = ()) -> None:
        self._only = _Patterns("only", only)
        self._exclude = _Patterns("exclude", exclude)

    def __repr__(self) -> str:
        return f"Selection(only={self._only.patterns}, exclude={self._exclude.patterns})"

    def excludes(self, file: InputFile, *names: str) -> bool:
        """With no names, whether the whole file is left out. The names are those of one thing."""
        return bool(self._exclude.patterns) and any(
            self._exclude.match(file, name) for name in names or ("",)
        )

    def takes(self, file: InputFile, *names: str) -> bool:
        is_wanted = not self._only.patterns or any(self._only.match(file, name) for name in names)
        return is_wanted and not self.excludes(file, *names)

    def takes_unit(self, unit: Unit) -> bool:
        if not (self._only.patterns or self._exclude.patterns):
            return True
        origins = unit.origins.values()
        if unit.error:  # even `only` takes it, as it may be just what was asked for
            return not any(self.excludes(*each) for each in origins)
        if unit.program:
            names = [(*each, unit.title) for each in origins]
            is_excluded = any(self.excludes(*each) for each in names)
            return not is_excluded and any(self.takes(*each) for each in names)
        # A shader goes with any of its programs. Its own name is made from that of the first.
        [(file, name)], [shader] = origins, unit.shaders.values()
        own = [*shader.symbols, *(each for each in unit.aliases if each.isdecimal())]
        users = [[each, Origin(file, each).title()] for each in shader.programs or [name]]
        users[0].append(name)
        return any(self.takes(file, *each, *own) for each in users)
