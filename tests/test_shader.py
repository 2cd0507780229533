import contextlib
import gc
import pickle
import tracemalloc

import pytest

from dxbc2wgsl import UnsupportedError, link, translate
from dxbc2wgsl.collector import PausedCollector
from dxbc2wgsl.dxbc.opcodes import ARITHMETIC, TEXTURE
from dxbc2wgsl.dxbc.reader import read_program
from tests.support.fixtures import FOLDER, load

TINT, LIGHTS = load("tint"), load("lights")


def test_the_source_map_leads_from_a_line_to_its_instruction():
    shader = translate(TINT)
    lines = shader.wgsl.split("\n")
    found = {lines[number - 1].strip(): place for number, place in shader.source_map.items()}
    [place] = [place for line, place in found.items() if "discard" in line]
    assert place.disassembly.startswith("discard_nz")
    assert TINT[place.offset] == 13  # its opcode


def instructions_by_line(shader):
    """For each line's text: its own instruction's name, and those of all that it stands for."""
    lines = shader.wgsl.split("\n")
    return {
        lines[number - 1].strip(): (
            place.disassembly.split()[0],
            [each.disassembly.split()[0] for each in place.instructions],
        )
        for number, place in shader.source_map.items()
    }


@pytest.mark.parametrize(
    ("text", "own", "others"),
    [
        ("reflect(", "dp3_sat", "add dp3 rsq mul dp3 add mad dp3_sat"),
        ("pow(", "mad", "log mul exp mad"),
        ("return albedo", "mul", "mul ret"),
        ("for (", "breakc_nz", "loop uge breakc_nz iadd"),
        ("var<uniform>", "dcl_constantbuffer", "dcl_constantbuffer"),
        ("normal: vec4f", "dcl_input_ps", "dcl_input_ps"),
        (") -> @location(0)", "dcl_output", "dcl_output"),
    ],
)
def test_a_line_stands_for_all_that_was_folded_into_it(text, own, others):
    [found] = [at for line, at in instructions_by_line(translate(LIGHTS)).items() if text in line]
    assert found[0] == own and " ".join(found[1]).endswith(others)


def test_the_map_reaches_all_arithmetic_and_every_warning():
    paths = sorted(FOLDER.glob("idioms/*.dxbc")) + sorted(FOLDER.glob("textures/*.dxbc"))
    wanted = reached = 0
    for path in paths:
        blob = path.read_bytes()
        try:
            shader = translate(blob)
        except UnsupportedError:
            continue
        offsets = {each.offset for at in shader.source_map.values() for each in at.instructions}
        code = read_program(blob).code
        computing = {each.offset for each in code if each.opcode.family in (ARITHMETIC, TEXTURE)}
        wanted, reached = wanted + len(computing), reached + len(computing & offsets)
        assert {each.offset for each in shader.warnings if each.disassembly} <= offsets
    assert reached > 0.99 * wanted > 1000


def test_a_changed_buffer_does_not_change_the_map():
    buffer = bytearray(TINT)
    shader = translate(buffer)
    buffer[:] = LIGHTS
    assert shader.source_map == translate(TINT).source_map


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


def test_a_translation_leaves_nothing_for_the_cycle_collector():
    blobs = [path.read_bytes() for path in sorted(FOLDER.rglob("*.dxbc"))]
    accepted = []
    for blob in blobs:  # what is imported on the way may leave garbage of its own
        with contextlib.suppress(UnsupportedError):
            translate(blob)
            accepted.append(blob)
    gc.collect()
    with PausedCollector():
        for blob in accepted:
            translate(blob)
        assert gc.collect() == 0
