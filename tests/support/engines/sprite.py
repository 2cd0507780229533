"""The shaders of fixtures/engines/sprite.hlsl, which each engine's writer wraps."""

from tests.support.fixtures import FOLDER, load

VERTEX, PIXEL, FOG, NAMED_PIXEL, INSTANCED, COMPUTE = (
    load(f"engines/sprite_{name}")
    for name in ("vs", "ps", "fog_ps", "named_ps", "instanced_vs", "cs")
)
GEOMETRY = (FOLDER / "engines/sprite_gs.cso").read_bytes()
EFFECT_4, EFFECT_5 = ((FOLDER / f"engines/passes_fx{n}.fxo").read_bytes() for n in (4, 5))

OFFSETS = {"Transform": 0, "Tint": 80, "Fog": 96}
BUFFER_SIZE = 112
