"""`FILE#NAME`, which names one program or shader of a file."""

import os


def split_reference(reference: str | os.PathLike[str]) -> tuple[str, str]:
    """A path and a name. Either may hold a `#`, so the longest path that exists is taken."""
    text = path = os.fspath(reference)
    while "#" in path and not os.path.exists(path):
        path = path.rpartition("#")[0]
    is_split = path != text and (path == "-" or os.path.isfile(path))
    return (path, text[len(path) + 1 :]) if is_split else (text, "")
