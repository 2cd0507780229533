"""The errors for an engine's file that is recognised and cannot be read."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

from construct import ConstructError

from dxbc2wgsl.diagnostics import MalformedError, UnsupportedError

CAPTURE = "capture a frame of the game with RenderDoc, and give the .rdc file"


def damaged(what: str, problem: str) -> MalformedError:
    return MalformedError(
        "bad-engine-file",
        f"this is {what}, cut short or damaged ({problem}). Copy it again from the game",
    )


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turns the exceptions that bad counts and indices cause into an error for a damaged file.

    So a reader need not check each one.
    """
    try:
        yield
    except (ConstructError, struct.error, OverflowError):
        raise damaged(what, "a record is incomplete or impossible") from None
    except (LookupError, TypeError):
        raise damaged(what, "a record refers to something that is not there") from None
    except RecursionError:
        raise damaged(what, "its records are nested too deeply") from None
    except ValueError as error:
        raise damaged(what, str(error)) from None


def other_version(what: str, known: str, way_out: str = "") -> UnsupportedError:
    way_out = way_out or f"Use a build of the game from one of those, or {CAPTURE}"
    return UnsupportedError("engine-version", f"this is {what}, and {known} can be read. {way_out}")


def missing_extra(what: str, library: str, extra: str) -> UnsupportedError:
    message = f'this is {what}, and reading it needs {library}: pip install "dxbc2wgsl[{extra}]"'
    return UnsupportedError("missing-extra", message)


def other_platform(
    what: str, other_way: str = "or leave it out with --exclude"
) -> UnsupportedError:
    return UnsupportedError(
        "other-platform",
        f"this is {what} with no DXBC, as it was not built for Direct3D 11. Take the file from "
        f"the game's Windows build, {other_way}",
    )


def other_compression(what: str, method: str, tool: str) -> UnsupportedError:
    return UnsupportedError(
        "unsupported-compression",
        f"this is {what} compressed with {method}, which cannot be read. Unpack it with {tool}, "
        f"or {CAPTURE}",
    )


def encrypted(what: str) -> UnsupportedError:
    return UnsupportedError(
        "encrypted-file", f"this is {what}, and it is encrypted. Give a decrypted copy"
    )
