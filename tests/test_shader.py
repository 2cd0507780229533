import gc
import pickle
import tracemalloc

import pytest

from dxbc2wgsl import link, translate
from tests.support.fixtures import load

TINT = load("tint")


def test_the_source_map_leads_from_a_line_to_its_instruction():
    shader = translate(TINT)
    lines = shader.wgsl.split("\n")
    found = {lines[number - 1].strip(): place for number, place in shader.source_map.items()}
    [place] = [place for line, place in found.items() if "discard" in line]
    assert place.disassembly.startswith("discard_nz")
    assert TINT[place.offset] == 13  # its opcode
    assert not any(line.startswith(("@", "fn ")) for line in found)


def test_a_pair_survives_pickling():
    pair = link(load("stages/bindings_vs"), load("stages/bindings_ps"))
    copy = pickle.loads(pickle.dumps(pair))
    assert copy.bind_group_layouts() == pair.bind_group_layouts()
    for name in ("wgsl", "stage", "entry_point", "warnings", "reflection", "source_map"):
        assert getattr(copy.fragment, name) == getattr(pair.fragment, name)


def test_a_buffer_may_change_after_it_was_translated():
    buffer = bytearray(TINT)
    shaders = [translate(buffer), translate(memoryview(buffer))]
    buffer[:] = bytes(len(buffer))
    for shader in shaders:
        assert shader.source_map == translate(TINT).source_map


@pytest.mark.parametrize("wrong", ["tint.dxbc", 1000, None])
def test_what_is_not_bytes_is_a_type_error(wrong):
    with pytest.raises(TypeError, match="bytes"):
        translate(wrong)


def test_a_shader_does_not_keep_its_ir():
    blob = load("flow/call_switch")
    translate(blob)
    tracemalloc.start()
    shaders = [translate(blob) for _ in range(20)]
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept / len(shaders) < 8000 + 3 * len(shaders[0].wgsl)
