"""`inspect --view html`, in Chromium."""

import pytest

import dxbc2wgsl
from tests.support.browser import Browser
from tests.support.command import TINT, run_process
from tests.support.fixtures import FOLDER

HOSTILE = "</script><img src=x onerror=alert(1)>é"
OPTIONS = dxbc2wgsl.Options(names={"t0": HOSTILE}, formats={"t0": "R16_UNORM"})
OVERLAPS = """() => {
    const boxes = [...document.querySelectorAll("table, ol")].map((e) => e.getBoundingClientRect());
    const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const isWide = document.documentElement.scrollWidth > innerWidth;
    return isWide || boxes.some((a) => boxes.some((b) => a !== b && meet(a, b)));
}"""


@pytest.fixture(scope="module")
def visit():
    browser = Browser()

    def visit(work, text=None):
        def opened(page):
            page.set_content(text or dxbc2wgsl.inspect(TINT, "html", options=OPTIONS))
            return work(page)

        return browser.with_page(opened)

    yield visit
    browser.close()


def lit(page):
    return page.locator("li.lit").all_inner_texts()


def test_the_commands_page_names_its_file(visit):
    done = run_process("inspect", FOLDER / "tint.dxbc", "--view", "html")
    title = visit(lambda page: page.title(), done.stdout.decode("ascii"))
    assert title.startswith(f"{FOLDER / 'tint.dxbc'}: pixel shader")


def test_pointing_lights_up_the_counterpart_and_names_stay_text(visit):
    def work(page):
        found = []
        for listing, words in [("#disassembly", "sample_"), ("#wgsl", "textureSample")]:
            page.locator(f"{listing} li", has_text=words).hover()
            found.append(lit(page))
        return found, page.inner_text("#bindings"), page.locator("img").count()

    found, bindings, images = visit(work)
    assert found[0] == found[1]
    assert ["sample_" in found[0][0], "textureSample" in found[0][1]] == [True, True]
    assert (HOSTILE in bindings, images) == (True, 0)


def test_a_line_lights_all_of_its_instructions(visit):
    listings = """{
        disassembly: [[4, "mul"], [8, "add"], [12, "ret"]], wgsl: [[[4, 8], "sum"], [[12], "end"]],
        bindings: [{ name: null, wgslName: "host", register: null, group: 0, binding: 1 }],
        warnings: [],
    }"""
    head = dxbc2wgsl.inspect(TINT, "html").rpartition("document.body.append")[0]

    def work(page):
        page.hover("text=sum")
        both = lit(page)
        page.hover("text=add")
        return both, lit(page), page.inner_text("#bindings button")

    text = f"{head}document.body.append(viewer({listings}))</script>"
    assert visit(work, text) == (["mul", "add", "sum"], ["add", "sum"], "host")


def test_a_click_keeps_the_light_and_brings_it_into_view(visit):
    def work(page):
        page.add_style_tag(content="#wgsl { height: 3em }")
        page.locator("#disassembly li", has_text="sample_").click()
        page.hover("h1")
        line, listing = (page.locator(each).bounding_box() for each in ("#wgsl .lit", "#wgsl"))
        return lit(page), 0 <= line["y"] - listing["y"] < listing["height"]

    (_, line), is_in_view = visit(work)
    assert "textureSample" in line and is_in_view


def test_the_keyboard_leads_to_lines(visit):
    def work(page):
        found = []
        for keys in ("Tab ArrowDown ArrowDown ArrowUp", "Tab Tab Enter", "Escape"):
            for key in keys.split():
                page.keyboard.press(key)
            found.append(lit(page))
        page.locator("#warnings button").first.press("Enter")
        return *found, lit(page), page.inner_text("#disassembly li")

    first, binding, none, warning, first_line = visit(work)
    assert (first, none) == ([first_line], [])
    assert any("dcl_constantbuffer" in each for each in binding)
    assert any("var<uniform>" in each for each in binding)
    assert warning[0].startswith("dcl_") and warning != binding


@pytest.mark.parametrize("width", [390, 640, 1280])
def test_nothing_overlaps_or_sticks_out(visit, width):
    def work(page):
        page.set_viewport_size({"width": width, "height": 800})
        return page.locator("table, ol").count(), page.evaluate(OVERLAPS)

    assert visit(work) == (4, False)
