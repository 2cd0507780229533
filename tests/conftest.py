import importlib

import pytest


@pytest.fixture(scope="session", params=["wgpu", "chromium"])
def backend(request):
    """Something with `dispatch` and `draw`. `-k wgpu` or `-k chromium` selects one."""
    if request.param == "wgpu":
        yield importlib.import_module("dxbc2wgsl.gpu")
        return
    browser = importlib.import_module("tests.support.browser").Browser()
    yield browser
    browser.close()
