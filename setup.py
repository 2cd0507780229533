"""Compiles the hot modules with mypyc. Everything else about the package is in pyproject.toml."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatch
from itertools import zip_longest
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("dxbc2wgsl")
HOT = """
    collector datatypes reflection/making compiler/steps options/keys webgpu/* dxbc/* rewrite/*
    ir/* lift/* passes/* layout/* wgsl/* d3d9/* diagnostics/collecting
""".split()
# Compiled, but not optimised, which takes a quarter of the time. Few shaders need them.
LUKEWARM = """
    rewrite/[!s]* rewrite/subroutines rewrite/switches lift/doubles wgsl/texel_* wgsl/broadcasts
    wgsl/atomics layout/own_memory dxbc/synthesis dxbc/container/identification
    passes/elements/blends passes/textures/c* passes/textures/lod_queries webgpu/formats
    webgpu/pipelines d3d9/device
""".split()
# Each would add to the time of the install, and most shaders spend next to no time in it.
COLD = """
    */__init__ d3d9/disassembler d3d9/evaluation d3d9/texture_stages dxbc/*/layouts
    dxbc/container/derive* dxbc/limits dxbc/listing/* dxbc/primitives dxbc/summary ir/primitives
    ir/printer ir/verifier layout/linking layout/shared_bindings layout/sharing lift/records
    passes/early_depth passes/idioms/table passes/io/interpolation passes/textures/[afs]*
    passes/textures/lod_clamp rewrite/barriers rewrite/collective rewrite/names rewrite/stages
    rewrite/threads webgpu/samplers webgpu/vertex_formats wgsl/cases wgsl/choices wgsl/filtering
    wgsl/raw_vectors wgsl/trace wgsl/wrappers
""".split()
PARTS = 4
# A module's top level, and the wrappers through which the interpreter calls a function or reads an
# attribute. They are half of the C and take none of the time, so they are not worth optimising.
NOT_OPTIMISED = '__attribute__((optimize("O0"), cold, no_profile_instrument_function)) '
UNOPTIMISED = [
    r"char CPyDef_\w+__top_level__",
    r"PyObject \*CPyPy_",
    r"static \w+ ?\*?\n\w+\(\w+ \*self, .*closure\)\n\{",
]
# mypyc defers the freeing of deeply nested objects through the garbage collector's header, even
# for an acyclic class, whose objects have no such header. That writes outside the object. Ours are
# freed from flat tables and never nest deeply, so the deferral is left out.
NO_TRASHCAN = """
#undef CPy_TRASHCAN_BEGIN
#undef CPy_TRASHCAN_END
#define CPy_TRASHCAN_BEGIN(object, dealloc)
#define CPy_TRASHCAN_END(object)
"""
# Recording each line for a traceback is a fifth of the C. The pure build has whole tracebacks.
NO_TRACEBACKS = "#define CPy_AddTraceback(...)\n"
# An object that gains a reference has one already. Told so, the compiler removes the many pairs of
# an increment and a decrement that mypyc writes around a read.
LIVE_OBJECTS = """
#undef Py_INCREF
#define Py_INCREF(p) (Py_REFCNT(p) > 0 ? (Py_INCREF)((PyObject *)(p)) : __builtin_unreachable())
#undef CPy_INCREF_NO_IMM
#define CPy_INCREF_NO_IMM Py_INCREF
"""
# mypyc tests at every use that a constant has been set, which only a circle of imports could break.
# tests/test_imports.py holds that there is none.
UNSET_CONSTANT = r"(= CPyStatic_\w+;\n +if \()((?:un)?likely)\(.*\)\)"
# Very many calls are into the interpreter, and -fno-plt spares each of them a jump. Python asks
# for all warnings, and looking for those in such long files would take most of the build.
GCC_FLAGS = "-O2 -Wno-all -flto=auto -fno-plt -freorder-blocks-and-partition".split()
# GCC builds the library twice. The first build counts the branches taken while it translates the
# fixtures. It is thrown away, so the optimisations that come after the counting are left out.
COUNTING = """
    -fprofile-arcs --param=inline-unit-growth=0 --param=max-inline-insns-auto=0
    -fno-inline-functions-called-once -fno-ipa-cp -fno-ipa-icf -fno-tree-pre -fno-tree-vectorize
    -fno-tree-dominator-opts -fno-tree-loop-optimize -fno-gcse -fno-schedule-insns2
    -fno-expensive-optimizations -fno-crossjumping
""".split()
# The second packs the code that ran closely together, which makes it a tenth faster. mypyc's error
# handling makes a small function look large, so the limits on inlining are raised.
USING_COUNTS = """
    -fbranch-probabilities --param=hot-bb-count-ws-permille=999 --param=inline-unit-growth=80
    --param=max-inline-insns-auto=60 -Wno-coverage-mismatch
""".split()
# Each folder gets an equal share, so that no one kind of shader outweighs the rest.
TRAINING = """
import contextlib, pathlib, sys, dxbc2wgsl
for folder in sorted(pathlib.Path(sys.argv[1]).glob("**/")):
    paths = sorted(path for kind in ("dxbc", "?so", "fxb") for path in folder.glob("*." + kind))
    files = dxbc2wgsl.find_files([*map(str, paths)]) if paths else []
    found = [each for file in files for _, each in file.shaders()]
    blobs = [each.blob for each in found if not isinstance(each, dxbc2wgsl.Error)]
    for blob in blobs and blobs * (200_000 // sum(map(len, blobs))):
        with contextlib.suppress(dxbc2wgsl.Error):
            dxbc2wgsl.translate(blob)
"""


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


def with_hints(code: str) -> str:
    """mypyc's C, with what it cannot tell GCC."""
    code = re.sub(rf"(?m)^(?={'|'.join(UNOPTIMISED)})", NOT_OPTIMISED, code)
    code = re.sub(UNSET_CONSTANT, lambda test: f"{test[1]}{int(test[2] == 'likely')})", code)
    return LIVE_OBJECTS + code


def code_of(source: Path, is_gcc: bool) -> str:
    name = source.stem.removeprefix(f"__native_{PACKAGE}___").replace("___", "/")
    code = source.read_text("utf-8")
    if is_gcc and any(fnmatch(name, pattern) for pattern in LUKEWARM):
        return re.sub(r"(?m)^(?=\w[\w ]+\*?CPyDef_\w+\(.*\{)", NOT_OPTIMISED, code)
    return code


def joined(sources: list[str], is_gcc: bool) -> list[str]:
    """A few C files in place of mypyc's one for each module, so the headers are read less often."""
    modules = sorted(filter(lambda source: "__native_dxbc2wgsl___" in source, sources))
    paths = [Path(modules[0]).with_name(f"part{number}.c") for number in range(PARTS)]
    for number, path in enumerate(paths):
        part = modules[number * len(modules) // PARTS : (number + 1) * len(modules) // PARTS]
        code = "".join(code_of(Path(module), is_gcc) for module in part)
        prelude = f"#include <Python.h>\n#include <CPy.h>\n{NO_TRASHCAN}{NO_TRACEBACKS}"
        path.write_text(prelude + (with_hints(code) if is_gcc else code), "utf-8")
    return [*map(str, paths), *(source for source in sources if source not in modules)]


def shared_shims(shims: list[Extension]) -> list[list[Extension]]:
    """Groups of shims. The first of each is given the code of all, and stands in for the others.

    A shim is the tiny extension through which Python imports one module from the library. Python
    looks for a function named after the module, so one file serves any modules whose names differ.
    """
    namesakes: dict[str, list[Extension]] = {}
    for shim in shims:
        namesakes.setdefault(shim.name.rpartition(".")[2], []).append(shim)
    groups = [[*filter(None, group)] for group in zip_longest(*namesakes.values())]
    for group in groups:
        code = "".join(Path(shim.sources[0]).read_text("utf-8") for shim in group)
        path = Path(group[0].sources[0]).with_suffix(".shared.c")
        # Every shim defines this function too, which only a compiled __init__.py would need.
        path.write_text(re.sub(r".*PyInit___init__\(.*", "", code), "utf-8")
        group[0].sources = [str(path)]
    return groups


@contextmanager
def flags_added(library: Extension, flags: list[str]) -> Iterator[None]:
    before = library.extra_compile_args, library.extra_link_args
    library.extra_compile_args, library.extra_link_args = ([*each, *flags] for each in before)
    yield
    library.extra_compile_args, library.extra_link_args = before


class BuildQuickly(build_ext):
    """Compiles on every core, and copies a few shims in place of compiling over a hundred."""

    def build_extensions(self) -> None:
        library, *shims = everything = self.extensions
        groups = shared_shims(shims)
        self.extensions = [library, *(group[0] for group in groups)]
        is_gcc = GCC_FLAGS[-1] in library.extra_compile_args
        self.use_every_core()
        with flags_added(library, COUNTING if is_gcc else []):
            super().build_extensions()
        self.extensions = everything
        for built, *others in groups:
            for other in others:
                path = Path(self.get_ext_fullpath(other.name))
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.get_ext_fullpath(built.name), path)
        if is_gcc:
            self.train()
            self.force = True
            with flags_added(library, USING_COUNTS):
                self.build_extension(library)

    def train(self) -> None:
        """If the library cannot run here, the second build has no counts, and is only slower."""
        command = [sys.executable, "-B", "-c", TRAINING, Path("fixtures").resolve()]
        same_hashes = os.environ | {"PYTHONHASHSEED": "0"}
        subprocess.run(command, cwd=self.build_lib, env=same_hashes, check=False)

    def use_every_core(self) -> None:
        """setuptools compiles an extension's files one by one, and the library has most of them."""
        compile_files = self.compiler.compile

        def compile_together(sources: list[str], **settings: object) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                built = pool.map(lambda source: compile_files([source], **settings), sources)
                return [path for paths in built for path in paths]

        if self.compiler.compiler_type == "msvc":  # which is not safe to set up from two threads
            self.compiler.initialize()
        self.compiler.compile = compile_together
        self.parallel = os.cpu_count()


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
        strip_asserts=True,
        multi_file=True,
        group_name="dxbc2wgsl",
    )
    # Other compilers refuse some of the flags.
    is_gcc = sys.platform == "linux" and can_build_extensions(*GCC_FLAGS, *COUNTING)
    library.sources = joined(library.sources, is_gcc)
    # A newer compiler's new warning must not stop an install.
    library.extra_compile_args[:] = [f for f in library.extra_compile_args if f != "-Werror"]
    if is_gcc:
        library.extra_compile_args = [*library.extra_compile_args, *GCC_FLAGS]
        library.extra_link_args = [*library.extra_link_args, *library.extra_compile_args]
    return [library, *shims]


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildQuickly})
