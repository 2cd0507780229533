"""The compiled shaders in fixtures/."""

from pathlib import Path

FOLDER = Path(__file__).parents[2] / "fixtures"


def load(name):
    """`load("tint")`, `load("textures/gather")`; the suffix is optional."""
    return (FOLDER / f"{name.removesuffix('.dxbc')}.dxbc").read_bytes()
