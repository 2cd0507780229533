"""Compiles the hot modules with mypyc. Everything else about the package is in pyproject.toml."""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("dxbc2wgsl")
HOT = """
    datatypes compiler/steps options/keys webgpu/* dxbc/* rewrite/* ir/* lift/* passes/* layout/*
    wgsl/*
""".split()
# Each would add to the time of the install, and most shaders spend next to no time in it.
COLD = """
    */__init__ rewrite/order rewrite/barriers rewrite/chains
    rewrite/collective rewrite/switches rewrite/threads layout/sharing
    rewrite/names ir/printer ir/verifier
    passes/io/interpolation passes/textures/[acfls]* layout/linking passes/early_depth
    layout/shared_bindings dxbc/collector dxbc/limits dxbc/*/layouts dxbc/container/derive*
    dxbc/primitives rewrite/stages lift/records wgsl/wrappers wgsl/choices wgsl/cases
    wgsl/filtering webgpu/samplers webgpu/vertex_formats dxbc/listing/*
""".split()
PARTS = 4
# Most of mypyc's C handles errors. Told so, the compiler moves it away from the code that runs.
RARELY_CALLED = """
    CPy_AddTraceback CPy_AttributeError CPy_DecRef CPy_TypeError CPy_TypeErrorTraceback
    CPyTagged_DecRef CPyTagged_IncRef CPyTagged_IsLt_
""".split()
# GCC does that at -O2, which would make the install half as long again, or with these.
BLOCK_ORDER = [
    "-freorder-blocks-algorithm=stc",
    "-freorder-blocks-and-partition",
    "-freorder-functions",
]


def hot_modules() -> list[str]:
    names = [path.relative_to(PACKAGE).with_suffix("").as_posix() for path in PACKAGE.rglob("*.py")]
    hot = [name for name in names if any(fnmatch(name, pattern) for pattern in HOT)]
    hot = [name for name in hot if not any(fnmatch(name, pattern) for pattern in COLD)]
    return [f"{PACKAGE}/{name}.py" for name in sorted(hot)]


def can_build_extensions(*flags: str) -> bool:
    """Whether there is a C compiler that takes the flags, and Python's headers for it."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
        probe = Extension("probe", [str(source)], extra_compile_args=list(flags))
        command = build_ext(Distribution({"ext_modules": [probe]}))
        command.build_lib = command.build_temp = folder
        try:
            command.ensure_finalized()
            command.run()
        except (BaseError, CCompilerError):
            return False
    return True


def joined(sources: list[str]) -> list[str]:
    """A few C files in place of mypyc's one for each module.

    The headers are then read a few times instead of a hundred, and calls inline across modules.
    """
    modules = sorted(filter(lambda source: "__native_dxbc2wgsl___" in source, sources))
    paths = [Path(modules[0]).with_name(f"part{number}.c") for number in range(PARTS)]
    hints = "".join(f"__attribute__((cold)) __typeof__({each}) {each};\n" for each in RARELY_CALLED)
    prelude = f"#include <Python.h>\n#include <CPy.h>\n#ifdef __GNUC__\n{hints}#endif\n".encode()
    for number, path in enumerate(paths):
        part = modules[number * len(modules) // PARTS : (number + 1) * len(modules) // PARTS]
        path.write_bytes(b"".join([prelude, *(Path(module).read_bytes() for module in part)]))
    return [*map(str, paths), *(source for source in sources if source not in modules)]


class BuildOnEveryCore(build_ext):
    """setuptools compiles an extension's files one by one, and mypyc makes one large extension."""

    def build_extensions(self) -> None:
        compile_files = self.compiler.compile

        def compile_together(sources: list[str], **settings: object) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                built = pool.map(lambda source: compile_files([source], **settings), sources)
                return [path for paths in built for path in paths]

        if self.compiler.compiler_type == "msvc":  # which is not safe to set up from two threads
            self.compiler.initialize()
        self.compiler.compile = compile_together
        self.parallel = os.cpu_count()
        super().build_extensions()


def extensions() -> list[Extension]:
    if os.environ.get("DXBC2WGSL_PURE"):  # a wheel for any platform, Pyodide included
        return []
    # pip also runs this file for metadata and for editable installs, which need no extensions.
    if not {"bdist_wheel", "build_ext"} & set(sys.argv):
        return []
    if not can_build_extensions():
        print("No working C compiler: dxbc2wgsl will be pure Python.", file=sys.stderr)
        return []
    from mypyc.build import mypycify

    # The build environment lacks our dependencies, so the project's strict settings cannot hold.
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    library, *shims = mypycify(
        [*flags, *hot_modules()],
        opt_level="1",
        debug_level="0",
        multi_file=True,
        group_name="dxbc2wgsl",
    )
    library.sources = joined(library.sources)
    # A newer compiler's new warning must not stop an install.
    library.extra_compile_args[:] = [f for f in library.extra_compile_args if f != "-Werror"]
    if sys.platform == "linux":
        # Very many calls are into the interpreter, and this spares each of them a jump.
        library.extra_compile_args = [*library.extra_compile_args, "-fno-plt"]
        library.extra_compile_args += BLOCK_ORDER if can_build_extensions(*BLOCK_ORDER) else []
    return [library, *shims]


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildOnEveryCore})
