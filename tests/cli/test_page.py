"""`inspect --view html`, in Chromium."""

import dxbc2wgsl
from tests.support.browser import Browser
from tests.support.command import TINT, run_process
from tests.support.fixtures import FOLDER

HOSTILE = "<img src=x onerror=alert(1)>é"


def test_the_command_writes_the_page():
    done = run_process("inspect", FOLDER / "tint.dxbc", "--view", "html")
    assert done.stdout.decode() == dxbc2wgsl.inspect(TINT, "html")


def test_pointing_lights_up_the_counterpart_and_names_stay_text():
    options = dxbc2wgsl.Options(names={"t0": HOSTILE}, formats={"t0": "R16_UNORM"})
    text = dxbc2wgsl.inspect(TINT, "html", options=options)

    def visit(page):
        requests = []
        page.on("request", requests.append)
        page.set_content(text)
        found = []
        for listing, words in [("#disassembly", "sample_"), ("#wgsl", "textureSample")]:
            page.locator(f"{listing} li", has_text=words).hover()
            found.append(page.locator("li.lit").all_inner_texts())
        tables = [page.inner_text(table) for table in ("#bindings", "#warnings")]
        return found, tables, page.locator("img").count() + len(requests)

    browser = Browser()
    try:
        found, (bindings, warnings), foreign = browser.with_page(visit)
    finally:
        browser.close()
    assert found[0] == found[1]
    assert ["sample_" in found[0][0], "textureSample" in found[0][1]] == [True, True]
    assert HOSTILE in bindings
    assert "needs-feature" in warnings
    assert foreign == 0
