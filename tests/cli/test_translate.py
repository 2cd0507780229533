import json
import os
import stat
from pathlib import Path

import pytest

import dxbc2wgsl
from tests.support.assembler import assemble
from tests.support.command import (
    BAD_MODEL_3,
    MESH,
    REFUSED,
    SCALE,
    TINT,
    TRUNCATED,
    WARNED,
    c_header,
    lay_out,
    run_process,
    tree,
)


def wgsl(blob, **options):
    return dxbc2wgsl.translate(blob, dxbc2wgsl.Options(**options)).wgsl.encode()


def test_a_file_or_standard_input_goes_to_standard_output(cli):
    lay_out({"a.any": TINT, "a.h": c_header(g_main=TINT)})
    for result in (
        cli("translate", "a.any"),
        cli("translate", "a.h", "-o", "-"),
        cli("translate", "-", stdin=TINT),
    ):
        assert (result.stdout_bytes, result.stderr) == (wgsl(TINT), "")


def test_one_file_loads_nothing_heavy():
    lay_out({"a.dxbc": TINT})
    result = run_process("translate", "a.dxbc", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.split("|")[-1].strip() for line in result.stderr.decode().splitlines()}
    assert result.stdout == wgsl(TINT)
    assert "click" in loaded
    assert not loaded & {"numpy", "wgpu", "PIL", "multiprocessing", "sqlite3", "tomllib"}


def test_warnings_go_to_standard_error_unless_quiet(cli):
    lay_out({"a.dxbc": WARNED})
    (warning,) = dxbc2wgsl.translate(WARNED).warnings
    assert cli("translate", "a.dxbc").stderr == f"warning: a.dxbc: {warning}\n"
    assert cli("translate", "a.dxbc", "-q").stderr == ""


@pytest.mark.parametrize("blob", [TRUNCATED, REFUSED, BAD_MODEL_3, b"", b"float4 main();"])
def test_a_failure_names_the_file_and_keeps_the_old_output(cli, blob):
    lay_out({"a.any": blob, "a.wgsl": "old"})
    result = cli("translate", "a.any", "-o", "a.wgsl", exits=1)
    assert result.stderr.startswith("error: a.any: [")
    assert tree(".") == {"a.any": blob, "a.wgsl": b"old"}


def test_reflection_and_source_map_are_written_beside_the_wgsl(cli):
    lay_out({"a.dxbc": TINT})
    cli(
        "translate",
        "a.dxbc",
        "-o",
        "out/b.v2.wgsl",
        "--reflect",
        "--source-map",
        "--validator=dawn",
    )
    files, shader = tree("out"), dxbc2wgsl.translate(TINT)
    assert list(files) == ["b.v2.map.json", "b.v2.reflect.json", "b.v2.wgsl"]
    assert json.loads(files["b.v2.reflect.json"]) == json.loads(shader.reflection.to_json())
    lines = shader.wgsl.split("\n")
    entries = json.loads(files["b.v2.map.json"])["lines"]
    (entry,) = (entry for entry in entries if "textureSample" in lines[entry["line"] - 1])
    assert entry["disassembly"].startswith("sample")
    assert entry["offset"] == shader.source_map[entry["line"]].offset


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.dxbc"], "does not exist"),
        (["in"], "-o"),
        (["in/a.dxbc", "-o", ""], "-o is empty"),
        (["in/a.dxbc", "--reflect"], "-o"),
        (["in/two.bin"], "holds several shaders"),
        (["in/two.bin", "-o", "one.wgsl"], "holds several shaders"),
        (["in", "-o", "one.wgsl"], "takes a folder"),
        (["in", "-o", "out", "-j", "0"], "--jobs"),
        (["-", "--shared-bindings"], "must be files"),
    ],
)
def test_wrong_usage_exits_2_and_writes_nothing(cli, arguments, message):
    lay_out({"in/a.dxbc": TINT, "in/two.bin": TINT + MESH})
    before = tree(".")
    result = cli("translate", *arguments, exits=2)
    assert message in result.stderr
    assert (result.stdout, tree(".")) == ("", before)


def test_a_folder_is_mirrored_and_a_failure_costs_only_itself(cli):
    lay_out(
        {
            "in/a.cso": TRUNCATED,
            "in/a space/é.bin": b"header" + MESH,
            "in/b.dxbc": TINT,
            "in/b.hlsl": "float4 main();",
            "in/empty.dxbc": b"",
            "in/empty.txt": b"",
            "in/old.any": BAD_MODEL_3,
            "in/shaders.h": c_header(g_vs=MESH, g_cs=SCALE),
            "in/.git/object": TINT,
        }
    )
    result = cli("translate", "in", "-o", "out", exits=1)
    assert tree("out") == {
        "a space/é.wgsl": wgsl(MESH),
        "b.wgsl": wgsl(TINT),
        "shaders.g_cs.wgsl": wgsl(SCALE),
        "shaders.g_vs.wgsl": wgsl(MESH),
    }
    *errors, totals = result.stderr.splitlines()
    names = [Path(line.split(": ")[1]).as_posix() for line in errors]
    assert names == ["in/a.cso", "in/empty.dxbc", "in/old.any"]
    assert totals == "7 shaders: 4 written, 0 unchanged, 3 failed. Skipped 2 files with no shader."


def test_a_folder_with_no_shader_is_a_failure(cli):
    lay_out({"in/notes.txt": "nothing"})
    assert "[no-shaders]" in cli("translate", "in", "-o", "out", exits=1).stderr


@pytest.mark.parametrize("output", ["out", "in", "in/out"])
def test_only_changed_outputs_are_rewritten(cli, output):
    lay_out({"in/a.dxbc": TINT, "in/b.dxbc": MESH})
    cli("translate", "in", "-o", output)
    a, b = Path(output, "a.wgsl"), Path(output, "b.wgsl")
    os.utime(a, (1, 1))
    b.chmod(0o640)
    mode = stat.S_IMODE(b.stat().st_mode)  # Windows keeps only a part of it
    lay_out({"in/b.dxbc": SCALE})
    assert "1 written, 1 unchanged, 0 failed" in cli("translate", "in", "-o", output).stderr
    assert a.stat().st_mtime == 1
    assert (b.read_bytes(), stat.S_IMODE(b.stat().st_mode)) == (wgsl(SCALE), mode)


def test_a_single_output_that_has_not_changed_keeps_its_time(cli):
    lay_out({"a.dxbc": TINT, "a.wgsl": wgsl(TINT)})
    os.utime("a.wgsl", (1, 1))
    assert cli("translate", "a.dxbc", "-o", "a.wgsl").exit_code == 0
    assert Path("a.wgsl").stat().st_mtime == 1


@pytest.mark.parametrize(
    ("first", "second", "outputs"),
    [
        ("blur.pso", "blur.vso", ["blur.pso.wgsl", "blur.vso.wgsl"]),
        ("A.dxbc", "a.dxbc", ["A.dxbc.wgsl", "a.dxbc~2.wgsl"]),
        ("X/a.dxbc", "x/a.dxbc", ["X/a.dxbc.wgsl", "x/a.dxbc~2.wgsl"]),
        ("e\u0301.dxbc", "\u00e9.dxbc", ["e\u0301.dxbc.wgsl", "\u00e9.dxbc~2.wgsl"]),
        ("n" * 250 + "1.a", "n" * 250 + "2.a", ["n" * 220 + ".wgsl", "n" * 220 + "~2.wgsl"]),
    ],
    ids=["suffix", "case", "folder-case", "normal-form", "long"],
)
def test_no_two_inputs_share_an_output_on_any_file_system(cli, first, second, outputs):
    lay_out({f"in/{first}": TINT, f"in/{second}": MESH})
    cli("translate", "in", "-o", "out")
    assert tree("out") == dict(zip(outputs, [wgsl(TINT), wgsl(MESH)], strict=True))


@pytest.mark.parametrize("paths", [["x", "y"], ["x/a.dxbc", "y/a.dxbc"], ["x", "y", "x/a.dxbc"]])
def test_several_paths_are_mirrored_from_the_folder_that_they_share(cli, paths):
    lay_out({"x/a.dxbc": TINT, "y/a.dxbc": MESH})
    cli("translate", *paths, "-o", "out")
    assert tree("out") == {"x/a.wgsl": wgsl(TINT), "y/a.wgsl": wgsl(MESH)}


def test_linked_folders_are_followed_once(cli):
    lay_out({"in/real/a.dxbc": TINT, "elsewhere/b.dxbc": MESH})
    for name, target in {"alias": "real", "loop": ".", "far": "../elsewhere", "c.cso": "x"}.items():
        Path("in", name).symlink_to(target)
    assert "in/c.cso: [unreadable-file]" in cli("translate", "in", "-o", "out", exits=1).stderr
    assert list(tree("out")) == ["far/b.wgsl", "real/a.wgsl"]


@pytest.mark.parametrize(("source", "output"), [("a.dxbc", "b.dxbc"), ("a.h", "./a.h")])
def test_a_compiled_shader_is_never_overwritten(cli, source, output):
    lay_out({"a.dxbc": TINT, "b.dxbc": MESH, "a.h": c_header(g_main=TINT)})
    before = tree(".")
    assert "not overwritten" in cli("translate", source, "-o", output, exits=1).stderr
    assert tree(".") == before


def test_a_link_is_written_through_and_a_pipe_is_not_replaced(cli):
    lay_out({"a.dxbc": TINT, "real.wgsl": "old"})
    Path("link.wgsl").symlink_to("real.wgsl")
    cli("translate", "a.dxbc", "-o", "link.wgsl")
    assert Path("link.wgsl").is_symlink()
    assert Path("real.wgsl").read_bytes() == wgsl(TINT)

    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        cli("translate", "a.dxbc", "-o", "pipe")
        assert pipe.read() == wgsl(TINT)


def test_shared_bindings_give_a_register_one_place_in_every_permutation(cli):
    def writing(*registers):
        lines = [f"dcl_uav_raw u{n}" for n in registers] + ["dcl_thread_group 1, 1, 1"]
        lines += [f"store_raw u{n}.x, l(0), l(1)" for n in registers]
        return assemble("\n".join(["cs_5_0", *lines, "ret"]))

    def places(name):
        bindings = json.loads(Path(f"out/{name}.reflect.json").read_text())["bindings"]
        return {binding["register"]: binding["binding"] for binding in bindings}

    lay_out({"in/a.dxbc": writing(1, 5), "in/b.dxbc": writing(3, 5), "in/c.dxbc": REFUSED})
    command = ["translate", "in", "-o", "out", "--reflect", "--binding-scheme", "dense"]
    cli(*command, exits=1)
    assert (places("a"), places("b")) == ({"u1": 0, "u5": 1}, {"u3": 0, "u5": 1})
    cli(*command, "--shared-bindings", exits=1)
    assert (places("a"), places("b")) == ({"u1": 0, "u5": 2}, {"u3": 1, "u5": 2})

    lay_out({"dxbc2wgsl.toml": '[files."b.*"]\nexact = true'})
    assert "cannot share bindings" in cli(*command, "--shared-bindings", exits=2).stderr
