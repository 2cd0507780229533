import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "docs/make_support.py"))


def test_the_page_is_what_the_tables_say():
    assert SCRIPT["PAGE"].read_text("utf-8") == SCRIPT["page"](), "run python docs/make_support.py"
