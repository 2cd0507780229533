"""Inputs for tests of the commands, and ways to look at what they leave behind."""

import re
import struct
import subprocess
import sys
from pathlib import Path

from dxbc2wgsl.dxbc.container.checksum import checksum
from tests.support.assembler import assemble
from tests.support.fixtures import load

COMMAND = [sys.executable, "-P", "-m", "dxbc2wgsl_cli"]

TINT, MESH, SCALE = load("tint"), load("mesh"), load("scale")
WARNED = TINT[:4] + bytes(16) + TINT[20:]  # its checksum is wrong
TRUNCATED = TINT[:200]
REFUSED = assemble("cs_5_0\ndcl_thread_group 1, 1, 1\nabort\nret")
BAD_MODEL_3 = struct.pack("<III", 0xFFFF0300, 60, 0xFFFF)  # there is no such opcode


def storing(number):
    """A distinct shader for each number, which shows in its WGSL."""
    blob = _STORING.replace(struct.pack("<I", _PLACEHOLDER), struct.pack("<I", number))
    return blob[:4] + checksum(blob) + blob[20:]


_PLACEHOLDER = 0x12345678
_STORING = assemble(
    f"""cs_5_0
    dcl_globalFlags refactoringAllowed
    dcl_uav_raw u0
    dcl_thread_group 1, 1, 1
    store_raw u0.x, l(0), l({_PLACEHOLDER})
    ret"""
)


def c_header(**arrays):
    return "".join(
        f"const BYTE {name}[] =\n{{\n{', '.join(map(str, blob))}\n}};\n"
        for name, blob in arrays.items()
    )


def lay_out(files):
    """Writes {path: bytes or text} under the current folder."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def tree(folder):
    """Every file under a folder, hidden ones too, as {relative path: bytes}."""
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def run_process(*arguments, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120} | settings
    done = subprocess.run([*COMMAND, *arguments], **settings)
    done.stderr = done.stderr and without_progress(done.stderr)
    return done


def without_progress(said):
    """Whether a run is slow enough to log its progress depends on how busy the machine is."""
    return re.sub(rb"(?m)^File \d+ of \d+: \d+ done, \d+ failed\r?\n", b"", said)
