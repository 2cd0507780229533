"""Times many distinct blobs on one worker and on two, and shows memory as their number grows.

    python benchmarks/batch.py [FOLDER] [--count 10000]

The blobs in FOLDER (by default fixtures/) are repeated, each copy made distinct by a chunk that
holds its number. Every figure comes from a fresh process, and includes starting the workers.
Peak memory is read with the `resource` module, so this runs on Linux and macOS.
"""

import argparse
import itertools
import json
import resource
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import dxbc2wgsl
from dxbc2wgsl.containers.checksum import checksum


def numbered(blob: bytes, number: int) -> bytes:
    """The same shader in a sound container with one more chunk."""
    size, count = struct.unpack_from("<II", blob, 24)
    offsets = [offset + 4 for offset in struct.unpack_from(f"<{count}I", blob, 32)]
    table = struct.pack(f"<{count + 3}I", size + 16, count + 1, *offsets, size + 4)
    copy = blob[:24] + table + blob[32 + 4 * count : size] + b"PRIV" + struct.pack("<II", 4, number)
    return copy[:4] + checksum(copy) + copy[20:]


def translatable(folder: Path) -> Iterator[bytes]:
    for path in sorted(folder.rglob("*.dxbc")):
        try:
            dxbc2wgsl.translate(blob := path.read_bytes())
        except dxbc2wgsl.Error:
            continue
        yield blob


def stored_blobs(archive: Path) -> Iterator[bytes]:
    with archive.open("rb") as file:
        while header := file.read(28):
            yield header + file.read(int.from_bytes(header[24:], "little") - 28)


def measure_here(archive: Path, count: int, workers: int) -> None:
    blobs = itertools.islice(stored_blobs(archive), count)
    start = time.perf_counter()
    results = dxbc2wgsl.translate_many(blobs, workers=workers)
    done = sum(isinstance(result, dxbc2wgsl.Shader) for result in results)
    seconds = time.perf_counter() - start
    if done != count:
        sys.exit(f"Only {done} of {count} were translated.")
    megabyte = 2**20 if sys.platform == "darwin" else 2**10
    parent, worker = (
        resource.getrusage(who).ru_maxrss / megabyte
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(json.dumps([seconds, parent, worker]))


def measure(archive: Path, count: int, workers: int) -> list[float]:
    """Seconds, then the peak megabytes of the parent and of the largest worker."""
    command = [sys.executable, __file__, str(archive), f"--count={count}", f"--measure={workers}"]
    figures: list[float] = json.loads(subprocess.check_output(command))
    return figures


def time_command(folder: Path, workers: int) -> float:
    with tempfile.TemporaryDirectory() as output:
        command = ["translate", str(folder), "-q", "-o", output, f"--jobs={workers}"]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "dxbc2wgsl_cli", *command], check=True)
        return time.perf_counter() - start


def compare(title: str, rounds: list[tuple[float, float]]) -> None:
    one, two = map(min, zip(*rounds, strict=True))
    print(f"{title:22} 1 worker {one:6.2f} s   2 workers {two:6.2f} s   {one / two:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    fixtures = Path(__file__).parents[1] / "fixtures"
    parser.add_argument("folder", nargs="?", type=Path, default=fixtures)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3, help="the fastest round counts")
    parser.add_argument("--measure", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    count, rounds = arguments.count, range(arguments.rounds)
    if arguments.measure:
        return measure_here(arguments.folder, count, arguments.measure)

    originals = list(translatable(arguments.folder))
    if not originals:
        parser.error(f"{arguments.folder} holds no .dxbc file that translates")
    build = "compiled" if dxbc2wgsl.COMPILED else "pure Python"
    print(f"{count:,} distinct blobs made from {len(originals)} shaders; {build} build")
    with tempfile.TemporaryDirectory() as scratch:
        archive, files = Path(scratch, "archive"), Path(scratch, "files")
        files.mkdir()
        with archive.open("wb") as file:
            for number in range(4 * count):
                file.write(blob := numbered(originals[number % len(originals)], number))
                if number < count:
                    (files / f"{number}.dxbc").write_bytes(blob)

        compare(
            "translate_many",
            [(measure(archive, count, 1)[0], measure(archive, count, 2)[0]) for _ in rounds],
        )
        compare(
            "dxbc2wgsl translate",
            [(time_command(files, 1), time_command(files, 2)) for _ in rounds],
        )
        for blobs in (count // 4, count, 4 * count):
            _, parent, worker = measure(archive, blobs, 2)
            print(f"{blobs:9,} blobs: peak {parent:.0f} MB in the parent, {worker:.0f} in a worker")


if __name__ == "__main__":
    main()
