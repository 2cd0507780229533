"""What the files around a Unity file say of the project that it was built from.

The cache of results uses this module too, so it imports nothing slow.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Final

_SETTINGS: Final = "globalgamemanagers"  # in a player's data folder
_LEVELS: Final = 5  # Addressables lie as deep as Game_Data/StreamingAssets/aa/Windows/Group
_VERSION: Final = rb"[1-9]\d{0,3}\.\d{1,2}\.\d{1,3}(?:[a-z]\d{1,2})?"
# The start of a bundle or of a serialized file, up to its version.
_STAMP: Final = re.compile(
    rb"(?:UnityFS\0.{4}[^\0]*\0|.{8}\0\0\0..{8}(?:.{28})?)(%s)\w*\0" % _VERSION, re.DOTALL
)


def _folders_above(path: str) -> Iterator[str]:
    """Yields the folders above a file on disk, nearest first. Other paths yield nothing."""
    folder = os.path.abspath(path)
    for _ in range(_LEVELS if os.path.isfile(path) else 0):
        yield (folder := os.path.dirname(folder))


def settings_around(path: str) -> str:
    """The path of the serialized file that holds the player's settings, or an empty one."""
    paths = (os.path.join(folder, _SETTINGS) for folder in _folders_above(path))
    return next(filter(os.path.isfile, paths), "")


def version_around(path: str) -> str:
    """The Unity version of the player around this file, or else of a file beside it, or ""."""
    folders = list(_folders_above(path))
    players = (os.path.join(each, name) for each in folders for name in (_SETTINGS, "data.unity3d"))
    version = next(filter(None, map(_stamp, players)), "")
    with suppress(OSError, IndexError):
        return version or _version_in(folders[0], os.stat(folders[0]).st_mtime_ns)
    return ""


@lru_cache(16)
def _version_in(folder: str, changed: int) -> str:
    """The newest version in a folder, since Unity's default resources have an older stamp."""
    stamps = {_stamp(os.path.join(folder, name)) for name in os.listdir(folder)}
    return max(stamps, key=lambda each: [int(number) for number in re.findall(r"\d+", each)])


def _stamp(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path):  # opening a pipe would wait
            with open(path, "rb") as file:
                match = _STAMP.match(file.read(80))
            return match[1].decode() if match else ""
    return ""
