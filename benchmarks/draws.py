"""Times the JavaScript of many draws with their own constants: the runtime against plain WebGPU.

Both draw the mesh program of examples/web in Chromium, and must give the same picture. The time
runs from the first command to the return of `submit`.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import dxbc2wgsl

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT))

from tests.support.browser import Browser  # noqa: E402

MEASURE = "async ([script, ...rest]) => (await import(script)).measure(...rest)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=30)
    arguments = parser.parse_args()
    example, script = ROOT / "examples/web", Path(__file__).resolve().with_suffix(".mjs")
    with tempfile.TemporaryDirectory() as folder:
        config = dxbc2wgsl.Config.load(example / "dxbc2wgsl.toml")
        dxbc2wgsl.build(example / "hlsl", folder, config, only=["mesh"], workers=1)

        def measure(page):
            page.goto(Browser.page.as_uri())
            urls = [script.as_uri(), Path(folder).as_uri()]
            return page.evaluate(MEASURE, [*urls, arguments.draws, arguments.rounds])

        browser = Browser("--allow-file-access-from-files")
        try:
            results = browser.with_page(measure)
        finally:
            browser.close()
    pixels = results["hand"]["pixels"]
    if pixels != results["runtime"]["pixels"] or len(set(pixels)) < 3:
        sys.exit("The two pictures differ, or are blank.")
    for name, summary in (("median", statistics.median), ("least", min)):
        hand, ours = (summary(results[way]["times"]) for way in ("hand", "runtime"))
        ratio = ours / hand if hand else float("nan")
        print(f"{name:6} by hand {hand:.1f} ms, runtime {ours:.1f} ms, ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
