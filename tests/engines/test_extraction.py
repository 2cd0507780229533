import gzip
import io
import os
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from dxbc2wgsl import EmbeddedShader, Error, MalformedError, extract, translate
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.instructions import PIXEL, VERTEX
from dxbc2wgsl.dxbc.reader import read_program
from dxbc2wgsl.files import c_headers
from dxbc2wgsl.files.search import WINDOW, scan
from tests.support import fixtures
from tests.support.assembler_containers import container

SAMPLES = Path(__file__).parents[1] / "dxbc/samples"
WRAPPED = fixtures.FOLDER / "wrapped"
GLOW, TINT = fixtures.load("wrapped/glow"), fixtures.load("tint")
HEADER = (WRAPPED / "glow.h").read_text()


def blobs(source):
    return [shader.blob for shader in extract(source)]


def listed(values, form="{}"):
    return ", ".join(form.format(value) for value in values)


def zipped(compression):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        archive.writestr("glow.cso", GLOW)
        archive.writestr("tint.cso", TINT)
    return file.getvalue()


@pytest.mark.parametrize("form", [bytes, bytearray, memoryview])
def test_a_bare_blob_is_itself(form):
    assert list(extract(form(TINT))) == [EmbeddedShader(TINT, "", 0)]


@pytest.mark.parametrize("form", [str, Path])
def test_a_path_may_have_any_name(tmp_path, form):
    path = tmp_path / "mön shader.h"
    path.write_bytes(TINT)
    assert blobs(form(path)) == [TINT]


@pytest.mark.parametrize("name", ["glow_fx4.fxo", "glow_fx5.fxo"])
def test_an_effect_gives_each_shader_once(name):
    data = (WRAPPED / name).read_bytes()
    shaders = list(extract(data))
    assert [read_program(shader.blob).stage for shader in shaders] == [VERTEX, PIXEL]
    assert all(data.startswith(shader.blob, shader.offset) for shader in shaders)


@pytest.mark.parametrize("start", [b"MGFX\x0a\x01", b"FSH\x0b", b"\x01\x20\xff\xfe"])
def test_a_wrapper_gives_its_sound_shaders_and_then_names_the_damage(start):
    data = start + GLOW + b"\x01" + TINT
    assert blobs(data) == [GLOW, TINT]
    shaders = extract(data[:-1])
    assert next(shaders).blob == GLOW
    with pytest.raises(MalformedError, match="cut short") as caught:
        next(shaders)
    assert caught.value.offset == len(start) + len(GLOW) + 1


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_an_archive(compression):
    assert blobs(zipped(compression)) == [GLOW, TINT]


def test_dxil_is_given_for_translate_to_refuse():
    dxil = container([(b"DXIL", bytes(24))])
    assert blobs(b"FSH\x0b" + dxil) == [dxil]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_header_as_editors_save_it(encoding, newline):
    data = f"// © Zoë\n{HEADER}".replace("\n", newline).encode(encoding)
    assert list(extract(data)) == [EmbeddedShader(GLOW, "g_pixel", 0)]


@pytest.mark.parametrize(
    "declaration",
    [
        f"static const DWORD tint[] = {{ {listed(memoryview(TINT).cast('I'), '{:#010x}')} }};",
        f"const uint32_t tint[N * 2]={{{listed(memoryview(TINT).cast('I'), '{}UL')},}};",
        f"const signed char tint[] = {{ {listed(memoryview(TINT).cast('b'))} }};",
        f"unsigned char tint[] = {{ {listed(TINT, '0{:o} /* 1, */ // }}{{' + chr(10))} }};",
        f"constexpr std::array<std::uint8_t, 9> tint{{{{ {listed(TINT, '0X{:X}')} }}}};",
        f"const uint8_t tint[] = {{ {listed(b'FSH' + bytes(9) + TINT)} }};",
        f"#if 0\nBYTE old[] = {{ {listed(GLOW)} }};\n#else\nBYTE tint[] = {{ {listed(TINT)} }};",
    ],
    ids=["DWORD", "suffixes", "signed", "octal and comments", "std::array", "bgfx", "#else"],
)
def test_arrays_of_every_spelling_among_other_code(declaration):
    others = 'float weights[] = { 0.5f };\nint sizes[] = { 1, 2 };\nchar *glob = "/*";\n'
    shaders = extract(f"#pragma once\n{others}{HEADER}\n{declaration}".encode())
    assert [(each.name, each.blob) for each in shaders] == [("g_pixel", GLOW), ("tint", TINT)]


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (b"", "not-a-shader", "empty"),
        (b"int sizes[] = { 1, 2 };", "not-a-shader", "no DXBC was found"),
        (TINT[:-4], "truncated", "promises"),
        (HEADER[:-200].encode(), "truncated", "in the array 'g_pixel'"),
        (b"BYTE wide[] = { 68, 88, 66, 67, 256 };", "bad-header", "is '256'"),
        (b"BYTE bad[] = { 68, 88, 66, 67, 1x };", "bad-header", "element 4 of the array 'bad'"),
        ((WRAPPED / "glow_fx4.fxo").read_bytes()[:-4], "bad-container", "fx_4 effect, cut short"),
        ((SAMPLES / "ps_3_0.cso").read_bytes()[:-4], "truncated", "end token"),
        ((SAMPLES / "fx_2_0.cso").read_bytes()[:-8], "bad-engine-file", "fx_2_0"),
        (container([(b"LIBF", TINT), (b"LIBH", b"")]), "shader-library", "no entry point"),
        (b"MGFX\x0a\x00void main() {}", "other-platform", "MonoGame effect with no DXBC"),
        (gzip.compress(b"notes"), "not-a-shader", "archive with no shader"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_with_no_shader_is_told_what_it_is(data, code, cause):
    with pytest.raises(Error, match=cause) as caught:
        blobs(data)
    assert caught.value.code == code


@pytest.mark.parametrize("before", [len(TINT), 37, 36, 35, 4, 1, 0])
def test_a_shader_is_found_once_wherever_the_window_ends(before):
    data = bytes(WINDOW - before) + TINT + GLOW
    marks = scan(io.BytesIO(data), len(data))
    start = WINDOW - before
    assert [mark.offset for mark in marks] == [start, start + len(TINT)]


class Metered(io.BytesIO):
    bytes_read = 0

    def read(self, size):
        data = super().read(size)
        self.bytes_read += len(data)
        return data


@pytest.mark.parametrize(
    "mark",
    [
        b"DXBC",
        TINT[:60],
        b"DXBC" + struct.pack("<16x4I", 1, 100_000, 1, 50_000),
        b"DXBC" + struct.pack("<16x3I", 1, 100_000, 256) + struct.pack("<I", 1060) * 255,
    ],
    ids=["magic", "real header", "far chunk", "long table"],
)
def test_false_marks_hide_nothing_and_cost_linear_reading(mark):
    file = Metered(mark * (200_000 // len(mark)) + TINT)
    size = len(file.getvalue())
    found = [each.offset for each in scan(file, size) if each.is_shader()]
    assert found == [size - len(TINT)]
    assert file.bytes_read < 5 * size


def test_a_large_archive_is_never_held_in_memory(tmp_path):
    path = tmp_path / "large.pak"
    with path.open("wb") as file:
        file.seek(100 << 20)
        file.write(TINT)
    tracemalloc.start()
    try:
        assert list(extract(path)) == [EmbeddedShader(TINT, "", 100 << 20)]
        assert tracemalloc.get_traced_memory()[1] < 4 * WINDOW
    finally:
        tracemalloc.stop()


def array(name, content):
    return f"BYTE {name}[] = {{ {listed(content)} }};\n".encode()


def test_a_repeat_leaves_its_name():
    header = array("a", TINT) + array("b", GLOW) + array("c", TINT) + array("a", TINT)
    assert [(each.name, each.aliases) for each in extract(header)] == [("a", ("c",)), ("b", ())]


def test_a_bad_array_costs_only_itself():
    shaders = extract(b"BYTE bad[] = { 68, 88, 66, 67, 1x };" + array("tint", TINT))
    assert next(shaders).blob == TINT
    with pytest.raises(MalformedError, match="the array 'bad'"):
        next(shaders)


@pytest.mark.parametrize(
    ("data", "offset"),
    [
        *((TINT + GLOW[:length], len(TINT)) for length in (2, 4, 35, 36, 200, -1)),
        (TINT + TINT + GLOW[:200], 2 * len(TINT)),
        (b"PAK" + TINT + bytes(5) + GLOW[:200], len(TINT) + 8),
        (GLOW[:200] + TINT, 0),
        (TINT + GLOW[:20] + GLOW, len(TINT)),
        (TINT + GLOW[:20] + b"\x09" + GLOW[21:], len(TINT)),
        (TINT[:-8] + GLOW, len(TINT) - 8),
        (array("a", TINT + GLOW[:200]), len(TINT)),
    ],
    ids=lambda value: str(value) if isinstance(value, int) else "",
)
def test_a_damaged_shader_beside_a_sound_one_is_warned_of(data, offset):
    (warning,) = [warning for shader in extract(data) for warning in shader.warnings]
    assert warning.code == "unread-shader"
    assert f"byte {offset:,} " in warning.message


@pytest.mark.parametrize("tail", [bytes(64), b"\r\n", b"made by a DXBC tool", GLOW])
def test_padding_and_other_data_are_no_damage(tail):
    assert [shader.warnings for shader in extract(TINT + tail)][-1] == ()


def test_a_long_array_of_bytes_is_not_parsed_one_element_at_a_time(monkeypatch):
    parsed, parse = [], c_headers._value
    monkeypatch.setattr(c_headers, "_value", lambda text: parsed.append(text) or parse(text))
    content = bytes(range(256)) * 2000
    assert list(extract(array("pak", content + TINT))) == [EmbeddedShader(TINT, "pak", 512_000)]
    assert len(parsed) < len(content) // 100


def test_a_stream_is_read_from_where_it_stands_and_left_open():
    stream = io.BytesIO(GLOW + TINT)
    stream.seek(len(GLOW))
    assert blobs(stream) == [TINT]
    assert not stream.closed


def test_a_pipe_is_never_held_in_memory():
    script = "import sys; sys.stdout.buffer.write(bytes(100 << 20) + bytes.fromhex(sys.argv[1]))"
    command = [sys.executable, "-c", script, TINT.hex()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        tracemalloc.start()
        try:
            assert list(extract(writer.stdout)) == [EmbeddedShader(TINT, "", 100 << 20)]
            assert tracemalloc.get_traced_memory()[1] < 50 << 20
        finally:
            tracemalloc.stop()


def test_a_pipe_may_not_fill_the_disk(monkeypatch):
    monkeypatch.setattr(limits, "PIPE_BYTES", 100)
    reader, writer = os.pipe()
    os.write(writer, TINT)
    os.close(writer)
    with open(reader, "rb") as pipe, pytest.raises(Error, match="limit-exceeded"):
        blobs(pipe)


@pytest.mark.parametrize(
    ("tail", "codes"),
    [
        *((tail, ["unread-shader"]) for tail in (GLOW, GLOW[:200], GLOW[:3], bytes(8) + GLOW)),
        (bytes(64), []),
    ],
    ids=["whole", "cut", "stub", "after padding", "padding"],
)
def test_translate_warns_of_a_shader_after_its_own(tail, codes):
    assert [warning.code for warning in translate(TINT + tail).warnings] == codes
