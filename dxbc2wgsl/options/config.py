"""dxbc2wgsl.toml: options for a whole project, and for the files that match each glob."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Final

from dxbc2wgsl.diagnostics import OptionsError
from dxbc2wgsl.options import DEFAULTS, Options
from dxbc2wgsl.options import checks as check
from dxbc2wgsl.options.keys import STAGES

if TYPE_CHECKING:
    from dxbc2wgsl.options.globs import Globs
    from dxbc2wgsl.options.samplers import SamplerState

_VERSION: Final = 1
_USE_SLASHES: Final = "Write paths with forward slashes."
_ADDED_TO: Final = ("depth_textures", "unfilterable_textures", "projected_textures")


class Config:
    """Options by file. `Config()` holds the defaults, and `Config.load` reads a file."""

    def __init__(self, options: Options | None = None) -> None:
        self.path = ""
        self.folder = os.getcwd()
        self.headers: set[str] = set()  # the glob of each section, and "" for [options]
        self._common = options or DEFAULTS
        self._sections: list[Mapping[str, Any]] = []
        self._globs: Globs | None = None
        self._programs: dict[str, dict[str, str]] = {}
        self._by_sections: dict[tuple[int, ...], Options] = {}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Config:
        """Raises OptionsError for anything wrong in the file, even in a section never used."""
        from dxbc2wgsl.options.globs import Globs

        config = cls()
        place = config.path = os.fspath(path)
        config.folder = os.path.dirname(os.path.abspath(path))
        try:
            document = _read_document(path)
            place = f"{path}, in [options]"
            config._common = changed(config._common, config._loaded(document.get("options", {})))
            sections = document.get("files", {})
            for glob, section in sections.items():
                place = f"{path}, in [files.{glob!r}]"
                if re.search(r"[\b\t\n\f\r\x1b]", glob):  # as TOML reads "post\blur"
                    raise OptionsError("bad-config", _USE_SLASHES)
                config._sections.append(config._loaded(section))
                changed(config._common, config._sections[-1])
            config._globs = Globs(sections, config.folder) if sections else None
            config.headers = {*sections, *[""] * ("options" in document)}
            place = f"{path}, in [programs]"
            listed = check.table("programs", document.get("programs", {}))
            config._programs = {name: config._program(name, listed[name]) for name in listed}
        except OptionsError as error:
            raise OptionsError("bad-config", f"{place}: {error.message}") from None
        return config

    def nearest(self, path: str) -> Config:
        """The config that applies to a file. The commands have one for each folder."""
        return self

    @property
    def programs(self) -> Mapping[str, Mapping[str, str]]:
        """The `[programs]` table: by name and then by stage, a path or `FILE#NAME`."""
        return self._programs

    def _path(self, where: str, value: Any) -> str:
        check.instance(where, value, str, "a path")
        if not value.isprintable():
            raise OptionsError("bad-config", f"{where}: {_USE_SLASHES}")
        return os.path.join(self.folder, value)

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
        if path is not None and self._globs:
            matching = self._globs.matching(*split_reference(path))
        if matching not in self._by_sections:
            sections = (self._sections[number] for number in matching)
            self._by_sections[matching] = functools.reduce(changed, sections, self._common)
        options = self._by_sections[matching]
        return changed(options, changes) if changes else options


def split_reference(reference: str | os.PathLike[str]) -> tuple[str, str]:
    """Of `FILE#NAME`. Either part may hold a `#`, so the longest path that exists is taken."""
    text = path = os.fspath(reference)
    while "#" in path and not os.path.exists(path):
        path = path.rpartition("#")[0]
    is_split = path != text and (path == "-" or os.path.isfile(path))
    return (path, text[len(path) + 1 :]) if is_split else (text, "")


def _read_document(path: str | os.PathLike[str]) -> dict[str, Any]:
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            document = tomllib.loads(file.read())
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


def changed(options: Options, changes: object) -> Options:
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
    from dxbc2wgsl.options.samplers import SamplerState

    if isinstance(changes, SamplerState):
        return changes
    values = check.table(f"samplers.{key}", changes)
    for name in values:
        if re.fullmatch(r"space\d+", name):
            raise OptionsError("bad-option", f'Quote the key: samplers."{key}.{name}".')
        check.one_of(f"samplers.{key}", name, _field_names(SamplerState))
    return dataclasses.replace(old or SamplerState(), **values)
