"""One file of each format. Each holds a vertex and a pixel shader that draw Picture times Tint."""

import gzip

from tests.support.engines import bgfx, monogame, renderdoc, sprite, unity, unreal
from tests.support.engines.archives import zipped

_UNREAL = unreal.code(sprite.VERTEX), unreal.code(sprite.PIXEL)
_UNITY = unity.assets(unity.shader(), unity.compute_shader())
_BGFX = {"vs_sprite": bgfx.shader(sprite.VERTEX), "fs_sprite": bgfx.shader(sprite.PIXEL)}

FILES = {
    "sprite.mgfxo": monogame.effect(),
    "sprite.xnb": monogame.xnb(monogame.effect(), flags=0x40),
    "kni.fxo": monogame.kni(),
    "kni.xnb": monogame.xnb(monogame.kni(), flags=0xC0, method=3),
    "fork.mgfxo": monogame.effect(dialect=monogame.layouts.dialects(11)[1]),
    "frame.rdc": renderdoc.capture(sprite.VERTEX + bytes(99) + sprite.PIXEL),
    "zstd.rdc": renderdoc.capture(sprite.VERTEX + bytes(99) + sprite.PIXEL, 4),
    "fs_sprite.bin": _BGFX["fs_sprite"],
    "sprite.bin.h": bgfx.header(**_BGFX),
    "sprite4.fxo": sprite.EFFECT_4,
    "sprite5.fxo": sprite.EFFECT_5,
    "sprite.assets": _UNITY,
    "old.assets": unity.assets(unity.shader("5.4.1f1"), version="5.4.1f1"),
    "sprite.bundle": unity.bundle(_UNITY),
    "sprite.ushaderbytecode": unreal.archive(*_UNREAL),
    "cache.bin": unreal.global_cache(FSpriteVS=_UNREAL[0], FSpritePS=_UNREAL[1]),
    "sprite.zip": zipped({"Content/sprite.xnb": monogame.xnb(monogame.effect())}),
    "sprite.mgfxo.gz": gzip.compress(monogame.effect(), mtime=0),
}


def _enabled(layout):
    return layout.parse(bytes(layout.sizeof())) | {"stencil_enable": True, "depth_enable": True}


_STATES = {
    "blend": _enabled(monogame.layouts.BLEND),
    "depth_stencil": _enabled(monogame.layouts.DEPTH_STENCIL),
    "rasterizer": _enabled(monogame.layouts.RASTERIZER),
}
# Arguments of `monogame.effect` that give it every kind of state.
MONOGAME_STATE = {
    "techniques": [monogame.technique("Plain", 1, **_STATES)],
    "sampler_state": dict.fromkeys(["filter", "max_anisotropy", "max_mip_level", "lod_bias"], 1)
    | {"address": [0, 1, 3], "border_color": [0] * 4},
}
