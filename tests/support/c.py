"""Compiles C against the headers that `build` writes, and the wgpu wheel's webgpu.h."""

import subprocess
from pathlib import Path

import wgpu.resources

from tests.support.fixtures import FOLDER

[WHEEL] = map(Path, wgpu.resources.__path__)
EXAMPLE = FOLDER.parent / "examples/native"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = {
    "gcc": ["gcc", "-std=c11", "-xc"],
    "g++": ["g++", "-std=c++17", "-xc++"],
    "mingw": ["x86_64-w64-mingw32-gcc", "-std=c11", "-xc", "-include", "windows.h"],
}


def output(*command):
    done = subprocess.run(command, capture_output=True, timeout=300)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[:4000]
    return done.stdout


def check(compiler, source):
    """It must compile with no warning."""
    strict = [*WARNINGS, "-Wshadow", "-Wconversion", "-Wcast-qual", "-fsyntax-only"]
    output(*COMPILERS[compiler], *strict, "-I", WHEEL, source)


def run(folder, body, *objects, head='#include "shaders.h"'):
    """What a `main` with this body prints. The folder holds the header."""
    source, program = Path(folder, "main.c"), Path(folder, "main").absolute()
    source.write_text(f"#include <stdio.h>\n{head}\nint main(void) {{\n{body}\n}}\n", "utf-8")
    [library] = WHEEL.glob("*wgpu_native*")
    includes = [f"-I{each}" for each in (folder, WHEEL, EXAMPLE)]
    checks = ["-fsanitize=undefined", "-fno-sanitize-recover"]
    output(
        "gcc", "-std=c11", *WARNINGS, *checks, *includes, source, *objects, library, "-o", program
    )
    return output(program)
