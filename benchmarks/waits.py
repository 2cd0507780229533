"""Times all that a user calls: each command, each library call, and the runtime's main calls.

python benchmarks/waits.py INPUT... [--against PYTHON] [--only ROW]... [--rounds N]

Give a small and a large file of each engine: the row `extract()` is its reader. Every row runs in
a new process with no cache, and a call is timed without its imports and the reading of its
arguments. What takes one program gets the input's last, but for `run`, which needs
resources and so takes a fixture. draws.py times the runtime's draws.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNTIME = Path(__file__).resolve().with_suffix(".mjs")
SCALE = RUNTIME.parents[1] / "fixtures/scale.dxbc"
COMMANDS = {
    "list": "list {input}",
    "extract": "extract {input} -o out",
    "translate": "translate {input} -o out",
    "check": "check {input} --only {name} --no-cache",
    "link": "link {program} -o out --name linked",
    "inspect": "inspect {shader}",
    "run": "run {scale} --set factor=2 --set bias=1 --shape t0=float32,64 --shape u0=float32,64 "
    "-o u0=out.npy",
    "preview": "preview {input} -o out --no-cache",
    "build": "build {input} -o out --no-cache",
    "build, cached": "build {input} -o out",
}
CALLS = {
    "find_files()": lambda api, given: list(api.find_files([given.path])),
    "extract()": lambda api, given: list(api.extract(given.path)),
    "translate()": lambda api, given: api.translate(given.last),
    "Shader.reflection": lambda api, given: given.shader.reflection,
    "Shader.source_map": lambda api, given: given.shader.source_map,
    "link()": lambda api, given: api.link(**given.stages),
    "inspect()": lambda api, given: api.inspect(given.last, "html"),
    "validate()": lambda api, given: api.validate(given.shader),
    "plan_bindings()": lambda api, given: api.plan_bindings(given.blobs),
    "unmatched_keys()": lambda api, given: api.unmatched_keys(given.blobs, given.options),
    "translate_many()": lambda api, given: list(api.translate_many(given.blobs)),
    "build()": lambda api, given: api.build(given.path, "out"),
}
ROWS = [*COMMANDS, *CALLS, "runtime"]


def call(row, path):
    """Runs in the install that is timed, and prints the seconds by the clock and of CPU."""
    import dxbc2wgsl as api

    given = argparse.Namespace(path=path, options=api.Options(names={"t0": "albedo"}))
    if row not in ("find_files()", "extract()", "build()"):
        [file] = api.find_files([path])
        given.blobs = list(api.extract(path))
        given.stages = [each for _, each in file.programs() if hasattr(each, "stages")][-1].stages
        given.last = [*given.stages.values()][-1]
        given.shader = api.translate(given.last)
    getattr(api, row.removesuffix("()").partition(".")[0])  # which may import it
    clock, processor = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
    CALLS[row](api, given)
    used = time.process_time() + sum(os.times()[2:4]) - processor
    print(json.dumps({row: [time.perf_counter() - clock, used]}))


def measured(command, folder):
    """Seconds by the clock and of CPU, the largest process's MB and the output, unless it fails."""
    environment = os.environ | {"DXBC2WGSL_CACHE_DIR": str(folder / ".cache")}
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=errors
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        clock = time.perf_counter() - start
        (stream := errors if status else output).seek(0)
        text = stream.read().decode(errors="replace").strip()
    if status:
        raise ChildProcessError(text.rpartition("\n")[2][:90])
    return clock, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text


def names_in(script, path):
    def last(*flags):
        lines = subprocess.run([script, "list", path, *flags], capture_output=True, text=True)
        found = lines.stdout.splitlines() or [""]
        return found[-1][found[-1].find(path) :]

    program, shader = last(), last("--shaders")
    name = program.partition("#")[2] or "*"
    return {"input": path, "program": program, "name": name, "shader": shader, "scale": SCALE}


def time_row(row, python, names):
    """For each thing that it times: the two kinds of seconds, MB of memory, and MB written."""
    script = shutil.which("dxbc2wgsl", path=Path(python).parent)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if row in CALLS:
            command = [python, Path(__file__).resolve(), names["input"], "--call", row]
        else:
            words = COMMANDS.get(row, COMMANDS["build"]).split()
            command = [script, *(each.format(**names) for each in words)]
        if row in ("build, cached", "runtime"):
            measured(command, folder)
        if row == "runtime":
            command = ["node", RUNTIME, (folder / "out").as_uri()]
        clock, processor, memory, text = measured(command, folder)
        files = (each for each in folder.glob("out/**/*") if each.is_file() and row != "runtime")
        written = sum(each.stat().st_size for each in files) / 1e6
    times = {row: [clock, processor]} if row in COMMANDS else json.loads(text.rpartition("\n")[2])
    return {title: (*each, memory, written) for title, each in times.items()}


def report(row, installs, names, rounds):
    """The installs take turns, and the least of each figure is shown."""
    results, failures = {python: [] for python in installs}, {}
    for python in installs * rounds:
        try:
            results[python].append(time_row(row, python, names))
        except ChildProcessError as error:
            failures[python] = error
    if installs[0] in failures:
        print(f"  {row:20} fails on this input: {failures[installs[0]]}")
        return
    for title in results[installs[0]][0]:
        ours, *others = (
            [min(column) for column in zip(*(each[title] for each in found), strict=True)]
            for python, found in results.items()
            if python not in failures
        )
        line = f"  {title:20}" + "{:9.4f}{:9.4f}{:8.0f}{:9.2f}".format(*ours)
        for other in others:
            ratios = (f"{a / b:7.2f}" if b else " " * 7 for a, b in zip(ours, other, strict=True))
            line += "  |" + "".join(ratios)
        print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("inputs", nargs="+", metavar="INPUT", type=Path)
    parser.add_argument("--against", metavar="PYTHON", help="that of another install, to time too")
    parser.add_argument("--only", action="append", choices=ROWS, metavar="ROW")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--call", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.call:
        return call(arguments.call, str(arguments.inputs[0]))
    if arguments.rounds < 1 or not all(each.is_file() for each in arguments.inputs):
        parser.error("each INPUT should be a file, and --rounds at least 1")
    installs = [sys.executable, *filter(None, [arguments.against])]
    scripts = [shutil.which("dxbc2wgsl", path=Path(each).parent) for each in installs]
    if not all(scripts):
        parser.error("dxbc2wgsl is not installed for that Python")
    ratios = "  | each over the other install's" if arguments.against else ""
    print(f"{'':22}{'clock s':>9}{'CPU s':>9}{'RAM MB':>8}{'out MB':>9}{ratios}")
    for path in arguments.inputs:
        print(f"{path.name}, {path.stat().st_size:,} bytes")
        names = names_in(scripts[0], str(path.resolve()))
        for row in arguments.only or ROWS:
            report(row, installs, names, arguments.rounds)


if __name__ == "__main__":
    main()
