"""Writes Unreal's files with the declarations that read them."""

import zlib
from hashlib import sha1
from itertools import accumulate

import lz4.block

from dxbc2wgsl.engines.unreal import archive as unreal_archive
from dxbc2wgsl.engines.unreal import cache as unreal_cache
from dxbc2wgsl.engines.unreal import code as unreal_code


def code(blob, buffers=("Material",), **lists):
    empty = dict.fromkeys(("views", "samplers", "uavs", "hashes", "textures"), [0, 0xFFFFFFFF])
    resources = unreal_code.RESOURCE_TABLE.build({"used_buffers": 0} | empty | lists)
    names = unreal_code.BUFFER_NAMES.build([name.encode() + b"\0" for name in buffers])
    records = [{"key": ord("p"), "data": bytes(5)}, {"key": ord("u"), "data": names}]
    tail = unreal_code.RECORDS.build(records)
    return resources + blob + tail + (len(tail) + 4).to_bytes(4, "little")


def oodle(data):
    """A Kraken stream of one block that is stored as it is."""
    return b"\xcc\x06" + data


def name_of(each):
    return sha1(each).hexdigest()[:16]


def archive(*codes, pack=lambda data: lz4.block.compress(data, store_size=False), maps=()):
    """`maps` has the numbers of each shader map's shaders."""
    data, shaders = b"", []
    for each in codes:
        packed = pack(each)
        place = {"offset": len(data), "packed_size": len(packed)}
        shaders.append(place | {"size": len(each), "stage": 0})
        data += packed
    lists = {"preloads": [], "indices": [number for each in maps for number in each]}
    lists["map_hashes"] = [bytes([0xA0 + at]) * 20 for at in range(len(maps))]
    firsts = accumulate(map(len, maps), initial=0)
    lists["maps"] = [{"first": at, "count": len(e)} for e, at in zip(maps, firsts, strict=False)]
    hashes = [sha1(each).digest() for each in codes]
    return unreal_archive.ARCHIVE.build(lists | {"hashes": hashes, "shaders": shaders}) + data


def global_cache(is_packed=True, **codes):
    data = unreal_cache.HEADER.build({"count": len(codes)})
    for name, each in codes.items():
        record = b"parameters" + unreal_code.STRING.build(
            zlib.compress(each) if is_packed else each
        )
        record += bytes(20)
        head = {"type": name.encode() + b"\0", "end": 0}
        head["end"] = len(data) + len(unreal_cache.RECORD.build(head)) + len(record)
        data += unreal_cache.RECORD.build(head) + record
    return data
