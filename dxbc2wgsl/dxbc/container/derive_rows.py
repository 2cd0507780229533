"""Writes each row_formats.py from the layouts.py beside it, and field_names.py from both.

A test keeps them in step. Parsing a shader's rows with construct would take longer than translating
it, and importing construct would add a fifth to the time of a one-file command.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, Final

from construct import SizeofError, Struct

from dxbc2wgsl.dxbc.container import layouts
from dxbc2wgsl.dxbc.debug import layouts as debug_layouts

_MODELS: Final = (0x400, 0x500, 0x501)
_SIGNATURES: Final = ("ISGN", "ISG1", "OSGN", "OSG5", "OSG1", "PCSG", "PSG1")
_NOTICE: Final = '''\
"""Written by `python -m dxbc2wgsl.dxbc.container.derive_rows`: edit layouts.py, not this file."""

'''
_OPENING: Final = f"""\
{_NOTICE}# ruff: noqa: E501
from typing import Final

from dxbc2wgsl.dxbc.container.rows import RowFormat

# fmt: off
"""


def _spell(declaration: Any, **parameters: int) -> str:
    """The source of a `RowFormat`, with the fields before the first one of variable size."""
    offset, fields = 0, []
    for field in declaration.subcons:
        try:
            size = field.sizeof(**parameters)
        except (SizeofError, KeyError):
            break
        if field.name:
            fields.append(f"{field.name}=({offset}, {size})")
        offset += size
    return f"RowFormat({offset}, {', '.join(fields)})"


def _table(formats: dict[str, str]) -> str:
    return "{\n" + "".join(f"    {key}: {each},\n" for key, each in formats.items()) + "}"


def _source(module: ModuleType) -> str:
    """The text of a row_formats.py. A row that differs between models becomes a table by model."""
    values = {}
    for name, declaration in vars(module).items():
        if isinstance(declaration, Struct):
            by_model = {hex(model): _spell(declaration, model=model) for model in _MODELS}
            distinct = set(by_model.values())
            values[name] = distinct.pop() if len(distinct) == 1 else _table(by_model)
    if module is layouts:
        values["SIGNATURE_ELEMENT"] = _table(
            {f'"{tag}"': _spell(layouts.signature_element(tag.encode())) for tag in _SIGNATURES}
        )
    return _OPENING + "".join(f"{name}: Final = {value}\n" for name, value in values.items())


def _numbered(texts: Iterable[str]) -> str:
    """The text of field_names.py. A row finds a field faster by a number than by its name."""
    names = sorted({name.upper() for text in texts for name in re.findall(r"(\w+)=\(", text)})
    lines = [f"{name}: Final = {at}\n" for at, name in enumerate([*names, "FIELDS_IN_ALL"])]
    return f"{_NOTICE}from typing import Final\n\n{''.join(lines)}"


def sources() -> dict[Path, str]:
    modules = layouts, debug_layouts
    texts = {Path(str(e.__file__)).with_name("row_formats.py"): _source(e) for e in modules}
    return texts | {Path(__file__).with_name("field_names.py"): _numbered(texts.values())}


if __name__ == "__main__":
    for path, text in sources().items():
        path.write_text(text, "utf-8", newline="\n")
