"""Compiles the hot modules with mypyc. Everything else about the package is in pyproject.toml."""

import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("dxbc2wgsl")
HOT_FOLDERS = ("dxbc", "ir", "lift", "passes", "layout", "wgsl")
# Declarations spend their time inside construct, so compiling them gains nothing.
IMPORTS_CONSTRUCT = re.compile(r"^(from|import) construct\b", re.MULTILINE)


def hot_modules() -> list[str]:
    paths = [path for folder in HOT_FOLDERS for path in (PACKAGE / folder).rglob("*.py")]
    return sorted(
        path.as_posix()
        for path in [*paths, PACKAGE / "compiler.py"]
        if path.name != "__init__.py" and not IMPORTS_CONSTRUCT.search(path.read_text("utf-8"))
    )


def can_build_extensions() -> bool:
    """Whether there is a C compiler, and Python's headers for it."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
        command = build_ext(Distribution({"ext_modules": [Extension("probe", [str(source)])]}))
        command.build_lib = command.build_temp = folder
        try:
            command.ensure_finalized()
            command.run()
        except (BaseError, CCompilerError):
            print("No working C compiler: dxbc2wgsl will be pure Python.", file=sys.stderr)
            return False
    return True


class BuildOnEveryCore(build_ext):
    """setuptools compiles an extension's files one by one, and mypyc makes one large extension."""

    def build_extensions(self) -> None:
        compile_files = self.compiler.compile

        def compile_together(sources: list[str], **settings: object) -> list[str]:
            first, *rest = sorted(sources, key=os.path.getsize)
            objects = compile_files([first], **settings)  # MSVC sets itself up on first use
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                for built in pool.map(lambda one: compile_files([one], **settings), rest[::-1]):
                    objects += built
            return objects

        self.compiler.compile = compile_together
        if sys.platform == "linux":
            # Without these, calls between our own functions go through a table and never inline.
            for extension in self.extensions:
                extension.extra_compile_args.append("-fno-semantic-interposition")
                extension.extra_link_args.append("-Wl,-Bsymbolic")
        super().build_extensions()


def extensions() -> list[Extension]:
    # pip also runs this file for metadata and for editable installs, which need no extensions.
    if not ({"bdist_wheel", "build_ext"} & set(sys.argv) and can_build_extensions()):
        return []
    from mypyc.build import mypycify

    # The build environment lacks our dependencies, so the project's strict settings cannot hold.
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    return mypycify(
        [*flags, *hot_modules()],
        opt_level="1",
        debug_level="0",
        multi_file=True,
        group_name="dxbc2wgsl",
    )


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildOnEveryCore})
