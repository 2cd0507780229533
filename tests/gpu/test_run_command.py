import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal
from PIL import Image

from dxbc2wgsl.gpu.device import wgpu_client
from dxbc2wgsl.gpu.device.child import ChildTimedOutError
from dxbc2wgsl_cli.main import commands
from tests.support.assembler import assemble
from tests.support.fixtures import load

VALUES = np.arange(128, dtype=np.float32)
PICTURE = np.random.default_rng(0).integers(0, 256, (4, 8, 4), np.uint8)
SCALE = "scale.dxbc -i Parameters=b0.bin -i t0=values.npy --shape u0=float32,128"
TINT = "-i Material=material.npy -i albedo=picture.png"
RAMP = """
    ps_5_0
    dcl_globalFlags refactoringAllowed
    dcl_input_ps linear v1.xy
    dcl_output o0.xyzw
    mad o0.xyzw, v1.xyxx, l(1.0, 1.0, 9.0, 0.0), l(0.0, 0.0, -9.0, 7.0)
    ret
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("scale", "mesh", "tint"):
        (tmp_path / f"{name}.dxbc").write_bytes(load(name))
    (tmp_path / "ramp.dxbc").write_bytes(assemble(RAMP))
    (tmp_path / "nearest.json").write_text('{"mag_filter": "nearest"}', encoding="utf-8-sig")
    (tmp_path / "junk.npy").write_text("junk")
    (tmp_path / "junk.png").write_text("junk")
    np.float32([2, 1]).tofile("b0.bin")
    np.save("values.npy", VALUES)
    np.save("material.npy", np.float32([1, 1, 1, 1]))
    Image.fromarray(PICTURE).save("picture.png")
    return tmp_path


def run(line):
    result = CliRunner().invoke(commands, ["run", *line.split()], catch_exceptions=False)
    return result.exit_code, result.stderr


def test_a_compute_shader_reads_and_writes_npy_and_raw_bytes():
    assert run(f"{SCALE} --groups 2 -o u0=out.npy -o u0=out.bin") == (0, "")
    assert_array_equal(np.load("out.npy"), VALUES * 2 + 1, strict=True)
    assert_array_equal(np.fromfile("out.bin", np.float32), VALUES * 2 + 1)


def test_one_command_shows_a_pixel_shader():
    assert run("ramp.dxbc -o o0=out.png") == (0, "")
    pixels = np.asarray(Image.open("out.png"))
    assert pixels.shape == (256, 256, 4)
    assert pixels[0, 255].tolist() == [255, 0, 0, 255]
    assert pixels[255, 0].tolist() == [0, 255, 0, 255]


@pytest.mark.parametrize("sampler", ["", "-i s0=nearest.json"])
def test_a_png_passes_through_a_pixel_shader(sampler):
    assert run(f"tint.dxbc {TINT} {sampler} --size 8x4 -o o0=out.png")[0] == 0
    assert_array_equal(np.asarray(Image.open("out.png")), PICTURE)


def test_a_pair_draws_over_a_given_target():
    np.save("transform.npy", np.float32([np.eye(4), np.eye(4)]))
    np.float32([[0, -9, 0.5], [-9, 0, 0.5], [0, 9, 0.5]]).tofile("corners.bin")
    np.save("zeros.npy", np.zeros((3, 3), np.float32))
    status, _ = run(
        f"mesh.dxbc tint.dxbc {TINT} -i vs:b0=transform.npy -i o0=picture.png "
        "--vertex POSITION=corners.bin --shape POSITION=float32,3x3 --vertex NORMAL=zeros.npy "
        "--vertex TEXCOORD0=zeros.npy -o o0=out.npy -o depth=depth.npy"
    )
    assert status == 0
    expected = PICTURE.copy()
    expected[:, :4] = PICTURE[0, 0]
    assert_array_equal(np.load("out.npy"), expected, strict=True)
    assert np.load("depth.npy")[0, :, 0].tolist() == [0.5] * 4 + [1] * 4


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("scale.dxbc -o u0=kept", 1, "needs the constant buffer b0"),
        (f"{SCALE} -i values=junk.npy -o u0=kept", 1, "cannot read junk.npy"),
        (f"{SCALE} -i values=junk.png -o u0=kept", 1, "junk.png is not a PNG"),
        (f"{SCALE} -i values=absent.npy -o u0=kept", 1, "absent.npy"),
        (f"{SCALE} --shape Parameters=float32,3 -o u0=kept", 1, "Parameters cannot be float32"),
        (f"{SCALE} -o u0=kept -o u0=out.png", 1, "no picture"),
        ("tint.dxbc -i b0=b0.bin -i t0=b0.bin -o o0=kept", 1, "t0 is bare bytes"),
        ("junk.png -o o0=kept", 1, "error"),
        (f"{SCALE} -o u0=kept -o u3=other", 2, "no result u3"),
        (f"{SCALE} -o u0=kept -o u0=./kept", 2, "same file"),
        (f"{SCALE} -o kept", 2, "KEY=FILE"),
        (f"{SCALE} --size 4x4 -o u0=kept", 2, "--size does not apply"),
        (f"{SCALE} --groups 1x2x3x4 -o u0=kept", 2, "--groups"),
        (f"{SCALE} --shape u0=real,4 -o u0=kept", 2, "'real' is not one of"),
        ("ramp.dxbc -o o1=kept", 2, "does not write o1"),
        ("mesh.dxbc -o o0=kept", 2, "needs a pixel shader"),
    ],
)
def test_a_failure_says_why_and_writes_nothing(folder, line, status, words):
    (folder / "kept").write_text("before")
    before = set(folder.iterdir())
    code, said = run(line)
    assert code == status
    assert words in said
    assert (folder / "kept").read_text() == "before"
    assert set(folder.iterdir()) == before


def test_the_default_of_one_group_is_said():
    status, said = run(f"{SCALE} -o u0=out.npy")
    assert status == 0
    assert "[guessed-groups]" in said and "64 threads" in said
    assert_array_equal(np.load("out.npy")[64:], 0)


def test_the_default_size_is_said_where_a_texture_has_another():
    assert "256x256, though albedo is 8x4" in run(f"tint.dxbc {TINT} -o o0=out.png")[1]


@pytest.mark.parametrize(
    "flags",
    [
        "--shape scaled=float32,128 -o u0=out.npy",
        "--shape u0=float32,128 -o scaled=out.npy",
        "--shape cs:u0=float32,128 -o u0.space0=out.npy",
        "-i u0=values.npy -i scaled=values.npy -o u0=out.npy",
    ],
)
def test_each_flag_may_use_any_key_of_a_resource(flags):
    VALUES.tofile("values.bin")
    inputs = "-i b0=b0.bin -i t0=values.bin --shape values=float32,128"
    assert run(f"scale.dxbc {inputs} {flags} --groups 2") == (0, "")
    assert_array_equal(np.load("out.npy"), VALUES * 2 + 1, strict=True)


def test_a_misspelt_sampler_does_not_pass_for_the_default():
    said = run(f"tint.dxbc {TINT} -i ps:s00=nearest.json --size 8x4 -o o0=out.png")[1]
    assert "'ps:s00' names nothing that is bound. The nearest is 'ps:s0'" in said


@pytest.mark.parametrize("suffix", ["jpg", "JPEG", "bmp", "tga", "gif", "tif", "webp", "dds"])
def test_other_pictures_are_read_and_written_as_pictures(suffix):
    Image.fromarray(PICTURE[..., :3]).save(f"in.{suffix}")
    flags = f"-i b0=material.npy -i albedo=in.{suffix} --size 8x4 -o o0=out.png -o o0=out.{suffix}"
    assert run(f"tint.dxbc {flags}") == (0, "")
    assert_array_equal(Image.open("out.png"), Image.open(f"in.{suffix}").convert("RGBA"))
    written = Image.open(f"out.{suffix}")
    assert (written.format, written.size) == (Image.open(f"in.{suffix}").format, (8, 4))


def test_constants_are_set_by_name_over_what_a_file_gives():
    flags = "scale.dxbc -i t0=values.npy --shape u0=float32,128 --groups 2 -o u0=out.npy"
    assert "not set of bias is 0" in run(f"{flags} --set factor=3")[1]
    assert_array_equal(np.load("out.npy"), VALUES * 3)
    assert run(f"{flags} -i Parameters=b0.bin --set b0.bias=-1.5") == (0, "")
    assert_array_equal(np.load("out.npy"), VALUES * 2 - 1.5)


def test_constants_of_every_type_are_where_the_shader_reads_them(folder):
    (folder / "constants.dxbc").write_bytes(load("constants/by_name"))
    settings = (
        "columns=1,2,3,4,5,6 rows=7,8,9,10,11,12 weights=13,14,15 lights[0]=16,17,18,-19 "
        "lights[1].color=20,21,22 cs:lights[1].kind=-23 Scene.mask=0x18 enabled=true wide=25"
    )
    flags = " ".join(f"--set {setting}" for setting in settings.split())
    assert run(f"constants.dxbc {flags} --shape u0=float32,26 --groups 1 -o u0=out.npy") == (0, "")
    assert np.load("out.npy").tolist() == [*range(1, 19), -19, 20, 21, 22, -23, 24, 1, 25]


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--set facter=1", "The nearest is 'factor'"),
        ("--set factor=1,2", "takes 1 values, not 2"),
        ("--set factor=1e99", "does not fit factor"),
        ("--set ps:factor=1", "no constant 'ps:factor'"),
        ("--timeout 0", "--timeout"),
    ],
)
def test_a_wrong_constant_or_time_limit_is_wrong_usage(flag, words):
    status, said = run(f"{SCALE} {flag} -o u0=out.npy")
    assert (status, words in said) == (2, True)


def test_a_run_that_times_out_writes_nothing(folder, monkeypatch):
    def stand_in(operation, argument, timeout, ask=wgpu_client.ask):
        if operation == "execute":
            raise ChildTimedOutError
        return ask(operation, argument, timeout)

    monkeypatch.setattr(wgpu_client, "ask", stand_in)
    status, said = run(f"{SCALE} --timeout 7 -o u0=out.npy")
    assert (status, (folder / "out.npy").exists()) == (1, False)
    assert "[timed-out]: the work did not finish in 7 seconds" in said


def test_a_misspelt_option_key_is_said():
    status, said = run(f"{SCALE} --groups 2 --constant-buffer-size Parameter=16 -o u0=out.npy")
    assert (status, said.count("The nearest is 'Parameters'")) == (0, 1)
