import pytest

from dxbc2wgsl import MalformedError
from dxbc2wgsl.dxbc.opcodes import BY_NAME, FLOW, OPCODES
from dxbc2wgsl.lift.rewrite import numbers, rewrite
from tests.support.rewriting import prepare


def test_plain_code_is_handed_back_as_it_is():
    builder, code = prepare(
        """
        loop
          switch r0.x; case l(0); case l(1); continue; default; break; endswitch
          mov r0.x, cb0[r0.y + 1].x
        endloop
        ret
        """
    )
    slots = len(builder.registers)
    assert rewrite(builder, code) is code
    assert len(builder.registers) == slots


def test_the_opcode_numbers_are_those_of_the_table():
    known = {name.lower(): value for name, value in vars(numbers).items() if name.isupper()}
    assert known == {name: BY_NAME[name].number for name in known}
    assert {row.name for row in OPCODES if row.family == FLOW} - set(known) == {"discard"}


def test_new_instructions_have_the_offset_of_the_one_they_stand_for():
    builder, code = prepare("callc_z r0.x, l0; ret; label l0; nop; ret")
    callc, ret, _, nop, _ = (instruction.offset for instruction in code)
    assert [each.offset for each in rewrite(builder, code)] == [callc, nop, callc, ret]


@pytest.mark.parametrize(
    ("body", "code", "culprit"),
    [
        ("loop; call l0; endloop; ret; label l0; break; ret", "unbalanced-flow", 5),
        ("loop; call l0; endloop; ret; label l0; continue; ret", "unbalanced-flow", 5),
        ("if_z r0.x; call l0; ret; label l0; endif; ret", "unbalanced-flow", 0),
        ("call l0; ret; label l0; loop; ret", "unbalanced-flow", 3),
        ("call l0; ret; label l0; loop; endif; ret", "unbalanced-flow", 4),
        ("nop; case l(1); ret", "unbalanced-flow", 1),
        ("switch r0.x; nop; case l(1); endswitch", "unbalanced-flow", 1),
        ("switch r0.x; case l(0); if_z r0.x; case l(1); endif; endswitch", "unbalanced-flow", 3),
        ("call l1; ret; label l0; ret", "undeclared-register", 0),
        ("call l0; ret; label l0; ret; label l0; ret", "bad-declaration", 4),
        ("call l0; ret; label l0; call l1; ret; label l1; call l0; ret", "recursive-call", 6),
        ("call l0; ret; label l0; mov r0.x, r2.x; ret", "undeclared-register", 3),
        ("call l0; ret; label l0; mov r0.x, icb[r2.x + 0].x; ret", "undeclared-register", 3),
        ("fcall fp0[0][0]; ret", "undeclared-register", 0),
        ("mov r0.x, this[0].x; ret", "undeclared-register", 0),
        ("ld r0.x, r0.xyzw, t[r0.x + 0].xyzw; ret", "bad-instruction", 0),
    ],
)
def test_malformed_code_is_named_with_its_offset(body, code, culprit):
    builder, instructions = prepare(body)
    with pytest.raises(MalformedError) as caught:
        rewrite(builder, instructions)
    assert (caught.value.code, caught.value.offset) == (code, instructions[culprit].offset)
