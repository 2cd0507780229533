"""Sets up everything that the tests need, then runs them. Other arguments go to pytest."""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import wine

ROOT = Path(__file__).resolve().parents[1]
NPM_PACKAGES = {
    "webgpu": "0.6.2",
    "pyodide": "314.0.8",
    "typescript": "5.9.3",
    "@webgpu/types": "0.1.74",
    "@biomejs/biome": "2.6.11",
}
# The dependencies that Pyodide does not ship, or ships too old, and the platform of its wheels.
PYODIDE_PACKAGES = ["construct>=2.10.70,<3", "librt>=0.17,<0.18", "mypy_extensions>=1.1"]
PYODIDE_PLATFORM = ["--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32"]
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


def missing_system_packages(for_windows):
    """Debian's names for what pip cannot install."""
    missing = []
    if sys.platform == "linux" and not any(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*")):
        missing += ["mesa-vulkan-drivers", "libvulkan1"]
    if not (shutil.which("node") and shutil.which("npm")):
        missing += ["nodejs", "npm"]
    if not (os.environ.get("CHROMIUM") or any(map(shutil.which, BROWSERS))):
        missing.append("chromium")
    compilers = {"gcc": "gcc", "g++": "g++", "x86_64-w64-mingw32-gcc": "gcc-mingw-w64-x86-64-win32"}
    missing += [package for name, package in compilers.items() if not shutil.which(name)]
    if for_windows and not shutil.which("wine"):
        missing += ["wine", "wine64"]
    return missing


def install_system_packages(packages):
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        sys.exit(
            "The tests need programs that this script may not install. On Debian:\n\n"
            f"    sudo apt-get install {' '.join(packages)}\n\n"
            "Elsewhere, install their equivalents and put them on PATH; the variable CHROMIUM\n"
            "may name Chrome's executable instead. Then run this again."
        )
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    run("apt-get", "update", "-qq")
    run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages)


def run(*command):
    print("+", *command, flush=True)
    status = subprocess.run(command, cwd=ROOT).returncode
    if status:
        sys.exit(status)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--compiled",
        action="store_true",
        help="test a mypyc build installed in .venv-compiled, not the source through .venv",
    )
    parser.add_argument(
        "--windows",
        action="store_true",
        help="on Linux, test the command line with Python for Windows, under Wine",
    )
    arguments, pytest_arguments = parser.parse_known_args()

    if arguments.windows and not shutil.which("micromamba"):
        sys.exit("Python for Windows comes from conda-forge. Put micromamba on PATH to install it.")
    if missing := missing_system_packages(arguments.windows):
        install_system_packages(missing)
    if not all((ROOT / "node_modules" / name).exists() for name in NPM_PACKAGES):
        npm = shutil.which("npm")
        wanted = [f"{name}@{version}" for name, version in NPM_PACKAGES.items()]
        run(npm, "install", "--silent", "--no-save", "--ignore-scripts", "--prefix", ".", *wanted)

    environment = ROOT / (".venv-compiled" if arguments.compiled else ".venv")
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    if not shutil.which("pip", path=programs):
        venv.create(environment, with_pip=True)
    python = programs / "python"
    install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    if not any((ROOT / ".venv-pyodide").glob("*.whl")):
        download = [python, "-m", "pip", "download", "--quiet", "--no-deps", "-d", ".venv-pyodide"]
        run(*download, *PYODIDE_PLATFORM, *PYODIDE_PACKAGES)

    if arguments.windows:
        wine.install(run, python)
        sys.exit(wine.run_tests(pytest_arguments))
    elif arguments.compiled:
        run(*install, ".[test]")
        # -P and an empty pythonpath keep the source from hiding the installed package.
        run(python, "-P", "-c", "import dxbc2wgsl; assert dxbc2wgsl.COMPILED, 'no C compiler'")
        run(python, "-P", "-m", "pytest", "-o", "pythonpath=", *pytest_arguments)
    else:
        run(*install, "--editable", ".[test]")
        run(python, "-m", "pytest", *pytest_arguments)


if __name__ == "__main__":
    main()
