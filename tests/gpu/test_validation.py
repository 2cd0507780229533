import dataclasses
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace

import pytest

from dxbc2wgsl import OptionsError, ValidationError, link, translate, validate
from dxbc2wgsl.gpu.device import wgpu_client
from dxbc2wgsl.gpu.validate import validation
from tests.support.assembler import assemble
from tests.support.fixtures import FOLDER, load

each_validator = pytest.mark.parametrize("validator", ["wgpu", "dawn"])
CHILDREN = {"wgpu": wgpu_client.WGPU, "dawn": validation.DAWN}


def altered(shader, wgsl=None, **reflection):
    return SimpleNamespace(
        wgsl=wgsl or shader.wgsl,
        stage=shader.stage,
        entry_point=shader.entry_point,
        source_map=shader.source_map,
        reflection=dataclasses.replace(shader.reflection, **reflection),
    )


def failure(shader, validator):
    with pytest.raises(ValidationError) as caught:
        validate(shader, validator)
    return caught.value


def outcome_in_new_process(validator, folder, **environment):
    script = (
        "import sys, dxbc2wgsl\n"
        "shader = dxbc2wgsl.translate(open(sys.argv[1], 'rb').read())\n"
        "try: dxbc2wgsl.validate(shader, sys.argv[2])\n"
        "except dxbc2wgsl.ValidationError as error: print(error)\n"
        "print('numpy' in sys.modules or 'wgpu' in sys.modules)"
    )
    command = [sys.executable, "-c", script, FOLDER / "scale.dxbc", validator]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("name", ["scale", "mesh", "tint"])
def test_each_stage_makes_a_pipeline_alone(name):
    assert validate(translate(load(name)), "both") is None


def test_a_linked_pair_makes_a_pipeline():
    assert validate(link(load("mesh"), load("tint")), "both") is None


@each_validator
@pytest.mark.parametrize("fault", ["let bad = nowhere;", "let bad = 1u + 1.0f;", "_ = sqrt(1u);"])
def test_a_rejection_names_the_wgsl_line_and_the_instruction(validator, fault):
    shader = translate(load("tint"))
    lines = shader.wgsl.split("\n")
    number = next(n for n, line in enumerate(lines, 1) if "textureSample" in line)
    lines[number - 1] += fault
    error = failure(altered(shader, "\n".join(lines)), validator)
    assert error.code == "invalid-shader"
    assert f"line {number}, `{lines[number - 1].strip()}`" in error.message
    assert error.disassembly.startswith("sample")
    assert error.offset == shader.source_map[number].offset


@each_validator
@pytest.mark.parametrize("name", ["scale", "mesh", "tint"])
def test_the_pipeline_uses_the_reported_layout_and_no_automatic_one(validator, name):
    shader = translate(load(name))
    error = failure(altered(shader, bindings=shader.reflection.bindings[1:]), validator)
    assert error.code == "invalid-shader"
    assert "rejected the pipeline" in error.message


def test_limits_are_the_defaults_unless_reported():
    shader = translate(assemble("cs_5_0\ndcl_thread_group 512, 1, 1\nret"))
    validate(shader, "wgpu")
    for validator in ("wgpu", "dawn"):
        assert failure(altered(shader, limits={}), validator).code == "invalid-shader"


def test_dawn_judges_the_code_of_a_shader_that_is_past_its_limits():
    shader = translate(assemble("cs_5_0\ndcl_thread_group 512, 1, 1\nret"))
    assert failure(shader, "dawn").code == "adapter-too-limited"
    assert failure(altered(shader, shader.wgsl + "oops"), "dawn").code == "invalid-shader"


@each_validator
@pytest.mark.parametrize("extra", ["enable f16;\n{}", "{}\nfn wide() -> f64 {{ return f64(1); }}"])
def test_only_reported_standard_features_are_enabled(validator, extra):
    shader = translate(load("scale"))
    assert failure(altered(shader, extra.format(shader.wgsl)), validator).code == "invalid-shader"


@each_validator
def test_an_adapter_that_cannot_judge_says_so(validator):
    shader = altered(translate(load("scale")), limits={"maxBindGroups": 1000})
    error = failure(shader, validator)
    assert error.code == "adapter-too-limited"
    assert "maxBindGroups of 1000" in error.message


def test_both_asks_dawn_too():
    shader = translate(load("scale"))
    only_naga_takes = shader.wgsl + "\nfn by_zero(a: u32) -> u32 { return a / 0u; }"
    validate(altered(shader, only_naga_takes), "wgpu")
    assert "dawn rejected" in failure(altered(shader, only_naga_takes), "both").message


def test_process_death_in_naga_costs_one_shader():
    shader = translate(load("scale"))
    deep = f"{shader.wgsl}\nconst deep = 1{' + 1' * 1_000_000};"
    assert failure(altered(shader, deep), "wgpu").code == "validator-crashed"
    validate(shader, "wgpu")


@each_validator
def test_a_hang_costs_one_shader(validator, monkeypatch):
    shader = translate(load("scale"))
    CHILDREN[validator].stop()  # starting again takes far longer than the time allowed
    with monkeypatch.context() as patch:
        patch.setattr(validation, "TIMEOUT_SECONDS", 0.001)
        error = failure(shader, validator)
    assert error.code == "validator-crashed"
    assert "no answer" in error.message
    validate(shader, validator)


def test_it_works_in_spawned_workers():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(validate, translate(load("scale")), "both").result() is None


def test_the_caller_loads_neither_wgpu_nor_numpy(tmp_path):
    assert outcome_in_new_process("wgpu", tmp_path) == "False\n"


@pytest.mark.parametrize(
    ("validator", "environment", "advice"),
    [
        ("wgpu", {"WGPUPY_WGPU_ADAPTER_NAME": "no such adapter"}, "mesa-vulkan-drivers"),
        ("wgpu", {"WGPU_LIB_PATH": "/nonexistent"}, "/nonexistent"),
        ("dawn", {"NODE_OPTIONS": "--no-such-option"}, "--no-such-option"),
        ("dawn", {"PATH": ""}, "needs Node.js"),
        ("dawn", {"NODE_PATH": ""}, "npm install webgpu"),
    ],
)
def test_an_absent_validator_says_what_to_install(validator, environment, advice, tmp_path):
    outcome = outcome_in_new_process(validator, tmp_path, **environment)
    assert outcome.startswith("[no-validator]")
    assert advice in outcome


@pytest.mark.parametrize("node", ["not a program", "#!/bin/sh\n", "#!/bin/sh\nkill -SEGV $$"])
def test_a_validator_that_cannot_start_blames_no_shader(node, tmp_path):
    (tmp_path / "node").write_text(node)
    (tmp_path / "node").chmod(0o755)
    assert outcome_in_new_process("dawn", tmp_path, PATH=str(tmp_path)).startswith("[no-validator]")


@pytest.mark.parametrize("status", ["rejected", "lost"])
def test_a_validator_that_fails_everything_blames_no_shader(status, monkeypatch):
    monkeypatch.setattr(wgpu_client, "ask", lambda *_: {"status": status, "message": "no device"})
    assert failure(translate(load("scale")), "wgpu").code == "no-validator"


def test_an_unknown_validator_is_refused():
    with pytest.raises(OptionsError, match="wgpu, dawn or both"):
        validate(translate(load("scale")), "tint")
