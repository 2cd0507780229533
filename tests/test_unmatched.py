import pytest

from dxbc2wgsl import (
    Error,
    Options,
    SamplerState,
    plan_bindings,
    translate,
    translate_many,
    unmatched_keys,
)
from tests.support.assembler import assemble
from tests.support.command import MESH, SCALE, TINT, TRUNCATED
from tests.support.fixtures import FOLDER, load

ARRAYS, INTERFACES = load("model51/arrays"), load("interfaces/operations")
VALUES = {
    "bindings": (0, 0),
    "formats": "rgba8unorm",
    "constant_buffer_sizes": 4096,
    "array_sizes": 1,
    "samplers": SamplerState(),
    "class_instances": "ft0",
}


def keyed(option, *keys):
    return Options(**{option: dict.fromkeys(keys, VALUES[option]) if option in VALUES else keys})


def ids(value):
    return value if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("blob", "option", "keys"),
    [
        (TINT, "bindings", "t0 ps:t0.space0 Material s0.nearest albedo.depth ps:host-values"),
        (TINT, "formats", "albedo"),
        (TINT, "depth_textures", "albedo t0"),
        (TINT, "samplers", "linearClamp ps:s0"),
        (SCALE, "bindings", "u0.counter cs:scaled.counter"),
        (ARRAYS, "constant_buffer_sizes", "gains gains[0] gains[1] b3.space1"),
        (ARRAYS, "array_sizes", "sources t4.space1"),
        (INTERFACES, "class_instances", "first fp0 cs:fp0[0]"),
        (INTERFACES, "array_sizes", "t cs:b"),
        (assemble("gs_5_0\ndcl_sampler s3, mode_default\nret"), "samplers", "s3"),
    ],
    ids=ids,
)
def test_a_key_that_one_shader_answers_to_is_no_fault(blob, option, keys):
    assert unmatched_keys([MESH, TRUNCATED, blob], keyed(option, *keys.split())) == []


@pytest.mark.parametrize(
    ("blob", "option", "key", "nearest"),
    [
        (TINT, "formats", "albdo", "albedo"),
        (TINT, "formats", "Albedo", "albedo"),
        (TINT, "depth_textures", "vs:albedo", "albedo"),
        (TINT, "unfilterable_textures", "s0", "t0"),
        (TINT, "samplers", "s0.space1", "s0.space0"),
        (TINT, "bindings", "host_values", "host-values"),
        (TINT, "constant_buffer_sizes", "lightDir[0]", "Material"),
        (SCALE, "bindings", "scaled.count", "scaled.counter"),
        (SCALE, "formats", "scaled", None),
        (TINT, "array_sizes", "albedo", None),
        (ARRAYS, "bindings", "sources", "sources[0]"),
        (ARRAYS, "constant_buffer_sizes", "gains[2]", "gains[0]"),
        (ARRAYS, "array_sizes", "sources[1]", "sources"),
        (INTERFACES, "class_instances", "frist", "first"),
    ],
    ids=ids,
)
def test_a_key_that_names_nothing_is_reported_once(blob, option, key, nearest):
    (warning,) = unmatched_keys([blob, blob], keyed(option, key))
    assert warning.code == "unmatched-key"
    assert warning.message.startswith(f"{option}: {key!r}")
    assert (f"The nearest is {nearest!r}" if nearest else "None has") in warning.message


def test_a_key_counts_only_in_the_shaders_that_it_is_given_for():
    assert len(unmatched_keys([(MESH, keyed("formats", "albedo")), TINT])) == 1


def test_every_key_of_a_plan_matches():
    """The layout makes these keys, so this holds the two ideas of a key together."""
    paths = [path for path in sorted(FOLDER.rglob("*.dxbc")) if path.parent.name != "large"]
    for blob in (path.read_bytes() for path in paths):
        for scheme in ("slots", "dense"):
            assert (
                unmatched_keys([blob], plan_bindings([blob], Options(binding_scheme=scheme))) == []
            )


def test_one_element_of_an_array_of_constant_buffers_takes_a_size():
    bindings = translate(ARRAYS, keyed("constant_buffer_sizes", "gains[0]")).reflection.bindings
    sizes = {each.name: each.size for each in bindings if each.kind == "constant-buffer"}
    assert sizes == {"gains[0]": 4096, "gains[1]": 48}


def test_translate_many_logs_it_once(caplog):
    results = translate_many([TINT, MESH, TINT], keyed("formats", "albdo"), workers=1)
    assert [each.warnings for each in results] == [()] * 3
    (message,) = caplog.messages
    assert "[unmatched-key]: formats: 'albdo'" in message


@pytest.mark.parametrize(
    "changes",
    [{"formats": {"albedo": "r32uint"}}, {"bindings": {"albedo": (1, 0), "Material": (1, 0)}}],
)
def test_options_that_fail_one_shader_do_not_fail_the_plan(changes):
    plan = plan_bindings([TINT, SCALE], Options(binding_scheme="dense", **changes))
    assert [each.binding for each in translate(SCALE, plan).reflection.bindings] == [0, 1, 2]
    with pytest.raises(Error, match="albedo|t0"):
        translate(TINT, plan)
