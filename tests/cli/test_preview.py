"""`dxbc2wgsl preview`, and its page in Chromium."""

import base64
import io
import json
import os
import subprocess
import sys
import threading
from http.client import HTTPConnection
from pathlib import Path
from urllib.request import urlopen

import pytest
from PIL import Image

from dxbc2wgsl.driver.preview.server import Server
from tests.cli.test_page import OVERLAPS
from tests.support.assembler import assemble
from tests.support.browser import Browser
from tests.support.command import COMMAND, MESH, SCALE, TINT, TRUNCATED, lay_out, run_process, tree
from tests.support.engines import unity
from tests.support.fixtures import load
from tests.web.test_engine_defaults import STATE

HOSTILE = "</script><img src=x onerror=alert(1)>"
TINTED = (255, 128, 64)
PATIENCE = 120_000
UNNAMED = """ps_5_0
dcl_constantbuffer CB0[1], immediateIndexed
dcl_output o0.xyzw
dcl_temps 1
mov r0.xyzw, cb0[0].xyzw
%s
mov o0.xyzw, r0.xyzw
ret"""
# Its colour is black unless a constant is above 1, as only the random numbers are.
LARGE = "add_sat r0.xyzw, r0.xyzw, l(-1.0, -1.0, -1.0, 0.0)"
RESOLVING = """ps_5_0
dcl_resource_texture2dms(4) (float,float,float,float) t0
dcl_output o0.xyzw
ldms o0.xyzw, l(128, 20, 0, 0), t0.xyzw, l(3)
ret"""
COUNTING = "loop\nbreakc_z r0.x\niadd r0.x, r0.x, l(-1)\nendloop"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preview")
    game = unity.assets(*(unity.shader(name=each, state=STATE) for each in ("Sprite", HOSTILE)))
    files = {"game.assets": game, "scale.dxbc": SCALE, "cut.dxbc": TRUNCATED}
    files |= {"lit_vs.dxbc": load("scenes/xna_vs"), "lit_ps.dxbc": load("scenes/passed_ps")}
    files |= {
        "lone/reader.dxbc": load("runtime/reader_ps"),
        "lone/resolve.dxbc": assemble(RESOLVING),
    }
    for name, code in {"straight": "", "looping": COUNTING, "large": LARGE}.items():
        files[f"lone/{name}.dxbc"] = assemble(UNNAMED % code)
    lay_out({folder / "in" / name: data for name, data in files.items()})
    assert run_process("preview", folder / "in", "-o", folder / "out", "-j1").returncode == 1
    with Server(str(folder / "out"), 0) as server:
        threading.Thread(target=server.serve_forever).start()
        yield folder / "out", server
        server.shutdown()


@pytest.fixture(scope="module")
def visit(site):
    """Fails for an error of a script, and for a request to any other host."""
    browser, url = Browser(), site[1].url

    def visit(work, address="", before=lambda page: None):
        def opened(page):
            errors = []
            page.on("pageerror", errors.append)
            page.on("request", lambda each: each.url.startswith(url) or errors.append(each.url))
            page.set_default_timeout(PATIENCE)
            before(page)
            page.goto(url + address)
            result = work(page)
            assert errors == []
            return result

        return browser.with_page(opened)

    yield visit
    browser.close()


def picture(canvas):
    encoded = canvas.evaluate("(canvas) => canvas.toDataURL()").partition(",")[2]
    return Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")


def shown(page):
    page.wait_for_selector("[data-state=shown]")
    return picture(page.locator(".picture canvas"))


def test_the_gallery_draws_each_shader_or_says_why_not(visit):
    def work(page):
        page.wait_for_function("document.querySelectorAll('li[data-state]').length === 9")
        cards = page.locator(".cards li")
        states = {
            e.locator(".name").inner_text(): e.get_attribute("data-state") for e in cards.all()
        }
        sphere = picture(cards.filter(has=page.get_by_text("lit", exact=True)).locator("canvas"))
        return states, page.inner_text(".cards"), sphere, page.locator("img").count()

    states, text, sphere, images = visit(work)
    drawn = dict.fromkeys(
        [HOSTILE, "Sprite", "lit", "lone/reader", "lone/large", "lone/resolve"], "drawn"
    )
    assert drawn.items() < states.items() and states["scale"] == "colorless"
    assert "A compute shader draws nothing." in text and "Not built: [" in text
    assert sphere.getpixel((60, 60)) > sphere.getpixel((96, 96)) > sphere.getpixel((140, 140))
    assert images == 0


def test_the_keyboard_finds_a_shader_and_switches_a_keyword(visit):
    def work(page):
        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_selector(".cards li")
        page.keyboard.press("Tab")
        page.keyboard.type("spr fog")
        found = page.locator(".cards .name").all_inner_texts(), page.evaluate(OVERLAPS)
        for key in ("Tab", "Enter"):
            page.keyboard.press(key)
        shown(page)
        while page.evaluate("document.activeElement.id") != "keyword0":
            page.keyboard.press("Tab")
        page.keyboard.press("Space")
        page.wait_for_selector("#wgsl >> text=.Fog")
        shown(page)
        focus = page.evaluate("document.activeElement.id")
        return *found, page.inner_text("#variant"), focus, page.evaluate(OVERLAPS)

    assert visit(work) == (["Sprite"], False, "Sprite/0/FORWARD+FOG", "keyword0", False)


def test_inputs_change_the_picture_and_its_script_draws_the_same(visit, site):
    folder, server = site
    Image.new("RGB", (2, 2), "white").save(folder / "white.png")
    (folder / "wrong.png").write_text("no image")

    def work(page):
        shown(page)
        page.set_input_files("input[aria-label=Picture]", folder / "wrong.png")
        shown(page)
        problem = page.inner_text("#problem")
        page.set_input_files("input[aria-label=Picture]", folder / "white.png")
        first = shown(page)
        page.fill("input[aria-label=Tint]", "0, 1, 0, 1")
        second, unset = shown(page), page.inner_text("#unset")
        script = f"{page.inner_text('#script')}\ndocument.title = 'done';"
        (folder / "own.html").write_text(f"<canvas></canvas><script type=module>{script}</script>")
        page.goto(f"{server.url}own.html")
        page.wait_for_function("document.title === 'done'")
        return problem, first, second, unset, picture(page.locator("canvas"))

    problem, first, second, unset, own = visit(work, f"#shader={HOSTILE}")
    assert "wrong.png is no image" in problem and "Transform" in unset
    assert first.getpixel((256, 256)) == pytest.approx(TINTED, abs=1)
    assert second.getpixel((256, 256)) == (0, 255, 0)
    assert own.tobytes() == second.tobytes()


def test_numbers_are_made_up_for_an_unnamed_buffer_unless_a_loop_may_count_by_them(visit):
    def unset_of(name):
        def work(page):
            shown(page)
            return page.inner_text("#unset")

        return visit(work, f"#shader=lone/{name}")

    assert "Made up for this picture: b0" in unset_of("straight")
    assert "Left at 0: b0" in unset_of("looping")


def test_without_webgpu_the_page_says_so_and_shows_the_rest(visit):
    def work(page):
        page.wait_for_selector("#status >> text=no WebGPU")
        page.click(".cards a >> text=reader")
        page.wait_for_selector("[data-state=shown]")
        return [page.inner_text(each) for each in ("#problem", "#wgsl", "#warnings")]

    problem, wgsl, warnings = visit(
        work, before=lambda page: page.add_init_script("delete Navigator.prototype.gpu")
    )
    assert "no WebGPU" in problem and "@fragment" in wgsl and "unpaired-shader" in warnings


def test_of_ten_thousand_shaders_only_a_screenful_is_made(visit, site):
    def multiply(page):
        for path in ("shaders/bundle.json", "preview/index.json"):
            document = json.loads((site[0] / path).read_text())
            document["programs"] = {f"n{at}": document["programs"]["lit"] for at in range(10_000)}
            page.route(f"**/{path}", lambda route, _, body=document: route.fulfill(json=body))

    def work(page):
        page.wait_for_selector("li[data-state]")
        made = page.locator(".cards li").count()
        page.fill("[type=search]", "n9999")
        page.wait_for_selector("li[data-state=drawn]")
        return made, page.locator(".cards .name").all_inner_texts()

    assert visit(work, before=multiply) == (60, ["n9999"])


def test_each_line_of_a_module_is_tied_to_its_own_instructions(visit, site):
    def work(page):
        shown(page)
        page.locator("#disassembly li", has_text="ret").hover()
        return page.locator("#wgsl .lit").all_inner_texts()

    [line] = visit(work, "#shader=lone/straight")
    assert "return" in line


def test_opened_as_a_file_the_page_says_what_to_do(site):
    def work(page):
        page.goto((site[0] / "index.html").as_uri())
        return page.wait_for_selector("#status >> text=http.server").inner_text()

    browser = Browser()
    try:
        assert "from a file" in browser.with_page(work)
    finally:
        browser.close()


def status_of(port, path, **headers):
    connection = HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_the_server_gives_only_its_folder_and_only_under_its_own_name(site):
    port = site[1].server_port
    assert status_of(port, "/shaders/bundle.json") == 200
    for path in ("/../in/scale.dxbc", "/%2e%2e/in/scale.dxbc", "/..%5cin%5cscale.dxbc", "/%00"):
        assert status_of(port, path) == 404
    assert status_of(port, "/", Host="other.invalid") == 403


def test_the_command_serves_despite_a_failure_and_leaves_nothing(tmp_path):
    lay_out({tmp_path / "in/tint.dxbc": TINT, tmp_path / "in/cut.dxbc": TRUNCATED})
    run_process("preview", tmp_path / "in", "-o", site := tmp_path / "site")
    (temporary := tmp_path / "temporary").mkdir()
    command = [*COMMAND, "preview", tmp_path / "in", "--no-open", "-q"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as process:
        try:
            port = int(process.stdout.readline().split(":")[2].partition("/")[0])
            assert status_of(port, "/preview/index.json") == 200
            views = [*(site / "preview/listings").iterdir(), *(site / "preview/maps").iterdir()]
            assert len(views) == 2 and not list(temporary.glob("*/preview/*/*"))
            for path in views:
                with urlopen(f"http://127.0.0.1:{port}/{path.relative_to(site).as_posix()}") as got:
                    assert got.read() == path.read_bytes()
        finally:
            process.terminate()
    # Windows ends a process with no signal.
    assert sys.platform == "win32" or list(temporary.iterdir()) == []


def test_a_site_is_replaced_and_a_page_of_the_users_is_not(cli):
    lay_out({"tint.dxbc": TINT, "mesh.dxbc": MESH, "mine/index.html": "mine"})
    for name in ("tint", "mesh"):
        cli("preview", f"{name}.dxbc", "-o", "site")
    assert len(list(Path("site/preview/listings").iterdir())) == 1
    assert "would-overwrite" in cli("preview", "tint.dxbc", "-o", "mine", exits=1).stderr
    assert tree("mine") == {"index.html": b"mine"}
