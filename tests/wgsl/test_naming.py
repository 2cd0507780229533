"""The names of values. Whatever a value is called, it must hide nothing that is still needed."""

import random
import re

import pytest

from dxbc2wgsl import Options, translate, validate
from dxbc2wgsl.compiler import steps
from dxbc2wgsl.options import DEFAULTS
from tests.random_programs import generator
from tests.support.assembler import assemble
from tests.support.fixtures import load
from tests.support.ir import blob_of

SAMPLES = """
    ps_5_0; dcl_sampler s0, mode_default; dcl_resource_texture2d (float,float,float,float) t0
    dcl_input_ps linear v0.xy; dcl_output o0.xyzw; dcl_temps 2
    sample r0.xyzw, v0.xyxx, t0.xyzw, s0; mul r0.xyzw, r0.xyzw, r0.wzyx
    sample r1.xyzw, r0.xyxx, t0.xyzw, s0; mad r0.xyzw, r1.xyzw, r1.wzyx, r0.xyzw
    min o0.xyzw, r0.xyzw, r0.yxwz; ret
"""
HOSTILE = ["", "_", "__x", "9", "é", "a b", "a;\n}//", "x" * 500, "fn", "loop", "self", "d3d_ftoi"]
HOSTILE += ["i", "i", "j", "k", "t", "index", "v0", "v1", "v7", "color", "result", "host", "main"]


def locals_of(wgsl):
    """Those of the entry point. Fails if one hides another, a parameter or a global."""
    code = re.sub(r"//.*", "", wgsl)
    parameters, _, body = code.partition("\nfn main(")[2].partition("{\n")
    outer = re.findall(r"(?m)^(?:@.*? )?(?:fn|struct|const|override|var(?:<.*?>)?) (\w+)", code)
    scopes, header, found = [set(outer + re.findall(r"(\w+):", parameters))], set(), []
    for is_counter, name, brace in re.findall(r"(for \()?\b(?:let|var) (\w+)|([{}])", body):
        if brace == "{":
            scopes.append(header)
            header = set()
        elif brace:
            scopes.pop()
        else:
            assert not any(name in scope for scope in scopes), f"{name} is declared twice"
            (header if is_counter else scopes[-1]).add(name)
            found.append(name)
    return found


def checked_locals(shader):
    validate(shader, "both")
    return locals_of(shader.wgsl)


def test_the_check_notices_a_hidden_name():
    for inner in ("let a = 1;", "let b = 1;", "for (var c = 0;;) { var c = 1; }"):
        with pytest.raises(AssertionError):
            locals_of(f"var<private> a: u32;\nfn main(b: u32) {{\n{inner} }}")


@pytest.mark.parametrize(
    ("texture", "name"),
    [
        ("g_txDiffuse", "diffuse"),
        ("texNormalMap", "normal"),
        ("_MainTex", "main_texel"),
        ("SHADOW_map", "shadow"),
        ("texture_noise", "noise"),
        ("text", "text_texel"),
        ("albedo", "albedo_texel"),
        ("MinMap", "min_texel"),
        ("LoopTexture", "loop_texel"),
        ("tex_v0", "v0_texel"),
        ("Tex", "texel"),
        ("tex_2d", "texel"),
    ],
)
def test_a_sample_is_named_after_its_texture(texture, name):
    shader = translate(assemble(SAMPLES.replace(";", "\n")), Options(names={"t0": texture}))
    names = checked_locals(shader)
    assert [each for each in names if not re.fullmatch(r"v\d", each)] == [name, name + "_2"]


def counted(register, inner=""):
    return f"""mov {register}, l(0); loop; uge r1.x, {register}, v1.x; breakc_nz r1.x; {inner}
        imad r3.x, r3.x, r3.x, {register}; iadd {register}, {register}, l(1); endloop;"""


def counters_of(body, options=None):
    blob = blob_of(f"mov r3.x, cb0[0].x; {body} mov o1.x, r3.x")
    return [name for name in checked_locals(translate(blob, options)) if name[0] != "v"]


def test_a_loop_leaves_its_letter_to_the_next():
    assert counters_of(counted("r0.x", counted("r0.y")) * 2) == ["i", "j", "i", "j"]


def test_a_counter_that_is_read_later_keeps_its_letter():
    body = counted("r0.x") + counted("r0.y", "xor r3.x, r3.x, r0.x")
    assert counters_of(body) == ["i", "j"]


def test_counters_keep_clear_of_resources_and_outlast_the_letters():
    body = ""
    for register in [f"r{number}.{letter}" for number in (0, 2) for letter in "xyzw"]:
        body = counted(register, body)
    names = counters_of(body, Options(names={"b0": "k"}))
    assert names == ["i", "j", "l", "m", "n", "index", "index_2", "index_3"]


BLOBS = ["idioms/loops", "idioms/matrices", "debug/shade", "debug/arrays", "tint", 1, 2, 3]


@pytest.mark.parametrize("name", BLOBS)
def test_any_names_in_a_debug_chunk_hide_nothing(name):
    """Each instruction gets a name that is unfit, or that the same WGSL has for something else."""
    is_seed = isinstance(name, int)
    blob = assemble(generator.listing(generator.generate(name))) if is_seed else load(name)
    plain = translate(blob)
    wishes = sorted(set(re.findall(r"[A-Za-z_]\w*", plain.wgsl))) + HOSTILE * 2
    choices = random.Random(name)
    for _ in range(3):
        description = steps.describe(blob)
        program = description.program
        program.source_names = {each.offset: choices.choice(wishes) for each in program.code}
        shader = steps.finish_alone(steps.analyze(description, DEFAULTS), description)
        assert checked_locals(shader) != locals_of(plain.wgsl)
        assert shader.reflection == plain.reflection
