"""Small files that ask for a great deal. Each takes how many times to repeat its record."""

import gzip
import struct

from UnityPy.helpers.TypeTreeNode import TypeTreeNode

from dxbc2wgsl.engines.effects import layouts as effect_layouts
from tests.support.engines import monogame, renderdoc, sprite, unity, unreal
from tests.support.engines.archives import zipped


def _words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _packed(data):
    return gzip.compress(data, 6, mtime=0)


def parameters(count):
    return _packed(b"MGFX\x0a\1" + _words(0, 0, 0, count) + bytes(18 * count))


def members_of_one_type(count):
    side = int(count**0.5)
    fields = [monogame.parameter("f", 0, 3, 1, 1, [0.0])] * side
    large = monogame.parameter("Tint", 4, 0, 0, 0, members=fields)
    layout = monogame.layouts.effect(monogame.layouts.dialects(10)[0])
    document = layout.parse(monogame.effect(tint=large))
    document.buffers[0].members += [{"parameter": 1, "offset": 0}] * side
    return layout.build(document)


def content_readers(count):
    plain = b"XNBw\5\0" + _words(14 + 5 * count) + b"\xff\xff\xff\x7f" + bytes(5 * count)
    return _packed(plain)


def _effect(heap, body, objects=0, techniques=0):
    counts = _words(effect_layouts.FX_5_0, 0, 0, objects, 0, 0, 0, techniques, len(heap))
    return counts + bytes(40) + _words(techniques, 0, 0, 0, 0) + heap + body


def effect_objects(count):
    return _packed(_effect(bytes(32), bytes(20 * count), objects=count))


def passes_of_one_state(count):
    """Each pass sets its blend factor from the same long list of constants."""
    side = int(count**0.5)
    heap = bytes(4) + _words(side) + _words(1, 0) * side
    one_pass = _words(0, 1, 0) + _words(10, 0, 1, 4)
    return _effect(heap, _words(0, 1, 0) + _words(0, side, 0) + one_pass * side, techniques=1)


def unreal_lists(count):
    return zipped({"a.ushaderbytecode": _words(2, 0, 0, 0, 0, 0, count) + bytes(4 * count)})


def unreal_maps(count):
    """Each map lists the same shaders."""
    side = int(count**0.5)
    return unreal.archive(unreal.code(sprite.PIXEL), maps=[[0] * side * 4] * min(side, 90))


def kni_parameters(count):
    header = b"KNIF\x0c\0\0\0\1\0\x21\0" + _words(0, 20, 0)
    return _packed(header + bytes(3) + monogame.layouts.ZIGZAG.build(count) + bytes(10 * count))


def capture_blocks(count):
    return renderdoc.capture(bytes(count), block=1)


def gzip_streams(count):
    return gzip.compress(b"") * count


def listings(count):
    return zipped({"a.asm": "cs_5_0\nret\n" * count})


def nested_files(count):
    return b" " + b"MGFX\x0a\1DXBC" * count


def unreal_records(count):
    return unreal.archive(sprite.PIXEL + bytes(5 * count) + _words(5 * count + 4))


def false_containers(count):
    return _packed(b"x" + (b"DXBC" + bytes(16) + _words(1, 44, 1, 36)) * count)


def containers_of_many_chunks(count):
    start = 32 + 4 * 256
    one = b"DXBC" + bytes(16) + _words(1, start + 8, 256, *[start] * 256) + b"NONE" + bytes(4)
    return _packed(b"x" + one * (count // 32))


def header_arrays(count):
    return _packed(b"a{1234567}" * count)


def zip_members(count):
    one = zipped({"a": b"a"})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    listing = one[start:end] * (count // 2)
    ending = one[end : end + 12] + _words(len(listing), start) + bytes(2)
    return _packed(one[:start] + listing + ending)


def unity_objects(count):
    types = _words(count) + (_words(1) + b"\0\xff\xff" + bytes(16)) * count
    body = b"2018.4.36f1\0" + _words(19) + b"\0" + types + bytes(32)
    size = 20 + len(body)
    return _packed(struct.pack(">4I4x", len(body), size, 17, size) + body)


def unity_passes(count):
    kind, fields = unity.shader("5.4.1f1")
    fields["m_Script"] = 'Shader "A" { SubShader {' + "Pass {}\n" * count + "} }"
    return _packed(unity.assets((kind, fields), version="5.4.1f1"))


def unity_variants(count):
    """The stages share no keyword, so each variant of one goes with each of the other."""
    variants = [
        unity.Variant(stage, blob, (f"{stage}{number}",))
        for stage, blob in [
            ("progVertex", sprite.VERTEX),
            ("progGeometry", sprite.GEOMETRY),
            ("progFragment", sprite.PIXEL),
        ]
        for number in range(int(count ** (1 / 3)))
    ]
    return unity.bundle(unity.assets(unity.shader(variants=variants)))


FILES = [
    parameters,
    members_of_one_type,
    content_readers,
    effect_objects,
    passes_of_one_state,
    unreal_lists,
    unreal_maps,
    kni_parameters,
    capture_blocks,
    gzip_streams,
    listings,
    nested_files,
    unreal_records,
    false_containers,
    containers_of_many_chunks,
    header_arrays,
    zip_members,
    unity_objects,
    unity_passes,
    unity_variants,
]


def node(type, *children):
    return TypeTreeNode(0, type, "field", 0, 0, list(children), 0, None, 0, 0)


def vector(element):
    return node("vector", node("Array", node("int"), element))
