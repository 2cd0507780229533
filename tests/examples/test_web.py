"""UPDATE_SNAPSHOTS=1 rewrites the expected picture, which is also the README's."""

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

EXPECTED = FOLDER.parent / "docs/images/renderer.png"
# Without these, headless Chromium loses the device when it presents to a canvas.
CANVAS_FLAGS = ("--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader")


@pytest.fixture
def site(tmp_path):
    ignored = shutil.ignore_patterns("shaders")
    shutil.copytree(FOLDER.parent / "examples/web", tmp_path, ignore=ignored, dirs_exist_ok=True)
    arguments = ["build", str(tmp_path / "hlsl"), "-o", str(tmp_path / "shaders"), "-j", "1"]
    built = CliRunner().invoke(commands, arguments)
    assert built.exit_code == 0, built.output
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    browser = Browser(*CANVAS_FLAGS)
    yield browser
    browser.close()


def test_the_page_fills_its_window_with_its_picture(site, browser):
    def visit(page):
        page.set_viewport_size({"width": 200, "height": 300})
        page.goto(f"{site}?time=2")
        state = page.wait_for_selector("body[data-state]", state="attached", timeout=120_000)
        assert state.get_attribute("data-state") == "drawn", page.inner_text("#status")
        page.evaluate("delete document.body.dataset.state")
        page.set_viewport_size({"width": 640, "height": 360})
        page.wait_for_selector("body[data-state]", state="attached", timeout=120_000)
        return page.screenshot()

    picture = Image.open(io.BytesIO(browser.with_page(visit))).convert("RGB")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        picture.save(EXPECTED, optimize=True)
    difference = abs(np.asarray(picture).astype(int) - np.asarray(Image.open(EXPECTED)))
    # Another rasterizer may move some edges. The sparks, the smallest pass, are over 1% of it.
    assert (difference.max(axis=-1) > 8).mean() < 0.003


LOSES_EVERY_DEVICE = """
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
        const device = await requestDevice.call(this, descriptor);
        setTimeout(() => device.destroy());
        return device;
    };"""


def test_the_page_says_why_it_cannot_draw(site, browser, tmp_path):
    def failure(url, script=""):
        def visit(page):
            page.add_init_script(script)
            page.goto(url)
            page.wait_for_selector("body[data-state=failed]", state="attached", timeout=120_000)
            return page.inner_text("#status")

        return browser.with_page(visit)

    assert "lost 3 times" in failure(site, LOSES_EVERY_DEVICE)
    assert "no WebGPU" in failure(site, "delete Navigator.prototype.gpu")
    assert "from a file" in failure((tmp_path / "index.html").as_uri())
    shutil.rmtree(tmp_path / "shaders")
    assert "dxbc2wgsl build" in failure(site)
