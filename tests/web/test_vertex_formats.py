"""UPDATE_SNAPSHOTS=1 rewrites the runtime's copy of the table."""

import json
import os
import re
from pathlib import Path

import dxbc2wgsl
from dxbc2wgsl.webgpu.vertex_formats import VERTEX_FORMATS

SCRIPT = Path(dxbc2wgsl.__file__).parent / "web/vertexformats.js"
ROW = '  "%s": { bytes: %d, channels: %d, type: "%s", isNative: %s, words: [%#x, %d, %d] },\n'
TEXT = """\
// The table of webgpu/vertex_formats.py, as tests/web/test_vertex_formats.py writes it.
/** @import { VertexFormat } from "./manifest.js" */

/** @type {Record<string, VertexFormat>} */
// biome-ignore format: a row for each format
export const VERTEX_FORMATS = {
%s};
"""


def test_the_runtime_has_the_same_table():
    rows = (
        ROW
        % (name, it["bytes"], it["channels"], it["type"], json.dumps(it["isNative"]), *it["words"])
        for name, it in VERTEX_FORMATS.items()
    )
    text = TEXT % "".join(rows)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SCRIPT.write_text(text, "utf-8")
    assert SCRIPT.read_text("utf-8") == text


def test_the_native_formats_are_webgpus():
    types = Path(__file__).parents[2] / "node_modules/@webgpu/types/dist/index.d.ts"
    [listed] = re.findall(r"type GPUVertexFormat =([^;]+);", types.read_text("utf-8"))
    native = {name for name, it in VERTEX_FORMATS.items() if it["isNative"]}
    assert native == VERTEX_FORMATS.keys() & re.findall(r"[\w-]+", listed)
