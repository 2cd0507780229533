"""test_web.py holds the runtime to the same picture."""

import os
import sysconfig

import numpy as np
from PIL import Image

from tests.examples.test_web import EXPECTED
from tests.support.c import EXAMPLE, WARNINGS, output


def test_the_c_program_draws_what_the_runtime_does(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    flags = "-DCMAKE_C_FLAGS=" + " ".join(WARNINGS)
    output("cmake", "-S", EXAMPLE, "-B", tmp_path, "-G", "Ninja", flags)
    output("cmake", "--build", tmp_path)
    expected = Image.open(EXPECTED).convert("RGB")
    output(tmp_path / "native", tmp_path / "scene.bmp", f"{expected.width}x{expected.height}")
    picture = Image.open(tmp_path / "scene.bmp").convert("RGB")
    difference = abs(np.asarray(picture).astype(int) - np.asarray(expected))
    # Another rasterizer may move some edges. The sparks, the smallest pass, are over 1% of it.
    assert (difference.max(axis=-1) > 8).mean() < 0.003
