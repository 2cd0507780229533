import importlib
import itertools
import os
import sys
from pathlib import Path

import pytest

from tests.support.recording import Recorder, schedule_coverage_tests

collect_ignore = [] if sys.platform == "win32" else ["windows"]
_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def _a_cache_for_fixtures(tmp_path_factory):
    """The user's own is never touched."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DXBC2WGSL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def cache_folder(_a_cache_for_fixtures, monkeypatch):
    """Each test starts with none, in its own process and in those that it starts."""
    folder = Path(os.environ["DXBC2WGSL_CACHE_DIR"], str(next(_numbers)))
    monkeypatch.setenv("DXBC2WGSL_CACHE_DIR", str(folder))
    return folder


@pytest.fixture(scope="session", params=["wgpu", "chromium"])
def backend(request):
    """Something with `dispatch` and `draw`. `-k wgpu` or `-k chromium` selects one."""
    if request.param == "wgpu":
        yield Recorder(importlib.import_module("dxbc2wgsl.gpu"))
        return
    browser = importlib.import_module("tests.support.browser").Browser()
    yield Recorder(browser)
    browser.close()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config, items):
    collected = list(items)
    yield
    schedule_coverage_tests(config, collected, items)
