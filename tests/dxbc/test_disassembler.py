from pathlib import Path

import pytest

from dxbc2wgsl.dxbc import opcodes
from dxbc2wgsl.dxbc.disassembler import format_instruction, indented_lines
from dxbc2wgsl.dxbc.reader import read_program
from tests.support.assembler import assemble

SAMPLES = Path(__file__).parent / "samples"
PROFILES = ["ps_4_1", "ps_5_0", "ps_5_1", "cs_5_0", "gs_4_0", "gs_5_0", "hs_5_0", "ds_5_0"]


def as_fxc(program):
    return "\n".join(line for _, line in indented_lines(program))


def fxc_listing(profile):
    listing = (SAMPLES / f"{profile}.h").read_text().partition("#endif")[0]
    lines = [line.rstrip() for line in listing.splitlines()[1:]]
    return [line for line in lines if line and not line.startswith("//")]


@pytest.mark.parametrize("profile", PROFILES)
def test_the_listing_is_fxcs(profile):
    program = read_program((SAMPLES / f"{profile}.cso").read_bytes())
    assert as_fxc(program).splitlines() == fxc_listing(profile)[1:]


@pytest.mark.parametrize("profile", PROFILES)
def test_fxcs_listing_assembles_to_fxcs_instructions(profile):
    def essentials(blob):
        return [
            (each.token & 0xFFFFFF, each.extensions, [(o.kind, o.indices) for o in each.operands])
            for each in read_program(blob).instructions
        ]

    original = (SAMPLES / f"{profile}.cso").read_bytes()
    assert essentials(assemble("\n".join(fxc_listing(profile)))) == essentials(original)


@pytest.mark.parametrize(
    ("written", "listed"),
    [
        ("mov r0.xyzw, l(-0.0, inf, 10000, 10001)", "l(-0.000000,0x7f800000,10000,0x00002711)"),
        ("iadd r0.x, r0.x, l(-10001)", "l(0xffffd8ef)"),
        ("rcp r0.x, l(1.0)", "l(0x3f800000)"),
        (
            "sqrt r0.xyzw, l(-inf, nan, 0xffc00000, 1)",
            "l(-1.#INF00, 1.#QNAN0, -1.#IND00, 0.000000)",
        ),
        ("mov r0.x, x0[r0.x + -1].x", "x0[r0.x + -1].x"),
        ("mov r0.x, -|r1.y {min16f}|", "-|r1.y {min16f as def32}|"),
        ("lt r0.x, r0.x, r1.y {min16f}", "r1.y {min16f}"),
    ],
)
def test_operands_are_written_as_fxc_writes_them(written, listed):
    assert as_fxc(read_program(assemble(f"ps_5_0\n{written}"))).endswith(f", {listed}")


def test_an_instruction_is_one_printable_line():
    program = read_program(
        assemble(
            r"""ps_5_0
            dcl_immediateConstantBuffer { { 1, 2, 3, 4}, { 5, 6, 7, 8} }
            errorf "\x1b[2J\n\xe9", r0.x"""
        )
    )
    assert [format_instruction(each, program) for each in program.instructions] == [
        "dcl_immediateConstantBuffer { { 1, 2, 3, 4}, { 5, 6, 7, 8} }",
        r'errorf "\x1b[2J\n\xe9", r0.x',
    ]


def test_the_table_has_every_opcode_that_is_not_reserved():
    numbers = [opcode.number for opcode in opcodes.OPCODES]
    assert numbers == [number for number in range(235) if number not in (107, 112, 209, 218)]
