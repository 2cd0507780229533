import os

from tests.support.command import BAD_MODEL_3, MESH, SCALE, TINT, c_header, lay_out, tree
from tests.support.engines.archives import zipped


def test_each_distinct_blob_is_written_once(cli):
    lay_out(
        {
            "in/a.h": c_header(g_vs=MESH, g_ps=TINT),
            "in/b.pak": b"PAK" + TINT + b"gap" + SCALE + SCALE,
            "in/c.cso": BAD_MODEL_3,
        }
    )
    result = cli("extract", "in", "-o", "out", exits=1)
    assert tree("out") == {"a.g_ps.dxbc": TINT, "a.g_vs.dxbc": MESH, "b.1.dxbc": SCALE}
    assert f"in/b.pak#1 ({len(SCALE)} bytes) -> out/b.1.dxbc\n" in result.stdout.replace(
        os.sep, "/"
    )
    assert f"in{os.sep}c.cso: [bad-instruction]" in result.stderr


def test_without_a_folder_the_shaders_are_only_listed(cli):
    result = cli("extract", "-", stdin=b"PAK" + TINT)
    assert (result.stdout, tree(".")) == (f"<stdin> ({len(TINT)} bytes)\n", {})


def test_extracting_in_place_overwrites_no_input(cli):
    lay_out({"a.dxbc": b"header" + TINT, "b.dxbc": MESH})
    cli("extract", ".", "-o", ".")
    assert tree(".") == {"a.dxbc": b"header" + TINT, "a~2.dxbc": TINT, "b.dxbc": MESH}


def test_a_name_inside_a_file_cannot_choose_where_it_goes(cli):
    archive = zipped({"../../up": TINT, "C:\\x\n": MESH, "c:/X\x1b": SCALE})
    result = cli("extract", "-", "-o", "out", stdin=archive)
    assert len(result.stdout.splitlines()) == 3
    assert tree(".") == {
        "out/stdin.______up.dxbc": TINT,
        "out/stdin.C__x_.dxbc": MESH,
        "out/stdin.c__X_~2.dxbc": SCALE,
    }
