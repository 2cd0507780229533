"""The config lines that would settle a run's warnings. They hold the values that were assumed.

Each setting is said once, as widely as is right: a section reaches no program that the setting
would touch, unless that program assumed the same.
"""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, Final, NamedTuple

from dxbc2wgsl.diagnostics import Setting
from dxbc2wgsl.driver.linking import Assumption, Built
from dxbc2wgsl.driver.units import Origin, Unit
from dxbc2wgsl.options import Options
from dxbc2wgsl.options.config import Config
from dxbc2wgsl.options.globs import escaped, folded, relative_parts

_EVERYTHING: Final = "**"
_PAIRING: Final = ("guessed-pair", "unpaired-shader")

Target = tuple[str, str, str]  # an option, the key of a resource, and an entry; any may be empty


class Wishes(NamedTuple):
    """What the suggestions need to know of a program."""

    settings: tuple[Assumption, ...]
    keys: tuple[tuple[str, frozenset[str]], ...]  # of each stage's resources

    @staticmethod
    def of(built: Built) -> "Wishes":
        keys = dict.fromkeys((each.source_stage, each.keys) for each in built.modules)
        return Wishes(built.settings, tuple(keys))


class Suggestions:
    def __init__(self, config: Config) -> None:
        self._config = config
        # Variants are many and their wishes are alike, so the origins are gathered under those.
        self._units: dict[tuple[Wishes, Options], list[dict[str, Origin]]] = defaultdict(list)
        self._programs: dict[Config, dict[str, str]] = defaultdict(dict)  # the text for each title
        self._scopes, self._path_scopes = cache(self._find_scopes), cache(self._find_path_scopes)

    def add(self, unit: Unit, wishes: Wishes) -> None:
        self._units[wishes, unit.options].append(dict(unit.origins))
        for warning in unit.program.warnings if unit.program else ():
            if warning.code in _PAIRING:
                config = self._config.nearest(next(iter(unit.origins.values())).file.path)
                self._programs[config][unit.title] = _program(unit, warning.code, config)

    def text(self) -> str:
        sections: dict[Config, dict[str, dict[Target, str]]] = defaultdict(dict)
        for config, scope, target, line in self._lines():
            sections[config].setdefault(scope, {}).setdefault(target, line)
        blocks = []
        taken: set[str] = set()
        for config in dict.fromkeys([*sections, *self._programs]):
            blocks += [f"# For {_quoted(config.path)}\n"] if config.path else []
            taken |= config.headers
            for scope, lines in sorted(sections[config].items()):
                blocks.append("\n".join([_header(scope, taken), *lines.values(), ""]))
            blocks += filter(None, self._programs[config].values())
        return "\n".join(blocks)

    def _lines(self) -> Iterator[tuple[Config, str, Target, str]]:
        wished = {(code, e) for wishes, _ in self._units for _, code, e in wishes.settings}
        pooled = _pooled(wished)
        stances = self._stances(pooled)

        @cache
        def ruled_out(target: Target, value: Any) -> set[tuple[Config, str]]:
            others = {e for held, all in stances[target].items() if held != value for e in all}
            scopes = {(config, e) for config, globs in map(self._scopes, others) for e in globs}
            return {(config, folded(each)) for config, each in scopes}

        @cache
        def line(target: Target, value: Any, code: str) -> str:
            return f"{'.'.join(map(_key, filter(None, target)))} = {json.dumps(value)}  # {code}"

        for (wishes, _), programs in self._units.items():
            for stage, code, setting in wishes.settings:
                value = pooled[setting]
                for origin in _reached(programs, stage if setting.resource else None):
                    config, scopes = self._scopes(origin)
                    choices = (
                        (config, scope, target, line(target, value, code))
                        for scope in scopes
                        for target in _targets(setting, is_wide=scope == _EVERYTHING)
                        if (config, folded(scope)) not in ruled_out(target, value)
                    )
                    yield from itertools.islice(choices, 1)

    def _stances(self, pooled: dict[Setting, Any]) -> dict[Target, dict[Any, list[Origin]]]:
        """For each target, the origins that it touches, by the value they assumed or else None."""
        stances: dict[Target, dict[Any, list[Origin]]] = {
            target: defaultdict(list) for each in pooled for target in _targets(each)
        }
        by_key = defaultdict(list)
        for target in stances:
            by_key[target[1]].append(target)
        for (wishes, options), programs in self._units.items():
            for stage, keys in (*wishes.keys, (None, {""})):
                own = [e for at, _, e in wishes.settings if stage == (at if e.resource else None)]
                values = {target: pooled[each] for each in own for target in _targets(each)}
                for target in (each for key in by_key.keys() & keys for each in by_key[key]):
                    if stage or target in values or _touches(target, wishes, options):
                        stances[target][values.get(target)] += _reached(programs, stage)
        return stances

    def _find_scopes(self, origin: Origin) -> tuple[Config, list[str]]:
        """Globs that match it, from the widest to the narrowest."""
        config, paths = self._path_scopes(origin.file.path)
        # After the file come its shaders, their passes, and the variants of a pass.
        name = escaped(origin.name)
        one_pass, plus, _ = name.partition("+")
        ends = [each.end() for each in re.finditer(r"/|\[#\]|\+", one_pass + plus)]
        names = [*(f"{name[:end]}*" for end in ends), name] if name else []
        return config, [*paths, *(f"{paths[-1]}#{each}" for each in names)]

    def _find_path_scopes(self, path: str) -> tuple[Config, list[str]]:
        config = self._config.nearest(path)
        parts = [".", *map(escaped, relative_parts(path, config.folder))]
        paths = [
            "/".join(parts[: at + 1]) for at, part in enumerate(parts) if part not in (".", "..")
        ]
        return config, [_EVERYTHING, *paths]


def _reached(programs: list[dict[str, Origin]], stage: str | None) -> list[Origin]:
    """A setting that is not for a resource holds for all the stages of a program."""
    return [e for origins in programs for e in ({origins[stage]} if stage else origins.values())]


def _targets(setting: Setting, is_wide: bool = False) -> list[Target]:
    """A register means something else in each shader, so it is not set for all at once."""
    keys = setting.resource[: -1 if is_wide else None] if setting.resource else [""]
    return [(setting.option, key, setting.entry) for key in keys]


def _touches(target: Target, wishes: Wishes, options: Options) -> bool:
    """Whether a setting that is not for a resource may change a program that did not ask for it."""
    option, _, entry = target
    if option == "sample_count":
        return "pixel" in dict(wishes.keys)
    if option == "limits":
        return entry in options.limits
    return getattr(options, option) not in (None, False)  # by the user, or by a stored blend state


def _pooled(wished: set[tuple[str, Setting]]) -> dict[Setting, Any]:
    """The value to suggest for each. One device runs them all, so it has the most of any."""
    values = {each: each.value for _, each in wished}
    features = tuple(sorted({name for e in values if e.option == "features" for name in e.value}))
    # A feature that one program needs could turn another's buffer into a texture.
    are_features_shared = all(code != "buffer-for-texture" for code, _ in wished)
    for each in values:
        if each.option == "limits":
            values[each] = max(e.value for e in values if e[::2] == each[::2])
        elif each.option == "features" and are_features_shared:
            values[each] = features
    return values


def _header(scope: str, taken: set[str]) -> str:
    """TOML takes no table twice, so a glob that the config already has is spelled another way."""
    if scope == _EVERYTHING and "" not in taken:
        taken.add("")
        return "[options]"
    while scope in taken:
        scope = f"./{scope}"
    taken.add(scope)
    return f"[files.{_quoted(scope)}]"


def _program(unit: Unit, code: str, config: Config) -> str:
    """A guessed pair as it was guessed, and a lone shader as a comment to fill in."""
    paths = {
        stage: "/".join(relative_parts(file.path, config.folder)) + (f"#{name}" if name else "")
        for stage, (file, name) in unit.origins.items()
    }
    is_whole = code == "guessed-pair" and "".join([unit.title, *paths.values()]).isprintable()
    paths = {"vertex": "?", **paths, "pixel": paths.get("pixel", "?")}
    lines = [f"[programs.{_key(unit.title)}]  # {code}"]
    lines += [f"{stage} = {_quoted(path)}" for stage, path in paths.items()]
    return "".join(f"{'' if is_whole else '# '}{line}\n" for line in lines)


def _key(text: str) -> str:
    return text if re.fullmatch(r"[\w-]+", text, re.ASCII) else _quoted(text)


def _quoted(text: str) -> str:
    """TOML has JSON's escapes, but no surrogate pairs. A terminal would be sent `##[` changed."""
    text = json.dumps(text, ensure_ascii=False).replace("##[", "#\\u0023[")
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)
