"""What the files around a Unity file say of the project that it was built from.

A cache asks for this too, so nothing here is slow to import.
"""

import os
from contextlib import suppress
from typing import Final, NamedTuple

_SETTINGS: Final = "globalgamemanagers"  # in a player's data folder
_SETTINGS_BYTES: Final = 64 << 20
_LEVELS: Final = 5  # Addressables lie as deep as Game_Data/StreamingAssets/aa/Windows/Group


class Project(NamedTuple):
    settings: str = ""  # the path of the serialized file that holds the player's settings

    def read_settings(self) -> bytes:
        with suppress(OSError), open(self.settings, "rb") as file:
            return file.read(_SETTINGS_BYTES)
        return b""


def project_around(path: str) -> Project:
    if not os.path.isfile(path):
        return Project()
    folder = os.path.abspath(path)
    for _ in range(_LEVELS):
        folder = os.path.dirname(folder)
        if os.path.isfile(settings := os.path.join(folder, _SETTINGS)):
            return Project(settings)
    return Project()
