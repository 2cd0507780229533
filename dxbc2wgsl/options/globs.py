"""The globs of a config's sections. Case and the kind of slash are ignored on every system."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Final

# A backslash in a glob counts as a slash, so it gets a class that leaves out the rest of ASCII.
_ESCAPES: Final = str.maketrans({char: f"[{char}]" for char in "*?[#"} | {"\\": "[! -[^-~]"})


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def escaped(text: str) -> str:
    """A glob that matches this name. An unprintable character becomes a character class."""
    text = text.translate(_ESCAPES)
    return text if text.isprintable() else "".join(c if c.isprintable() else "[! -~]" for c in text)


def relative_parts(path: str, folder: str) -> list[str]:
    try:
        return os.path.relpath(path, folder).split(os.sep)
    except ValueError:  # on another drive
        return path.split(os.sep)


class _Glob:
    """Matches paths, and after a `#` the names within a file. A path may hold a `#` too."""

    def __init__(self, text: str) -> None:
        self.text = folded(text.replace("\\", "/"))
        path, *name = re.split(r"(?<!\[)#", self.text, maxsplit=1)
        self._whole, self._path = _parts(self.text), _parts(path)
        self._name = folded(re.split(r"(?<!\[)#", text, maxsplit=1)[1]) if name else ""

    def matches(self, parts: list[str], name: str) -> bool:
        is_named = self._name and name and fnmatchcase(name, self._name)
        return _matches(self._whole, parts) or bool(is_named and _matches(self._path, parts))


class Globs:
    """Finds those that match without trying all, since a config may have one for each program.

    Each glob is filed under the rarest three letters in a row that whatever it matches must have.
    """

    def __init__(self, texts: Iterable[str], folder: str) -> None:
        self._folder = folder
        self._globs = [_Glob(each) for each in texts]
        literals = (
            re.split(r"\[!?\]?[^\]]*\]|[*?#]|/[./]+|\./", each.text) for each in self._globs
        )
        needed = [{each for run in runs for each in _trigrams(run)} for runs in literals]
        counts = Counter(each for trigrams in needed for each in trigrams)
        self._by_trigram = defaultdict(list)
        for number, trigrams in enumerate(needed):
            self._by_trigram[min(trigrams, key=counts.__getitem__, default="")].append(number)

    def matching(self, path: str, name: str) -> tuple[int, ...]:
        parts, name = [folded(each) for each in relative_parts(path, self._folder)], folded(name)
        present = self._by_trigram.keys() & {"", *_trigrams("/".join(["", *parts, name, ""]))}
        likely = sorted(number for each in present for number in self._by_trigram[each])
        return tuple(number for number in likely if self._globs[number].matches(parts, name))


def _trigrams(text: str) -> list[str]:
    return [text[at : at + 3] for at in range(len(text) - 2)]


def _parts(glob: str) -> list[str]:
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    anywhere = [] if "/" in glob.rstrip("/") else ["**"]
    return [*anywhere, *parts, "**"]  # naming a folder names all that is in it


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
