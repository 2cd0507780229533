import pytest

from dxbc2wgsl import Config, Options, OptionsError, SamplerState

LAYERED = """\
version = 1

[options]
depth_textures = ["shadow"]
features = ["shader-f16"]
formats = { u0 = "rgba8unorm", u1 = "r32float" }
samplers.s0.lod_bias = 1

[files."pöst"]  # a comment
exact = true
depth_textures = ["t3"]
features = []
formats.u1 = "rgba16float"
bindings.t0.space1 = [1, 2]
samplers.s0.filter = "nearest"

[files."*_fast.dxbc"]
exact = false
"""
IN_POST = Options(
    exact=True,
    depth_textures=("shadow", "t3"),
    features=(),
    formats={"u0": "rgba8unorm", "u1": "rgba16float"},
    bindings={"t0.space1": (1, 2)},
    samplers={"s0": SamplerState(lod_bias=1, filter="nearest")},
)


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(content):
        path = tmp_path / "dxbc2wgsl.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Config.load(path)

    monkeypatch.chdir(tmp_path)
    return load


def test_sections_are_laid_over_each_other_in_order(load):
    config = load(LAYERED)
    assert config.options_for("pöst/blur.dxbc") == IN_POST
    assert not config.options_for("pöst/blur_fast.dxbc").exact
    assert config.options_for("pöst/blur_fast.dxbc", exact=True) == IN_POST
    assert config.options_for("sky.dxbc") == config.options_for()
    assert config.options_for().formats == {"u0": "rgba8unorm", "u1": "r32float"}


def test_an_empty_file_means_the_defaults(load):
    assert load("").options_for("a.dxbc") == Config().options_for() == Options()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_as_editors_save_it(load, encoding, newline):
    config = load(LAYERED.replace("\n", newline).encode(encoding))
    assert config.options_for("pöst/blur.dxbc") == IN_POST


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.cso", "a/b/c.cso", True),
        ("*.cso", "c.cso.bak", False),
        ("*.CSO", "c.cso", True),
        ("post/*.cso", "post/a.cso", True),
        ("post/*.cso", "post/deep/a.cso", False),
        ("post/*.cso", "game/post/a.cso", False),
        ("post\\*.cso", "post/a.cso", True),
        ("./post/**/a?.cso", "post/a1.cso", True),
        ("post/**/a?.cso", "post/x/y/a1.cso", True),
        ("post/", "game/post/a.cso", True),
        ("/post", "game/post/a.cso", False),
        ("post", "poster/a.cso", False),
        ("../built/*", "../built/a.cso", True),
        ("lod[01].cso", "lod2.cso", False),
        ("\u00e9.cso", "e\u0301.cso", True),
    ],
)
def test_globs(load, tmp_path, glob, path, matches):
    config = load(f"[files.'{glob}']\nexact = true")
    assert config.options_for(path).exact == config.options_for(tmp_path / path).exact == matches


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LAYERED.encode("utf-16"), "Save it as UTF-8"),
        (LAYERED.encode("cp1252"), "Save it as UTF-8"),
        ("[options]\nexact = True", "line 2"),
        ('[files."post\\*.cso"]', "forward slashes"),
        ('[files."post\\blur.cso"]', "forward slashes"),
        ("version = 2", "reads version = 1"),
        ("version = true", "reads version = 1"),
        ("exact = true", "'exact' belongs under [options]"),
        ("[option]", "Did you mean 'options'?"),
        ("files = 1", "files must be a table"),
        ("[files]\nexact = true", "A section must be a table"),
        ("[options]\nentry-point = 'a'", "Did you mean 'entry_point'?"),
        ("[files.'unused']\nformat.u0 = 'a'", "in [files.'unused']: "),
        ("[files.'unused']\nshifts.t = '1'", "shifts.t must be a whole number"),
        ("[options]\ndepth_textures = 't0'", "a list of names"),
        ("[options.samplers.s0]\nborder_colour = [0, 0, 0, 0]", "Did you mean 'border_color'?"),
        ("[options.samplers.s0.space1]\nlod_bias = 1", 'samplers."s0.space1"'),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(load, content, message):
    with pytest.raises(OptionsError) as caught:
        load(content)
    assert caught.value.code == "bad-config"
    assert "dxbc2wgsl.toml" in caught.value.message
    assert message in caught.value.message


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(OptionsError, match="absent.toml: No such file"):
        Config.load(tmp_path / "absent.toml")
