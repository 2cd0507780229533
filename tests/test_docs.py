"""Runs what the manual shows.

A page's `sh` and `python` blocks run in order, in one scratch folder and one namespace. A block
that cannot run here follows a line `<!-- not run: the reason -->`.
"""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

import dxbc2wgsl
from dxbc2wgsl.passes.pipeline import PASSES

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n+)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
# Installing is covered by test_packaging.py, and the rest would start this suite again.
SETS_UP = re.compile(r"\b(pip|npm|apt-get) install\b|tests/run\.py|\.ci/run|\bpytest\b|-m venv\b")

RUN_STEPS = """
import json, subprocess, sys
namespace = {"__name__": "__main__"}
for language, code in json.loads(sys.argv[1]):
    print("running", code, sep="\\n", file=sys.stderr, flush=True)
    if language == "python":
        exec(code, namespace)
    else:
        subprocess.run(["bash", "-eo", "pipefail", "-c", code], check=True)
"""


def blocks(page, *languages):
    found = BLOCK.findall(page.read_text("utf-8"))
    return [(name, code) for excuse, name, code in found if name in languages and not excuse]


def without_setup(script):
    return "\n".join(
        " && ".join(command for command in line.split(" && ") if not SETS_UP.search(command))
        for line in script.splitlines()
    )


def steps(page):
    for language, code in blocks(page, "python", "sh", "bash", "yaml", "cmake"):
        match language:
            case "python":
                yield language, code
            case "yaml":
                for job in yaml.safe_load(code)["jobs"].values():
                    yield from (("sh", without_setup(step.get("run", ""))) for step in job["steps"])
            case "cmake":
                yield "sh", f"cat > CMakeLists.txt <<'END'\n{code}END"
                yield "sh", "cmake -B built -G Ninja; cmake --build built; ls built/wgsl/*.wgsl"
            case _:
                yield "sh", without_setup(code)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def pages_with(find):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if list(find(page))], ids=name_of
    )


@pages_with(steps)
def test_the_commands_and_code_run(page, tmp_path):
    for name in ("fixtures", "examples", "benchmarks"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "shaders").mkdir()  # stands for the reader's own
    for name in ("mesh", "scale", "tint"):
        shutil.copy(ROOT / f"fixtures/{name}.dxbc", tmp_path / "shaders")
    first = {"PATH": sysconfig.get_path("scripts"), "NODE_PATH": str(ROOT / "node_modules")}
    paths = {name: path + os.pathsep + os.environ.get(name, "") for name, path in first.items()}

    command = [sys.executable, "-c", RUN_STEPS, json.dumps(list(steps(page)))]
    subprocess.run(command, cwd=tmp_path, env=os.environ | paths, check=True, timeout=600)


@pages_with(lambda page: blocks(page, "toml", "json"))
def test_the_configs_and_json_load(page, tmp_path):
    for _, text in blocks(page, "json"):
        json.loads(text)
    for _, text in blocks(page, "toml"):
        (tmp_path / "dxbc2wgsl.toml").write_text(text, "utf-8")
        dxbc2wgsl.Config.load(tmp_path / "dxbc2wgsl.toml")


def links(page):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", page.read_text("utf-8")))


@pages_with(links)
def test_the_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_option_and_public_name_is_in_the_manual():
    options = (ROOT / "docs/options.md").read_text("utf-8")
    for kind in (dxbc2wgsl.Options, dxbc2wgsl.SamplerState):
        assert [
            name for name in kind.__dataclass_fields__ if f"- **`{name}`**" not in options
        ] == []
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in dxbc2wgsl.__all__ if name not in manual] == []


def test_the_lists_of_flags_are_complete_and_as_the_commands_have_them():
    script = runpy.run_path(str(ROOT / "docs/make_flags.py"))
    texts = [page.read_text("utf-8") for page in script["PAGES"]]
    assert texts == [*map(script["filled"], script["PAGES"])], "run python docs/make_flags.py"
    listed = [name for text in texts for _, name, _ in script["LIST"].findall(text)]
    assert sorted(listed) == sorted([*script["COMMANDS"], *script["GROUPS"]])


def test_the_architecture_page_has_the_passes_in_order():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    section = page.partition("## The passes")[2].partition("\n## ")[0]
    subjects = re.findall(r"^- ((?:`[\w-]+`(?:,|\s+and)?\s+)+)", section, re.MULTILINE)
    assert re.findall(r"`(.+?)`", "".join(subjects)) == list(PASSES)


def test_the_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(map(name_of, PAGES)) - linked == {"README.md"}
