"""What is fuzzed, by the seeded tests here and by tests/fuzz.

Each target has `seeds()`, `mutate(data, chooser)` and `run(data)`. A run may raise only our errors,
and gives what it translated, for a validator.
"""

import json
import re
import struct
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from construct import ConstructError, GreedyBytes, Int16ul, Prefixed, Sequence, StreamError

import dxbc2wgsl
from dxbc2wgsl import Error, Options
from dxbc2wgsl.stages.formulas import evaluate
from tests.d3d9 import lzx_writer
from tests.d3d9.assembler import assemble as assemble_old
from tests.robustness import edits, mutations
from tests.support import fixtures
from tests.support.assembler_containers import chunks_of, container
from tests.support.engines import (
    archives,
    bgfx,
    monogame,
    renderdoc,
    samples,
    sprite,
    unity,
    unreal,
)
from tests.support.pipelines import shader

SAMPLES = Path(__file__).parents[1] / "dxbc/samples"
OLD_FILES = sorted(each for each in (fixtures.FOLDER / "d3d9").iterdir() if each.suffix != ".hlsl")
OLD_LISTINGS = [
    """ps_1_3; tex t0; texm3x3pad t1, t0_bx2; texm3x3pad t2, t0; texm3x3vspec t3, t0;
    mul_x2 r0.rgb, t3, 1-v0; +cnd r0.a, r0.a, c0, t0""",
    """ps_1_4; texld r0, t0_dw; texcrd r5.xy, t1; bem r1.xy, r5, r0; phase; texdepth r5;
    texkill r1""",
    """vs_3_0; def c1, 1, 2, 3, 4; dcl_position v0; dcl_position o0; dcl_color o1.xy; dcl_2d s0;
    loop aL, i0; mov o1[aL], c0[aL]; breakp p0.x; endloop; callnz l0, b0; ret;
    label l0; setp_lt p0, v0, c1; (p0) texldl r0, v0, s0; m4x4 o0, r0, c2; ret""",
    """ps_3_0; dcl vPos.xy; dcl vFace; dcl_color v0; dcl_cube s1; if_gt vFace, c0.x; dsx r1, v0;
    else; texldd r1, v0, s1, vPos, c1; endif; mov oC1, r1; mov oDepth, r1.x""",
]
TOKENS = [b"{", b"}", b"/*", b'"', b"-", b"[", b"\n", b"nan", b"inf", b"1e99", b"9" * 5000]


def damage(data, chooser):
    """One edit that knows no format. Engines' files are not aligned to words."""
    at = chooser.randrange(len(data) + 1)
    match chooser.randrange(12):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + chooser.choice(TOKENS) + data[at:]
        case 2:
            return data[:at] + data[at + chooser.choice([1, 4, 16]) :]
        case 3 | 4 | 5:
            new = bytes([chooser.choice([0, 1, 2, 3, 5, 255, chooser.randrange(256)])])
        case 6:
            new = data[chooser.randrange(len(data) + 1) :][:4]
        case _:
            at -= at % chooser.choice([1, 4, 4])
            word = chooser.choice([*edits.EDGES, 0x7FC00000, 0xFF800000])
            new = struct.pack(chooser.choice(["<I", "<I", "<I", ">I"]), word)
    return data[:at] + new + data[at + len(new) :]


class Shaders:
    def seeds(self):
        wrapped = sorted((fixtures.FOLDER / "wrapped").iterdir())
        return mutations.seeds() + [path.read_bytes() for path in wrapped]

    def mutate(self, data, chooser):
        return mutations.mutate(data, chooser)

    def run(self, data):
        with suppress(Error):
            list(dxbc2wgsl.extract(data))
        dxbc2wgsl.inspect(data, view="disassembly")
        translated = dxbc2wgsl.translate(data)
        translated.reflection.to_json()
        return [translated]


class DebugChunks(Shaders):
    def seeds(self):
        return [path.read_bytes() for path in sorted((fixtures.FOLDER / "debug").glob("*.dxbc"))]

    def mutate(self, data, chooser):
        """Most of such a chunk is padding, so the damage goes beside a byte that is not zero."""
        try:
            chunks = chunks_of(data)
            tag, payload = chunks.pop([tag for tag, _ in chunks].index(b"SPDB"))
        except (ConstructError, ValueError):
            return damage(data, chooser)
        places = (chooser.randrange(len(payload) + 1) & ~3 for _ in range(100))
        at = next((at for at in places if any(payload[at : at + 4])), 0)
        part = payload[at : at + 8]
        changed = damage(part, chooser)[: len(part)].ljust(len(part), b"\0")
        return container([*chunks, (tag, payload[:at] + changed + payload[at + 8 :])])


def _uncompressed_lz4(data):
    """One run of literals, so that damage reaches what the block holds."""
    return b"\xf0" + b"\xff" * ((len(data) - 15) // 255) + bytes([(len(data) - 15) % 255]) + data


class EngineFiles:
    def __init__(self):
        self.built = set()

    def seeds(self):
        versions = ("5.3.8f1", "5.6.7f1", "2019.4.18f1", "2021.3.4f1", unity.LATEST)
        variants = (
            unity.Variant("progVertex", sprite.INSTANCED),
            unity.Variant("progFragment", sprite.PIXEL, ("FOG",), inline_sampler=0x55),
        )
        with patch.object(unity, "_pack", _uncompressed_lz4):
            files = [
                unity.assets(unity.shader(each, variants), unity.compute_shader(each), version=each)
                for each in versions
            ]
        code = unreal.code(sprite.PIXEL)
        return [
            *samples.FILES.values(),
            *files,
            unity.bundle(files[-1], unity.NONE),
            unity.bundle(files[-1], unity.LZMA),
            unity.assets(unity.compute_shader(), trees=[unity.tree_of(unity.COMPUTE_SHADER)]),
            *(monogame.effect(version) for version in (4, 9, 11)),
            monogame.xnb(monogame.effect(**samples.MONOGAME_STATE)),
            *(bgfx.shader(sprite.PIXEL, version) for version in (3, 5)),
            unreal.archive(code, pack=bytes),
            unreal.global_cache(is_packed=False, FSpritePS=code),
            archives.zipped({"a": sprite.PIXEL, "b.zip": archives.zipped({"c": sprite.VERTEX})}, 0),
            unreal.archive(code, code, maps=[(0, 1)]),
            renderdoc.capture(sprite.PIXEL, 0),
            b"before" + monogame.effect(8) + unity.bundle(files[-1], unity.NONE) + monogame.kni(),
            b"before" + sprite.VERTEX + sprite.PIXEL,
            (fixtures.FOLDER / "wrapped/glow.h").read_bytes(),
        ]

    def mutate(self, data, chooser):
        return damage(data, chooser)

    def run(self, data):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "file")
            path.write_bytes(data)
            [file] = dxbc2wgsl.find_files([str(path)])
            found = [each for _, each in file.programs()]
            assert found
            programs = [each for each in found if not isinstance(each, Error)]
            if programs and self._is_new(programs):
                assert list(file.shaders())
                report = dxbc2wgsl.build(path, Path(folder, "out"), workers=1)
                assert "internal-error" not in ascii(report.failures), report.failures
                if report.manifest:
                    json.loads(report.manifest.read_bytes(), parse_constant=_not_json)
            if len(programs) < len(found):
                raise next(each for each in found if isinstance(each, Error))
        return []

    def _is_new(self, programs):
        """Building is slow, and damage to a blob is another target's to try."""
        tables = [e.table and e.table.digest for each in programs for e in each.stages.values()]
        key = hash(ascii([tables, [(each, each.defaults, each.render_state) for each in programs]]))
        return key not in self.built and not self.built.add(key)


class OldShaders(Shaders):
    def seeds(self):
        found = [each.blob for path in OLD_FILES for each in _shaders_in(path)]
        return found + [assemble_old(each) for each in OLD_LISTINGS]

    def mutate(self, data, chooser):
        """Mostly flips a bit of a token, or swaps it for another of the same shader."""
        at = chooser.randrange(len(data) // 4 or 1) * 4
        if chooser.random() < 0.2 or len(data) < 4:
            return damage(data, chooser)
        if chooser.random() < 0.5:
            other = chooser.randrange(len(data) // 4) * 4
            return data[:at] + data[other : other + 4] + data[at + 4 :]
        word = int.from_bytes(data[at : at + 4], "little") ^ 1 << chooser.randrange(32)
        return data[:at] + word.to_bytes(4, "little") + data[at + 4 :]


def _shaders_in(path):
    [file] = dxbc2wgsl.find_files([str(path)])
    return [each for _, each in file.shaders() if not isinstance(each, Error)]


class OldEffects(EngineFiles):
    def seeds(self):
        effects = [path.read_bytes() for path in OLD_FILES if path.suffix == ".fxb"]
        blocks = (lzx_writer.ALIGNED, 200), (lzx_writer.STORED, 99), (lzx_writer.VERBATIM, 999)
        return [*effects, lzx_writer.as_xnb(monogame.xnb(effects[-1]), blocks)]


class Listings:
    def seeds(self):
        texts = [path.read_text().partition("#endif")[0] for path in sorted(SAMPLES.glob("*.h"))]
        return [each.removeprefix("#if 0").encode() for each in texts]

    def mutate(self, data, chooser):
        """Mostly swaps a word or a mark for another from the same text."""
        if chooser.random() < 0.2:
            return damage(data, chooser)
        parts = re.split(rb"(\W)", data)
        parts[chooser.randrange(len(parts))] = chooser.choice([*parts, *[b"4294967296"] * 50])
        return b"".join(parts)

    def run(self, data):
        return [dxbc2wgsl.translate(each) for each in dxbc2wgsl.extract(data)]


def _not_json(constant):
    raise AssertionError(f"JSON has no {constant}")


# The five stages, and an effect's declaration of stream output.
_PIPELINE = Sequence(*[Prefixed(Int16ul, GreedyBytes)] * 5, GreedyBytes)
_OPTIONS = [Options(), Options(target="default", binding_scheme="dense", annotate=True)]


class Pipelines:
    def seeds(self):
        def row(names, capture=""):
            blobs = [b"" if name == "-" else shader(name) for name in names.split()]
            return _PIPELINE.build([*blobs, capture.encode()])

        return [
            row("numbered_vs - - routed_gs destination_ps", "2:SV_Position.xy; 2:$SKIP.x"),
            row("numbered_vs - - streams_gs -", "0:SV_Position"),
            row("numbered_vs - - strips_gs -"),
            row("numbered_vs - - report_adjacent_gs -"),
            row("numbered_vs squares_hs squares_ds - primitive_id_ps"),
            row("numbered_vs squares_hs squares_ds measure_gs -"),
            row("visit_vs - - - identity_ps"),
            row("copy_vs - - - -", "REAL; 1:WHOLE.x"),
            *(
                _PIPELINE.build([fixtures.load(vertex), b"", b"", b"", fixtures.load(pixel), b""])
                for vertex, pixel in [("mesh", "tint"), ("stages/cull_vs", "stages/cull_ps")]
            ),
        ]

    def _parts(self, data):
        try:
            return list(_PIPELINE.parse(data))
        except StreamError:
            return [data, b"", b"", b"", b"", b""]

    def mutate(self, data, chooser):
        parts = self._parts(data)
        at = chooser.choice([at for at, part in enumerate(parts) if part] or [0])
        if chooser.random() < 0.1:
            at = chooser.randrange(len(parts))
            parts[at] = self._parts(chooser.choice(self.seeds()))[at]
        else:
            parts[at] = (damage if at == 5 else mutations.mutate)(parts[at], chooser)[:0xFFFF]
        return _PIPELINE.build(parts)

    def run(self, data):
        vertex, hull, domain, geometry, pixel, capture = (e or None for e in self._parts(data))
        linked = dxbc2wgsl.link(
            vertex or b"",
            pixel,
            _OPTIONS[len(data) // 4 % 2],
            hull=hull,
            domain=domain,
            geometry=geometry,
            capture=capture and capture.decode("latin-1").split("\n"),
        )
        for each in (linked.vertex, linked.fragment, *linked.compute.values()):
            each.reflection.to_json()
        if linked.plan:
            _work_out(json.loads(json.dumps(linked.plan)))
        return [linked]


def _work_out(plan):
    """Every formula has a value, which is no negative size or count."""

    def walk(steps, values):
        for step in steps:
            for formula in (step.get("times", 0), step.get("workgroups", 0)):
                assert evaluate(formula, values) >= 0
            for formula in step.get("values", ()):
                evaluate(formula, values)
            if "repeat" in step:
                walk(step["steps"], values | {step["repeat"]: 0})

    draw = {"count": 1000, "instances": 3, **{f"so{number}_rows": 9 for number in range(4)}}
    for topology in plan["topologies"].values():
        values = plan["values"] | topology | draw
        assert all(evaluate(each["size"], values) > 0 for each in plan["buffers"].values())
        walk(plan["steps"], values)


TARGETS = {
    "shaders": Shaders,
    "debug": DebugChunks,
    "engines": EngineFiles,
    "pipelines": Pipelines,
    "listings": Listings,
    "d3d9": OldShaders,
    "fx_2_0": OldEffects,
}
