"""dxbc2wgsl.toml: options for a whole project, and for the files that match each glob."""

import dataclasses
import functools
import os
import re
import unicodedata
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, Final

from dxbc2wgsl import deferred
from dxbc2wgsl.errors import OptionsError
from dxbc2wgsl.options import Options, SamplerState
from dxbc2wgsl.options import checks as check
from dxbc2wgsl.options.keys import STAGES
from dxbc2wgsl.options.references import split_reference

_VERSION: Final = 1
_USE_SLASHES: Final = "Write paths with forward slashes."
_ADDED_TO: Final = ("depth_textures", "unfilterable_textures")


class Config:
    """Options by file. `Config()` holds the defaults, and `Config.load` reads a file."""

    def __init__(self) -> None:
        self._folder = os.getcwd()
        self._common = Options()
        self._sections: list[tuple[_Glob, Mapping[str, Any]]] = []
        self._programs: dict[str, dict[str, str]] = {}
        self._by_sections: dict[tuple[int, ...], Options] = {}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Config":
        """Raises OptionsError for anything wrong in the file, even in a section never used."""
        config = cls()
        config._folder = os.path.dirname(os.path.abspath(path))
        place = os.fspath(path)
        try:
            document = _read_document(path)
            place = f"{path}, in [options]"
            config._common = _changed(config._common, config._loaded(document.get("options", {})))
            for glob, section in document.get("files", {}).items():
                place = f"{path}, in [files.{glob!r}]"
                loaded = config._loaded(section)
                _changed(config._common, loaded)
                config._sections.append((_Glob(glob), loaded))
            place = f"{path}, in [programs]"
            listed = check.table("programs", document.get("programs", {}))
            config._programs = {name: config._program(name, listed[name]) for name in listed}
        except OptionsError as error:
            raise OptionsError("bad-config", f"{place}: {error.message}") from None
        return config

    @property
    def programs(self) -> Mapping[str, Mapping[str, str]]:
        """The `[programs]` table: by name and then by stage, a path or `FILE#NAME`."""
        return self._programs

    def _path(self, where: str, value: Any) -> str:
        check.instance(where, value, str, "a path")
        if not value.isprintable():
            raise OptionsError("bad-config", f"{where}: {_USE_SLASHES}")
        return os.path.join(self._folder, value)

    def _loaded(self, section: object) -> Mapping[str, Any]:
        """With the blobs that `names_from` names in the place of their paths."""
        table = check.table("A section", section)
        if "names_from" not in table:
            return table
        paths, blobs = table["names_from"], []
        for each in [paths] if isinstance(paths, str) else check.names("names_from", paths):
            try:
                with open(self._path("names_from", each), "rb") as file:
                    blobs.append(file.read())
            except OSError as error:
                raise OptionsError("bad-config", f"names_from: {each}: {error.strerror}.") from None
        return {**table, "names_from": blobs}

    def _program(self, name: str, table: object) -> dict[str, str]:
        stages = check.table(name, table)
        for stage in stages:
            check.one_of(name, stage, [*STAGES])
        if not stages or ("compute" in stages and len(stages) > 1):
            message = f"{name} must have graphics stages, or a compute shader alone."
            raise OptionsError("bad-config", message)
        return {stage: self._path(f"{name}.{stage}", each) for stage, each in stages.items()}

    def options_for(self, path: str | os.PathLike[str] | None = None, **changes: Any) -> Options:
        """The common options, then each section that matches `path`, then `changes`.

        `path` may be `FILE#NAME`.
        """
        matching: tuple[int, ...] = ()
        if path is not None and self._sections:
            file, name = split_reference(path)
            parts = _relative_parts(file, self._folder)
            globs = (glob for glob, _ in self._sections)
            matching = tuple(n for n, glob in enumerate(globs) if glob.matches(parts, name))
        if matching not in self._by_sections:
            sections = (self._sections[n][1] for n in matching)
            self._by_sections[matching] = functools.reduce(_changed, sections, self._common)
        options = self._by_sections[matching]
        return _changed(options, changes) if changes else options


def _read_document(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            document = deferred.tomllib.loads(file.read())
    except OSError as error:
        raise OptionsError("bad-config", f"{error.strerror}.") from None
    except UnicodeDecodeError:
        raise OptionsError("bad-config", "This is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        hint = f" {_USE_SLASHES}" if "\\" in str(error) else ""
        raise OptionsError("bad-config", f"This is not valid TOML: {error}.{hint}") from None

    version = document.get("version", _VERSION)
    if type(version) is not int or version != _VERSION:
        message = f"This release reads version = {_VERSION}, and the file says {version!r}."
        raise OptionsError("bad-config", message)
    for key in document:
        if key in _field_names(Options):
            raise OptionsError("bad-config", f"{key!r} belongs under [options] or a glob.")
        check.one_of("The top level", key, ("version", "options", "files", "programs"))
    check.table("files", document.get("files", {}))
    return document


def _field_names(kind: type[Options] | type[SamplerState]) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def _changed(options: Options, changes: object) -> Options:
    """Tables merge key by key, lists of textures add up, and any other value replaces."""
    values = {}
    for name, value in check.table("A section", changes).items():
        check.one_of("The list of options", name, _field_names(Options))
        old = getattr(options, name)
        if name == "samplers":
            states = check.table(name, value)
            value = old | {key: _sampler(key, old.get(key), states[key]) for key in states}
        elif isinstance(old, Mapping):
            value = {**old, **_by_dotted_key(check.table(name, value))}
        elif name in _ADDED_TO:
            value = (*old, *check.names(name, value))
        values[name] = value
    return dataclasses.replace(options, **values)


def _by_dotted_key(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `t0.space1 = ...` as nested tables."""
    flat = {}
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            for inner, item in _by_dotted_key(value).items():
                flat[f"{key}.{inner}"] = item
        else:
            flat[key] = value
    return flat


def _sampler(key: str, old: SamplerState | None, changes: object) -> SamplerState:
    if isinstance(changes, SamplerState):
        return changes
    values = check.table(f"samplers.{key}", changes)
    for name in values:
        if re.fullmatch(r"space\d+", name):
            raise OptionsError("bad-option", f'Quote the key: samplers."{key}.{name}".')
        check.one_of(f"samplers.{key}", name, _field_names(SamplerState))
    return dataclasses.replace(old or SamplerState(), **values)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


class _Glob:
    """Of paths, or after a `#` also of the names within a file. A path may hold a `#` too."""

    def __init__(self, text: str) -> None:
        self._whole = _glob_parts(text)
        path, _, name = text.partition("#")
        self._path, self._name = _glob_parts(path), _folded(name)

    def matches(self, parts: list[str], name: str) -> bool:
        is_named = self._name and name and fnmatchcase(_folded(name), self._name)
        return _matches(self._whole, parts) or bool(is_named and _matches(self._path, parts))


def _glob_parts(glob: str) -> list[str]:
    """Case and the kind of slash are ignored, so that a config means the same on every system."""
    if re.search(r"[\b\t\n\f\r\x1b]", glob):  # TOML took the \b of "post\blur" for an escape
        raise OptionsError("bad-config", _USE_SLASHES)
    glob = _folded(glob.replace("\\", "/"))
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    anywhere = [] if "/" in glob.rstrip("/") else ["**"]
    return [*anywhere, *parts, "**"]  # naming a folder names all that is in it


def _relative_parts(path: str | os.PathLike[str], folder: str) -> list[str]:
    try:
        relative = os.path.relpath(path, folder)
    except ValueError:  # on another drive
        relative = os.fspath(path)
    return _folded(relative).split(os.sep)


def _matches(glob: list[str], parts: list[str]) -> bool:
    matched = {0}  # how many parts of the path the glob so far can account for
    for pattern in glob:
        if pattern == "**":
            matched = set(range(min(matched), len(parts) + 1))
        else:
            matched = {n + 1 for n in matched if n < len(parts) and fnmatchcase(parts[n], pattern)}
        if not matched:
            return False
    return len(parts) in matched
