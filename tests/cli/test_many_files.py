"""Where there are many files, workers read them. Nothing else may differ."""

import os
import shutil

from tests.support.command import MESH, TINT, TRUNCATED, WARNED, c_header, lay_out, storing, tree
from tests.support.engines import sprite

FILES = {f"in/{n % 3}/{n}.dxbc": storing(n % 50) for n in range(64)} | {
    "in/a.bin": TINT + MESH,
    "in/a.1.cso": TINT,
    "in/b.a": TINT + MESH,
    "in/b.b.cso": WARNED,
    "in/c.h": c_header(x=TINT, y=MESH),
    "in/c.x.cso": MESH,  # it comes later, and wants a name that the header has taken
    "in/cut.cso": TRUNCATED,
    "in/effect.fxc": sprite.EFFECT_5,
    "in/sky.vso": sprite.VERTEX,
    "in/sky.pso": sprite.PIXEL,
    "in/two.cso": TINT + MESH,
    "in/notes.txt": "none",
}


def test_the_outputs_and_messages_are_the_same(cli, monkeypatch):
    def twice():
        lay_out(FILES)
        said = [
            cli("build", "--no-cache", "in", "-o", "out", "-j2", exits=1).output for _ in range(2)
        ]
        written = tree("out")
        shutil.rmtree("out")
        return said, written

    by_workers = twice()
    monkeypatch.setattr("dxbc2wgsl.driver.programs._MANY_FILES", 1000)
    assert twice() == by_workers


def test_translate_copies_the_files_of_a_repeat_and_follows_a_link(cli):
    lay_out({f"in/{n}.dxbc": WARNED for n in range(3)} | {"in/cut.cso": TRUNCATED, "kept": "old"})
    os.mkdir("out")
    os.symlink("../kept", "out/1.wgsl")
    said = cli("translate", "in", "-o", "out", "--reflect", exits=1).stderr
    written = tree("out")
    assert "3 written" in said and all(f"{n}.dxbc: [" in said for n in range(3))
    assert len(written) == 6 and len(set(written.values())) == 2
    assert os.path.islink("out/1.wgsl") and written["1.wgsl"] == written["0.wgsl"]
    assert (
        "0 written, 3 unchanged" in cli("translate", "in", "-o", "out", "--reflect", exits=1).stderr
    )


def test_a_protected_file_stops_the_run_in_order_and_leaves_no_temporary(cli):
    lay_out({f"in/{n:02}.dxbc": storing(n) for n in range(70)} | {"out/02.wgsl": TINT})
    assert "[would-overwrite]" in cli("translate", "in", "-o", "out", exits=1).stderr
    assert sorted(os.listdir("out")) == ["00.wgsl", "01.wgsl", "02.wgsl"]
    assert tree("out")["02.wgsl"] == TINT
