import subprocess
import sys
from pathlib import Path

import numpy as np

SCRIPT = Path(__file__).parents[2] / "examples" / "training" / "train.py"


def test_the_loss_falls_as_numpys_does():
    output = subprocess.check_output([sys.executable, SCRIPT, "--steps", "32"], text=True)
    steps, shaders, reference = np.loadtxt(output.splitlines()[1:]).T
    assert len(steps) == 32
    assert shaders[-1] < shaders[0] / 2
    np.testing.assert_allclose(shaders, reference, rtol=1e-3)
