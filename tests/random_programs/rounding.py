"""Errors such as a device may make, to find out how much of a result does not depend on them."""

import numpy as np

from tests.support.arithmetic import bits, floats

# As (relative, absolute) errors. Direct3D allows 2^-21 of most, and 0.0008 of a sine.
APPROXIMATED = dict.fromkeys(["div", "rcp", "rsq", "sqrt", "exp"], (2.0**-20, 0))
APPROXIMATED |= {"log": (2.0**-20, 2.0**-20), "sincos": (0, 0.0008)}
ROUNDED = dict.fromkeys(["add", "mul", "mad", "dp2", "dp3", "dp4"], (2.0**-22, 0))


class Rounding:
    """Directions 1 and -1 make the same random errors, in opposite ways. 0 makes none."""

    def __init__(self, direction=0):
        self.direction = direction
        self.random = np.random.default_rng(0)
        self.was_needed = False

    def disturb(self, name, sources, words, written):
        if name in ROUNDED:  # a result that ends in many zeros was not rounded
            written = written & (words & 0x3FF != 0)
        elif name not in APPROXIMATED:
            return words
        self.was_needed |= written.any()
        if not self.direction:
            return words
        relative, absolute = (ROUNDED | APPROXIMATED)[name]
        noise = self.random.uniform(-0.5, 0.5, words.shape)
        errors = self.direction * (noise + np.copysign(0.5, noise))
        with np.errstate(all="ignore"):
            scale = values = floats(words).astype(float)
            if name.startswith("dp"):
                errors = errors[:, :1]  # one result, whichever lanes it goes to
                # The terms are rounded too, and their errors stay when the terms cancel.
                a, b = (floats(source).astype(float) for source in sources)
                scale = abs(a * b)[:, : int(name[2])].max(axis=1, keepdims=True)
                scale = np.maximum(scale, abs(values))
            disturbed = bits(values + errors * (scale * relative + absolute))
        return np.where(written & np.isfinite(values), disturbed, words)
