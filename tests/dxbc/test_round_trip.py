"""Text to tokens and back, for every opcode with operands of every form."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dxbc2wgsl.dxbc import instructions as p
from dxbc2wgsl.dxbc import opcodes, spelling
from dxbc2wgsl.dxbc.disassembler import disassemble
from dxbc2wgsl.dxbc.grammar import FORMS
from dxbc2wgsl.dxbc.reader import read_program
from tests.support.assembler import assemble

EXECUTABLE = [opcode for opcode in opcodes.OPCODES if opcode.family != opcodes.DECLARATION]
NAMED = {
    p.RESOURCE: "t{}.xyzw",
    p.SAMPLER: "s{}",
    p.UAV: "u{}.xyzw",
    p.LABEL: "label{}",
    p.STREAM: "m{}",
    p.INTERFACE: "fp{}[0][2]",
    p.INPUT: "v[0][{}].xyxx",
}

numbers = st.integers(0, 3) | st.sampled_from([65_535, 65_536, 2**31 - 1])
masks = st.sampled_from(["x", "w", "yz", "xzw", "xyzw"])
swizzles = st.sampled_from("xyzw") | st.text("xyzw", min_size=4, max_size=4)
indices = numbers | st.builds(
    "{} + {}".format, st.sampled_from(["r1.y", "x0[r2.z + 1].w"]), numbers
)
private = st.builds("r{}".format, numbers) | st.builds("x{}[{}]".format, numbers, indices)
readable = (
    private | st.builds("cb{}[{}]".format, numbers, indices) | st.builds("icb[{}]".format, indices)
)
destinations = st.just("null") | st.builds("{}.{}".format, private, masks)
sources = st.builds(
    str.format,
    st.sampled_from(["{}.{}", "-{}.{}", "|{}.{}|", "-|{}.{}|"]),
    readable,
    swizzles,
)


@st.composite
def instructions(draw, opcode):
    operands = []
    for slot in FORMS[opcode.number].rules:
        if slot.kinds >> p.TEMP & 1:
            operands.append(draw(destinations if slot.is_written else sources))
        elif slot.kinds >> p.IMMEDIATE32 & 1:
            operands.append(f"l({draw(st.integers(-10_000, 10_000))})")
        else:
            kind = next(kind for kind in NAMED if slot.kinds >> kind & 1)
            operands.append(NAMED[kind].format(draw(numbers)))
    suffixes = [""]
    if opcode.name in spelling.CONDITIONAL:
        suffixes = ["_z", "_nz"]
    elif opcode.family == opcodes.ARITHMETIC:
        suffixes += ["_sat", " [precise]", "_sat [precise(xz)]"]
    elif opcode.family == opcodes.TEXTURE:
        suffixes += ["_aoffimmi(-8,7,0)", "_indexable(texture3d)(uint,uint,uint,uint)"]
    return f"{opcode.name}{draw(st.sampled_from(suffixes))} {', '.join(operands)}".strip()


@pytest.mark.parametrize("opcode", EXECUTABLE, ids=lambda opcode: opcode.name)
@settings(max_examples=4, derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_an_instruction_reads_back_as_written(opcode, data):
    text = f"gs_5_0\n{data.draw(instructions(opcode))}\n"
    program = read_program(assemble(text))
    assert program.instructions[0].opcode is opcode
    assert disassemble(program).startswith(text)


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(0, 2**32 - 1), min_size=5, max_size=5))
@pytest.mark.parametrize("name", ["xor", "add"])
def test_literals_keep_their_bits(name, bits):
    text = f"cs_5_0\n{name} r0.xyzw, l({bits[0]}), l({', '.join(map(hex, bits[1:]))})"
    listed = disassemble(read_program(assemble(text)))
    _, one, four = read_program(assemble(listed)).instructions[0].operands
    assert one.values + four.values == bits
