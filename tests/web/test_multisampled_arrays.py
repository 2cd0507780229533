"""WebGPU has no multisampled arrays, so the runtime takes a texture for each layer."""

import pytest

import dxbc2wgsl
from tests.support.assembler import assemble

READS_SECOND_LAYER = """
cs_5_0
dcl_resource_texture2dmsarray(4) (float,float,float,float) t0
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
ldms r0.x, l(0, 0, 1, 0), t0.xyzw, l(0)
store_raw u0.x, l(0), r0.x
ret
"""
PRELUDE = """
    const layers = [0.25, 0.5].map((red) => {
        const layer = surface("rgba16float", 1, { sampleCount: 4 });
        frame.pass({ colors: [{ texture: layer, clear: [red, 0, 0, 0] }] });
        return layer;
    });
    const shader = await program("layers");
    const result = buffer(new Float32Array(1));
"""


@pytest.fixture
def bundle(tmp_path, sizes):
    (tmp_path / "layers.dxbc").write_bytes(assemble(READS_SECOND_LAYER))
    (tmp_path / "dxbc2wgsl.toml").write_text(f"[options]\narray_sizes = {sizes}")
    config = dxbc2wgsl.Config.load(tmp_path / "dxbc2wgsl.toml")
    report = dxbc2wgsl.build(tmp_path / "layers.dxbc", tmp_path / "bundle", config, workers=1)
    return report.manifest.parent


@pytest.mark.parametrize("sizes", ["{t0 = 2}"])
def test_each_texture_of_a_list_is_a_layer(run):
    script = "shader.set({ t0: layers, u0: result }).dispatch(frame, [1]); return read(result);"
    assert run(PRELUDE + script) == [0.5]


@pytest.mark.parametrize("sizes", ["{}"])
def test_a_layer_that_has_no_binding_is_refused_with_the_way_out(run):
    message = run(PRELUDE + "return thrown(() => shader.set({ t0: layers }));")
    assert "--array-size t0=2" in message
