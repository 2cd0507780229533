"""The benchmarks still run, and check what they time. No test here depends on a speed."""

import shutil
import subprocess
import sys
from pathlib import Path

from dxbc2wgsl_cli.main import COMMANDS
from tests.support.engines import unity

FOLDER = Path(__file__).parents[2] / "benchmarks"


def run(script, *arguments):
    return subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True)


def first_words(result):
    assert result.returncode == 0, result.stderr
    return {line.split()[0] for line in result.stdout.splitlines()}


def test_every_workload_and_its_twin_give_numpys_results():
    workloads = {path.stem for path in FOLDER.glob("workloads/*.wgsl")}
    assert workloads < first_words(run(FOLDER / "generated_code.py", "--small"))


def test_split_groups_give_numpys_results():
    assert {"reduce", "scan", "sort"} < first_words(run(FOLDER / "splitting.py", "--small"))


def test_a_wrong_result_is_not_timed(tmp_path):
    copy = shutil.copytree(FOLDER, tmp_path / "benchmarks")
    twin = copy / "workloads" / "sort.wgsl"
    twin.write_text(twin.read_text().replace("a > b", "a < b"))
    result = run(copy / "generated_code.py", "--small", "sort")
    assert result.returncode == 1
    assert "twin: sorted" in result.stderr
    assert "sort" not in result.stdout


def test_every_shape_of_the_scaling_benchmark_translates():
    found = first_words(run(FOLDER / "scaling.py", "--sizes", "100", "2500"))
    assert {"straight", "branches", "nesting", "live_values"} < found


def test_the_startup_benchmark_compares_two_installs():
    result = run(FOLDER / "startup.py", "--rounds", "1", "--against", sys.executable)
    assert "this over the other" in result.stdout, result.stderr


def test_an_empty_folder_is_not_measured(tmp_path):
    result = run(FOLDER / "translate.py", tmp_path)
    assert result.returncode == 2
    assert "no .dxbc files" in result.stderr


def test_both_front_ends_are_timed():
    fixtures = [FOLDER.parent / "fixtures" / name for name in ("d3d9", "pixels")]
    result = run(FOLDER / "front_ends.py", *fixtures, "--rounds", "1")
    totals = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("all")]
    assert totals == ["Direct3D", "DXBC"], result.stderr


def test_both_scenes_are_drawn_as_their_twins_draw_them():
    assert {"sprites", "terrain"} < first_words(run(FOLDER / "stages.py", "--small"))


def test_the_runtime_draws_what_webgpu_written_by_hand_does():
    assert "median" in first_words(run(FOLDER / "draws.py", "--draws", "100", "--rounds", "1"))


def test_every_command_and_call_is_timed(tmp_path):
    (game := tmp_path / "game.assets").write_bytes(unity.assets(unity.shader()))
    result = run(FOLDER / "waits.py", game, "--rounds", "1")
    assert {*COMMANDS, "link()", "program()"} < first_words(result)
    assert "fails" not in result.stdout
