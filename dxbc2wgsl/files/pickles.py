"""Pickles that hold only data, so that one from a cache that others can write runs no code."""

import io
import pickle
from collections.abc import Mapping
from typing import Any


def dump(value: object) -> bytes:
    """Pickles without `copyreg`, where importing Dask changes how every exception is pickled."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.dispatch_table = {}
    pickler.dump(value)
    return file.getvalue()


class DataUnpickler(pickle.Unpickler):
    """`allowed` has, for each of our modules, the names that a pickle may use."""

    def __init__(self, data: bytes, allowed: Mapping[str, str]) -> None:
        super().__init__(io.BytesIO(data))
        self._allowed = allowed

    def find_class(self, module: str, name: str) -> Any:
        if name not in self._allowed.get(module, "").split():
            raise pickle.UnpicklingError(f"{module}.{name} is not data")
        return super().find_class(module, name)
