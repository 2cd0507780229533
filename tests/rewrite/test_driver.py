import pytest

from dxbc2wgsl import MalformedError
from dxbc2wgsl.dxbc.disassembler import disassemble
from tests.support.rewriting import prepare, run


def test_plain_code_is_handed_back_as_it_is():
    program = prepare(
        """
        loop
          switch r0.x; case l(0); case l(1); continue; default; break; endswitch
          mov r0.x, cb0[r0.y + 1].x
        endloop
        ret
        """
    )
    assert run(program)[0] is program


def test_the_original_program_is_left_as_it_was():
    program = prepare("call l0; ret; label l0; retc_z r0.x; loop; ret; endloop; ret")
    before = disassemble(program)
    result, _ = run(program)
    assert (disassemble(program), program.temps) == (before, 2)
    assert "call" not in disassemble(result)
    assert f"dcl_temps {result.temps}" in disassemble(result) and result.temps > 2


def test_new_instructions_have_the_offset_of_the_one_they_stand_for():
    program = prepare("callc_z r0.x, l0; ret; label l0; nop; ret")
    callc, ret, _, nop, _ = (instruction.offset for instruction in program.code)
    assert [each.offset for each in run(program)[0].code] == [callc, nop, callc, ret]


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
    program = prepare(body)
    with pytest.raises(MalformedError) as caught:
        run(program)
    assert (caught.value.code, caught.value.offset) == (code, program.code[culprit].offset)
