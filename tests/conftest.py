import importlib

import pytest

from tests.support.recording import Recorder, schedule_coverage_tests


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
