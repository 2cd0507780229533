"""Writes MonoGame's files with the declarations that read them."""

from itertools import accumulate

import brotli
import lz4.block

from dxbc2wgsl.engines.monogame import layouts
from tests.support.engines.sprite import BUFFER_SIZE, FOG, OFFSETS, PIXEL, VERTEX

NO_STATE = dict.fromkeys(("blend", "depth_stencil", "rasterizer"))


def parameter(name, shape, type, rows, columns, default=None, elements=(), members=()):
    fields = {"name": name, "shape": shape, "type": type, "rows": rows, "columns": columns}
    lists = {"elements": list(elements), "members": list(members), "default": default}
    return fields | lists | {"semantic": "", "annotations": 0}


def shader(code, sampler_state=None):
    sampler = {"type": 0, "texture_register": 0, "sampler_register": 0, "name": "", "parameter": 3}
    sampler |= {"has_state": bool(sampler_state), "state": sampler_state}
    return {
        "stage": int(code == VERTEX),
        "model": [4, 0],
        "resources": [],
        "source_file": "sprite.fx",
        "entry_point": "Place" if code == VERTEX else "Paint",
        "code": code,
        "samplers": [] if code == VERTEX else [sampler],
        "buffers": [0],
        "attributes": [],
    }


def technique(name, pixel, pass_name="", vertex=0, compute=-1, **states):
    stages = dict.fromkeys(("hull", "domain", "geometry"), -1)
    stages |= {"vertex": vertex, "pixel": pixel, "compute": compute}
    states = NO_STATE | states
    flags = {f"has_{key}": bool(state) for key, state in states.items()}
    one = {"name": pass_name, "annotations": 0, "stages": stages} | states | flags
    return {"name": name, "annotations": 0, "passes": [one]}


def effect(
    version=10,
    profile=1,
    techniques=None,
    sampler_state=None,
    tint=None,
    pixel=PIXEL,
    vertex=VERTEX,
    dialect=None,
    more_shaders=(),
):
    dialect = dialect or layouts.dialects(version)[0]
    members = [{"parameter": at, "offset": offset} for at, offset in enumerate(OFFSETS.values())]
    body = layouts.effect(dialect).build(
        {
            "profile": profile,
            "hash": 0,
            "buffers": [{"name": "", "instance_name": "", "size": BUFFER_SIZE, "members": members}],
            "shaders": [
                shader(VERTEX) | {"code": vertex},
                shader(pixel, sampler_state),
                shader(FOG),
                *more_shaders,
            ],
            "parameters": [
                parameter("Transform", 2, 3, 4, 4, [0.0] * 16),
                tint or parameter("Tint", 1, 3, 1, 4, [1, 0.5, 0.25, 1]),
                parameter("Fog", 1, 3, 1, 4, [0.0] * 4),
                parameter("Picture", 3, 7, 0, 0),
            ],
            "techniques": techniques or [technique("Plain", 1), technique("Foggy", 2, "P0")],
        }
    )
    return body + b"MGFX" * (dialect.version >= 10 and not dialect.is_kni)


def kni(version=12, backends=(0x11, 0x21), **others):
    """Each backend but Direct3D 11 gets bytes that are no effect."""
    own = effect(dialect=layouts.KNI, **others)
    bodies = [layouts.XNB_EFFECT.build(own if each == 0x21 else b"\xff" * 9) for each in backends]
    offsets = accumulate(map(len, bodies), initial=10 + 10 * len(backends))
    rows = [
        {"id": each, "hash": 0, "offset": at} for each, at in zip(backends, offsets, strict=False)
    ]
    return layouts.KNI_HEADER.build({"version": version, "backends": rows}) + b"".join(bodies)


def xnb(content, flags=0, reader="EffectReader", method=None):
    name = f"Microsoft.Xna.Framework.Content.{reader}, MonoGame.Framework"
    readers = {"readers": [{"name": name, "version": 0}], "shared_resources": 0, "first_reader": 1}
    plain = layouts.XNB_BODY.build(readers | {"objects": layouts.XNB_EFFECT.build(content)})
    body = lz4.block.compress(plain, store_size=False) if flags else plain
    body = brotli.compress(plain) if method == layouts.NAMED_BROTLI else body
    header = {"platform": ord("w"), "version": 5, "flags": flags, "plain_size": len(plain)}
    size = len(body) + (16 if method else 14 if flags else 10)
    return layouts.XNB.build(header | {"method": method, "size": size, "body": body})
