"""Disassembly as an input: ours and fxc's, clean, edited and damaged."""

import numpy as np
import pytest

from dxbc2wgsl import Error, extract, gpu, inspect, translate
from dxbc2wgsl.dxbc import limits
from dxbc2wgsl.dxbc.reader import read_program
from tests.dxbc.test_disassembler import PROFILES, SAMPLES
from tests.support import fixtures
from tests.support.command import MESH, TINT, lay_out, tree
from tests.support.engines.reading import manifest

BLOBS = [
    path
    for path in sorted(fixtures.FOLDER.rglob("*.dxbc"))
    if b"SPDB" not in path.read_bytes()  # a listing does not have the names of local variables
]
LISTING = inspect(TINT, "disassembly")
KERNEL = """cs_5_0
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
{}
store_raw u0.x, l(0), r0.x
ret
"""


def only(text):
    [shader] = extract(text.encode() if isinstance(text, str) else text)
    return shader


def outcome(blob):
    try:
        shader = translate(blob)
    except Error as error:
        return error.code
    return shader.wgsl, shader.reflection.to_json()


def fxc_listing(profile):
    return (SAMPLES / f"{profile}.h").read_text().partition("#endif")[0].removeprefix("#if 0")


@pytest.mark.parametrize("path", BLOBS, ids=lambda path: path.stem)
def test_our_listing_translates_as_its_blob_does(path):
    listed = only(inspect(path.read_bytes(), "disassembly"))
    assert outcome(listed) == outcome(path.read_bytes()) and not listed.warnings


@pytest.mark.parametrize("profile", PROFILES)
def test_fxcs_comments_give_the_names_and_signatures_of_its_blob(profile):
    def header(blob):
        """Less what fxc's own listing leaves out."""
        comments = inspect(blob, "disassembly").partition(f"\n{profile}\n")[0]
        return comments.replace("[1];", ";").replace("[typedef dword]", "").split()

    assert header(only(fxc_listing(profile))) == header((SAMPLES / f"{profile}.cso").read_bytes())


def each_line(change):
    return "".join(change(line) + "\n" for line in LISTING.splitlines())


SAVED = {
    "CRLF": LISTING.replace("\n", "\r\n"),
    "CR": LISTING.replace("\n", "\r"),
    "UTF-8 with a mark": LISTING.encode("utf-8-sig"),
    "UTF-16": LISTING.encode("utf-16"),
    "Windows-1252": f"// © Zoë\n{LISTING}".encode("cp1252"),
    "blank lines": each_line(lambda line: line + "\n \t"),
    "tabs and no-break spaces": each_line(lambda line: "\t" + line.replace(" ", "\t\xa0") + " "),
    "no spaces": LISTING.replace(", ", ","),
    "own comments": each_line(lambda line: line + '\n// my "note"; mov r0, r1 /*'),
    "comments after code": each_line(lambda line: line if "//" in line else f"{line} // why"),
    "block comments": LISTING.replace("\nret", "\n/* mov o0.x, l(0)\nret */ ret ; done"),
    "numbered": each_line(lambda line: line if "//" in line or "_0" in line else f" 12: {line}"),
    "debug lines": LISTING.replace("\nret", '\n#line 4 "C:\\a.hlsl"\nret'),
    "upper case": each_line(lambda line: line if "//" in line else line.upper()),
    "no last newline": LISTING.rstrip(),
    "an effect's": f"technique11 T {{ pass P {{\nPixelShader = asm {{\n{LISTING}}};\n}}\n}}",
    "feature level 9": LISTING.replace(
        "\nps_", "\n    ps_2_0\n    dcl t0.xy\n    mov oC0, t0\nps_"
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_listing_as_people_save_it(how):
    assert only(SAVED[how]).blob == only(LISTING).blob


@pytest.mark.parametrize(
    ("line", "bits"),
    [
        ("mov r0.x, l(010)", 10),
        ("mov r0.x, l(-1)", 0xFFFFFFFF),
        ("mov r0.x, l(1.5f)", 0x3FC00000),
        ("mov r0.x, l(9.999999747E-006)", 0x3727C5AC),
        ("mov r0.x, l(-1.#INF00)", 0xFF800000),
        ("add r0.r, l(0.5), -l(.25)", 0x3E800000),
    ],
)
def test_an_edited_line_runs(line, bits):
    results = gpu.dispatch(only(KERNEL.format(line)), {"u0": np.zeros(1, np.uint32)})
    assert results["u0"].tolist() == [bits]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mvo r0.x, l(0)", "no instruction 'mvo'"),
        ("mov_sta r0.x, l(0)", "no suffix '_sta'"),
        ("mov r0.x, 1.0", "neither a register nor a literal"),
        ("mov r0.yx, l(0)", "not in the order"),
        ("mov r0.x, l(1.2.3)", "not a number"),
        ("mov r0.x, l(4294967296)", "does not fit"),
        ("mov r0.x, l(1e39)", "does not fit"),
        ("mov r0.x, l(1, 2, 3, 4, 5)", "too many numbers"),
        ("mov r0.x, cb0[[1].x", "brackets"),
        ("mov r0.x", "too short for its operands"),
        ("mov r0.x, r0.x, r0.x", "too many operands"),
        ("mov s0, r0.x", "cannot be this operand"),
        ("if r0.x", "if_nz or if_z"),
        ("dcl_temps -1", "not a whole number"),
        ("ld_aoffimmi(9,0,0) r0.x, r0.x, t0.x", "no texel offset"),
        ("dcl_immediateConstantBuffer { { 1, 2, 3, 4},", "not closed"),
    ],
)
def test_an_error_gives_its_line(line, cause):
    with pytest.raises(Error, match=f"line 7: .*{cause}"):
        only("/* a\r\nb */\n" + KERNEL.format(line))


def test_an_error_of_the_compiler_gives_its_line_too(cli):
    lay_out({"a.asm": KERNEL.format("mov r0.x, cb3[0].x")})
    assert "in `mov r0.x, cb3[0].x`: line 5: " in cli("translate", "a.asm", exits=1).stderr


def test_a_listing_that_is_cut_short_is_refused():
    with pytest.raises(Error, match="ends with no `ret`"):
        only(LISTING.removesuffix("ret\n"))


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (KERNEL.format("mul r0.x, r0.x, l(0.333333)"), ["rounded-floats"]),
        (KERNEL.format("max r0.x, r0.x, l(0.000000)"), ["rounded-floats"]),
        (KERNEL.format("mov r0.xy, l(1.000000,0.000000,0,0)"), ["rounded-floats"]),
        (KERNEL.format("mul r0.xy, r0.x, l(0.500000, 2.000000, 0.000000, 0.000000)"), []),
        ("// using 3Dmigoto v1.3\n" + KERNEL.format("mul r0.x, r0.x, l(0.100000)"), []),
        (LISTING[LISTING.index("\nps_") :], ["guessed-signature"]),
    ],
)
def test_what_a_listing_has_lost_is_said(text, codes):
    assert [each.code for each in only(text).warnings] == codes


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Profiles:\nvs_5_0\nps_5_0\nand so on\n", "not-a-shader"),
        (f"float4 main() : SV_Target {{ return 1; }}\n/*\n{LISTING}*/", "not-a-shader"),
        ("ps_3_0\ndcl_texcoord v0\nmov oC0, v0\n", "old-shader-model"),
        ("cs_5_0\n" + "nop\n" * (limits.INSTRUCTIONS + 1), "limit-exceeded"),
        ("cs_5_0\nnop\n" + "\n" * 4 * limits.INSTRUCTIONS, "limit-exceeded"),
        ("// cbuffer A\n// {\n" + "// struct\n// {\n" * 99 + "cs_5_0\nret\n", "limit-exceeded"),
        (KERNEL.format("mov r0.x, " + "x0[" * 9999), "bad-listing"),
    ],
    ids=["notes", "HLSL", "Direct3D 9", "long", "blank", "deep struct", "deep index"],
)
def test_other_text_is_told_what_it_is(text, code):
    with pytest.raises(Error) as caught:
        only(text)
    assert caught.value.code == code


def test_a_name_from_a_blob_cannot_add_a_line():
    [variable, *_] = read_program(TINT).buffers[0].variables
    blob = TINT.replace(variable.name.encode(), b"\nret".ljust(len(variable.name), b"x"))
    assert inspect(blob, "disassembly").count("\n") == LISTING.count("\n")


def test_a_listing_beside_its_blob_takes_neither_its_name_nor_its_partner(cli):
    blobs = {"in/a_vs.cso": MESH, "in/a_ps.cso": TINT}
    lay_out(blobs | {n.replace("cso", "asm"): inspect(e, "disassembly") for n, e in blobs.items()})
    cli("translate", "in", "-o", "loose")
    assert set(tree("loose")) == {"a_vs.wgsl", "a_ps.wgsl", "a_vs.asm.wgsl", "a_ps.asm.wgsl"}
    cli("build", "in", "-o", "out")
    sources = {name: each["sources"] for name, each in manifest()["programs"].items()}
    assert sources == {"a": ["a_vs.cso", "a_ps.cso"], "a~2": ["a_vs.asm", "a_ps.asm"]}
