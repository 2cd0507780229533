"""`--only` and `--exclude`."""

import fnmatch
import re
from collections.abc import Collection, Iterator

from dxbc2wgsl.containers.folders import InputFile
from dxbc2wgsl.options import checks as check


class _Patterns:
    def __init__(self, where: str, patterns: Collection[str]) -> None:
        self.patterns = list(check.names(where, patterns))
        for pattern in self.patterns:
            check.instance(where, pattern, str, "a list of names")
        # A name may hold brackets, so each pattern also stands for itself.
        globs = (f"{fnmatch.translate(each)}|{re.escape(each)}\\Z" for each in self.patterns)
        self._expression = re.compile("|".join(globs) or "(?!)", re.IGNORECASE)
        self._whole = re.compile(
            "|".join(filter(None, self._path_globs())) or "(?!)", re.IGNORECASE
        )

    def _path_globs(self) -> Iterator[str]:
        """Only a pattern that spells out a path is tried on the folders above the inputs."""
        for pattern in self.patterns:
            path = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
            if not path.startswith("*"):
                yield f"{fnmatch.translate(path)}|{re.escape(path)}\\Z"

    def match(self, file: InputFile, name: str) -> bool:
        below = "/".join(file.mirrored)
        forms = [*_parts(below), *_parts(name), f"{file.mirrored[-1]}#{name}"]
        path = file.path.replace("\\", "/").removeprefix("./")
        return any(map(self._expression.match, filter(None, forms))) or any(
            map(self._whole.match, _prefixes(f"{path}#{name}" if name else path))
        )


def _prefixes(name: str) -> list[str]:
    """The whole, and what comes before each separator, short of the second keyword."""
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

    def excludes(self, file: InputFile, *names: str) -> bool:
        """With no names, whether the whole file is left out. The names are those of one thing."""
        return bool(self._exclude.patterns) and any(
            self._exclude.match(file, name) for name in names or ("",)
        )

    def takes(self, file: InputFile, *names: str) -> bool:
        is_wanted = not self._only.patterns or any(self._only.match(file, name) for name in names)
        return is_wanted and not self.excludes(file, *names)
