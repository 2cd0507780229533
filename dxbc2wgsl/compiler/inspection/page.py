"""One self-contained page with a shader's disassembly beside its WGSL."""

import html
import json
from importlib import resources
from string import Template

from dxbc2wgsl.diagnostics import ShaderWarning
from dxbc2wgsl.ir.description import Description
from dxbc2wgsl.reflection import serialization
from dxbc2wgsl.reflection.shader import Shader


def viewer_file(name: str) -> str:
    return (resources.files(__package__) / "web" / name).read_text("utf-8")


def listed(warning: ShaderWarning) -> dict[str, object]:
    """As the viewer takes it."""
    return {"code": warning.code, "message": warning.message, "offset": warning.offset}


def side_by_side(description: Description, shader: Shader, name: str) -> str:
    """The page is in ASCII, so that it reads the same however a shell encodes it."""
    offsets = {
        line: [each.offset for each in location.instructions]
        for line, location in shader.source_map.items()
    }
    lines = enumerate(shader.wgsl.splitlines(), 1)
    bindings = serialization.plain(shader.reflection)["bindings"]
    listings = {
        "disassembly": description.listing(),
        "wgsl": [(offsets.get(number, []), text) for number, text in lines],
        "bindings": [each for whole in bindings for each in (whole, *whole.get("parts", ()))],
        "warnings": [listed(each) for each in shader.warnings],
    }
    kind = f"{description.stage} shader, model {description.model}"
    title = f"{name}: {kind}" if name else kind.capitalize()
    page = Template(resources.files(__package__).joinpath("page.html").read_text("utf-8"))
    return page.substitute(
        title=html.escape(title).encode("ascii", "xmlcharrefreplace").decode(),
        style=viewer_file("viewer.css"),
        script=viewer_file("viewer.js"),
        # No name may end the script's element.
        listings=json.dumps(listings, separators=(",", ":")).replace("<", "\\u003c"),
    )
