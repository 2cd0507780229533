import pytest

from dxbc2wgsl import MalformedError, OptionsError, UnsupportedError
from dxbc2wgsl.options import Options
from tests.support.rewriting import lines, prepare, rewritten, run

CLASSES = """
    dcl_function_body fb0; dcl_function_body fb1
    dcl_function_table ft4 = {fb0}; dcl_function_table ft5 = {fb1}
    dcl_interface_dynamicindexed fp3[2][1] = {ft4, ft5}
"""
METHODS = "ret; label fb0; retc_z r0.x; nop; ret; label fb1; ineg r0.x, r0.x; ret"
LOAD = "ld_indexable({})(float,float,float,float) r0.x, r0.xyzw, t[r1.x + {}].xyzw;"


def test_methods_return_by_breaking_from_the_switch_that_chose_them():
    assert rewritten(f"{CLASSES}; fcall fp3[1][0]; {METHODS}") == lines(
        """
        mov r2.x, instance0[1][0].x
        switch r2.x
          case l(4); breakc_z r0.x; nop; break
          case l(5); ineg r0.x, r0.x; break
        endswitch
        ret
        """
    )


@pytest.mark.parametrize(
    ("pointer", "choices"),
    [
        ("fp3[r1.x + 0]", {"fp3": "ft5"}),
        ("fp3[1]", {"fp3": "ft4", "fp3[1]": "ft5"}),
        ("fp4[0]", {"fp3[1]": "ft4", "ps:fp3[1]": "ft5"}),
    ],
)
def test_a_class_chosen_by_option_is_called_directly(pointer, choices):
    body = f"{CLASSES}; fcall {pointer}[0]; {METHODS}"
    assert rewritten(body, Options(class_instances=choices)) == ["ineg r0.x, r0.x", "ret"]


def test_the_host_is_asked_for_five_words_an_element():
    program, diagnostics = run(prepare(f"{CLASSES}; mov r0.x, this[4].y; ret"))
    ((interface, words, count),) = program.instance_words
    assert (interface, count, words[1][2]) == ("fp3", 2, "fp4_row")
    assert rewritten(f"{CLASSES}; mov r0.x, this[4].y; ret")[1:3] == [
        "mov r2.y, instance0[1][2].x",
        "mov r0.x, r2.y",
    ]
    assert "4 for ft4, 5 for ft5" in diagnostics.host_notes[0][1]


def test_an_unknown_class_is_an_error_that_suggests_a_near_one():
    with pytest.raises(OptionsError, match="Did you mean 'ft5'"):
        rewritten(f"{CLASSES}; fcall fp3[0][0]; {METHODS}", Options(class_instances={"fp3": "FT5"}))


@pytest.mark.parametrize(
    "body",
    [
        "fcall fp3[0][1]",
        "fcall fp3[2][0]",
        "dcl_function_table ft4 = {fb1}; fcall fp3[0][0]",
        "dcl_interface fp4[1][1] = {ft4}; fcall fp3[0][0]",
        "dcl_interface fp0[1][1] = {ft9}; fcall fp0[0][0]",
    ],
)
def test_tables_that_do_not_fit_their_calls(body):
    with pytest.raises(MalformedError):
        rewritten(f"{CLASSES}; {body}; {METHODS}")


def textures(body, options=None):
    program, diagnostics = run(prepare(body), options)
    loads = [each for each in program.code if each.opcode.name == "ld"]
    warnings = [warning.code for warning in diagnostics.warnings]
    return [load.operands[2].indices[0] for load in loads], warnings


def test_an_instance_chooses_among_the_declared_textures_of_its_type():
    declarations = """
        dcl_resource_texture2d (float,float,float,float) t0
        dcl_resource_texture2d (float,float,float,float) t1
        dcl_resource_texture3d (float,float,float,float) t2
        dcl_resource_texture2d (uint,uint,uint,uint) t3
        dcl_resource_texture2d (float,float,float,float) t9
    """
    assert textures(declarations + LOAD.format("texture2d", 1)) == ([1, 9], [])


def test_undeclared_textures_are_guessed_with_a_warning_or_given_by_option():
    body = LOAD.format("texture2d", 0) + LOAD.format("texture3d", 0)
    assert textures(body) == ([0, 1], ["instance-resource-guessed"] * 2)
    options = Options(array_sizes={"t": 3})
    assert textures(LOAD.format("texture2d", 0), options) == ([0, 1, 2], [])
    with pytest.raises(UnsupportedError, match="several types"):
        textures(body, options)
