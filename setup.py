"""Compiles the hot modules with mypyc. Everything else about the package is in pyproject.toml."""

import gc
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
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
# Compiled, but not optimised, which takes a fifth of the time. Few shaders need them.
LUKEWARM = """
    rewrite/[!s]* rewrite/subroutines rewrite/switches lift/doubles wgsl/texel_* wgsl/broadcasts
    dxbc/synthesis passes/elements/blends passes/textures/c* passes/textures/lod_queries
    webgpu/formats webgpu/pipelines wgsl/comments wgsl/templates d3d9/flow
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

# These patterns find things in mypyc's C.
FUNCTION = r"(?ms)^(?:static )?(\w[\w ]+\*?\s?\w+\([^\n]*\))\s\{\n.*?^\}\n"
# The C functions that translation runs: our own, those that free objects, and the wrappers through
# which a table calls a pass, an idiom or a statement's translation. The rest, such as each module's
# top level, are half of the C and take none of the time.
RUNS = r"CPyDef_(?!\w+(top_level__|vtable_setup|_traverse)\()\w+\(|_dealloc\("
IN_TABLE = r'\{\n.*kwlist\[\] = \{"(entry|match|registers)", 0\}'
# What those functions need from the files that they are taken out of.
SHARED = r"(?m)^(?:static )?(CPyVTableItem \w+\[\d+\];|CPyThreadLocal .*;)"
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
TRACEBACK = r"\n +CPy_AddTraceback\(.*"
# An object that gains a reference has one already. Told so, the compiler removes the many pairs of
# an increment and a decrement that mypyc writes around a read.
LIVE_OBJECTS = """
#undef Py_INCREF
#define Py_INCREF(p) (Py_REFCNT(p) > 0 ? (Py_INCREF)((PyObject *)(p)) : __builtin_unreachable())
#undef CPy_INCREF_NO_IMM
#define CPy_INCREF_NO_IMM Py_INCREF
"""
# Told that no other library shares our variables, GCC reads each in one instruction and not two.
OUR_HEADER = f"""
#pragma GCC visibility push(hidden)
#include "__native_internal_{PACKAGE}.h"
#pragma GCC visibility pop
"""
# mypyc tests at every use that a constant has been set, which only a circle of imports could break.
# tests/test_imports.py holds that there is none.
UNSET_CONSTANT = r"(= CPyStatic_\w+;\n +if \()((?:un)?likely)\(.*\)\)"

# Very many calls are into the interpreter, and -fno-plt spares each of them a jump. Python asks
# for all warnings, and looking for those in such long files would take most of the build.
GCC_FLAGS = ["-w", "-Wno-all", "-fno-plt"]
# GCC builds what runs twice, and the first build counts the branches taken while it translates the
# fixtures. The counts only fit if both builds begin with the same optimisations, which are these.
# Each decrement of a reference count is inlined before it is counted, so that it gets counts of its
# own, and the code that frees an object moves out of the way wherever it never runs.
BEFORE_COUNTING = """
    -finline-functions -finline-small-functions -fipa-modref -foptimize-sibling-calls
    -fpartial-inlining -fssa-phiopt -fstrict-aliasing -fthread-jumps -ftree-bit-ccp -ftree-dse
    -ftree-pta -ftree-sra -ftree-vrp --param=early-inlining-insns=20 -fprofile-values
""".split()
# The second build packs the code that ran closely together, and in the order in which it ran.
# mypyc's error handling makes a small function look large, so the limits on inlining are raised.
AFTER_COUNTING = """
    -fbranch-probabilities -Wno-coverage-mismatch -flto=auto -fcaller-saves -fipa-ra -fpeephole2
    -freorder-functions -fprofile-reorder-functions -freorder-blocks-algorithm=stc
    -freorder-blocks-and-partition --param=hot-bb-count-ws-permille=999
    --param=inline-unit-growth=80 --param=max-inline-insns-auto=60
""".split()
# -O2 would add half a minute and no speed, and its counts would need a first build at -O2 too.
FIRST_BUILD = ["-Og", *BEFORE_COUNTING, "-fprofile-arcs"]
SECOND_BUILD = ["-O1", *BEFORE_COUNTING, *AFTER_COUNTING]
# Each folder gets an equal share, so that no one kind of shader outweighs the rest.
TRAINING = """
import contextlib, pathlib, sys, dxbc2wgsl
for folder in sorted(pathlib.Path(sys.argv[1]).glob("**/")):
    paths = sorted(path for kind in ("dxbc", "?so", "fxb") for path in folder.glob("*." + kind))
    files = dxbc2wgsl.find_files([*map(str, paths)]) if paths else []
    found = [each for file in files for _, each in file.shaders()]
    blobs = [each.blob for each in found if not isinstance(each, dxbc2wgsl.Error)]
    for blob in blobs and blobs * (1 + 100_000 // sum(map(len, blobs))):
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


def code_of(module: Path) -> str:
    return re.sub(TRACEBACK, "", module.read_text("utf-8"))


def in_parts(name: Path, head: str, pieces: list[str]) -> list[str]:
    """A few C files in place of mypyc's one for each module, so the headers are read less often."""
    paths = [name.with_name(f"{name.name}{number}.c") for number in range(PARTS)]
    prelude = f"#include <Python.h>\n#include <CPy.h>\n{NO_TRASHCAN}{head}"
    pieces = sorted(pieces, key=len)  # so that each file gets an even share
    for number, path in enumerate(paths):
        path.write_text(prelude + "".join(pieces[number::PARTS]), "utf-8")
    return list(map(str, paths))


def separate(modules: list[Path]) -> tuple[list[str], list[str]]:
    """Returns files with the functions that are worth optimising, and files with all else."""
    functions, rests, declarations = [], [], []

    def take_out(function: re.Match[str]) -> str:
        code, head = function[0].removeprefix("static "), function[1]
        if not (re.search(RUNS, head) or re.search(IN_TABLE, code)):
            return function[0]
        functions.append(re.sub(UNSET_CONSTANT, lambda m: f"{m[1]}{int(m[2] == 'likely')})", code))
        declarations.append(f"{head};\n")
        return declarations[-1]

    for module in modules:
        name = module.stem.removeprefix(f"__native_{PACKAGE}___").replace("___", "/")
        code = code_of(module)
        if not any(fnmatch(name, pattern) for pattern in LUKEWARM):
            declarations += [f"extern {each}\n" for each in re.findall(SHARED, code)]
            code = re.sub(FUNCTION, take_out, re.sub(SHARED, r"\1", code))
        rests.append(code)
    head = OUR_HEADER + LIVE_OBJECTS + "".join(declarations)
    folder = modules[0].parent
    return in_parts(folder / "runs", head, functions), in_parts(folder / "rest", "", rests)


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


class BuildQuickly(build_ext):
    """Compiles on every core, and copies a few shims in place of compiling over a hundred."""

    def build_extensions(self) -> None:
        library, *shims = self.extensions
        self.use_every_core()
        modules = sorted(Path(each) for each in library.sources if "__native_" in each)
        library.sources = [each for each in library.sources if Path(each) not in modules]
        with ThreadPoolExecutor() as pool:
            built = pool.submit(self.build_shims, shims)
            # Other compilers refuse some of the flags.
            if sys.platform == "linux" and can_build_extensions(*GCC_FLAGS, *SECOND_BUILD):
                self.build_twice(library, modules, built)
            else:
                codes = list(map(code_of, modules))
                library.sources += in_parts(modules[0].with_name("part"), "", codes)
                self.build_extension(library)
            built.result()

    def build_shims(self, shims: list[Extension]) -> None:
        for built, *others in shared_shims(shims):
            self.build_extension(built)
            for other in others:
                path = Path(self.get_ext_fullpath(other.name))
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.get_ext_fullpath(built.name), path)

    def build_twice(self, library: Extension, modules: list[Path], shims: Future[None]) -> None:
        runs, rest = separate(modules)
        library.sources += runs
        flags, self.force = [*library.extra_compile_args, *GCC_FLAGS], True
        library.extra_objects = self.compiler.compile(
            rest,
            output_dir=self.build_temp,
            include_dirs=library.include_dirs,
            extra_postargs=[*flags, "-O0"],
        )
        library.extra_compile_args = library.extra_link_args = [*flags, *FIRST_BUILD]
        self.build_extension(library)
        shims.result()
        self.train()
        library.extra_compile_args = library.extra_link_args = [*flags, *SECOND_BUILD]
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
    flags += ["--no-site-packages", f"--cache-dir={os.devnull}"]  # which each save seconds
    library, *shims = mypycify(
        [*flags, *hot_modules()],
        opt_level="1",
        debug_level="0",
        strip_asserts=True,
        multi_file=True,
        group_name="dxbc2wgsl",
    )
    gc.freeze()  # or Python would spend seconds, on exit, looking through all of mypy's objects
    # A newer compiler's new warning must not stop an install.
    library.extra_compile_args[:] = [f for f in library.extra_compile_args if f != "-Werror"]
    return [library, *shims]


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildQuickly})
