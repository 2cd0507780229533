"""Runs the command line's tests on Python for Windows, under Wine. `run.py --windows` calls it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from subprocess import PIPE

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv-windows"
CONDA_PACKAGES = ["python=3.11", "nodejs=20"]
# pip reads markers for the system that it runs on, and so misses colorama.
TEST_PACKAGES = ["colorama", "psutil", "pytest>=9"]
TESTS = ["tests/cli", "tests/windows", "tests/driver/test_pool.py", "tests/driver/test_store.py"]
SECONDS = 1800

# By reason: whole files, or how the names of tests begin.
LEFT_OUT = {
    "wgpu needs a DLL that Wine 8 lacks. Dawn validates in the other tests": """
        cli/test_check.py::test_every_report_tells_the_same_verdicts
        cli/test_engines.py::test_run_takes_a_program_and_constants_by_name
        cli/test_link.py::test_validate_alone_asks_wgpu
        cli/test_listings.py::test_an_edited_line_runs
        cli/test_stages.py::test_run_captures_an_indexed_and_tessellated_draw
        cli/test_stages.py::test_run_draws_layers
    """,
    "it needs a browser": "cli/test_page.py\ncli/test_preview.py",
    "it needs fork, FIFOs or POSIX signals. tests/windows has the counterparts": """
        cli/test_mishaps.py
        driver/test_pool.py::test_a_worker_killed_while_it_answers_fails_the_call
    """,
    "Wine 8 makes no symbolic links": """
        cli/test_many_files.py::test_translate_copies_the_files_of_a_repeat_and_follows_a_link
        cli/test_protection.py::test_a_report_cannot_reach_the_baseline_through_a_link
        cli/test_protection.py::test_an_input_with_no_shader_is_kept_under_any_name[check notes.txt
        cli/test_translate.py::test_a_link_is_written_through_and_a_pipe_is_not_replaced
        cli/test_translate.py::test_linked_folders_are_followed_once
    """,
    "Windows cannot give files these names": """
        cli/test_check.py::test_a_file_name_stays_text_in_every_report
        cli/test_translate.py::test_no_two_inputs_share_an_output_on_any_file_system[case]
        cli/test_translate.py::test_no_two_inputs_share_an_output_on_any_file_system[folder-case]
    """,
    "Wine 8 does not deliver Ctrl-Break": """
        windows/test_processes.py::test_an_interruption_leaves_only_whole_files[break]
    """,
}


def install(run, python):
    """`python` is one of this machine, with pip."""
    if not (ENVIRONMENT / "node.exe").exists() or not (ENVIRONMENT / "python.exe").exists():
        shutil.rmtree(ENVIRONMENT, ignore_errors=True)
        channel = ["--override-channels", "--channel", "conda-forge", "--platform", "win-64"]
        run("micromamba", "create", "-qy", "--prefix", ENVIRONMENT, *channel, *CONDA_PACKAGES)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["unity"], *TEST_PACKAGES]
    packages, listed = ENVIRONMENT / "Lib/site-packages", ENVIRONMENT / "installed.txt"
    if not listed.exists() or listed.read_text() != str(wanted):
        shutil.rmtree(packages, ignore_errors=True)
        wheels = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:"]
        pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        # UnityPy needs this one, which is pure Python and has no wheel of its own.
        run(*pip, "wheel", "--no-deps", "--wheel-dir", ENVIRONMENT / "wheels", "tpk_ar")
        wheels += ["--find-links", ENVIRONMENT / "wheels"]
        run(*pip, "install", "--no-compile", "--target", packages, *wheels, *wanted)
        listed.write_text(str(wanted))
    for source, name in (("dxbc2wgsl", "dxbc2wgsl"), ("cli", "dxbc2wgsl_cli")):
        shutil.rmtree(packages / name, ignore_errors=True)
        shutil.copytree(ROOT / source, packages / name)


def selection():
    for reason, lines in LEFT_OUT.items():
        names = [line.strip() for line in lines.strip().splitlines()]
        print(f"Left out, as {reason}:", *names, sep="\n    ", flush=True)
        for name in names:
            yield f"--{'ignore' if name.endswith('.py') else 'deselect'}=tests/{name}"


def run_tests(pytest_arguments):
    """In a Wine prefix of its own. Returns pytest's exit code."""
    is_chosen = any(re.match(r"tests[/\\]", each) for each in pytest_arguments)
    command = ["timeout", str(SECONDS), "wine", ENVIRONMENT / "python.exe"]
    command += ["-P", "-m", "pytest", "-o", "pythonpath="]  # so that the installed copy is tested
    command += [*selection(), *pytest_arguments, *([] if is_chosen else TESTS)]
    with tempfile.TemporaryDirectory() as prefix:
        variables = os.environ | {
            "WINEPREFIX": prefix,
            "WINEDEBUG": "-all",
            # No Mono, Gecko or debugger. Wine's own C runtime lacks functions that NumPy calls.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b",
            "WINEPATH": f"Z:{ENVIRONMENT}".replace("/", "\\"),
            "DISPLAY": "",
            "LC_ALL": "C.UTF-8",  # in which Wine stores file names
            "PYTHONUNBUFFERED": "1",
            "PYTHONDONTWRITEBYTECODE": "",  # or each of hundreds of workers compiles the package
        }
        settings = {"env": variables, "cwd": ROOT}
        quiet = settings | dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        try:
            # Wine's services start here and stay, so that none of them holds the pipe below.
            subprocess.run(["wineserver", "--persistent"], check=True, **quiet)
            subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, timeout=600, **quiet)
            # Under Wine, Python does not start on a stream that is a file of the host's.
            pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": subprocess.STDOUT}
            with subprocess.Popen(command, **settings, **pipes) as tests:
                tests.stdin.close()
                relay = subprocess.Popen(["cat"], stdin=tests.stdout, stdout=sys.stdout)
                tests.wait()
        finally:
            subprocess.run(["wineserver", "--kill"], **quiet)
            subprocess.run(["wineserver", "--wait"], **quiet)
        relay.wait()
    return tests.returncode
