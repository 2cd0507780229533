"""Run with SAVE_PICTURE=docs/images/mesh.png to refresh the README's picture."""

import functools
import io
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from dxbc2wgsl_cli.main import commands
from tests.support.browser import Browser
from tests.support.fixtures import FOLDER

BACKGROUND = (20, 22, 28)
# Without these, headless Chromium loses the device when it presents to a canvas.
CANVAS_FLAGS = ("--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader")


@pytest.fixture
def site(tmp_path):
    ignored = shutil.ignore_patterns("shaders")
    shutil.copytree(FOLDER.parent / "examples/web", tmp_path, ignore=ignored, dirs_exist_ok=True)
    blobs = [str(FOLDER / name) for name in ("mesh.dxbc", "tint.dxbc")]
    linked = CliRunner().invoke(commands, ["link", *blobs, "-o", str(tmp_path / "shaders")])
    assert linked.exit_code == 0, linked.output
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def picture_of(url):
    def visit(page):
        page.goto(url)
        state = page.wait_for_selector("body[data-state]", timeout=120_000)
        assert state.get_attribute("data-state") == "drawn", page.inner_text("#status")
        return page.locator("canvas").screenshot()

    browser = Browser(*CANVAS_FLAGS)
    try:
        return browser.with_page(visit)
    finally:
        browser.close()


def test_the_page_draws_a_lit_textured_torus(site):
    png = picture_of(site)
    if path := os.environ.get("SAVE_PICTURE"):
        Image.open(io.BytesIO(png)).save(path, optimize=True)
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)
    covered = abs(pixels - BACKGROUND).max(axis=-1) > 3
    assert 0.2 < covered.mean() < 0.5
    assert not covered[180, 320], "the hole is in the middle"

    red, _, blue = pixels.transpose(2, 0, 1)
    orange = covered & (red > 4 * blue)
    assert orange.sum() > covered.sum() / 3
    assert (covered & (blue > 3 * red)).sum() > covered.sum() / 3

    # The shader gives albedo * 0.55 * (0.5 + saturate(N.L)) ** 2, lit from the upper left.
    assert abs(red[orange].min() - 240 * 0.55 * 0.25) <= 3
    rows, columns = np.nonzero(orange & (red == 255))
    assert rows.mean() < 180
    assert columns.mean() < 320
