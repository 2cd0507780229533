"""One table of cases for `dxbc2wgsl.gpu` and the runtime. docs/host.md lists where they differ."""

import json
import shutil
from typing import Any, NamedTuple

import numpy as np
import pytest

import dxbc2wgsl
from dxbc2wgsl import RunError, gpu
from dxbc2wgsl.webgpu.vertex_formats import VERTEX_FORMATS
from dxbc2wgsl_cli.constants import set_constants
from dxbc2wgsl_cli.run_keys import resources_of
from tests.execution.pipelines.test_assembly import fetch
from tests.support.fixtures import FOLDER, load

FAILS = "fails"
RAMP = {"picture": {"texels": [0, 1]}}
LINEAR = {"magFilter": "linear", "minFilter": "linear", "mipmapFilter": "linear"}
NEAREST = dict.fromkeys(LINEAR, "nearest")
TIGHT = {
    "weights": [0, 1],
    "afterWeights": 2,
    "basis": [0, 0, 3, 0, 0, 0, 4, 0, 0],
    "afterBasis": 5,
    "afterPairs": 8,
    "small": 9,
}


class Case(NamedTuple):
    shader: str
    values: dict[str, Any]  # a list of floats is a buffer, unless `are_constants`
    expected: Any
    in_gpu: Any = None  # where it differs
    are_constants: bool = False


CASES = {
    "a register, with its space": Case("named", {"t0.space0": [1], "t1": [2]}, [1, 2]),
    "a name, with its stage": Case("named", {"cs:first": [1], "cs:t1": [2]}, [1, 2]),
    "constants by name": Case("tight", TIGHT, [1, 2, 3, 4, 5, 0, 0, 8, 9], are_constants=True),
    "a short constant buffer": Case("tight", {"Tight": [0, 0, 0, 0, 1, 2]}, [1, 2, 0, 0]),
    "a linear sampler": Case("filtered", RAMP | {"smooth": LINEAR}, [0.75, 1]),
    "a wrapping sampler": Case(
        "filtered", RAMP | {"s0": NEAREST | {"addressModeU": "repeat"}}, [1, 0]
    ),
    "anisotropy beside nearest": Case(
        "filtered", RAMP | {"s0": NEAREST | {"maxAnisotropy": 8}}, [1, 1]
    ),
    "levels out of range": Case(
        "filtered", RAMP | {"s0": LINEAR | {"lodMinClamp": -3e38, "lodMaxClamp": -1}}, [0.75, 1]
    ),
    "a comparison's function on a plain sampler": Case(
        "filtered", RAMP | {"s0": LINEAR | {"compare": "less"}}, [0.75, 1], in_gpu=FAILS
    ),
    "a filter that is left out": Case("filtered", RAMP | {"s0": {}}, [0.75, 1], in_gpu=[1, 1]),
    "a resource that is left out": Case("named", {"t1": [2]}, [0, 2], in_gpu=FAILS),
    "a key that names nothing": Case(
        "named", {"first": [1], "t1": [2], "absent": [3]}, FAILS, in_gpu=[1, 2]
    ),
    "a name like a register": Case("named", {"t1": [2], "t0": [3]}, [0, 3], in_gpu=[3, 2]),
    "two keys for one resource": Case(
        "named", {"cs:first": [1], "first": [4], "t1": [2]}, [4, 2], in_gpu=[1, 2]
    ),
}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    sources = tmp_path_factory.mktemp("sources")
    for name in {each.shader for each in CASES.values()}:
        shutil.copy(FOLDER / f"hosts/{name}.dxbc", sources)
    return dxbc2wgsl.build(sources, tmp_path_factory.mktemp("bundle"), workers=1).manifest.parent


def for_gpu(value):
    if isinstance(value, list):
        return np.float32(value)
    if "texels" in value:
        return np.float32(value["texels"]).reshape(1, -1, 1)
    return {"".join(f"_{c.lower()}" if c.isupper() else c for c in k): v for k, v in value.items()}


@pytest.mark.parametrize("name", CASES)
def test_gpu(name):
    case, values = CASES[name], {"results": np.zeros(9, np.float32)}
    blob, expected = load(f"hosts/{case.shader}"), case.in_gpu or case.expected
    if case.are_constants:  # as `dxbc2wgsl run --set` does
        settings = [(key, str(each).strip("[]")) for key, each in case.values.items()]
        resources = resources_of([dxbc2wgsl.translate(blob).reflection])
        list(set_constants(settings, resources, values, is_old=False))
    else:
        values |= {key: for_gpu(each) for key, each in case.values.items()}
    if expected == FAILS:
        with pytest.raises(RunError, match="-resource"):
            gpu.dispatch(blob, values)
    else:
        results = gpu.dispatch(blob, values)["results"]
        assert results[: len(expected)] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", CASES)
def test_runtime(name, run):
    case = CASES[name]
    message, results = run(f"""
        const made = (value) => {{
            if ({int(case.are_constants)}) return value;
            if (value.texels) return surface("r32float", value.texels.length, value);
            return Array.isArray(value) ? buffer(new Float32Array(value)) : value;
        }};
        const [shader, results] = [await program("{case.shader}"), buffer(4 * 9)];
        const message = await thrown(() => {{
            for (const [key, value] of Object.entries({json.dumps(case.values)})) {{
                shader.set({{ [key]: made(value) }});
            }}
        }});
        shader.set({{ results }}).dispatch(frame, [1]);
        return [message, await read(results)];""")
    assert bool(message) == (case.expected == FAILS), message
    assert message or results[: len(case.expected)] == pytest.approx(case.expected, abs=0.01)


@pytest.mark.parametrize("name", ["unorm5-5-5-1-bgra", "float11-11-10", "snorm16x3", "sint8x2"])
def test_a_vertex_format_is_read_alike(name, runtime):
    """test_assembly.py has the right values, and test_vertex_formats.py compares every row."""
    key = "REAL" if VERTEX_FORMATS[name]["type"] == "f32" else "WHOLE"
    rows = np.uint8([range(131, 131 + VERTEX_FORMATS[name]["bytes"])])
    ours, theirs = (fetch(it, 1, {key: rows}, vertex_formats={key: name}) for it in (gpu, runtime))
    assert any(each[0, 0] for each in ours)
    np.testing.assert_allclose(np.hstack(ours), np.hstack(theirs), rtol=1e-6)
